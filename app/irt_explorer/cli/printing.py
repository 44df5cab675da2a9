"""A comparison as text for a terminal, and as JSON."""

import json
import math
import re
from textwrap import fill
from typing import Any

import pandas as pd

from irt_explorer.cli.flags import as_flags, with_flags
from irt_explorer.exports import group_table
from irtcore import Coding, Comparison
from irtcore.comparing.advice import Advice
from irtcore.comparing.group_comparison import GroupComparison
from irtcore.data.category_use import category_use
from irtcore.data.coding.reading import Reading
from irtcore.data.missingness import describe_missingness

_WIDTH = 100


def as_json(comparison: Comparison, groups: GroupComparison | None, advice: Advice) -> str:
    models = {}
    for label, fit in comparison.fits.items():
        table = fit.groups if groups is None else group_table(groups).loc[label]
        models[label] = {
            "loglik": fit.loglik,
            "n_parameters": int(fit.n_parameters),
            "converged": bool(fit.converged),
            "at_boundary": bool(fit.at_boundary),
            **({"aic": fit.aic, "bic": fit.bic} if comparison.of_ratings else {}),
            "items": fit.items.rename_axis("item").reset_index().to_dict("records"),
            "groups": table.rename(index=str).rename_axis("group").reset_index().to_dict("records"),
            "covariance": fit.covariance.to_dict(),
        }
    on_groups = () if groups is None else (groups.summary, groups.method, *groups.notes)
    notes = [*comparison.notes, *on_groups, advice.headline]
    return json.dumps(
        _strict({"models": models, "notes": [*map(with_flags, notes)]}), indent=2, allow_nan=False
    )


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _strict(entry) for name, entry in value.items()}
    if isinstance(value, list):
        return [_strict(entry) for entry in value]
    if isinstance(value, float):
        return round(value, 6) + 0.0 if math.isfinite(value) else None
    return None if value is pd.NA else value


def as_text(comparison: Comparison, groups: GroupComparison | None, advice: Advice) -> str:
    data = comparison.data
    sections = {"How the file was read": str(data.reading)}
    missing = describe_missingness(data)
    if comparison.of_ratings:
        sections["Use of the categories"] = _table(category_use(data).by_group, "{:.1%}")
    sections["Missing answers"] = _prose(str(missing))
    if missing.rate and groups is not None:
        sections["Missing answers"] += "\n" + _table(missing.by_group, "{:.1%}")
    sections["Models"] = _table(comparison.summary, "{:.2f}")
    if not comparison.of_ratings:
        sections["Models"] += "\nThe treatments' likelihoods are of different data, and cannot be ranked."
    sections["Item difficulties"] = _table(comparison.items)
    slopes = comparison.item_table("discrimination")
    if (slopes := slopes.loc[:, slopes.nunique() > 1]).size:
        sections["Item discriminations"] = _table(slopes)
    for label, fit in comparison.fits.items():
        if comparison.of_ratings and len(fit.dimensions) > 1:
            sections[f"Correlations under {label}"] = _table(fit.correlation)
    if groups is None:
        sections["Mean and SD"] = _table(pd.concat({k: fit.groups for k, fit in comparison.fits.items()}))
    else:
        sections |= _group_sections(comparison, groups)
    sections["Result"] = _prose(comparison.sentence if groups is None else groups.summary)
    sections["Advice"] = _prose(advice.headline) + "\n" + _bullets(*advice.evidence, *advice.cautions)
    if comparison.notes:
        sections["Notes"] = _bullets(*comparison.notes)
    text = "\n\n".join(f"{title}\n{'-' * len(title)}\n{body}" for title, body in sections.items())
    return _printable(text)


def questions_as_text(reading: Reading) -> str:
    """Return every open question on a line of its own, and the flags that accept all their proposals."""
    on_columns = any(question.kind in ("column", "no items") for question in reading.questions)
    aside = [note for note in reading.notes if on_columns and note.kind == "set aside"]
    lines = [with_flags(message) for message in (*reading.questions, *aside)]
    proposals = [question.proposal for question in reading.questions if question.proposal]
    if len(proposals) > 1:
        lines.append(f"To accept the proposals, add: {as_flags(Coding().accept(*proposals).options())}")
    return _printable("\n".join(lines))


def _printable(text: str) -> str:
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)  # A name must not steer the terminal.


def _group_sections(comparison: Comparison, groups: GroupComparison) -> dict[str, str]:
    table, first = group_table(groups), comparison.fits[groups.reference]

    def side_by_side(form: str, skip: str | None = None) -> str:
        cells = pd.Series([form.format(**row) for row in table.to_dict("records")], table.index)
        return _table(pd.DataFrame({label: cells.loc[label] for label in comparison.fits if label != skip}))

    on = f" on {first.abilities[0]}" if len(first.abilities) > 1 else ""
    sections = {
        f"Groups{on}: mean (SD) and rank": side_by_side("{mean:.3f} ({sd:.3f}) {rank}"),
        "Standardised means (standard error)": side_by_side("{standardised:+.3f} ({standardised_se:.3f})"),
    }
    if len(comparison.fits) > 1:
        changes = side_by_side("{change:+.3f} ({change_se:.3f})", skip=groups.reference)
        sections[f"Change from {groups.reference} (paired standard error)"] = changes
    sections[[*sections][-1]] += "\n" + _prose(" ".join([groups.method, *groups.notes]))
    for ability in first.abilities[1:]:
        means = {label: fit.groups_on(ability)["mean"] for label, fit in comparison.fits.items()}
        sections[f"Group means on {ability}"] = _table(pd.DataFrame(means))
    return sections


def _table(frame: pd.DataFrame, form: str = "{:.3f}") -> str:
    return frame.to_string(float_format=form.format, na_rep="", index_names=False)


def _prose(text: str) -> str:
    return fill(with_flags(text), _WIDTH, break_on_hyphens=False)


def _bullets(*lines: str) -> str:
    return "\n".join(
        fill(f"- {with_flags(line)}", _WIDTH, subsequent_indent="  ", break_on_hyphens=False)
        for line in lines
    )
