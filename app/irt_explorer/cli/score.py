"""`irt-explorer score`: new persons' scores under a saved fit."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from irt_explorer.cli.flags import Several, valued


def score(
    fit: Annotated[
        Path, typer.Argument(help="A saved fit, as compare --save-fits writes.", show_default=False)
    ],
    file: Annotated[Path, typer.Argument(help="Answers to any of its items.", show_default=False)],
    out: Annotated[Path, valued("FILE", "Where to write the scores, as .csv or .xlsx.")],
    scores: Annotated[
        Literal["eap", "map", "ml", "wml"], valued("eap|map|ml|wml", "EAP by default.")
    ] = "eap",
    plausible_values: Annotated[int | None, valued("N", "Add so many plausible values.")] = None,
    seed: Annotated[int, valued("N", "The seed of those.")] = 0,
    score_not_reached: Annotated[str | None, valued("RULE", "like-omitted, ignore or incorrect.")] = None,
    id: Annotated[str | None, valued("COLUMN", "The persons' IDs.")] = None,
    group: Annotated[str | None, valued("COLUMN", "The groups of the fit.")] = None,
    booklet: Annotated[str | None, valued("COLUMN", "Each person's booklet.")] = None,
    exclude: Annotated[Several, valued("NAMES", "Items that are not to count.")] = None,
    omitted: Annotated[Several, valued("CODES", "More codes of items seen and not answered.")] = None,
    not_reached: Annotated[
        Several, valued("CODES", "More codes of items not reached, or 'trailing'.")
    ] = None,
    not_administered: Annotated[Several, valued("CODES", "More codes of items not given.")] = None,
    blank: Annotated[str | None, valued("omitted|not-administered", "What an empty cell means.")] = None,
    recode: Annotated[Several, valued("[ITEM:]CODE=SCORE", "More scores by code.")] = None,
    long: Annotated[Several, valued("ID,ITEM,RESP", "The three columns of a long file.")] = None,
    repeats: Annotated[str | None, valued("first|last", "Which repeated answer counts.")] = None,
    sheet: Annotated[str | None, valued("NAME", "The worksheet, by name or number from 1.")] = None,
    encoding: Annotated[str | None, valued("NAME", "If not UTF-8, UTF-16 or Windows-1252.")] = None,
) -> None:
    """Score new persons with a saved fit. The file is read with the fit's codes and keys, and any flags."""
    flags = dict(locals())
    from irt_explorer.cli.scoring import run_scoring

    run_scoring(flags)
