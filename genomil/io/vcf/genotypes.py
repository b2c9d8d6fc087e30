"""What one sample column of a VCF says of each ALT allele."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from genomil.io.strings import per_value
from genomil.io.vcf.support import sample_support
from genomil.io.vcf.values import Values
from genomil.io.verdicts import fails

_LEAST_FRACTION = 0.02
_MOST_STRAY_READS = 4


@dataclass(frozen=True)
class Genotypes:
    """`called` is true where GT holds the allele, `denied` where it holds only others; `no_call` is `./.`.

    With no GT, or nothing but `./.`, a row is none of them.
    """

    support: dict[str, np.ndarray]
    called: np.ndarray
    denied: np.ndarray
    no_call: np.ndarray
    homozygous: np.ndarray
    status: np.ndarray
    """SS: 2 is somatic, and -1 stands for none."""
    failed: np.ndarray
    """By the sample's own filter, FT."""

    def look_inherited(self, rows: slice) -> bool:
        """A third of a person's variants are homozygous. DeepSomatic writes 1/1 at any fraction."""
        homozygous = self.homozygous[rows] & ~(self.support["vaf"][rows] < 0.85)
        return bool(homozygous.sum() >= max(5, 0.2 * self.called[rows].sum()))

    def look_somatic(self, rows: slice) -> bool:
        """No germline caller takes a minority of the reads for both copies."""
        homozygous = self.homozygous[rows] & (self.support["vaf"][rows] < 0.5)
        return bool(homozygous.sum() > 0.5 * self.called[rows].sum())

    @cached_property
    def carried(self) -> np.ndarray:
        vaf, reads = self.support["vaf"], self.support["alt_count"]
        seen = (vaf >= _LEAST_FRACTION) & ~(reads < 2)
        return np.where(self.called | self.denied, self.called & (vaf != 0), seen)

    @property
    def beyond_noise(self) -> np.ndarray:
        return (self.support["vaf"] >= _LEAST_FRACTION) & (self.support["alt_count"] > _MOST_STRAY_READS)


def _allele_bits(genotype: str) -> int:
    numbers = {part for part in genotype.replace("|", "/").split("/") if part.isascii() and part.isdigit()}
    return sum({1 << min(int(number[:3]), 62) for number in numbers})


def genotypes(values: Values) -> Genotypes:
    codes, words = values.text("GT").array.factorize()
    distinct = words.tolist()
    held = np.array(list(map(_allele_bits, distinct)), np.int64)[codes]
    written = np.array([word != "" for word in distinct], bool)[codes]
    diploid = np.array([len(word) > 2 and "." not in word for word in distinct], bool)[codes]
    bit = np.int64(1) << values.alleles.number.clip(max=62)
    called, values.sole = held & bit > 0, held & ~1 == bit
    return Genotypes(
        sample_support(values),
        called,
        denied=(held > 0) & ~called,
        no_call=written & (held == 0) & values.alleles.files.any(held > 0),
        homozygous=(held == bit) & diploid,
        status=np.nan_to_num(values.counts("SS").at(0), nan=-1)
        if "SS" in values.keys
        else np.full(len(bit), -1),
        failed=per_value(values.text("FT"), fails, bool) if "FT" in values.keys else np.zeros(len(bit), bool),
    )
