"""From the network's logit to a probability that fits this tumor.

The network learns from reads with thousands of mutations in a megabase. A real tumor has a few, so the same
reads are far less likely to be a mutation. Each tumor's own rates are estimated from its candidates,
apart for SNVs and indels and for three ranges of allele fraction, and replace the rates of training.
"""

import numpy as np
import pandas as pd
from scipy.special import betaln, expit

from genomil.caller.truth import is_indel

FRACTION_EDGES = 0.1, 0.25
FRACTION_WIDTHS = np.diff([0.02, *FRACTION_EDGES, 1])
STRATA = [
    f"{kind} {fraction}"
    for kind in ("SNVs", "indels")
    for fraction in ("below 0.1", "0.1 to 0.25", "from 0.25")
]
MIN_RATES, MAX_RATE = np.array([1, 2, 5, 0.5, 1, 2]), 500.0
"""Bounds on the strata's rates per megabase. Lower ones would ask more certainty than training can show."""
_SPILL = 0.25  # chance puts at least this share of a stratum's mutations into the next range of fractions
_MIN_READS = 3
"""Only candidates with this many reads count toward a rate, which a noisy library would else inflate."""
_ERROR_MARGIN = 10
"""Toward a rate, errors count as this much commoner than found, so that misjudged ones cannot raise it."""
_HETEROZYGOUS_RATE = 700, 100  # a person's SNVs and indels in a megabase
_HETEROZYGOUS_FRACTION = 0.48, 0.42  # alignment favors the reference
_LEVELS = np.linspace(-25, 15, 801)


def log_choose(total: np.ndarray, count: np.ndarray) -> np.ndarray:
    return -np.log1p(total) - betaln(count + 1, total - count + 1)


def strata(sites: pd.DataFrame) -> np.ndarray:
    """Each candidate's index into STRATA."""
    return 3 * is_indel(sites) + np.digitize(sites["tumor_alt"] / sites["tumor_depth"], FRACTION_EDGES)


def unit_log_odds(sites: pd.DataFrame, logits: np.ndarray, trained_rates: np.ndarray) -> np.ndarray:
    """Each candidate's log odds in a tumor with one such mutation per megabase.

    An inherited allele that the normal's reads miss by chance is too rare for training to show, yet can be as
    common as a tumor's mutations. Its binomial chance is added to whatever doubt the network has.
    """
    stratum = strata(sites)
    depth, count, kind = sites["normal_depth"].to_numpy(), sites["normal_alt"].to_numpy(), stratum // 3
    fraction = np.take(_HETEROZYGOUS_FRACTION, kind)
    missed = log_choose(depth, count) + count * np.log(fraction) + (depth - count) * np.log1p(-fraction)
    inherited = np.log(np.take(_HETEROZYGOUS_RATE, kind) * np.where(stratum % 3 == 2, 1, 0.05)) + missed
    return -np.logaddexp(np.log(trained_rates)[stratum] - logits, inherited)


def doubted(log_odds: np.ndarray, *doubts: np.ndarray) -> np.ndarray:
    """`unit_log_odds`, held to what the pair's own errors allow: see `error_model`.

    The doubts are not summed, since the network has learned of some errors too.
    """
    return -np.max([-log_odds, *doubts], axis=0)


def empty_histogram() -> np.ndarray:
    return np.zeros((len(STRATA), len(_LEVELS)), np.int64)


def histogram(sites: pd.DataFrame, doubts: np.ndarray) -> np.ndarray:
    """All that `estimate` needs of scored candidates. Histograms add up, so no list of a genome's is kept."""
    counts = empty_histogram()
    levels = np.searchsorted(
        _LEVELS[:-1], doubted(sites["log_odds"].to_numpy(), *doubts + np.log(_ERROR_MARGIN))
    )
    np.add.at(counts, (sites["stratum"].to_numpy(), levels), sites["tumor_alt"].to_numpy() >= _MIN_READS)
    return counts


def estimate(counts: np.ndarray, megabases: float) -> np.ndarray:
    """Each stratum's mutations per megabase, by expectation maximization."""
    rates = np.full(len(STRATA), MAX_RATE)
    for _ in range(100):
        expected = (counts * expit(_LEVELS + np.log(rates)[:, None])).sum(axis=1)
        # One mutation is left out, so that no candidate vouches for itself. The rest is a weak gamma prior.
        own = (((expected - 1).clip(min=0) + 0.25) / (megabases + 0.02)).reshape(2, 3)
        beside = np.pad(own, ((0, 0), (1, 1)))
        rates = (
            np.maximum(own, _SPILL * np.maximum(beside[:, :-2], beside[:, 2:]))
            .ravel()
            .clip(MIN_RATES, MAX_RATE)
        )
    return rates.round(2)


def stated(rate: float) -> np.ndarray:
    """The strata's rates for a stated total: a tenth are indels, and most are at high fractions."""
    return rate * np.outer([0.9, 0.1], [0.15, 0.25, 0.6]).ravel()


def probability(sites: pd.DataFrame, doubts: np.ndarray, rates: np.ndarray) -> np.ndarray:
    log_odds = doubted(sites["log_odds"].to_numpy(), *doubts)
    return expit(log_odds + np.log(rates)[sites["stratum"].to_numpy()]).round(4)
