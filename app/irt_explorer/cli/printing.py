"""A comparison as text for a terminal, and as JSON."""

import json
import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from irt_explorer.cli.flags import as_flags, with_flags
from irt_explorer.cli.terminal import as_bullets, as_prose, as_sections, as_tables, printable
from irt_explorer.exports import correlation_tables, group_table, scale_tables
from irt_explorer.report.answer import DOUBTS
from irt_explorer.report.checks import LISTED_PAIRS, checks_sentence, dif_sentence, dif_table, model_fit_table
from irt_explorer.report.correlations import across_scales, tables_across_scales
from irt_explorer.report.description import categories_by_group, missing_by_group
from irt_explorer.report.groups import group_tables, means_table
from irt_explorer.report.models import item_table, latent_tables, model_table
from irt_explorer.report.omissions import contrast_table, share_table
from irt_explorer.report.scale import reporting_tables, scaled
from irt_explorer.report.section import labelled
from irt_explorer.tables import TableView, number_rows
from irtcore import Coding, Comparison
from irtcore.comparing.advice import advise
from irtcore.comparing.answer import Answer
from irtcore.comparing.checks import DifComparison, checked_model
from irtcore.comparing.correlations import has_correlations
from irtcore.comparing.group_comparison import compare_groups
from irtcore.comparing.overview import Overview
from irtcore.comparing.reporting_scale import ReportingScale
from irtcore.data.category_use import category_use
from irtcore.data.coding.reading import Reading
from irtcore.data.missingness import describe_missingness
from irtcore.data.omission_evidence import omission_evidence, why_no_evidence


def as_json(
    comparison: Comparison, answer: Answer | None, scale: ReportingScale | None, dif: DifComparison | None
) -> str:
    groups = compare_groups(comparison) if len(comparison.groups) > 1 else None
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
    notes = [*comparison.notes, *on_groups, advise(comparison.data, comparison).headline]
    result: dict[str, Any] = {
        "models": models,
        "checks": _check_records(comparison, dif),
        "notes": [*map(with_flags, notes)],
    }
    if answer:
        told = {"question": answer.question, "findings": [*answer.findings], "case": answer.results.case}
        result = {"answer": told | {"doubts": [*answer.doubts]}, **result}
    tables = (scale_tables(comparison, scale) if scale else {}) | correlation_tables(comparison)
    result |= {name: table.to_dict("records") for name, table in tables.items() if name != "scale_scores"}
    return json.dumps(_strict(result), indent=2, allow_nan=False)


def _check_records(comparison: Comparison, dif: DifComparison | None) -> dict[str, Any]:
    fit = comparison[model := checked_model(comparison)]
    failures = [*fit.checks.failures, *filter(None, [dif.failure if dif else None])]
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


def _check_sections(comparison: Comparison) -> dict[str, str]:
    fit = comparison[model := checked_model(comparison)]
    verdict = f"{checks_sentence(model, fit)}\n{as_bullets(*fit.checks.failures)}".rstrip()
    return {"Checks": verdict} | as_tables(model_fit_table(model, fit))


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _strict(entry) for name, entry in value.items()}
    if isinstance(value, list):
        return [_strict(entry) for entry in value]
    if isinstance(value, float):
        return round(value, 6) + 0.0 if math.isfinite(value) else None
    return None if value is pd.NA else value


def answer_as_text(answer: Answer) -> str:
    findings = [as_prose(answer.question), as_bullets(*answer.findings), as_prose(answer.results.case)]
    doubts = as_bullets(*answer.doubts, answer.verdict, *answer.failures)
    return as_sections({"Result": "\n".join(findings), DOUBTS: doubts})


def dif_as_text(dif: DifComparison) -> str:
    return as_sections({"DIF": as_prose(dif_sentence(dif))} | as_tables(dif_table(dif)))


def details_as_text(comparison: Comparison, scale: ReportingScale | None, score: str) -> Iterator[str]:
    """Yield the parts after the answer, each as soon as it is computed. The items come last."""
    return map(as_sections, filter(None, _details(comparison, scale, score)))


def _details(comparison: Comparison, scale: ReportingScale | None, score: str) -> Iterator[dict[str, str]]:
    data, named, reference = comparison.data, labelled(comparison), next(iter(comparison.fits))
    advice, scales = advise(data, comparison), comparison[reference].abilities
    yield {
        "Advice": as_prose(advice.headline) + "\n" + as_bullets(*advice.evidence, *advice.cautions),
        "How the file was read": str(data.reading),
        **({"Notes": as_bullets(*named.notes)} if named.notes else {}),
    }
    if scale:
        yield from (_on_scale(comparison, name, scale) for name in scales)
    if has_correlations(comparison):
        yield as_tables(*tables_across_scales(*across_scales(comparison, reference)))
    if len(comparison.groups) > 1:
        groups = compare_groups(named)
        yield (
            {"Groups": as_prose(groups.summary)}
            | as_tables(*group_tables(groups), means_table(comparison, of_abilities=True))
            | {"Standard errors": as_prose(" ".join([groups.method, *groups.notes]))}
        )
    else:
        spreads = pd.concat({label: fit.groups for label, fit in named.fits.items()})
        yield as_tables(
            TableView("Mean and SD", ["Model", "Mean", "SD"], number_rows(spreads.droplevel(1), 3))
        )
    yield _check_sections(comparison)
    yield from _descriptions(comparison)
    yield {"The models compared": as_prose(named.sentence)} | as_tables(
        model_table(Overview.of(comparison, method=score)),
        *(latent_tables(comparison) if comparison.of_ratings else ()),
        item_table(comparison, "difficulty", "Item difficulties", 3),
        item_table(comparison, "discrimination", "Item discriminations", 3),
    )


def _on_scale(comparison: Comparison, dimension: str, scale: ReportingScale) -> dict[str, str]:
    results = scaled(comparison, next(iter(comparison.fits)), dimension, scale)
    sections = {"The reporting scale": as_prose(results.case)} | as_tables(*reporting_tables(results))
    on = f": {dimension}" * (len(comparison.data.scales) > 1)
    return {title + on: text for title, text in sections.items()}


def _descriptions(comparison: Comparison) -> Iterator[dict[str, str]]:
    data = comparison.data
    missing = describe_missingness(data)
    if comparison.of_ratings:
        yield as_tables(categories_by_group(category_use(data)))
    by_group = missing_by_group(missing) if missing.rate and len(comparison.groups) > 1 else None
    yield {"Missing answers": as_prose(str(missing))} | as_tables(by_group)
    if not why_no_evidence(data):
        found = omission_evidence(data)
        evidence = f"{as_prose(found.sentence)}\n{as_bullets(*found.advice)}"
        yield {"Who omits what": evidence} | as_tables(contrast_table(found), share_table(found))


def questions_as_text(reading: Reading) -> str:
    """Return every open question on a line of its own, and the flags that accept all their proposals."""
    on_columns = any(question.kind in ("column", "no items") for question in reading.questions)
    aside = [note for note in reading.notes if on_columns and note.kind == "set aside"]
    lines = [with_flags(message) for message in (*reading.questions, *aside)]
    proposals = [question.proposal for question in reading.questions if question.proposal]
    if len(proposals) > 1:
        lines.append(f"To accept the proposals, add: {as_flags(Coding().accept(*proposals).options())}")
    return printable("\n".join(lines))
