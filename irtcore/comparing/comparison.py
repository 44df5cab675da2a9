"""Several models fitted to the same data, side by side."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from irtcore.arrays import Floats
from irtcore.caching import cached_property
from irtcore.comparing.distortions import YARDSTICK
from irtcore.comparing.sentence import findings_of
from irtcore.data.responses import NOT_REACHED, OMITTED, Responses
from irtcore.display import Displayed
from irtcore.docstrings import lists_fields
from irtcore.errors import DataError, ModelError
from irtcore.fitting.fit import Fit
from irtcore.fitting.fitting import fit, responses_of
from irtcore.messages import Message, Remedy
from irtcore.models.catalogue import CATALOGUE, MAIN_RATING_MODELS, MAIN_TREATMENTS, find_model
from irtcore.models.entries import Model
from irtcore.results.recovery import MEASURES, PersonEstimates, finite_scores, person_estimates, recovery
from irtcore.results.verdicts import Verdicts, check_mark, judge
from irtcore.simulation.sample import Sample
from irtcore.wording import listing

Models = Iterable[str | Model] | Mapping[str, str | Model | tuple[str | Model, Mapping[str, Any]]]
"""Models, by name or as entries; or labels, each with a model and any options of its own."""

_PRINTED = (
    "points_bias points_rmse wrong_verdict "
    "difficulty_bias difficulty_rmse ability_rmse ability_correlation reliability_claimed reliability_true "
    "gap_bias shift_correlation trait_correlation_bias"
)


def options_for(model: str | Model, options: Mapping[str, Any], *, of_test: bool = False) -> dict[str, Any]:
    """Return those of the options that the model takes. One that no model takes is an error.

    For a test, `guessing` goes to every model, so that one that has none refuses. Fitted without guessing, it
    would differ from the others in more than its treatment.
    """
    known = {name for entry in CATALOGUE.values() for name in entry.all_options} | {"anchor"}
    for name in options:
        if name not in known:
            raise ModelError(f"No model has the option {name!r}. Choose from {', '.join(sorted(known))}.")
    taken = find_model(model).all_options
    if of_test and np.any(options.get("guessing")):
        taken = (*taken, "guessing")
    return {name: value for name, value in options.items() if name in taken}


def compare(
    source: Sample | Responses | pd.DataFrame,
    models: Models | None = None,
    *,
    anchor: str | None = None,
    progress: Callable[[str, int], None] | None = None,
    **options: Any,
) -> "Comparison":
    """Fit several models to the same data, and set their results side by side.

    - `source`: responses, a DataFrame, or a simulated sample. With a sample, each fit is also compared with
      the truth.
    - `models`: a list of names or entries, or a dictionary that gives each a label and any options of its
      own. By default a test gets `ignore`, `incorrect`, `partial`, `omission-category` and `between`, and
      ratings get `pcm` and `mpcm`.
    - `anchor`: the label of one of the models. It is fitted first and the others keep its items, so that all
      share one scale.
    - `progress`: a function that is called with a model's label and the number of a step. It may raise
      `Cancelled`.
    - `options`: the options of `fit`. Each goes to the models that take it.

    A model that the data do not allow is listed in `refused` with the reason, and the others are still
    fitted.

    >>> print(irtcore.compare(data, ["incorrect", "ignore"], anchor="incorrect"))
    >>> irtcore.compare(data, {"Rasch": "ignore", "2PL": ("ignore", {"slopes": "free"})}).groups
    """

    def fitted(label: str, model: str | Model, chosen: dict[str, Any]) -> Fit:
        return fit(source, model, progress=progress and partial(progress, label), **chosen)

    source = responses_of(source) if isinstance(source, pd.DataFrame) else source
    *_, whole = compare_in_turn(source, models, fitted, anchor=anchor, **options)
    return whole


def keeping_items_of(anchor: Fit, options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options with which a model takes its items from the anchor."""
    return {**options, "fixed_items": anchor, "scaling_constant": None}


