"""Time every feature beside its peers, and write docs/performance.md."""

import argparse
import secrets
import shutil
import tempfile
import time
import traceback
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from benchmarks import document, rows, setting
from benchmarks.fits import Bench
from benchmarks.inputs import REAL_FILES
from benchmarks.peers.pool import Pool
from benchmarks.rows import ROOT
from benchmarks.sections import SECTIONS


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    only = f"run just these of {', '.join(SECTIONS)}; with none, only write the page"
    add("--only", nargs="*", choices=list(SECTIONS), metavar="SECTION", help=only)
    add("--real", type=Path, metavar="FOLDER", help=f"the folder with {', '.join(REAL_FILES)}")
    add(
        "--released",
        type=Path,
        metavar="FOLDER",
        help="a checkout of commit 51cd996, to time beside this one",
    )
    add("--rscript", default="Rscript", metavar="PATH", help="by default the one on PATH")
    add(
        "--seed",
        type=int,
        default=secrets.randbelow(10**6),
        help="of the fresh samples; by default a new one",
    )
    add("--patience", type=float, default=1, metavar="FACTOR", help="multiplies the peers' time limits")
    add("--cpu-time", action="store_true", help="time fits in processor time, for tuning on a busy machine")
    add("--results", type=Path, default=ROOT / "benchmarks" / "results", metavar="FOLDER")
    add("--page", type=Path, default=ROOT / "docs" / "performance.md", metavar="FILE")
    given = parser.parse_args()
    if given.only is None:
        given.only = [
            name for name, s in SECTIONS.items() if s.by_default and (given.real or not s.needs_real)
        ]
    if not given.real and any(SECTIONS[name].needs_real for name in given.only):
        parser.error("The real files do not come with the project. Name their folder with --real.")
    if given.real and (absent := [name for name in REAL_FILES if not (given.real / name).is_file()]):
        parser.error(f"{given.real} lacks {', '.join(absent)}.")
    if given.released and not (given.released / "irtcore").is_dir():
        parser.error(f"{given.released} has no folder irtcore. Name the root of a checkout.")
    if given.patience <= 0:
        parser.error("--patience must be above 0.")
    if given.only and not shutil.which(given.rscript):
        parser.error(
            f"{given.rscript} is not there. Install R with TAM, mirt, sirt and OpenMx, or pass --rscript."
        )
    if given.only and not (find_spec("mirt") and find_spec("theta")):
        parser.error(
            'PyPI mirt or theta-irt is not there. Install them with pip install -e ".[dev,benchmark]".'
        )
    return given


def _measure(given: argparse.Namespace) -> list[str]:
    """Return the sections that failed. One that does keeps its rows so far, and the others still run."""
    facts, failed = setting.describe(given.rscript), []
    if given.cpu_time:
        facts["Clock"] = "processor time for fits and scores"
    if given.patience != 1:
        facts["Patience"] = f"{given.patience:g}"
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Pool(shutil.which(given.rscript), Path(folder), given.cpu_time)) as pool,
    ):
        bench = Bench(pool, given.real, given.seed, given.patience, given.released)
        for name in given.only:
            print(f"\n{SECTIONS[name].title}", flush=True)
            began = time.perf_counter()
            try:
                for row in rows.save(given.results / f"{name}.jsonl", facts, SECTIONS[name].rows(bench)):
                    print(f"  {document.line(row)}", flush=True)
            except Exception:
                traceback.print_exc()
                failed.append(name)
            print(f"Section {name} took {time.perf_counter() - began:.0f} s.", flush=True)
    return failed


def _write_page(results: Path, page: Path) -> None:
    records = {name: rows.load(path) for name in SECTIONS if (path := results / f"{name}.jsonl").exists()}
    if records:
        earlier = page.read_text(encoding="utf-8") if page.exists() else ""
        page.write_text(document.page(records, earlier), encoding="utf-8")
    print(f"\nWrote {page}." if records else f"There are no results in {results} to write a page from.")


def main() -> str | None:
    given = _arguments()
    try:
        failed = _measure(given) if given.only else []
    finally:
        _write_page(given.results, given.page)
    return f"These sections failed: {', '.join(failed)}." if failed else None
