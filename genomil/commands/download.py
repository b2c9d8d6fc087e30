"""`genomil download`"""

from pathlib import Path
from typing import Annotated

import typer


def download(
    what: Annotated[str, typer.Argument(help="GRCh37, GRCh38 or mc3: about 0.8 GB each.")],
    out: Annotated[Path, typer.Option(help="The folder to keep the files in.")] = Path(),
    mirror: Annotated[str | None, typer.Option(metavar="URL", help="Fetch the same files from here.")] = None,
) -> None:
    """Download a reference genome, or the public TCGA mutations with their labels."""
    from genomil import downloads
    from genomil.core.progress import bars

    with bars() as progress:
        paths = downloads.download(what, out=out, mirror=mirror, progress=progress)
    print(*paths, sep="\n")
