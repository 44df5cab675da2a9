"""The command that checks lesson files."""

from pathlib import Path
from typing import Annotated

import typer

from irtcore.errors import DataError


def lessons(
    path: Annotated[
        Path | None,
        typer.Argument(exists=True, help="A lesson file or a folder of them; by default the bundled ones."),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, max=1000, help="How many samples to try each step on.")] = 20,
) -> None:
    """Check lesson files for mistakes, and whether their claims hold in at least 95% of samples."""
    from irt_explorer.lessons.checking import trials
    from irt_explorer.lessons.library import lesson_files, read_lesson
    from irt_explorer.resources import asset
    from irtcore.wording import listing

    path = path or asset("lessons")
    files = lesson_files(path) if path.is_dir() else [path]
    if not files:
        raise DataError(f"{path} holds no file whose name ends in .toml.")
    passed = True
    for file in files:
        try:
            lesson = read_lesson(file)
        except DataError as error:
            typer.echo(str(error), err=True)
            passed = False
            continue
        typer.echo(f"{lesson.file}: {lesson.title}")
        for trial in trials(lesson, range(1, seeds + 1)):
            passed &= trial.passed
            verdict = "" if trial.passed else ", which is too few"
            typer.echo(f"  {trial.key}: right in {trial.n_right} of {seeds} samples{verdict}")
            for fault, where in trial.failures.items():
                typer.echo(f"    seed {listing(where)}: {fault}")
    raise typer.Exit(0 if passed else 1)
