"""Call from reads: the list of candidates, the accuracy and the mean attention."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from genomil.caller import example, truth, vcf
from genomil.core.errors import listing
from genomil.dashboard import pickers, server_files, session, uploads, widgets
from genomil.dashboard.catalog import Entry
from genomil.dashboard.variants import site
from genomil.dashboard.variants.source import VCFS, ReadsAndCalls, forget_upload, stamp, upload
from genomil.mutations import Upload
from genomil.plots import variants as plots

MOST_LISTED = 5000
_TYPED, _TABLE = "variants.position", "table.candidates"


def _call_table(calls: pd.DataFrame) -> pd.DataFrame:
    top = calls.sort_values("probability", ascending=False, kind="stable").head(MOST_LISTED)
    return pd.DataFrame(
        {
            "Position": top["contig"].astype(str) + ":" + top["position"].astype(str),
            "Reference": top["ref"],
            "Variant": top["alt"],
            "Probability": top["probability"],
            "Called": top["probability"] >= vcf.THRESHOLD,
            "Allele fraction": (top["tumor_alt"] / top["tumor_depth"]).round(3),
        }
        | {
            f"{sample.title()} reads": top[f"{sample}_alt"].astype(str)
            + " of "
            + top[f"{sample}_depth"].astype(str)
            for sample in ("tumor", "normal")
        }
    )


def sites(opened: ReadsAndCalls, model: Entry) -> None:
    found, listed, key = opened.calls(), pd.DataFrame({"Position": []}), hash(opened.key)
    typed_key, table_key = f"{_TYPED}.{key}", f"{_TABLE}.{key}"
    if found:
        header, calls = found
        listed = session.remember("variants.listed", opened.key, lambda: _call_table(calls))
        for note in header.notes:
            st.warning(widgets.text(note))
        called = int((calls["probability"] >= vcf.THRESHOLD).sum())
        shown = f" The {MOST_LISTED:,} likeliest are listed." if len(calls) > MOST_LISTED else ""
        st.markdown(f"**{called:,} somatic mutations called** among {len(calls):,} candidates.{shown}")
        if header.errors:
            tumor, normal = header.errors.overall
            st.caption(
                f"Of the bases of quality 30 and up, {tumor:.2%} are wrong in the tumor, "
                f"and {normal:.2%} in the normal."
            )
        if called and header.is_human and st.button("Open on the Sample page", type="primary"):
            _open_as_sample(opened, header.samples[0])

        def picked() -> None:
            for row, _ in st.session_state[table_key].selection.cells:
                st.session_state[typed_key] = listed["Position"].iloc[row]
                st.session_state["variants.allele"] = tuple(listed.iloc[row][["Reference", "Variant"]])

        bar = st.column_config.ProgressColumn(min_value=0, max_value=1, format="%.3f")
        st.caption(f"A candidate is called from a probability of {vcf.THRESHOLD}. Click one to see why.")
        options: dict[str, Any] = {
            "on_select": picked,
            "selection_mode": "single-cell",
            "column_config": {
                "Probability": bar,
                "Allele fraction": st.column_config.NumberColumn(format="%.2f"),
            },
        }
        st.dataframe(listed, hide_index=True, key=table_key, height=270, **options)
        assert opened.result
        with st.container(horizontal=True):
            widgets.download_table(listed, "candidates")
            widgets.download("VCF", opened.result.read_bytes, opened.result.name)
    if opened.pair is None:
        st.info("To look at a site, choose the tumor, the normal and their reference in the sidebar.")
        return
    st.session_state.setdefault(typed_key, next(iter(listed["Position"]), ""))
    hint = "Any position, called or not. Press Enter."
    if typed := st.text_input("Position", key=typed_key, placeholder="chr7:140453136", help=hint, width=340):
        site.show(opened, model, typed)


def _open_as_sample(opened: ReadsAndCalls, tumor: str) -> None:
    assert opened.result
    # A VCF holds no flanking bases, so the Sample page takes them from the same reference where it can.
    for name, path in server_files.listing(server_files.REFERENCES).items():
        if opened.pair and path == opened.pair.reference:
            st.session_state["reference"] = name
    uploads.open_on_sample_page([Upload(f"{tumor}.vcf", opened.result.read_bytes())])


def accuracy(opened: ReadsAndCalls, model: Entry) -> None:
    found = opened.calls()
    if found is None:
        st.info("Call mutations first.")
        return
    known: Path | None = example.FOLDER / "truth.vcf"
    bed = opened.regions
    if not opened.simulated:
        # What was given for other reads must not judge these.
        reads = stamp(*vars(opened.pair).values()) if opened.pair else stamp(opened.result)
        if st.session_state.get("variants.judged") != reads:
            st.session_state.update({"variants.judged": reads, "variants.truth": None})
            forget_upload("truth")
            forget_upload("regions")
        left, right = st.columns(2)
        with left:
            known = upload("Truth VCF", "truth") or server_files.pick(
                "Or one on the server", VCFS, key="variants.truth"
            )
        with right:
            bed = (
                upload(
                    "Regions to judge (optional)",
                    "regions",
                    help="A BED file: where the truth is complete.",
                )
                or bed
            )
    if known is None:
        st.info(
            "Give the tumor's true mutations as a VCF. Those outside the reads count as "
            "missed, unless regions leave them out."
        )
        return
    reference = opened.pair.reference if opened.pair else None
    scores, curve, caution = session.remember(
        "variants.accuracy", (opened.key, stamp(known, bed)), lambda: _compare(*found, known, bed, reference)
    )
    where = f", within {bed.name}" if bed else ""
    st.markdown(widgets.text(f"Judged against {known.name}{where}."))
    if caution:
        st.warning(widgets.text(caution))
    for column, name in zip(st.columns(4), ("precision", "recall", "f1"), strict=False):
        column.metric(name.title(), f"{scores.loc['All', name]:.3f}")
    guide = "A call is true if its position and alleles are those of a passing record of the truth."
    widgets.table(
        scores.round(3).rename(columns=str.capitalize).reset_index(names="Kind"), "accuracy", guide=guide
    )
    guide = (
        "Precision is the share of calls that are true; recall, the share of true mutations that are called."
    )
    widgets.figure(plots.precision_recall(curve, scores.loc["All"]), curve, "precision-recall", guide=guide)


def _compare(
    header: vcf.CallsHeader, calls: pd.DataFrame, path: Path, bed: Path | None, reference: Path | None
) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    """The scores, their curve, and what is amiss with the truth."""
    known, caution = truth.left_aligned(truth.read_truth(path, reference), calls), ""
    if bed:
        calls, known = (truth.within(table, bed) for table in (calls, known))
    if len(off := truth.off_contigs(known, header.contigs)):
        caution = (
            f"{len(off):,} of the {len(known):,} variants of {path.name} lie on contigs that were not called "
            f"({listing(off['contig'].unique().tolist(), 3)}), and count as missed."
        )
    elif not truth.among(known, calls).any():
        caution = f"No variant of {path.name} is among the candidates. It may be another tumor's truth."
    passing = calls[calls["probability"] >= vcf.THRESHOLD]
    return truth.accuracy(passing, known), truth.curve(calls, known), caution


@st.cache_data(max_entries=8, show_spinner=False)
def _stored(folder: Path, version: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    metrics = json.loads((folder / "metrics.json").read_text(encoding="utf-8"))
    return pd.read_parquet(folder / "results" / "attention.parquet"), pd.DataFrame(metrics["sweep"])


def mean_attention(opened: ReadsAndCalls, model: Entry) -> None:
    widgets.showing(f"Training data of {model.name}")
    table, sweep = _stored(model.folder, model.manifest.version)
    own, others = table[~table["sweep"]], table[table["sweep"]]
    widgets.figure(
        plots.attention_rows(own, rows="layer", lines="label"),
        own,
        "mean-attention",
        title="Somatic and other sites",
        guide="Where the site itself looks, averaged over sites that the model got right in its own held-out "
        "training data. A flat line draws on all positions alike.",
    )
    others = others[(others["heads"] == own["heads"].max()) & (others["flank"] > 0)]
    if len(others):
        st.subheader("Across flank widths", anchor=False)
        layers = sorted(others["layer"].unique().tolist())
        layer = pickers.choice("Layer", layers, "layer", default=layers[-1], widget=st.radio, horizontal=True)
        chosen = others[others["layer"] == layer]
        guide = (
            "The same for networks that see fewer or more positions on each side. Each was "
            "trained apart, so its heads are its own."
        )
        widgets.figure(
            plots.attention_rows(chosen, rows="flank", lines="label"), chosen, "flank-attention", guide=guide
        )
    if len(sweep):
        widgets.table(
            sweep.rename(columns=str.capitalize),
            "sweep",
            guide="How well each flank width and head count does on the first fold.",
        )
