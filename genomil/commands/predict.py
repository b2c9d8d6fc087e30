from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import genomil
from genomil.commands import options
from genomil.commands.read import Columns, Join, Tumor, column_mapping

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
    say = partial(typer.echo, err=True)
    table = genomil.predict(
        files,
        out=out,
        evidence=evidence,
        workers=workers,
        scheduler=scheduler,
        say=say,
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
    shown = [
        name for name in ("sample", "call", "probability", "confident", "value", "msi_call") if name in table
    ]
    typer.echo(table[shown].to_string(index=False, max_rows=SHOWN, float_format="{:.3f}".format))
    for warning, count in table["warnings"][table["warnings"] != ""].value_counts().items():
        say(f"{count:,} of {len(table):,} tumors: {warning}")
    if scheduler is None and (workers or 1) == 1:
        from genomil.backend import device

        say(f"Scored on the {device()}.")
    say(f"Wrote {out / 'predictions.tsv'}. For research, not diagnosis.")
