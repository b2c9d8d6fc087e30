"""Run each fold over the mutations of the tumors that it may score, and keep what the research pages show."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from genomil.explain.logos import KINDS, as_table, motifs, one_hot
from genomil.mil.bags import Bags
from genomil.mil.ensemble import Ensemble
from genomil.mil.features.columns import Columns
from genomil.mil.features.encoding import Encoding, key
from genomil.mil.features.letters import PARTS
from genomil.mil.features.tumors import Rows, needs_flanks
from genomil.mil.recipe import Recipe
from genomil.mil.settings import Bag

MAX_VALUES = 20_000_000
"""Instances × width that one fold looks at. Of a larger cohort, it takes a random set of tumors."""
PER_CLASS, PER_BAG = 2000, 70_000
"""Instances kept. A bag that reads no flanks has no logos to fill, and keeps a third."""
KIND_SHARES = dict(zip(KINDS, [0.6, 0.12, 0.28], strict=True))
"""Doublets and indels are rare, so they are sampled more densely, and weigh less. So are events."""
EVENT_SHARE, MOST_ATTENDED = 0.3, 0.05
"""The top of the attention makes the first cluster, so it gets a third of the rows."""
FEWEST_HITS = 3
PROTOTYPES, LEVELS = 300, 31
TOP_SHARE, TOP_POOL = 0.05, 6000
EMBEDDED_GENES = 400
Z_STEP = 0.125
"""Attention z-scores are stored as whole multiples of this."""


@dataclass(frozen=True)
class Source:
    """Tumors as one bag reads them."""

    rows: Rows
    labels: np.ndarray
    folds: np.ndarray
    """The one fold that may score each tumor, or -1 where all may."""
    real: bool = True
    """False for the mutations that stand in for channel counts."""


@dataclass(frozen=True)
class _Seen:
    table: pd.DataFrame
    """A row per instance: label, kind, count, real, and the mutation's own columns."""
    features: np.ndarray
    attention: np.ndarray


def head_names(recipe: Recipe) -> list[str]:
    if recipe.head.attention_heads:
        return [f"Head {number + 1}" for number in range(recipe.head.attention_heads)]
    first, *others = recipe.targets
    return first.names + [f"{target.column}: {name}" for target in others for name in target.names]


def own_heads(recipe: Recipe, labels: np.ndarray) -> np.ndarray:
    """`[labels, heads]` weights: a class's own head, else the mean of those that serve the first target."""
    target, heads = recipe.targets[0], np.arange(len(head_names(recipe)))
    if recipe.head.attention_heads:
        return np.full((len(labels), len(heads)), 1 / len(heads), np.float32)
    own = pd.Index(target.names).get_indexer(labels)[:, None]
    return np.where(own < 0, (heads < target.width) / target.width, heads == own).astype(np.float32)


def attends_to(bag: Bag, unit: str) -> bool:
    """Whether attention can tell genes, or bins, apart. Linear terms pass it by."""
    return any(unit in feature.columns and not feature.linear for feature in bag.features)


def compact(rows: Rows, tumors: np.ndarray) -> Rows:
    """These tumors in a table of their own, which is quick to encode."""
    members, owners = rows.bags.select(tumors).members()
    bags = Bags.of([], np.bincount(owners, minlength=len(tumors)), rows.bags.counts[members])
    return Rows(Columns(rows.columns.table.iloc[members]), bags)


