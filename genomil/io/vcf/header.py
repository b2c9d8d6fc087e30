"""What the lines above a VCF's columns say of its samples, its caller and its genome."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Self, TypeVar

from genomil.core.spelling import key
from genomil.genome import build_name
from genomil.genome.models import genome_of_lengths
from genomil.genome.names import other_genome
from genomil.io.table import RawTable

COLUMNS = ["CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"]
ION_TORRENT = r"torrent|\btvc\b|ionreporter|oncomine"
_GERMLINE_TOOLS = (
    "haplotypecaller|genotypegvcfs|unifiedgenotyper|deepvariant|glnexus|bcftools_call|strelka germline|"
    "clair3|dnascope"
)
_SOMATIC_TOOLS = r"^(tumor|normal)_sample|^(source|content)=.*(somatic|mutect)|deepsomatic"
_FIELD = re.compile(r'(?:^|,)\s*(\w+)=(?:"((?:[^"\\]|\\.)*)"|([^,]*))')
_LONGEST_LINE = 20_000
Found = TypeVar("Found")


def is_vcf(table: RawTable) -> bool:
    names = [key(name).upper() for name in table.columns[: len(COLUMNS)]]
    return names in (COLUMNS, COLUMNS[:-1], [*COLUMNS[:-1], ""])


def _records(lines: Sequence[str]) -> list[dict[str, str]]:
    return [
        {name: quoted or bare.strip() for name, quoted, bare in _FIELD.findall(line)}
        for line in (text.removeprefix("<").removesuffix(">") for text in lines)
    ]


def _genome(lines: Sequence[str], references: Sequence[str], assemblies: Sequence[str]) -> str:
    contigs = _records(lines)
    lengths = {
        fields.get("ID", ""): int(fields["length"])
        for fields in contigs
        if re.fullmatch(r"[0-9]{1,12}", fields.get("length", ""))
    }
    words = {fields.get(name, "") for fields in contigs for name in ("assembly", "species")}
    words = words.union(references, assemblies)
    builds, others = (sorted(set(map(name, words)) - {""}) for name in (build_name, other_genome))
    if others and not builds:
        return others[0]
    return genome_of_lengths(lengths) or (builds[0] if len(builds) == 1 else "")


class Header:
    """One that is `like` another, as are those of one pipeline, does not parse the same lines again."""

    def __init__(self, lines: Sequence[str], samples: Sequence[str], like: "Header | None" = None) -> None:
        self.samples = list(samples)
        self._lines: dict[str, list[str]] = {}
        for line in lines:
            if line.startswith("##"):
                name, _, value = line[2:_LONGEST_LINE].rstrip("\t,;").partition("=")
                self._lines.setdefault(name, []).append(value.strip())
        self._known: dict[tuple, Any] = like._known if like else {}

    @classmethod
    def of(cls, table: RawTable) -> Self:
        return cls(table.preamble, [name for name in table.columns[len(COLUMNS) :] if name])

    def values(self, name: str) -> list[str]:
        """What follows `##name=` on each such line."""
        return self._lines.get(name, [])

    def _records(self, kind: str) -> list[dict[str, str]]:
        """The fields of each `##kind=<...>` line, which may come in any order."""
        return self._once(_records, kind)

    def _once(self, function: Callable[..., Found], *kinds: str) -> Found:
        """`function` of the lines of each of these kinds."""
        call = function, *(tuple(self.values(kind)) for kind in kinds)
        if call not in self._known:
            self._known[call] = function(*call[1:])
        return self._known[call]

    def declared(self, kind: str) -> dict[str, dict[str, str]]:
        """The fields of each `##INFO`, `##FORMAT` or like line, by its ID."""
        return {fields.get("ID", ""): fields for fields in self._records(kind)}

    @cached_property
    def _tools(self) -> str:
        described = "INFO", "FORMAT", "FILTER", "ALT", "contig"
        lines = (
            f"{name}={text}" for name in self._lines if name not in described for text in self.values(name)
        )
        return "\n".join(line[:80] for line in lines)

    def by(self, tools: str) -> bool:
        """Whether such a tool wrote the file. A line that only describes a field or a filter is no sign."""
        return bool(re.search(tools, self._tools, re.IGNORECASE | re.MULTILINE))

    def _named(self, stated: list[str], *words: str) -> list[str]:
        return [name for name in self.samples if name in stated] or [
            name for name in self.samples if key(name) in words
        ]

    def normals(self) -> list[str]:
        originals = [fields.get("Original", "") for fields in self._records("PEDIGREE")]
        return self._named(self.values("normal_sample") + originals, "normal", "control")

    def tumors(self) -> list[str]:
        # VCF 4.2 calls the tumor `Derived`, and later versions `ID`.
        derived = [
            fields.get("Derived") or fields.get("ID", "")
            for fields in self._records("PEDIGREE")
            if {"Derived", "Original"} & set(fields)
        ]
        named = self._named(self.values("tumor_sample") + derived, "tumor", "tumour")
        return self.samples if len(self.samples) == 1 else named

    def real_name(self, column: str) -> str:
        """GDC and Sanger files call the column TUMOR, and name the sample here."""
        fields = self.declared("SAMPLE").get(column, {})
        return fields.get("NAME") or fields.get("SampleName") or column

    def genome(self) -> str:
        """A build's name, a description of another genome, or the empty string."""
        return self._once(_genome, "contig", "reference", "assembly")

    def dialect(self) -> tuple:
        """All that the records' values are read by: the same in files that may be read as one."""
        return *map(tuple, map(self.values, ("INFO", "FORMAT"))), len(self.samples), self.by("lofreq")

    def effects(self) -> tuple[str, list[str]]:
        """The INFO key of VEP's or SnpEff's annotations, if any, and the names of their parts."""
        declared = self.declared("INFO")
        name = next(filter(declared.__contains__, ("CSQ", "ANN")), "")
        described = declared.get(name, {}).get("Description", "").rpartition(":")[2]
        return name, [key(part) for part in described.split("|")]

    def somatic(self) -> bool:
        marks = {"SOMATIC", "SS", "TLOD"} & set(self.declared("INFO")) or "GERMLINE" in self.declared(
            "FILTER"
        )
        return bool(marks) or self.by(_SOMATIC_TOOLS)

    def germline(self) -> bool:
        return self.by(_GERMLINE_TOOLS)

    def tumor_only(self) -> bool:
        by_mutect = bool(self.values("tumor_sample")) and not self.values("normal_sample")
        by_dragen = "GermlineStatus" in self.declared("INFO")
        return by_mutect or by_dragen or self.by(f"{ION_TORRENT}|pisces")

    def filtered(self) -> bool | None:
        """Whether FilterMutectCalls has been run, where the header tells."""
        status = " ".join(self.values("filtering_status"))
        return ("have been filtered" in status or "unfiltered" not in status) if status else None
