"""Where the bundled files are."""

from functools import cache
from pathlib import Path


def asset(*parts: str) -> Path:
    """Return the path of a bundled file: inside the package when installed, beside `app/` in a checkout."""
    package = Path(__file__).resolve().parent
    installed = package / "assets"
    return (installed if installed.is_dir() else package.parents[1] / "assets").joinpath(*parts)


@cache
def stylesheet(*names: str) -> str:
    """Return the text of some files of `assets/web`."""
    return "\n".join(asset("web", name).read_text(encoding="utf-8") for name in names)
