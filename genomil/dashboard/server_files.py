"""Large files on the server. A visitor chooses from a list, and never types a path."""

import os
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import streamlit as st

from genomil.dashboard import settings

REFERENCES = (".fa", ".fasta", ".fna", ".fa.gz", ".fasta.gz", ".fna.gz", ".2bit")
MOST_FILES = 20_000


def _walk(root: Path) -> Iterator[str]:
    models = settings.models_dir()
    for folder, below, names in os.walk(root):
        below[:] = sorted(name for name in below if name[0] != "." and Path(folder, name) != models)
        yield from (f"{folder}{os.sep}{name}" for name in sorted(names) if name[0] != ".")


def listing(endings: Sequence[str]) -> dict[str, Path]:
    """Files with these endings, by their name within a readable folder. A link that leads out is left out."""
    roots = settings.readable_dirs() if settings.allowed("paths") else []
    found = {}
    for root in roots:
        for name in islice(_walk(root), MOST_FILES):
            if name.lower().endswith(tuple(endings)):
                path = Path(name)
                if path.is_file() and any(path.resolve().is_relative_to(other) for other in roots):
                    found[str(path if len(roots) > 1 else path.relative_to(root))] = path
    return found


def pick(label: str, endings: Sequence[str], *, key: str, help: str | None = None) -> Path | None:
    """A box of the server's files with these lower-case endings. None until one is chosen."""
    files = listing(endings)
    hint = "Choose a file" if files else "None in the data folder"
    name = st.selectbox(
        label,
        files,
        index=None,
        key=key,
        help=help,
        placeholder=hint if settings.allowed("paths") else "Off on this server",
        disabled=not files,
        persist_state="session",
    )
    return files.get(name or "")
