"""A long table as several shorter ones, each of whole tumors."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from genomil.io import limits
from genomil.io.table import RawTable


def _write(path: Path, schema: pa.Schema) -> pa.RecordBatchStreamWriter:
    return pa.ipc.new_stream(str(path), schema, options=pa.ipc.IpcWriteOptions(compression="lz4"))


def _stored(path: Path) -> Iterator[pa.Table]:
    with pa.OSFile(str(path)) as file:
        yield from map(pa.table, pa.ipc.open_stream(file))


def _spill(
    file: str, batches: Iterable[pa.Table], schema: pa.Schema, key: str, rows: int, folder: Path
) -> list[Path]:
    """Files of about `rows` rows each, which take the tumors in the order of their names."""
    sizes: Counter[str] = Counter()
    with _write(folder / "all", schema) as writer:
        for batch in batches:
            counts = pc.value_counts(batch[key])
            sizes.update(dict(zip(*(field.to_pylist() for field in counts.flatten()), strict=True)))
            limits.check(file, len(sizes), limits.TUMORS_PER_FILE, "tumors in a file")
            limits.check(file, max(sizes.values(), default=0), limits.ROWS, "rows of one tumor")
            writer.write_table(batch)
    names = sorted(sizes)
    _, part_of = np.unique((np.cumsum([sizes[name] for name in names]) - 1) // rows, return_inverse=True)
    paths, known = (
        [folder / str(part) for part in range(part_of.max() + 1)],
        pa.array(names, pa.large_string()),
    )
    with ExitStack() as stack:
        writers = [stack.enter_context(_write(path, schema)) for path in paths]
        for batch in _stored(folder / "all"):
            parts = part_of[pc.index_in(batch[key], known).to_numpy()]
            for part in np.unique(parts):
                writers[part].write_table(batch.filter(parts == part))
    return paths


def split(table: RawTable, wanted: list[int], sample: int, rows: int) -> Iterator[RawTable]:
    """A table of more than `rows` rows is sorted into parts in a temporary folder."""
    batches, held = table.batches(wanted), []
    for batch in batches:
        held.append(batch)
        if sum(map(len, held)) > rows:
            break
    else:
        yield replace(table, pieces=lambda _: (held.pop(0) for _ in range(len(held))), clean=True)
        return
    with tempfile.TemporaryDirectory(prefix="genomil-parts-") as folder:
        paths = _spill(table.file, chain(held, batches), held[0].schema, str(sample), rows, Path(folder))
        held.clear()
        for path in paths:
            yield replace(table, pieces=lambda _, path=path: _stored(path), clean=True)  # type: ignore[misc]
            table.skipped = Counter()
