"""The command that plans a test."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import irtcore
from irt_explorer.cli.flags import Several, as_flags, entries, model_options, numbers, valued
from irtcore.errors import DataError

_OF_BANK = ("scaling_constant", "mean", "sd")
_OF_ANSWERS = ("coding", "slopes", "guessing")
_SHARES = {"now_omitted": "missing", "now_not_reached": "not_reached"}
_TABLE, _DESIGN = "plan.csv", "study.toml"


def plan(
    file: Annotated[
        Path | None, typer.Argument(help="Answers to the test as it is now.", show_default=False)
    ] = None,
    bank: Annotated[
        Path | None, valued("FILE", "Instead of answers: the items, in the test's order.")
    ] = None,
    time: Annotated[Several, valued("PERCENT", "The planned time, as in 80 for a fifth less.")] = None,
    omitted: Annotated[Several, valued("PERCENT", "Instead of the time: the share omitted.")] = None,
    pass_points: Annotated[float | None, valued("POINTS", "The pass mark; half by default.")] = None,
    models: Annotated[Several, valued("A,B", "By default incorrect, ignore and between.")] = None,
    score_not_reached: Annotated[str | None, valued("RULE", "like-omitted, ignore or incorrect.")] = None,
    coding: Annotated[
        Path | None, valued("FILE.toml", "How to read the answers, as compare saves it.")
    ] = None,
    slopes: Annotated[
        Literal["equal", "free"] | None, valued("equal|free", "For fitting the answers.")
    ] = None,
    guessing: Annotated[
        Several, valued("[ITEM=]G", "For fitting the answers: a chance, or estimated.")
    ] = None,
    scaling_constant: Annotated[float | None, valued("D", "Of the bank's slopes: 1, or 1.7.")] = None,
    mean: Annotated[float | None, valued("M", "Of ability on the bank's scale; 0 by default.")] = None,
    sd: Annotated[float | None, valued("SD", "Of ability on the bank's scale; 1 by default.")] = None,
    now_not_reached: Annotated[float | None, valued("PERCENT", "As in the answers; for a bank 2.")] = None,
    now_omitted: Annotated[float | None, valued("PERCENT", "As in the answers; for a bank 5.")] = None,
    speed_correlation: Annotated[float | None, valued("R", "Of speed with ability; for a bank 0.3.")] = None,
    correlation: Annotated[float | None, valued("R", "Of answering with ability; for a bank 0.4.")] = None,
    persons: Annotated[int | None, valued("N", "In each sample: the file's, up to 5,000, or 1,000.")] = None,
    replications: Annotated[int, typer.Option(min=2, help="Samples at each level.")] = 20,
    seed: int = 1,
    workers: Annotated[int | None, typer.Option(min=1, help="One for each core by default.")] = None,
    report: Annotated[Path | None, valued("OUT.html", "Write a self-contained report.")] = None,
    out: Annotated[
        Path | None, valued("DIR", f"Write {_TABLE}, and the study's design as {_DESIGN}.")
    ] = None,
) -> None:
    """Say how many fail or pass wrongly with a shorter time limit, or with more omissions.

    The test is simulated from a file of answers, or from an item bank alone. Without --time or --omitted,
    the time runs from 50 to 100 percent.
    """
    flags = dict(locals())
    from irt_explorer.cli.outputs import Outputs
    from irt_explorer.cli.progress_bar import ProgressBar
    from irt_explorer.exports import csv_bytes
    from irtcore.study.design_file import design_text

    outputs = Outputs(tuple(filter(None, (file, bank, coding))), out)
    outputs.check([*([out / _TABLE, out / _DESIGN] if out else []), *([report] if report else [])])
    levels = {
        name: [one / 100 for one in numbers([text.removesuffix("%") for text in given], f"--{name}")]
        for name in ("time", "omitted")
        if (given := entries(flags[name]))
    }
    design, options = _design(flags)
    options |= {"models": entries(models)} if models else {}
    planned = irtcore.plan_test(
        design,
        time=levels.get("time"),
        omitted=levels.get("omitted"),
        pass_points=pass_points,
        known_items=bool(bank),
        replications=replications,
        seed=seed,
        **options,
    )
    with ProgressBar() as bar:
        found = planned.run(workers=workers, progress=bar.show)
    asked = levels.get(planned.varied) or [min(planned.shares, key=lambda level: abs(level - 0.8))]
    of_bank = {name: flags[name] for name in _OF_BANK if flags[name] is not None} if bank else None
    typer.echo(_as_text(found, asked, of_bank))
    files = {}
    if out:
        files[out / _TABLE] = csv_bytes(found.table, index=True)
        files[out / _DESIGN] = design_text(planned.study).encode()
    if report:
        from irt_explorer.report.plan_report import plan_report

        files[report] = plan_report(found, asked[0], outputs.inputs[0].name, of_bank).encode()
    if files:
        outputs.write(files)
        typer.echo(f"\nWritten: {', '.join(map(str, files))}")


def _design(flags: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Return the test as it is now, and the options for scoring its samples."""
    from irt_explorer.cli.printing import questions_as_text
    from irtcore.comparing.like_mine import design_of_answers
    from irtcore.data.coding.reading import OpenQuestions
    from irtcore.study.planning import SCORING_OPTIONS

    given = {name: value for name, value in flags.items() if value is not None}
    if ("file" in given) == ("bank" in given):
        raise DataError("Give either a file of answers, or an item bank with --bank FILE.")
    if stray := [name for name in (_OF_ANSWERS if "bank" in given else _OF_BANK) if name in given]:
        source = "an item bank" if "bank" in given else "a file of answers"
        raise DataError(f"A plan from {source} does not use {as_flags(dict.fromkeys(stray, True))}.")
    settings: dict[str, Any] = {
        name: given[name] for name in ("correlation", "speed_correlation") if name in given
    }
    settings |= {name: given[flag] / 100 for flag, name in _SHARES.items() if flag in given}
    settings |= {"n_persons": given["persons"]} if "persons" in given else {}
    options = irtcore.load_settings(given["coding"]) if "coding" in given else {}
    options |= model_options(
        defaultdict(lambda: None, {name: flags[name] for name in ("slopes", "guessing", "score_not_reached")})
    )
    if "bank" in given:
        design = irtcore.design_from_bank(
            given["bank"], **{name: given[name] for name in _OF_BANK if name in given}
        )
    else:
        try:
            data = irtcore.read_responses(given["file"], given.get("coding"))
        except OpenQuestions as error:
            remedy = "Give these flags to compare, with --out DIR. Then plan with --coding DIR/coding.toml."
            raise DataError(f"{questions_as_text(error.reading)}\n{remedy}") from error
        design = design_of_answers(data, options)
    return design.replace(**settings), {name: options[name] for name in SCORING_OPTIONS if name in options}


def _as_text(found: Any, asked: list[float], of_bank: Mapping[str, Any] | None) -> str:
    from irt_explorer.cli.terminal import as_bullets, as_prose, as_sections, as_tables
    from irt_explorer.report.planning import course_table, level_table
    from irtcore.study.planning import source_note

    tables = [level_table(found, level) for level in asked]
    if len(found.plan.shares) > 2:
        tables += [course_table(found, outcome) for outcome in ("false_fail", "false_pass")]
    sections = {"Result": "\n".join(as_prose(found.sentence(level)) for level in asked), **as_tables(*tables)}
    sections["What the numbers assume"] = as_bullets(source_note(of_bank), *found.plan.assumptions)
    return f"{as_sections(sections)}\n\n{as_prose(found.status)}"
