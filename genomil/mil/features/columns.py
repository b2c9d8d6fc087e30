"""A mutation table's columns, with those that can be derived from them."""

from collections.abc import Callable, Container
from functools import cached_property, lru_cache
from itertools import product

import numpy as np
import pandas as pd

from genomil.core.errors import InputError
from genomil.genome.panels import cancer_genes
from genomil.mil.features import indels
from genomil.mil.features.letters import COMPLEMENT, PARTS, letters, per_distinct, windows
from genomil.mil.settings import Bag

SUBSTITUTIONS = ["C>A", "C>G", "C>T", "T>A", "T>C", "T>G"]
SBS96 = [f"{five}[{change}]{three}" for change, five, three in product(SUBSTITUTIONS, "ACGT", "ACGT")]
NEED_FLANKS = {"sbs96", "context", "far_five", "far_three", "in_repeat"}
DOMAIN_CODONS = 40
FRACTIONS, CLONALITIES = [0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8], [0.3, 0.6, 0.99]
SOURCES = {"fraction": "vaf", "clonality": "vaf"}
"""The column that a derived one is unknown without."""

_NUMBER = np.full((5, 5), -1, np.int8)
for _number, _name in enumerate(SUBSTITUTIONS):
    _NUMBER[" ACGT".index(_name[0]), " ACGT".index(_name[2])] = _number
_IMPACTS = {"nonsense": "truncating", "frameshift": "truncating", "splice": "truncating"}


@lru_cache(maxsize=256)
def _distinct(names: tuple[str, ...]) -> tuple[np.ndarray, pd.CategoricalDtype]:
    places, distinct = pd.factorize(np.array(names, object))
    return places, pd.CategoricalDtype(distinct)


def _labels(codes: np.ndarray, names: list[str]) -> pd.Series:
    """Codes into `names`, which may repeat. A code of -1 gives ""."""
    places, dtype = _distinct((*names, ""))
    return pd.Series(pd.Categorical.from_codes(places[codes], dtype=dtype, validate=False), copy=False)


def _mapped(column: pd.Series, function: Callable[[str], str]) -> pd.Series:
    codes, values = column.array.factorize()
    return _labels(codes, [function(value) for value in values.tolist()])


def _among(column: pd.Series, values: Container[str]) -> np.ndarray:
    """`isin`, which would convert all of `values` on each call."""
    codes, distinct = column.array.factorize()
    return np.array([*(value in values for value in distinct.tolist()), False])[codes]


def _binned(values: np.ndarray, edges: list[float]) -> pd.Series:
    return _labels(
        np.where(np.isnan(values), -1, np.digitize(values, edges)), [f"from {it}" for it in [0, *edges]]
    )


def hashed(column: pd.Series) -> np.ndarray:
    """A 64-bit key for each value, by its text, so that 7 and "7" agree. 0 where it is missing or empty."""
    codes, values = column.array.factorize()
    texts = np.array([str(value) for value in values.tolist()] + [""], object)
    return (pd.util.hash_array(texts, categorize=False) * (texts != ""))[codes]


def combined(keys: list[np.ndarray]) -> np.ndarray:
    """One key for each combination of keys; 0 where any is."""
    total = keys[0]
    for key in keys[1:]:
        total = (total * np.uint64(1_000_003) + key) * ((total != 0) & (key != 0))
    return total


