"""The command that starts the dashboard."""

from pathlib import Path
from typing import Annotated

import typer


def serve(
    file: Annotated[
        Path | None,
        typer.Argument(exists=True, dir_okay=False, help="A response file to open on the Your data page."),
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default 5006, or any free port if that is taken.")
    ] = None,
    address: Annotated[
        str, typer.Option(help="0.0.0.0 opens the dashboard to the local network, with no password.")
    ] = "127.0.0.1",
    browser: Annotated[bool, typer.Option(help="Open the dashboard in the browser.")] = True,
    lessons: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="A folder of your own lessons.")
    ] = None,
) -> None:
    """Start the dashboard."""
    from irt_explorer.server import run

    run(file, lessons, address, port, browser, typer.echo)
