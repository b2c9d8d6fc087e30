"""`genomil read`"""

import sys
from typing import Annotated

import typer

from genomil.commands.options import Build, Files, Reference
from genomil.errors import InputError

Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column", metavar="FIELD=NAME", help="The file's column for a field, such as start=Locus."
    ),
]
Join = Annotated[
    bool, typer.Option("--join", help="The files are parts of one sample, such as SNVs and indels.")
]
Tumor = Annotated[list[str] | None, typer.Option(metavar="NAME", help="The tumor's column in a VCF.")]
Annotate = Annotated[bool, typer.Option("--annotate", help="Add each mutation's gene, codon and bin.")]


def column_mapping(pairs: list[str] | None) -> dict[str, str]:
    if bad := [pair for pair in pairs or () if "=" not in pair]:
        raise InputError(f"--column takes FIELD=NAME, such as start=Locus, not {bad[0]}.")
    return dict(pair.split("=", 1) for pair in pairs or ())


def read(
    files: Files,
    reference: Reference = None,
    build: Build = None,
    column: Columns = None,
    join: Join = False,
    tumor: Tumor = None,
    annotate: Annotate = False,
) -> None:
    """Print the mutations as one normalized table, and what became of each file's rows."""
    import pandas as pd

    from genomil import mutations
    from genomil.mutations.cohort import summarize
    from genomil.sheets import write_tsv

    columns = column_mapping(column)
    parts = mutations.read_in_parts(
        files, build=build, reference=reference, columns=columns, join=join, tumor=tumor
    )
    accounts: list[pd.DataFrame] = []
    notes: list[str] = []
    for part in parts:
        cohort = mutations.annotate(part) if annotate else part
        write_tsv(cohort.table, sys.stdout.buffer, header=not accounts)
        accounts.append(cohort.account)
        notes += cohort.notes
    sys.stdout.flush()
    print(*summarize(pd.concat(accounts)), *dict.fromkeys(notes), sep="\n", file=sys.stderr)
