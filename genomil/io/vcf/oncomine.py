"""What Ion Reporter and Genexus add to a VCF: effects, copy number, fusions, and the lab's own figures."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from genomil.io.event_rows import AMPLIFICATION, COPY_NUMBER, DELETION, FUSION, FUSIONS, EventRows
from genomil.io.fusions import split_pair
from genomil.io.strings import BLANKS, series
from genomil.io.variant_rows import stated_number, stated_sex
from genomil.io.vcf.header import Header
from genomil.io.vcf.values import Values
from genomil.io.verdicts import FAILED, fails

_NO_EVENT = "control or no change"
_FUSION_ASSAYS = "Fusion", "RNAExonVariant"
# In copies, which the whole of a gene's 90% interval must pass.
_AMPLIFIED, _DELETED = 4, 1


def _entries(func: str) -> list[dict[str, str]]:
    """FUNC is a list of dictionaries, as Python prints them."""
    return [dict(re.findall(r"'(\w+)':\s*'([^']*)'", entry)) for entry in func.split("}")[:-1]]


def functional_effects(info: Values) -> dict[str, pd.Series]:
    found = []
    for func, alt, count in zip(info.text("FUNC"), info.alleles.alt, info.alleles.count, strict=True):
        own = [it for it in _entries(func) if "function" in it and (count == 1 or it.get("origAlt") == alt)]
        found.append(own[0] if own else {})
    names = {"gene": "gene", "consequence": "function", "protein_change": "protein"}
    return {field: series([entry.get(name, "") for entry in found]) for field, name in names.items()}


def facts(header: Header) -> dict[str, str | float]:
    def said(name: str) -> str:
        return next((value for value in header.values(name) if value.casefold() not in BLANKS), "")

    workflow = said("IonReporterWorkflowName").split(" - ")[0]
    score = said("MSIScore")
    return {
        "assay": workflow
        if "oncomine" in workflow.casefold()
        else "Oncomine"
        if header.by("oncomine")
        else "",
        "sex": stated_sex(said("sampleGender")),
        "lab_tmb": stated_number(said("TMBMutationsPerMb")),
        "lab_msi": said("MSIStatus") or (f"score {score}" if score else ""),
    }


def _copy_number(name: str, info: dict[str, str], copies: float) -> dict[str, object] | None:
    entries = _entries(info.get("FUNC", ""))
    verdicts = {entry.get("oncomineVariantClass") for entry in entries}
    bounds = [stated_number(bound.partition(":")[2]) for bound in info.get("CI", "").split(",")]
    low, high = (bounds[0], bounds[-1]) if not np.isnan(bounds).any() else (copies - 1, copies + 0.5)
    # A man has one copy of X.
    scale = np.nan_to_num(stated_number(info.get("REF_CN", "")), nan=2) / 2
    if "Amplification" in verdicts or low >= _AMPLIFIED:
        kind = AMPLIFICATION
    elif "Deletion" in verdicts or high < _DELETED * scale:
        kind = DELETION
    else:
        return None
    gene = name if name not in BLANKS else next((it["gene"] for it in entries if "gene" in it), "")
    return {"kind": kind, "gene": gene, "log2": np.log2(max(copies, 0.01) / (2 * scale or 2))}


def _fusion(name: str, info: dict[str, str]) -> dict[str, object] | None:
    """`EML4-ALK.E13A20` joins two genes, `MET-MET.M13M15` skips an exon, and `MET.E6E7.WT` is a control."""
    classes = {entry.get("oncomineVariantClass") for entry in _entries(info.get("FUNC", ""))} - {None}
    pair = re.sub(r"_\d$", "", name).split(".")[0]
    gene, partner = split_pair(pair)
    if info.get("READ_COUNT") == "0":
        return None
    if re.search(r"\.WT(?![A-Z])", name) or not (partner or classes or re.search("del|skip|vIII", name)):
        return None
    return {"kind": FUSION, "gene": gene, "partner": partner}


def read_events(
    file: str, records: dict[str, pd.Series], samples: dict[str, pd.Series]
) -> tuple[EventRows, np.ndarray] | None:
    """The events of a file of one tumor, and which records are about such events, found or not."""
    ours = ((records["ALT"] == "<CNV>") | records["INFO"].str.contains(r"(?:^|;)SVTYPE=")).to_numpy(bool)
    if len(samples) != 1 or not ours.any():
        return None
    rows, skipped, assayed = [], Counter[str](), set()
    columns = [*(records[name] for name in ("ID", "ALT", "FILTER", "INFO", "FORMAT")), *samples.values()]
    for name, alt, filters, text, keys, own in zip(*(column[ours] for column in columns), strict=True):
        info, row = dict(entry.partition("=")[::2] for entry in text.split(";")), None
        if alt == "<CNV>":
            assayed.add(COPY_NUMBER)
            copies = dict(zip(keys.split(":"), own.split(":"), strict=False)).get("CN") or info.get(
                "RAW_CN", ""
            )
            row = _copy_number(name, info, stated_number(copies))
        elif info.get("SVTYPE") in _FUSION_ASSAYS:
            assayed |= set() if filters == "NOCALL" else {FUSIONS}
            row = _fusion(name, info)
        if row and (filters in ("GAIN", "LOSS") or not fails(filters)):
            rows.append({"partner": "", "log2": np.nan} | row)
        else:
            skipped[FAILED if row else _NO_EVENT] += 1
    table = pd.DataFrame(rows, columns=["kind", "gene", "partner", "log2"])
    return EventRows(file, table, tuple(sorted(assayed)), skipped=skipped), ours
