"""The shipped models on real tumors, through the same code as an upload, beside logistic regression.

Each training patient is scored by the fold that left them out, and every other tumor by all five.
Name some of `SECTIONS` to run only those, and add `--alone` to skip the logistic models.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.sparse import vstack
from sklearn.metrics import average_precision_score

import genomil
from benchmarks import logistic
from benchmarks.common import DATA, print_table
from genomil.evaluation.metrics import calibration_error
from genomil.genome.tumor_types import TYPES
from genomil.mil.features.channels import read_counts
from genomil.mil.model import load_model
from genomil.mutations import Cohort, annotate
from genomil.mutations.simulated_germline import with_simulated_germline
from genomil.scoring.calls import Calls
from genomil.training.degrading import degraded_segments
from genomil.training.study import with_counts

BARCODE = "Tumor_Sample_Barcode"
CLASSES = np.array(sorted(TYPES))
PENSON = (
    "BLCA BRCA CHOL COAD UCEC ESCA+STAD GIST TGCT GBM+LGG HNSC SKCM MESO NBL LUAD+LUSC OV PAAD PANET PRAD "
    "KIRC+KIRP+KICH SCLC THCA UVM"
)
# What counts as right for a diagnosis that is broader than the model's classes.
DIAGNOSES = {
    "Bladder Cancer": "BLCA",
    "Breast Cancer": "BRCA",
    "Colorectal Cancer": "COAD",
    "Esophagogastric Cancer": "ESCA+STAD",
    "Glioma": "GBM+LGG",
    "Head and Neck Cancer": "HNSC",
    "Melanoma": "SKCM+UVM",
    "Non-Small Cell Lung Cancer": "LUAD+LUSC",
    "Renal Cell Carcinoma": "KIRC+KIRP+KICH",
}
HEADER = [
    *("Input", "Tumors", "Right", "Balanced", "Calibration error", "Confident", "Right when confident"),
    *("With families", "Right then", "In the differential", "Other types: confident"),
    *("Logistic: right", "Balanced", "Confident at 92%"),
]
OTHER = "other type"
RIVALS = "--alone" not in sys.argv


@cache
def table(name: str) -> pd.DataFrame:
    return pd.read_csv(DATA / name, sep="\t", index_col=0)


def _members(groups: list[str] | pd.Series) -> np.ndarray:
    """`[groups, classes]`, from such as `ESCA+STAD`."""
    return np.array([np.isin(CLASSES, str(group).split("+")) for group in groups])


@dataclass(frozen=True)
class Scored:
    calls: Calls
    truth: pd.Series
    """Each tumor's type or types, `OTHER`, or NaN."""
    rival: np.ndarray | None = None

    def with_rival(self) -> "Scored":
        calls, labels = self.calls, pd.Index(CLASSES).get_indexer(self.truth)
        return (
            replace(self, rival=logistic.out_of_fold(calls.model.recipe, calls.tumors, labels, calls.folds))
            if RIVALS
            else self
        )

    def row(self, title: str, where: object = True, *, among: list[str] | None = None) -> list[str]:
        """With `among`, the answer is the likeliest of those groups; confidence is the model's own."""
        calls, truth, groups = self.calls, _members(self.truth), _members(among or list(CLASSES))
        chosen = np.asarray(where) & (truth & groups.any(axis=0)).any(axis=1)
        other = np.asarray(where) & (self.truth == OTHER).to_numpy()
        rows, names = np.arange(len(truth)), self.truth.to_numpy()[chosen]

        def judged(probabilities: np.ndarray) -> tuple[np.ndarray, list[float]]:
            right = (groups[(probabilities @ groups.T).argmax(axis=1)] & truth).any(axis=1)[chosen]
            return right, [right.mean(), pd.Series(right).groupby(names).mean().mean()]

        exact = truth[rows, calls.best]
        families = [calls.families.get(family, []) for family in calls.family]
        by_family = (_members(["+".join(codes) for codes in families]) & truth).any(axis=1)
        named = calls.confident | ~np.isnan(calls.family_probability)
        figures = [
            *judged(calls.probabilities * calls.assessed[:, None])[1],
            calibration_error(calls.probabilities.max(axis=1)[chosen], exact[chosen]),
            calls.confident[chosen].mean(),
            exact[chosen & calls.confident].mean(),
            named[chosen].mean(),
            (exact | by_family)[chosen & named].mean(),
            (calls.differential & truth).any(axis=1)[chosen].mean(),
            calls.confident[other].mean() if other.sum() > 20 else np.nan,
        ]
        if self.rival is not None:
            own, order = judged(self.rival)[1], np.argsort(-self.rival.max(axis=1)[chosen])
            right = truth[rows, self.rival.argmax(axis=1)][chosen][order]
            passing = np.flatnonzero(np.cumsum(right) / np.arange(1, len(right) + 1) >= 0.92)
            figures += [*own, (passing.max(initial=-1) + 1) / len(right)]
        cells = ["" if np.isnan(value) else f"{value:.3f}" for value in figures]
        return [title, f"{chosen.sum():,}", *cells, *[""] * (len(HEADER) - 2 - len(cells))]


