"""Foundation Medicine's XML: the `variant-report`, alone or within a whole report."""

import re
from collections import Counter
from typing import NoReturn
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import pandas as pd

from genomil.core.errors import InputError, listing
from genomil.core.spelling import key
from genomil.genome import genes, reverse_complement
from genomil.genome.symbols import current_symbol
from genomil.io.event_rows import AMPLIFICATION, COPY_NUMBER, DELETION, FUSION, FUSIONS, EventRows
from genomil.io.strings import series
from genomil.io.variant_rows import VariantRows, read_support, stated_number, stated_sex

SIGN = re.compile(r"^[^\w<]*(?=<)[\s\S]*(foundationmedicine\.com|[<:](variant-report|ResultsReport)\b)")
_LONGEST_INDEL = 100_000
_PLACE = r"[-*]?\d+(?:[+-]\d+)?"
_CHANGE = re.compile(
    rf"(?:c\.)?(?P<first>{_PLACE})(?:_(?P<last>{_PLACE}))?(?:del(?P<deleted>[ACGT]*|\d+))?"
    r"(?:(?P<old>[ACGT]*)(?P<how>>|ins|dup)(?P<new>[ACGT]*|\d+))?"
)
_COLUMNS = "chrom", "position", "ref", "alt", "gene", "consequence", "protein_change"
_ASSAYS = {"foundationonedx": "FoundationOneCDx", "foundationonecdx": "FoundationOneCDx", "": "FoundationOne"}


class _NoEntities(ElementTree.TreeBuilder):
    """Only a document type can define entities, and no report has one."""

    def doctype(self, *_: object) -> NoReturn:
        raise ElementTree.ParseError("it has a DOCTYPE")


def _offset(place: str) -> int:
    return sum(map(int, re.findall(r"[+-]?\d+", place)))


def _bases(text: str) -> str:
    """A long run is given by its length alone."""
    return "N" * min(int(text[:9]), _LONGEST_INDEL) if text.isdecimal() else text


def _alleles(effect: str) -> tuple[str, str, int]:
    """On the gene's strand, and the step from the file's position to a MAF's. Empty if not understood."""
    change = _CHANGE.fullmatch(effect)
    if not change or (change["deleted"] is None and not change["how"]):
        return "", "", 0
    span = _bases(str(abs(_offset(change["last"] or change["first"]) - _offset(change["first"])) + 1))
    new = _bases(change["new"] or "")
    if change["how"] == "dup":
        return "-", new or span, 0
    if change["how"] == "ins" and change["deleted"] is None:
        return "-", new, 0
    old = _bases(change["old"] or change["deleted"] or "") or span
    # As in a VCF, a deletion stands at the base before it.
    return (old, new, 0) if change["how"] else (old, "-", 1)


def _on_minus_strand(variant: Element) -> bool:
    if strand := variant.get("strand"):
        return strand == "-"
    return bool((genes().strand[genes().gene == current_symbol(variant.get("gene", ""))] < 0).any())


def _short_variant(variant: Element) -> tuple[str, ...]:
    chrom, _, position = variant.get("position", "").partition(":")
    ref, alt, step = _alleles(variant.get("cds-effect", ""))
    if _on_minus_strand(variant):
        ref, alt = reverse_complement(ref), reverse_complement(alt)
    position = str(int(position) + step) if re.fullmatch(r"\d{1,10}", position) else ""
    said = (variant.get(name, "") for name in ("gene", "functional-effect", "protein-effect"))
    return chrom, position, ref, alt, *said


def _fraction(variant: Element) -> float:
    fraction = stated_number(variant.get("allele-fraction", ""))
    return stated_number(variant.get("percent-reads", "")) / 100 if np.isnan(fraction) else fraction


def _events(file: str, report: Element) -> EventRows:
    rows, skipped = [], Counter[str]()
    for change in report.iterfind(".//{*}copy-number-alteration"):
        word, copies = change.get("type", "").casefold(), stated_number(change.get("copy-number", ""))
        if kind := AMPLIFICATION if "amplification" in word else DELETION if word == "loss" else "":
            rows.append((kind, change.get("gene", ""), "", np.log2(max(copies, 0.01) / 2)))
        else:
            skipped["other change of copy number"] += 1
    for change in report.iterfind(".//{*}rearrangement"):
        rows.append((FUSION, change.get("targeted-gene", ""), change.get("other-gene", ""), np.nan))
    sections = {COPY_NUMBER: "copy-number-alterations", FUSIONS: "rearrangements"}
    assayed = tuple(kind for kind, tag in sections.items() if report.find(f"{{*}}{tag}") is not None)
    return EventRows(
        file, pd.DataFrame(rows, columns=["kind", "gene", "partner", "log2"]), assayed, skipped=skipped
    )


def read_foundation(file: str, data: bytes) -> VariantRows:
    try:
        root = ElementTree.fromstring(data.lstrip(), ElementTree.XMLParser(target=_NoEntities()))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{file} is cut off, or is not XML as the lab wrote it: {error}.") from error
    reports = [element for element in root.iter() if element.tag.rpartition("}")[2] == "variant-report"]
    if len(reports) != 1:
        raise InputError(f"{file} has {len(reports)} variant reports. Ask the lab for the XML with one.")
    (report,) = reports

    def said(tag: str, attribute: str) -> str:
        element = report.find(f".//{{*}}{tag}")
        return "" if element is None else element.get(attribute, "")

    found = report.findall(".//{*}short-variant")
    cells = list(map(_short_variant, found))
    name = report.get("specimen") or report.get("test-request") or root.findtext(".//{*}ReportId", "").strip()
    rows = {column: series([row[place] for row in cells]) for place, column in enumerate(_COLUMNS)}
    no_reads = np.full(len(found), np.nan)
    support = read_support(no_reads, no_reads, np.array(list(map(_fraction, found)), float))
    assay, msi = report.get("test-type", ""), said("microsatellite-instability", "status")
    variants = VariantRows(
        file,
        pd.DataFrame({"sample": name} | rows | support),
        {},
        Counter(),
        {},
        samples=[name],
        stated_build="GRCh37",
        unknown_bases=True,
        tumor_only={name},
        facts={
            "assay": _ASSAYS.get(key(assay), assay),
            "sex": stated_sex(report.get("gender") or root.findtext(".//{*}Gender", "")),
            "lab_tmb": stated_number(said("tumor-mutation-burden", "score")),
            "lab_msi": "" if msi.casefold() == "unknown" else msi,
        },
        events=_events(file, report),
    )
    if lost := [
        f"{row[4]} {it.get('cds-effect', '')}"
        for row, it in zip(cells, found, strict=True)
        if not all(row[:4])
    ]:
        variants.note("not_understood", f"These variants of {file} cannot be placed: {listing(lost)}.")
    if said("quality-control", "status").casefold() in ("fail", "qualified"):
        text = f"{file} did not fully pass the lab's quality control, and may miss alterations."
        variants.note("lab_quality", text)
    return variants
