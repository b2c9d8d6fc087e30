"""Fusions: a table of gene pairs, cBioPortal's data_sv.txt, and the output of Arriba and STAR-Fusion."""

import re

import pandas as pd

from genomil.genome.symbols import current_symbol
from genomil.io.event_columns import Columns, load_columns, sample_names
from genomil.io.event_rows import FUSION, FUSIONS, EventRows, unmarked
from genomil.io.strings import per_value, rewritten
from genomil.io.table import RawTable
from genomil.io.verdicts import is_absent, marks_of_events


def holds_fusions(columns: Columns) -> bool:
    paired = "gene_b" in columns and ("gene_a" in columns or "gene" in columns)
    return paired or ("pair" in columns and "change" not in columns)


def split_pair(text: str) -> tuple[str, str]:
    """`EML4::ALK`, `EML4--ALK`, `EML4/ALK` or `NKX2-1-ALK`, where a hyphen may belong to a symbol."""
    text = re.split(r" - |\s+(?![:/-])", re.sub(r"\s*(::|--|/)\s*", r"\1", text.strip()))[0]
    if len(parts := re.split(r"::|--|[/:]", text)) > 1:
        return parts[0], parts[1]
    if current_symbol(text):
        return text, ""
    splits = [(text[: mark.start()], text[mark.end() :]) for mark in re.finditer(r"[-_–]", text)]
    return max(splits, key=lambda pair: sum(map(bool, map(current_symbol, pair))), default=(text, ""))


def _gene(text: str) -> str:
    """STAR-Fusion writes `ALK^ENSG…` and `IGH@`. Arriba gives a break between genes as `A(120),B(3400)`."""
    return "" if re.search(r"\(\d+\)|^intragenic$", text) else re.split(r"\^|-?@|[,;]", text)[0]


def read_fusions(table: RawTable, columns: Columns) -> EventRows:
    if "gene_b" in columns:
        columns = {"gene_a": columns.get("gene", 0)} | columns
    genes = ("gene_a", "gene_b") if "gene_b" in columns else ("pair",)
    text = load_columns(table, columns, "sample", "confidence", "origin", "filter", "result", "type", *genes)
    if "pair" in text:
        text["gene_a"] = rewritten(text["pair"], lambda pair: split_pair(pair)[0])
        text["gene_b"] = rewritten(text["pair"], lambda pair: split_pair(pair)[1])
    rows = pd.DataFrame(
        {"gene": rewritten(text["gene_a"], _gene), "partner": rewritten(text["gene_b"], _gene)}
    )
    if "sample" in text:
        rows["sample"] = text["sample"]
    tests = {
        "not found": ("pair", is_absent),
        "low confidence": ("confidence", lambda word: word.casefold() == "low"),
        "read-through": ("type", lambda word: "read-through" in word),
    }
    marks = marks_of_events(text) | {
        reason: per_value(text[field], test, bool) for reason, (field, test) in tests.items() if field in text
    }
    marks["in no gene"] = ((rows.gene == "") & (rows.partner == "")).to_numpy()
    kept, skipped = unmarked(len(rows), marks)
    samples = sample_names(text, (text["gene_a"] != "") | (text["gene_b"] != ""))
    return EventRows(table.file, rows[kept].assign(kind=FUSION), (FUSIONS,), samples, table.skipped + skipped)
