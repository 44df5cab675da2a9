"""One fit of ours beside the peers' fits of the same model, and what follows a fit."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import irtcore
from benchmarks.clock import timed
from benchmarks.inputs import Input
from benchmarks.peers.pool import WORKS, Pool
from benchmarks.peers.problems import TAM, Problem, problem_of
from benchmarks.rows import Row, Timing
from benchmarks.targets import TARGETS
from irtcore.fitting.fit import Fit

TO_THE_END = 900

AFTER_A_FIT: dict[str, tuple[str, Callable[[Fit], object]]] = {
    "loglik": ("Finer log-likelihood", lambda fit: fit.loglik),
    "eap": ("EAP", lambda fit: fit.scores("eap")),
    "anew": ("EAP, as of new persons", lambda fit: fit.scores("eap", data=fit.data)),
    "map": ("MAP", lambda fit: fit.scores("map")),
    "ml": ("ML", lambda fit: fit.scores("ml")),
    "wml": ("WML", lambda fit: fit.scores("wml")),
    "plausible": ("Five plausible values", lambda fit: fit.plausible_values(5)),
    "errors": ("Items' standard errors", lambda fit: fit.item_errors),
}
CHECKS: dict[str, tuple[str, Callable[[Fit], object]]] = {
    "item_fit": ("Infit, outfit and RMSD", Fit.item_fit),
    "q3": ("Q3", Fit.q3),
    "c2": ("C2, RMSEA and SRMSR", Fit.model_fit),
    "dif": ("DIF of every item", irtcore.dif),
}


@dataclass(frozen=True)
class Case:
    input: Input
    model: str
    options: dict[str, Any] = field(default_factory=dict)
    headline: str = ""
    """The key of a target of its own. TAM then runs to the end."""
    targets: tuple[str, ...] = ()
    """In place of the usual ones."""

    @property
    def label(self) -> str:
        return ", ".join([f"`{self.model}`", *(f"{value} {name}" for name, value in self.options.items())])

    def fit_and_score(self) -> Fit:
        """From a cold start on the table, with all input checks."""
        fit = irtcore.fit(self.input.read(), self.model, **self.options)
        fit.scores()
        return fit


@dataclass(frozen=True)
class Bench:
    pool: Pool
    real: Path | None
    seed: int
    patience: float
    """A factor on every peer's time limit."""
    released: Path | None = None
    """A checkout of release 0.1."""

    def time(self, case: Case) -> tuple[float, Fit]:
        return timed(lambda _: case.fit_and_score(), lambda: None, self.pool.cpu)

    def compare(self, case: Case, least: float, most: float) -> Row:
        """Each peer is given the seconds that settle the row's targets, but within `least` and `most`."""
        row = Row(work=case.label, input=case.input.label)
        try:
            seconds, fit = self.time(case)
        except irtcore.ModelError as error:
            return replace(row, note=f"Refused: {error}")
        problem = problem_of(fit)
        if case.headline or case.targets:
            targets = case.targets or (case.headline,)
        elif len(fit.dimensions) == 1:
            targets = ("one", "one-tam") if TAM in problem.peers else ("one",)
        else:
            targets = ("other",)
        note = "" if fit.converged else "Did not converge"
        row = replace(
            row, seconds=seconds, loglik=fit.loglik, nearest=problem.nearest, targets=targets, note=note
        )
        return self._beside_peers(row, problem, "fit", least, most, tam_ends=bool(case.headline))

    def _beside_peers(
        self, row: Row, problem: Problem, work: str, least: float, most: float, tam_ends: bool = False
    ) -> Row:
        stem = problem.write(self.pool.folder)
        timings: list[Timing] = []
        for peer in (peer for peer in problem.peers if work in WORKS[peer]):
            needed = max(TARGETS[key].bound for key in row.targets if TARGETS[key].peer in (None, peer))
            limit = min(max(1.2 * needed * row.seconds, least * self.patience), most * self.patience)
            # The slack lets a peer that is about as fast as the best so far finish.
            limit = min([limit, *(1.05 * t.seconds + 0.1 for t in timings if t.seconds and not t.stopped)])
            timings.append(
                self.pool.time(peer, stem, work, TO_THE_END if tam_ends and peer == TAM else limit)
            )
        stem.with_suffix(".bin").unlink()
        return replace(row, peers=tuple(timings))

    def after_a_fit(self, case: Case, works: tuple[str, ...], limit: float = 0) -> Iterator[Row]:
        """Time each on a fit that has computed nothing else yet. Without a limit no peer is asked."""
        first = irtcore.fit(case.input.data, case.model, **case.options)

        def fresh() -> Fit:
            return irtcore.fit(case.input.data, case.model, start=first, **case.options)

        for work in works:
            label, compute = (AFTER_A_FIT | CHECKS)[work]
            seconds, _ = timed(compute, fresh, self.pool.cpu)
            row = Row(work=label, input=f"{case.label} on {case.input.label}", seconds=seconds)
            if limit and work != "loglik":
                targets = ("checks" if work in CHECKS else "scores",)
                theirs = "eap" if work == "anew" else work
                row = self._beside_peers(
                    replace(row, targets=targets), problem_of(first), theirs, limit, limit
                )
            yield row
