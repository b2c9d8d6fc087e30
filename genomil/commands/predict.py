from pathlib import Path
from typing import Annotated, Any

import typer

import genomil
from genomil.commands import options
from genomil.commands.options import say

SHOWN = 10


@options.with_scoring
def predict(
    files: options.Files,
    out: Annotated[Path, typer.Option(help="The folder for predictions.tsv and run.json.")],
    evidence: Annotated[bool, typer.Option("--evidence", help="Write evidence.tsv too.")] = False,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    **scoring: Any,
) -> None:
    """Call each tumor's type and MSI status."""
    from genomil.core.arrays import device, on_device
    from genomil.scoring.predictions import brief
    from genomil.scoring.warnings import tally

    table = genomil.predict(
        files, out=out, evidence=evidence, workers=workers, scheduler=scheduler, say=say, **scoring
    )
    typer.echo(brief(table).to_string(index=False, max_rows=SHOWN, na_rep="", float_format="{:.3f}".format))
    for note in tally(table):
        say(note)
    if scheduler is None and (workers or 1) == 1:
        with on_device(scoring["device"]):
            say(f"Scored on the {device()}.")
    say(f"Wrote {out / 'predictions.tsv'}. For research, not diagnosis.")
