"""Copy number and fusions as instances. One alteration may give several rows, which share its index."""

import numpy as np
import pandas as pd

from genomil.genome import CHROMOSOMES, genes
from genomil.genome.models import BIN_SIZE, genome_wide
from genomil.genome.panels import cancer_genes

REGION = 10_000_000
AUTOSOMES = 22
"""What a caller reports for X and Y depends on the sex of its reference."""
FOCAL, FOCAL_LOG2 = 8_000_000, 0.75
"""A segment this short, and this far from the tumor's median, also stands for each cancer gene in it."""
_QUIET, _FAINT, _SHORT = 0.2, 0.25, 500_000
_LEVELS = [0.2, 0.4, 0.75]
_EVENTS = ["loss", "gain", "deletion", "amplification"]


def _as_instances(table: pd.DataFrame) -> pd.DataFrame:
    """In the order of their samples, with the alleles of a mutation left blank."""
    blank = pd.Categorical.from_codes(np.zeros(len(table), np.int8), [""])
    table = table.assign(**dict.fromkeys(["five", "ref", "alt", "three"], blank))
    return table.iloc[np.argsort(table["sample"].array.codes, kind="stable")]


def gene_events(events: pd.DataFrame) -> pd.DataFrame:
    """`gene`, `partner` and `event` of each amplification and deletion, and of each gene of a fusion."""
    rows = events.loc[
        (events["kind"] != "segment").to_numpy(), ["sample", "kind", "gene", "partner", "chrom"]
    ]
    event = (
        rows["kind"].astype("str").mask((rows["kind"] == "fusion") & (rows["partner"] == ""), "rearrangement")
    )
    rows = rows.assign(event=event.array)
    pairs = rows[(rows["partner"] != "").to_numpy()]
    return _as_instances(pd.concat([rows, pairs.assign(gene=pairs["partner"], partner=pairs["gene"])]))


def _quantile(values: np.ndarray, lengths: np.ndarray, tumor: np.ndarray, share: float) -> np.ndarray:
    """For each segment, the value that this share of its tumor's genome lies below."""
    order = np.lexsort((values, tumor))
    totals = np.bincount(tumor, lengths)
    places = np.searchsorted(np.cumsum(lengths[order]), np.cumsum(totals) - (1 - share) * totals)
    return values[order][places[tumor]]


def _spread(first: np.ndarray, stop: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every number of each range `first:stop`, after the range that it is in."""
    sizes = np.maximum(stop - first, 0)
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) - (np.cumsum(sizes) - sizes - first)[owner]


def segment_pieces(events: pd.DataFrame) -> pd.DataFrame:
    """The gained and lost parts of each `region`, with their `event`, `level` and a `count` of up to 1.

    The count is the share of the region, times the change as a share of the tumor's larger ones. So neither
    purity nor a caller's number of breaks matters much.
    """
    rows = events[(events["kind"] == "segment").to_numpy() & (events["chrom"].array.codes < AUTOSOMES)]
    if rows.empty:
        blank = dict.fromkeys(["gene", "bin", "region", "event", "level"], "")
        return _as_instances(rows[["sample", "kind", "chrom"]].assign(**blank, count=1.0))
    tumor, chrom = (rows[name].array.codes.astype(np.int64) for name in ("sample", "chrom"))
    start, end = rows["start38"].to_numpy() - 1, rows["end38"].to_numpy()
    lengths = np.maximum(end - start, 1).astype(float)
    change = rows["log2"].to_numpy(float)
    change = change - _quantile(change, lengths, tumor, 0.5)
    strength = np.minimum(1, abs(change) / np.maximum(_quantile(abs(change), lengths, tumor, 0.9), _QUIET))

    wide, region = _spread(start // REGION, -(-end // REGION))
    overlap = np.minimum(end[wide], (region + 1) * REGION) - np.maximum(start[wide], region * REGION)
    seen = (strength[wide] >= _FAINT) & (overlap >= _SHORT)
    wide, region, count = wide[seen], region[seen], (strength[wide] * overlap / REGION)[seen]

    known = genes()[genes()["gene"].isin(cancer_genes())]
    middles = genome_wide(
        pd.Index(CHROMOSOMES).get_indexer(known["chrom"]), (known["start"] + known["end"]) // 2
    )
    order = np.argsort(np.asarray(middles))
    first, stop = np.searchsorted(np.asarray(middles)[order], [genome_wide(chrom, it) for it in (start, end)])
    focal, gene = _spread(first, np.where((lengths <= FOCAL) & (abs(change) >= FOCAL_LOG2), stop, first))

    segment, per_chrom = np.concatenate([wide, focal]), int(end.max()) // REGION + 1
    starts = [number * REGION // BIN_SIZE for number in range(per_chrom)]
    regions = [f"{name}:{first}" for name in CHROMOSOMES[:AUTOSOMES] for first in starts]
    symbols, is_focal = known["gene"].iloc[order].tolist(), np.arange(len(segment)) >= len(wide)
    pieces, places = rows[["sample", "kind", "chrom"]].iloc[segment], chrom[wide] * per_chrom + region
    return _as_instances(
        pieces.assign(
            gene=pd.Categorical.from_codes(
                np.concatenate([np.zeros(len(wide), int), gene + 1]), ["", *symbols]
            ),
            region=pd.Categorical.from_codes(
                np.concatenate([places, len(regions) + gene]), regions + symbols
            ),
            bin=pd.Categorical.from_codes(
                np.concatenate([places + 1, np.zeros(len(gene), int)]), ["", *regions]
            ),
            log2=change[segment].astype(np.float32),
            event=pd.Categorical.from_codes((change[segment] > 0) + 2 * is_focal, _EVENTS),
            level=np.digitize(abs(change[segment]), _LEVELS).astype(np.int8),
            count=np.concatenate([count, np.ones(len(focal))]).astype(np.float32),
        )
    )