class Columns:
    """Looks up a column by name, deriving each only once. Derived ones are the properties below."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.index, self.table = table.index, table.reset_index(drop=True)
        self._keys: dict[str, np.ndarray] = {}
        self._categories: dict[tuple[str, ...], tuple[np.ndarray, np.ndarray]] = {}
        self._windows: dict[tuple[int, int], np.ndarray] = {}
        self._reported: dict[frozenset[str], np.ndarray] = {}

    def __getitem__(self, name: str) -> pd.Series:
        if name in DERIVED:
            return getattr(self, name)
        if name not in self.table:
            known = ", ".join([*self.table.columns, *DERIVED])
            raise InputError(f"The model needs a column named {name!r}. There are: {known}.")
        return self.table[name]

    def keys(self, names: list[str], rows: np.ndarray | slice) -> np.ndarray:
        """A key for each of these rows' combination of these columns."""
        for name in set(names) - set(self._keys):
            self._keys[name] = hashed(self[name])
        return combined([self._keys[name][rows] for name in names])

    def categories(self, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each row's place among the distinct `keys`, and those. Every fold then looks up only these few."""
        if tuple(names) not in self._categories:
            # Keys in order are several times as quick to look up.
            places, keys = pd.factorize(self.keys(names, slice(None)), sort=True)
            self._categories[tuple(names)] = places.astype(np.int32), keys
        return self._categories[tuple(names)]

    def windows(self, window: int, flank: int) -> np.ndarray:
        if (window, flank) not in self._windows:
            self._windows[window, flank] = windows(self.table, window=window, flank=flank)
        return self._windows[window, flank]

    def reported(self, genes: frozenset[str]) -> np.ndarray:
        """Whether a panel of these genes would report each row."""
        if genes not in self._reported:
            found = _among(self.table["gene"], genes).copy()
            if "partner" in self.table:
                # A panel's gene list leaves out those that it reads for their fusions alone, such as EWSR1.
                known = [_among(self.table[it], cancer_genes()) for it in ("gene", "partner")]
                found |= _among(self.table["kind"], {"fusion"}) & (known[0] | known[1])
            if "consequence" in self.table:
                found &= ~_among(self.table["consequence"], {"silent"})
            self._reported[genes] = found
        return self._reported[genes]

    def changed(self, **columns: object) -> "Columns":
        """The same rows, with other values in some columns."""
        return Columns(self.table.assign(**columns).set_axis(self.index))

    @cached_property
    def _alleles(self) -> tuple[np.ndarray, np.ndarray]:
        """Each substitution's number, or -1, and whether its pyrimidine is on the minus strand."""
        ref, alt = letters(self.table["ref"], 2), letters(self.table["alt"], 2)
        single = (ref[:, 1] == 0) & (alt[:, 1] == 0)
        flipped = ref[:, 0] % 2 == 1
        pair = (np.where(flipped, COMPLEMENT[allele[:, 0]], allele[:, 0]) for allele in (ref, alt))
        return np.where(single, _NUMBER[tuple(pair)], -1), flipped

    @cached_property
    def _flanks(self) -> tuple[np.ndarray, np.ndarray]:
        """The two bases on each side, outwards, on the pyrimidine's strand."""
        five, three = letters(self.table["five"], 2, backwards=True), letters(self.table["three"], 2)
        flipped = self._alleles[1][:, None]
        return np.where(flipped, COMPLEMENT[three], five), np.where(flipped, COMPLEMENT[five], three)

    @cached_property
    def flanked(self) -> np.ndarray:
        return (self._flanks[0][:, 0] > 0) & (self._flanks[1][:, 0] > 0)

    @cached_property
    def single(self) -> np.ndarray:
        """Whether each is a single-base substitution."""
        return self._alleles[0] >= 0

    @cached_property
    def indel(self) -> np.ndarray:
        return ((self.table["ref"] == "-") | (self.table["alt"] == "-")).to_numpy()

    @cached_property
    def _channel(self) -> np.ndarray:
        five, three = (flank[:, 0].astype(np.int16) - 1 for flank in self._flanks)
        return np.where(
            self.single & self.flanked, self._alleles[0].astype(np.int16) * 16 + five * 4 + three, -1
        )

    def _with_others(
        self, codes: np.ndarray, names: list[str], parts: list[str], rule: Callable
    ) -> pd.Series:
        """`names[codes]` for single-base substitutions, and what `rule` says of the other mutations."""
        rows = pd.DataFrame({name: self.table[name].array[~self.single] for name in parts}, copy=False)
        places, others = per_distinct(rows, rule)
        codes = codes.astype(np.int32)
        codes[~self.single] = places + len(names)
        return _labels(codes, names + others)

    @cached_property
    def substitution(self) -> pd.Series:
        """C>A to T>G; else a doublet, an insertion, a deletion or complex."""
        words = {"del": "deletion", "ins": "insertion", "com": "complex"}
        return _mapped(self.change, lambda name: name if len(name) <= 3 else words.get(name[:3], "doublet"))

    @cached_property
    def change(self) -> pd.Series:
        """As `substitution`, with indels by length and base, and each doublet apart."""
        return self._with_others(self._alleles[0], SUBSTITUTIONS, ["ref", "alt"], indels.change)

    @cached_property
    def stranded(self) -> pd.Series:
        """A substitution as the gene's coding strand reads it."""
        number, flipped = self._alleles
        strand = self.table["strand"].to_numpy()
        names = SUBSTITUTIONS + [name.translate(str.maketrans("ACGT", "TGCA")) for name in SUBSTITUTIONS]
        return _labels(
            np.where(self.single & (strand != 0), number + 6 * (flipped != (strand < 0)), -1), names
        )

    @cached_property
    def sbs96(self) -> pd.Series:
        """The 96 contexts, and "other" for the rest."""
        return _labels(np.where(self.single, self._channel, len(SBS96)), [*SBS96, "other"])

    @cached_property
    def context(self) -> pd.Series:
        """The 96 contexts, with channels for indels and doublets."""
        return self._with_others(self._channel, SBS96, PARTS, indels.context)

    @cached_property
    def far_five(self) -> pd.Series:
        """The second base before a substitution."""
        return _labels(self._flanks[0][:, 1] * self.single, ["", *"ACGT"])

    @cached_property
    def far_three(self) -> pd.Series:
        return _labels(self._flanks[1][:, 1] * self.single, ["", *"ACGT"])

    @cached_property
    def in_repeat(self) -> pd.Series:
        """ "yes" for an indel in a repeat, or a substitution in or beside a run of four equal bases."""
        five, three = letters(self.table["five"], 4, backwards=True), letters(self.table["three"], 4)
        around = np.hstack([five[:, ::-1], letters(self.table["ref"], 1), three])
        same = (around[:, 1:] == around[:, :-1]) & (around[:, 1:] > 0)
        run = (same[:, :-2] & same[:, 1:-1] & same[:, 2:]).any(axis=1)
        return self._with_others(
            run, ["no", "yes"], PARTS, lambda *p: "yes" if indels.in_repeat(*p) else "no"
        )

    @cached_property
    def impact(self) -> pd.Series:
        """The consequence, with nonsense, frameshift and splice as one: "truncating"."""
        return _mapped(self["consequence"], lambda name: _IMPACTS.get(name, name))

    @cached_property
    def effect(self) -> pd.Series:
        """As `impact`, with an unannotated substitution as missense where it cannot make a stop codon."""
        frame = self["frame"].to_numpy()
        to_t, to_purine = (
            self.stranded.isin(
                [name for name in self.stranded.cat.categories if name.endswith(bases)]
            ).to_numpy()
            for bases in (("T",), ("A", "G"))
        )
        sure = (self.impact == "unknown").to_numpy() & self.single & np.where(frame == 0, ~to_t, ~to_purine)
        names = [*self.impact.cat.categories, "missense"]
        return _labels(np.where(sure, len(names) - 1, self.impact.array.codes), names)

    @cached_property
    def fraction(self) -> pd.Series:
        """The allele fraction, in ten ranges."""
        return _binned(self["vaf"].to_numpy(), FRACTIONS)

    @cached_property
    def clonality(self) -> pd.Series:
        """The allele fraction as a share of the tumor's highest in a cancer gene, in four ranges."""
        vaf, tumor = self["vaf"].to_numpy(), self["sample"].array.codes
        highest, drivers = (
            np.full(tumor.max(initial=0) + 1, np.nan, vaf.dtype),
            self.reported(cancer_genes()) & (vaf > 0),
        )
        np.fmax.at(highest, tumor[drivers], vaf[drivers])
        return _binned(vaf / highest[tumor], CLONALITIES)

    @cached_property
    def site(self) -> pd.Series:
        """The codon of a mutation that is not known to be silent."""
        codon = self["codon"]
        return codon.astype("Int32").where((codon > 0) & (self["consequence"] != "silent"))

    @cached_property
    def domain(self) -> pd.Series:
        """The domain-sized stretch of the protein that `site` is in."""
        return self.site // DOMAIN_CODONS


DERIVED = [
    *("substitution", "change", "stranded", "sbs96", "context", "far_five", "far_three", "in_repeat"),
    *("impact", "effect", "site", "domain", "fraction", "clonality"),
]
_READ = {
    *("chrom", "start", "ref", "alt", "five", "three", "ref_count", "alt_count", "vaf", "consequence"),
    *("protein_change", "gene", "coding", "strand", "codon", "frame", "bin", "population_af"),
}


def extra_columns(bags: list[Bag]) -> list[str]:
    """The columns that these bags' features take from the user's own file."""
    features = [feature for bag in bags if bag.of_mutations for feature in bag.features]
    return sorted({name for feature in features for name in feature.columns} - {*_READ, *DERIVED})
