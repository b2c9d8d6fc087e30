import random
import tempfile

import pandas as pd
import pytest

from genomil.io import limits
from genomil.mutations import ColumnsNeeded, annotate, files, read, read_in_parts
from genomil.mutations.cohort import summarize


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def long_file(maf, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 1000)
    rng = random.Random(0)
    rows = [
        f"s{rng.randrange(12)} 1 {rng.randrange(1, 300)} A {rng.choice('CGQ' + 'T' * 20)}" for _ in range(600)
    ]
    path = tmp_path / "long.maf"
    path.write_bytes(maf(*rows, "# a comment").data)
    return path


def test_parts_hold_whole_tumors_and_add_up_to_the_whole(long_file, scratch, mutations):
    whole, parts = read(long_file), list(read_in_parts(long_file, rows=150))
    assert len(parts) == 4
    assert [row for part in parts for row in mutations(part)] == mutations(whole)
    assert sorted(name for part in parts for name in part.samples) == sorted(whole.samples)
    accounts = pd.concat([part.account for part in parts])
    assert accounts.groupby("reason").rows.sum().equals(whole.account.groupby("reason").rows.sum())
    assert summarize(accounts)[0].startswith(f"long.maf: 601 rows read, {len(whole.table)} kept")
    assert not list(scratch.iterdir())


def test_a_short_file_is_one_part(long_file):
    (part,) = read_in_parts(long_file)
    pd.testing.assert_frame_equal(part.table, read(long_file).table)
    pd.testing.assert_frame_equal(part.account, read(long_file).account)


def test_an_upload_never_goes_to_disk(maf, monkeypatch):
    monkeypatch.delattr(tempfile, "TemporaryDirectory")
    assert len(list(read_in_parts(maf("a 1 10 A C", "b 1 10 A C"), rows=1))) == 1


def test_many_files_make_parts_whose_names_never_repeat(maf):
    named = [maf("s 1 10 A C", name=f"{index}.maf") for index in range(3)]
    assert [part.samples for part in read_in_parts(named, rows=2)] == [["s (0.maf)", "s (1.maf)"], ["s"]]
    assert [part.samples for part in read_in_parts(named[:2], rows=1)] == [["s"], ["s (1.maf)"]]
    assert [part.samples for part in read_in_parts(named, rows=1, join=True)] == [["s"]]


def test_files_shared_among_processes_read_and_are_refused_alike(maf, vcf, tmp_path, monkeypatch):
    uploads = [maf(f"s{n % 3} 1 {n + 10} A C", name=f"{n}.maf") for n in range(5)] + [vcf("1 9 A C . .")]
    for upload in uploads:
        (tmp_path / upload.name).write_bytes(upload.data)
    (tmp_path / "ref.fa").write_text(">1\n" + "A" * 50)
    paths, options = [tmp_path / upload.name for upload in uploads], {"reference": tmp_path / "ref.fa"}
    monkeypatch.setattr(files, "MANY_FILES", 2)
    monkeypatch.setattr(files, "BATCH_FILES", 2)
    shared, alone = read(paths, **options), read(uploads, **options)
    pd.testing.assert_frame_equal(shared.table, alone.table)
    assert (shared.samples, shared.notes, shared.digests) == (alone.samples, alone.notes, alone.digests)
    paths[3].write_text("Chromosome\tPosition\n1\t5\n")
    with pytest.raises(ColumnsNeeded) as refusal:
        read(paths)
    assert (refusal.value.file, refusal.value.missing) == ("3.maf", ["ref", "alt"])


def test_threads_and_blocks_change_nothing(long_file, monkeypatch):
    monkeypatch.setattr("genomil.core.threads._LEAST_ROWS", 0)
    threaded = annotate(read(long_file, build="GRCh38")).table
    monkeypatch.undo()
    pd.testing.assert_frame_equal(threaded, annotate(read(long_file, build="GRCh38")).table)
