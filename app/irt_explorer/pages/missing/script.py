"""What the script adds for the open tab, so that it prints that tab's numbers too."""

from typing import Any

from irt_explorer.pages.missing import information_tab, scores_tab
from irt_explorer.pages.missing.model_tab import FORMS
from irt_explorer.pages.missing.sensitivity_tab import dependences, sensitivity_request
from irt_explorer.pages.simulation.script import measures_script
from irt_explorer.scripts import Source, call, code, paragraph

_PUPIL = """
    from irtcore.results.answer_sheet import answer_sheet, sheet_points

    sheet = answer_sheet(sample, $person, shift=$shift, changes=$changes)
    print(f"The pupil truly has {sheet.true_points:.1f} points")
    for model, fit in comparison.fits.items():
        print(f"The pupil gets {sheet_points(fit, sheet)[0]:.1f} points under {model}")
"""
_SAMPLE = """
    from irtcore.results.classical import omitted_correct

    print(f"Omitted answers that would have been correct: {omitted_correct(sample):.0%}")
"""
_DATA = """
    from irtcore.results.classical import classical_items

    print(classical_items(sample).round(2).to_string())
"""
_SCREE = """
    from irtcore.data.tetrachoric import indicator_structure

    print(indicator_structure(sample.responses).eigenvalues.round(2).head(8))
"""
_CURVES = """
    from irtcore.comparing.overview import difficulty_errors
    from irtcore.results.curves import item_curves

    print(difficulty_errors(comparison)[1].round(2).to_string())
    print(item_curves(design, $item, range(-4, 5), credit=$credit).round(2).to_string())
"""
_TWINS = """
    from irtcore.results.marked_person import expected_estimate

    for model, fit in comparison.fits.items():
        less, more = (expected_estimate(design, fit, $ability, shift, $score).mean for shift in (-1, 1))
        print(f"Twins are {abs(more - less):.1f} apart under {model}")
"""
_RATIOS = """
    from irtcore.results.binned_errors import real_over_claimed

    for model in comparison.fits:
        ratio = real_over_claimed(comparison.estimates(model, $score))
        print(f"Real over claimed error under {model}: {ratio:.2f}")
"""
_MODEL = """
    for fit in irtcore.compare(sample, $models, **options).fits.values():
        print(f"{fit.model.label}: {fit.n_parameters} parameters, log-likelihood {fit.loglik:.2f}")
        print(fit.loadings.round(2), fit.covariance.round(2), sep="\\n")
"""


def tab_script(page: Any) -> str | None:
    state = page.state
    match state.tab:
        case "summary":
            seat = page.seat
            return code(_PUPIL, person=seat.row.person, shift=seat.shift, changes=seat.changes)
        case "measures":
            return code(_SAMPLE)
        case "data":
            return paragraph(code(_SAMPLE), code(_DATA), None if page.result("scree").error else code(_SCREE))
        case "curves":
            return code(_CURVES, item=state.item - 1, credit=state.credit)
        case "scores":
            twins = code(_TWINS, ability=state.person_ability, score=state.score)
            return paragraph(measures_script(scores_tab.HEADINGS, state.score, state.rule_of_scoring), twins)
        case "information":
            return paragraph(
                measures_script(information_tab.HEADINGS, state.score), code(_RATIOS, score=state.score)
            )
        case "sensitivity" if not page.result("sensitivity").error:
            at, options = list(dependences(state.dependence)), sensitivity_request(page).options
            return paragraph(
                call("curve = irtcore.sensitivity", Source("sample"), at, **options), "print(curve)"
            )
        case "model":
            return code(_MODEL, models=[state.explained] if state.model_view == "one" else list(FORMS))
    return None
