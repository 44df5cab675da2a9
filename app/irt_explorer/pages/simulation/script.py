"""The parts of the script that computes a simulation page's numbers."""

from collections.abc import Iterable, Mapping
from typing import Any

from irt_explorer.pages.simulation.work import Draw, Plan
from irt_explorer.scripts import Source, call, code, paragraph

GROUP_HEADINGS = {
    "gap_true": "True difference",
    "gap": "Estimated difference",
    "gap_se": "Its standard error",
    "gap_bias": "Bias",
}
_MEASURES = """
    from irtcore.results.recovery import recovery

    measures = $measures
    for model, fit in comparison.fits.items():
        found = $found
        print(model, *(f"{name} {found.get(name, float('nan')):z.2f}" for name in measures))
"""


def design_script(design: Any, options: Mapping[str, Any]) -> str:
    return paragraph(
        "import irtcore",
        call(f"design = irtcore.{type(design).__name__}", **design.changes()),
        call("options = dict", **options),
    )


def comparison_script(draw: Draw, plan: Plan, options: Mapping[str, Any], mark: Mapping[str, float]) -> str:
    """Return lines that fit the models and print the sentence. `mark` is a pass mark, as keywords."""
    varied = any(own for _, own in plan.values())
    return paragraph(
        design_script(draw.design, options),
        code(
            """
            sample = design.simulate(seed=$seed)
            models = $models
            comparison = irtcore.compare(sample, models, **options)

            print($findings, *comparison.notes, sep="\\n")
            """,
            seed=draw.seed,
            models=plan if varied else list(plan),
            findings=Source(
                f'" ".join({call("comparison.findings_at", **mark)})' if mark else "comparison.sentence"
            ),
        ),
    )


def scoreboard_script(measures: Iterable[str], mark: Mapping[str, float]) -> str:
    verdicts = f"table.update({call('comparison.decisions', **mark)})" if mark else None
    return paragraph(
        code(
            "measures = $measures",
            "table = comparison.recovery.reindex(columns=measures)",
            measures=list(measures),
        ),
        verdicts,
        'print(table.to_string(float_format="{:z.2f}".format))',
    )


def measures_script(measures: Iterable[str], method: str, score_not_reached: str | None = None) -> str:
    """Return lines that print recovery measures, with persons scored in this way."""
    rule = {"score_not_reached": score_not_reached} if score_not_reached else {}
    scores = Source(call("finite_scores", Source("fit"), method, **rule))
    found = call("recovery", Source("sample"), Source("fit"), method, scores=scores)
    return paragraph(
        "from irtcore.results.recovery import finite_scores",
        code(_MEASURES, measures=list(measures), found=Source(found)),
    )


def groups_script() -> str:
    found = Source("recovery(sample, fit, intervals=True)")
    return code(_MEASURES, measures=list(GROUP_HEADINGS), found=found)
