"""Label tables: one row per sample."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from genomil.core.errors import InputError, listing
from genomil.core.spelling import key
from genomil.io.containers import open_table
from genomil.io.sources import Source, resolve
from genomil.io.strings import decimals, rewritten

# Best first, as `key` writes them.
_NAMES = {
    "sample": [
        "sample",
        "tumorsamplebarcode",
        "sampleid",
        "samplename",
        "samples",
        "specimen",
        "barcode",
        "id",
    ],
    "patient": ["patient", "patientid", "bcrpatientbarcode", "donor", "donorid", "subjectid", "caseid"],
    "fold": ["fold"],
}
# `Case` may as well be a label, so these name the samples only where no other column does.
_LAST_RESORT = re.compile(
    r"(tumou?r|specimen|model|aliquot|(case|sample)?submitter)(id|name|barcode)|(tumou?r)?sample(id|no|number)|"
    r"accession(no|number)?|case(no|number)?|subject|cellline|(sample|patient)identifier"
)
# `None`, `unknown` and `-` may well be classes, so they stay.
_MISSING = (
    r"|\.|'?--|NA|[Nn]/[Aa]|#N/A|#[A-Z/0]+[!?]|[Nn]a[Nn]|<NA>|NULL|null|\[(Not \w+|Unknown|Discrepancy)\]"
)
_SUMMARIES = ["", "total", "totals", "sum", "mean", "average"]


def _known(cells: Sequence[str]) -> int:
    keys = {key(cell) for cell in cells}
    return sum(not keys.isdisjoint(names) for names in _NAMES.values())


def _roles(file: str, text: dict[str, pd.Series]) -> dict[str, str]:
    names = list(text)
    by_key = {key(name): name for name in reversed(names)}
    found = {role: by_key[k] for role, keys in _NAMES.items() for k in reversed(keys) if k in by_key}
    # R and pandas leave the column of row names without a header. It may hold mere row numbers.
    row_names = "" in text and not ("patient" in found and text[""].str.fullmatch(r"0|[1-9]\d*").all())
    sample = found.get("sample", "" if row_names else found.get("patient"))
    if sample is None:
        sample = next((name for name in names if _LAST_RESORT.fullmatch(key(name))), None)
    if sample is None:
        raise InputError(f"{file} has no column named sample. Its columns: {listing(names)}.")
    return found | {"sample": sample}


def _check(file: str, table: pd.DataFrame) -> None:
    if len(twice := table["sample"][table["sample"].duplicated()].unique()):
        raise InputError(f"{file} has rows that disagree for the same sample: {listing(twice.tolist())}.")
    if "patient" in table and "fold" in table:
        folds = table.groupby("patient").fold.nunique()
        if len(split := folds.index[folds > 1]):
            raise InputError(
                f"{file} puts the samples of one patient in different folds: {listing(split.tolist())}."
            )


def _text_columns(source: Source | pd.DataFrame) -> tuple[str, dict[str, pd.Series]]:
    if isinstance(source, pd.DataFrame):
        named_rows = source.index.name or not pd.api.types.is_integer_dtype(source.index)
        frame = (
            source.reset_index(names=source.index.name or "") if named_rows else source.reset_index(drop=True)
        )
        return "The table", {str(name): frame[name].astype("str").fillna("").str.strip() for name in frame}
    file, content = resolve(source)
    with open_table(file, content, _known) as sheet:
        cells = sheet.load(range(len(sheet.columns)))
    places: dict[str, list[int]] = {}
    for index, name in enumerate(sheet.columns):
        if name or (index == 0 and (cells[0] != "").any()):
            places.setdefault(name, []).append(index)
    return file, {name: sheet.one_column(cells, found) for name, found in places.items()}


def read_labels(source: Source | pd.DataFrame) -> pd.DataFrame:
    """A label table as text, with NaN where a value is missing.

    `sample` comes first, then any `patient` and `fold`, then the rest under their own names. A table of
    patients alone gets them as its samples too. A sample with no patient is its own patient.
    """
    file, text = _text_columns(source)
    roles = _roles(file, text)
    columns = {role: text[roles[role]] for role in _NAMES if role in roles}
    columns |= {name: column for name, column in text.items() if name and name not in roles.values()}
    for name, column in columns.items():
        if name != "sample":
            columns[name] = column.mask(column.str.fullmatch(_MISSING))
    table = pd.DataFrame(columns)
    # A footnote has no labels, and a total is no sample.
    labelled = table.iloc[:, 1:].notna().any(axis=1) | (table.shape[1] == 1)
    table = table[labelled & ~table["sample"].str.lower().isin(_SUMMARIES)]
    if table.empty:
        raise InputError(f"{file} has no labelled samples. Its columns: {listing(list(text))}.")
    if "patient" in table:
        table = table.assign(patient=table.patient.fillna(table["sample"]))
    for name in table.columns.difference(["sample", "patient"]):
        if (plain := _plain_integers(table[name])).dropna().str.fullmatch(r"-?\d+").all():
            table[name] = plain
    table = table.drop_duplicates().reset_index(drop=True)
    _check(file, table)
    return table


def _plain_integers(column: pd.Series) -> pd.Series:
    """A column with a gap comes back from pandas or a spreadsheet as `1.0`."""
    return column.str.replace(r"^(-?\d+)[.,]0{1,2}$", r"\1", regex=True)


def label_classes(column: pd.Series) -> pd.Series:
    """A column of `read_labels` as class names. Names that differ only in case or spacing are refused."""
    column = _plain_integers(column)
    spellings: dict[str, list[str]] = {}
    for name in column.dropna().unique():
        spellings.setdefault("".join(name.casefold().split()), []).append(name)
    for names in spellings.values():
        if len(names) > 1:
            raise InputError(
                f"The column {column.name} has classes that differ only in case or spacing: "
                f"{listing(names)}. Spell each class one way."
            )
    return column


def _decimal_mark(name: object, values: list[str]) -> str:
    """The column as a whole shows whether a comma is its decimal mark or groups its thousands."""

    def fits(mark: str, group: str) -> bool:
        number = rf"[+-]?(\d*|[1-9]\d{{0,2}}([{group}]\d{{3}})+)([{mark}]\d*)?([eE][+-]?\d+)?"
        return all(re.fullmatch(number, value) for value in values)

    point, comma = fits(".", ","), fits(",", ".")
    with_comma = [value for value in values if "," in value]
    if with_comma and point == comma:
        raise InputError(
            f"The column {name} has {with_comma[0]}, where the comma could be a decimal mark or group "
            "thousands. Write all of its numbers with a decimal point and no grouping."
        )
    return "," if comma and not point else "."


def label_numbers(column: pd.Series) -> np.ndarray:
    """A column of `read_labels` as floats, NaN where missing. Anything else is refused by name."""
    text = (
        column.astype("str")
        .fillna("")
        .str.normalize("NFKC")
        .str.replace("−", "-")
        .replace({"-": "", "--": ""})
    )
    text = text.str.replace(r"(\d)[ '’](\d{3})", r"\1\2", regex=True)
    percent = text.str.endswith("%")
    if percent.any() and (percent | (text == "")).all():
        text = text.str.rstrip("% ")
    plausible = [value for value in text.unique() if re.fullmatch(r"[\d.,eE+-]+", value)]
    group = "." if _decimal_mark(column.name, plausible) == "," else ","
    numbers = decimals(rewritten(text, lambda value: value.replace(group, "")))
    if len(bad := column[~np.isfinite(numbers) & (text != "").to_numpy()].unique()):
        raise InputError(f"The column {column.name} must hold numbers, but has {listing(bad.tolist(), 5)}.")
    return numbers
