"""Alterations as pathologists name them."""

# A fusion is named from its 5′ gene, which a pair in alphabetical order no longer shows.
_USUALLY_FIRST = {
    *(
        "BCOR",
        "BCR",
        "BRD4",
        "CBFB",
        "CIC",
        "ESR1",
        "EWSR1",
        "FGFR2",
        "FGFR3",
        "FUS",
        "HMGA2",
        "IGH",
        "JAZF1",
    ),
    *("KMT2A", "MYB", "NUP98", "PAX3", "PAX7", "PAX8", "PML", "RUNX1", "SLC45A3", "SS18", "TMPRSS2", "YAP1"),
}
_USUALLY_SECOND = {
    *(
        "ABL1",
        "ALK",
        "BRAF",
        "CAMTA1",
        "CSF1",
        "DDIT3",
        "ERG",
        "ETV1",
        "ETV4",
        "ETV5",
        "FGFR1",
        "JAK2",
        "MAML2",
    ),
    *(
        "MET",
        "NCOA2",
        "NR4A3",
        "NRG1",
        "NTRK1",
        "NTRK2",
        "NTRK3",
        "NUTM1",
        "PDGFB",
        "PDGFRA",
        "PDGFRB",
        "PLAG1",
    ),
    *("PRKACA", "RAF1", "RELA", "RET", "ROS1", "RSPO2", "RSPO3", "STAT6", "TERT", "TFE3", "TFEB", "USP6"),
}
_CONSEQUENCES = {
    "splice": "splice site",
    "inframe": "in-frame indel",
    "start_stop": "start or stop codon",
    "noncoding": "non-coding",
    "unknown": "mutation",
}


def event_name(kind: str, gene: str, partner: str = "") -> str:
    """`ERBB2 amplification`, `EML4::ALK`, or `ALK rearrangement` where it has no partner."""
    if kind != "fusion":
        return f"{gene} {kind}"
    if not partner:
        return f"{gene} rearrangement"
    pair = sorted([gene, partner], key=lambda it: ((it in _USUALLY_SECOND) - (it in _USUALLY_FIRST), it))
    return "::".join(pair)


def mutation_name(gene: str, change: str, consequence: str, codon: int = 0) -> str:
    """`BRAF V600E`, `TERT promoter`, or with no `change` known, `APC codon 1450 nonsense`."""
    word = _CONSEQUENCES.get(consequence, consequence)
    if change.startswith("exon"):
        return f"{gene} {change}"
    if change == "truncating":
        return f"{gene} truncating mutation"
    if consequence == "promoter" or change.endswith("_splice"):
        return f"{gene} {word}"
    if change.startswith("p."):
        return f"{gene} {change[2:]}"
    if change.startswith("c."):
        return f"{gene} {change}" if consequence == "unknown" else f"{gene} {change} {word}"
    return f"{gene} codon {codon} {word}" if codon else f"{gene} {word}"
