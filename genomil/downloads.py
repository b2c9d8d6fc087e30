"""Public files for retraining, fetched only when asked for."""

import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import requests

from genomil.core.errors import InputError
from genomil.core.output import resumable
from genomil.core.progress import Progress, silent
from genomil.genome import build_name
from genomil.io.containers import open_table
from genomil.io.labels import read_labels
from genomil.io.tsv import write_tsv

TRIES, PAUSE_SECONDS = 5, 0.5
_PASSING_TROUBLE = {408, 429, 500, 502, 503, 504}
_UCSC = "https://hgdownload.soe.ucsc.edu/goldenPath/{genome}/bigZips/"
_GENOMES = {"GRCh37": "hg19", "GRCh38": "hg38"}
_GDC = "https://api.gdc.cancer.gov/data/"
_PATIENT_CHARACTERS = 12
_LABELS = {
    "type": "project",
    "gender": "sex",
    "age_at_initial_pathologic_diagnosis": "age",
    "histological_type": "histological_type",
}


@dataclass(frozen=True)
class Remote:
    name: str
    url: str
    md5: str | None = None


# The checksums are those of the PanCancer Atlas manifest.
MC3 = Remote(
    "mc3.v0.2.8.PUBLIC.maf.gz",
    _GDC + "1c8cfe5f-e52d-41ba-94da-f15ea1337efc",
    "639ad8f8386e98dacc22e439188aa8fa",
)
CLINICAL = Remote(
    "TCGA-CDR-SupplementalTableS1.xlsx",
    _GDC + "1b5f413e-a8d1-4d10-92eb-7c4ae739ed81",
    "a4591b2dcee39591f59e5e25a6ce75fa",
)


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "md5").hexdigest()


def _append(url: str, part: Path, progress: Callable[[int, int], None]) -> None:
    """Fetch what `part` still lacks."""
    have = part.stat().st_size if part.exists() else 0
    headers = {"Accept-Encoding": "identity", "Range": f"bytes={have}-"}
    with requests.get(url, headers=headers, stream=True, timeout=30) as response:
        if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE and have:
            return
        response.raise_for_status()
        # A server that knows no ranges sends it all again.
        with part.open("ab" if response.status_code == HTTPStatus.PARTIAL_CONTENT else "wb") as file:
            total = file.tell() + int(response.headers.get("Content-Length", 0))
            for block in response.iter_content(2**18):
                file.write(block)
                progress(-(-file.tell() // 1000), -(-max(total, file.tell()) // 1000))


def _complete(url: str, part: Path, progress: Callable[[int, int], None]) -> None:
    """Try until `TRIES` in a row have brought nothing new."""
    failures, most = 0, 0
    while True:
        try:
            return _append(url, part, progress)
        except requests.RequestException as error:
            size = part.stat().st_size if part.exists() else 0
            failures, most = 1 if size > most else failures + 1, max(size, most)
            refused = error.response is not None and error.response.status_code not in _PASSING_TROUBLE
            if refused or failures == TRIES:
                kept = " Run again to go on from where it stopped." if size else ""
                raise InputError(f"{part.name} could not be downloaded from {url}: {error}.{kept}") from error
            time.sleep(PAUSE_SECONDS * 2**failures)


def _fetch(remote: Remote, folder: Path, mirror: str | None, progress: Progress) -> Path:
    url = f"{mirror.rstrip('/')}/{remote.name}" if mirror else remote.url
    path = folder / remote.name
    if path.exists():
        if _md5(path) != remote.md5:
            raise InputError(f"{path} is there already, and is not the published file. Move it away first.")
        return path
    with resumable(folder / f"{remote.name}.partial", remote.md5 or "unchecked", writing=path) as scratch:
        part = scratch / remote.name
        _complete(url, part, partial(progress, f"{remote.name} (kB)"))
        if remote.md5 and _md5(part) != remote.md5:
            part.unlink()
            raise InputError(f"{remote.name} from {url} fails its checksum, and was not kept. Try again.")
        return part.replace(path)


def _reference(genome: str, folder: Path, mirror: str | None, progress: Progress) -> Path:
    base, name = _UCSC.format(genome=genome), f"{genome}.2bit"
    with TemporaryDirectory() as scratch:
        sums = _fetch(Remote("md5sum.txt", base + "md5sum.txt"), Path(scratch), mirror, silent)
        listed = [line.split() for line in sums.read_text("ascii", errors="replace").splitlines()]
    md5 = next((words[0] for words in listed if words[1:] and Path(words[1].lstrip("*")).name == name), None)
    if md5 is None:
        raise InputError(f"The publisher's md5sum.txt has no checksum for {name}.")
    return _fetch(Remote(name, base + name, md5), folder, mirror, progress)


def _labels(maf: Path, clinical: Path) -> pd.DataFrame:
    barcode = "Tumor_Sample_Barcode"
    with open_table(maf.name, maf, lambda cells: int(barcode in cells)) as sheet:
        place = sheet.columns.index(barcode)
        samples = sheet.load([place])[place].drop_duplicates()
    patients = read_labels(clinical)[["patient", *_LABELS]].rename(columns=_LABELS)
    table = pd.DataFrame({"sample": samples, "patient": samples.str[:_PATIENT_CHARACTERS]}).merge(patients)
    # The ATGC paper counts rectal tumors with the colon's.
    table.insert(2, "tumor_type", table.project.replace("READ", "COAD"))
    return table.assign(sex=table.sex.str.lower())


def download(
    what: str, *, out: str | Path, mirror: str | None = None, progress: Progress = silent
) -> list[Path]:
    """Fetch `GRCh37`, `GRCh38` or `mc3` into a folder, and give the paths. A stopped download resumes.

    A genome is UCSC's 2bit file. `mc3` is the public TCGA MAF, with `mc3_labels.tsv` made from the TCGA
    clinical data resource. `mirror` is the address of a folder with the publishers' files under their names.
    """
    folder = Path(out)
    if what.casefold() == "mc3":
        clinical, maf = (_fetch(remote, folder, mirror, progress) for remote in (CLINICAL, MC3))
        labels = folder / "mc3_labels.tsv"
        if not labels.exists():
            progress(labels.name, 0, 1)
            write_tsv(_labels(maf, clinical), labels)
            progress(labels.name, 1, 1)
        return [maf, labels]
    if build := build_name(what):
        return [_reference(_GENOMES[build], folder, mirror, progress)]
    raise InputError(f"There is no download named {what}. Choose GRCh37, GRCh38 or mc3.")
