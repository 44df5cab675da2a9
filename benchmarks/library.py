"""The sections that go through the library: which models are fitted to which inputs."""

import tracemalloc
from collections.abc import Iterator
from dataclasses import replace

from benchmarks import inputs
from benchmarks.fits import AFTER_A_FIT, Bench, Case
from benchmarks.inputs import Input
from benchmarks.rows import Row
from irtcore.models.catalogue import MAIN_RATING_MODELS, MAIN_TREATMENTS, RATING_MODELS, TREATMENTS
from irtcore.simulation.missing import MissingDesign
from irtcore.simulation.style import StyleDesign

FREE = {"slopes": "free"}
LARGE = 100_000
_OF_A_TABLE = [name for name, model in TREATMENTS.items() if model.omitted != "restored"]


def _cases(input: Input, models: list[str] | tuple[str, ...], **options: object) -> list[Case]:
    return [Case(input, model, options) for model in models]


def _compared(bench: Bench, cases: list[Case], least: float, most: float) -> Iterator[Row]:
    return (bench.compare(case, least, most) for case in cases)


def _headline_cases() -> list[Case]:
    omissions, ratings = inputs.omissions(), inputs.ratings()
    return [
        Case(omissions, "between", headline="between"),
        Case(omissions, "between", FREE, headline="between"),
        Case(ratings, "mpcm", headline="mpcm"),
        Case(ratings, "random-threshold", headline="six"),
        Case(ratings, "category-preference", headline="six"),
    ]


def _usual_cases() -> list[Case]:
    """Every model. Three treatments need data that omissions.csv cannot give them."""
    omissions, short, ratings = inputs.omissions(), inputs.ratings_short(), inputs.ratings()
    special = {
        "complete": Input("Example A", MissingDesign().simulate(1).responses),
        "listwise": inputs.simulated("Example A, 3% missing", MissingDesign(missing=0.03), 1),
        "joint": inputs.simulated("Example A, 10% not reached", MissingDesign(not_reached=0.1), 1),
    }
    many = {name for name, model in RATING_MODELS.items() if model.shifts in ("threshold", "preference")}
    return [
        *(Case(special.get(name, omissions), name) for name in TREATMENTS),
        *_cases(omissions, ["ignore", "incorrect"], **FREE),
        *(Case(ratings if name in many else short, name) for name in RATING_MODELS),
        Case(ratings, "pcm"),
    ]


def headline(bench: Bench) -> Iterator[Row]:
    return _compared(bench, _headline_cases(), 45, 45)


def usual(bench: Bench) -> Iterator[Row]:
    shown = {(case.input.name, case.label) for case in _headline_cases()}
    return _compared(bench, [c for c in _usual_cases() if (c.input.name, c.label) not in shown], 4, 6)


def links(bench: Bench) -> Iterator[Row]:
    lucky, design = FREE | {"guessing": "estimated"}, MissingDesign(guessing=0.2, discrimination_mean=1.5)
    cases = [
        Case(inputs.guessing(), "ignore", lucky, targets=("links", "one")),
        Case(inputs.graded(), "grm", targets=("links", "one")),
        Case(
            inputs.simulated("Example A with guessing", design, 1),
            "between",
            lucky,
            targets=("between-guessing",),
        ),
    ]
    return _compared(bench, cases, 4, 30)


def scores(bench: Bench) -> Iterator[Row]:
    omissions, short = inputs.omissions(), inputs.ratings_short()
    for case in (Case(omissions, "ignore", FREE), Case(short, "gpcm"), Case(short, "mpcm")):
        yield from bench.after_a_fit(case, tuple(AFTER_A_FIT), limit=0.7)
    n, name = LARGE // 5, f"seed {bench.seed}"
    test = inputs.simulated(f"Example A, {name}", MissingDesign(n_persons=n), bench.seed)
    ratings = inputs.simulated(f"Ratings, {name}", StyleDesign(n_persons=n, items_per_trait=20), bench.seed)
    for case in (Case(test, "ignore", FREE), Case(ratings, "gpcm")):
        yield from bench.after_a_fit(case, tuple(AFTER_A_FIT)[1:], limit=2)


