"""What the script adds for the open tab, so that it prints that tab's numbers too."""

from typing import TYPE_CHECKING

from irt_explorer.pages.missing import information_tab, scores_tab
from irt_explorer.pages.missing.model_tab import FORMS
from irt_explorer.pages.missing.sensitivity_tab import dependences, sensitivity_request
from irt_explorer.pages.simulation.script import call, measures_script

if TYPE_CHECKING:
    from irt_explorer.pages.missing.page import MissingResponses

_PERSON = """
from irtcore.results.marked_person import expected_estimate

for model, fit in comparison.fits.items():
    person = expected_estimate(design, fit, ability={state.person_ability}, shift={state.person_shift})
    print(f"The marked person can expect {{person.mean:z.2f}} under {{model}}")
"""
_SAMPLE = """
from irtcore.results.classical import omitted_correct

print(f"Omitted answers that would have been correct: {omitted_correct(sample):.0%}")
"""
_DATA = """
from irtcore.data.tetrachoric import indicator_structure
from irtcore.results.classical import classical_items

print(classical_items(sample).round(2).to_string())
"""
_CURVES = """
from irtcore.results.curves import item_curves

print(item_curves(design, {position}, range(-4, 5), credit={state.credit}).round(2).to_string())
"""
_MODEL = """
for fit in irtcore.compare(sample, {models}, **options).fits.values():
    print(f"{{fit.model.label}}: {{fit.n_parameters}} parameters, log-likelihood {{fit.loglik:.2f}}")
    print(fit.loadings.round(2), fit.covariance.round(2), sep="\\n")
"""


def further_script(page: "MissingResponses") -> str:
    return _PERSON.format(state=page.state) + _for_tab(page)


def _for_tab(page: "MissingResponses") -> str:
    state = page.state
    match state.tab:
        case "summary":
            return _SAMPLE
        case "data":
            scree = "print(indicator_structure(sample.responses).eigenvalues.round(2).head(8))\n"
            has_scree = page.result("scree").value is not None
            return _SAMPLE + _DATA + scree * has_scree
        case "curves":
            return _CURVES.format(position=state.item - 1, state=state)
        case "scores":
            return measures_script(scores_tab.HEADINGS, state.score, state.rule_of_scoring)
        case "information":
            return measures_script(information_tab.HEADINGS, state.score)
        case "sensitivity" if not page.result("sensitivity").error:
            at, options = list(dependences(state.dependence)), sensitivity_request(page).options
            return f"\n{call('curve = irtcore.sensitivity', 'sample', str(at), **options)}\nprint(curve)\n"
        case "model":
            return _MODEL.format(models=[state.explained] if state.model_view == "one" else list(FORMS))
    return ""
