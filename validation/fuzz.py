"""Give the parsers spoilt files, and require of each a result or a clear refusal.

    python -m validation.fuzz

The inputs follow from the seed. They are read in another process under a cap on processor time and memory,
so a crash or a hang is a finding too. The caps need Linux.
"""

import json
import multiprocessing
import re
import traceback
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random
from typing import Annotated, NamedTuple

import psutil
import typer

import irtcore
from irt_explorer.lessons.checking import verify
from irt_explorer.lessons.lesson_file import parse_lesson
from irt_explorer.resources import asset
from irtcore.data.coding.storage import coding_from_toml, coding_to_toml
from irtcore.data.files.source import Upload
from irtcore.fitting.fits_as_banks import as_bank
from irtcore.fitting.saving.envelope import sealed
from irtcore.study.archive import MAX_CELLS, from_zip
from irtcore.study.design_file import design_text, parse_design
from irtcore.wording import counted
from validation.mutations import mutate, zipped
from validation.runs import ROOT, RUNS

MAX_SECONDS = 10
MAX_MEMORY = 2 << 30
"""Address space, beyond what the process has before its first input."""
MAX_MESSAGE = 2000
RESULT, REFUSAL = "result", "refusal"

_TESTS = ROOT / "tests"
_FORMATS = _TESTS / "data" / "formats"
_CASES = (
    *("canvas_analysis.csv", "dexter_long.csv", "fixed_width.dat", "key_row.csv", "moodle_two_marks.csv"),
    *("nested_booklets.csv", "pattern_counts.csv", "qualtrics_multiselect.csv", "surveymonkey.csv"),
)
_CODINGS = (
    {"id": "id", "group": "land", "weights": "w", "omitted": [9], "blank": "omitted", "items": ["q*"]},
    {"scales": {"a": ["q1", "q2"], "b": "q[34]"}, "reverse": ["q2"], "kind": "rating", "categories": [0, 1]},
    {
        "key": {"q1": [1], "q2": 0},
        "recode": {"1x": 1, "q3": {"0": 1, "1": 0}},
        "exclude": ["id", "w", "land"],
    },
    {"booklet": "land", "not_reached": "trailing", "order": {"Öst": "q*", "Süd": ["q4", "q3", "q2", "q1"]}},
    {"cluster": "id", "covariates": ["w"], "jackknife": ["land", "q4"], "encoding": "utf-8", "sheet": 1},
    {"replicate_weights": ["w", "id"], "replicate_kind": "fay:0.3", "not_administered": ["NA", 7]},
    {"long": ["id", "land", "q1"], "counts": "id"},
)


class Parser(NamedTuple):
    read: Callable[[bytes], object]
    samples: dict[str, bytes]
    share: int
    """Its number of turns in a round of all the parsers."""


class Case(NamedTuple):
    parser: str
    name: str
    content: bytes


def _table(content: bytes) -> object:
    source = Upload("file", content)
    reading = irtcore.inspect_responses(source)
    named = {"id": "id", "group": "land", "weights": "w"} if "land" in reading.columns.index else {}
    return repr(reading), irtcore.read_responses(source, reading.proposal, **named)


def _coding(content: bytes) -> object:
    coding = coding_from_toml(content)
    return coding_to_toml(coding), irtcore.read_responses(_FORMATS / "answers.csv", coding)


def _archive(content: bytes) -> object:
    results = from_zip(content)
    return results.summary, results.failures, results.status


def _saved_fit(content: bytes) -> object:
    """The checksum would refuse almost every input, so it is renewed wherever the JSON is whole."""
    with suppress(ValueError, RecursionError, AttributeError):
        content = sealed(
            {key: part for key, part in json.loads(content).items() if key != "checksum"}
        ).encode()
    saved = irtcore.load_fit(Upload("fit.json", content))
    return repr(saved), saved.distribution, as_bank(saved, saved.model, 1)


def _files(*paths: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in sorted(paths)}