@cache
def _panels(*, events: bool = False) -> Cohort:
    """Every sample that has a mutation."""
    names = ["mutations.parquet", *(["copy_number.tsv", "fusions.tsv"] if events else [])]
    cohort = annotate(genomil.read([DATA / "panels" / name for name in names]))
    known = table("panels/samples.tsv")
    labelled = known["tumor_type"].notna() | (known["unlabelled"] == OTHER)
    return cohort.select(
        [name for name in cohort.samples if labelled[name] and cohort.origins["has_mutations"][name]]
    )


def _of_panels(source: object, *columns: str, **options: object) -> Scored:
    known = table("panels/samples.tsv")
    scored = genomil.score(source, samples=known[list(columns)].reset_index() if columns else None, **options)  # type: ignore[arg-type]
    return Scored(scored.calls, known["tumor_type"].fillna(known["unlabelled"])[scored.cohort.samples])


def panels() -> Iterator[list[str]]:
    known = table("panels/samples.tsv")
    alone = _of_panels(_panels()).with_rival()
    yield alone.row("Panels, mutations alone")
    rich = _of_panels(_panels(events=True), "sex", "biopsy_site").with_rival()
    yield rich.row("With sex, fusions, copy number and site")
    early = (known["cohort"][rich.truth.index] == "impact2017").to_numpy()
    yield rich.row("… only those that were given copy number", early)
    yield _of_panels(_panels(events=True), "sex", "biopsy_site", "age").row("With age too")
    penson = _of_panels(_panels(events=True), "sex").with_rival()
    yield penson.row("Penson's 22 types, with sex, fusions and copy number", early, among=PENSON.split())

    some = _panels().select(alone.truth.index[known["cohort"][alone.truth.index] == "impact2017"])
    yield _of_panels(some).row("The 2017 panels, by position")
    named = pd.read_parquet(DATA / "panels/mutations.parquet")
    named = named[named[BARCODE].isin(some.samples)]
    promoter = (named["Hugo_Symbol"] == "TERT") & named["HGVSp_Short"].isna()
    sheet = named.assign(HGVSp_Short=named["HGVSp_Short"].mask(promoter, "promoter")).dropna(
        subset="HGVSp_Short"
    )
    yield _of_panels(sheet[[BARCODE, "Hugo_Symbol", "HGVSp_Short"]]).row("… typed: gene and protein change")
    some = _panels().select(_panels().samples[::5])
    yield _of_panels(some).row("A fifth of the panels")
    for fractions in True, False:
        mixed = with_simulated_germline(some, seed=99, fractions=fractions)
        yield _of_panels(mixed).row(
            "… with simulated inherited variants" + ("" if fractions else ", and no fractions")
        )
    for name in "FoundationOneCDx", "GUARDANT_73":
        yield _of_panels(some, genes=name).row(f"… cut to the genes of {name}")


