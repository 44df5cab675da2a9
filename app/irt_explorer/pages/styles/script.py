"""What the script adds to the scoreboard's measures: the numbers of the open tab."""

from irt_explorer.pages.simulation.script import measures_script
from irt_explorer.pages.styles import scores_tab, traits_tab
from irt_explorer.pages.styles.shifts_tab import shift_headings
from irt_explorer.pages.styles.view import StylesPage
from irt_explorer.scripts import Source, call, code, paragraph

_OVERVIEW = """
    from irtcore.results.style_effects import true_styles
    from irtcore.results.style_recovery import error_by_estimated_style, estimated_style
    from irtcore.results.top_share import top_share

    true, estimated = true_styles(sample).to_numpy()[:, $style], estimated_style(sample, $gauge, $style)
    for model in comparison.fits:
        persons = comparison.estimates(model)
        errors = error_by_estimated_style(persons, estimated)
        print(f"{model}: slope {errors.slope_low:z.2f} (low trait), {errors.slope_high:z.2f} (high)")
        top, true_top = top_share(persons.estimate[0], true), top_share(persons.truth[0], true)
        print(f"  the strongest third takes {top:.0%} of the top tenth, and in truth {true_top:.0%}")
"""
_WEIGHTS = """
    from irtcore.results.style_effects import true_weights
    from irtcore.results.style_recovery import estimated_weights

    found = {model: estimated_weights(sample, fit) for model, fit in comparison.fits.items()}
    for whose, weights in {"Truth": true_weights(design, sample.seed), **found}.items():
        for row in [] if weights is None else weights:
            print(whose, "scoring weights", *(f"{weight:z.2f}" for weight in row))
"""
_CLASSES = """
    from irtcore.results.class_sorting import class_counts

    for model, fit in comparison.fits.items():
        if (counts := class_counts(sample, fit)) is not None:
            print(f"{model}: persons by true class (rows) and likeliest class", counts, sep="\\n")
"""
_DATA = """
    from irtcore.data.category_use import category_use
    from irtcore.results.answer_shares import answer_shares

    print(category_use(sample.responses).persons.mean().map("{:.0%}".format).to_string())
    print(answer_shares(sample).round(2))
"""
_CURVES = """
    from irtcore.results.style_recovery import threshold_pairs

    for model, fit in comparison.fits.items():
        print(model, threshold_pairs(sample, fit).round(2).to_string(index=False), sep="\\n")
"""
_CRITERIA = """
    from irtcore.comparing.criteria import criterion_excess

    print(comparison.summary.round(2).to_string())
    for model, (aic, bic) in criterion_excess(comparison).items():
        print(f"{model}: AIC {aic:.2f} and BIC {bic:.2f} above the lowest")
    print(irtcore.Comparison(sample.responses, comparison.fits).sentence)
"""
_MODEL = """
    for fit in irtcore.compare(sample, [$model], **options).fits.values():
        print(f"{fit.model.label}: {fit.n_parameters} parameters, log-likelihood {fit.loglik:.2f}")
        print(fit.covariance.round(2))
    print("Truth", sample.covariance.round(2), sep="\\n")
"""


def _overview(page: StylesPage) -> str | None:
    gauge = page.gauge
    fit = Source(call("irtcore.fit", Source("sample"), gauge.model, **gauge.options))
    errors = None if page.gauged.error else code(_OVERVIEW, style=page.state.shown - 1, gauge=fit)
    return paragraph(errors, code(_WEIGHTS), code(_CLASSES) if page.state.design.entry.is_mixture else None)


def tab_script(page: StylesPage) -> str | None:
    state = page.state
    if state.tab == "summary":
        return _overview(page)
    return {
        "data": code(_DATA),
        "curves": code(_CURVES),
        "scores": measures_script(scores_tab.HEADINGS, state.score),
        "shifts": paragraph(
            measures_script(shift_headings(state.design.n_categories), "eap"), code(_WEIGHTS)
        ),
        "traits": measures_script(traits_tab.HEADINGS, "eap"),
        "measures": code(_CRITERIA),
        "fit": code(_CRITERIA),
        "model": code(_MODEL, model=state.explained),
    }.get(state.tab)
