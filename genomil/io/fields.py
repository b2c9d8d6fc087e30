"""Which of a table's columns holds what."""

from collections.abc import Mapping, Sequence

from genomil.core.errors import ColumnsNeeded, listing
from genomil.io.population import is_population_frequency
from genomil.io.strings import key

FIELDS = {
    "sample": "Sample name",
    "chrom": "Chromosome",
    "start": "Position",
    "ref": "Reference allele",
    "alt": "Tumor allele",
    "alt1": "Other tumor allele",
    "end": "End position",
    "build": "Genome build",
    "gene": "Gene",
    "consequence": "Consequence",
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
    "normal": "Matched normal's name",
}
"""Our fields, and what to call them on a page."""
REQUIRED = ("chrom", "start", "ref", "alt")
Places = dict[str, list[int]]

# Best first, as `key` writes them.
_NAMES = {
    "sample": "tumorsamplebarcode tumoursamplebarcode icgcsampleid sample sampleid samplename samplebarcode "
    "tumorsample tumorsampleid tumorid tumourid tumorname tumorbarcode specimen specimenid samples barcode "
    "modelid depmapid cellline patient patientid case caseid donor donorid subject subjectid individual",
    "chrom": "chromosome chrom chr chromosomename chrname contig seqnames",
    "start": "startposition chromosomestart start pos position startpos posstart chromstart "
    "genomicposition chromosomeposition coordinate",
    "ref": "referenceallele referencegenomeallele ref refallele reference refbase referencebase wildtype wt",
    "alt": "tumorseqallele2 tumourseqallele2 mutatedtoallele alt altallele alternateallele alternativeallele "
    "alternate alternative altbase tumorallele tumorseqallele variantallele varallele mutantallele "
    "mutant mut var",
    "alt1": "tumorseqallele1",
    "end": "endposition chromosomeend end endpos posend chromend stop",
    "build": "ncbibuild assemblyversion build genomebuild assembly referencegenome genome",
    "gene": "hugosymbol genesymbol symbol genename generefgene gene",
    "consequence": "variantclassification consequence consequencetype exonicfuncrefgene exonicfunc effect "
    "varianteffect mutationtype",
    "protein_change": "hgvspshort proteinchange hgvsp aminoacidchange aachange aamutation",
    "ref_count": "trefcount refcount refreads tumorrefcount",
    "alt_count": "taltcount mutantallelereadcount altcount altreads tumoraltcount varreads variantreads",
    "depth": "tdepth totalreadcount tumordepth depth readdepth coverage dp",
    "vaf": "vaf tumorvaf tvaf tumorf itumorf itumorvafwu tumorvafwu vafpercent vafpct variantallelefrequency "
    "variantallelefraction allelefraction allelefreqt tumorvarfreq",
    "context": "context refcontext irefcontext flankingbps",
    "five": "five",
    "three": "three",
    "filter": "filter filters judgement",
    "status": "mutationstatus somaticstatus",
    "validation": "validationstatus",
    "normal": "matchednormsamplebarcode",
}
_FIELD_OF = {name: field for field, names in _NAMES.items() for name in names.split()}
# In a wide, annotated table these are a population's frequencies.
_NARROW_VAF = ["af", "allelefrequency", "freq", "frequency"]
_NARROW = 20
# One column for both chromosome and position, as in `chr7:140453136`.
_LOCI = ["locus", "location", "chrpos", "chromosomeposition", "genomicposition", "coordinate"]


def known_fields(cells: Sequence[str]) -> int:
    return len({_FIELD_OF.get(key(cell)) for cell in cells if len(cell) < 60} - {None})


def namesakes(columns: Sequence[str], name: str) -> list[int]:
    """The columns of a name, or failing that of the same name in another letter case."""
    exact = [index for index, column in enumerate(columns) if column == name]
    return exact or [index for index, column in enumerate(columns) if column.casefold() == name.casefold()]


def match(file: str, columns: Sequence[str], chosen: Mapping[str, str]) -> Places:
    """The columns of each field: more than one only where they share a name."""
    found = {field: places for field, name in chosen.items() if (places := namesakes(columns, name))}
    taken = {place for places in found.values() for place in places}
    by_key: dict[str, list[int]] = {}
    for index, column in enumerate(columns):
        if index not in taken:
            by_key.setdefault(key(column), []).append(index)
    for field, names in _NAMES.items():
        extra = _NARROW_VAF if field == "vaf" and len(columns) <= _NARROW else []
        places = next((by_key[name] for name in names.split() + extra if name in by_key), [])
        if places and field not in found:
            found[field] = [i for i in places if columns[i].casefold() == columns[places[0]].casefold()]
    if "population_af" not in found and (
        places := [index for index, column in enumerate(columns) if is_population_frequency(column)]
    ):
        found["population_af"] = places
    if "chrom" not in found and (loci := [by_key[name] for name in _LOCI if name in by_key]):
        found |= {"chrom": loci[0], "start": loci[0]}
    if "alt" not in found and "alt1" in found:
        found["alt"] = found.pop("alt1")
    if missing := [field for field in REQUIRED if field not in found]:
        described = "hgvs" in " ".join(by_key) or "protein_change" in found or "gene" in found
        advice = (
            "Gene names and HGVS do not give genomic positions: ask the lab for the VCF or MAF, or for each "
            "mutation's chromosome, position, reference and tumor allele, with the genome build."
            if described and {"chrom", "start"} & set(missing)
            else "If it is there under another name, say which column it is."
        )
        raise ColumnsNeeded(
            f"{file} has no column for: {', '.join(FIELDS[field].lower() for field in missing)}. {advice} "
            f"Its columns: {listing([column for column in columns if column])}.",
            file,
            [column for column in columns if column],
            missing,
            {field: columns[places[0]] for field, places in found.items()},
        )
    return found
