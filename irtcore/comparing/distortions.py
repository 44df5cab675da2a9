"""What the models get wrong in a simulated sample, beyond sampling noise.

A treatment is blamed only for what the same model gets right on the complete data, which is the yardstick.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from irtcore.arrays import Floats
from irtcore.comparing.finding import WORTH_TELLING, Finding, Z
from irtcore.data.responses import NOT_ADMINISTERED, NOT_REACHED, OMITTED
from irtcore.results.class_sorting import class_counts
from irtcore.results.verdicts import most_points

if TYPE_CHECKING:
    from irtcore.comparing.comparison import Comparison

YARDSTICK = "complete"
_POINTS_WORTH_TELLING = 0.005
"""As a share of the maximum."""
_INFORMATION = 1 / 8
"""About what one right or wrong answer tells of its item's difficulty."""


class Distortions:
    def __init__(self, comparison: "Comparison", labels: list[str]) -> None:
        assert comparison.sample is not None
        self.comparison, self.sample, self.labels = comparison, comparison.sample, labels
        self.n_persons = comparison.data.n_persons

    def of_ratings(self) -> Iterator[Finding]:
        yield self._groups(None) or self._trait_correlation() or self._style_error()
        yield from self._classes()

    def of_test(self, points: float | None, best: float | None) -> Iterator[Finding]:
        """Yield the worst distortion, of the groups, the points or the items, and what else must be known."""
        yardstick, values = self.comparison.yardstick, self.comparison.data.values
        astray = self._astray(yardstick)
        lead = self._groups(yardstick) or self._points(yardstick, points, best)
        lead = lead or self._items(yardstick, [label for label in self.labels if label not in astray])
        empty = float(np.mean(values == NOT_ADMINISTERED))
        sound = [label for label in self.labels if label not in astray]
        if lead is None and sound:
            unplanned = ((values == OMITTED) | (values == NOT_REACHED)).any()
            plain = [label for label in sound if not self.comparison[label].specification.predictors]
            if empty and plain and not unplanned:
                rates = self._rates(plain[0], yardstick, points, best)
                lead, empty = Finding("empty-harmless", share=empty, model=plain[0], **rates), 0.0
            else:
                lead = Finding("no-bias", models=sound, of_all=not astray)
        if empty:
            yield Finding("empty", share=empty)
        if lead is not None:
            yield lead
        if astray:
            measures = self.comparison.measures(astray[0])
            yield Finding(
                "astray",
                model=astray[0],
                correlation=measures["ability_correlation"],
                claimed=measures["reliability_claimed"],
            )
        bias = yardstick.measures(YARDSTICK)["difficulty_bias"]
        noise = np.hypot(self._sd / np.sqrt(self.n_persons), (_INFORMATION * values.size) ** -0.5)
        if self._is_clear(bias, noise / np.sqrt(self._precision(yardstick, YARDSTICK))):
            yield Finding("shared-bias", bias=bias)

    @property
    def _sd(self) -> float:
        return float(self.sample.groups["sd"].iloc[0])

    @staticmethod
    def _is_clear(error: float, noise: float, least: float = WORTH_TELLING) -> bool:
        return bool(abs(error) > max(least, Z * noise))

    def _precision(self, comparison: "Comparison", label: str) -> float:
        """Return the share of full precision that is left by unreliable scores and persons left out."""
        measures = comparison.measures(label)
        share = (1 - measures["n_unscored"] / self.n_persons) * measures["reliability_true"]
        return share if share > 1e-3 else 1e-3

    def _differences(self, comparison: "Comparison", label: str) -> Floats:
        """Return each group's mean minus the first's, in the truth's units: (ability, group)."""
        fit = comparison[label]
        means = np.array([fit.groups_on(name)["mean"].to_numpy() for name in fit.abilities])
        return (means - means[:, :1]) / comparison.estimates(label).units[:, None]

    def _groups(self, yardstick: "Comparison | None") -> Finding | None:
        sample, data = self.sample, self.comparison.data
        names = sample.groups.index
        counted = ~names.isin(data.small_groups)
        if counted.sum() < 2 or not counted[0]:
            return None
        truth = sample.design.ability_means
        errors = sample.design.ability_sds(len(truth)) / np.sqrt(data.group_sizes.to_numpy())
        # The bound rises with the number of differences among which the largest is picked.
        bound = np.hypot(errors, errors[:, :1]) * np.sqrt(Z**2 + 2 * np.log(len(truth) * (counted.sum() - 1)))
        complete = truth if yardstick is None else self._differences(yardstick, YARDSTICK)
        found, sizes = {}, {}
        for label in self.labels:
            if len(self.comparison[label].groups) < len(names):
                continue
            found[label], precision = (
                self._differences(self.comparison, label),
                self._precision(self.comparison, label),
            )
            size, own = abs(found[label] - truth), abs(found[label] - complete)
            clear = (size > bound / np.sqrt(precision)) & (own > bound * np.sqrt(1 / precision - 1))
            sizes[label] = np.where(clear & counted & (np.minimum(size, own) > WORTH_TELLING), size, 0)
        worst = max(sizes, key=lambda label: sizes[label].max(), default=None)
        if worst is None or not sizes[worst].any():
            return None
        place = np.unravel_index(sizes[worst].argmax(), truth.shape)
        models = sorted(
            (label for label in sizes if sizes[label][place]), key=lambda label: -sizes[label][place]
        )
        true, estimate = float(truth[place]), float(found[worst][place])
        return Finding(
            "difference-invented"
            if true == 0
            else "difference-reversed"
            if true * estimate < 0
            else "difference",
            models=models,
            groups=(names[0], names[place[1]]),
            n_groups=len(names),
            recoded=all(self.comparison[label].options.get("omissions") == "midpoint" for label in models)
            and bool((data.values == OMITTED).any()),
            scale=sample.abilities[place[0]] if len(truth) > 1 else None,
            true=true,
            estimate=estimate,
        )

    def _rates(
        self, label: str, yardstick: "Comparison", points: float | None, best: float | None
    ) -> dict[str, float]:
        own, complete = (
            comparison.verdicts(name, points, best=best).rates["wrong_verdict"]
            for comparison, name in ((self.comparison, label), (yardstick, YARDSTICK))
        )
        return {"wrong_verdict": own, "complete": complete}

    def _points(self, yardstick: "Comparison", points: float | None, best: float | None) -> Finding | None:
        """Of the treatments that move the class's points, tell the one with the largest errors."""
        most, complete = most_points(self.comparison.data), yardstick.verdicts(YARDSTICK).points
        moved = []
        for label in self.labels:
            measures, own = self.comparison.measures(label), self.comparison.verdicts(label)
            noise = (
                measures["points_rmse"] / np.sqrt(self.n_persons) / self._precision(self.comparison, label)
            )
            shifts = measures["points_bias"], float(own.weights @ np.nan_to_num(own.points - complete))
            if all(self._is_clear(shift, noise, _POINTS_WORTH_TELLING * most) for shift in shifts):
                moved.append(label)
        if not moved:
            return None
        if best is not None:
            rates = {label: self._rates(label, yardstick, None, best) for label in moved}
            worst = max(moved, key=lambda label: rates[label]["wrong_verdict"])
            return Finding("selection", model=worst, best=best, **rates[worst])
        worst = max(moved, key=lambda label: self.comparison.measures(label)["points_rmse"])
        bias = self.comparison.measures(worst)["points_bias"]
        return Finding(
            "points", model=worst, bias=bias, most=most, **self._rates(worst, yardstick, points, None)
        )

    def _astray(self, yardstick: "Comparison") -> list[str]:
        """Return the treatments whose scores follow the propensity, and have lost most of the ability."""
        half = yardstick.measures(YARDSTICK)["reliability_true"] / 2
        measured = {label: self.comparison.measures(label) for label in self.labels}
        astray = [
            label
            for label, own in measured.items()
            if own["reliability_true"] < half < own["reliability_claimed"]
            and abs(own["propensity_correlation"]) > abs(own["ability_correlation"])
        ]
        return sorted(astray, key=lambda label: measured[label]["reliability_true"])

    def _items(self, yardstick: "Comparison", labels: list[str]) -> Finding | None:
        """Tell the largest distortion of the difficulties: of their mean, else of blocks or spread."""
        items, values = self.sample.items, self.comparison.data.values
        truth = items["difficulty"].to_numpy()
        variances = 1 / (_INFORMATION * (values >= 0).sum(axis=0).clip(1))

        def errors(comparison: "Comparison", label: str) -> Floats:
            estimates = comparison[label].items["difficulty"].reindex(items.index).to_numpy()
            return estimates / comparison.estimates(label).units.mean() - truth

        complete, found = errors(yardstick, YARDSTICK), dict[str, list[Finding]]()
        for label in labels:
            own = errors(self.comparison, label)
            known = np.isfinite(own + complete)
            if known.sum() < 2:
                continue
            own, excess, x = own[known], (own - complete)[known], truth[known] - truth[known].mean()
            origin = self._sd**2 * (1 / self._precision(self.comparison, label) - 1) / self.n_persons
            contrasts = {"difficulties": (np.full(len(x), 1 / len(x)), origin)}
            if "block" in items:
                hard, easy = (items["block"].to_numpy()[known] == name for name in ("hard", "easy"))
                if hard.any() and easy.any():
                    contrasts["blocks"] = hard / hard.sum() - easy / easy.sum(), 0.0
            if x @ x > 1e-9:
                contrasts["spread"] = x / (x @ x), origin / self._sd**2
            for kind, (weights, more) in contrasts.items():
                # Free slopes make difficulties noisier than the information says, and their scatter shows it.
                scatter = np.var(excess - weights * (weights @ excess) / (weights @ weights))
                noise = np.sqrt(weights**2 @ np.maximum(variances[known], scatter) + more)
                if self._is_clear(weights @ excess, noise) and abs(weights @ own) > abs(
                    weights @ (own - excess)
                ):
                    found.setdefault(kind, []).append(
                        Finding(kind, model=label, size=float(weights @ excess))
                    )
        first = next((found[kind] for kind in ("difficulties", "blocks", "spread") if kind in found), [])
        return max(first, key=lambda finding: abs(finding.facts["size"]), default=None)

    def _worst(self, measure: str, noise: float) -> list[str]:
        """Return the models that are clearly off on a measure, the worst first."""
        sizes = {label: abs(self.comparison.measures(label).get(measure, np.nan)) for label in self.labels}
        clear = [
            label
            for label, size in sizes.items()
            if self._is_clear(size, noise / np.sqrt(self._precision(self.comparison, label)))
        ]
        return sorted(clear, key=lambda label: -sizes[label])

    def _trait_correlation(self) -> Finding | None:
        n_first = self.n_persons * self.sample.design.shares[0]
        for label in self._worst("trait_correlation_bias", n_first**-0.5):
            measures = self.comparison.measures(label)
            return Finding(
                "correlation",
                model=label,
                estimate=measures["trait_correlation"],
                true=measures["trait_correlation"] - measures["trait_correlation_bias"],
                n_traits=len(self.sample.abilities),
                group=self.sample.groups.index[0] if len(self.sample.groups) > 1 else None,
            )
        return None

    def _style_error(self) -> Finding:
        for label in self._worst("style_error", self.n_persons**-0.5):
            return Finding("style-error", model=label, error=self.comparison.measures(label)["style_error"])
        return Finding("no-style-error")

    def _classes(self) -> Iterator[Finding]:
        """Tell how well the first mixture with the true number of classes sorts the persons into them."""
        for label in self.labels:
            counts = class_counts(self.sample, self.comparison[label])
            if counts is not None and (count := len(counts)) == counts.shape[1]:
                share, by_guess = (
                    float(counts.trace() / counts.sum()),
                    counts.sum(axis=1).max() / counts.sum(),
                )
                found = share - by_guess > Z * 0.5 / np.sqrt(counts.sum())
                yield Finding("classes" if found else "no-classes", model=label, count=count, share=share)
                return
