"""Derive the recurrent variants and codon aliases: `python scripts/build_variants.py DATA`.

DATA holds the MSK-IMPACT panels and TCGA's exomes. Only counts over patients are kept. Names are MSK's where
it has one, since it numbers codons as clinical reports do; other sources' names are kept for looking up.
"""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from build_annotation import read_gencode

from genomil.genome import CHROMOSOMES, genes, reverse_complement, translate
from genomil.genome.models import FOLDER, genome_wide, segments
from genomil.genome.symbols import current_symbol
from genomil.genome.variant_names import short_change
from genomil.mutations import annotate, read

LEAST_PATIENTS = 3
SITE = ["gene", "start37", "ref", "alt"]
# Drivers of rare tumors that no listed panel has.
MORE_GENES = ["GTF2I", "PRKD1", "PRKACA", "MYOD1", "KLF4", "ACVR1", "ACVR2A", "RPL22", "TRAF7"]


def source(path: Path, wanted: set[str], rank: int) -> pd.DataFrame:
    """A file's mutations in the wanted genes. The lowest `rank` has the best names."""
    rows = pd.read_parquet(path)
    rows = rows[rows.Hugo_Symbol.map(current_symbol, na_action="ignore").isin(wanted)]
    keep = [name for name in ("HGVSc", "Codons") if name in rows]
    table = annotate(read(rows, keep=keep)).table.rename(columns={"start": "start37"})
    table = table.astype(dict.fromkeys(["sample", "gene", "chrom", "consequence"], "str"))
    table = table[table.gene.isin(wanted) & (table.consequence != "silent")]
    patient = table["sample"].str.extract(r"^(TCGA-..-....|P-\d+)")[0]
    # Oncotator names every residue that a frameshift touches.
    name = table.protein_change.str.removeprefix("p.").str.replace(
        r"^([A-Z])[A-Z]+(\d+fs)", r"\1\2", regex=True
    )
    return table.assign(patient=patient, rank=rank, name=name)


def commonest(rows: pd.DataFrame, keys: list[str], column: str) -> pd.Series:
    votes = rows.groupby([*keys, "rank", column]).size().rename("votes").reset_index()
    votes = votes.sort_values(["rank", "votes", column], ascending=[True, False, True])
    return votes.drop_duplicates(keys).set_index(keys)[column]


def numbered(rows: pd.DataFrame) -> pd.DataFrame:
    """Single-base changes, with the `number` that their file gave the codon."""
    rows = rows[
        rows.name.str.fullmatch(r"[A-Z]\d+[A-Z*]") & rows.ref.isin([*"ACGT"]) & rows.alt.isin([*"ACGT"])
    ]
    return rows.assign(number=rows.name.str.slice(1, -1).astype(int))


