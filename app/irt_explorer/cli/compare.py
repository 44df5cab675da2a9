"""The flags of `irt-explorer compare`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

Several = list[str] | None


def _flag(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


def compare(
    file: Annotated[
        Path, typer.Argument(help="CSV, TSV, Excel, SPSS, Stata, SAS or Parquet.", show_default=False)
    ],
    models: Annotated[Several, _flag("A,B", "By default the five main treatments, or pcm and mpcm.")] = None,
    slopes: Annotated[Literal["equal", "free"] | None, _flag("equal|free", "Equal by default.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
    report: Annotated[Path | None, _flag("OUT.html", "Write a self-contained report.")] = None,
    out: Annotated[Path | None, _flag("DIR", "Write scores, items, groups and the coding here.")] = None,
    excel: Annotated[
        bool, typer.Option("--excel", help="Make --out a workbook instead of CSV files.")
    ] = False,
    scores: Annotated[
        Literal["eap", "map", "ml", "wml"], _flag("eap|map|ml|wml", "Scores for --out.")
    ] = "eap",
    coding: Annotated[Path | None, _flag("FILE.toml", "Saved options and models; flags override.")] = None,
    id: Annotated[str | None, _flag("COLUMN", "The persons' IDs.")] = None,
    group: Annotated[str | None, _flag("COLUMN", "The groups to compare.")] = None,
    weights: Annotated[str | None, _flag("COLUMN", "Sampling weights.")] = None,
    counts: Annotated[str | None, _flag("COLUMN", "How many persons each row stands for.")] = None,
    items: Annotated[Several, _flag("NAMES", "The items, by name or pattern such as 'R31*'.")] = None,
    include: Annotated[Several, _flag("NAMES", "Columns that are items, besides those found.")] = None,
    exclude: Annotated[Several, _flag("NAMES", "Columns that are no items.")] = None,
    omitted: Annotated[Several, _flag("CODES", "Codes of items seen and not answered.")] = None,
    not_reached: Annotated[Several, _flag("CODES", "Codes of items not reached, or 'trailing'.")] = None,
    not_administered: Annotated[Several, _flag("CODES", "Codes of items not given.")] = None,
    blank: Annotated[str | None, _flag("omitted|not-administered", "What an empty cell means.")] = None,
    key: Annotated[Several, _flag("ITEM=OPTION", "The correct options.")] = None,
    key_row: Annotated[str | None, _flag("LABEL|none", "The row that holds the key.")] = None,
    recode: Annotated[Several, _flag("[ITEM:]CODE=SCORE", "Scores by code, as in 2x=2,1x=1,7x=0.")] = None,
    scales: Annotated[Several, _flag("NAME=ITEMS", "The items of each trait, as in 'E=E*,N=N*'.")] = None,
    reverse: Annotated[Several, _flag("NAMES", "Reverse-keyed items.")] = None,
    categories: Annotated[Several, _flag("[ITEM=]CODES", "The possible codes, in order.")] = None,
    kind: Annotated[str | None, _flag("test|rating", "By default read from the codes.")] = None,
    covariates: Annotated[Several, _flag("NAMES", "Columns that describe the persons.")] = None,
    conditioned: Annotated[
        bool, typer.Option("--conditioned", help="Regress on the covariates under every model.")
    ] = False,
    cluster: Annotated[str | None, _flag("COLUMN", "Sampling clusters, such as schools.")] = None,
    booklet: Annotated[str | None, _flag("COLUMN", "Each person's booklet.")] = None,
    order: Annotated[Several, _flag("[BOOKLET=]NAMES", "The order of the items, for 'trailing'.")] = None,
    replicate_weights: Annotated[Several, _flag("NAMES", "Columns of replicate weights.")] = None,
    replicate_kind: Annotated[str | None, _flag("jk1|jk2|brr|fay", "Also fay:0.3, or bootstrap.")] = None,
    jackknife: Annotated[Several, _flag("ZONE,REP", "The jackknife columns of TIMSS and PIRLS.")] = None,
    long: Annotated[Several, _flag("ID,ITEM,RESP", "The three columns of a long file.")] = None,
    occasion: Annotated[str | None, _flag("COLUMN", "What tells a long file's repeats apart.")] = None,
    repeats: Annotated[str | None, _flag("first|last", "Which repeated answer counts.")] = None,
    sheet: Annotated[str | None, _flag("NAME", "The worksheet, by name or number from 1.")] = None,
    encoding: Annotated[str | None, _flag("NAME", "If not UTF-8, UTF-16 or Windows-1252.")] = None,
    score_not_reached: Annotated[str | None, _flag("RULE", "like-omitted, ignore or incorrect.")] = None,
    omissions: Annotated[str | None, _flag("RULE", "Skipped ratings: ignore, midpoint or between.")] = None,
    fixed_items: Annotated[
        str | None, _flag("FILE", "A bank: item, discrimination, difficulty and steps.")
    ] = None,
    scaling_constant: Annotated[float | None, _flag("D", "Of the bank's slopes: 1, or 1.7.")] = None,
    anchor: Annotated[str | None, _flag("MODEL", "One of the models, whose items the others keep.")] = None,
    guessing: Annotated[Several, _flag("[ITEM=]G", "A chance, or estimated, as in '*M=estimated'.")] = None,
    guessing_prior: Annotated[Several, _flag("A,B", "The Beta prior of estimated guessing: 5,17.")] = None,
    n_options: Annotated[Several, _flag("[ITEM=]N", "Partial gives an omission 1/N, as in '*M=4'.")] = None,
    credit: Annotated[Several, _flag("[ITEM=]C", "The credit in partial, as in 0.5 or '*M=0.25'.")] = None,
    propensities: Annotated[Several, _flag("NAME=ITEMS", "The items of each propensity.")] = None,
    regress_on: Annotated[str | None, _flag("WHAT", "response-rate, propensity or covariates.")] = None,
    degree: Annotated[int | None, _flag("N", "The degree of the latent regression.")] = None,
    n_strata: Annotated[int | None, _flag("N", "The number of strata.")] = None,
    dependence: Annotated[float | None, _flag("LAMBDA", "Fix the dependence in mislevy-wu.")] = None,
    styles: Annotated[Several, _flag("A,B", "Styles such as ers,mrs, or NAME=1,0,0,0,1.")] = None,
    n_styles: Annotated[int | None, _flag("N", "The number of styles in mnrm.")] = None,
    n_classes: Annotated[int | None, _flag("N", "The number of latent classes.")] = None,
    n_starts: Annotated[int | None, _flag("N", "The number of starts for latent classes.")] = None,
    seed: Annotated[int | None, _flag("N", "The seed of those starts.")] = None,
) -> None:
    """Fit several treatments of missing answers, or response style models, to a file and compare them.

    A flag that takes several values may be repeated, or list them with commas.
    """
    flags = dict(locals())
    from irt_explorer.cli.comparing import run_comparison

    run_comparison(flags)
