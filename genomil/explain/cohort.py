"""Many tumors at once: their evidence by gene, and their calls against the user's labels."""

import numpy as np
import pandas as pd

from genomil.mutations.patients import match
from genomil.scoring.tumor_types import full_name


def representatives(calls: pd.DataFrame, most: int) -> pd.DataFrame:
    """At most so many rows of a table of calls, evenly spaced in the order of call and probability."""
    ordered = calls.sort_values([name for name in ("call", "probability", "value") if name in calls])
    return ordered.iloc[np.linspace(0, len(calls) - 1, min(most, len(calls))).round().astype(int)]


def oncoplot(evidence: pd.DataFrame, calls: pd.DataFrame, genes: int = 25) -> pd.DataFrame:
    """Genes by samples: the evidence for each tumor's own call, and NaN where the gene has no mutation.

    The genes are those that move the calls most. Within a call, tumors with the same genes stand together.
    """
    named = evidence.astype({"sample": "str", "gene": "str"}).query("gene != ''")
    sums = named.groupby(["gene", "sample"])["evidence"].sum()
    top = sums.abs().groupby("gene").sum().nlargest(genes).index
    table = sums.unstack().reindex(index=top, columns=calls["sample"])
    call = pd.factorize(calls["call"])[0] if "call" in calls else np.zeros(len(calls))
    return table.iloc[:, np.lexsort([*table.isna().to_numpy()[::-1], call])]


def label_of(samples: pd.Series, labels: pd.DataFrame, column: str) -> pd.Series:
    """Each sample's value in a label table, or NaN."""
    return labels[column].reindex(match(samples, labels, any_of_patient=True)).set_axis(samples.index)


def as_classes(labels: pd.Series, classes: list[str]) -> pd.Series:
    """Labels as the model's codes, whether written as those or in full. NaN for any other."""
    codes = {name.casefold(): code for code in classes for name in (full_name(code), code)}
    return labels.str.strip().str.casefold().map(codes)


def against_labels(calls: pd.DataFrame, given: pd.Series, classes: list[str]) -> pd.DataFrame:
    """The tumors whose label is one of the classes, those that the model believes least first.

    A label is `disputed` where the model confidently calls another class.
    """
    label = as_classes(given, classes).dropna()
    table = calls.loc[label.index]
    own = table[[f"p_{code}" for code in classes]].to_numpy()[
        np.arange(len(table)), pd.Index(classes).get_indexer(label)
    ]
    table = table[["sample", "call", "probability", "confident"]].assign(
        label=label, label_probability=own, agrees=label == table["call"]
    )
    table["disputed"] = table["confident"] & ~table["agrees"]
    return table.sort_values(["disputed", "label_probability"], ascending=[False, True], ignore_index=True)