def codon_aliases(msk: pd.DataFrame) -> pd.DataFrame:
    """From each `number` on, a report's codon is the gene model's less `shift`. Other genes have no row."""
    rows = numbered(msk).query("codon > 0")
    rows = commonest(rows.assign(shift=rows.codon - rows.number), ["gene", "number"], "shift").sort_index()
    rows = rows.reset_index()
    # A shift that only one codon has is a slip.
    rows = rows[rows.groupby(["gene", "shift"]).number.transform("size") > 1]
    before = rows.groupby("gene").shift(1)
    rows["number"] = ((rows.number + before.number + 1) // 2).fillna(1).astype(int)
    return rows[rows["shift"] != before["shift"].fillna(0)]


def translated(sites: pd.DataFrame, msk: pd.DataFrame) -> pd.Series:
    """Names for single-base changes at a codon whose bases another tumor's annotation gave."""
    known = numbered(msk).query("codon > 0")
    known = known[known.Codons.str.fullmatch(r"\w{3}/\w{3}")]
    known = known.assign(triplet=known.Codons.str.slice(0, 3).str.upper())
    by_codon = [commonest(known, ["gene", "codon"], name) for name in ("triplet", "number")]
    names = {}
    for row in sites.join(pd.concat(by_codon, axis=1), on=["gene", "codon"], how="inner").itertuples():
        ref, alt = (it if row.strand > 0 else reverse_complement(it) for it in (row.ref, row.alt))
        if row.triplet[row.frame] == ref and len(alt) == 1 and alt != "-":
            after = row.triplet[: row.frame] + alt + row.triplet[row.frame + 1 :]
            names[row.Index] = f"{translate(row.triplet)}{row.number}{translate(after)}"
    return pd.Series(names, dtype="str")


def on_grch38(sites: pd.DataFrame) -> np.ndarray:
    """Each site moves with the nearest exon of its gene. 0 in a gene that one build has turned round."""
    old, stored = segments("GRCh37"), pd.read_parquet(FOLDER / "segments.parquet")
    chrom = pd.Index(CHROMOSOMES).get_indexer(genes().chrom)[stored.gene]
    stored = stored.iloc[
        np.argsort(genome_wide(chrom, (stored.start + stored["shift"]).to_numpy()), kind="stable")
    ]
    place = genome_wide(pd.Index(CHROMOSOMES).get_indexer(sites.chrom), sites.start37.to_numpy())
    nearest = stored.iloc[np.searchsorted(old.end[:-1] + (old.start[1:] - old.end[:-1]) // 2, place)]
    return np.where(nearest.turn > 0, sites.start37.to_numpy() - nearest["shift"].to_numpy(), 0)


def exon_numbers(sites: pd.DataFrame, folder: Path) -> list[int]:
    """The nearest exon of the gene model's transcript."""
    transcripts = read_gencode(folder / "annotation/hg38.wgEncodeGencodeCompV31.txt.gz")
    chosen = {gene: transcripts[name] for gene, name in zip(genes().gene, genes().transcript, strict=True)}
    exons = (chosen[gene].exons[:: chosen[gene].strand] for gene in sites.gene)
    gaps = ([max(a - at, at - b) for a, b in spans] for spans, at in zip(exons, sites.start38, strict=True))
    return [int(np.argmin(gap)) + 1 for gap in gaps]


def other_names(sites: pd.DataFrame, old: pd.DataFrame, new: pd.DataFrame) -> list[str]:
    """The same change on any source's transcript. `old` are rows on GRCh37, and `new` on GRCh38."""
    on_37, on_38 = (rows[rows.name != ""].groupby(SITE).name.agg(set).to_dict() for rows in (old, new))
    aliases = []
    for it in sites.itertuples():
        names = on_37.get((it.gene, it.start37, it.ref, it.alt), set())
        names = {it.name, *names, *on_38.get((it.gene, it.start38, it.ref, it.alt), ())}
        shape = re.sub(r"\d+", "", short_change(it.name))
        alike = {name for name in map(short_change, names) if re.sub(r"\d+", "", name) == shape}
        aliases.append(" ".join(sorted(alike)))
    return aliases


def recurrent(rows: pd.DataFrame, gdc: pd.DataFrame, folder: Path) -> pd.DataFrame:
    msk, named = rows[rows["rank"] == 0], rows[rows.name != ""]
    by_site = rows.groupby(SITE)
    sites = by_site[["chrom", "codon", "frame", "strand"]].first().assign(tumors=by_site.patient.nunique())
    sites = sites[sites.tumors >= LEAST_PATIENTS]
    cdna = msk.assign(cdna=msk.HGVSc.str.extract(r":c\.(.+)")[0]).dropna(subset="cdna")
    sites = sites.assign(
        consequence=commonest(rows[rows.consequence != "unknown"], SITE, "consequence"),
        name=commonest(named[named["rank"] == 0], SITE, "name"),
        other=commonest(named, SITE, "name"),
        cdna=commonest(cdna, SITE, "cdna"),
    ).reset_index()
    sites["name"] = sites.name.fillna(translated(sites[sites.name.isna()], msk)).fillna(sites.pop("other"))
    stops = sites.name.str.endswith("*", na=False)
    sites["consequence"] = sites.consequence.fillna(stops.map({True: "nonsense", False: "missense"}))
    # A splice site's number is that of a codon nearby, and no two labs pick the same.
    nameless = sites.consequence.isin(["splice", "promoter"])
    sites.loc[nameless, "name"] = ""
    sites = sites.assign(start38=on_grch38(sites)).dropna(subset="name").query("start38 > 0")
    sites = sites[[not re.fullmatch(r"([A-Z])\d+\1", name) for name in sites.name]]
    sites = sites.assign(exon=exon_numbers(sites, folder), aliases=other_names(sites, named, gdc)).fillna("")
    columns = ["gene", "chrom", "start37", "start38", "ref", "alt", "codon", "exon", "consequence", "name"]
    sites = sites.sort_values(["gene", "tumors", "start37", "alt"], ascending=[True, False, True, True])
    return sites[[*columns, "cdna", "aliases", "tumors"]]


def main(folder: Path) -> None:
    listed = pd.read_csv(folder / "panels/genes.tsv", sep="\t").gene
    wanted = {*listed.map(current_symbol), *MORE_GENES} - {""}
    paths = "panels/mutations.parquet", "tcga/firehose.parquet", "tcga/mc3.parquet"
    rows = pd.concat(
        [source(folder / path, wanted, rank) for rank, path in enumerate(paths)], ignore_index=True
    )
    gdc = source(folder / "tcga/gdc.parquet", wanted, len(paths))
    sites, aliases = recurrent(rows, gdc, folder), codon_aliases(rows[rows["rank"] == 0])
    sites.to_parquet(FOLDER / "variants.parquet", index=False, compression="zstd")
    aliases.to_csv(FOLDER / "codon_aliases.tsv", sep="\t", index=False)
    print(f"{len(sites):,} variants of {rows.patient.nunique():,} patients")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
