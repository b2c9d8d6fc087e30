"""One position on the page Call from reads: why it was or was not called."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from genomil.caller import model as callers
from genomil.caller import prior, sites, truth, vcf
from genomil.caller.features import PAPER_ROWS, ROWS, Features, paper_matrix
from genomil.dashboard import session, widgets
from genomil.dashboard.catalog import Entry
from genomil.dashboard.variants.source import ReadsAndCalls
from genomil.plots import variants as plots

ASSUMED_RATE = 10


def show(opened: ReadsAndCalls, model: Entry, typed: str) -> None:
    assert opened.pair
    recipe = session.remember("variants.recipe", model.key, lambda: callers.load(model.folder).recipe)
    header, calls = opened.calls() or (None, None)
    place = sites.parse_position(typed)
    inspect = partial(
        sites.inspect_site,
        opened.pair,
        *place,
        rules=(header and header.rules) or recipe.rules,
        flank=recipe.network.flank,
    )
    # The example need not wait for the worker to load its models. Users' files are opened only there.
    key = opened.key, model.key, place
    site = session.remember(
        "variants.site",
        key,
        inspect if opened.simulated else partial(session.in_worker, inspect, doing="Reading…"),
        keep=8,
    )
    alleles = list(zip(site.alleles["ref"], site.alleles["alt"], strict=True))
    index = 0
    if len(alleles) > 1:
        clicked = st.session_state.get("variants.allele")
        start = alleles.index(clicked) if clicked in alleles else 0
        index = st.radio(
            "Allele", range(len(alleles)), start, lambda row: _describe_allele(*alleles[row]), horizontal=True
        )
    answer = st.container()
    order = (
        "Each row is a read, those that differ at the site first."
        if site.linked
        else ("A pileup does not say which read is which, so a row is one read only within a column.")
    )
    widgets.figure(
        plots.reads(site.reads, site.reference, site.position),
        site.reads,
        "reads",
        title="Reads",
        guide=f"{order} Colors mark differences from the reference below; "
        f"bases of low quality are left blank. At most {sites.MAX_READS_SHOWN} reads are drawn.",
    )
    if not alleles:
        answer.info(
            f"**Not called.** None of the tumor's {site.depths[0]:,} usable "
            "reads differs from the reference here."
            if site.depths[0]
            else "**Not called.** The tumor has no usable read here."
        )
        return
    allele, seen = site.alleles.iloc[[index]], site.features.take(slice(index, index + 1))
    rates, errors = (header.rates, header.errors) if header else (prior.stated(ASSUMED_RATE), None)
    explanation = session.remember(
        "variants.explanation",
        (key, index),
        lambda: session.in_worker(sites.explain_site, model.folder, allele, seen, rates, errors),
        keep=8,
    )
    # The VCF has the last word on a site that it lists.
    near = calls[calls["position"] == allele["position"].item()] if calls is not None else allele[:0]
    listed = near[truth.among(near, allele)]
    with answer:
        if len(listed):
            _answer(allele.iloc[0], listed["probability"].iloc[0], broken=[])
        else:
            _answer(allele.iloc[0], explanation.probability, broken=allele["broken"].item())
        if not header:
            st.caption(
                f"Until the pair is called, {ASSUMED_RATE} mutations per megabase are assumed, and its own "
                "errors are not known."
            )
        elif header.model != model.manifest.version:
            st.warning(
                "The calls come from another model than this one, so its reasons may not add up to theirs."
            )
        elif not len(listed) and not allele["broken"].item() and explanation.probability >= vcf.THRESHOLD:
            st.warning("The VCF does not list this site: it lies outside the regions that were called.")
    _reasons(explanation, seen)


def _describe_allele(ref: str, alt: str) -> str:
    if len(ref) == len(alt):
        return f"{ref} to {alt}"
    bases = max(ref, alt, key=len)[1:]
    kind = "Deletion" if len(ref) > len(alt) else "Insertion"
    return f"{kind} of {bases}" if len(bases) < 13 else f"{kind} of {len(bases)} bases"


def _answer(allele: pd.Series, probability: float, *, broken: list[str]) -> None:
    facts = (
        f"{_describe_allele(allele['ref'], allele['alt'])} in {allele['tumor_alt']:,} of "
        f"the tumor's {allele['tumor_depth']:,} "
        f"reads, and {allele['normal_alt']:,} of the normal's {allele['normal_depth']:,}."
    )
    if broken:
        rules = " ".join(f"{rule}." for rule in broken)
        st.info(
            f"**Not called: it is no candidate.** {facts} {rules} Below is "
            "what the model would have made of it."
        )
    elif probability >= vcf.THRESHOLD:
        st.success(f"**Somatic, with probability {probability:.3f}.** {facts}")
    else:
        st.info(f"**Not called: its probability is {probability:.3f}.** {facts}")


def _reasons(explanation: sites.SiteExplanation, seen: Features) -> None:
    moves = explanation.steps[explanation.steps.abs() >= 0.005]
    widgets.figure(
        plots.steps(moves),
        moves.rename("log_odds").rename_axis("step").reset_index(),
        "steps",
        title="What moved the probability",
        guide="Red bars speak for a mutation and blue ones against. They add up to "
        f"{moves.sum():+.1f}, and 0 is even odds.",
    )
    (matrix,) = seen.matrix
    offsets = np.arange(len(matrix)) - len(matrix) // 2
    values = pd.DataFrame(paper_matrix(matrix).T, ROWS[:PAPER_ROWS], offsets)
    widgets.figure(
        plots.features(values, matrix[:, :PAPER_ROWS].T.astype(float)),
        values.rename(columns=str).reset_index(names="feature"),
        "features",
        title="What the model sees",
        guide="The paper's 52 features at each position. Brighter is more reads or "
        "better quality; blank is no such read.",
    )
    layer, head, source, target = np.indices(explanation.attention.shape).reshape(4, -1)
    places = {"layer": layer + 1, "head": head + 1, "position": offsets[source], "offset": offsets[target]}
    table = pd.DataFrame(places | {"attention": explanation.attention.ravel()})
    widgets.figure(
        plots.attention(explanation.attention),
        table,
        "attention",
        title="Attention",
        guide="How much each position (row) draws on each other (column), in the "
        "first fold's network. The site is 0.",
    )
    own = table[table["position"] == 0]
    widgets.figure(
        plots.attention_rows(own.assign(line="This site"), rows="layer", lines="line").update_layout(
            showlegend=False
        ),
        own,
        "site-attention",
        title="The site's own row",
        guide="Row 0 of each map above. A peak at 0 is a head that looks at the "
        "site itself, not at its neighbors.",
    )
