"""Regenerate docs/validation.md, running whatever part of the sources' studies is not stored yet."""

import shutil
from typing import Annotated

import typer

from validation import (
    checks,
    findings,
    henninger_meiser,
    integration,
    peers,
    pictures,
    plausible_values,
    reporting_scale,
    rose_examples,
    rose_study,
    sampling,
)
from validation.figures import tally
from validation.markdown import document
from validation.runs import ROOT, RUNS, Runs

INTRODUCTION = """\
# Validation

This page sets the two sources' published results, and fits by TAM and mirt, beside ours. It is written by

    python -m validation

which runs the [bundled studies](studies.md#bundled-designs) into `validation/runs/` and resumes them from
there. After a change to a generator or to the engine, add `--fresh`.

- Rose, N. (2013). *Item Nonresponses in Educational and Psychological Measurement.* Dissertation, Jena.
- Henninger, M., & Meiser, T. (2020). *Psychological Methods*, doi:10.1037/met0000249."""

RULE = """\
Each of these figures comes from one sample. It is *reproduced* if, as rounded in print, it lies within the
central 99% of our replications of that design, so about one in a hundred should miss by chance. "Ours" is
their median. For ML, perfect and zero scores are moved 0.3 points inward."""


def main(
    workers: Annotated[int | None, typer.Option(min=1, help="One for each core by default.")] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Delete the stored runs first.")] = False,
) -> None:
    if fresh and RUNS.exists():
        shutil.rmtree(RUNS)
    runs = Runs(workers)
    examples = rose_examples.groups(runs)
    page = document(
        INTRODUCTION,
        peers.section(),
        integration.section(),
        sampling.section(),
        reporting_scale.section(),
        plausible_values.section(),
        checks.section(),
        rose_study.section(runs.results("rose")),
        "## Rose's examples",
        RULE,
        tally([figure for group in examples for figure in group.figures]),
        *(group.markdown() for group in examples),
        henninger_meiser.section(runs.results("henninger-meiser")),
        findings.section(),
        pictures.section(),
    )
    (ROOT / "docs" / "validation.md").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