def _tcga(name: str, *, without: tuple[str, ...] = (), known: object = ()) -> pd.DataFrame:
    """Each patient's first barcode, under the patient's name."""
    rows = pd.read_parquet(DATA / f"tcga/{name}.parquet").drop(columns=list(without))
    column = BARCODE if BARCODE in rows else "Sample"
    barcodes = pd.Series(sorted(rows[column].unique()))
    patients = barcodes.str[:12]
    first = barcodes[
        ~patients.duplicated() & patients.isin(table("tcga/patients.tsv").index) & ~patients.isin(known)
    ]
    rows = rows[rows[column].isin(first)]
    return rows.assign(**{column: rows[column].astype("str").str[:12]})


@cache
def _exomes() -> Cohort:
    """Each patient's first of MC3, GDC and Firehose with kept rows, without flanks; and their segments."""
    parts = []
    seen: list[str] = []
    for name in "mc3", "gdc", "firehose":
        rows = _tcga(name, without=("CONTEXT",) if name == "gdc" else (), known=seen)
        kept = genomil.read(rows).table["sample"].unique().tolist()
        parts.append(rows[rows[BARCODE].isin(kept)])
        seen += kept
    return annotate(genomil.read([*parts, _tcga("segments")])).select(seen)


def _bare(cohort: Cohort) -> Cohort:
    return replace(cohort, events=cohort.events.iloc[:0], origins=cohort.origins.assign(has_segments=False))


def _counted(cohort: Cohort, model: str = "tumor-type") -> Calls:
    """The benchmark gives each patient's MC3 channel counts in place of flanks, which no upload can."""
    calls = genomil.score(cohort, model=model).calls
    counts = read_counts([DATA / name for name in calls.model.recipe.cohort.counts])
    names = counts["sample"].cat.categories
    first = pd.Series(names, names.str[:12]).groupby(level=0).first().reindex(cohort.samples, fill_value="")
    return replace(
        calls, tumors=with_counts(calls.tumors, counts, np.where(calls.tumors.assays["panel"], "", first))
    )


def tcga() -> Iterator[list[str]]:
    known = table("tcga/patients.tsv")
    cohort = _exomes().select([name for name in _exomes().samples if known["benchmark"][name]])
    truth = known["tumor_type"][cohort.samples]
    among = sorted(set(truth))
    degraded = replace(cohort, events=degraded_segments(cohort.events, seed=99))
    forms = {"": _bare(cohort), ", with segments": cohort, ", with degraded segments": degraded}
    for words, form in forms.items():
        yield (
            Scored(_counted(form), truth)
            .with_rival()
            .row(f"TCGA benchmark among its 24 types{words}", among=among)
        )
    for words, form in forms.items():
        yield Scored(genomil.score(form).calls, truth).row(
            f"… as uploaded, with no flanks{words}", among=among
        )
    flanked = genomil.score(_tcga("gdc"))
    truth = known["project"].replace({"READ": "COAD", "UCS": "UCEC"})[flanked.cohort.samples]
    yield Scored(flanked.calls, truth).row("GDC files with their own flanks, among all types")


def external() -> Iterator[list[str]]:
    scored = genomil.score(DATA / "external/mutations.parquet")
    known = table("external/samples.tsv").loc[scored.cohort.samples]
    exome, calls, rival = (known["assay"] == "WES").to_numpy(), scored.calls, None
    truth = (
        known["tumor_type"]
        .fillna(known["diagnosis"].map(DIAGNOSES))
        .mask(known["cohort"] == "ampca_bcm_2016", OTHER)
    )
    if RIVALS:
        encoding, exomes = calls.model.folds[0].encoding, _bare(_exomes())
        types = table("tcga/patients.tsv")["project"].replace({"READ": "COAD", "UCS": "UCEC"})[exomes.samples]
        sets = [_of_panels(_panels()), Scored(genomil.score(exomes).calls, types)]
        labels = pd.Index(CLASSES).get_indexer(pd.concat([it.truth for it in sets]))
        matrix = vstack([logistic.counts(encoding, it.calls.tumors) for it in sets], format="csr")
        flankless = logistic.counts(encoding, replace(calls.tumors, flanked=calls.tumors.flanked.emptied()))
        rival = logistic.probabilities(matrix[labels >= 0], labels[labels >= 0], flankless, 0.3, len(CLASSES))
    found = Scored(calls, truth, rival)
    yield found.row("Exomes of other labs", exome)
    for name in sorted(known["tumor_type"].dropna().unique()):
        yield found.row(f"… {name}", (known["tumor_type"] == name).to_numpy())
    yield found.row("Panels of other patients, by broad diagnosis", ~exome)


