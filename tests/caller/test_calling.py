import errno
import gzip
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pysam
import pytest
from filelock import FileLock

import genomil
from genomil.caller import calling, example, truth, vcf
from genomil.caller.reads import pairs
from genomil.caller.reads.pairs import AlignedPair
from genomil.caller.reads.regions import inside, read_bed
from genomil.caller.training.spiking import Mutation
from genomil.core.errors import InputError

GENOMIL = Path(sys.executable).with_name("genomil")


def call(pair, out, **options):
    """The VCF's text."""
    genomil.call(**vars(pair), out=out, **{"workers": 1, "min_probability": 0} | options)
    return out.read_text()


def passing(path):
    return vcf.read(path)[1].query("probability >= 0.5")


def records(text):
    return [line for line in text.splitlines() if not line.startswith("#")]


def substitution(bases, at, length=1):
    ref = bases[at : at + length]
    return Mutation(at, ref, ref.translate(str.maketrans("ACGT", "GTAC")))


@pytest.fixture(scope="module")
def whole(simulated, tmp_path_factory):
    return call(simulated, tmp_path_factory.mktemp("calls") / "calls.vcf")


def test_the_shipped_example_calls_are_current_and_right(whole, tmp_path):
    (tmp_path / "now.vcf").write_text(whole)
    (header, now), (shipped_header, shipped) = map(
        vcf.read, (tmp_path / "now.vcf", example.FOLDER / "calls.vcf")
    )
    assert header.model == shipped_header.model
    pd.testing.assert_frame_equal(now, shipped, atol=0.001)
    scores = truth.accuracy(
        passing(tmp_path / "now.vcf"), truth.read_truth(example.FOLDER / "truth.vcf")
    ).loc["All"]
    assert scores["precision"] > 0.8 and scores["recall"] > 0.8


def test_the_command_writes_a_vcf_that_bcftools_and_genomil_accept(simulated, whole, program, tmp_path):
    out = tmp_path / "new folder" / "calls.vcf.gz"
    options = [f"--{name}={path}" for name, path in vars(simulated).items()]
    options += [f"--out={out}", "--workers=2", "--chunk=3001", "--min-probability=0"]
    done = subprocess.run([GENOMIL, "call", *options], capture_output=True, text=True, check=True)
    assert f"{len(passing(out))} calls from {len(records(whole))} candidates" in done.stderr
    assert sorted(path.name for path in out.parent.iterdir()) == ["calls.vcf.gz", "calls.vcf.gz.tbi"]
    assert gzip.decompress(out.read_bytes()).decode() == whole
    norm = [
        program("bcftools"),
        "norm",
        "--no-version",
        "-c",
        "e",
        "-f",
        simulated.reference,
        "-r",
        example.CONTIG,
        out,
    ]
    checked = subprocess.run(norm, capture_output=True, text=True, check=True)
    assert [line.split("\t")[:5] for line in records(checked.stdout)] == [
        line.split("\t")[:5] for line in records(whole)
    ]
    assert "[W" not in checked.stderr
    with pysam.VariantFile(str(out)) as file:
        first = next(record for record in file if "PASS" in record.filter)
    tumor = first.samples["simulated_tumor"]
    assert tumor["AF"][0] == pytest.approx(tumor["AD"][1] / tumor["DP"], rel=1e-3)


def test_a_pileup_gives_the_same_records(simulated, whole, mpileup, tmp_path):
    packed = tmp_path / "p.gz"
    packed.write_bytes(gzip.compress(mpileup(simulated, tmp_path / "p", "-s").read_bytes(), 1))
    for reference, chunk in (simulated.reference, None), (None, 900_000):
        genomil.call(
            pileup=packed,
            reference=reference,
            out=tmp_path / "c.vcf",
            min_probability=0,
            chunk=chunk,
            workers=1,
        )
        assert records((tmp_path / "c.vcf").read_text()) == records(whole)


