"""The shipped models on real tumors, through the same code as an upload.

Each TCGA patient is scored by the fold that left them out, and every other tumor by all five.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

import genomil
from benchmarks.common import DATA, print_table
from genomil.evaluation.metrics import calibration_error
from genomil.genome.tumor_types import NAMES
from genomil.mil.model import load_model
from genomil.mutations import Cohort, annotate

BARCODE = "Tumor_Sample_Barcode"
FLANK_CHECK = ["LGG", "THCA", "PRAD", "CESC", "PCPG"]
# What counts as right for a diagnosis that is broader than the model's classes.
DIAGNOSES = {
    "Bladder Cancer": ["BLCA"],
    "Breast Cancer": ["BRCA"],
    "Colorectal Cancer": ["COAD"],
    "Esophagogastric Cancer": ["ESCA", "STAD"],
    "Glioma": ["GBM", "LGG"],
    "Head and Neck Cancer": ["HNSC"],
    "Melanoma": ["SKCM"],
    "Non-Small Cell Lung Cancer": ["LUAD", "LUSC"],
    "Renal Cell Carcinoma": ["KIRC", "KIRP"],
}
HEADER = [
    "Tumors",
    "Accuracy",
    "Calibration error",
    "Confident",
    "Right when confident",
    "In the differential",
]


@cache
def patients() -> pd.DataFrame:
    return pd.read_csv(DATA / "tcga/patients.tsv", sep="\t", index_col="patient")


def _tcga(name: str, *, without: tuple[str, ...] = ()) -> Cohort:
    """Each known patient's first barcode."""
    table = pd.read_parquet(DATA / f"tcga/{name}.parquet").drop(columns=list(without))
    barcodes = pd.Series(sorted(table[BARCODE].unique()))
    first = barcodes[~barcodes.str[:12].duplicated() & barcodes.str[:12].isin(patients().index)]
    return annotate(genomil.read(table[table[BARCODE].isin(first)]))


def _scored(cohort: Cohort) -> pd.DataFrame:
    """Predictions by patient, beside what is known of them."""
    table = genomil.predict(cohort)
    return table.set_axis(table["sample"].str[:12]).join(patients())


def _figures(title: str, table: pd.DataFrame) -> list[str]:
    table = table[table["tumor_type"].notna()]
    truths = [DIAGNOSES.get(name, [name]) for name in table["tumor_type"]]
    right = np.array([call in truth for call, truth in zip(table["call"], truths, strict=True)])
    listed = [
        bool(set(text.split(", ")) & set(truth))
        for text, truth in zip(table["differential"], truths, strict=True)
    ]
    confident = table["confident"].to_numpy()
    error = calibration_error(table["probability"].to_numpy(), right)
    values = right.mean(), error, confident.mean(), right[confident].mean(), np.mean(listed)
    return [title, f"{len(table):,}", *(f"{value:.3f}" for value in values)]


def _with_formalin(cohort: Cohort, added: int = 150) -> Cohort:
    """Each tumor gets real C>T changes of other tumors, of all contexts alike, at fractions of 2 to 10%."""
    rng, table = np.random.default_rng(0), cohort.table
    pool = table[(table["ref"].astype(str) + table["alt"].astype(str)).isin(["CT", "GA"]) & table["coding"]]
    context = pool["five"].astype(str).str[-1] + pool["ref"].astype(str) + pool["three"].astype(str).str[0]
    noise = pool.sample(
        added * len(cohort.samples),
        weights=1 / context.map(context.value_counts()),
        replace=True,
        random_state=0,
    )
    owners = pd.Categorical(np.repeat(cohort.samples, added), dtype=table["sample"].dtype)
    noise = noise.assign(sample=owners, vaf=rng.uniform(0.02, 0.1, len(noise)).astype(np.float32))
    return replace(
        cohort, table=pd.concat([table, noise]).sort_values("sample", kind="stable", ignore_index=True)
    )


def _msi(title: str, table: pd.DataFrame) -> list[str]:
    table = table[table["msi"].notna()]
    decided, truth = table["msi_call"] != "indeterminate", table["msi"] == "MSI-H"
    values = (
        average_precision_score(truth, table["msi_probability"]),
        decided.mean(),
        (table["msi_call"] == table["msi"])[decided].mean(),
    )
    return [title, f"{len(table):,}", *(f"{value:.3f}" for value in values)]


def _first_of(*tables: pd.DataFrame) -> pd.DataFrame:
    joined = pd.concat([table[table["mutations"] > 0] for table in tables] + list(tables))
    return joined[~joined.index.duplicated()]


def _msi_rows(flanked: pd.DataFrame, bare: pd.DataFrame, unsilent: pd.DataFrame) -> Iterator[list[str]]:
    stored = (
        pd.read_parquet(load_model("msi").folder / "predictions.parquet")
        .set_index("sample")
        .join(patients().drop(columns="fold"))
    )
    both = stored.dropna(subset=["mantis", "msisensor"])
    both = both.assign(
        msi_probability=both["p_MSI-H"], msi_call=both["call"].where(both["confident"], "indeterminate")
    )
    yield _msi("Out of fold, patients with both peers' scores", both)
    for peer in "mantis", "msisensor":
        yield [
            f"{peer}, same patients",
            f"{len(both):,}",
            f"{average_precision_score(both['msi'] == 'MSI-H', both[peer]):.3f}",
            "",
            "",
        ]
    yield _msi("Upload, GDC with flanks", flanked)
    yield _msi("Upload, no flanks", bare)
    yield _msi("Upload, no flanks or silent mutations", unsilent)
    for project, part in bare[bare["msi"].notna()].groupby("project"):
        if (part["msi"] == "MSI-H").sum() >= 5:
            yield _msi(f"Upload, no flanks, {project}", part)


