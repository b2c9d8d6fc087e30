from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

import genomil
from genomil.commands import options
from genomil.commands.read import Columns, Join, Tumor, column_mapping
from genomil.files import whole

SHOWN = 10


def predict(
    files: options.Files,
    out: Annotated[Path, typer.Option(help="The folder for predictions.tsv.")],
    evidence: Annotated[bool, typer.Option("--evidence", help="Write evidence.tsv too.")] = False,
    model: options.Model = None,
    reference: options.Reference = None,
    build: options.Build = None,
    column: Columns = None,
    join: Join = False,
    tumor: Tumor = None,
    sex: options.Sex = None,
    age: options.Age = None,
    samples: options.Samples = None,
    rule_out: options.RuleOut = None,
    panel: options.Panel = None,
    min_vaf: options.MinVaf = 0,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Call each tumor's type and MSI status."""
    import pandas as pd

    from genomil.scoring.prediction import in_parts
    from genomil.sheets import write_tsv

    scores = genomil.score(
        files,
        model=model,
        reference=reference,
        build=build,
        columns=column_mapping(column),
        join=join,
        tumor=tumor,
        sex=sex,
        age=age,
        samples=samples,
        rule_out=rule_out or (),
        panel=panel,
        min_vaf=min_vaf,
    )
    typer.echo("\n".join(scores.cohort.summary() + scores.cohort.notes), err=True)
    tables = []
    with ExitStack() as stack:
        predictions = stack.enter_context(whole(out / "predictions.tsv"))
        rows = (
            stack.enter_context(stack.enter_context(whole(out / "evidence.tsv")).open("wb"))
            if evidence
            else None
        )
        for table, behind in in_parts(scores, evidence=evidence, workers=workers, scheduler=scheduler):
            if rows is not None:
                write_tsv(behind, rows, header=not tables)
            tables.append(table)
        table = pd.concat(tables, ignore_index=True)
        write_tsv(table, predictions)
    if not evidence:
        # It would explain an earlier run's calls.
        (out / "evidence.tsv").unlink(missing_ok=True)
    shown = [
        name for name in ("sample", "call", "probability", "confident", "value", "msi_call") if name in table
    ]
    typer.echo(table[shown].to_string(index=False, max_rows=SHOWN, float_format="{:.3f}".format))
    for warning, count in table["warnings"][table["warnings"] != ""].value_counts().items():
        typer.echo(f"{count:,} of {len(table):,} tumors: {warning}", err=True)
    typer.echo(f"Wrote {out / 'predictions.tsv'}. For research, not diagnosis.", err=True)
