from pathlib import Path
from typing import Annotated

import typer

import genomil
from genomil.commands.options import Scheduler, Workers
from genomil.core.progress import bars


def train(
    recipe: Annotated[Path, typer.Argument(help="A TOML recipe, or the name of a shipped one.")],
    out: Annotated[Path, typer.Option(help="The model folder to write.")],
    data: Annotated[Path | None, typer.Option(help="Where the recipe's relative paths start.")] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Cross-validate a recipe and write a model folder. An interrupted run resumes."""
    with bars() as progress:
        folder = genomil.train(
            recipe, out, data=data, progress=progress, workers=workers, scheduler=scheduler
        )
    typer.echo((folder / "card.md").read_text(encoding="utf-8"))
