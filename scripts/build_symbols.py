"""Derive assets/annotation/symbols.parquet from the HGNC's set: `python scripts/build_symbols.py FOLDER`."""

import sys
from pathlib import Path

import pandas as pd

from genomil.genome.models import FOLDER

# What reports and pathologists write, where the HGNC lists it for no gene or for several.
CLINICAL = {
    "ERBB2": "HER2 HER-2 HER2/NEU HER-2/NEU NEU C-ERBB2",
    "CDKN2A": "P16 P16INK4A P14ARF CDKN2AP16INK4A CDKN2AP14ARF",
    "TP53": "P53",
    "KRAS": "K-RAS",
    "NRAS": "N-RAS",
    "HRAS": "H-RAS",
    "BRAF": "B-RAF",
    "KIT": "C-KIT CKIT",
    "MET": "C-MET CMET",
    "MYC": "C-MYC CMYC",
    "MYCN": "N-MYC NMYC",
    "RB1": "RB",
    "CTNNB1": "BETA-CATENIN",
    "KMT2D": "MLL2",
    "KMT2B": "MLL4",
    "NKX2-1": "TTF-1",
    "CD274": "PD-L1",
    "TERT": "HTERT",
    "ROS1": "ROS",
    "EWSR1": "EWS",
    "SS18": "SYT",
    "NUTM1": "NUT",
}


def other_names(hgnc: pd.DataFrame, column: str, cancer_genes: set[str]) -> pd.DataFrame:
    """Of the genes that share a name, a cancer gene comes first, then a protein. A tie names none."""
    names = hgnc.assign(name=hgnc[column].str.upper().str.split("|")).explode("name").dropna(subset="name")
    rank = 2 * names.symbol.isin(cancer_genes) + (names.locus_group == "protein-coding gene")
    names = names.assign(rank=rank).drop_duplicates(["name", "symbol"])
    best = names[names["rank"] == names.groupby("name")["rank"].transform("max")]
    return best.drop_duplicates("name", keep=False)[["name", "symbol"]]


def main(folder: Path) -> None:
    hgnc = pd.read_csv(folder / "annotation/hgnc_complete_set.tsv.gz", sep="\t", dtype=str)
    panels = set(pd.read_csv(folder / "panels/genes.tsv", sep="\t").gene)
    clinical = [(name, symbol) for symbol, names in CLINICAL.items() for name in names.split()]
    ranked = [
        pd.DataFrame({"name": hgnc.symbol.str.upper(), "symbol": hgnc.symbol}),
        pd.DataFrame(clinical, columns=["name", "symbol"]),
        other_names(hgnc, "prev_symbol", panels),
        other_names(hgnc[hgnc.locus_group == "protein-coding gene"], "alias_symbol", panels),
    ]
    table = pd.concat(ranked).drop_duplicates("name").sort_values("name")
    table = table.assign(symbol=table.symbol.mask(table.symbol == table.name, ""))
    packed = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY", "compression_level": 19}
    table.to_parquet(FOLDER / "symbols.parquet", index=False, compression="zstd", **packed)
    print(f"{len(table):,} names")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
