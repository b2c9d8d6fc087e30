"""Which of a table's columns holds what."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from genomil.core.errors import ColumnsNeeded, listing
from genomil.core.spelling import key
from genomil.io.loci import infer_columns
from genomil.io.population import is_population_frequency
from genomil.io.strings import fractions, series
from genomil.io.table import RawTable
from genomil.io.verdicts import gives_verdicts

FIELDS = {
    "sample": "Sample name",
    "patient": "Patient, if samples share names",
    "chrom": "Chromosome",
    "start": "Position",
    "ref": "Reference allele",
    "alt": "Tumor allele",
    "alt1": "Other tumor allele",
    "strand": "Strand of the alleles",
    "end": "End position",
    "build": "Genome build",
    "gene": "Gene",
    "consequence": "Consequence",
    "variant_type": "Substitution or indel",
    "protein_change": "Protein change",
    "ref_count": "Reference reads",
    "alt_count": "Variant reads",
    "depth": "Read depth",
    "vaf": "Allele fraction",
    "population_af": "Frequency in the population",
    "context": "Sequence around the mutation",
    "five": "Bases before the mutation",
    "three": "Bases after the mutation",
    "filter": "Filter",
    "status": "Somatic or germline",
    "validation": "Result of validation",
    "result": "Found or not",
    "normal": "Matched normal's name",
}
"""Our fields, and what to call them on a page."""
REQUIRED = ("chrom", "start", "ref", "alt")
SEVERAL = ("filter", "result", "population_af")
"""The fields that are read from all their columns."""
Places = dict[str, list[int]]

# Best first, as `key` writes them.
_PATIENT = "patient patientid case caseid donor donorid subject subjectid individual cosmicsampleid"
_NAMES = {
    "sample": "tumorsamplebarcode tumoursamplebarcode icgcsampleid sample sampleid samplename samplebarcode "
    "tumorsample tumorsampleid tumorid tumourid tumorname tumorbarcode specimen specimenid samples barcode "
    f"modelid depmapid cellline {_PATIENT}",
    "chrom": "chromosome chrom chr chromosomename chrname contig seqnames",
    "start": "startposition chromosomestart genomestart start pos position startpos posstart chromstart "
    "genomicposition chromosomeposition coordinate",
    "ref": "referenceallele referencegenomeallele genomicwtallele ref refallele reference referencecall "
    "refbase referencebase wildtype wt",
    "alt": "tumorseqallele2 tumourseqallele2 mutatedtoallele genomicmutallele alt altallele alternateallele "
    "alternativeallele alternativecall alternate alternative altbase tumorallele tumorseqallele "
    "variantallele observedallele varallele mutantallele mutant mut var",
    "alt1": "tumorseqallele1",
    "strand": "strand chromosomestrand",
    "end": "endposition chromosomeend genomestop end endpos posend chromend stop",
    "build": "ncbibuild assemblyversion build genomebuild genomeversion assembly referencegenome genome grch",
    "gene": "hugosymbol genesymbol symbol genename gene",
    "consequence": "variantclassification consequence consequences consequencetype exonicfunc effect "
    "varianteffect mutationdescription mutationtype",
    "variant_type": "varianttype",
    "protein_change": "hgvspshort proteinchange hgvsp aminoacidchange aachange aamutation mutationaa "
    "pdotnotation",
    "ref_count": "trefcount refcount refreads tumorrefcount tumorreads1",
    "alt_count": "taltcount mutantallelereadcount altcount altreads tumoraltcount varreads variantreads "
    "tumorreads2",
    "depth": "tdepth totalreadcount tumordepth dptumor depth readdepth coverage dp",
    "vaf": "vaf tumorvaf tumourvaf vaftumor tvaf tumoraf tumouraf aftumor taf tumorf itumorf itumorvafwu "
    "tumorvafwu vafpercent vafpct variantallelefrequency variantallelefraction allelefraction allelefreqt "
    "tumorvarfreq tumorallelefrequency tumorallelefraction variantfrequency",
    "context": "context refcontext irefcontext flankingbps",
    "five": "five",
    "three": "three",
    "filter": "filter filters judgement",
    "status": "mutationstatus somaticstatus mutationsomaticstatus germlinestatus variantorigin origin status",
    "validation": "validationstatus allelecall",
    "normal": "matchednormsamplebarcode",
}
_FIELD_OF = {name: field for field, names in _NAMES.items() for name in names.split()}
# ANNOVAR adds its gene model's name to a column's.
_GENE_MODEL = re.compile(r"(?<=gene|func|ange)(ref|ens|known)gene(withver)?$")
# These are a population's frequency as often as the tumor's.
_BARE_FREQUENCIES = "af", "allelefrequency", "freq", "frequency"
_OF_AN_ANCESTRY = re.compile(r"(afr|amr|eas|eur|nfe|sas)af|af(afr|amr|eas|nfe|sas|popmax|grpmax|raw)")
_NARROW = 20
_UNIQUE_SAMPLES = "tumorsamplebarcode", "icgcsampleid"


@lru_cache(2**12)
def _key(name: str) -> str:
    return _GENE_MODEL.sub("", key(name))


def known_fields(cells: Sequence[str]) -> int:
    return len({_FIELD_OF.get(_key(cell)) for cell in cells if len(cell) < 60} - {None})


def namesakes(columns: Sequence[str], name: str) -> list[int]:
    """The columns of a name, or failing that of the same name in another letter case."""
    exact = [index for index, column in enumerate(columns) if column == name]
    return exact or [index for index, column in enumerate(columns) if column.casefold() == name.casefold()]


def _by_name(columns: Sequence[str], by_key: Places) -> Places:
    found = {}
    for field, names in _NAMES.items():
        if places := next((by_key[name] for name in names.split() if name in by_key), []):
            found[field] = [i for i in places if columns[i].casefold() == columns[places[0]].casefold()]
    # VEP adds the gene's STRAND to a MAF that has its own.
    found |= {field: found[field][:1] for field in ("strand", "variant_type") if field in found}
    if "sample" in found and not by_key.keys() & _UNIQUE_SAMPLES:
        owners = [
            by_key[name] for name in _PATIENT.split() if by_key.get(name, found["sample"]) != found["sample"]
        ]
        found |= {"patient": owners[0][:1]} if owners else {}
    if "gdcfilter" in by_key:
        found["filter"] = found.get("filter", []) + by_key["gdcfilter"]
    if places := [place for name, own in by_key.items() if is_population_frequency(name) for place in own]:
        found["population_af"] = places
    return found


def _bare_frequency(table: RawTable, by_key: Places) -> Places:
    """Whose a column such as `AF` is, where its neighbors or its values show it."""
    places = next((by_key[name] for name in _BARE_FREQUENCIES if name in by_key), None)
    if not places:
        return {}
    by_annovar = any(name.startswith(("Func.", "ExonicFunc.")) for name in table.columns)
    if "af" in by_key and (by_annovar or any(map(_OF_AN_ANCESTRY.fullmatch, by_key))):
        return {"population_af": by_key["af"]}
    if "%" in table.columns[places[0]]:
        return {"vaf": places}
    if len(table.columns) > _NARROW:
        return {}
    values = fractions(series([row[places[0]] for row in table.head]))
    return {"vaf": places} if (values >= 0.002).sum() >= len(values) / 2 else {}


def find(table: RawTable, chosen: Mapping[str, str]) -> Places:
    """The columns of each field: the `chosen` one, or by name, or by their values. "" chooses none."""
    columns = table.columns
    given = {field: places for field, name in chosen.items() if name and (places := namesakes(columns, name))}
    taken = {place for places in given.values() for place in places}
    by_key: Places = {}
    for index, column in enumerate(columns):
        if index not in taken:
            by_key.setdefault(_key(column[:100]), []).append(index)
    found, bare = _by_name(columns, by_key), _bare_frequency(table, by_key)
    if "population_af" in bare:
        found["population_af"] = found.get("population_af", []) + bare["population_af"]
    found = bare | found | given
    if "alt" not in found and "alt1" in found:
        found["alt"] = found.pop("alt1")
    if not found.keys() >= set(REQUIRED):
        found |= infer_columns(columns, table.head, found)
    taken = {place for places in found.values() for place in places}
    if results := [
        place for place, name in enumerate(columns) if place not in taken and gives_verdicts(name)
    ]:
        found.setdefault("result", results)
    return {field: places for field, places in found.items() if chosen.get(field) != ""}


def inferred(table: RawTable, found: Places, chosen: Mapping[str, str]) -> list[str]:
    """The columns of position and alleles that only their values have shown."""
    names = (table.columns[found[field][0]] for field in REQUIRED if field not in chosen)
    return [name for name in dict.fromkeys(names) if _key(name[:100]) not in _FIELD_OF]


def goes_by_values(table: RawTable, found: Places, chosen: Mapping[str, str]) -> bool:
    """Whether another table with this header could have its fields in other columns."""
    bare = len(table.columns) <= _NARROW and any(_key(name) in _BARE_FREQUENCIES for name in table.columns)
    return bare or bool(inferred(table, found, chosen))


def carried(table: RawTable, keep: Sequence[str]) -> Places:
    return {name: found for name in keep if (found := namesakes(table.columns, name))}


def _columns_needed(message: str, table: RawTable, missing: Sequence[str], found: Places) -> ColumnsNeeded:
    named = [column for column in table.columns if column]
    matched = {field: table.columns[places[0]] for field, places in found.items()}
    return ColumnsNeeded(f"{message} Its columns: {listing(named)}.", table.file, named, missing, matched)


def sample_needed(table: RawTable, likely: Sequence[int], found: Places) -> ColumnsNeeded:
    names = [table.columns[place] or f"column {place + 1}" for place in likely]
    message = (
        f"{table.file} may hold several tumors, told apart by {listing(names, 3)}. "
        "Say which column has the sample's name, or that none has."
    )
    return _columns_needed(message, table, ["sample"], found)


def tumor_columns_needed(table: RawTable, likely: Sequence[int], found: Places) -> ColumnsNeeded:
    message = (
        f"{table.file} may have a column for each tumor: {listing([table.columns[it] for it in likely], 3)}. "
        "If so, make them the only columns of fractions, headed as in P1 VAF, with a number or a blank in "
        "each row. If it is one tumor, say that no column has the sample's name."
    )
    return _columns_needed(message, table, ["sample"], found)


def require(table: RawTable, found: Places) -> Places:
    if missing := [field for field in REQUIRED if field not in found]:
        message = (
            f"{table.file} has no column for: {', '.join(FIELDS[field].lower() for field in missing)}. "
            "If it is there under another name, say which column it is."
        )
        raise _columns_needed(message, table, missing, found)
    return found
