"""Against a server of the test's own on loopback. Every call names it as the mirror."""

import gzip
import hashlib
import subprocess
import sys
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pandas as pd
import pytest

from genomil import InputError, download, downloads
from genomil.mutations import read, read_labels

GENOME = b"bases" * 100_000


@pytest.fixture
def published(tmp_path):
    folder = tmp_path / "published"
    folder.mkdir()
    (folder / "hg38.2bit").write_bytes(GENOME)
    (folder / "md5sum.txt").write_text(f"0123  hg38.fa.gz\n{hashlib.md5(GENOME).hexdigest()}  hg38.2bit\n")
    return folder


class Flaky(SimpleHTTPRequestHandler):
    """Sends the genome's bytes from where they are asked for, and hangs up early as often as `drops` says."""

    drops, starts = [], []

    def do_GET(self):
        if not self.drops or not self.path.endswith(".2bit"):
            return super().do_GET()
        self.starts.append(start := int(self.headers["Range"].removeprefix("bytes=").rstrip("-")))
        if (size := self.drops.pop(0)) == 0:
            return self.send_error(503)
        self.send_response(206)
        self.send_header("Content-Length", len(GENOME) - start)
        self.end_headers()
        self.wfile.write(GENOME[start : start + size])


@pytest.fixture
def mirror(published, monkeypatch):
    monkeypatch.setattr(downloads, "PAUSE_SECONDS", 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(Flaky, directory=published)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_genome_is_fetched_once_with_progress(mirror, published, tmp_path):
    steps = []
    paths = download("hg38", out=tmp_path / "out", mirror=mirror, progress=lambda *step: steps.append(step))
    assert paths == list((tmp_path / "out").iterdir()) == [tmp_path / "out/hg38.2bit"]
    assert paths[0].read_bytes() == GENOME
    assert (steps[0], steps[-1]) == (("hg38.2bit (kB)", 263, 500), ("hg38.2bit (kB)", 500, 500))
    (published / "hg38.2bit").unlink()
    assert download("GRCh38", out=tmp_path / "out", mirror=mirror) == paths


def test_a_broken_connection_is_retried_and_a_stopped_download_resumes(mirror, tmp_path):
    Flaky.drops[:], Flaky.starts[:] = [2**18, 0, 0, 0, 0, 0, len(GENOME)], []
    with pytest.raises(InputError, match="Run again to go on"):
        download("GRCh38", out=tmp_path / "out", mirror=mirror)
    [path] = download("GRCh38", out=tmp_path / "out", mirror=mirror)
    assert path.read_bytes() == GENOME and list(path.parent.iterdir()) == [path]
    assert Flaky.starts == [0] + 6 * [2**18]


def test_a_bad_download_leaves_nothing(mirror, published, tmp_path):
    (published / "hg38.2bit").write_bytes(GENOME[:-1])
    with pytest.raises(InputError, match="fails its checksum"):
        download("GRCh38", out=tmp_path / "out", mirror=mirror)
    assert not list((tmp_path / "out").iterdir())
    with pytest.raises(InputError, match="no checksum for hg19"):
        download("GRCh37", out=tmp_path / "out", mirror=mirror)
    with pytest.raises(InputError, match=r"could not be downloaded.*404"):
        download("mc3", out=tmp_path / "out", mirror=mirror)
    with pytest.raises(InputError, match="Choose GRCh37, GRCh38 or mc3"):
        download("mm10", out=tmp_path / "out", mirror=mirror)


def test_a_users_own_file_is_never_replaced(mirror, tmp_path):
    (tmp_path / "hg38.2bit").write_text("mine")
    with pytest.raises(InputError, match="Move it away"):
        download("GRCh38", out=tmp_path, mirror=mirror)
    assert (tmp_path / "hg38.2bit").read_text() == "mine"


def test_mc3_comes_with_a_ready_label_table(mirror, published, tmp_path, monkeypatch):
    barcodes = ["TCGA-00-0001-01A", "TCGA-00-0001-06A", "TCGA-00-0002-01A", "TCGA-00-0003-01A"]
    maf = pd.DataFrame(
        {"Chromosome": 1, "Start_Position": 9, "Ref": "A", "Alt": "C", "Tumor_Sample_Barcode": barcodes * 2}
    )
    (published / downloads.MC3.name).write_bytes(gzip.compress(maf.to_csv(sep="\t", index=False).encode()))
    clinical = {
        "bcr_patient_barcode": ["TCGA-00-0001", "TCGA-00-0002"],
        "type": ["READ", "LUAD"],
        "age_at_initial_pathologic_diagnosis": [61, "#N/A"],
        "gender": ["FEMALE", "MALE"],
        "histological_type": ["Rectal Adenocarcinoma", "[Not Available]"],
    }
    with pd.ExcelWriter(published / downloads.CLINICAL.name) as book:
        pd.DataFrame(clinical).to_excel(book, sheet_name="TCGA-CDR")
        pd.DataFrame(clinical).iloc[:, :2].to_excel(book, sheet_name="ExtraEndpoints")
    for name in "MC3", "CLINICAL":
        remote = getattr(downloads, name)
        md5 = hashlib.md5((published / remote.name).read_bytes()).hexdigest()
        monkeypatch.setattr(downloads, name, replace(remote, md5=md5))
    mutations, labels = download("mc3", out=tmp_path / "out", mirror=mirror)
    assert read(mutations).samples == barcodes
    assert read_labels(labels).fillna("").to_numpy().tolist() == [
        [barcodes[0], "TCGA-00-0001", "COAD", "READ", "female", "61", "Rectal Adenocarcinoma"],
        [barcodes[1], "TCGA-00-0001", "COAD", "READ", "female", "61", "Rectal Adenocarcinoma"],
        [barcodes[2], "TCGA-00-0002", "LUAD", "LUAD", "male", "", ""],
    ]


def test_the_command(mirror, tmp_path):
    command = [
        Path(sys.executable).with_name("genomil"),
        "download",
        "GRCh38",
        "--out",
        tmp_path,
        "--mirror",
        mirror,
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout == f"{tmp_path / 'hg38.2bit'}\n"
    assert "500/500" in done.stderr
