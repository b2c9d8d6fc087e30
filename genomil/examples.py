"""The simulated example tumors, and the shipped models' results for them, which open with no model loaded.

`python -m scripts.make_examples` draws the tumors and stores the results.
"""

import dataclasses
import io
import json
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genomil.core.output import atomic_write
from genomil.core.paths import ASSETS
from genomil.mil.calibration import Band
from genomil.mutations import Cohort, annotate, read
from genomil.scoring.predictions import Explanation
from genomil.scoring.verdict import Verdict

FOLDER = ASSETS / "examples"
NAMES = {
    "lung": "Simulated smoker's lung tumor",
    "melanoma": "Simulated melanoma",
    "glioma": "Simulated IDH-mutant glioma",
    "msi": "Simulated MSI-H colon tumor",
    "panel": "Simulated gene panel (colon)",
    "unclear": "Simulated tumor with few clues",
}
"""Each file's sample."""
STEMS = {sample: stem for stem, sample in NAMES.items()}
_RECORDS = {kind.__name__: kind for kind in (Explanation, Verdict, Band)}


def maf(stem: str) -> Path:
    return FOLDER / f"{stem}.maf"


@cache
def tumor(sample: str) -> Cohort:
    return annotate(read(maf(STEMS[sample])))


@cache
def cohort() -> Cohort:
    return annotate(read([maf(stem) for stem in NAMES]))


def _pack(value: Any, archive: zipfile.ZipFile) -> Any:
    """JSON for `value`, as `{kind: content}` unless it is plain. Tables and arrays go in files beside it."""
    if isinstance(value, pd.DataFrame | np.ndarray):
        name, buffer = str(len(archive.filelist)), io.BytesIO()
        if isinstance(value, np.ndarray):
            # Each fold's evidence is the bulk, and three digits of it are enough.
            np.save(buffer, value.astype(np.float16).astype(value.dtype), allow_pickle=False)
        else:
            categories = value.select_dtypes("category")
            value.astype(dict.fromkeys(categories, "str")).to_parquet(
                buffer, compression=None, use_dictionary=False
            )
        # A bare ZipInfo has a fixed date, so the same results make the same file.
        archive.writestr(zipfile.ZipInfo(name), buffer.getvalue(), zipfile.ZIP_DEFLATED)
        return {type(value).__name__: name}
    if isinstance(value, pd.Series | dict):
        return {type(value).__name__: {key: _pack(part, archive) for key, part in value.items()}}
    if isinstance(value, Band) or dataclasses.is_dataclass(value):
        return {type(value).__name__: {key: _pack(part, archive) for key, part in vars(value).items()}}
    return value.item() if isinstance(value, np.generic) else value


def _unpack(packed: Any, archive: zipfile.ZipFile) -> Any:
    if not isinstance(packed, dict):
        return packed
    ((kind, content),) = packed.items()
    if isinstance(content, str):
        buffer = io.BytesIO(archive.read(content))
        return pd.read_parquet(buffer) if kind == "DataFrame" else np.load(buffer, allow_pickle=False)
    parts = {key: _unpack(part, archive) for key, part in content.items()}
    return _RECORDS[kind](**parts) if kind in _RECORDS else pd.Series(parts) if kind == "Series" else parts


def _results(sample: str) -> Path:
    return FOLDER / f"{STEMS[sample]}.results.zip"


def store(explanation: Explanation) -> None:
    with atomic_write(_results(explanation.sample)) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(zipfile.ZipInfo("index.json"), json.dumps(_pack(explanation, archive)))


@cache
def stored(sample: str) -> Explanation:
    with zipfile.ZipFile(_results(sample)) as archive:
        return _unpack(json.loads(archive.read("index.json")), archive)
