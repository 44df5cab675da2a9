"""Whether the intervals on a reporting scale cover in samples of schools."""

from tests.models.scale_samples import CASES, KINDS, person_coverage, scale_coverage
from validation.markdown import document, table
from validation.sampling import N_SAMPLES

N_FOR_PERSONS = 60


def section() -> str:
    rows = [
        [case, f"The {what}", *(f"{share:.1%}" for share in shares)]
        for case, anchor in CASES.items()
        for what, *shares in scale_coverage(range(N_SAMPLES), anchor).itertuples()
    ]
    of_persons = [
        [case, slopes, f"{share:.0%} of {n:.0f}"]
        for case, anchor in CASES.items()
        for slopes in ("equal", "free")
        for share, n in [person_coverage(range(N_FOR_PERSONS), anchor, slopes)]
    ]
    return document(written(rows), written_of_persons(of_persons))


def written(rows: list[list[str]]) -> str:
    return document(
        "## Intervals on a reporting scale",
        f"The same {N_SAMPLES} samples of schools, declared by `cluster`, are compared under `incorrect` and "
        "`ignore` on a scale with mean 500 and SD 100. The table gives how often a 95% interval holds the "
        "population's value, over everyone and both groups, the percentiles 10, 50 and 90, and the cuts 400 "
        "and 550. What the scale itself fixes is left out. The anchor's items are estimated anew in each "
        "sample, though the standard errors take them as known.",
        table(["Case", "Interval of", *KINDS], rows),
    )


def written_of_persons(rows: list[list[str]]) -> str:
    return document(
        f"The first {N_FOR_PERSONS} of these samples give the coverage for the mean change of the persons' "
        "own scores in each band of omissions. An anchor's errors, which are left out, matter here, since "
        "the test has eight items and schools differ on each.",
        table(["Case", "Slopes", "Change by omissions"], rows),
    )
