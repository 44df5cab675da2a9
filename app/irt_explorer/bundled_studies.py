"""The study designs that come with the product."""

from dataclasses import dataclass
from pathlib import Path

from irt_explorer.resources import asset


@dataclass(frozen=True)
class BundledStudy:
    path: Path
    title: str
    summary: str


def bundled_studies() -> dict[str, BundledStudy]:
    """Return the designs by name. Each file begins with two comments: its title, and what it shows."""
    found = {}
    for path in sorted(asset("studies").glob("*.toml"), key=lambda path: path.stem):
        title, summary = (
            line.removeprefix("# ") for line in path.read_text(encoding="utf-8").splitlines()[:2]
        )
        found[path.stem] = BundledStudy(path, title, summary)
    return found
