"""The folder that `predict` writes: its tables, a summary for MultiQC, and the record of the run."""

import hashlib
import json
import platform
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from genomil.core.notes import Note
from genomil.core.output import atomic_write, resumable
from genomil.io.tsv import write_tsv
from genomil.mutations import Cohort
from genomil.scoring.predictions import brief

Tables = dict[str, pd.DataFrame]
"""By the stem of their file."""

_MULTIQC_HEADER = b"""\
# id: 'genomil'
# section_name: 'genomil'
# description: 'Tumor type and microsatellite instability. For research, not diagnosis.'
# format: 'tsv'
# plot_type: 'table'
"""


@dataclass
class RunRecord:
    """What it takes to repeat a run. Reading fills in the files as it goes."""

    models: dict[str, dict[str, str]]
    options: dict[str, Any]
    inputs: dict[str, str] = field(default_factory=dict)
    """Each file's SHA-256."""
    notes: list[Note] = field(default_factory=list)

    def settings(self) -> dict[str, Any]:
        versions = {name: version(name) for name in ("genomil", "numpy", "pandas")}
        versions["python"] = platform.python_version()
        return {"versions": versions, "models": self.models, "options": self.options}

    def json(self, predictions: pd.DataFrame) -> str:
        codes = predictions["warning_codes"].str.split(",").explode()
        record = self.settings() | {
            "inputs": [{"file": file, "sha256": digest} for file, digest in self.inputs.items()],
            "skipped": [note.file for note in self.notes if note.code == "unreadable"],
            "tumors": len(predictions),
            "warnings": codes[codes != ""].value_counts().to_dict(),
            "notes": [
                {"code": note.code, "file": note.file, "sample": note.sample, "text": note}
                for note in self.notes
            ],
        }
        return json.dumps(record, indent=2) + "\n"


def _digest(*frames: pd.DataFrame) -> str:
    digest = hashlib.sha256()
    for frame in frames:
        digest.update(repr(list(frame.columns)).encode())
        digest.update(pd.util.hash_pandas_object(frame).to_numpy().tobytes())
    return digest.hexdigest()


def write_results(
    out: Path,
    parts: Iterator[Cohort],
    score_parts: Callable[[Iterator[Cohort]], Iterator[Tables]],
    record: RunRecord,
) -> pd.DataFrame:
    """Finished parts wait in a scratch folder, where the next run finds them if this one is stopped."""
    key = hashlib.sha256(json.dumps(record.settings()).encode()).hexdigest()
    with resumable(out / ".finished-parts", key, writing=out) as scratch:
        folders: list[Path] = []
        waiting: list[Path] = []

        def unfinished() -> Iterator[Cohort]:
            for part in parts:
                folders.append(
                    scratch / _digest(part.table, part.events, part.origins.astype(str), part.account)
                )
                if not folders[-1].exists():
                    waiting.append(folders[-1])
                    yield part

        for tables in score_parts(unfinished()):
            with atomic_write(waiting.pop(0)) as draft:
                draft.mkdir()
                for name, table in tables.items():
                    table.to_parquet(draft / name)
        # Left beside new calls, an earlier run's files would seem to describe them.
        for name in "run.json", "evidence.tsv", "genomil_mqc.tsv":
            (out / name).unlink(missing_ok=True)
        predictions = pd.concat((pd.read_parquet(one / "predictions") for one in folders), ignore_index=True)
        write_tsv(predictions, out / "predictions.tsv")
        if (folders[0] / "evidence").exists():
            with atomic_write(out / "evidence.tsv") as draft, draft.open("wb") as file:
                for place, folder in enumerate(folders):
                    write_tsv(pd.read_parquet(folder / "evidence"), file, header=place == 0)
        with atomic_write(out / "genomil_mqc.tsv") as draft, draft.open("wb") as file:
            file.write(_MULTIQC_HEADER)
            write_tsv(brief(predictions).join(predictions[["mutations", "tmb", "warning_codes"]]), file)
        with atomic_write(out / "run.json") as draft:
            draft.write_text(record.json(predictions), encoding="utf-8")
    return predictions
