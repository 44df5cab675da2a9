"""A comparison as text for a terminal, and as JSON."""

import json
import math
from typing import Any

import pandas as pd

from irt_explorer.cli.flags import as_flags, with_flags
from irt_explorer.cli.terminal import as_bullets, as_prose, as_sections, as_tables, printable
from irt_explorer.exports import group_table
from irt_explorer.plots.palette import label_of
from irt_explorer.report.checks import LISTED_PAIRS, checks_sentence, dif_sentence, dif_table, model_fit_table
from irt_explorer.report.description import categories_by_group, missing_by_group
from irt_explorer.report.groups import group_tables, means_table
from irt_explorer.report.models import item_table, latent_tables, model_table
from irt_explorer.report.omissions import contrast_table, share_table
from irt_explorer.tables import TableView, number_rows
from irtcore import Coding, Comparison
from irtcore.comparing.advice import Advice
from irtcore.comparing.checks import DifComparison, checked_model
from irtcore.comparing.group_comparison import GroupComparison
from irtcore.comparing.overview import Overview
from irtcore.data.category_use import category_use
from irtcore.data.coding.reading import Reading
from irtcore.data.missingness import describe_missingness
from irtcore.data.omission_evidence import omission_evidence, why_no_evidence


def as_json(
    comparison: Comparison, groups: GroupComparison | None, advice: Advice, dif: DifComparison | None = None
) -> str:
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
    result = {"models": models, "checks": _check_records(comparison, dif), "notes": [*map(with_flags, notes)]}
    return json.dumps(_strict(result), indent=2, allow_nan=False)


def _check_records(comparison: Comparison, dif: DifComparison | None) -> dict[str, Any]:
    fit = comparison[model := checked_model(comparison)]
    failures = [*fit.checks.failures, *filter(None, [dif and dif.failure])]
    records = {
        "model": model,
        **fit.model_fit(),
        "items": fit.item_fit().reset_index().to_dict("records"),
        "q3": fit.q3().head(LISTED_PAIRS).reset_index().to_dict("records"),
        "failures": [{"kind": failure.kind, "text": with_flags(failure)} for failure in failures],
        "notes": [*map(with_flags, fit.checks.notes)],
    }
    if dif:
        items = dif.items.reset_index().to_dict("records")
        records["dif"] = {"items": items, "models": dif.models.to_dict(), "summary": with_flags(dif.summary)}
    return records


def _check_sections(comparison: Comparison, dif: DifComparison | None) -> dict[str, str]:
    fit = comparison[model := checked_model(comparison)]
    sections = as_tables(model_fit_table(model, fit), dif and dif_table(dif))
    sections["Checks"] = f"{checks_sentence(model, fit)}\n{as_bullets(*fit.checks.failures)}".rstrip()
    return sections | ({"DIF": as_prose(dif_sentence(dif))} if dif else {})


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _strict(entry) for name, entry in value.items()}
    if isinstance(value, list):
        return [_strict(entry) for entry in value]
    if isinstance(value, float):
        return round(value, 6) + 0.0 if math.isfinite(value) else None
    return None if value is pd.NA else value


def as_text(
    comparison: Comparison, groups: GroupComparison | None, advice: Advice, dif: DifComparison | None = None
) -> str:
    data = comparison.data
    sections = {"How the file was read": str(data.reading)}
    missing = describe_missingness(data)
    if comparison.of_ratings:
        sections |= as_tables(categories_by_group(category_use(data)))
    sections["Missing answers"] = as_prose(str(missing))
    if not why_no_evidence(data):
        found = omission_evidence(data)
        sections["Who omits what"] = f"{as_prose(found.sentence)}\n{as_bullets(*found.advice)}"
        sections |= as_tables(contrast_table(found), share_table(found))
    sections |= as_tables(
        missing_by_group(missing) if missing.rate and groups is not None else None,
        model_table(Overview.of(comparison)),
        item_table(comparison, "difficulty", "Item difficulties", 3),
        item_table(comparison, "discrimination", "Item discriminations", 3),
        *(latent_tables(comparison) if comparison.of_ratings else ()),
    )
    if groups is None:
        spreads = pd.concat({label_of(name): fit.groups for name, fit in comparison.fits.items()})
        sections |= as_tables(
            TableView("Mean and SD", ["Model", "Mean", "SD"], number_rows(spreads.droplevel(1), 3))
        )
    else:
        sections |= as_tables(*group_tables(groups), means_table(comparison, of_abilities=True))
        sections["Standard errors"] = as_prose(" ".join([groups.method, *groups.notes]))
    sections |= _check_sections(comparison, dif)
    # The groups' summary has standard errors, but is of one scale. The sentence covers them all.
    has_scales = any(len(fit.abilities) > 1 for fit in comparison.fits.values())
    results = [comparison.sentence] if groups is None or has_scales else []
    sections["Result"] = "\n".join(map(as_prose, [*results, *([groups.summary] if groups else [])]))
    sections["Advice"] = as_prose(advice.headline) + "\n" + as_bullets(*advice.evidence, *advice.cautions)
    if comparison.notes:
        sections["Notes"] = as_bullets(*comparison.notes)
    return as_sections(sections)


def questions_as_text(reading: Reading) -> str:
    """Return every open question on a line of its own, and the flags that accept all their proposals."""
    on_columns = any(question.kind in ("column", "no items") for question in reading.questions)
    aside = [note for note in reading.notes if on_columns and note.kind == "set aside"]
    lines = [with_flags(message) for message in (*reading.questions, *aside)]
    proposals = [question.proposal for question in reading.questions if question.proposal]
    if len(proposals) > 1:
        lines.append(f"To accept the proposals, add: {as_flags(Coding().accept(*proposals).options())}")
    return printable("\n".join(lines))
