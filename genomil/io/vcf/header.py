"""What the lines above a VCF's columns say of its samples and its genome."""

import re
from collections.abc import Sequence
from typing import Self

from genomil.genome import build_name
from genomil.genome.models import genome_of_lengths
from genomil.io.strings import key
from genomil.io.table import RawTable

COLUMNS = ["CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"]
_GERMLINE_TOOLS = (
    "haplotypecaller|genotypegvcfs|unifiedgenotyper|deepvariant|glnexus|bcftools_call|strelka germline|"
    "clair3|dnascope"
)
_SOMATIC_SIGNS = r"##(tumor|normal)_sample|(source|content)=.*(somatic|mutect)"
_FIELD = re.compile(r'(?:^|,)\s*(\w+)=(?:"((?:[^"\\]|\\.)*)"|([^,]*))')
_LONGEST_LINE = 20_000


def is_vcf(table: RawTable) -> bool:
    names = [key(name).upper() for name in table.columns[: len(COLUMNS)]]
    return names in (COLUMNS, COLUMNS[:-1], [*COLUMNS[:-1], ""])


class Header:
    def __init__(self, lines: Sequence[str], samples: Sequence[str]) -> None:
        self.text = "\n".join(line[:_LONGEST_LINE].rstrip("\t,;") for line in lines)
        self.samples = list(samples)
        self._parsed: dict[str, list[dict[str, str]]] = {}

    @classmethod
    def of(cls, table: RawTable) -> Self:
        return cls(table.preamble, [name for name in table.columns[len(COLUMNS) :] if name])

    def values(self, name: str) -> list[str]:
        """What follows `##name=` on each such line."""
        return self._values(rf"^##{re.escape(name)}=(.*)")

    def _values(self, pattern: str) -> list[str]:
        return [value.strip() for value in re.findall(pattern, self.text, re.MULTILINE)]

    def _records(self, kind: str) -> list[dict[str, str]]:
        """The fields of each `##kind=<...>` line, which may come in any order."""
        if kind not in self._parsed:
            self._parsed[kind] = [
                {name: quoted or bare.strip() for name, quoted, bare in _FIELD.findall(line)}
                for line in (text.removesuffix(">") for text in self._values(rf"^##{kind}=<(.*)"))
            ]
        return self._parsed[kind]

    def _record(self, kind: str, name: str) -> dict[str, str]:
        return next((fields for fields in self._records(kind) if fields.get("ID") == name), {})

    def _named(self, stated: list[str], *words: str) -> list[str]:
        return [name for name in self.samples if name in stated] or [
            name for name in self.samples if key(name) in words
        ]

    def normals(self) -> list[str]:
        originals = [fields.get("Original", "") for fields in self._records("PEDIGREE")]
        return self._named(self._values(r"^##normal_sample=(.+)") + originals, "normal", "control")

    def tumors(self) -> list[str]:
        """The tumor columns, where names alone settle them."""
        # VCF 4.2 calls the tumor `Derived`, and later versions `ID`.
        derived = [
            fields.get("Derived") or (fields.get("ID", "") if "Original" in fields else "")
            for fields in self._records("PEDIGREE")
        ]
        named = self._named(self._values(r"^##tumor_sample=(.+)") + derived, "tumor", "tumour")
        others = sorted(set(self.samples) - set(self.normals()))
        return named or (self.samples if len(self.samples) == 1 else others if len(others) == 1 else [])

    def real_name(self, column: str) -> str:
        """GDC and Sanger files call the column TUMOR, and name the sample here."""
        # Several tumors could have one name there.
        if len(self.samples) > 2 or len(self.tumors()) != 1:
            return column
        fields = self._record("SAMPLE", column)
        return fields.get("NAME") or fields.get("SampleName") or column

    def genome(self) -> str:
        """A build's name, a description of another genome, or the empty string."""
        lengths = {
            fields.get("ID", ""): int(fields["length"])
            for fields in self._records("contig")
            if re.fullmatch(r"[0-9]{1,12}", fields.get("length", ""))
        }
        named = {
            build_name(text) for text in self._values(r"^##(?:reference=|assembly=|contig=.*assembly=)(.*)")
        } - {""}
        return genome_of_lengths(lengths) or (named.pop() if len(named) == 1 else "")

    def declares(self, info_key: str) -> bool:
        return bool(self._record("INFO", info_key))

    def effects(self) -> tuple[str, list[str]]:
        """The INFO key of VEP's or SnpEff's annotations, if any, and the names of their parts."""
        name = next(filter(self.declares, ("CSQ", "ANN")), "")
        described = self._record("INFO", name).get("Description", "").rpartition(":")[2]
        return name, [key(part) for part in described.split("|")]

    def somatic(self) -> bool:
        marks = any(map(self.declares, ("SOMATIC", "SS", "TLOD")))
        return marks or bool(re.search(_SOMATIC_SIGNS, self.text, re.IGNORECASE))

    def germline(self) -> bool:
        """Written by a germline caller. A line that only describes a field or a filter is no sign of that."""
        tools = "\n".join(self._values(r"^##(?!INFO|FORMAT|FILTER|contig)(.{0,80})"))
        return bool(re.search(_GERMLINE_TOOLS, tools, re.IGNORECASE))

    def unfiltered(self) -> bool:
        """Mutect2 says so, until FilterMutectCalls rewrites the line."""
        return any("unfiltered" in text for text in self.values("filtering_status")[-1:])

    def declared(self, kind: str) -> list[str]:
        return [fields.get("ID", "") for fields in self._records(kind)]

    def tumor_only(self) -> bool:
        by_mutect = "##tumor_sample=" in self.text and "##normal_sample=" not in self.text
        return len(self.samples) == 1 and by_mutect
