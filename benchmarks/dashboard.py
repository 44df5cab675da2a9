"""The sections that use the dashboard or run studies, as rows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from benchmarks import inputs, studies
from benchmarks.commands import EXAMPLES
from benchmarks.fits import TO_THE_END, Bench
from benchmarks.pages import crowd, gestures, redraw, start_up
from benchmarks.pages.tour import tour
from benchmarks.peers.problems import TAM, problem_of
from benchmarks.rows import Row, Timing
from irtcore import fit
from irtcore.models.catalogue import MAIN_TREATMENTS
from irtcore.simulation.missing import MissingDesign


def _row(found: dict[str, Any], target: str | None, **more: Any) -> Row:
    peers = (Timing(found["peer"], found["peer_seconds"]),) if "peer" in found else ()
    targets = (target,) if target else ()
    return Row(work=found["work"], seconds=found.get("seconds"), peers=peers, targets=targets, **more)


def _five_fits_of_tam(bench: Bench) -> Timing:
    """TAM has no partly correct scoring, so scoring wrong counts twice."""
    data = inputs.simulated("Example A", MissingDesign(), 1).data
    models = ["incorrect" if model == "partial" else model for model in MAIN_TREATMENTS]
    stems = [problem_of(fit(data, model)).write(bench.pool.folder) for model in models]
    return Timing("TAM's five fits", sum(bench.pool.time(TAM, s, "fit", TO_THE_END).seconds for s in stems))


def live(bench: Bench) -> Iterator[Row]:
    treatments, after_drag, styles = redraw.fits_redraw()
    row = _row(treatments, "treatments", nearest="`incorrect` for `partial`")
    yield replace(row, peers=(_five_fits_of_tam(bench),))
    yield _row(after_drag, "drag", figure=after_drag["seconds"] / treatments["seconds"])
    yield _row(styles, "styles")
    yield _row(*redraw.curves_redraw(), "curves")
    yield from (_row(found, "gestures") for found in gestures.beside_thresholds())
    [start] = start_up.start_up(repeats=3)
    yield _row(start, "start", figure=1 / start["ratio"])


def pages(bench: Bench) -> Iterator[Row]:
    if bench.real:
        return tour(
            bench.real / "pirls.csv", {"idstud": "Person's ID", "country": "Group", "studwgt": "Weights"}
        )
    return tour(EXAMPLES / "booklet_test.csv", {"pupil": "Person's ID", "country": "Group"})


def a_class(_: Bench) -> Iterator[Row]:
    for found, target in zip(crowd.class_load(), (None, "let-go", "stroll"), strict=True):
        yield _row(found, target, note=f"{found['errors']} errors, {found['wrong_results']} wrong results")
    [found] = crowd.memory_after_visits()
    yield _row(found, "visits", megabytes=found["mb"], figure=found["ratio"])


def _study(found: dict[str, float], work: str, target: str | None = None, figure: str = "") -> Row:
    return Row(
        work=work,
        input=f"Rose's design, {found['samples']:,} samples",
        seconds=found.get("seconds"),
        megabytes=found.get("peak_mb"),
        figure=found.get(figure),
        targets=(target,) if target else (),
    )


def scaling_of_studies(_: Bench) -> Iterator[Row]:
    one, two = studies.worker_speedup()
    yield _study(one, "One worker")
    yield _study(two, "Two workers", "workers", "speedup")
    few, many = studies.memory_growth()
    yield _study(few, "One replication")
    yield _study(many, "Ten replications", "flat", "ratio")


def rose(_: Bench) -> Iterator[Row]:
    [found] = studies.rose_study()
    yield _study(found | {"samples": found["n_samples"]}, "Two workers", "rose")
