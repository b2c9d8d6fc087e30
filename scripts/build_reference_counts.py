"""Count the reference tumors' drivers and burden: `python scripts/build_reference_counts.py DATA`.

Each patient counts once. A set of drivers is kept only if several share it, so that none describes one.
"""

import re
import sys
from collections import Counter
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd

from genomil.explain import burden, similar
from genomil.folders import save_arrays
from genomil.genome.panels import panels
from genomil.genome.tumor_types import TYPES
from genomil.mutations import annotate, read
from genomil.mutations.screening import screen

LEAST_ALONE, LEAST_TOGETHER, LEAST_FOR_QUANTILES = 5, 10, 20
MOST_MUTATIONS = 20
"""Tumors with more share any set of genes by chance. They are counted, but bring no set in."""
OTHER_TUMORS = {
    "SBS|Small Bowel": "Small bowel carcinoma",
    "Ampullary": "Ampullary carcinoma",
    "Meningioma": "Meningioma",
    "Ependymoma": "Ependymoma",
    "Secretory": "Secretory carcinoma",
    "Salivary|Acinic|Mucoepidermoid|Myoepithelial": "Other salivary carcinoma",
    "Medullary Thyroid": "Medullary thyroid carcinoma",
    "Granulosa|Sertoli": "Sex cord tumor",
    "T-Cell": "T-cell lymphoma",
    "Erdheim|Histiocyt": "Histiocytic neoplasm",
    "Basal Cell": "Basal cell carcinoma",
    "Adnexal|Sweat|Sebaceous": "Skin adnexal carcinoma",
    "": "Other rare tumor",
}


def reference_samples(data: Path) -> pd.DataFrame:
    """One sample of each patient with a known diagnosis: the one that was tested for most."""
    samples = pd.read_csv(data / "panels/samples.tsv", sep="\t", index_col="sample", encoding="utf-8")
    others = (
        samples.diagnosis[samples.unlabelled == "other type"]
        .fillna("")
        .map(lambda text: next(name for pattern, name in OTHER_TUMORS.items() if re.search(pattern, text)))
    )
    samples = samples.assign(tumor_type=samples.tumor_type.fillna(others)).dropna(subset="tumor_type")
    return samples.sort_values(["copy_number", "panel"], ascending=False, kind="stable").drop_duplicates(
        "patient"
    )


def _covers(name: str, panel: str, copy_number: bool) -> bool:
    """Whether an assay can find a feature. A fusion is found from whichever partner is on the panel."""
    genes = name.split()[0].split("::")
    listed = [gene for gene in genes if gene in panels()["IMPACT468"].genes]
    found = not listed or not panels()[panel].genes.isdisjoint(listed)
    return found and (copy_number or not name.endswith(("amplification", "deletion")))


