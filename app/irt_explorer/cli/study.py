"""The command that runs a Monte Carlo study."""

import dataclasses
from pathlib import Path
from typing import Annotated

import typer

import irtcore
from irt_explorer.bundled_studies import bundled_studies

_DESIGN_HELP = f"A TOML file, or a bundled design: {', '.join(bundled_studies())}."


def study(
    design: Annotated[str, typer.Argument(help=_DESIGN_HELP, show_default=False)],
    out: Annotated[Path, typer.Option(help="The study's folder. Running again resumes or extends it.")],
    workers: Annotated[
        int | None, typer.Option(min=1, help="Worker processes; one for each core by default.")
    ] = None,
    scheduler: Annotated[str | None, typer.Option(help="Run on the Dask scheduler at this address.")] = None,
    replications: Annotated[int | None, typer.Option(min=1, help="Instead of the design's number.")] = None,
) -> None:
    """Run a Monte Carlo study, and leave its summary in OUT/summary.csv."""
    from irt_explorer.cli.progress_bar import ProgressBar
    from irtcore.study.storage import FAILURES, MANIFEST, SUMMARY

    planned = irtcore.read_design(_design_file(design))
    if replications is not None:
        planned = dataclasses.replace(planned, replications=replications)
    try:
        with ProgressBar() as bar:
            results = irtcore.run_study(planned, out, workers=workers, scheduler=scheduler, progress=bar.show)
    except KeyboardInterrupt:
        if (out / MANIFEST).exists():
            irtcore.read_study(out).write_tables()
        typer.echo("Stopped. The results so far are kept, and the same command goes on from here.", err=True)
        raise typer.Exit(130) from None
    typer.echo(f"{results}\n\nThe summary by condition is in {out / SUMMARY}.")
    if len(results.failures):
        first = results.failures["message"].iloc[0]
        typer.echo(
            f"Fits that went wrong are in {out / FAILURES}, with their seeds. The first: {first}", err=True
        )
    if (results.summary["n_failed"] == results.summary["n_fits"]).all():
        raise typer.Exit(1)


def _design_file(design: str) -> Path:
    bundled = bundled_studies()
    if Path(design).is_file():
        return Path(design)
    if design in bundled:
        return bundled[design].path
    raise irtcore.DataError(f"There is no file {design}. The bundled designs are {', '.join(bundled)}.")
