"""The process that a missing-answer design describes: its numbers, its probabilities and its samples."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.polynomial.hermite_e import hermegauss

from irtcore.arrays import Bools, Floats, Ints
from irtcore.caching import cached_property
from irtcore.data.responses import NOT_ADMINISTERED, NOT_REACHED, OMITTED, Responses
from irtcore.simulation import administration, missing_items
from irtcore.simulation.draws import Draws, Seed, item_runs, lower_root, pick
from irtcore.simulation.kernel import category_probabilities, logistic
from irtcore.simulation.sample import Sample
from irtcore.wording import numbered

if TYPE_CHECKING:
    from irtcore.simulation.missing import MissingDesign

_ABILITY, _PROPENSITY, _BACKGROUND, _BOOKLET, _ANSWER, _INDICATOR = range(6)

_NODES, _WEIGHTS = hermegauss(21)
_WEIGHTS /= _WEIGHTS.sum()


class MissingProcess:
    """Arrays here have items before persons, so that each item's random numbers lie together."""

    def __init__(self, design: "MissingDesign") -> None:
        self.design = design
        n_abilities, n_propensities = missing_items.dimension_counts(design)
        self.abilities = numbered("ability", n_abilities)
        if design.scale_names and n_abilities > 1:
            self.abilities = design.scale_names
        self.propensities = numbered("propensity", n_propensities)
        width = max(2, len(str(design.n_items)))
        self.names = design.item_names or tuple(f"I{i + 1:0{width}}" for i in range(design.n_items))

        self.correlations = missing_items.correlations(design)
        self.root = lower_root(self.correlations)
        ability_means = design.group_means(design.group_abilities, design.ability_gap, n_abilities)
        propensity_means = design.group_means(
            design.group_propensities, design.propensity_gap, n_propensities
        )
        self.means = np.vstack([ability_means, propensity_means])
        """(dimension, group)."""
        self.sds = np.vstack([design.ability_sds(n_abilities), np.ones((n_propensities, design.group_count))])
        self.mean_speeds = design.group_means(design.group_speeds, design.speed_gap)[0]

        self.difficulty, thresholds = missing_items.difficulties_and_thresholds(design)
        self.administration = administration.plan(design, self.difficulty, self.mean_speeds)
        if design.item_shift:
            self.difficulty[design.moved_item] += design.item_shift
        self.slopes = missing_items.slopes(design)
        self.indicator_slopes = np.array(design.indicator_loadings or np.ones((design.n_items, 1)), float)
        steps = missing_items.steps(design)
        self.maximum = np.array([len(own) for own in steps])
        """Each item's top score."""
        own_luck = np.asarray(design.guessings or 0.0)
        self.guessing = (own_luck + (1 - own_luck) * design.guessing) * (self.maximum == 1)
        most = self.maximum.max()
        self.category_thresholds = self.difficulty[:, None] + [
            [*own, *[np.inf] * (most - len(own))] for own in steps
        ]
        """(item, threshold), ∞ beyond an item's last."""
        self.simple = np.count_nonzero(self.slopes, axis=1) == 1
        """Whether an item loads on one ability only."""
        self.unit = np.where(self.simple, self.slopes.sum(axis=1), 1.0)
        self.intercepts = np.where(
            np.isfinite(self.category_thresholds), self.unit[:, None] * self.category_thresholds, np.inf
        )
        self.thresholds, self.omitted, self.expected_score = self._meet_missing_share(thresholds)

    def logits(self, latent: Floats, items: Ints | slice = slice(None)) -> tuple[Floats, Floats]:
        """Return a·ξ and c·θ − γ. (dimension, person) -> 2 × (item, person)"""
        n_abilities = len(self.abilities)
        response = self.indicator_slopes[items].dot(latent[n_abilities:]) - self.thresholds[items, None]
        return self.slopes[items].dot(latent[:n_abilities]), response

    def answer_probabilities(self, logit: Floats, items: Ints | slice = slice(None)) -> Floats:
        """Return P(Y = k) given each item's a·ξ. (item, ...) -> (category, item, ...)"""
        trailing = (..., *[None] * (logit.ndim - 1))
        intercepts = self.intercepts[items].T[trailing]
        guessing = self.guessing[items][trailing]
        probabilities = category_probabilities(logit - intercepts)
        if guessing.any():
            lucky = guessing * probabilities[0]
            probabilities[0] -= lucky
            probabilities[1] += lucky
        return probabilities

    def response_probabilities(self, logit: Floats, items: Ints | slice = slice(None)) -> Floats:
        """Return P(D = 1 | Y = k) given each item's θ − γ. (item, ...) -> (category, item, ...)"""
        credit = np.arange(self.maximum.max() + 1)[:, None] / self.maximum[items]
        return logistic(logit + self.design.dependence * credit[(..., *[None] * (logit.ndim - 1))])

    def _meet_missing_share(self, thresholds: Floats) -> tuple[Floats, Floats, Floats]:
        """Shift γ so that the expected share omitted is the one asked for.

        Returns γ, and each item's expected share omitted and expected observed score. An item sees only its
        own a·ξ and c·θ, which are bivariate normal. Integrating the first out leaves the joint weights of Y
        and the nodes of the second, so a Newton step needs one dimension only.
        """
        design, n_abilities = self.design, len(self.abilities)
        roots = self.sds.T[:, :, None] * self.root
        answer = np.einsum("ia,gad->igd", self.slopes, roots[:, :n_abilities])
        response = np.einsum("ip,gpd->igd", self.indicator_slopes, roots[:, n_abilities:])
        sd = np.linalg.norm(response, axis=-1)
        shared = (answer * response).sum(axis=-1) / np.maximum(sd, 1e-12)
        own = np.sqrt(((answer**2).sum(axis=-1) - shared**2).clip(0))
        answer_logit = (self.slopes @ self.means[:n_abilities])[..., None] + shared[..., None] * _NODES
        joint = self.answer_probabilities(answer_logit[..., None] + own[..., None, None] * _NODES) @ _WEIGHTS
        joint *= design.shares[:, None] * _WEIGHTS
        logit = (self.indicator_slopes @ self.means[n_abilities:] - thresholds[:, None])[..., None]
        logit = logit + sd[..., None] * _NODES

        shift = -np.inf if design.missing == 0 else 0.0
        for _ in range(200):
            responds = self.response_probabilities(logit - shift)
            answered = joint * responds
            if not design.missing:
                break
            excess = answered.sum() / design.n_items - (1 - design.missing)
            if abs(excess) < 1e-10:
                break
            slope = (answered * (1 - responds)).sum() / design.n_items
            shift += np.clip(excess / max(slope, 1e-12), -1, 1)
        by_category = answered.sum(axis=(2, 3))
        omitted = (joint - answered).sum(axis=(0, 2, 3))
        return thresholds + shift, omitted, np.arange(len(by_category)) @ by_category

    def routing_index(self, score: Floats | Ints) -> Floats:
        """Return the routing block's part in the choice of route: the hard one if this plus Z is above 0."""
        plan = self.administration
        spread = self.maximum[plan.routing].sum() / 4
        return plan.by_answers * (score - self.expected_score[plan.routing].sum()) / spread

    def background(self, standard_ability: Floats, noise: Floats, members: Ints) -> tuple[Floats, Floats]:
        """Return speed and the covariate, each tied to the first ability as standardised within its group."""
        correlation = np.array([[self.design.speed_correlation], [self.design.covariate_correlation]])
        speed, covariate = correlation * standard_ability + np.sqrt(1 - correlation**2) * noise
        return speed + self.mean_speeds[members], covariate

    def answer(self, latent: Floats, uniforms: tuple[Floats, Floats], items: slice) -> tuple[Ints, Bools]:
        """Return the answers, and whether each is omitted. (dimension, person) -> 2 × (item, person)"""
        answer, logit = self.logits(latent, items)
        complete = pick(self.answer_probabilities(answer, items), uniforms[0])
        if self.design.dependence:
            logit += complete * (self.design.dependence / self.maximum[items, None])
        return complete, uniforms[1] >= logistic(logit)

    def uniforms(self, seed: Seed, persons: Ints) -> tuple[Floats, Floats]:
        """Return the random numbers behind some persons' answers and omissions: 2 × (item, person)."""
        draws, shape = Draws(seed), (self.design.n_items, int(persons.max()) + 1)
        return draws.uniform(_ANSWER, *shape)[:, persons], draws.uniform(_INDICATOR, *shape)[:, persons]

    def administer(self, values: Ints, speed: Floats, covariate: Floats, turn: Floats) -> Ints:
        """Blank the cells not given or not reached in `values` (person, item), and return the booklets.

        `turn`, between 0 and 1, deals out booklets that are not routed.
        """
        plan = self.administration
        if plan.routed:
            score = values[:, plan.routing].clip(0).sum(axis=1)
            booklet = (self.routing_index(score) + plan.by_covariate * covariate > 0).astype(int)
        else:
            booklet = (turn * len(plan.booklets)).astype(int)
        if self.design.not_reached:
            for index, needed in enumerate(plan.needed_speed):
                values[np.where(booklet == index, speed, np.inf)[:, None] < needed] = NOT_REACHED
        if not plan.booklets.all():
            values[~plan.booklets[booklet]] = NOT_ADMINISTERED
        return booklet

    def responses(self, values: Ints, complete: Ints, members: Ints, covariate: Floats) -> Responses:
        scales = {name: self._loading_on(self.slopes[:, d]) for d, name in enumerate(self.abilities)}
        return Responses(
            values=values,
            items=self.names,
            categories=tuple(tuple(range(top + 1)) for top in self.maximum.tolist()),
            scales=scales if len(scales) > 1 else {},
            groups=self.design.categorical(members),
            covariates=pd.DataFrame({"covariate": covariate}) if self.administration.by_covariate else None,
            complete=complete,
        )

    def simulate(self, seed: Seed) -> Sample:
        design, plan, draws = self.design, self.administration, Draws(seed)
        n = design.n_persons
        members = design.members(n)
        standard = self.root @ np.concatenate(
            [
                draws.normal(_ABILITY, len(self.abilities), n),
                draws.normal(_PROPENSITY, len(self.propensities), n),
            ]
        )
        latent = self.means[:, members] + self.sds[:, members] * standard

        complete = np.empty((n, design.n_items), np.int8)
        values = np.empty_like(complete)
        for items in item_runs(design.n_items, n):
            shape = (items.stop - items.start, n, items.start)
            answers, omitted = self.answer(
                latent, (draws.uniform(_ANSWER, *shape), draws.uniform(_INDICATOR, *shape)), items
            )
            complete[:, items] = answers.T
            values[:, items] = (answers + omitted * (OMITTED - answers)).T

        persons: dict[str, Any] = dict(zip(self.abilities + self.propensities, latent, strict=True))
        covariate: Floats = np.zeros(n)
        if design.not_reached or design.administration != "all":
            speed, covariate = self.background(standard[0], draws.normal(_BACKGROUND, 2, n), members)
            booklet = self.administer(values, speed, covariate, draws.uniform(_BOOKLET, 1, n)[0])
            if design.not_reached:
                persons["speed"] = speed
            if plan.by_covariate:
                persons["covariate"] = covariate
            if len(plan.booklets) > 1:
                persons["booklet"] = booklet + 1
        responses = self.responses(values, complete, members, covariate)
        if responses.groups is not None:
            persons["group"] = responses.groups
        return Sample(
            responses=responses,
            persons=pd.DataFrame(persons),
            items=self.item_table.copy(deep=False),
            groups=self._group_table.copy(deep=False),
            covariance=self._covariance_table.copy(deep=False),
            design=design,
            seed=seed,
            abilities=self.abilities,
            propensities=self.propensities,
        )

    def fit_options(self) -> dict[str, Any]:
        options: dict[str, Any] = {}
        indicators = self.indicator_slopes[self.indicator_slopes != 0]
        if (self.slopes[self.slopes != 0] != 1).any() or len(set(indicators)) > 1:
            options["slopes"] = "free"
        if self.design.guessings and (lucky := self._loading_on(self.guessing)):
            options["guessing"] = (
                "estimated" if len(lucky) == (self.maximum == 1).sum() else dict.fromkeys(lucky, "estimated")
            )
        if len(self.propensities) > 1:
            options["propensities"] = {
                name: list(self._loading_on(self.indicator_slopes[:, d]))
                for d, name in enumerate(self.propensities)
            }
        return options

    def _loading_on(self, slopes: Floats) -> tuple[str, ...]:
        return tuple(self.names[i] for i in np.flatnonzero(slopes))

    @cached_property
    def item_table(self) -> pd.DataFrame:
        thresholds = np.where(np.isfinite(self.category_thresholds), self.category_thresholds, np.nan)
        columns: dict[str, Any] = {
            "difficulty": np.nanmean(thresholds, axis=1),
            "discrimination": np.where(self.simple, self.unit, np.linalg.norm(self.slopes, axis=1)),
        }
        if self.guessing.any():
            columns["guessing"] = self.guessing
        if self.maximum.max() > 1:
            columns |= {f"threshold_{k + 1}": column for k, column in enumerate(thresholds.T)}
        if len(self.abilities) > 1:
            columns |= {f"discrimination_{name}": self.slopes[:, d] for d, name in enumerate(self.abilities)}
            columns["intercept"] = self.unit * columns["difficulty"]
        columns |= {"threshold": self.thresholds, "missing": self.omitted}
        if self.administration.routed:
            columns["block"] = self.administration.blocks()
        return pd.DataFrame(columns, pd.Index(self.names, name="item"))

    @cached_property
    def _group_table(self) -> pd.DataFrame:
        return self.design.group_table(self.means[0], self.sds[0])

    @cached_property
    def _covariance_table(self) -> pd.DataFrame:
        dimensions = pd.Index(self.abilities + self.propensities)
        return pd.DataFrame(
            self.correlations * np.outer(self.sds[:, 0], self.sds[:, 0]), dimensions, dimensions
        )
