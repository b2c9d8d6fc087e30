"""The shipped models find in TCGA what the ATGC paper found, and beat their baselines."""

import json

import pytest
from scipy.stats import hypergeom

from benchmarks.paper import BASELINES, PAPER, outcomes
from genomil.core.paths import ASSETS, MODELS
from genomil.core.recipes import load_recipe
from genomil.evaluation.folds import side_by_side
from genomil.explain import deletion, tracks
from genomil.explain.clusters import cluster
from genomil.explain.logos import BASES, base_counts, heights
from genomil.explain.results import load_results
from genomil.folders import verify

SLIPPED = ["deletion of T in a repeat", "deletion of C in a repeat"]


def clusters_of(model, label, fold):
    tables = load_results(MODELS / model)
    first = tables["instances"]["bag"].iloc[0]
    instances, prototypes = (
        tables[name].query(f"bag == {first!r} and fold == {fold}") for name in ("instances", "prototypes")
    )
    return cluster(instances[instances["label"] == label], prototypes).instances


def logo(instances):
    return heights(base_counts(instances)).set_index(["part", "position"])[BASES]


def purity(instances, changes):
    """The share of each cluster that these changes make up."""
    weight = instances["weight"]
    return (weight * instances["change"].isin(changes)).groupby(instances["cluster"]).sum() / weight.groupby(
        instances["cluster"]
    ).sum()


@pytest.mark.parametrize("fold", range(5))
def test_melanomas_top_cluster_is_ultraviolet_damage(fold):
    found = clusters_of("sequence", "SKCM", fold)
    assert purity(found, ["C>T", "CC>TT"])[1] > 0.95
    assert (
        logo(found.query("cluster == 1 and kind == 'substitution'")).loc[("five", -1), ["C", "T"]].sum() > 0.9
    )


@pytest.mark.parametrize("fold", range(5))
def test_lung_adenocarcinomas_top_cluster_is_tobaccos_c_to_a(fold):
    assert purity(clusters_of("sequence", "LUAD", fold), ["C>A", "CC>AA"])[1] > 0.9


@pytest.mark.parametrize("fold", range(5))
def test_colorectal_tumors_top_cluster_is_deletions_in_homopolymers(fold):
    assert purity(clusters_of("sequence", "COAD", fold), SLIPPED)[1] > 0.6


@pytest.mark.parametrize("fold", range(5))
def test_msis_top_cluster_is_deletions_in_homopolymers(fold):
    assert purity(clusters_of("msi", "MSI-H", fold), SLIPPED)[1] > 0.7


@pytest.mark.parametrize("model", ["genes", "tumor-type"])
def test_cancer_genes_are_enriched_among_the_genes_of_most_attention(data, model):
    known = set((data / "annotation/intogen_genes.txt").read_text().split())
    z = tracks.scores(load_results(MODELS / model)["genes"])["z"]
    hits, all_hits = (names.isin(known).sum() for names in (z.nlargest(50).index, z.index))
    assert hits >= 30
    assert hypergeom.sf(hits - 1, len(z), all_hits, 50) < 1e-6


def test_the_bins_of_most_attention_hold_the_genes_of_most_attention():
    bins, genes = (tracks.scores(load_results(MODELS / name)[name]) for name in ("bins", "genes"))
    pairs = tracks.paired(bins, genes)
    assert (pairs.nlargest(20, "z")["bin_z"] > 1).mean() > max(0.5, 10 * (pairs["bin_z"] > 1).mean())


def test_five_mutations_by_evidence_cost_five_times_what_five_at_random_do():
    lost = (
        deletion.pooled(load_results(MODELS / "tumor-type")["deletion"])
        .query("deleted == 5")
        .set_index("order")["lost"]
    )
    assert lost["evidence"] > 5 * lost["chance"] > 0


@pytest.mark.parametrize("model", ["contexts", "bins", "genes", "pcawg"])
def test_atgc_comes_near_the_papers_figures(model):
    found = [estimate.value for estimate in outcomes(model).estimates.values()]
    assert all(own > theirs - 0.02 for own, theirs in zip(found, PAPER[model], strict=True))


@pytest.mark.parametrize("method", ["logistic", "forest", "net"])
@pytest.mark.parametrize("model", ["contexts", "bins", "genes", "sequence"])
def test_atgc_beats_each_baseline_on_the_same_patients(model, method):
    table = side_by_side(outcomes(model), {method: outcomes(f"{model}-{method}")})
    assert (table["lead"] > 0).all()
    assert table.set_index("metric")["lead_low"]["accuracy"] > 0


@pytest.mark.parametrize("model", [name for pair in BASELINES.items() for name in (pair[0], *pair[1])])
def test_a_model_is_whole_has_its_recipe_and_shows_the_figures_of_its_card(model):
    assert verify(MODELS / model).title == load_recipe(ASSETS / "recipes" / f"{model}.toml")["title"]
    (metrics,) = json.loads((MODELS / model / "metrics.json").read_text()).values()
    for name, estimate in outcomes(model).estimates.items():
        assert estimate.value == pytest.approx(metrics["situations"]["full"][name], abs=0.001)
