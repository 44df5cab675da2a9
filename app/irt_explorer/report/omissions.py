"""Which items are omitted, and by whom."""

from irt_explorer import plots
from irt_explorer.report.section import Remark, Section, bullets
from irt_explorer.tables import Entry, Shown, TableView, number, percent, with_error
from irtcore.data.omission_evidence import OmissionEvidence, omission_evidence
from irtcore.data.responses import Responses

_MOST_PLOTS = 6
_FEW_LEVELS = 6


def omissions_section(data: Responses) -> Section:
    found = omission_evidence(data)
    factors = list(dict.fromkeys([*found.differing.index, *found.tests.index]))[:_MOST_PLOTS]
    charts = {factor: plots.omissions.chart(found, factor)[0] for factor in factors}
    narrow = [chart for factor, chart in charts.items() if len(found.shares.loc[factor]) <= _FEW_LEVELS]
    return Section.of(
        found.sentence,
        *(narrow[at : at + 2] for at in range(0, len(narrow), 2)),
        *(chart for chart in charts.values() if chart not in narrow),
        Remark("The lines are 95% intervals. A pale bar rests on too few persons to be tested."),
        contrast_table(found),
        bullets("What follows", found.advice),
        share_table(found),
    )


def contrast_table(found: OmissionEvidence) -> TableView:
    rows: list[list[Shown]] = [
        [
            str(factor),
            row["highest"],
            row["lowest"],
            _with_error(row["difference"], row["se"]),
            "< 0.001" if row["p_holm"] < 0.001 else number(row["p_holm"], 3),
        ]
        for factor, row in found.tests.iterrows()
    ]
    headings = ["By", "Most omitted", "Least omitted", "Difference (SE)", "p"]
    note = f"Differences are in percentage points. {found.method}"
    return TableView("Differences in omitting", headings, rows, note, n_words=3)


def share_table(found: OmissionEvidence) -> TableView:
    rows: list[list[Shown]] = [
        [
            factor,
            level,
            f"{row['n']:,} {found.tests.loc[factor, 'of']}",
            _with_error(row["omitted"], row["se"]),
            percent(row["score"]),
        ]
        for (factor, level), row in found.shares.iterrows()
    ]
    headings = ["By", "Level", "Size", "Percent omitted (SE)", "Score where answered"]
    return TableView("Omissions by kind of item and person", headings, rows, n_words=2, folded=True)


def _with_error(share: float, error: float) -> Entry:
    return with_error(100 * share, 100 * error, 1)
