"""The command line. Each command imports what it needs when it runs, so that starting is quick."""

import atexit
import gc
import io
import os
import sys
import threading
from importlib.metadata import version as installed_version
from typing import Annotated

import typer

from irt_explorer.cli import compare, export, lessons, plan, score, serve, study
from irt_explorer.cli.flags import with_flags
from irtcore.errors import DataError, ModelError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(serve.serve)
app.command()(compare.compare)
app.command()(score.score)
app.command()(plan.plan)
app.command()(study.study)
app.command()(lessons.lessons)
app.command()(export.export)


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """See how missing answers and response styles bias a test's results.

    With no command, start the dashboard and open it in the browser.
    """
    if version:
        typer.echo(installed_version("irt-explorer"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        serve.serve()


def _await_queues() -> None:
    """loky does not wait for its queues' threads, and warns of a leak if Python ends before they do."""
    for thread in threading.enumerate():
        if thread.name == "QueueFeederThread":
            thread.join(0.2)


def main() -> None:
    # Arrow's own allocator reserves 1 GB of addresses, which counts against a limit set with ulimit.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # The products are small, and BLAS's own threads would wait for the cores that our threads use.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The imports make many objects and no garbage. The collector would go through them often, and at the end.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    atexit.register(_await_queues)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Redirected on Windows, it has a code page without λ or −.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        # A pattern such as q* names items, so it must not be matched against the folder's files.
        app(prog_name="irt-explorer", windows_expand_args=False)
    except (DataError, ModelError, OSError) as error:
        sys.exit(with_flags(str(error)))
    except MemoryError:
        sys.exit("There is not enough free memory for these data and models.")
