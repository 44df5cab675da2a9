"""Whether the recommended model fits, and whether its items work alike in all groups."""

import math
from collections.abc import Callable
from dataclasses import replace

from irt_explorer import plots
from irt_explorer.plots.palette import label_of
from irt_explorer.report.analysis import FileAnalysis
from irt_explorer.report.groups import has_groups
from irt_explorer.report.section import Remark, Section, bullets
from irt_explorer.scripts import code
from irt_explorer.tables import Entry, Shown, TableView, number
from irtcore.comparing.checks import DifComparison, checked_model, compare_dif
from irtcore.comparing.comparison import Comparison
from irtcore.fitting.checks import findings
from irtcore.fitting.fit import Fit
from irtcore.messages import worded
from irtcore.wording import counted

LISTED_PAIRS = 10
_CHECKS = """
fit = comparison[$model]
print(fit.checks, fit.item_fit().round(3), fit.q3().head($listed).round(3), sep="\\n")
"""
_ASK_FOR_DIF = (
    "RMSD compares each group with the common curve. A test of DIF fits the model again for every item, so "
    "it is made on request: in the DIF tab of the Your data page, or with --dif on the command line."
)


def checks_sentence(model: str, fit: Fit) -> str:
    count = len(fit.checks.failures)
    outcome = f"{counted(count, 'check fails', 'checks fail')}" if count else "no check fails"
    return f"Under {label_of(model)}, {outcome}."


def checks_section(comparison: Comparison, reference: str) -> Section:
    fit = comparison[model := checked_model(comparison, reference)]
    return Section.of(
        checks_sentence(model, fit),
        bullets("What fails", fit.checks.failures),
        model_fit_table(model, fit),
        [plots.item_fit.chart(fit), plots.item_fit.chart(fit, "rmsd")],
        [plots.observed_curves.chart(fit), plots.q3.chart(fit)],
        Remark(
            "The curves are those of the item with the largest RMSD. A check fails if it is past its usual "
            "limit and also beyond chance. Only one model is checked: the recommended one, if it was fitted."
        ),
        _item_table(fit),
        _pair_table(fit),
        Remark(_ASK_FOR_DIF) if has_groups(comparison.data) else None,
    )


def _model_of(analysis: FileAnalysis) -> str:
    comparison = analysis.comparison
    return (
        checked_model(comparison, analysis.reference)
        if comparison and comparison.fits
        else analysis.reference
    )


def checks_source(analysis: FileAnalysis) -> str:
    return code(_CHECKS, model=_model_of(analysis), listed=LISTED_PAIRS)


def _p(value: float) -> str:
    return "<0.001" if value < 0.001 else number(value, 3)


def model_fit_table(model: str, fit: Fit) -> TableView:
    c2, df, p, rmsea, srmsr = fit.model_fit()
    row = [label_of(model), number(c2, 1), number(df, 0), _p(p), number(rmsea, 3), number(srmsr, 3)]
    limits = f"An RMSEA up to {findings.MOST_RMSEA} and an SRMSR up to {findings.MOST_SRMSR} are usual."
    note = " ".join([*[limits] * (not math.isnan(srmsr)), *map(worded, fit.checks.notes)])
    helps = {
        "C2": "A test of whether the model reproduces the items' shares and the products of pairs.",
        "RMSEA": "The misfit that C2 finds, for each person and degree of freedom.",
        "SRMSR": "The root mean square difference between observed and fitted correlations of items.",
    }
    headings = ["Model", "C2", "df", "p", "RMSEA", "SRMSR"]
    return TableView("Fit of the whole test", headings, [row], note, helps=helps)


def _item_table(fit: Fit) -> TableView:
    failed = {item for failure in fit.checks.failures for item in failure.facts.get("items", ())}
    rows: list[list[Shown]] = [
        [
            Entry(item, badge="fails" * (item in failed), marked=True),
            f"{n:,}",
            number(infit),
            number(outfit),
            number(rmsd, 3),
        ]
        for item, infit, outfit, rmsd, n in fit.item_fit().itertuples()
    ]
    note = "Infit and outfit are mean squares over the persons' posteriors, and are near 1 if an item fits."
    note += " RMSD is the root mean square of the groups' own." * (len(fit.groups) > 1)
    return TableView(
        "Fit of each item", ["Item", "Answers", "Infit", "Outfit", "RMSD"], rows, note, folded=True
    )


def _pair_table(fit: Fit) -> TableView | None:
    rows = [
        [item, other, f"{n:,}", number(q3), number(adjusted)]
        for (item, other), q3, adjusted, n in fit.q3().head(LISTED_PAIRS).itertuples()
    ]
    headings, note = (
        ["Item", "With", "Persons", "Q3", "Adjusted"],
        "Adjusted is Q3 less its mean over all pairs.",
    )
    return TableView("Pairs with the highest Q3", headings, rows, note, 2, folded=True) if rows else None


def dif_section(comparison: Comparison, reference: str, progress: Callable[[int, int], None]) -> Section:
    model = checked_model(comparison, reference)
    count = len(comparison[model].items)
    return section_of_dif(compare_dif(comparison, model, progress=lambda done: progress(done, count)))


def dif_source(analysis: FileAnalysis) -> str:
    return code("print(irtcore.compare_dif(comparison, $model))", model=_model_of(analysis))


def dif_sentence(result: DifComparison) -> str:
    return worded(replace(result, models=result.models.rename(label_of)).summary)


def section_of_dif(result: DifComparison) -> Section:
    return Section.of(dif_sentence(result), plots.dif.chart(result), dif_table(result))


def dif_table(result: DifComparison) -> TableView:
    table = result.items.sort_values("gap_change", ascending=False, kind="stable")
    rows: list[list[Shown]] = [
        [
            Entry(str(item), badge="DIF" * (row["p_holm"] < findings.DIF_LEVEL), marked=True),
            "–" if math.isnan(row["statistic"]) else str(row["hardest_for"]),
            number(row["difficulty_range"]),
            number(row["statistic"], 1),
            number(row["df"], 0),
            _p(row["p_holm"]),
            number(row["gap_change"], 3),
        ]
        for item, row in zip(table.index, table.to_dict("records"), strict=True)
    ]
    note = (
        "Each item in turn gets its own parameters in every group, while all others stay equal. Range is "
        "that of its difficulty over the groups, in logits. The statistic is the likelihood ratio, with "
        "Rao and Scott's correction under weights or clusters, and p has Holm's correction. Change is "
        "the largest change of a difference between two groups, in total SDs."
    )
    headings = ["Item", "Hardest for", "Range", "Statistic", "df", "p", "Change"]
    return TableView(f"DIF under {label_of(result.model)}", headings, rows, note, n_words=2)
