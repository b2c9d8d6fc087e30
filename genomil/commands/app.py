import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from genomil.core.paths import ROOT


class Power(StrEnum):
    paths = "paths"
    training = "training"
    models = "models"
    none = "none"


def app(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="8501, or the next free one.")] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    data_dir: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="Large files and your models.", show_default="~/genomil-data"),
    ] = None,
    read_dir: Annotated[
        list[Path] | None,
        typer.Option(exists=True, file_okay=False, help="Another folder to read files from. Repeatable."),
    ] = None,
    allow: Annotated[
        list[Power] | None,
        typer.Option(help="What visitors may do: by default all on loopback, and none beyond. Repeatable."),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open a browser, where there is a screen.")] = True,
    device: Annotated[str, typer.Option(help="Where large files are scored: auto, cpu or gpu.")] = "auto",
) -> None:
    """Open the dashboard."""
    from genomil.dashboard import settings

    if data_dir:
        os.environ[settings.DATA_DIR] = str(data_dir)
    if read_dir:
        os.environ[settings.READ_DIRS] = os.pathsep.join(map(str, read_dir))
    if allow:
        os.environ[settings.ALLOW] = ",".join(allow)
    os.environ[settings.DEVICE] = device
    # NumPy's idle threads spin, on the cores that the pages need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from genomil.core.arrays import on_device
    from genomil.dashboard import compat, prewarm

    with on_device(device):
        prewarm.first_page()
    flags = [f"--server.address={host}"]
    if port:
        flags += [f"--server.port={port}"]
    if not browser:
        flags += ["--server.headless=true"]
    if not settings.is_loopback(host):
        typer.echo("Anyone who can reach this address can use the app. Put a login in front.", err=True)
        # With this name given, Streamlit asks no public service for the machine's own.
        flags += [f"--browser.serverAddress={host}"]
    if host != "127.0.0.1" and "STREAMLIT_SERVER_ALLOWED_HOSTS" not in os.environ:
        flags += [f"--server.allowedHosts={host if settings.is_loopback(host) else '*'}"]
    compat.serve(str(ROOT / "app.py"), flags)