def within(budget: int, rows: Rows, tumors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The tumors, or as many of them, at random, as have `budget` rows."""
    tumors = rng.permutation(tumors)
    sizes = (rows.bags.stops - rows.bags.starts)[tumors]
    return np.sort(tumors[np.cumsum(sizes) - sizes < budget])


def _described(columns: Columns) -> pd.DataFrame:
    """Each instance's bases, `gene`, `bin` and `kind`: one of `KINDS`, or that of a larger alteration."""
    table = columns.table.reindex(columns=[*PARTS, "gene", "bin", "event", "partner", "region"])
    table = table.astype("str").fillna("")
    if "event" not in columns.table:
        kinds = [columns.single, columns["substitution"] == "doublet", columns.indel]
        return table[[*PARTS, "gene", "bin"]].assign(kind=np.select(kinds, KINDS, ""))
    gene, partner = table["gene"], table["partner"]
    pair = (gene + "::" + partner).where(gene < partner, partner + "::" + gene)
    # A region of 10 Mb goes by its first bin, and a deleted gene is no indel.
    return table[PARTS].assign(
        gene=gene.where(partner == "", pair),
        bin=table["region"].str.replace(r"(:[1-9]\d*)$", r"\g<1>0", regex=True),
        kind=table["event"].replace({"deletion": "deep deletion"}),
    )


def _look(
    ensemble: Ensemble, fold: int, which: int, sources: list[Source], rng: np.random.Generator
) -> _Seen | None:
    bag, parts = ensemble.recipe.bags[which], []
    for source in sources:
        tumors = within(
            MAX_VALUES // bag.width, source.rows, np.flatnonzero(np.isin(source.folds, (fold, -1))), rng
        )
        rows = compact(source.rows, tumors)
        columns, owners = rows.columns, rows.bags.members()[1]
        if not len(owners):
            continue
        bags = ensemble.folds[fold].encoding.bags(bag, rows)
        _, found = ensemble.runner.look(ensemble.weights[fold], which, bags)
        table = _described(columns).assign(
            label=source.labels[tumors][owners], count=bags.counts, real=source.real
        )
        parts.append((table, found.features, found.attention))
    if not parts:
        return None
    tables, features, attention = zip(*parts, strict=True)
    return _Seen(pd.concat(tables, ignore_index=True), np.concatenate(features), np.concatenate(attention))


def _draw(table: pd.DataFrame, rows: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Up to `size` of the mutations that these rows count, without replacement."""
    ends = np.cumsum(table["count"].to_numpy()[rows], dtype=np.float64)
    total = int(ends[-1]) if len(ends) else 0
    return rows[np.searchsorted(ends, np.sort(rng.choice(total, min(size, total), replace=False)), "right")]


def _motifs(table: pd.DataFrame) -> pd.DataFrame:
    parts = [motifs(part, real=real).set_axis(part.index) for real, part in table.groupby("real")]
    return pd.concat(parts).sort_index()


def packed(features: np.ndarray) -> list[bytes]:
    """Each row as one byte per feature, from 0 to `LEVELS` for the largest of all."""
    levels = np.round(features * LEVELS / max(features.max(initial=0), 1e-9)).astype(np.uint8)
    return [row.tobytes() for row in levels]


def unpacked(rows: pd.Series) -> np.ndarray:
    return np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1) / np.float32(LEVELS)


def _prototypes(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A few hundred feature vectors, and each instance's nearest. Exact where no more are distinct."""
    from sklearn.cluster import KMeans

    keys = features @ np.random.default_rng(0).normal(size=features.shape[1])
    _, firsts, codes = np.unique(keys.round(5), return_index=True, return_inverse=True)
    if len(firsts) <= PROTOTYPES:
        return features[firsts], codes
    # Fitting on the distinct vectors, unweighted, gives rare kinds of mutation prototypes of their own.
    distinct = features[firsts]
    means = KMeans(PROTOTYPES, max_iter=8, n_init=1, random_state=0).fit(distinct[:: -(-len(firsts) // 4000)])
    return means.cluster_centers_, means.predict(distinct)[codes]


def _sample(
    seen: _Seen, recipe: Recipe, bag: Bag, size: int, rng: np.random.Generator
) -> Iterator[tuple[str, pd.DataFrame]]:
    drawn, weights, attention = [], [], np.zeros(len(seen.table), np.float32)
    for (label, kind), rows in seen.table.groupby(["label", "kind"]).indices.items():
        attention[rows] = seen.attention[rows] @ own_heads(recipe, np.array([label]))[0]
        top, rest = np.split(
            rows[np.argsort(-attention[rows], kind="stable")], [int(MOST_ATTENDED * len(rows))]
        )
        for stratum, share in ((top, 1 / 3), (rest, 2 / 3)) if kind else ():
            drawn.append(
                _draw(
                    seen.table, stratum, int(np.ceil(size * share * KIND_SHARES.get(kind, EVENT_SHARE))), rng
                )
            )
            weights.append(seen.table["count"].to_numpy()[stratum].sum() / max(1, len(drawn[-1])))
    if not sum(map(len, drawn)):
        return
    rows = np.concatenate(drawn)
    table = seen.table.iloc[rows].reset_index(drop=True)
    vectors, codes = _prototypes(seen.features[rows])
    mantissa, exponent = np.frexp(attention[rows])
    kept = _motifs(table).assign(
        label=table["label"],
        kind=table["kind"],
        weight=np.repeat(weights, list(map(len, drawn))).astype(np.float32),
        attention=np.ldexp(np.round(mantissa * 128) / 128, exponent).astype(np.float32),
        prototype=codes.astype(np.int16),
        real=table["real"],
    )
    if needs_flanks(bag):
        # A channel tells whether an indel is in a repeat, but has too few bases to tell for a substitution.
        told = table["real"] | (kept["kind"] == "indel")
        kept = kept.assign(gene="", in_repeat=Columns(table)["in_repeat"].astype("str").where(told, ""))
    else:
        # A gene beside a motif, or one that was hit only once, would come close to a position.
        place = seen.table["gene"].where(seen.table["gene"] != "", seen.table["bin"])
        hits = place.groupby([seen.table["label"], place]).transform("size").to_numpy()
        gene, common = place.iloc[rows].reset_index(drop=True), hits[rows] >= FEWEST_HITS
        kept = kept.assign(five="", three="", gene=gene.where(common, ""), in_repeat="")
    yield "instances", kept.sort_values(["label", "kind", "prototype"])
    yield "prototypes", pd.DataFrame({"features": packed(vectors)})


def _top_motifs(
    seen: _Seen, heads: list[str], rng: np.random.Generator
) -> Iterator[tuple[str, pd.DataFrame]]:
    for kind in KINDS:
        rows = rng.permutation(_draw(seen.table, np.flatnonzero(seen.table["kind"] == kind), TOP_POOL, rng))
        if len(rows):
            bases = one_hot(_motifs(seen.table.iloc[rows].reset_index(drop=True)))
            tops = np.argsort(-seen.attention[rows].T, kind="stable")[
                :, : int(np.ceil(TOP_SHARE * len(rows)))
            ]
            for head, top in zip(heads, tops, strict=True):
                yield "top_motifs", as_table(bases[top].sum(axis=0)).assign(head=head, kind=kind)


def _z_scores(seen: _Seen, names: pd.Series, heads: list[str]) -> tuple[pd.DataFrame, csr_array]:
    """The mean attention to each name's instances, as z-scores per head; and the matrix that takes means."""
    codes, distinct = pd.factorize(names, sort=True)
    rows = np.flatnonzero(codes >= 0)
    counts = np.bincount(codes[rows])
    mean = csr_array((1 / counts[codes[rows]], (codes[rows], rows)), shape=(len(distinct), len(codes)))
    attention = mean @ seen.attention
    z = (attention - attention.mean(axis=0)) / (attention.std(axis=0) + 1e-6)
    table = pd.DataFrame(np.round(z / Z_STEP).astype(np.int16), columns=[f"z_{head}" for head in heads])
    return table.assign(name=np.asarray(distinct, str), mutations=counts.astype(np.int32)), mean


def _track(
    seen: _Seen, unit: str, heads: list[str], known: set[str] | None, *, embedded: bool
) -> Iterator[tuple[str, pd.DataFrame]]:
    """The attention to each gene's or bin's mutations, among the `known` ones."""
    column = seen.table[unit]
    wanted = (column != "" if known is None else column.isin(known)) & seen.table["kind"].isin([*KINDS, ""])
    if not wanted.any():
        return
    table, mean = _z_scores(seen, column.where(wanted), heads)
    yield f"{unit}s", table
    if embedded:
        order = np.argsort(-table.filter(like="z_").mean(axis=1).to_numpy())
        shown = np.sort(order[: EMBEDDED_GENES if unit == "gene" else None])
        vectors = packed(mean[shown] @ seen.features)
        yield "embeddings", pd.DataFrame({"unit": unit, "name": table["name"][shown], "features": vectors})


def _events(seen: _Seen, heads: list[str], fewest: int) -> Iterator[tuple[str, pd.DataFrame]]:
    """The attention to each amplification, deletion and fusion, and to gains and losses by their bin."""
    table = seen.table
    names = table["gene"].where(table["gene"] != "", table["bin"]) + " " + table["kind"]
    wanted = ~table["kind"].isin([*KINDS, ""]) & (names.groupby(names).transform("size") >= fewest)
    if wanted.any():
        yield "events", _z_scores(seen, names.where(wanted), heads)[0]


def _embedded_genes(encoding: Encoding, bag: Bag) -> set[str]:
    """Those that one fold tells apart. All others share one embedding, so they have no score of their own."""
    features = [feature for feature in bag.features if "gene" in feature.columns and not feature.linear]
    return {gene for feature in features for gene in encoding.vocabularies[key(bag, feature)]["gene"]}


def summarize_attention(ensemble: Ensemble, sources: list[list[Source]]) -> dict[str, pd.DataFrame]:
    """Tables by name, each with a `bag` and a `fold`, from the `sources` of each bag."""
    recipe, rng, heads = ensemble.recipe, np.random.default_rng(0), head_names(ensemble.recipe)
    found: dict[str, list[pd.DataFrame]] = {}
    placed = ""  # The first bag that attends to mutations' places gives the tracks.
    for which, (bag, own) in enumerate(zip(recipe.bags, sources, strict=True)):
        cells = len(ensemble.folds) * max(1, len({label for source in own for label in source.labels}))
        size = max(20, min(PER_CLASS, PER_BAG // cells) // (1 if needs_flanks(bag) else 3))
        for fold in range(len(ensemble.folds)):
            if (seen := _look(ensemble, fold, which, own, rng)) is None:
                continue
            parts = list(_sample(seen, recipe, bag, size, rng))
            if needs_flanks(bag):
                parts += _top_motifs(seen, heads, rng)
            # Training's tables are published, so a rare event stays out of them.
            parts += _events(seen, heads, FEWEST_HITS if (own[0].folds >= 0).all() else 1)
            if (attends_to(bag, "gene") or attends_to(bag, "bin")) and placed in ("", bag.name):
                parts += _track(seen, "bin", heads, None, embedded=attends_to(bag, "bin"))
                genes = _embedded_genes(ensemble.folds[fold].encoding, bag)
                parts += _track(seen, "gene", heads, genes, embedded=True)
                placed = bag.name if any(name == "bins" for name, _ in parts) else placed
            for name, table in parts:
                found.setdefault(name, []).append(table.assign(bag=bag.name, fold=np.int8(fold)))
    return {name: pd.concat(tables, ignore_index=True) for name, tables in found.items()}
