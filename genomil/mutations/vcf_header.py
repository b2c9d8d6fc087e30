"""What the lines above a VCF's columns say of its samples and its genome."""

import re
from collections.abc import Sequence

from genomil.genome import build_name
from genomil.mutations.builds import genome_of_lengths
from genomil.mutations.cells import key

_GERMLINE_TOOLS = (
    "haplotypecaller|genotypegvcfs|unifiedgenotyper|deepvariant|glnexus|bcftools_call|strelka germline|"
    "clair3|dnascope"
)
_SOMATIC_SIGNS = (
    r"##(tumor_sample|normal_sample|INFO=<ID=(SOMATIC|SS|TLOD),)|(source|content)=.*(somatic|mutect)"
)


class Header:
    def __init__(self, lines: Sequence[str], samples: Sequence[str]) -> None:
        self.text, self.samples = "\n".join(line[:2000].rstrip("\t,;") for line in lines), list(samples)

    def _values(self, pattern: str) -> list[str]:
        return [value.strip() for value in re.findall(pattern, self.text, re.MULTILINE)]

    def _named(self, pattern: str, *words: str) -> list[str]:
        stated = set(self._values(pattern))
        return [name for name in self.samples if name in stated] or [
            n for n in self.samples if key(n) in words
        ]

    def normals(self) -> list[str]:
        return self._named(r"^##(?:normal_sample=|PEDIGREE=<.*Original=)([^,>\n]+)", "normal", "control")

    def tumors(self) -> list[str]:
        """The tumor columns, where names alone settle them."""
        named = self._named(r"^##(?:tumor_sample=|PEDIGREE=<.*Derived=)([^,>\n]+)", "tumor", "tumour")
        others = [name for name in self.samples if name not in self.normals()]
        return named or (self.samples if len(self.samples) == 1 else others if len(others) == 1 else [])

    def real_name(self, column: str) -> str:
        """GDC and Sanger files call the column TUMOR, and name the sample here."""
        pattern = rf"^##SAMPLE=<ID={re.escape(column)},(?:.*,)?(?:NAME|SampleName)=\"?([^,>\"\n]+)"
        name = next(iter(self._values(pattern)), column)
        # Several tumors could have one name there.
        return name if len(self.samples) <= 2 and len(self.tumors()) == 1 else column

    def genome(self) -> str:
        """A build's name, a description of another genome, or the empty string."""
        lengths = {}
        for line in self._values(r"^##contig=<(.*)"):
            name, length = (
                re.search(rf"\b{field}", line) for field in (r"ID=([^,>]+)", r"length=(\d{1,12})")
            )
            if name and length:
                lengths[name[1]] = int(length[1])
        named = {
            build_name(text) for text in self._values(r"^##(?:reference=|assembly=|contig=.*assembly=)(.*)")
        } - {""}
        return genome_of_lengths(lengths) or (named.pop() if len(named) == 1 else "")

    def declares(self, info_key: str) -> bool:
        return f"##INFO=<ID={info_key}," in self.text

    def somatic(self) -> bool:
        return bool(re.search(_SOMATIC_SIGNS, self.text, re.IGNORECASE))

    def germline(self) -> bool:
        """Written by a germline caller. A line that only describes a field or a filter is no sign of that."""
        tools = "\n".join(self._values(r"^##(?!INFO|FORMAT|FILTER|contig)(.{0,80})"))
        return bool(re.search(_GERMLINE_TOOLS, tools, re.IGNORECASE))

    def tumor_only(self) -> bool:
        by_mutect = "##tumor_sample=" in self.text and "##normal_sample=" not in self.text
        return len(self.samples) == 1 and by_mutect
