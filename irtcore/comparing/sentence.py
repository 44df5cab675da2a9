"""What a comparison shows. The findings are chosen here, and this is the one place that words them."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import TYPE_CHECKING

from irtcore.comparing.disagreement import disagreements
from irtcore.comparing.distortions import Distortions
from irtcore.comparing.finding import Finding
from irtcore.comparing.winner import closest
from irtcore.data.responses import NOT_ADMINISTERED
from irtcore.messages import Message, worded
from irtcore.wording import listing, signed

if TYPE_CHECKING:
    from irtcore.comparing.comparison import Comparison


def findings_of(comparison: "Comparison", points: float | None, best: float | None) -> tuple[Message, ...]:
    messages = []
    for finding in _findings(comparison, points, best):
        words = _words(comparison, finding)
        text = f"{words[0].upper()}{words[1:]}"
        messages.append(Message(finding.kind, text, finding.remedies, **finding.facts))
    return tuple(messages)


def _findings(comparison: "Comparison", points: float | None, best: float | None) -> Iterator[Finding]:
    labels = [label for label, fit in comparison.fits.items() if not fit.model.needs_truth]
    if not labels:
        if comparison.refused:
            yield Finding("all-refused", reason=next(iter(comparison.refused.values())))
        else:
            yield Finding("only-complete" if comparison.fits else "nothing-fitted")
        return
    trusted = [label for label in labels if comparison[label].converged]
    empty = float((comparison.data.values == NOT_ADMINISTERED).mean())
    if comparison.treatments_coincide and (comparison.sample is None or not empty):
        yield Finding("coincide", share=empty)
        if trusted and comparison.sample is None:
            yield from (one for one in disagreements(comparison, trusted[:1]) if one.kind == "mean")
    elif trusted and comparison.sample is None:
        yield from disagreements(comparison, trusted)
    elif trusted:
        distortions = Distortions(comparison, trusted)
        of_ratings = comparison.data.kind == "rating"
        yield from distortions.of_ratings() if of_ratings else distortions.of_test(points, best)
        if not comparison.treatments_coincide:
            yield from closest(comparison, trusted)
    if failed := [label for label in labels if label not in trusted]:
        yield Finding("unconverged", models=failed)


def _phrase(comparison: "Comparison", label: str) -> str:
    """Return what a sentence calls a fit. Variants of a model may be told apart by their propensities."""
    fit = comparison[label]
    variants = [other for other in comparison.fits.values() if other.model == fit.model]
    if fit.model.reports_propensity and 1 < len(variants) == len({len(one.dimensions) for one in variants}):
        count = len(fit.dimensions) - len(fit.abilities)
        number = {1: "one propensity", 2: "two propensities"}.get(count, f"{count} propensities")
        if sum(other.model.reports_propensity for other in comparison.fits.values()) == len(variants):
            return f"the model with {number}"
        return f"{fit.model.phrase} with {number}"
    return fit.model.phrase if label == fit.model.name else f"“{label}”"


def _size(value: float) -> str:
    return f"{abs(value):.{1 if abs(value) >= 0.995 else 2}f}"


def _words(comparison: "Comparison", finding: Finding) -> str:
    facts = SimpleNamespace(**finding.facts)
    who, other = (
        _phrase(comparison, vars(facts)[name]) if name in vars(facts) else "" for name in ("model", "other")
    )
    everyone = [_phrase(comparison, label) for label in vars(facts).get("models", ())]
    on_scale = f" on the scale {facts.scale}" if vars(facts).get("scale") else ""
    kind = "model" if comparison.of_ratings else "treatment"
    truth = "traits" if comparison.data.kind == "rating" else "points"
    recoded = "with blanks recoded to the midpoint, " * vars(facts).get("recoded", False)
    verdicts = ""
    if "wrong_verdict" in finding.facts:
        verdicts = (
            f"{100 * facts.wrong_verdict:.0f} in 100 the wrong verdict "
            f"({100 * facts.complete:.0f} with complete data)"
        )

    match finding.kind:
        case "all-refused":
            return f"no model could be fitted. {worded(facts.reason)}"
        case "only-complete":
            return "only the complete data have been fitted."
        case "nothing-fitted":
            return "nothing has been fitted yet."
        case "only-one":
            return f"only {who} has been fitted."
        case "unconverged":
            return f"{listing(everyone)} did not converge."
        case "coincide" if facts.share:
            return (
                f"{facts.share:.0%} of the cells are empty by design. No other cell is blank, so the "
                "treatments coincide."
            )
        case "coincide":
            return "no cell is blank, so the treatments coincide."

        case "empty":
            return f"{facts.share:.0%} of the cells are empty by design."
        case "empty-harmless":
            return (
                f"{facts.share:.0%} of the cells are empty by design, and ignoring them does no harm to the "
                f"class's points or the difficulties. The shorter test gives {verdicts}."
            )
        case "no-bias" if len(everyone) > 2 and facts.of_all:
            return "no treatment adds a clear bias to points or difficulties."
        case "no-bias":
            verb = "adds" if len(everyone) == 1 else "add"
            return f"{listing(everyone, most=3)} {verb} no clear bias to points or difficulties."
        case "points":
            size = f"{abs(facts.bias):.{1 if abs(facts.bias) >= 0.095 else 2}f} points of {facts.most}"
            change = f"costs the class {size}" if facts.bias < 0 else f"raises the class by {size}"
            return f"{who} {change}, and gives {verdicts}."
        case "selection":
            return (
                f"if the best {facts.best:.0%} pass, a shift of everyone does no harm. Then {who} gives "
                f"{verdicts}."
            )
        case "difficulties":
            direction = "harder" if facts.size > 0 else "easier"
            return f"{who} makes items look {_size(facts.size)} logits {direction} than the complete data do."
        case "blocks":
            change = "pushes {} further apart" if facts.size > 0 else "draws {} closer together"
            return f"{who} {change.format(f'the hard and the easy block {_size(facts.size)} logits')}."
        case "spread":
            verb = "stretches" if facts.size > 0 else "shrinks"
            return f"{who} {verb} the spread of the difficulties by {abs(facts.size):.0%}."
        case "astray":
            return (
                f"{who} measures willingness to answer: its scores correlate "
                f"{signed(facts.correlation)} with "
                f"ability, yet claim a reliability of {signed(facts.claimed)}."
            )
        case "shared-bias":
            direction = "harder" if facts.bias > 0 else "easier"
            return (
                f"even the complete data make items look {_size(facts.bias)} logits {direction}, so "
                "that bias "
                "comes from the item model."
            )

        case "difference-invented":
            groups = (
                "equal groups" if facts.n_groups == 2 else "the equal groups {} and {}".format(*facts.groups)
            )
            verb = "invents a difference of" if len(everyone) == 1 else "invent a difference of up to"
            return (
                f"{recoded}{listing(everyone, most=4)} {verb} {_size(facts.estimate)} logits between "
                f"{groups}{on_scale}."
            )
        case "difference-reversed" | "difference":
            behind, ahead = facts.groups if facts.true > 0 else facts.groups[::-1]
            reverses = finding.kind == "difference-reversed"
            return (
                f"{recoded}{everyone[0]} {'reverses' if reverses else 'distorts'} the difference between the "
                f"groups{on_scale}: {ahead} is truly {_size(facts.true)} logits ahead of {behind}, and seems "
                f"{_size(facts.estimate)} {'behind' if reverses else 'ahead'}."
            )
        case "correlation":
            where = "" if facts.group is None else f" in the group {facts.group}"
            return (
                f"{who} finds a {'mean ' * (facts.n_traits > 2)}correlation of "
                f"{signed(facts.estimate)}{where} "
                f"between traits that correlate {signed(facts.true)}."
            )
        case "style-error":
            return f"under {who}, style puts a typical trait off by {_size(facts.error)} logits."
        case "classes":
            return (
                f"{who} finds the {facts.count} classes, and sorts {100 * facts.share:.0f} in 100 "
                "persons rightly."
            )
        case "no-classes":
            return f"{who} sorts the persons into their {facts.count} classes no better than a guess does."
        case "no-style-error":
            return "style adds no clear error to the trait estimates."

        case "no-winner":
            return f"no {kind} is clearly closest to the true {truth}."
        case "closest":
            names = [
                _phrase(comparison, label) + (f" (in {count} forms that agree)" if count > 1 else "")
                for label, count in facts.forms.items()
            ]
            verb = "comes closest" if len(names) == 1 else "come about equally close"
            return f"{listing(names, most=3)} {verb} to the true {truth}."
        case "no-gain":
            return f"{who} does no better than {other}."

        case "bic-lead":
            return f"{who} fits best, with a BIC {facts.lead:,.0f} below the next."
        case "bic-tie":
            return f"{who} and {other} fit about equally well by BIC."
        case "not-comparable":
            return "these fits describe different data, so BIC cannot rank them."
        case "mean":
            return f"against the fixed items, the persons' mean{on_scale} is {signed(facts.mean)} logits."
        case "mean-moves" if facts.size < 0.005:
            return f"against the fixed items, the persons' mean{on_scale} is the same under every {kind}."
        case "mean-moves":
            return (
                f"with the items fixed, {who} puts the persons' mean{on_scale} {_size(facts.size)} "
                "logits higher "
                f"than {other} does."
            )
        case "order-kept":
            groups = "the groups of 10 or more persons" if facts.has_small else "the groups"
            scales = f" on all {facts.n_scales} scales" * (facts.n_scales > 1)
            return (
                f"{groups} keep their order{scales} under every {kind}, and no difference between them moves "
                f"by over {_size(max(facts.change, 0.01))} logits."
            )
        case "order-changes":
            first, second = facts.groups
            return (
                f"the estimates of {first} and {second}{on_scale} change places: {first} is "
                f"{_size(facts.ahead)} "
                f"logits ahead by {who}, and {_size(facts.behind)} behind by {other}."
            )
        case "difficulties-agree":
            return (
                f"the treatments agree on the mean difficulty to within {max(facts.size, 0.01):.2f} logits."
            )
        case "difficulties-differ":
            return f"{who} makes items look {_size(facts.size)} logits harder than {other} does."
    raise ValueError(f"No words are known for a finding of the kind {finding.kind!r}.")
