"""Which column holds what, in tables of copy number, fusions and protein changes."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import pandas as pd

from genomil.core.spelling import key
from genomil.genome import build_name
from genomil.io import fields, sample_column
from genomil.io.strings import BLANKS, decimals, series
from genomil.io.table import SURE_NAMES, RawTable

# Best first, as `key` writes them.
_NAMES = {
    "sample": "tumorsamplebarcode tumoursamplebarcode sample sampleid samplename samplebarcode tumorsample "
    "tumorsampleid tumorid tumourid tumor tumour specimen specimenid barcode aliquot gdcaliquot gdcaliquotid "
    "modelid depmapid cellline patient patientid case caseid donor donorid subject subjectid accession",
    "chrom": "chromosome chrom chr contig seqnames",
    "start": "start locstart startposition startpos startbp startpositionbp segstart segmentstart chromstart",
    "end": "end locend endposition endpos endbp endpositionbp segend segmentend chromend stop",
    "build": "ncbibuild build genomebuild assembly",
    "log2": "segmean segmentmean log2 log2ratio log2r logr logratio meanlog2 meanlog2ratio meanlog2copyratio "
    "cnlrmedian medianlogr segmedianlogr segmedian segcn log2copyratioposterior50 log2fc",
    "copies": "copynumber cn tcnem tcn totalcn totalcopynumber cnt modaltotalcn copies mincopynumber",
    "major": "nmajor majorcn",
    "minor": "nminor minorcn",
    "gene": "hugosymbol genesymbol symbol genename gene genes",
    "call": "call cna cnv cncall cnacall cnvcall copynumbercall copynumberalteration copynumberstatus "
    "cnstatus cnvtype cnatype gistic value",
    "change": "hgvspshort proteinchange hgvsp aminoacidchange aachange aamutation proteineffect protein "
    "pdot pdotnotation aminoacid aa alteration variant mutation change event finding hgvs "
    "alterations variants mutations findings",
    "cdna": "hgvsc cdnachange cdna cdschange cdsmutation cdseffect cdot cdotnotation nucleotidechange coding",
    "type": "variantclassification consequence alterationtype varianttype mutationtype effect type status",
    "vaf": "vaf tumorvaf vafpercent variantallelefrequency variantallelefraction allelefraction "
    "allelefrequency af",
    "gene_a": "genea gene1 site1hugosymbol site1gene leftgene 5gene gene5 5primegene fiveprimegene "
    "5partner gene1symbol5endfusionpartner genename1 genestart hgene partner1",
    "gene_b": "geneb gene2 site2hugosymbol site2gene rightgene 3gene gene3 3primegene threeprimegene "
    "gene2symbol3endfusionpartner genename2 geneend tgene partner2 partner partnergene "
    "fusionpartner 3partner",
    "pair": "fusionname fusion genefusion fusiongenes fusiongene genepair",
    "result": "result detected interpretation",
    "confidence": "confidence",
    "origin": "svstatus mutationstatus somaticstatus germlinestatus variantorigin origin",
    "filter": "filter",
    "alleles": "referenceallele ref refallele tumorseqallele2 alt altallele mutatedtoallele",
    "position": "pos position locus location genomicposition coordinate",
    "annotation": "entrezgeneid entrezid geneid locusid cytoband",
}
_FIELD_OF = {name: field for field, names in _NAMES.items() for name in names.split()}
_NARROW, _LEAST_DEPTH = 8, 5
_key = lru_cache(2**12)(key)
Columns = dict[str, int]


def known_columns(cells: Sequence[str]) -> int:
    """Enough to find the header, but too few to pass for a table of mutations."""
    return min(
        len({_FIELD_OF.get(_key(cell)) for cell in cells[:60] if len(cell) < 60} - {None}), SURE_NAMES - 1
    )


def names_events(cells: Sequence[str]) -> bool:
    found = {_FIELD_OF.get(_key(cell)) for cell in cells[:60] if len(cell) < 60}
    return "alleles" not in found and bool(found & {"call", "copies", "log2", "gene_b", "pair"})


def is_known(column: str) -> bool:
    return key(column) in _FIELD_OF


def _bare_mean(table: RawTable, places: Columns) -> Columns:
    """A region's `mean` is its log ratio, unless it is as large as a depth of reads."""
    for place in (places[name] for name in ("mean", "median", "segvalue", "segmentvalue") if name in places):
        values = decimals(series([row[place] for row in table.head]))
        if 2 * (abs(values) < _LEAST_DEPTH).sum() > len(values):
            return {"log2": place}
    return {}


def find_columns(table: RawTable, chosen: Mapping[str, str]) -> Columns:
    """`chosen` are the user's columns for the fields of a mutation table, some of which apply here too."""
    places = {_key(name[:100]): place for place, name in reversed(list(enumerate(table.columns)))}
    found: Columns = {}
    for field, names in _NAMES.items():
        if name := next((name for name in names.split() if name in places), None):
            found[field] = places[name]
    if {"chrom", "start", "end"} <= found.keys() and not found.keys() & {"log2", "copies"}:
        found |= _bare_mean(table, places)
    renamed = {
        "ref": "alleles",
        "alt": "alleles",
        "protein_change": "change",
        "consequence": "type",
        "status": "origin",
    }
    for field, name in chosen.items():
        if not name:
            found.pop(field, None)
        elif _key(name[:100]) in places:
            found[renamed.get(field, field)] = places[_key(name[:100])]
    return found


def with_sample_column(table: RawTable, columns: Columns) -> Columns:
    """Several patients must never become one: takes a column that tells them apart, or asks."""
    what = next(
        (columns[field] for field in ("gene", "gene_a", "pair", "chrom", "change") if field in columns), None
    )
    unknown = [] if "sample" in columns or what is None else sample_column.candidates(table, columns.values())
    unknown = [place for place in unknown if "break" not in key(table.columns[place])]
    if what is None or not unknown:
        return columns
    cells = {place: series([row[place] for row in table.head]) for place in (*unknown, what)}
    rows = pd.DataFrame({"chrom": cells.pop(what), "ref": "N", "alt": ""})
    verdict = sample_column.judge(table, cells, rows.assign(position=rows.index.astype(str)))
    if len(verdict.sure) == 1:
        return columns | {"sample": verdict.sure[0]}
    # A caller's own many columns say other things.
    if likely := [place for place in verdict.likely if place == 0 or len(table.columns) <= _NARROW]:
        raise fields.sample_needed(table, likely, {})
    return columns


def load_columns(table: RawTable, columns: Columns, *wanted: str) -> dict[str, pd.Series]:
    """The text of those of the fields that the table has."""
    present = {field: columns[field] for field in wanted if field in columns}
    cells = table.load(present.values())
    return {field: cells[place] for field, place in present.items()}


def sample_names(text: Mapping[str, pd.Series], named: pd.Series) -> list[str]:
    """The samples with a `named` row. A footnote or a total is none."""
    return [name for name in text["sample"][named].unique().tolist() if name] if "sample" in text else []


def stated_build(text: Mapping[str, pd.Series]) -> str:
    words = text["build"].unique().tolist() if "build" in text else []
    builds = {build_name(word) or word[:40] for word in words if word.casefold() not in BLANKS}
    return builds.pop() if len(builds) == 1 else ""