def test_crams_give_the_same_records(simulated, whole, tmp_path):
    pair = AlignedPair(tmp_path / "t.cram", tmp_path / "n.cram", simulated.reference)
    many_slices = "-O", "cram,seqs_per_slice=70,slices_per_container=100"
    for bam, cram in (simulated.tumor, pair.tumor), (simulated.normal, pair.normal):
        sam = tmp_path / "latin.sam"
        sam.write_bytes(pysam.view("-h", str(bam)).encode().replace(b"@RG", b"@CO\tM\xfcnchen\n@RG", 1))
        pysam.view(*many_slices, "-T", str(pair.reference), "-o", str(cram), str(sam), catch_stdout=False)
        pysam.index(str(cram))
    assert call(pair, tmp_path / "c.vcf", chunk=9000) == whole


@pytest.mark.parametrize("kind", ["bam", "cram"])
def test_a_panel_is_called_alike_without_walking_between_its_targets(simulated, tmp_path, monkeypatch, kind):
    pair = AlignedPair(tmp_path / f"t.{kind}", tmp_path / f"n.{kind}", simulated.reference)
    for source, panel in (simulated.tumor, pair.tumor), (simulated.normal, pair.normal):
        with (
            pysam.AlignmentFile(str(source)) as reads,
            pysam.AlignmentFile(
                str(panel), f"w{kind[0]}", template=reads, reference_filename=str(pair.reference)
            ) as file,
        ):
            for number, read in enumerate(reads):
                if read.reference_start % 8000 < 2000 or number % 200 == 0:
                    file.write(read)
        pysam.index(str(panel))
    in_one_window = call(pair, tmp_path / "c.vcf", chunk=10**6)
    monkeypatch.setattr(pairs, "WINDOW", 200)
    monkeypatch.setattr(calling, "CHUNK_BASES", 300)
    totals = []
    assert (
        call(pair, tmp_path / "c.vcf", progress=lambda _, done, total: totals.append(total)) == in_one_window
    )
    assert len(records(in_one_window)) > 10 and totals[-1] < 20
    regions, _ = pair.plan()
    assert 2 * len(list(pair.windows(regions, 5))) < len(list(pair.windows(regions)))


def test_regions_choose_among_the_same_candidates(simulated, tmp_path):
    (tmp_path / "r.bed").write_text("simulated\t9000\t12000\nsimulated\t1000\t3000\nsimulated\t2500\t4000\n")
    everywhere = call(simulated, tmp_path / "all.vcf", mutation_rate=100)
    chosen = inside(vcf.read(tmp_path / "all.vcf")[1], read_bed(tmp_path / "r.bed"))
    some = call(simulated, tmp_path / "some.vcf", regions=tmp_path / "r.bed", mutation_rate=100)
    assert chosen.any()
    # The pair's errors are learned from the regions, so all but the probabilities is the same.
    for line, other in zip(records(some), np.array(records(everywhere))[chosen], strict=True):
        assert line.split("\t")[:5] + line.split("\t")[8:] == other.split("\t")[:5] + other.split("\t")[8:]


def test_a_region_with_no_candidates_gives_an_empty_valid_vcf(simulated, tmp_path):
    (tmp_path / "r.bed").write_text("simulated\t200\t201\n")
    summary = genomil.call(**vars(simulated), out=tmp_path / "c.vcf.gz", regions=tmp_path / "r.bed")
    with pysam.VariantFile(str(summary.path)) as file:
        assert summary.candidates == 0 and list(file.fetch("simulated")) == []


def test_five_percent_at_500x_is_found_in_a_tumor_with_few_mutations(sequence, tmp_path):
    change = substitution(sequence, 250)
    pair = example.write_pair(tmp_path, {"c": sequence}, [(500, {"c": [(change, 0.05)]}), (500, {})])
    call(pair, tmp_path / "c.vcf", mutation_rate=3)
    ((position, depth),) = passing(tmp_path / "c.vcf")[["position", "tumor_depth"]].to_numpy()
    assert position == 251 and depth > 500


