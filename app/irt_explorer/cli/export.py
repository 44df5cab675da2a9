"""The command that writes the course as static files."""

from pathlib import Path
from typing import Annotated

import typer

from irtcore.errors import DataError


def export(
    folder: Annotated[Path, typer.Argument(file_okay=False, metavar="DIR", help="Where the files go.")],
    lessons: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="A folder of your own lessons.")
    ] = None,
    bundled: Annotated[bool, typer.Option(help="Include the bundled lessons.")] = True,
) -> None:
    """Write the lessons as web pages that need no server and no network, with a handout and an answer key."""
    from dataclasses import replace

    from irt_explorer.cli.outputs import Outputs
    from irt_explorer.cli.progress_bar import ProgressBar
    from irt_explorer.course.site import course_files, file_names
    from irt_explorer.lessons.library import load_library

    library = load_library(lessons)
    if library.mistakes:
        raise DataError("\n".join(library.mistakes))
    library = library if bundled else replace(library, bundled={})
    if not library.lessons:
        raise DataError(
            "Without the bundled lessons there is nothing to export. Add --lessons with a folder."
        )
    outputs = Outputs((), folder)
    outputs.check(folder / name for name in file_names(library))
    with ProgressBar() as bar:
        files = course_files(
            library,
            lambda done, total, title: bar.count(done, total, f"{done:,} of {total:,} pictures: {title}"),
        )
    encoded = {folder / name: text.encode() for name, text in files.items()}
    pages = [path for path in folder.glob("*.html") if b'<script src="course.js"' in path.read_bytes()]
    outputs.write(encoded, stale=[path.name for path in pages])
    size = sum(map(len, encoded.values())) / 1e6
    typer.echo(f"Wrote {len(files)} files, {size:.1f} MB in all. Open {folder / 'index.html'} in a browser.")
