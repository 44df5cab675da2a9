"""The flags of `irt-explorer compare`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal

import typer

from irt_explorer.cli.flags import Several, valued


def compare(
    file: Annotated[
        Path, typer.Argument(help="CSV, TSV, Excel, SPSS, Stata, SAS or Parquet.", show_default=False)
    ],
    models: Annotated[Several, valued("A,B", "By default the five main treatments, or pcm and mpcm.")] = None,
    slopes: Annotated[Literal["equal", "free"] | None, valued("equal|free", "Equal by default.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
    report: Annotated[Path | None, valued("OUT.html", "Write a self-contained report.")] = None,
    out: Annotated[Path | None, valued("DIR", "Write scores, items, groups and the coding here.")] = None,
    dif: Annotated[
        bool, typer.Option("--dif", help="Test each item for DIF, which fits a model again for every item.")
    ] = False,
    excel: Annotated[
        bool, typer.Option("--excel", help="Make --out a workbook instead of CSV files.")
    ] = False,
    scores: Annotated[
        Literal["eap", "map", "ml", "wml"], valued("eap|map|ml|wml", "How persons are scored.")
    ] = "eap",
    plausible_values: Annotated[int | None, valued("N", "Add so many plausible values to --out.")] = None,
    save_fits: Annotated[
        bool, typer.Option("--save-fits", help="Add each fit to --out, for score and --fixed-items.")
    ] = False,
    coding: Annotated[Path | None, valued("FILE.toml", "Saved options and models; flags override.")] = None,
    id: Annotated[str | None, valued("COLUMN", "The persons' IDs.")] = None,
    group: Annotated[str | None, valued("COLUMN", "The groups to compare.")] = None,
    weights: Annotated[str | None, valued("COLUMN", "Sampling weights.")] = None,
    counts: Annotated[str | None, valued("COLUMN", "How many persons each row stands for.")] = None,
    items: Annotated[Several, valued("NAMES", "The items, by name or pattern such as 'R31*'.")] = None,
    include: Annotated[Several, valued("NAMES", "Columns that are items, besides those found.")] = None,
    exclude: Annotated[Several, valued("NAMES", "Columns that are no items.")] = None,
    omitted: Annotated[Several, valued("CODES", "Codes of items seen and not answered.")] = None,
    not_reached: Annotated[Several, valued("CODES", "Codes of items not reached, or 'trailing'.")] = None,
    not_administered: Annotated[Several, valued("CODES", "Codes of items not given.")] = None,
    blank: Annotated[str | None, valued("omitted|not-administered", "What an empty cell means.")] = None,
    key: Annotated[Several, valued("ITEM=OPTION", "The correct options.")] = None,
    key_row: Annotated[str | None, valued("LABEL|none", "The row that holds the key.")] = None,
    recode: Annotated[Several, valued("[ITEM:]CODE=SCORE", "Scores by code, as in 2x=2,1x=1,7x=0.")] = None,
    scales: Annotated[Several, valued("NAME=ITEMS", "The items of each trait, as in 'E=E*,N=N*'.")] = None,
    item_sets: Annotated[Several, valued("NAME=ITEMS", "Formats or topics, to compare omissions.")] = None,
    reverse: Annotated[Several, valued("NAMES", "Reverse-keyed items.")] = None,
    categories: Annotated[Several, valued("[ITEM=]CODES", "The possible codes, in order.")] = None,
    kind: Annotated[str | None, valued("test|rating", "By default read from the codes.")] = None,
    covariates: Annotated[Several, valued("NAMES", "Columns that describe the persons.")] = None,
    conditioned: Annotated[
        bool, typer.Option("--conditioned", help="Regress on the covariates under every model.")
    ] = False,
    cluster: Annotated[str | None, valued("COLUMN", "Sampling clusters, such as schools.")] = None,
    booklet: Annotated[str | None, valued("COLUMN", "Each person's booklet.")] = None,
    order: Annotated[Several, valued("[BOOKLET=]NAMES", "The order of the items, for 'trailing'.")] = None,
    replicate_weights: Annotated[Several, valued("NAMES", "Columns of replicate weights.")] = None,
    replicate_kind: Annotated[str | None, valued("jk1|jk2|brr|fay", "Also fay:0.3, or bootstrap.")] = None,
    jackknife: Annotated[Several, valued("ZONE,REP", "The jackknife columns of TIMSS and PIRLS.")] = None,
    long: Annotated[Several, valued("ID,ITEM,RESP", "The three columns of a long file.")] = None,
    occasion: Annotated[str | None, valued("COLUMN", "What tells a long file's repeats apart.")] = None,
    repeats: Annotated[str | None, valued("first|last", "Which repeated answer counts.")] = None,
    sheet: Annotated[str | None, valued("NAME", "The worksheet, by name or number from 1.")] = None,
    encoding: Annotated[str | None, valued("NAME", "If not UTF-8, UTF-16 or Windows-1252.")] = None,
    score_not_reached: Annotated[str | None, valued("RULE", "like-omitted, ignore or incorrect.")] = None,
    omissions: Annotated[str | None, valued("RULE", "Skipped ratings: ignore, midpoint or between.")] = None,
    fixed_items: Annotated[
        str | None, valued("FILE", "A saved fit, or item, discrimination, difficulty and steps.")
    ] = None,
    scaling_constant: Annotated[float | None, valued("D", "Of the bank's slopes: 1, or 1.7.")] = None,
    anchor: Annotated[str | None, valued("MODEL", "One of the models, whose items the others keep.")] = None,
    scale: Annotated[
        str | None, valued("MEAN,SD", "The reporting scale: 500,100, or 0,1 for ratings.")
    ] = None,
    cuts: Annotated[Several, valued("SCORES", "The cuts between levels on it, as in 400,550.")] = None,
    guessing: Annotated[Several, valued("[ITEM=]G", "A chance, or estimated, as in '*M=estimated'.")] = None,
    guessing_prior: Annotated[Several, valued("A,B", "The Beta prior of estimated guessing: 5,17.")] = None,
    n_options: Annotated[Several, valued("[ITEM=]N", "Partial gives an omission 1/N, as in '*M=4'.")] = None,
    credit: Annotated[Several, valued("[ITEM=]C", "The credit in partial, as in 0.5 or '*M=0.25'.")] = None,
    propensities: Annotated[Several, valued("NAME=ITEMS", "The items of each propensity.")] = None,
    regress_on: Annotated[str | None, valued("WHAT", "response-rate, propensity or covariates.")] = None,
    degree: Annotated[int | None, valued("N", "The degree of the latent regression.")] = None,
    n_strata: Annotated[int | None, valued("N", "The number of strata.")] = None,
    dependence: Annotated[float | None, valued("LAMBDA", "Fix the dependence in mislevy-wu.")] = None,
    styles: Annotated[Several, valued("A,B", "Styles such as ers,mrs, or NAME=1,0,0,0,1.")] = None,
    n_styles: Annotated[int | None, valued("N", "The number of styles in mnrm.")] = None,
    n_classes: Annotated[int | None, valued("N", "The number of latent classes.")] = None,
    n_starts: Annotated[int | None, valued("N", "The number of starts for latent classes.")] = None,
    seed: Annotated[int | None, valued("N", "The seed of those starts, and of plausible values.")] = None,
) -> None:
    """Fit several treatments of missing answers, or response style models, to a file and compare them.

    Changes are counted from the first model. A flag that takes several values may be repeated, or list them
    with commas.
    """
    flags = dict(locals())
    from irt_explorer.report.drawing import drawing_process

    with drawing_process() if report else nullcontext() as drawing:
        from irt_explorer.cli.comparing import run_comparison

        run_comparison(flags, drawing)
