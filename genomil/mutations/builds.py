"""Which build each tumor's positions are on."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from genomil.core.errors import BuildNeeded, InputError, listing
from genomil.core.notes import Note
from genomil.core.threads import each
from genomil.genome import BUILDS, chromosome_sizes, genes
from genomil.genome.models import genome_wide, segments
from genomil.io.consequences import NONCODING, UNKNOWN, codes
from genomil.io.strings import arrow
from genomil.mutations.orientation import check_orientation

Sums = dict[str, np.ndarray]
"""Each kind of `_evidence`, counted for each tumor or file."""


def _evidence(table: pd.DataFrame, group: np.ndarray, groups: int) -> Sums:
    """For each build, the rows that are `in` a gene, in the gene that the file `named`, and `past` the end of
    their chromosome. Also those in a gene on `both`, and those that the file `said` are coding.
    """
    chrom, start = table.chrom.cat.codes.to_numpy(), table.start.to_numpy()
    site = genome_wide(chrom, start)
    words = table.gene.astype("category").cat
    known = pc.index_in(arrow(words.categories.to_series()), arrow(genes().gene))
    named = known.fill_null(-1).to_numpy()[words.codes]
    said = codes(table.consequence)

    def on(build: str) -> dict[str, np.ndarray]:
        index = segments(build).touched(site - 1, site)
        return {
            f"in {build}": index >= 0,
            f"named {build}": (index >= 0) & (segments(build).gene[index] == named),
            f"past {build}": start > np.array([*chromosome_sizes(build).values(), 2**31])[chrom],
        }

    old, new = each(on, BUILDS, rows=len(table))
    marks = {"rows": np.ones(len(table), bool), "said": (said != NONCODING) & (said != UNKNOWN)} | old | new
    marks["both"] = marks["in GRCh37"] & marks["in GRCh38"]
    return {name: np.bincount(group[marked], minlength=groups) for name, marked in marks.items()}


def _fitting(sums: Sums, *, least: int) -> np.ndarray:
    """The build that each group's evidence clearly favors, or the empty string.

    On its own build most of an exome is coding, and on the other a few percent. A whole genome is as coding
    on one as on the other, but some of its positions lie past the ends of the other's chromosomes.
    """
    verdicts, rows = [], sums["rows"]
    for ours, theirs in BUILDS, BUILDS[::-1]:
        pro, con = (sums[f"in {build}"] - sums["both"] for build in (ours, theirs))
        many = (pro > 0) & (pro >= 3 * con) & ((pro - con) ** 2 >= 16 * (pro + con))
        few = (pro >= least) & (pro >= 4 * con) & (pro >= 0.25 * rows) & (sums[f"in {ours}"] >= 0.4 * rows)
        lead = sums[f"named {ours}"] - sums[f"named {theirs}"]
        named = (lead >= least - 1) & (lead >= 3 * sums[f"named {theirs}"])
        possible = sums[f"past {ours}"] <= 1e-4 * rows
        verdicts.append((many | few | named | (sums[f"past {theirs}"] >= least)) & possible)
    return np.select([verdicts[0] & ~verdicts[1], verdicts[1] & ~verdicts[0]], BUILDS, "")


def likely_build(table: pd.DataFrame) -> str:
    return str(_fitting(_evidence(table, np.zeros(len(table), int), 1), least=2)[0])


def _settle(file: str, stated: str, given: str, fitting: str, *, given_for_others: bool) -> str:
    if given and given == fitting:
        return given
    if stated and stated not in BUILDS and not fitting:
        raise InputError(f"{file} is not on the human genome as GRCh37 or GRCh38: it is on {stated}.")
    if stated and fitting and stated != fitting:
        raise BuildNeeded(
            f"{file} says that it is on {stated}, but its positions fit {fitting}. It can be read "
            f"only as {fitting}: name that build, or ask the lab which is right.",
            file,
            [fitting],
        )
    own = stated or fitting
    if own and given and own != given and not given_for_others:
        sign = f"it says that it is on {own}" if stated else f"its positions fit {own}"
        raise BuildNeeded(f"The build was given as {given}, but {file} disagrees: {sign}.", file, [own])
    if not own and not given:
        raise BuildNeeded(
            f"{file} does not say which genome build it is on, and its positions do not show it. "
            "Name the build: GRCh37 or GRCh38.",
            file,
        )
    return own or given


def _mixture(file: str, samples: pd.Index, fitting: np.ndarray) -> InputError:
    fits = [f"{listing(samples[fitting == b].tolist(), 3)} fit {b}" for b in BUILDS if (fitting == b).any()]
    return InputError(
        f"{file} mixes builds: the positions of {'; those of '.join(fits)}. "
        "Give each row's build in a column NCBI_Build, or split the file."
    )


def _check_fit(names: list[str], builds: list[str], sums: Sums) -> None:
    """Refuses a third genome that passes for one of the two."""
    on_37 = np.equal(builds, BUILDS[0])
    past, inside = (
        np.where(on_37, *(sums[f"{kind} {build}"] for build in BUILDS)) for kind in ("past", "in")
    )
    for index in np.flatnonzero(past > np.maximum(1, 0.001 * sums["rows"]))[:1]:
        raise InputError(
            f"{names[index]} is not on {builds[index]}: {past[index]:,} of its positions lie past the "
            "ends of their chromosomes."
        )
    for index in np.flatnonzero((sums["said"] >= 20) & (inside < 0.25 * sums["said"]))[:1]:
        raise InputError(
            f"{names[index]} has {sums['said'][index]:,} mutations marked as coding, but only "
            f"{inside[index]:,} lie in genes on {builds[index]}. It may be on another build, or from another "
            "species."
        )


def settle_builds(table: pd.DataFrame, origins: pd.DataFrame) -> tuple[pd.Series, list[Note]]:
    """Each sample's build, and notes. A file is judged whole, and then each tumor with enough mutations."""
    sample = table["sample"].cat
    tumor = origins.index.get_indexer(sample.categories)[sample.codes]
    sums = _evidence(table, tumor, len(origins))
    places: dict[tuple[str, ...], int] = {}
    claims = zip(*(origins[name].tolist() for name in ("file", "stated", "given")), strict=True)
    group = np.array([places.setdefault(claim, len(places)) for claim in claims], int)
    totals = {name: np.bincount(group, counts).astype(int) for name, counts in sums.items()}
    own = _fitting(sums, least=8)
    # It takes more to overrule a statement than to fill a silence.
    fitting = np.where([bool(claim[1]) for claim in places], *(_fitting(totals, least=n) for n in (4, 2)))
    wanted = any(not stated and fitting[index] in ("", given) for (_, stated, given), index in places.items())

    builds, notes = [], []
    for (file, stated, given), index in places.items():
        members = group == index
        if set(BUILDS) <= set(own[members]):
            raise _mixture(file, origins.index[members], own[members])
        if not totals["rows"][index] and stated in ("", *BUILDS):
            builds.append(stated or given)
            continue
        builds.append(_settle(file, stated, given, str(fitting[index]), given_for_others=wanted))
        if set(own[members]) - {"", builds[-1]}:
            raise _mixture(file, origins.index[members], own[members])
        if not stated and builds[-1] != given:
            text = f"{file} does not state its build; its positions fit {builds[-1]}."
            notes.append(Note(text, "build_inferred", file))
    settled = [builds[index] for index in group]
    if settled:
        _check_fit([claim[0] for claim in places], builds, totals)
        _check_fit([f"{name} in {file}" for name, file in origins.file.items()], settled, sums)
        check_orientation(table, group[tumor], [claim[0] for claim in places], builds)
    return pd.Series(settled, origins.index, dtype="str"), notes
