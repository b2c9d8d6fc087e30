"""Which build each tumor's positions are on."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from genomil.errors import InputError
from genomil.genome import BUILDS, chromosome_name, chromosome_sizes
from genomil.genome.models import genome_wide, segments
from genomil.mutations.consequences import NONCODING, UNKNOWN
from genomil.mutations.questions import BuildNeeded, listing


def genome_of_lengths(lengths: Mapping[str, int]) -> str:
    """A build's name, a description of another genome, or the empty string where no chromosome is listed."""
    named = {chromosome_name(name): length for name, length in lengths.items() if length}
    named = {name: length for name, length in named.items() if name not in ("", "MT")}
    for build in BUILDS if named else ():
        sizes = chromosome_sizes(build)
        if sum(sizes[name] == length for name, length in named.items()) > len(named) / 2:
            return build
    return next(
        (f"a genome whose chromosome {name} has {length:,} bases" for name, length in named.items()), ""
    )


def _evidence(table: pd.DataFrame) -> pd.DataFrame:
    """For each row and build, whether the position is coding there, and whether it is past the chromosome's end."""
    chrom, start = table.chrom.cat.codes.to_numpy(), table.start.to_numpy()
    site = genome_wide(chrom, start)
    columns = {}
    for build in BUILDS:
        columns[f"in {build}"] = segments(build).touched(site - 1, site) >= 0
        columns[f"past {build}"] = start > np.array([*chromosome_sizes(build).values(), 2**31])[chrom]
    both = columns["in GRCh37"] & columns["in GRCh38"]
    said = table.consequence if table.consequence.dtype == np.int8 else table.consequence.cat.codes
    return pd.DataFrame(
        columns | {"both": both, "rows": True, "said": ~said.isin([NONCODING, UNKNOWN]).to_numpy()}
    )


def _fitting(sums: pd.DataFrame, *, least: int) -> np.ndarray:
    """The build that each row of summed evidence clearly favors, or the empty string.

    On its own build most of an exome is coding, and on the other a few percent. A whole genome is as coding on
    one as on the other, but some of its positions lie past the ends of the other's chromosomes.
    """
    verdicts = []
    for ours, theirs in BUILDS, BUILDS[::-1]:
        pro, con = (sums[f"in {build}"] - sums.both for build in (ours, theirs))
        clear = (pro >= 3 * con) & ((pro - con) ** 2 >= 16 * (pro + con)) & (pro > 0)
        small = (pro >= least) & (pro >= 4 * con) & (pro >= 0.4 * sums.rows)
        verdicts.append(
            (clear | small | (sums[f"past {theirs}"] >= least)) & (sums[f"past {ours}"] <= 1e-4 * sums.rows)
        )
    return np.select([verdicts[0] & ~verdicts[1], verdicts[1] & ~verdicts[0]], BUILDS, "")


def likely_build(table: pd.DataFrame) -> str:
    return str(_fitting(_evidence(table).sum().to_frame().T, least=2)[0])


def _check_fit(file: str, build: str, sums: pd.Series) -> None:
    if sums[f"past {build}"] > max(1, 0.001 * sums.rows):
        raise InputError(
            f"{file} is not on {build}: {sums[f'past {build}']:,} positions lie past the ends of its chromosomes."
        )
    if sums.said >= 20 and sums[f"in {build}"] < 0.25 * sums.said:
        raise InputError(
            f"{file} calls {sums.said:,} mutations coding, but only {sums[f'in {build}']:,} lie in genes on {build}. "
            "It may be on another build or from another species; only human GRCh37 and GRCh38 can be used."
        )


def _settle(file: str, stated: str, given: str, fitting: str, *, given_elsewhere: bool) -> str:
    if given and given == fitting:
        return given
    if stated and stated not in BUILDS:
        raise InputError(f"{file} is not on the human genome as GRCh37 or GRCh38: it is on {stated}.")
    if stated and fitting and stated != fitting:
        raise BuildNeeded(
            f"{file} says that it is on {stated}, but its positions fit {fitting}. "
            f"If the file is wrong, name the build (--build {fitting} on the command line).",
            file,
        )
    own = stated or fitting
    if own and given and own != given and not given_elsewhere:
        sign = f"it says that it is on {own}" if stated else f"its positions fit {own}"
        raise BuildNeeded(f"The build was given as {given}, but {file} disagrees: {sign}.", file)
    if not own and not given:
        raise BuildNeeded(
            f"{file} does not say which genome build it is on, and its positions do not show it. "
            "Name the build: GRCh37 or GRCh38 (--build on the command line).",
            file,
        )
    return own or given


def settle_builds(table: pd.DataFrame, origins: pd.DataFrame) -> tuple[pd.Series, list[str]]:
    """Each sample's build, and notes. A file is judged as a whole, and then each tumor with enough mutations."""
    sample = table["sample"].cat
    row = origins.index.get_indexer(sample.categories)[sample.codes]
    evidence = _evidence(table)
    sums = pd.DataFrame(
        {name: np.bincount(row[marks], minlength=len(origins)) for name, marks in evidence.items()}
    )
    group, keys = pd.MultiIndex.from_frame(origins[["file", "stated", "given"]]).factorize()
    totals = sums.groupby(group).sum()
    # It takes more to overrule a statement than to fill a silence.
    fitting = np.where([bool(key[1]) for key in keys], _fitting(totals, least=4), _fitting(totals, least=2))
    given_elsewhere = any(
        not stated and fit in ("", given) for (_, stated, given), fit in zip(keys, fitting, strict=True)
    )
    builds, notes = [], []
    for index, (file, stated, given) in enumerate(keys):
        if not totals.rows[index] and (not stated or stated in BUILDS):
            builds.append(stated or given)
            continue
        if not stated and not given and not fitting[index]:
            _refuse_mixture(file, origins.index[group == index], _fitting(sums[group == index], least=8))
        builds.append(_settle(file, stated, given, fitting[index], given_elsewhere=given_elsewhere))
        _check_fit(file, builds[-1], totals.loc[index])
        if not stated and builds[-1] != given:
            notes.append(f"{file} does not state its build; its positions fit {builds[-1]}.")
    settled = pd.Series(builds, dtype="str").take(group).set_axis(origins.index)
    own = _fitting(sums, least=8)
    for file in origins.file[(own != "") & (own != settled)].unique():
        _refuse_mixture(file, origins.index[origins.file == file], own[origins.file == file], settled)
    return settled, notes


def _refuse_mixture(
    file: str, samples: pd.Index, fitting: np.ndarray, settled: pd.Series | None = None
) -> None:
    if settled is not None or set(BUILDS) <= set(fitting):
        fits = [
            f"{listing(samples[fitting == b].tolist(), 3)} fit {b}" for b in BUILDS if (fitting == b).any()
        ]
        raise InputError(
            f"{file} mixes builds: the positions of {'; those of '.join(fits)}. "
            "Give each row's build in a column NCBI_Build, or split the file."
        )