def compare_in_turn(
    source: Sample | Responses,
    models: Models | None,
    fitted: Callable[[str, str | Model, dict[str, Any]], Fit],
    *,
    anchor: str | None = None,
    **options: Any,
) -> Iterator["Comparison"]:
    """Yield the comparison so far after each model. `fitted(label, model, options)` returns one fit."""
    data = responses_of(source)
    if models is None:
        yardstick = ("complete",) if isinstance(source, Sample) else ()
        models = MAIN_RATING_MODELS if data.kind == "rating" else (*yardstick, *MAIN_TREATMENTS)
    if not isinstance(models, Mapping):
        entries = dict.fromkeys(map(find_model, [models] if isinstance(models, str | Model) else models))
        models = {entry.name: entry for entry in entries}
        if len(models) < len(entries):
            raise ModelError("Two of the models have the same name. Give each its own.")
    if not models:
        raise ModelError("There is no model to compare. Name at least one.")
    plan = {}
    for label, model in models.items():
        name, own = (model, {}) if isinstance(model, str | Model) else model
        plan[label] = name, options_for(name, options, of_test=data.kind == "test") | dict(own)

    if anchor is not None and anchor not in plan:
        raise ModelError(
            f"The anchor {anchor!r} is not among the models. Choose from {listing(plan, last='or')}."
        )

    fits: dict[str, Fit] = {}
    refused: dict[str, str] = {}
    for label in sorted(plan, key=lambda label: label != anchor):
        name, chosen = plan[label]
        if anchor in refused:
            refused[label] = f"Its anchor, {anchor}, was not fitted."
        else:
            try:
                fits[label] = fitted(
                    label, name, keeping_items_of(fits[anchor], chosen) if anchor in fits else chosen
                )
            except (ModelError, DataError) as error:
                refused[label] = str(error)
        ordered = {label: fits[label] for label in plan if label in fits}
        yield Comparison(source if isinstance(source, Sample) else data, ordered, dict(refused))