def checks(bench: Bench) -> Iterator[Row]:
    omissions, short = inputs.omissions(), inputs.ratings_short()
    for case in (Case(omissions, "incorrect", FREE), Case(short, "gpcm")):
        yield from bench.after_a_fit(case, ("item_fit", "q3", "c2"), limit=3)
    yield from bench.after_a_fit(Case(omissions, "between"), ("item_fit", "q3"), limit=3)
    yield from bench.after_a_fit(Case(inputs.two_groups(), "ignore", FREE), ("dif",), limit=5)


def after(bench: Bench) -> Iterator[Row]:
    for case in _usual_cases():
        yield from bench.after_a_fit(case, ("loglik", "map", "wml", "errors"))


def small(bench: Bench) -> Iterator[Row]:
    design = MissingDesign(n_persons=200, n_items=10, missing=0.15, not_reached=0.03)
    test, ratings = (
        inputs.simulated("Test", design, 1),
        inputs.simulated("Ratings", StyleDesign(n_persons=200), 1),
    )
    cases = [*_cases(test, _OF_A_TABLE), *_cases(ratings, list(RATING_MODELS))]
    return (replace(row, targets=()) for row in _compared(bench, cases, 1, 2))


def fresh(bench: Bench) -> Iterator[Row]:
    name = f"seed {bench.seed}"
    test = inputs.simulated(f"Example A, {name}", MissingDesign(), bench.seed)
    ratings = inputs.simulated(f"Ratings, {name}", StyleDesign(n_persons=1000), bench.seed)
    cases = [
        *_cases(test, MAIN_TREATMENTS),
        Case(test, "ignore", FREE),
        *_cases(ratings, ["pcm", "gpcm", "mpcm"]),
    ]
    return _compared(bench, cases, 4, 6)


def real(bench: Bench) -> Iterator[Row]:
    pirls, timss, big_five = inputs.real_files(bench.real)
    cases = [*_cases(pirls, _OF_A_TABLE), *_cases(timss, MAIN_TREATMENTS)]
    yield from _compared(bench, cases, 1.5, 3)
    yield from _compared(bench, [Case(big_five, "mpcm")], 5, 15)


def large(bench: Bench) -> Iterator[Row]:
    yield from _compared(bench, _cases(inputs.booklet_test(LARGE), MAIN_TREATMENTS), 2, 8)


def large_rest(bench: Bench) -> Iterator[Row]:
    others = [name for name in _OF_A_TABLE if name not in MAIN_TREATMENTS]
    yield from _compared(bench, _cases(inputs.booklet_test(LARGE), others), 2, 150)
    yield from _compared(bench, _cases(inputs.booklet_questionnaire(LARGE), list(RATING_MODELS)), 2, 150)


def _peak_megabytes(case: Case) -> float:
    """In a run of its own, since tracing takes time."""
    tracemalloc.start()
    try:
        case.fit_and_score()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def growth(bench: Bench) -> Iterator[Row]:
    tests = [inputs.booklet_test(n) for n in (LARGE // 10, LARGE)]
    ratings = [inputs.simulated("Ratings", StyleDesign(n_persons=n), 1) for n in (LARGE // 10, LARGE)]
    for model, pair in {"ignore": tests, "between": tests, MAIN_RATING_MODELS[-1]: ratings}.items():
        few, many = (
            Row(work=c.label, input=c.input.label, seconds=bench.time(c)[0], megabytes=_peak_megabytes(c))
            for c in (Case(input, model) for input in pair)
        )
        yield few
        yield many
        tenfold = Row(work=few.work, input="Ten times the persons")
        yield replace(tenfold, figure=many.seconds / few.seconds, note="Time", targets=("growth-time",))
        yield replace(
            tenfold, figure=many.megabytes / few.megabytes, note="Memory", targets=("growth-memory",)
        )
