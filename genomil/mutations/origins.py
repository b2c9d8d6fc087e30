"""What the files say of each tumor, as `Cohort.origins`."""

from typing import Any

import numpy as np
import pandas as pd

from genomil.core.errors import InputError, listing
from genomil.core.notes import Note
from genomil.genome import BUILDS
from genomil.io.event_rows import ASSAYED, SEGMENTS, EventRows
from genomil.mutations.parsed_file import ParsedFile

_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(["germline", "tumor_only"], False),
    "stated": "",
    **dict.fromkeys(["has_mutations", *ASSAYED, "typed", "unfiltered"], False),
    **dict.fromkeys(["segments_build", "assay", "sex", "lab_msi"], ""),
    "lab_tmb": np.nan,
}
_SIGNS = {
    "germline": "a person's own variants, not a tumor's mutations",
    "tumor_only": "calls made with no matched normal",
}
_FEW = 5


def _said(value: object) -> bool:
    return value is not False and value != "" and not pd.isna(value)  # type: ignore[call-overload]


def collect_origins(
    files: list[ParsedFile], names: list[list[str]], events: list[EventRows], given: str
) -> pd.DataFrame:
    """`names` are each file's final ones. Of a tumor's several files, the first to say a thing counts."""
    tumors: dict[str, dict[str, Any]] = {}
    for parsed, own in zip(files, names, strict=True):
        said = {name: values for name, values in parsed.origins.items() if name in _DEFAULTS}
        for name, *values in zip(own, *said.values(), strict=True):
            facts = {fact: value for fact, value in zip(said, values, strict=True) if _said(value)}
            before = tumors.get(name, {"files": ()})
            if len({it["stated"] for it in (before, facts) if "stated" in it}) > 1:
                genomes = f"{before['file']} is on {before['stated']}, {parsed.file} is on {facts['stated']}"
                raise InputError(f"Files on different genomes cannot be joined: {genomes}.")
            both = (*before["files"], parsed.file)
            typed = facts.get("typed", False) and before.get("typed", True)
            ours = {"files": both, "file": ", ".join(both), "has_mutations": True, "typed": typed}
            tumors[name] = facts | before | ours
    for it in events:
        facts = dict.fromkeys(it.assayed, True) | (
            {"segments_build": it.stated_build} if SEGMENTS in it.assayed else {}
        )
        for name in it.samples:
            before = tumors.get(name, {"files": (), "file": it.file})
            tumors[name] = before | facts | {"files": tuple(dict.fromkeys([*before["files"], it.file]))}

    def column(name: str, default: Any = "") -> Any:
        values = [facts.get(name, default) for facts in tumors.values()]
        return pd.array(values, "str") if isinstance(default, str) else np.array(values, type(default))

    columns = {name: column(name, default) for name, default in _DEFAULTS.items()}
    builds = [build if build in BUILDS else given for build in columns["stated"].tolist()]
    index = pd.Index(list(tumors), dtype="str", name="sample")
    own_files = pd.Series([facts["files"] for facts in tumors.values()], index, object)
    first = {"file": column("file"), "build": pd.array(builds, "str")}
    return pd.DataFrame(first | columns | {"given": column("given", given), "files": own_files}, index)


def sign_notes(origins: pd.DataFrame) -> list[Note]:
    notes = []
    for sign, what in _SIGNS.items():
        marked = origins.index[origins[sign]].tolist()
        if len(marked) > _FEW:
            notes.append(Note(f"{len(marked):,} samples look like {what}.", sign))
        else:
            notes += [Note(f"{listing([name])} looks like {what}.", sign, sample=name) for name in marked]
    return notes
