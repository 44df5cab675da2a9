"""What a measurement is, and the folder that keeps each section's latest ones."""

import json
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FORMAT = 1


@dataclass(frozen=True)
class Timing:
    """One peer's attempt at a piece of work."""

    peer: str
    seconds: float | None = None
    """None if it failed. If it was stopped, the time that it was given."""
    stopped: bool = False
    loglik: float | None = None
    error: str = ""


@dataclass(frozen=True, kw_only=True)
class Row:
    work: str
    input: str = ""
    seconds: float | None = None
    loglik: float | None = None
    megabytes: float | None = None
    peers: tuple[Timing, ...] = ()
    nearest: str = ""
    """What the peers fitted, if none has the model itself."""
    figure: float | None = None
    """What a target is about, if it is neither the seconds nor the ratio to a peer."""
    note: str = ""
    targets: tuple[str, ...] = ()
    """The keys of those that it is held against."""

    def fastest(self, peer: str | None = None) -> Timing | None:
        """Return the least time of all peers, or of one. It is a lower bound if that peer was stopped."""
        timed = [one for one in self.peers if one.seconds is not None and peer in (None, one.peer)]
        return min(timed, key=lambda one: (one.seconds, one.stopped), default=None)


@dataclass(frozen=True)
class Record:
    """One run of one section."""

    setting: dict[str, str]
    rows: list[Row] = field(default_factory=list)
    seconds: float | None = None
    """None if it did not finish."""


def save(path: Path, setting: dict[str, str], rows: Iterable[Row]) -> Iterator[Row]:
    """Pass the rows on, writing each at once. The last line says that the section finished."""
    began = time.perf_counter()
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        print(json.dumps({"format": FORMAT, "setting": setting}), file=file, flush=True)
        for row in rows:
            print(json.dumps({"row": asdict(row)}), file=file, flush=True)
            yield row
        print(json.dumps({"seconds": time.perf_counter() - began}), file=file)


def load(path: Path) -> Record:
    first, *lines = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    if first.get("format") != FORMAT:
        raise ValueError(f"{path} is in another format. Delete it, or run its section again.")
    rows = [
        Row(**row | {"peers": tuple(Timing(**one) for one in row["peers"]), "targets": tuple(row["targets"])})
        for line in lines
        if (row := line.get("row"))
    ]
    return Record(first["setting"], rows, lines[-1].get("seconds") if lines else None)