def test_clonal_doublets_are_separate_records_that_read_joins(tmp_path):
    bases = example.random_sequence(1500, np.random.default_rng(2))
    somatic, inherited = [substitution(bases, 500, 2), substitution(bases, 900)], substitution(bases, 700)
    tumor, normal = [(change, 1) for change in (*somatic, inherited)], [(inherited, 0.5)]
    pair = example.write_pair(tmp_path, {"chr1": bases}, [(77, {"chr1": tumor}), (23, {"chr1": normal})])
    call(pair, tmp_path / "c.vcf", mutation_rate=10)
    assert passing(tmp_path / "c.vcf")["position"].tolist() == [501, 502, 901]
    table = genomil.read(tmp_path / "c.vcf").table
    assert table[["sample", "start", "alt"]].to_numpy().tolist() == [
        ["simulated_tumor", it.position + 1, it.alt] for it in somatic
    ]


def test_dream1_is_called_as_well_as_varscan_calls_it(real, data, tmp_path):
    call(real("dream1"), tmp_path / "c.vcf", regions=data / "reads/dream1/callable.bed")
    known = truth.read_truth(data / "reads/dream1/truth.vcf")
    assert truth.accuracy(passing(tmp_path / "c.vcf"), known).loc["All", "f1"] >= 0.98


def test_a_stopped_run_leaves_no_vcf_and_resumes(simulated, whole, tmp_path, monkeypatch):
    def stop(stage, done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        call(simulated, tmp_path / "c.vcf", chunk=4000, progress=stop)
    assert [path.name for path in tmp_path.iterdir()] == ["c.vcf.partial"]
    worked, work = [], calling._work
    monkeypatch.setattr(calling, "_work", lambda task: worked.append(task) or work(task))
    assert call(simulated, tmp_path / "c.vcf", chunk=4000) == whole
    assert len(worked) == 2 and [path.name for path in tmp_path.iterdir()] == ["c.vcf"]


def test_a_full_disk_leaves_the_earlier_result_alone(simulated, tmp_path, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    out = tmp_path / "c.vcf.gz"
    out.write_text("earlier")
    monkeypatch.setattr(pysam, "tabix_index", full)
    with pytest.raises(OSError, match="No space"):
        call(simulated, out)
    assert out.read_text() == "earlier" and sorted(path.name for path in tmp_path.iterdir()) == [
        "c.vcf.gz",
        "c.vcf.gz.partial",
    ]


def test_two_runs_do_not_write_one_file(simulated, tmp_path):
    with FileLock(tmp_path / "c.vcf.partial" / "lock"), pytest.raises(InputError, match="Another run"):
        call(simulated, tmp_path / "c.vcf")


def test_a_call_loads_no_framework(simulated, tmp_path):
    files = {name: str(path) for name, path in vars(simulated).items()} | {"out": str(tmp_path / "c.vcf")}
    script = f"import sys, genomil; genomil.call(**{files}); assert 'keras' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_short_contigs_are_called_in_the_references_order(sequence, tmp_path):
    names, change = ["chr2", "chr10", "decoy", "chr1"], substitution(sequence, 250)
    tumor = {name: [(change, 0.6)] for name in names}
    pair = example.write_pair(tmp_path, dict.fromkeys(names, sequence), [(25, tumor), (25, {})])
    assert call(pair, tmp_path / "c.vcf") == call(pair, tmp_path / "parts.vcf", chunk=500)
    header, calls = vcf.read(tmp_path / "c.vcf")
    assert calls.query("position == 251")["contig"].tolist() == names and not header.is_human
    assert (
        replace(header, contigs={"chr7": 159345973}).is_human
        and replace(header, contigs={"7": None}).is_human
    )