@lists_fields
@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Displayed):
    """Fits of the same data, as `compare` returns them. `comparison[label]` is one of the fits.

    To collect fits that you already have, start from an empty comparison:

    >>> irtcore.Comparison(data).with_fit(fit, "mine").summary
    """

    source: Sample | Responses
    """The responses, or the simulated sample."""
    fits: Mapping[str, Fit] = field(default_factory=dict)
    """The fits, by label."""
    refused: Mapping[str, str] = field(default_factory=dict)
    """The reason, for each model that could not be fitted."""
    _held: dict[tuple[str, str], Any] = field(default_factory=dict)
    """What has been computed of each fit: by its label, then "points" or a method of scoring."""

    def with_fit(self, fit: Fit, label: str | None = None) -> "Comparison":
        """Return a comparison that also has this `fit`, under `label` or else under its model's name."""
        return self.joined(Comparison(self.source, {label or fit.model.name: fit}))

    def with_refusal(self, label: str, reason: str) -> "Comparison":
        """Return a comparison in which the model with this `label` is refused for this `reason`."""
        return self.joined(Comparison(self.source, refused={label: reason}))

    def joined(self, *others: "Comparison") -> "Comparison":
        """Return one comparison of these models and those of the `others`. A later label wins."""
        fits, refused, held = dict(self.fits), dict(self.refused), self._held.copy()
        for other in others:
            if other.data is not self.data and not np.array_equal(other.data.values, self.data.values):
                raise DataError("Only comparisons of the same data can be joined.")
            fits = {label: fit for label, fit in fits.items() if label not in other.refused} | dict(
                other.fits
            )
            refused = {label: why for label, why in refused.items() if label not in other.fits}
            refused |= other.refused
            held = {key: value for key, value in held.items() if key[0] in fits and key[0] not in other.fits}
            held |= other._held.copy()
        return Comparison(self.source, fits, refused, held)

    def __getitem__(self, label: str) -> Fit:
        if label in self.refused:
            raise ModelError(self.refused[label])
        return self.fits[label]

    @property
    def data(self) -> Responses:
        """The responses that were fitted."""
        return responses_of(self.source)

    @property
    def sample(self) -> Sample | None:
        """The simulated sample with its truth, or None for real data."""
        return self.source if isinstance(self.source, Sample) else None

    @property
    def treatments_coincide(self) -> bool:
        """Whether the fits are of treatments that have no omissions, and no covariates, to differ on."""
        if not self.fits or self.of_ratings or self.data.covariates is not None:
            return False
        return not any((self.data.values == kind).any() for kind in (OMITTED, NOT_REACHED))

    @property
    def of_ratings(self) -> bool:
        """Whether every fit is of a rating model."""
        return bool(self.fits) and all(fit.model.of_ratings for fit in self.fits.values())

    @property
    def _first_of_ratings(self) -> Fit:
        return next(fit for fit in self.fits.values() if fit.model.of_ratings)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Each fit's log-likelihood, number of parameters and convergence.

        Rating models also have AIC and BIC, unless they treat omissions otherwise than the first does.
        Treatments have neither, since their likelihoods are of different data.
        """
        rows = {}
        for label, fitted in self.fits.items():
            rows[label] = {"label": fitted.model.label} | {
                name: getattr(fitted, name) for name in ("loglik", "n_parameters", "converged")
            }
            if fitted.model.of_ratings and fitted.comparable_with(self._first_of_ratings):
                rows[label] |= {"aic": fitted.aic, "bic": fitted.bic}
        return _by_model(rows)

    def item_table(self, column: str = "difficulty") -> pd.DataFrame:
        """Return one `column` of the fits' `items`, by item and model, for the items that every fit kept."""
        columns = {label: fit.items[column] for label, fit in self.fits.items() if column in fit.items}
        table = pd.concat(columns, axis=1, join="inner") if columns else pd.DataFrame()
        return table.rename_axis(index="item", columns="model")

    @property
    def items(self) -> pd.DataFrame:
        """The difficulties, by item and model."""
        return self.item_table()

    @cached_property
    def groups(self) -> pd.DataFrame:
        """Each group's mean, SD, rank (1 is the highest) and size `n`, on the first scale, by model."""
        tables = {
            label: fit.groups.assign(
                rank=fit.groups["mean"].rank(ascending=False, method="min").astype("Int64"),
                n=fit.group_sizes,
            )
            for label, fit in self.fits.items()
        }
        return pd.concat(tables, axis=1, names=["model", None]) if tables else pd.DataFrame()

    def _points(self, label: str) -> Floats:
        if (label, "points") not in self._held:
            self._held[label, "points"] = self[label].points()["points"].to_numpy()
        return self._held[label, "points"]

    @property
    def points(self) -> pd.DataFrame:
        """Each person's points on the whole test, by model. See `Fit.points`."""
        columns = {label: self._points(label) for label in self.fits}
        return pd.DataFrame(columns, self.data.ids).rename_axis(columns="model")

    def verdicts(self, label: str, points: float | None = None, *, best: float | None = None) -> Verdicts:
        """Return who passes under the model with this `label`. `points` and `best` are as in `decisions`."""
        truth = None if self.sample is None else self.sample.points
        return judge(self.data, self._points(label), truth, points=points, best=best)

    def decisions(self, points: float | None = None, *, best: float | None = None) -> pd.DataFrame:
        """Return each model's mean `points`, `pass_mark` and `pass_rate`.

        The pass mark is a number of `points`, by default half of the maximum. Or the share `best` of the
        persons pass, and then a shift of everyone changes no verdict. For a simulated sample there are also
        `points_true`, `pass_rate_true`, `false_pass`, `false_fail` and their sum `wrong_verdict`, as shares
        of all persons. Sampling weights count. Persons whom a model does not score are left out, and counted
        in `n_unscored`.

        >>> comparison.decisions(points=5)
        >>> comparison.decisions(best=0.25)
        """
        return _by_model({label: self.verdicts(label, points, best=best).rates for label in self.fits})

    def _against_truth(self, label: str, method: str) -> tuple[PersonEstimates, dict[str, float]]:
        if self.sample is None:
            raise DataError("The truth is known only for simulated data. Pass a design's sample to compare.")
        if (label, method) not in self._held:
            fitted = self.fits[label]
            scores = finite_scores(fitted, method)
            points = self._points(label) if self.data.kind == "test" else None
            self._held[label, method] = (
                person_estimates(self.sample, fitted, method, scores),
                recovery(self.sample, fitted, method, scores=scores, points=points),
            )
        return self._held[label, method]

    def estimates(self, label: str, method: str = "eap") -> PersonEstimates:
        """Return the scores by `method` of the model with this `label`, beside the true values."""
        return self._against_truth(label, method)[0]

    def measures(self, label: str, method: str = "eap") -> Mapping[str, float]:
        """Return the recovery measures of the model with this `label`, with persons scored by `method`."""
        return self._against_truth(label, method)[1]

    def recovery_by(self, method: str) -> pd.DataFrame:
        """Return `recovery` with persons scored by `method`: "eap", "map", "ml" or "wml"."""
        table = _by_model({label: self.measures(label, method) for label in self.fits})
        return table[[name for name in MEASURES if name in table]]

    @property
    def recovery(self) -> pd.DataFrame:
        """For a simulated sample, each model's bias, RMSE and other measures, with EAP scores."""
        return self.recovery_by("eap")

    @cached_property
    def yardstick(self) -> "Comparison":
        """A comparison of one fit, "complete": the same item model, on a sample's answers before deletion."""
        for label, fitted in self.fits.items():
            if fitted.model.needs_truth:
                held = {(YARDSTICK, what): value for (own, what), value in self._held.items() if own == label}
                return Comparison(self.source, {YARDSTICK: fitted}, _held=held)
        options = next((fitted.options for fitted in self.fits.values()), {})
        return compare(self.source, YARDSTICK, **options)

    def findings_at(self, points: float | None = None, *, best: float | None = None) -> tuple[Message, ...]:
        """Return `findings` for another pass mark. `points` and `best` are as in `decisions`.

        Each finding is a `Message`: a sentence that keeps its `kind` and its numbers, as `facts`.

        >>> comparison.findings_at(points=6)[0].facts
        """
        check_mark(points, best)
        return findings_of(self, points, best)

    @cached_property
    def findings(self) -> tuple[Message, ...]:
        """What the results show, the most important first. No winner is named within sampling noise."""
        return self.findings_at()

    @property
    def sentence(self) -> str:
        """The findings, as one text."""
        return " ".join(self.findings)

    @property
    def slopes_note(self) -> Message:
        """Which fits give all items the same slope, and which give each its own."""
        equal = [label for label, fitted in self.fits.items() if set(fitted.units.values()) == {"slopes"}]
        own = [label for label in self.fits if label not in equal]
        text = "Each item has its own slope."
        if equal:
            text = "All items have the same slope, as in the Rasch and partial credit models"
            text += f", except under {listing(own)}." if own else "."
        chosen = any(fitted.options.keys() & {"slopes", "fixed_items"} for fitted in self.fits.values())
        remedy = Remedy("Free the slopes to see whether that matters", {"slopes": "free"})
        return Message("slopes", text, [remedy] if equal and not chosen else [], equal=equal, own=own)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What a reader of the tables should know: the data's notes, the fits', and the refusals."""
        notes = [*self.data.notes, *([self.slopes_note] if self.fits else [])]
        without = [label for label, each in self.fits.items() if not each.model.allows_guessing]
        if without and any(each.specification.structure.guessed for each in self.fits.values()):
            notes.append(
                f"There is no guessing under {listing(without)}, so those items compare only roughly."
            )
        if self.treatments_coincide:
            notes.append("Every item that was given has an answer, so the treatments coincide.")
        said_by: dict[str, list[str]] = {}
        for label, fitted in self.fits.items():
            for note in fitted.notes:
                said_by.setdefault(note, []).append(label)
        for note, labels in said_by.items():
            if note not in notes:
                notes.append(note if len(labels) == len(self.fits) else _led_by(f"{listing(labels)}:", note))
        if any(len(fitted.items) > len(self.items) for fitted in self.fits.values()):
            notes.append(f"Items are compared on the {len(self.items)} that every model kept.")
        return (
            *notes,
            *(_led_by(f"{label} was not fitted.", reason) for label, reason in self.refused.items()),
        )

    def _tables(self) -> dict[str, pd.DataFrame]:
        if not self.fits:
            return {}
        tables = {"Models": self.summary}
        if self.sample is not None:
            shown = [name for name in _PRINTED.split() if name in self.recovery]
            tables["Against the truth"] = self.recovery[shown].T
        if len(self.groups) > 1:
            scales = next(iter(self.fits.values())).abilities
            tables[f"Groups on {scales[0]}" if len(scales) > 1 else "Groups"] = (
                self.groups.stack(level="model").swaplevel().loc[list(self.fits)]
            )
        if self.sample is None:
            tables["Difficulties"] = self.items
        return tables

    def _shown(self) -> list[str | tuple[str, pd.DataFrame]]:
        return [self.sentence, *self._tables().items(), *self.notes]


def _led_by(words: str, note: str) -> str:
    """Put words before a note, which keeps any remedies that it has."""
    if isinstance(note, Message):
        return Message(note.kind, f"{words} {note.text}", note.remedies, **note.facts)
    return f"{words} {note}"


def _by_model(rows: Mapping[str, Mapping[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame([*rows.values()], pd.Index([*rows], name="model"))