def _msi(title: str, calls: Calls, truth: pd.Series, rivals: pd.DataFrame) -> list[str]:
    known = (truth.notna() & rivals.notna().all(axis=1)).to_numpy()
    unstable, decided = truth[known].isin(["MSI-H", "deficient"]).to_numpy(), calls.confident[known]
    figures = (
        average_precision_score(unstable, calls.probabilities[known, 1]),
        decided.mean(),
        ((calls.best[known] == 1) == unstable)[decided].mean(),
    )
    others = [f"{name} {average_precision_score(unstable, it[known]):.3f}" for name, it in rivals.items()]
    return [title, f"{known.sum():,}", *(f"{value:.3f}" for value in figures), ", ".join(others)]


def msi() -> Iterator[list[str]]:
    every = genomil.score(DATA / "panels/mutations.parquet", model="msi")
    known, calls = table("panels/samples.tsv").loc[every.cohort.samples], every.calls
    labels = pd.Index(["proficient", "deficient"]).get_indexer(known["mmr_ihc"])
    known["logistic"] = logistic.out_of_fold(
        calls.model.recipe, calls.tumors, labels, known["fold"].to_numpy()
    )[:, 1]
    yield _msi("Panels against stains", calls, known["mmr_ihc"], known[["logistic"]])
    yield _msi("… those with an MSIsensor score", calls, known["mmr_ihc"], known[["logistic", "msisensor"]])
    sensed = pd.Series(np.where(known["msisensor"] >= 10, "MSI-H", "MSS"), known.index)
    unstained = sensed.where(known["msisensor"].notna() & known["mmr_ihc"].isna())
    yield _msi("Unstained panels of all types, against MSIsensor", calls, unstained, known[["logistic"]])

    patients = table("tcga/patients.tsv")
    cohort = _bare(_exomes().select([name for name in _exomes().samples if pd.notna(patients["msi"][name])]))
    known = patients.loc[cohort.samples]
    yield _msi(
        "Exomes against PCR, with MC3 counts",
        _counted(cohort, "msi"),
        known["msi"],
        known[["mantis", "msisensor"]],
    )
    silent = cohort.table.index[cohort.table["consequence"] == "silent"]
    for words, form in ("no flanks", cohort), ("no flanks or silent mutations", cohort.without(silent)):
        yield _msi(
            f"… as uploaded, with {words}", genomil.score(form, model="msi").calls, known["msi"], known[[]]
        )
    flanked = genomil.score(_tcga("gdc", known=patients.index[patients["msi"].isna()]), model="msi")
    known = patients.loc[flanked.cohort.samples]
    yield _msi("… GDC files with their own flanks", flanked.calls, known["msi"], known[[]])


SECTIONS = {section.__name__: section for section in (panels, tcga, external, msi)}


def main() -> None:
    assert list(CLASSES) == load_model("tumor-type").recipe.targets[0].classes
    of_msi = ["MSI", "Tumors", "Average precision", "Decided", "Right when decided", "Rivals"]
    for name in [name for name in sys.argv[1:] if name in SECTIONS] or SECTIONS:
        print_table(of_msi if name == "msi" else HEADER, SECTIONS[name]())


if __name__ == "__main__":
    main()
