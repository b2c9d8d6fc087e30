"""Public files for retraining, fetched only when asked for."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pooch

from genomil.core.errors import InputError
from genomil.core.progress import Progress, silent
from genomil.genome import build_name
from genomil.io.containers import open_sheet
from genomil.io.labels import read_labels
from genomil.io.tsv import write_tsv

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


class _Bar:
    """What pooch expects of a progress bar, reported in kilobytes."""

    def __init__(self, name: str, progress: Progress) -> None:
        self.stage, self.progress, self.done, self.total = f"{name} (kB)", progress, 0, 0

    def update(self, size: int) -> None:
        self.done += size
        total = self.total or self.done
        self.progress(self.stage, -(-min(self.done, total) // 1000), -(-total // 1000))

    def reset(self) -> None:
        """pooch resets a bar only to fill it, and this one never overflows."""

    close = reset


def _fetch(remote: Remote, folder: Path, mirror: str | None, progress: Progress) -> Path:
    url = f"{mirror.rstrip('/')}/{remote.name}" if mirror else remote.url
    path = folder / remote.name
    # pooch would replace it, and it may be the user's own file of that name.
    if path.exists() and remote.md5 and pooch.file_hash(str(path), "md5") != remote.md5:
        raise InputError(f"{path} is there already, and is not the published file. Move it away first.")
    store = pooch.Pooch(folder, "", {remote.name: remote.md5 and f"md5:{remote.md5}"}, {remote.name: url})
    downloader = pooch.HTTPDownloader(progressbar=_Bar(remote.name, progress), chunk_size=2**18)
    pooch.get_logger().setLevel("WARNING")
    try:
        store.fetch(remote.name, downloader=downloader)
    except OSError as error:
        raise InputError(f"{remote.name} could not be downloaded from {url}: {error}") from error
    except ValueError as error:
        raise InputError(
            f"{remote.name} from {url} fails its checksum, and was not kept. Try again."
        ) from error
    return path


def _reference(genome: str, folder: Path, mirror: str | None, progress: Progress) -> Path:
    base, name = _UCSC.format(genome=genome), f"{genome}.2bit"
    with TemporaryDirectory() as scratch:
        sums = _fetch(Remote("md5sum.txt", base + "md5sum.txt"), Path(scratch), mirror, silent)
        listed = [line.split() for line in sums.read_text(errors="replace").splitlines()]
    md5 = next((words[0] for words in listed if words[1:] and Path(words[1].lstrip("*")).name == name), None)
    if md5 is None:
        raise InputError(f"The publisher's md5sum.txt has no checksum for {name}.")
    return _fetch(Remote(name, base + name, md5), folder, mirror, progress)


def _labels(maf: Path, clinical: Path) -> pd.DataFrame:
    barcode = "Tumor_Sample_Barcode"
    with open_sheet(maf.name, maf, lambda cells: int(barcode in cells)) as sheet:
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
    """Fetch `GRCh37`, `GRCh38` or `mc3` into a folder, and give the paths. Whole files are not fetched again.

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
