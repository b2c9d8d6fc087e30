"""Labelled candidates to learn from: users' pairs with a truth VCF, and simulated pairs."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from genomil.caller import truth
from genomil.caller.candidates import COUNTS
from genomil.caller.error_model import ErrorModel, orientation_counts
from genomil.caller.features import Features
from genomil.caller.reads import regions as bed
from genomil.caller.reads.alignments import Alignments
from genomil.caller.reads.pairs import AlignedPair
from genomil.caller.reads.regions import Regions
from genomil.caller.recipe import CallerRecipe, Rules, Simulation
from genomil.caller.scan import scan
from genomil.caller.training.noise import Noise
from genomil.caller.training.simulate import PairDesign, ReadShare, make_pair
from genomil.caller.training.spiking import QUALITY_SCALES
from genomil.caller.truth import SITE
from genomil.core.errors import InputError
from genomil.folders import load_arrays, save_arrays
from genomil.genome.reference import Reference

PART_BASES = 2_000_000
_EXPLAINED = np.log(30)
"""Added errors make far more candidates than the rest. Any with this doubt, true or not, is left out."""
_SURE_SITE, _SURE_GENOTYPE = 50, 30  # QUAL and GQ


@dataclass(frozen=True)
class SimulatedPair:
    settings: Simulation
    depths: tuple[int, int]
    base: Path
    seed: int


@dataclass(frozen=True)
class LabelledPair:
    pair: AlignedPair
    truth: pd.DataFrame


@dataclass(frozen=True)
class DatasetPart:
    """One task: a pair over some regions."""

    source: SimulatedPair | LabelledPair
    regions: Regions
    rules: Rules
    flank: int


@dataclass(frozen=True)
class LabelledCandidates:
    table: pd.DataFrame  # SITE, COUNTS, `somatic`, and `weight`: how many candidates a row stands for
    features: Features
    megabases: float
    mutations: int
    """The true mutations, whether or not they became candidates."""

    def thinned(self, room: int) -> "LabelledCandidates":
        """With at most `room` false candidates."""
        false = np.flatnonzero(~self.table["somatic"])
        keep = np.ones(len(self.table), bool)
        keep[np.random.default_rng(0).permutation(false)[room:]] = False
        table = self.table.assign(weight=np.where(self.table["somatic"], 1, max(1, len(false) / room)))
        return replace(self, table=table[keep], features=self.features.take(keep))

    def save(self, path: Path) -> None:
        columns = {
            name: column.to_numpy(str if name in ("contig", "ref", "alt") else None)
            for name, column in self.table.items()
        }
        sizes = np.array([self.megabases, self.mutations])
        save_arrays(path, {**columns, **self.features._asdict(), "sizes": sizes})


def combine(paths: list[Path]) -> LabelledCandidates:
    """Saved examples as one set."""
    saved = [load_arrays(path) for path in paths]
    megabases, mutations = np.sum([arrays.pop("sizes") for arrays in saved], axis=0)
    features = Features(
        *(np.concatenate([arrays.pop(name) for arrays in saved]) for name in Features._fields)
    )
    return LabelledCandidates(
        pd.concat(map(pd.DataFrame, saved), ignore_index=True), features, float(megabases), int(mutations)
    )


def parts(recipe: CallerRecipe, base: Path, flank: int) -> Iterator[DatasetPart]:
    """Check every input of a recipe, and divide the work on them."""
    for given in recipe.pairs:
        pair = AlignedPair(base / given.tumor, base / given.normal, base / given.reference)
        regions, _ = pair.plan(base / given.regions if given.regions else None)
        known = truth.read_truth(base / given.truth, pair.reference)
        if not bed.inside(known, regions).any():
            raise InputError(f"{given.truth} has no passing variant where {given.tumor} has reads.")
        for piece in bed.divide(regions, PART_BASES):
            yield DatasetPart(LabelledPair(pair, known[bed.inside(known, piece)]), piece, recipe.rules, flank)
    seeds = np.random.default_rng(recipe.training.seed)
    for settings in recipe.simulations:
        regions = _simulated_regions(settings, base)
        for depths in settings.depths:
            for piece in bed.divide(regions, PART_BASES):
                yield DatasetPart(
                    SimulatedPair(settings, depths, base, int(seeds.integers(2**31))),
                    piece,
                    recipe.rules,
                    flank,
                )


def _simulated_regions(settings: Simulation, base: Path) -> Regions:
    with Reference(base / settings.reference) as reference:
        for path in *settings.donors, settings.reads:
            with Alignments(base / path, reference) as reads:
                filled = reads.contigs()
                reads.check_reference(filled)
        regions = {contig: np.array([[0, reference.contigs[contig]]]) for contig in filled}
        if settings.regions:
            regions = bed.clip(bed.read_bed(base / settings.regions, name=reference.name), reference.contigs)
    return {
        contig: spans for contig, spans in regions.items() if contig in filled and contig not in settings.skip
    }


def collect(part: DatasetPart) -> LabelledCandidates:
    source, doubtful = part.source, None
    with tempfile.TemporaryDirectory(prefix="genomil-pair-") as scratch:
        if isinstance(source, LabelledPair):
            pair, known = source.pair, source.truth
        else:
            pair, known, doubtful = _simulate(source, part.regions, Path(scratch))
        found = scan(pair.windows(part.regions), rules=part.rules, flank=part.flank)
    table = found.table[[*SITE, *COUNTS]].assign(somatic=truth.among(found.table, known))
    keep = (
        np.ones(len(table), bool)
        if doubtful is None
        else table["somatic"].to_numpy() | ~_near(table, doubtful)
    )
    if isinstance(source, SimulatedPair) and (source.settings.errors or source.settings.damage):
        errors = ErrorModel.fit(found.errors, orientation_counts(found.table), found.megabases)
        keep &= errors.doubts(found.table).max(axis=0) < _EXPLAINED
    return LabelledCandidates(table[keep], found.features.take(keep), found.megabases, len(known))


def _simulate(
    source: SimulatedPair, regions: Regions, out: Path
) -> tuple[AlignedPair, pd.DataFrame, pd.DataFrame | None]:
    settings, reference = source.settings, source.base / source.settings.reference
    inherited = _inherited(settings, source.base) if settings.germline else None
    pair, added = make_pair(draw_design(source), reference, regions, out, seed=source.seed, avoid=inherited)
    if inherited is None or not settings.donors:
        return pair, added, None
    foreign = inherited[inherited["foreign"] & bed.inside(inherited, regions)]
    return pair, pd.concat([added[SITE], foreign.loc[foreign["sure"], SITE]]), foreign


def draw_design(source: SimulatedPair) -> PairDesign:
    """One pair's make-up: its depths are given, and the rest is drawn by lot."""
    rng, settings = np.random.default_rng([source.seed, 1]), source.settings
    tumor, normal = (depth / settings.depth for depth in source.depths)
    shares = []
    if settings.donors:
        most = min(len(settings.donors), tumor)
        foreign = rng.uniform(min(most, max(0.1 * tumor, tumor + normal - 1)), most)
        shares = [
            ReadShare(source.base / donor, 0, foreign / len(settings.donors)) for donor in settings.donors
        ]
        tumor -= foreign
    host = source.base / settings.reads
    names = list(QUALITY_SCALES)
    first, second = (str(rng.choice([names[0], *names, names[1]])) for _ in range(2))
    leak = rng.uniform(0.01, 0.1)
    design = PairDesign(
        tumor=(*shares, ReadShare(host, 0, min(1 - normal, tumor))),
        normal=ReadShare(host, 1 - normal, 1),
        spacing=settings.spacing,
        tumor_in_normal=leak if rng.random() < 0.25 else 0,
        inherited=0.12,
        qualities=(first, first if rng.random() < 0.8 else second),
    )
    if not settings.errors and not settings.damage:
        return design
    formalin, oxidation, _, _ = settings.damage * rng.uniform(0.1, 1) * rng.permutation([1, 0, 0, 0])
    errors = settings.errors * rng.uniform(0.1, 1)
    return replace(design, noise=Noise(errors, formalin, oxidation, rng.uniform(0, 1), rng.uniform(0, 0.003)))