def _candidates(table: pd.DataFrame, known: set[str]) -> list[tuple[str, ...]]:
    seen: Counter[tuple[str, ...]] = Counter()
    loci: dict[str, dict[str, set[str]]] = {}
    for _, *names, locus, _, suppressor, sample in table[table.driver].itertuples():
        features = set(similar.combinable(names, suppressor)) & known
        loci.setdefault(sample, {}).setdefault(locus, set()).update(features)
    for of_sample in loci.values():
        sets = set()
        for size in range(2, similar.MOST_TOGETHER + 1):
            for group in combinations(of_sample.values(), size):
                sets.update(tuple(sorted(names)) for names in product(*group) if len(set(names)) == size)
        seen.update(sets)
    return [names for names, count in seen.items() if count >= LEAST_TOGETHER // 2]


def driver_counts(alterations: pd.DataFrame, samples: pd.DataFrame) -> dict[str, np.ndarray]:
    alterations = alterations[alterations["sample"].isin(samples.index)]
    table = similar.describe(alterations).assign(sample=alterations["sample"].astype("str"))
    assay, assays = pd.MultiIndex.from_frame(samples[["panel", "copy_number"]]).factorize()
    kind, types = samples.tumor_type.factorize(sort=True)
    long = table.melt(["sample", "driver"], ["exact", "kind", "gene"], value_name="feature").query(
        "feature != ''"
    )
    long = long[long.feature.isin(long.feature[long.driver])]
    carriers, covers = {}, {}
    for name, rows in long.groupby("feature")["sample"]:
        covered = np.array([_covers(name, *it) for it in assays])
        if (has := samples.index.isin(rows) & covered[assay]).sum() >= LEAST_ALONE:
            carriers[name], covers[name] = has, covered
    number = {name: place for place, name in enumerate(carriers)}
    mutations = (alterations.kind == "mutation").groupby(alterations["sample"].astype("str")).sum()
    quiet = table[table["sample"].map(mutations) <= MOST_MUTATIONS]
    counts = {}
    for names in [(name,) for name in carriers] + _candidates(quiet, set(carriers)):
        has = np.logical_and.reduce([carriers[name] for name in names])
        if len(names) == 1 or has.sum() >= LEAST_TOGETHER:
            counts[similar.set_key(map(number.__getitem__, names))] = np.bincount(
                kind[has], minlength=len(types)
            )
    keys = sorted(counts)
    dense = np.array([counts[key] for key in keys])
    print(f"{len(samples):,} patients, {len(number):,} features, {len(keys):,} sets")
    return {
        "types": np.array(types.tolist()),
        "features": np.array(list(number)),
        "covers": np.array(list(covers.values())),
        "patients": pd.crosstab(assay, kind).to_numpy(),
        "key_steps": np.diff(keys, prepend=0),
        "sizes": (dense > 0).sum(axis=1).astype(np.uint8),
        "type": np.nonzero(dense)[1].astype(np.uint8),
        "count": dense[dense > 0].astype(np.uint16),
    }


def exome_burdens(data: Path) -> pd.DataFrame:
    """Each TCGA patient's, from the first of three pipelines that has mutations for them."""
    views = []
    for name in "mc3", "gdc", "firehose":
        tumors = screen(read(data / f"tcga/{name}.parquet"), panel=False).tumors.sort_index()
        views.append(tumors.tmb[tumors.tmb > 0].rename(lambda barcode: barcode[:12]))
    tmb = pd.concat(views).groupby(level=0).first()
    patients = pd.read_csv(data / "tcga/patients.tsv", sep="\t", index_col=0, encoding="utf-8")
    types = patients.project.replace({"READ": "COAD", "UCS": "UCEC"})
    return pd.DataFrame({"tumor_type": types, "assay": "exome", "tmb": tmb}).dropna()


def quantiles(burdens: pd.DataFrame) -> pd.DataFrame:
    groups = burdens[burdens.tumor_type.isin(TYPES)].groupby(["tumor_type", "assay"]).tmb
    table = pd.DataFrame(
        {"tumors": groups.size()} | {it: groups.quantile(it / 100) for it in burden.PERCENTILES}
    )
    return table[table.tumors >= LEAST_FOR_QUANTILES].round(2)


def main(data: Path) -> None:
    samples = reference_samples(data)
    cohort = annotate(
        read([data / "panels" / name for name in ("mutations.parquet", "fusions.tsv", "copy_number.tsv")])
    )
    screening = screen(cohort, panel=True)
    # These had a matched normal, so that only the clusters, which count as one event, are left out.
    save_arrays(similar.COUNTS, driver_counts(cohort.alterations[screening.excluded != "clustered"], samples))
    mutations = (screening.tumors.tmb * screening.tumors.megabases).reindex(samples.index).fillna(0)
    tmb = mutations / samples.panel.map(lambda name: panels()[name].megabases)
    on_panels = pd.DataFrame({"tumor_type": samples.tumor_type, "assay": "panel", "tmb": tmb})
    quantiles(pd.concat([on_panels, exome_burdens(data)])).to_csv(
        burden.QUANTILES, sep="\t", encoding="utf-8"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
