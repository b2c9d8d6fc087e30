"""The Models page's design follows the inputs that a cohort has."""

import json

import numpy as np
import pandas as pd
import pytest

import genomil
from genomil.core.progress import silent
from genomil.dashboard.models import training_job
from genomil.genome import coding_positions
from genomil.mutations import Upload, annotate, read_labels

SAMPLES = [f"S{number}" for number in range(40)]
LABELS = read_labels(pd.DataFrame({"sample": SAMPLES, "apobec": ["1.0", "0.0"] * 20, "fold": [*"0011"] * 10}))


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    """A MAF with no flanks, and its genome. The classes differ only in the base before their C>T changes."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("simulated")
    genes = pd.Series(np.repeat(["AGRN", "NOC2L", "SAMD11"], 400))
    sites = coding_positions(genes, np.tile(np.arange(400) * 4 + 10, 3), build="GRCh38").astype(int)
    sites = rng.choice(np.intersect1d(sites, sites + 4), (len(SAMPLES), 15), replace=False)
    genome = rng.choice(np.frombuffer(b"ACGT", "S1"), sites.max() + 100)
    genome[sites - 1], genome[sites[::2] - 2], genome[sites[1::2] - 2] = b"C", b"T", b"A"
    (folder / "genome.fa").write_bytes(b">chr1\n" + genome.tobytes() + b"\n")
    table = pd.DataFrame({"Tumor_Sample_Barcode": np.repeat(SAMPLES, 15), "Start_Position": sites.ravel()})
    table = table.assign(NCBI_Build="GRCh38", Chromosome="1", Reference_Allele="C", Tumor_Seq_Allele2="T")
    table.to_csv(folder / "cohort.maf", sep="\t", index=False)
    return folder / "cohort.maf", folder / "genome.fa"


def plan(files, **reading):
    settings = training_job.recipe(None, None, target={"column": "apobec"}, inputs=[], steps=60)
    return training_job.TrainingPlan(annotate(genomil.read(files, **reading)), LABELS, settings)


def test_the_design_has_a_bag_for_each_kind_of_input_and_no_other(simulated):
    calls = Upload("cna.tsv", b"sample\tgene\tcall\nS0\tERBB2\tamplification\nS1\tPTEN\tdeletion\n")
    assert training_job.check(plan(simulated[0])).bags == ["genes"]
    assert training_job.check(plan([simulated[0], calls])).bags == ["genes", "events"]


def test_flanks_from_a_reference_are_learned(simulated, tmp_path):
    maf, genome = simulated
    training_job.run(plan(maf, reference=genome), model := tmp_path / "model", tmp_path, silent)
    assert json.loads((model / "metrics.json").read_bytes())["apobec"]["situations"]["full"]["accuracy"] > 0.9
    found = genomil.evaluate(maf, LABELS, model=model, reference=genome).summary()
    assert (found["tumors"], found["positive_class"]) == (40, "1")
    assert found["accuracy"] > 0.9
