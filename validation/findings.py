"""How often the sentences and the advice are true: presets over new seeds, and blanks placed at random."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import irtcore
from irtcore.data.responses import OMITTED, Responses
from irtcore.simulation.presets import MECHANISMS, MISSING_PRESETS, STYLE_PRESETS
from validation.markdown import document, table

PRESETS = {**MECHANISMS, **MISSING_PRESETS, **STYLE_PRESETS}
OPENING_SEED = 1
OTHER_SEEDS = range(101, 121)
N_BLANK_SAMPLES = 500
RANDOM_BLANKS = ((500, 20, 0.1), (100, 10, 0.3), (2000, 30, 0.03), (300, 6, 0.5))
"""Persons, items and the share left blank."""


@dataclass(frozen=True)
class Point:
    """What a preset's sentence must say."""

    words: str
    findings: Mapping[str, Mapping[str, Any]]
    """By kind, its facts: each a value, or a function that accepts it."""

    def is_made_by(self, comparison: irtcore.Comparison) -> bool:
        found = {finding.kind: finding.facts for finding in comparison.findings}
        return all(
            kind in found
            and all(
                wanted(found[kind][name]) if callable(wanted) else found[kind][name] == wanted
                for name, wanted in facts.items()
            )
            for kind, facts in self.findings.items()
        )


def _among(*labels: str) -> Callable[[list[str]], bool]:
    return lambda models: set(labels) <= set(models)


def _closest(*labels: str) -> dict[str, dict[str, Any]]:
    return {"closest": {"models": list(labels)}}


_LOWERS = {"points": {"model": "incorrect", "bias": lambda bias: bias < 0}}
_RAISES = {"points": {"model": "ignore", "bias": lambda bias: bias > 0}}
_HARMLESS = Point(
    "A third of the cells are empty, and ignoring them does no harm",
    {"empty-harmless": {"share": lambda share: abs(share - 1 / 3) < 0.01}},
)
_BLOCKS = Point(
    "Ignoring draws the blocks together; the regression is closest",
    {"blocks": {"model": "ignore", "size": lambda size: size < 0}} | _closest("latent-regression"),
)
_BLIND = {"style-error": {"model": "pcm"}}
_STYLE = Point("Style misleads the blind model; the true one is closest", _BLIND | _closest("mpcm"))

POINTS = {
    "example-a": Point(
        "Scoring wrong costs points; two dimensions are closest", _LOWERS | _closest("between")
    ),
    "mcar": Point(
        "Scoring wrong costs points; ignoring is as close as any",
        _LOWERS | {"closest": {"models": _among("ignore")}},
    ),
    "operational": Point(
        "Ignoring and two dimensions are equally close", {"closest": {"models": _among("ignore", "between")}}
    ),
    "wrong-skipped": Point("Scoring wrong is closest", _closest("incorrect")),
    "unequal-willingness": Point(
        "Scoring wrong invents a difference, and two dimensions do not",
        {"difference-invented": {"models": lambda models: "incorrect" in models and "between" not in models}},
    ),
    "not-reached": Point(
        "Scoring wrong reverses the groups", {"difference-reversed": {"models": _among("incorrect")}}
    ),
    "guessing": Point(
        "Scoring wrong costs points; two dimensions are among the closest",
        _LOWERS | {"closest": {"models": _among("between")}},
    ),
    "example-b": Point(
        "Two propensities are closest; one is no better than ignoring",
        _closest("between") | {"no-gain": {"model": "One propensity", "other": "ignore"}},
    ),
    "example-c": Point(
        "Three forms agree, and are closest", {"closest": {"forms": lambda forms: forms.get("between") == 3}}
    ),
    "booklets": _HARMLESS,
    "mar-y": _HARMLESS,
    "mar-z": _BLOCKS,
    "mar-yz": _BLOCKS,
    "nmar-propensity": Point(
        "Ignoring raises points; two dimensions are closest", _RAISES | _closest("between")
    ),
    "nmar-answer": Point("Only Mislevy–Wu is closest", _closest("mislevy-wu")),
    "extreme": Point("Style misleads the blind model", _BLIND),
    "strong-extreme": _STYLE,
    "henninger-meiser": Point(
        "Style models come closer than partial credit",
        _BLIND | {"closest": {"models": lambda models: "pcm" not in models}},
    ),
    "style-gap": Point(
        "Only the blind model invents a difference", {"difference-invented": {"models": ["pcm"]}}
    ),
    "inflated-correlation": Point(
        "The blind model finds a correlation", {"correlation": {"model": "pcm", "estimate": lambda r: r > 0}}
    ),
    "acquiescence": Point("Style misleads the blind model", _BLIND),
    "acquiescence-balanced": Point("Style adds no clear error", {"no-style-error": {}}),
    "dont-know": Point(
        "Recoding to the midpoint invents a difference",
        {"difference-invented": {"recoded": True, "models": _among("pcm")}},
    ),
    "two-classes": Point(
        "Style misleads the blind model; the mixture finds the classes",
        _BLIND | {"classes": {"model": "constrained-mixture"}},
    ),
}


def compared(name: str, seed: int) -> irtcore.Comparison:
    preset = PRESETS[name]
    return irtcore.compare(preset.design.simulate(seed), preset.plan, **preset.options)


def random_blanks(seed: int, n_persons: int, n_items: int, share: float) -> Responses:
    data = irtcore.MissingDesign(n_persons=n_persons, n_items=n_items, missing=0).simulate(seed).responses
    blank = np.random.default_rng(seed).random(data.values.shape) < share
    return replace(data, values=np.where(blank, OMITTED, data.values).astype(np.int8), complete=None)


def advised_against_ignoring(seeds: Iterable[int], n_persons: int, n_items: int, share: float) -> int:
    samples = (random_blanks(seed, n_persons, n_items, share) for seed in seeds)
    return sum(irtcore.advise(data).recommended != "ignore" for data in samples)


def section() -> str:
    presets = [
        [
            f"`{name}`",
            point.words,
            "yes" if point.is_made_by(compared(name, OPENING_SEED)) else "no",
            str(sum(point.is_made_by(compared(name, seed)) for seed in OTHER_SEEDS)),
        ]
        for name, point in POINTS.items()
    ]
    blanks = [
        [
            f"{n_persons:,} × {n_items}",
            f"{share:.0%}",
            str(advised_against_ignoring(range(N_BLANK_SAMPLES), n_persons, n_items, share)),
        ]
        for n_persons, n_items, share in RANDOM_BLANKS
    ]
    return document(
        "## Findings and advice",
        "Each preset is fitted with its own models, and its findings are checked for the point "
        "that it is meant "
        f"to make: at the seed that a page opens with, and at seeds {OTHER_SEEDS[0]} to {OTHER_SEEDS[-1]}.",
        table(["Preset", "Its point", "Opening seed", f"Of {len(OTHER_SEEDS)} others"], presets),
        "Where blanks fall completely at random, ignoring them is right. The advice rests on a "
        "test at the 1% level.",
        table(["Persons × items", "Blank", f"Advised against ignoring, of {N_BLANK_SAMPLES:,}"], blanks),
    )


if __name__ == "__main__":
    print(section())
