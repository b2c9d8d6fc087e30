"""`genomil read`"""

import sys
from itertools import chain, islice
from typing import Annotated

import typer

from genomil.commands.options import Build, Columns, Files, Join, Reference, Tumor, advised, column_mapping
from genomil.core.notes import Note

Annotate = Annotated[bool, typer.Option("--annotate", help="Add each mutation's gene, codon and bin.")]


def read(
    files: Files,
    reference: Reference = None,
    build: Build = None,
    column: Columns = None,
    join: Join = False,
    tumor: Tumor = None,
    annotate: Annotate = False,
) -> None:
    """Print the alterations as one normalized table, and what became of each file's rows."""
    import pandas as pd

    from genomil import mutations
    from genomil.io.tsv import write_tsv
    from genomil.mutations.cohort import summarize

    columns = column_mapping(column)
    parts = mutations.read_in_parts(
        files, build=build, reference=reference, columns=columns, join=join, tumor=tumor
    )
    first = list(islice(parts, 2))
    # A later part may have events, unless all come from one file.
    wide = len(first[0].events) > 0 or (len(first) > 1 and len(files) > 1)
    accounts: list[pd.DataFrame] = []
    notes: list[Note] = []
    for part in chain((first.pop(0) for _ in range(len(first))), parts):
        cohort = mutations.annotate(part) if annotate else part
        write_tsv(cohort.alterations if wide else cohort.table, sys.stdout.buffer, header=not accounts)
        accounts.append(cohort.account)
        notes += cohort.notes
    sys.stdout.flush()
    print(*summarize(pd.concat(accounts)), *map(advised, dict.fromkeys(notes)), sep="\n", file=sys.stderr)
