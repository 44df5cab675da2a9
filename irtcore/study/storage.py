"""A study's folder, on disk or in memory.

study.json      the folder's format, the package's version, and the design that the results belong to
design.toml     the same design, to run or edit
results/A-B.parquet     the fits of samples A to B − 1
summary.csv, failures.csv
"""

import json
import math
import os
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

import pandas as pd

from irtcore.errors import DataError
from irtcore.study.design import Study
from irtcore.study.design_file import design_text, from_table, parse_design, to_table
from irtcore.study.parts import PART, decode_apart, decode_part, part_name, sample_numbers
from irtcore.writing import write_all

FORMAT = 1
MANIFEST = "study.json"
DESIGN = "design.toml"
SUMMARY = "summary.csv"
FAILURES = "failures.csv"


class Files(Protocol):
    def __iter__(self) -> Iterator[str]: ...
    def __getitem__(self, name: str, /) -> bytes: ...
    def __setitem__(self, name: str, content: bytes, /) -> None: ...


class Directory:
    """The files of a folder on disk. Each appears whole or not at all, even if the machine stops."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)

    def __iter__(self) -> Iterator[str]:
        for pattern in ("*", "results/*"):
            files = filter(Path.is_file, self.path.glob(pattern))
            yield from (file.relative_to(self.path).as_posix() for file in files)

    def __getitem__(self, name: str) -> bytes:
        return (self.path / name).read_bytes()

    def __setitem__(self, name: str, content: bytes) -> None:
        write_all({self.path / name: content})


class StudyFolder:
    """One study's design and results. With no files given, it is kept in memory."""

    def __init__(self, files: Files | None = None) -> None:
        self.files: Files = {} if files is None else files

    def study(self, most_cells: float = math.inf) -> Study:
        """Return the study that the folder holds."""
        return from_table(self._manifest()["design"], stored=True, most_cells=most_cells)

    def check(self, study: Study) -> None:
        """Refuse a study whose results could not be mixed with what the folder holds."""
        names = set(self.files)
        if MANIFEST not in names:
            for name in sorted(names & {DESIGN, SUMMARY, FAILURES} | set(filter(PART.fullmatch, names))):
                raise DataError(f"The folder holds {name}, but no study. Choose a new or empty folder.")
            return
        stored, asked = to_table(self.study()), to_table(study)
        differing = [key for key in {**stored, **asked} if stored.get(key) != asked.get(key)]
        if "factors" not in differing and _factor_order(stored) != _factor_order(asked):
            differing.append("order of factors")
        if differing := [key for key in differing if key != "replications"]:
            raise DataError(
                f"The folder holds a different study, which differs in: {', '.join(differing)}. "
                "Only the number of replications may change. Choose another folder."
            )

    def check_parts(self, study: Study, most_columns: float = math.inf) -> None:
        """Refuse damaged files of results, before this process opens any of them."""
        spans = list(self._spans(study))
        stored = self.study() if spans else study  # It holds none of the user's code.
        columns: set[str] = set()
        for name, held, _ in spans:
            columns.update(decode_apart(self.files[name], stored, held).columns)
            if len(columns) > most_columns:
                raise DataError(
                    f"The study has over {most_columns} measures. Unpack it and use the command line."
                )

    @property
    def package_version(self) -> str | None:
        """The version that last added to the folder, if any has."""
        return self._manifest()["package_version"] if MANIFEST in set(self.files) else None

    def claim(self, study: Study) -> None:
        """Record a study that has passed `check`."""
        manifest = {"format": FORMAT, "package_version": version("irt-explorer"), "design": to_table(study)}
        self.files[MANIFEST] = json.dumps(manifest, indent=1).encode()
        if DESIGN not in set(self.files) or _differs(self.files[DESIGN], study):
            self.files[DESIGN] = design_text(study).encode()

    def add(self, samples: range, part: bytes) -> None:
        self.files[part_name(samples)] = part

    def gaps(self, study: Study) -> list[range]:
        """Return the samples still to be run."""
        gaps, reached = [], 0
        for _, _, new in self._spans(study):
            gaps.append(range(reached, new.start))
            reached = new.stop
        return [gap for gap in (*gaps, range(reached, study.n_samples)) if gap]

    def parts(self, study: Study) -> Iterator[pd.DataFrame]:
        """Yield the fits in the order of their samples, a file at a time."""
        for name, held, new in self._spans(study):
            part = decode_part(self.files[name], study, held)
            if new != held:
                number = sample_numbers(part, study)
                part = part[(number >= new.start) & (number < new.stop)]
            yield part

    def _spans(self, study: Study) -> Iterator[tuple[str, range, range]]:
        """Yield each file with the samples that it holds, and those of them that count.

        Two runs at once may both store a sample, and the folder may hold more replications than asked for.
        """
        reached = 0
        for name in sorted(self.files):
            if found := PART.fullmatch(name):
                held = range(int(found[1]), int(found[2]))
                if new := range(max(held.start, reached), min(held.stop, study.n_samples)):
                    reached = new.stop
                    yield name, held, new

    def _manifest(self) -> dict[str, Any]:
        if MANIFEST not in set(self.files):
            raise DataError(f"This is not a study's folder: it has no {MANIFEST}.")
        damaged = DataError(
            f"The study's {MANIFEST} is damaged. Restore it, or run the study in a new folder."
        )
        try:
            manifest = json.loads(self.files[MANIFEST])
            found = manifest["format"]
        except (ValueError, KeyError, TypeError, RecursionError):
            raise damaged from None
        if found != FORMAT:
            raise DataError(
                f"The study's folder has format {str(found)[:20]}, and this version reads {FORMAT}."
            )
        if not (
            isinstance(manifest.get("design"), dict) and isinstance(manifest.get("package_version"), str)
        ):
            raise damaged
        return manifest


def _factor_order(table: dict[str, Any]) -> list[tuple[str, list[Any]]]:
    return [(name, list(levels)) for name, levels in table.get("factors", {}).items()]


def _differs(text: bytes, study: Study) -> bool:
    """Say whether a design file needs rewriting. One that the user has edited and run keeps its comments."""
    try:
        return to_table(parse_design(text, DESIGN)) != to_table(study)
    except ValueError:
        return True
