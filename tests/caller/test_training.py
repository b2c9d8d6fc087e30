import json

import numpy as np
import pandas as pd
import pysam
import pytest

import genomil
from genomil.caller import example, model, truth
from genomil.caller.recipe import Rules, Training
from genomil.caller.scan import scan
from genomil.caller.training import cross_validation, spiking
from genomil.caller.training.simulate import PairDesign, ReadShare, make_pair
from genomil.caller.training.spiking import Mutation
from genomil.core.errors import InputError

PAIR = {"tumor": "tumor.bam", "normal": "normal.bam", "reference": "reference.fa", "truth": "truth.vcf"}
SIMULATION = {
    "reads": "normal.bam",
    "reference": "reference.fa",
    "depth": 35,
    "depths": [[20, 15]],
    "spacing": 150,
    "errors": 0.002,
    "damage": 0.005,
}


@pytest.mark.backend
def test_fine_tuning_on_a_pair_and_a_simulation_resumes_and_makes_a_whole_model(tiny_model, tmp_path):
    settings = {"folds": 2, "region": 1000, "epochs": 2, "batch": 32, "start_from": str(tiny_model)}
    recipe = {"kind": "caller", "pairs": [PAIR], "simulations": [SIMULATION], "training": settings}
    steps = []

    def stop_once(*step):
        steps.append(step)
        if steps.count(("Training", 1, 2)) == 1 and step == ("Training", 1, 2):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        genomil.train(recipe, tmp_path / "m", data=example.FOLDER, progress=stop_once, workers=1)
    assert not (tmp_path / "m").exists()
    out = genomil.train(recipe, tmp_path / "m", data=example.FOLDER, progress=stop_once, workers=1)
    assert steps[-3:] == [("Finding examples", 2, 2), ("Training", 1, 2), ("Training", 2, 2)]

    tuned, start = model.load(out), model.load(tiny_model)
    moved = np.abs(tuned.folds[1]["logit.kernel"] - start.folds[1]["logit.kernel"]).max()
    assert tuned.network == start.network and 0 < moved < 0.1
    predictions, metrics = (
        pd.read_parquet(out / "predictions.parquet"),
        json.loads((out / "metrics.json").read_text()),
    )
    assert (
        set(predictions["fold"]) == {0, 1}
        and (predictions["label"] == "somatic").sum() == metrics["somatic_candidates"]
    )
    assert metrics["out_of_fold"]["All"]["average precision"] > 0.85
    assert list(pd.read_parquet(out / "history.parquet")) == ["step", "train_loss", "validation_loss", "fold"]


def test_a_place_has_one_fold_in_every_pair():
    positions = np.tile(np.arange(0, 60_000, 500), 2)
    sites = pd.DataFrame(
        {"contig": np.repeat(["chr1", "1"], 120), "position": positions, "somatic": positions % 1000 == 0}
    )
    fold, _ = cross_validation.assign_folds(sites, Training(folds=3, region=2000))
    assert (pd.Series(fold).groupby(positions // 2000).nunique() == 1).all() and list(np.bincount(fold)) == [
        80
    ] * 3
    with pytest.raises(InputError, match="too few for 3 folds"):
        cross_validation.assign_folds(sites, Training(folds=3, region=50_000))


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ({}, "at least one"),
        ({"pairs": [PAIR], "network": {"heads": 5}}, "5 heads do not divide"),
        ({"pairs": [PAIR | {"truth": "reference.fa"}]}, "reference.fa"),
        ({"pairs": [PAIR | {"tumour": "x"}]}, "tumour: no such setting"),
        ({"simulations": [SIMULATION | {"depths": [[30, 30]]}]}, "too few for a pair of 30 and 30"),
    ],
)
def test_a_faulty_recipe_is_refused_before_any_work(tmp_path, recipe, message):
    with pytest.raises(InputError, match=message):
        genomil.train({"kind": "caller"} | recipe, tmp_path / "m", data=example.FOLDER)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "start", "cigar", "bases"),
    [
        (Mutation(104, "CA", "TT"), 100, "20M", "GATCTTCACACAGTTGACCA"),
        (Mutation(112, "GT", "G", 1), 100, "13M1D6M", "GATCCACACACAGTGACCA"),
        (Mutation(103, "C", "CCA", 8), 100, "4M2I16M", "GATCCACACACACAGTTGACCA"),
        (Mutation(116, "A", "ATTT"), 100, "17M6S", "GATCCACACACAGTTGATTTCCA"),
        (Mutation(100, "GAT", "G"), 103, "1S17M", "GCCACACACAGTTGACCA"),
        (Mutation(118, "CAG", "C"), 100, "20M", "GATCCACACACAGTTGACCA"),
    ],
)
def test_an_added_mutation_lies_as_an_aligner_would_put_it(change, start, cigar, bases):
    read = pysam.AlignedSegment()
    read.reference_start, read.cigarstring, read.query_sequence = 100, "20M", "GATCCACACACAGTTGACCA"
    read.query_qualities = pysam.qualitystring_to_array("I" * 20)
    spiking.apply(read, change)
    assert (read.reference_start, read.cigarstring, read.query_sequence) == (start, cigar, bases)
    assert len(read.query_qualities) == len(bases)


def test_added_mutations_become_candidates_spelled_as_the_truth_has_them(simulated, tmp_path):
    design = PairDesign(
        (ReadShare(simulated.tumor, 0, 0.5),),
        ReadShare(simulated.tumor, 0.5, 1),
        spacing=150,
        fraction=lambda _: 0.8,
    )
    pair, added = make_pair(
        design, simulated.reference, {example.CONTIG: np.array([[200, 19_800]])}, tmp_path, seed=0
    )
    table = scan(pair.windows(pair.plan()[0]), rules=Rules(), flank=0).table
    found, indel = truth.among(added, table), truth.is_indel(added)
    assert indel.sum() > 20 and found[indel].mean() > 0.85 and found[~indel].mean() > 0.97
