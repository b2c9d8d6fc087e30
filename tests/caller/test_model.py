"""The network, the prior, and the explanation of one site."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from genomil import folders
from genomil.caller import example, model, prior, sites, vcf, weights
from genomil.caller.network import forward
from genomil.caller.recipe import Architecture, CallerRecipe, Rules
from genomil.caller.scan import scan
from genomil.core.errors import InputError
from genomil.core.paths import ASSETS
from genomil.core.recipes import load_recipe


@pytest.fixture(scope="module")
def found(simulated):
    return scan(simulated.windows(simulated.plan()[0]), rules=Rules(), flank=7)


def test_the_papers_network_gives_the_same_logit_with_only_the_center_in_the_last_layer(found):
    settings = load_recipe(ASSETS / "recipes" / "caller-paper.toml")
    network = CallerRecipe.model_validate(
        {key: value for key, value in settings.items() if key != "data"}
    ).network
    inputs = weights.inputs(found.features.take(slice(3)), network)
    start = weights.initial(network, inputs, np.random.default_rng(0))
    assert inputs.matrix.shape == (3, 15, 52) and start["preparation0.kernel"].shape == (52, 512)
    (quick, _), (full, attention) = (
        forward(start, *inputs, network=network, all_rows=rows) for rows in (False, True)
    )
    assert quick == pytest.approx(full, abs=1e-4)
    assert [tuple(layer.shape) for layer in attention] == [(3, 4, 15, 15)] * 2
    assert attention[1].sum(axis=-1) == pytest.approx(1, abs=1e-5)


@pytest.mark.backend
def test_focal_loss_is_the_papers_formula():
    from genomil.caller.training.fitting import focal_loss
    from genomil.core.backend import ops

    loss = focal_loss(np.float32([1, 0]), logit(np.float32([0.7, 0.7])), alpha=0.25, gamma=2)
    assert ops.convert_to_numpy(loss) == pytest.approx(
        [-0.25 * 0.3**2 * np.log(0.7), -0.75 * 0.7**2 * np.log(0.3)], rel=1e-5
    )


def test_a_tumors_mutation_rate_is_recovered_from_its_candidates():
    # 100 Mb with 20 mutations and 500 errors in each. Scores two normal curves 4 apart have these exact odds.
    rng = np.random.default_rng(0)
    scores = np.r_[rng.normal(2, 1, 2000), rng.normal(-2, 1, 50_000)]
    table = pd.DataFrame({"stratum": 0, "log_odds": 4 * scores - np.log(500), "tumor_alt": 3})
    rates = prior.estimate(prior.histogram(table, np.full((2, len(table)), -np.inf)), 100)
    assert rates[0] == pytest.approx(20, rel=0.05) and (rates[2:] == prior.MIN_RATES[2:]).all()


def test_a_thin_normal_keeps_doubt_however_sure_the_network_is():
    table = pd.DataFrame(
        {"ref": "C", "alt": "T", "tumor_depth": 40, "tumor_alt": 20, "normal_depth": [5, 30], "normal_alt": 0}
    )
    thin, deep = expit(prior.unit_log_odds(table, np.array([20.0, 20.0]), np.full(6, 500)) + np.log(5))
    assert thin == pytest.approx(5 / (5 + 700 * 0.52**5), rel=1e-3) and deep > 0.999


def test_a_sites_steps_add_up_to_the_probability_that_was_called(simulated):
    header, calls = vcf.read(example.FOLDER / "calls.vcf")
    for call in calls.iloc[np.argsort(abs(calls["probability"] - 0.5))[:2]].itertuples():
        site = sites.inspect_site(simulated, call.contig, call.position, rules=Rules(), flank=7)
        rows = (site.alleles["alt"] == call.alt).to_numpy()
        explanation = sites.explain_site(
            None, site.alleles[rows], site.features.take(rows), header.rates, header.errors
        )
        assert site.alleles.loc[rows, "broken"].tolist() == [[]]
        assert expit(explanation.steps.sum()) == pytest.approx(call.probability, abs=0.001)
        assert explanation.attention.shape == (2, 4, 15, 15)


def test_an_inherited_variant_is_shown_with_the_rule_that_it_breaks(simulated):
    (window,) = simulated.windows(simulated.plan()[0])
    position = window.start + int(window.normal.differences[:, :4].max(axis=1).argmax()) + 1
    site = sites.inspect_site(
        simulated, *sites.parse_position(f" simulated:{position:,} "), rules=Rules(), flank=7
    )
    assert site.alleles.loc[0, "broken"] == ["The normal's reads show it too"]
    drawn = site.reads.loc[site.reads["position"] == position, "sample"].value_counts()
    assert (drawn["Tumor"], drawn["Normal"]) == site.depths
    with pytest.raises(InputError, match="no position simulated:99999"):
        sites.inspect_site(simulated, "simulated", 99_999, rules=Rules(), flank=7)


def test_a_model_of_format_1_still_scores_alike(found, tiny_model):
    expected = pd.read_csv(tiny_model.with_suffix(".tsv"), sep="\t")
    assert found.table["position"].tolist() == expected["position"].tolist()
    assert model.load(tiny_model).logits(found.features) == pytest.approx(
        expected["logit"].to_numpy(), abs=0.01
    )


@pytest.mark.backend
def test_keras_gives_numpys_probabilities_even_where_a_batch_does_not_fit(found, tiny_model, monkeypatch):
    callers, compiled = [model.load(), model.load(tiny_model)], model._compiled
    expected = [expit(caller.logits(found.features)) for caller in callers]

    def cramped(*settings):
        def run(weights, matrix, facts):
            if len(matrix) > 64:
                raise RuntimeError("RESOURCE_EXHAUSTED")
            return compiled(*settings)(weights, matrix, facts)

        return run

    monkeypatch.setattr(model, "uses_keras", lambda: True)
    monkeypatch.setattr(model, "_compiled", cramped)
    for caller, probabilities in zip(callers, expected, strict=True):
        assert expit(caller.logits(found.features)) == pytest.approx(probabilities, abs=0.001)
    assert compiled.cache_info().currsize >= 2


def test_reads_other_than_those_called_are_refused(simulated):
    header, calls = vcf.read(example.FOLDER / "calls.vcf")
    sites.check_reads(simulated, calls[:3], header.rules)
    for pair, contig in (replace(simulated, normal=simulated.tumor), example.CONTIG), (simulated, "chr7"):
        with pytest.raises(InputError, match="not the tumor and the normal that were called"):
            sites.check_reads(pair, calls[:3].assign(contig=contig), None)


def test_weights_that_do_not_fit_their_recipe_are_refused(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    folders.save_arrays(
        folder / "fold1" / "weights.npz",
        {name: np.zeros(shape, "f4") for name, shape in weights.shapes(Architecture()).items()},
    )
    folders.seal(folder, kind="caller", title="changed")
    with pytest.raises(InputError, match="weights do not fit"):
        model.load(folder)
    for path in list(folder.rglob("*.npz")):
        path.unlink()
    folders.seal(folder, kind="caller", title="changed")
    with pytest.raises(InputError, match="results, but no weights"):
        model.load(folder)
    folders.seal(folder, kind="mil", title="changed")
    with pytest.raises(InputError, match="Give a somatic caller"):
        model.load(folder)