@cache
def parsers() -> dict[str, Parser]:
    tables = _files(*_FORMATS.iterdir(), *(_TESTS / "cases" / name for name in _CASES))
    tables["answers.zip"] = zipped({"answers.csv": tables["answers.csv"]})
    codings = {
        f"{i}.toml": coding_to_toml(irtcore.Coding(**each)).encode() for i, each in enumerate(_CODINGS)
    }
    folder = _TESTS / "released" / "study"
    stored = {path.relative_to(folder).as_posix(): path.read_bytes() for path in sorted(folder.rglob("*.*"))}
    return {
        "table": Parser(_table, tables, 5),
        "coding": Parser(_coding, codings, 2),
        "design": Parser(
            lambda content: design_text(parse_design(content, "design.toml", most_cells=MAX_CELLS)),
            _files(*asset("studies").glob("*.toml"), folder / "design.toml"),
            1,
        ),
        "lesson": Parser(
            lambda content: verify(parse_lesson(content, "lesson.toml")),
            _files(*asset("lessons").glob("*.toml")),
            1,
        ),
        "fit": Parser(_saved_fit, _files(*(_TESTS / "models" / "saved").glob("*.json")), 1),
        "archive": Parser(_archive, {"study.zip": zipped(stored)}, 1),
    }


def _parser_of(number: int) -> str:
    turns = [name for name, parser in parsers().items() for _ in range(parser.share)]
    return turns[number % len(turns)]


def case(seed: int, number: int) -> Case:
    parser, random = _parser_of(number), Random(f"{seed} {number}")
    name, content = random.choice(list(parsers()[parser].samples.items()))
    return Case(parser, name, mutate(content, name, random))


def judge(read: Callable[[bytes], object], content: bytes) -> str:
    """Return RESULT, REFUSAL, or what went wrong and where."""
    try:
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            read(content)
    except (irtcore.DataError, irtcore.ModelError) as error:
        if isinstance(error.__cause__, MemoryError):
            return "over the cap on memory"
        if len(str(error)) <= MAX_MESSAGE and re.search(r"\w \w", str(error)):
            return REFUSAL
        return f"an unreadable refusal in {_place(error)}"
    except BaseException as error:  # A panic in a library's Rust code is no Exception.
        return f"{type(error).__name__} in {_place(error)}"
    return RESULT


def _place(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).is_relative_to(ROOT)][-1]
    return f"{Path(own.filename).name}, line {own.lineno}"


def _work(connection: Connection, seed: int, numbers: Sequence[int]) -> None:
    import resource
    import signal

    parsers()
    cap = psutil.Process().memory_info().vms + MAX_MEMORY
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    connection.send("ready")
    for number in numbers:
        spoilt = case(seed, number)
        signal.setitimer(
            signal.ITIMER_PROF, MAX_SECONDS
        )  # Its signal ends the process, in compiled code too.
        connection.send(judge(parsers()[spoilt.parser].read, spoilt.content))
    for reader in multiprocessing.active_children():  # Otherwise it would stay until it has been idle.
        reader.terminate()


def outcomes(seed: int, numbers: Sequence[int]) -> Iterator[tuple[int, str]]:
    """Yield each input's number and outcome, and go on in a new process if one dies."""
    context = multiprocessing.get_context("spawn")
    while numbers:
        receiver, sender = context.Pipe(duplex=False)
        worker = context.Process(target=_work, args=(sender, seed, numbers))
        worker.start()
        sender.close()
        receiver.recv()
        ended = False
        while numbers and not ended:
            if not receiver.poll(20 * MAX_SECONDS):  # It waits for something, and so uses no processor time.
                worker.kill()
            try:
                outcome = receiver.recv()
            except EOFError:
                worker.join()
                outcome, ended = f"the process ended with the code {worker.exitcode}", True
            yield numbers[0], outcome
            numbers = numbers[1:]
        worker.join()


def main(
    inputs: Annotated[int, typer.Option(min=1, help="How many spoilt files to read.")] = 20_000,
    seed: int = 1,
    workers: Annotated[int, typer.Option(min=1)] = 2,
) -> None:
    def tally(numbers: range) -> Counter[tuple[str, str]]:
        counts: Counter[tuple[str, str]] = Counter()
        for number, outcome in outcomes(seed, numbers):
            if outcome not in (RESULT, REFUSAL):
                spoilt = case(seed, number)
                path = RUNS / "fuzz" / f"{seed}-{number}-{spoilt.parser}-{spoilt.name}"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(spoilt.content)
                print(f"{path.relative_to(ROOT)}: {outcome}", flush=True)
                outcome = "fault"
            counts[_parser_of(number), outcome] += 1
        return counts

    shares = [range(inputs * i // workers, inputs * (i + 1) // workers) for i in range(workers)]
    with ThreadPoolExecutor(workers) as threads:
        counts = sum(threads.map(tally, shares), Counter[tuple[str, str]]())
    for name in parsers():
        print(f"{name}:", ", ".join(counted(counts[name, kind], kind) for kind in (RESULT, REFUSAL, "fault")))
    raise typer.Exit(int(any(kind == "fault" for _, kind in counts)))


if __name__ == "__main__":
    typer.run(main)