def _inherited(settings: Simulation, base: Path) -> pd.DataFrame:
    """Germline alleles, and whether each is `foreign` to the host and `sure` to be the donors' alone."""
    assert settings.germline
    names = [Path(path).stem for path in (settings.reads, *settings.donors)]
    rows = []
    for site, number, record in truth.variants(base / settings.germline, base / settings.reference):
        if not settings.donors:
            rows.append((*site, False, False))
            continue
        if missing := set(names) - record.keys():
            raise InputError(f"{settings.germline} has no sample named {missing.pop()}.")
        people = [truth.genotype(record, name) for name in names]
        host, *donors = (
            str(number) in person.get("GT", "").replace("|", "/").split("/") for person in people
        )
        sure = _number(record["QUAL"]) >= _SURE_SITE and all(
            _number(it.get("GQ")) >= _SURE_GENOTYPE for it in people
        )
        rows.append((*site, not host, any(donors) and sure and not truth.reads_with(people[0], number)))
    return pd.DataFrame(rows, columns=[*SITE, "foreign", "sure"]).astype({"foreign": bool, "sure": bool})


def _number(text: str | None) -> float:
    return float(text) if text and text != "." else np.inf


def _near(sites: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """Which sites may be one of `others`: an indel has many spellings, so any indel close by may."""
    nearby = {
        (contig, position + offset)
        for contig, position in others.loc[truth.is_indel(others), ["contig", "position"]].itertuples(
            index=False
        )
        for offset in range(-25, 26)
    }
    close = np.array(
        [place in nearby for place in zip(sites["contig"], sites["position"], strict=True)], bool
    )
    return truth.among(sites, others) | (close & truth.is_indel(sites))
