from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import genomil
from genomil.commands import options

SHOWN = 10


@options.with_scoring
def predict(
    files: options.Files,
    out: Annotated[Path, typer.Option(help="The folder for predictions.tsv.")],
    evidence: Annotated[bool, typer.Option("--evidence", help="Write evidence.tsv too.")] = False,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    **scoring: Any,
) -> None:
    """Call each tumor's type and MSI status."""
    say = partial(typer.echo, err=True)
    table = genomil.predict(
        files, out=out, evidence=evidence, workers=workers, scheduler=scheduler, say=say, **scoring
    )
    shown = [
        name for name in ("sample", "call", "probability", "confident", "value", "msi_call") if name in table
    ]
    typer.echo(table[shown].to_string(index=False, max_rows=SHOWN, float_format="{:.3f}".format))
    for warning, count in table["warnings"][table["warnings"] != ""].value_counts().items():
        say(f"{count:,} of {len(table):,} tumors: {warning}")
    if scheduler is None and (workers or 1) == 1:
        from genomil.core.arrays import device

        say(f"Scored on the {device()}.")
    say(f"Wrote {out / 'predictions.tsv'}. For research, not diagnosis.")
