"""The parts of the benchmark, in the order in which they run and stand on the page."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from benchmarks import analysis, commands, dashboard, interfaces, library, pisa, reports
from benchmarks.fits import Bench
from benchmarks.rows import Row


@dataclass(frozen=True)
class Section:
    title: str
    rows: Callable[[Bench], Iterable[Row]]
    about: str = ""
    by_default: bool = True
    needs_real: bool = False
    wide: bool = False
    """Whether its table has one line for each input, and one column for each work."""


SECTIONS = {
    "headline": Section("Headline fits", library.headline, "TAM runs to the end."),
    "usual": Section(
        "Every other model",
        library.usual,
        "The files are those of `tests/reference`. Slopes are equal by default.",
    ),
    "links": Section(
        "Guessing and graded responses",
        library.links,
        "Every program is asked for the prior Beta(5, 17) on guessing. R mirt applies it too strongly, so "
        "it ends at another log-likelihood. theta-irt's compiling is not timed.",
    ),
    "scores": Section(
        "Scores and standard errors",
        library.scores,
        "Each is timed on a finished fit, and every score comes with its standard error. Our fit keeps its "
        "coded answers, and the EAPs from its last pass, while PyPI mirt and R mirt begin from the answers "
        "each time. So the row EAP times only our table, and the row for new persons times all the work, "
        "with the check of the integration. Our plausible values are continuous, and PyPI mirt's are nodes "
        "of its grid. TAM's EAPs are a part of its fit, and `tam.se` does not use the full information "
        "matrix, so it is not in those rows. R mirt reports the time of its standard errors itself; PyPI "
        "mirt's is that of a fit with them less one without.",
    ),
    "checks": Section(
        "Checks of fit",
        library.checks,
        "Each is timed on a finished fit that has computed no other. The peers run `msq.itemfit` with "
        "`IRT.RMSD`, `tam.modelfit`, `M2` and `DIF`. `tam.modelfit` gives tests of pairs besides Q3, and our "
        "item fit and Q3 are one pass that gives both.",
    ),
    "after": Section("What follows a fit, in every model", library.after, "Ours alone.", wide=True),
    "small": Section("Small inputs", library.small, "They have no target."),
    "fresh": Section(
        "Fresh samples", library.fresh, "The seed is drawn anew for each run; `--seed` repeats one."
    ),
    "real": Section(
        "Real files",
        library.real,
        "PIRLS has four countries and sampling weights (`data.pirlsmissing` in sirt), and TIMSS two "
        "countries and raw codes (`data.timssAusTwn` in TAM); both are the IEA's. The Big Five "
        "answers are Andrew Jackson's (2012). The files do not come with the project: `--real` names their "
        "folder. With groups, sirt's log-likelihood differs from that of the other programs.",
        needs_real=True,
    ),
    "large": Section("Large inputs", library.large, "Ten booklets, with a tenth of the given items omitted."),
    "growth": Section(
        "Ten times the persons",
        library.growth,
        "Memory is the peak of what Python and NumPy allocate while reading the table, fitting and scoring.",
    ),
    "analysis": Section(
        "Many groups, many items, and the sensitivity curve",
        analysis.rows,
        "The data are already read. The peer is release 0.1 (commit 51cd996), whose checkout `--released` "
        "names, and the log-likelihoods are those at λ = 10. PIRLS needs `--real`.",
    ),
    "commands": Section(
        "The command line",
        commands.commands,
        "The whole process, with its imports. Memory is the peak resident size, sampled every 5 ms.",
    ),
    "reports": Section(
        "Reports",
        reports.rows,
        "`compare --report` as a whole process, with its imports. The peer is release 0.1, whose reports "
        "have no answer, checks, reporting scale, correlations or errors along the sensitivity curve. PIRLS "
        "and the Big Five, here its men and women, need `--real`.",
    ),
    "interfaces": Section(
        "The whole analysis, by command and on the page",
        interfaces.rows,
        "A command is a whole process, which also gives the answer, the advice and the checks of fit. The "
        "page is timed in Chromium on a new server, from a coded file to the drawn tab or the saved report. "
        "On its way to a report it draws the first tab and the comparison. The Sensitivity tab draws its "
        "curves and then any standard errors, which release 0.1 did not give. Memory is the command's or "
        "the server's peak.",
        by_default=False,
    ),
    "live": Section(
        "The dashboard's targets",
        dashboard.live,
        "In Chromium, from a slider's event to the frame with its result: the median of 25 moves to "
        "positions not seen before. Start-up is the median of three.",
    ),
    "pages": Section(
        "Every page, slider and tab",
        dashboard.pages,
        "In Chromium, on a running server that has not shown them yet. A slider's time is the mean of two "
        "steps from its opening position; everything else is done once. A sweep goes on in the background "
        "after its tab is drawn.",
    ),
    "large-rest": Section("Large inputs, every other model", library.large_rest, by_default=False),
    "pisa": Section(
        "A study as large as PISA",
        pisa.rows,
        "`compare` and `compare_groups` on simulated data. Memory is the peak resident size of a process "
        "that also makes the table and keeps it. The command and the page read that table as Parquet, and "
        "the command also gives the answer, the advice and the checks of fit.",
        by_default=False,
    ),
    "class": Section("A class on one laptop", dashboard.a_class, by_default=False),
    "studies": Section("Studies", dashboard.scaling_of_studies, "The whole process.", by_default=False),
    "rose": Section("Rose's whole study", dashboard.rose, "The whole process.", by_default=False),
}