def _outside() -> tuple[pd.DataFrame, pd.DataFrame]:
    samples = pd.read_csv(DATA / "external/samples.tsv", sep="\t", index_col=BARCODE)
    table = genomil.predict(DATA / "external/mutations.parquet").set_index("sample").join(samples)
    panels = table[table["assay"] != "WES"]
    return table[table["assay"] == "WES"], panels.assign(
        tumor_type=panels["diagnosis"].where(panels["diagnosis"].isin(DIAGNOSES))
    )


def main() -> None:
    gdc = _tcga("gdc")
    bare = {"mc3": _tcga("mc3"), "gdc": _tcga("gdc", without=("CONTEXT",)), "firehose": _tcga("firehose")}
    flanked, pipelines = _scored(gdc), {name: _scored(cohort) for name, cohort in bare.items()}
    first = _first_of(*pipelines.values())
    words = "Variant_Classification", "HGVSp_Short", "Hugo_Symbol"
    raw = _first_of(
        _scored(_tcga("mc3", without=words)),
        _scored(_tcga("gdc", without=(*words, "CONTEXT"))),
        _scored(_tcga("firehose", without=words)),
    )
    check = [_scored(_tcga("firehose_context", without=without)) for without in ((), ("ref_context",))]
    everywhere = sorted(set.intersection(*(set(table.index) for table in pipelines.values())))
    some = gdc.select(gdc.samples[::5])
    fixed = _scored(_with_formalin(some))
    exomes, panels = _outside()
    rows = {
        "GDC, its own flanks": flanked,
        "Benchmark patients, no flanks": first[first["benchmark"]],
        "Benchmark patients, no flanks or annotation": raw[raw["benchmark"]],
        "Five Firehose types, with flanks": check[0][check[0]["tumor_type"].isin(FLANK_CHECK)],
        "Five Firehose types, without": check[1][check[1]["tumor_type"].isin(FLANK_CHECK)],
        **{
            f"Patients in all three pipelines: {name}": table.loc[everywhere]
            for name, table in pipelines.items()
        },
        "A fifth of GDC": flanked.loc[fixed.index],
        "The same with 150 simulated formalin changes": fixed,
        "External exomes": exomes,
        **{f"External {name}": part for name, part in exomes.groupby("tumor_type")},
        "MSK-IMPACT panels, by broad diagnosis": panels,
    }
    print_table(["Tumor type", *HEADER], (_figures(title, table) for title, table in rows.items()))

    tcga, unknown = (
        first[first["tumor_type"].isin(NAMES)],
        panels[panels["diagnosis"] == "Cancer of Unknown Primary"],
    )
    ultra = first[(first["mutations"] > 1000) & ((first["project"] == "SKCM") | (first["msi"] == "MSS"))]
    shares = {
        "The 8 projects outside the 24 types: confident": _first_of(flanked, first).query(
            "tumor_type.isna()"
        )["confident"],
        "The same, no flanks": first[first["tumor_type"].isna()]["confident"],
        "Unknown primaries: confident": unknown["confident"],
        "MSK-IMPACT: recognized as panels": panels["input"] == "a gene panel",
        "TCGA exomes: taken for panels": tcga["input"] == "a gene panel",
        "TCGA exomes: taken for germline": tcga["warnings"].str.contains("inherited"),
        "TCGA exomes: taken for formalin-fixed": tcga["warnings"].str.contains("formalin"),
        "Simulated formalin: recognized": fixed["warnings"].str.contains("formalin"),
        "Melanomas and PCR-stable tumors with over 1,000 mutations: called MSI-H": ultra["msi_call"]
        == "MSI-H",
        "Types with no PCR labels and MANTIS under 0.4: called MSI-H": first.query(
            "msi.isna() and mantis < 0.4"
        )["msi_call"]
        == "MSI-H",
    }
    print_table(
        ["Check", "Tumors", "Of", "Share"],
        (
            [title, f"{hits.sum():,}", f"{len(hits):,}", f"{hits.mean():.3f}"]
            for title, hits in shares.items()
        ),
    )

    def unsilent(cohort: Cohort) -> pd.DataFrame:
        labelled = cohort.select(s for s in cohort.samples if pd.notna(patients()["msi"][s[:12]]))
        return _scored(replace(labelled, table=labelled.table[labelled.table["consequence"] != "silent"]))

    rows_of_msi = _msi_rows(flanked, first, _first_of(*map(unsilent, bare.values())))
    print_table(["MSI", "Tumors", "Average precision", "Decided", "Right when decided"], rows_of_msi)


if __name__ == "__main__":
    main()
