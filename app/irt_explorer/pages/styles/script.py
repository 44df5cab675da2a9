"""What the script adds to the scoreboard's measures: the rest of the first screen, and the open tab."""

from irt_explorer.pages.simulation.script import measures_script
from irt_explorer.pages.styles import scores_tab
from irt_explorer.pages.styles.shifts_tab import shift_headings
from irt_explorer.pages.styles.state import StylesState

_FIRST_SCREEN = """\
print(comparison.summary.round(2).to_string())

from irtcore.results.style_recovery import error_by_style, estimated_weights

for model, fit in comparison.fits.items():
    errors, weights = error_by_style(sample, fit, style={style}), estimated_weights(sample, fit)
    print(f"{{model}}: slope {{errors.slope_low:z.2f}} (low trait), {{errors.slope_high:z.2f}} (high)")
    for row in [] if weights is None else weights:
        print("  scoring weights", *(f"{{weight:z.2f}}" for weight in row))
"""
_DATA = """
from irtcore.data.category_use import category_use

print(category_use(sample.responses).persons.mean().map("{:.0%}".format).to_string())
"""
_CURVES = """
from irtcore.results.style_recovery import threshold_pairs

for model, fit in comparison.fits.items():
    print(model, threshold_pairs(sample, fit).round(2).to_string(index=False), sep="\\n")
"""
_FIT = """
criteria = comparison.summary[["aic", "bic"]]
print((criteria - criteria.min()).round(2).to_string())
print(irtcore.Comparison(sample.responses, comparison.fits).sentence)
"""
_MODEL = """
for fit in irtcore.compare(sample, [{model!r}], **options).fits.values():
    print(f"{{fit.model.label}}: {{fit.n_parameters}} parameters, log-likelihood {{fit.loglik:.2f}}")
    print(fit.covariance.round(2))
print("Truth", sample.covariance.round(2), sep="\\n")
"""


def further_script(state: StylesState) -> str:
    of_tab = {
        "data": _DATA,
        "curves": _CURVES,
        "scores": measures_script(scores_tab.HEADINGS, state.score),
        "shifts": _shifts(state.design.n_categories),
        "fit": _FIT,
        "model": _MODEL.format(model=state.explained),
    }
    return _FIRST_SCREEN.format(style=state.shown - 1) + of_tab.get(state.tab, "")


def _shifts(n_categories: int) -> str:
    return f"""
from irtcore.results.style_effects import centred_weights, true_shifts

if (shifts := true_shifts(design, sample.seed)) is not None:
    print("True scoring weights", centred_weights(shifts).round(2))
measures = {list(shift_headings(n_categories))}
print(comparison.recovery.reindex(columns=measures).to_string(float_format="{{:z.2f}}".format))
"""
