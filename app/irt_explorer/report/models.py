"""The models side by side: what each does to the items and the scores, and how well it fits."""

from collections.abc import Callable, Mapping

import numpy as np
from markupsafe import Markup

from irt_explorer.plots.palette import MODEL_STYLES, model_label
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import diagonal, line, points, rule
from irt_explorer.report.section import (
    MOST_ROWS,
    Figure,
    Section,
    bullets,
    figure_row,
    figures,
    labelled,
    more_rows,
    percent,
    spanning,
    titled,
)
from irt_explorer.ui.markup import columns, fold, joined, tag, text
from irt_explorer.ui.tables import frame_table, number, table
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.movers import FAR, Movers, movers
from irtcore.errors import ModelError
from irtcore.fitting.fit import Fit

_FEWEST_IN_A_POINT = 5
_ABBREVIATED = ("ers", "mrs", "ars", "dars")


def models_section(
    comparison: Comparison, reference: str, dimension: str | None, progress: Callable[..., None]
) -> Section:
    moves = {}
    for done, (name, fit) in enumerate(comparison.fits.items()):
        progress(done, len(comparison.fits))
        try:
            moves[name] = movers(comparison[reference], fit, dimension)
        except ModelError:
            continue  # Its row in the table has dashes.
    others = {name: moved for name, moved in moves.items() if name != reference}
    plots = (
        [_difficulties(others, reference), _scores(others, reference, comparison.of_ratings)]
        if others
        else []
    )
    latent = [_latent(name, fit) for name, fit in comparison.fits.items() if len(fit.dimensions) > 1]
    abilities = comparison[reference].abilities
    several = len(abilities) > 1 and len(comparison.groups) > 1
    return Section(
        comparison.sentence + (f" (Groups: scale {abilities[0]}.)" if several else ""),
        [
            plots,
            [_model_table(comparison, moves, reference, dimension)],
            [bullets("Notes", labelled(comparison).notes)],
            [columns(latent, least=24) if latent else None],
            [_item_table(comparison)],
        ],
    )


def _difficulties(moves: Mapping[str, Movers], reference: str) -> Figure:
    values = [moved.items[["first", "second"]] for moved in moves.values()]
    x = spanning(f"{MODEL_STYLES[reference].label} (logits)", *(one["first"] for one in values))
    y = spanning("Other models (logits)", *values)
    assert x.low is not None and x.high is not None
    drawn = [
        points(items["first"], items["second"], MODEL_STYLES[name], hover={"Item": items.index})
        for name, items in zip(moves, values, strict=True)
    ]
    return Figure(Plot("difficulties", "Item difficulties", x, y, 32), [diagonal(x.low, x.high), drawn])


def _scores(moves: Mapping[str, Movers], reference: str, rating: bool) -> Figure:
    share, words = ("extreme", "extreme answers") if rating else ("missing", "missing answers")
    change, label = ("outward", "Mean change outward (SDs)") if rating else ("change", "Mean change (SDs)")
    curves = {
        name: moved.change_by(share).query(f"n_persons >= {_FEWEST_IN_A_POINT}")
        for name, moved in moves.items()
    }
    drawn = [
        [
            line(curve[share], curve[change], MODEL_STYLES[name]),
            points(curve[share], curve[change], MODEL_STYLES[name], hover={"Persons": curve["n_persons"]}),
        ]
        for name, curve in curves.items()
    ]
    x = spanning(f"A person's share of {words}", *(curve[share] for curve in curves.values()), percent=True)
    y = spanning(label, 0, *(curve[change] for curve in curves.values()))
    title = f"Persons' scores, against {MODEL_STYLES[reference].label}"
    return Figure(
        Plot("score-changes", title, Axis(x.label, -0.01, x.high, percent=True), y, 32), [rule(y=0), drawn]
    )


def _model_table(
    comparison: Comparison, moves: Mapping[str, Movers], reference: str, dimension: str | None
) -> Markup:
    rating, against = comparison.of_ratings, MODEL_STYLES[reference].label
    helps = {
        "Mean difficulty": "In logits, over the items that every model kept.",
        "Reliability": "Of the EAP scores, as the model claims it. It may be of the wrong thing.",
        "Correlation": f"Of the scores with those under {against}.",
        "Persons moved": f"By more than {FAR} percentile points from {against}.",
        "Parameters": "How many are estimated.",
        "Log-likelihood": "Of the data that the model describes.",
        **({"AIC": "Lower is better.", "BIC": "Lower is better."} if rating else {}),
        "Converged": "The estimates of a fit that did not are not to be trusted.",
    }
    rows = []
    for name, fit in comparison.fits.items():
        moved = moves.get(name) if name != reference else None
        cells = [
            comparison.items[name].mean(),
            fit.reliability()[dimension or fit.abilities[0]],
            figures(number(moved.correlation if moved else np.nan, 3)),
            figures(percent(moved.share_moved if moved else np.nan)),
            fit.n_parameters,
            *(
                figures(number(value, 1))
                for value in ((fit.loglik, fit.aic, fit.bic) if rating else (fit.loglik,))
            ),
            "no" if not fit.converged else "at a boundary" if fit.at_boundary else "yes",
        ]
        rows.append(figure_row(model_label(name), cells))
    caveat = (
        "" if rating else " Treatments model different data, so their log-likelihoods cannot be compared."
    )
    said = f"Correlation and persons moved (by over {FAR} percentile points) are against {against}.{caveat}"
    shown = table("Models", ["Model", *helps], rows, [None, *helps.values()], name="models")
    return tag("div", shown, text(said, muted=True), class_="titled")


def _latent(name: str, fit: Fit) -> Markup:
    shown = fit.correlation.copy()
    shown.insert(0, "SD", np.sqrt(np.diag(fit.covariance)), allow_duplicates=True)
    title = f"{MODEL_STYLES[name].label}: SDs and correlations"
    styles = {name: name.upper() for name in fit.dimensions[len(fit.abilities) :] if name in _ABBREVIATED}
    several = len(fit.groups) > 1
    return titled(
        title,
        frame_table(title, shown, labels=styles),
        help=f"In the group {fit.groups.index[0]}." if several else None,
    )


def _item_table(comparison: Comparison) -> Markup:
    labels = [MODEL_STYLES[name].label for name in comparison.items.columns]
    rows = [figure_row(item, cells) for item, *cells in comparison.items.head(MOST_ROWS).itertuples()]
    shown = table("Item difficulties", ["Item", *labels], rows), more_rows(len(comparison.items), MOST_ROWS)
    return joined(fold("Each item's difficulty", shown))
