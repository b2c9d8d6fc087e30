from pathlib import Path
from typing import Annotated, Any

import typer

import genomil
from genomil.commands import options
from genomil.core.progress import bars


@options.with_scoring
def report(
    files: options.Files,
    out: Annotated[Path, typer.Option(help="The folder for the reports.")],
    **scoring: Any,
) -> None:
    """Write a printable HTML report for each tumor."""
    with bars() as progress:
        paths = genomil.report(files, out, progress=progress, say=options.say, **scoring)
    typer.echo("\n".join(map(str, paths.values())))
