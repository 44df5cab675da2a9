"""Turning the text of flags into lists and tables. A flag may be repeated, or hold several with commas."""

import csv
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

import typer

from irtcore.errors import DataError
from irtcore.messages import worded

Several = list[str] | None
_LISTS = (
    "items include exclude covariates replicate_weights jackknife long omitted not_reached not_administered "
    "reverse"
)
_SINGLE = (
    "id group weights counts cluster booklet occasion repeats key_row replicate_kind kind sheet encoding "
    "blank"
)


def valued(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


def entries(flags: Sequence[str] | None) -> list[str]:
    """Split at commas, other than those within double quotes."""
    rows = csv.reader((flag.replace("\n", " ") for flag in flags or ()), skipinitialspace=True)
    return [entry.strip() for row in rows for entry in row if entry.strip()]


def named(flags: Sequence[str] | None) -> dict[str, list[str]] | list[str]:
    """Return a=1,2,b=3 as {a: [1, 2], b: [3]}, and entries without a name as a list."""
    parts = entries([flag.replace(";", ",") for flag in flags or ()])
    if not parts or "=" not in parts[0][1:]:
        return parts
    table: dict[str, list[str]] = {}
    for part in parts:
        if "=" in part[1:]:
            cut = part.index("=", 1)
            values = table.setdefault(part[:cut].strip(), [])
            part = part[cut + 1 :].strip()
        values.append(part)
    return table


def named_patterns(flags: Sequence[str] | None) -> dict[str, list[str]]:
    """Return sets of items by name, where a bare E* stands for E=E*."""
    table = named(flags)
    return table if isinstance(table, dict) else {part.strip("*?_") or part: [part] for part in table}


def recoding(flags: Sequence[str] | None) -> dict[str, Any]:
    """Return 0.5=1,1=2 as a map for all items, and ITEM:11=1,21=2 as that item's own."""
    recode: dict[str, Any] = {}
    for flag in flags or ():
        scores = recode
        for entry in entries([flag]):
            raw, equals, score = entry.rpartition("=")
            if not equals:
                raise DataError(f"--recode takes CODE=SCORE or ITEM:CODE=SCORE, not {entry!r}.")
            if ":" in raw:
                item, _, raw = raw.rpartition(":")
                scores = recode.setdefault(item.strip(), {})
            scores[raw] = score
    return recode


def numbers(texts: Sequence[str], flag: str) -> list[float]:
    from irtcore.data.files.codes import to_code

    codes = [to_code(text) for text in texts]
    if any(isinstance(code, str) for code in codes):
        raise DataError(f"{flag} takes numbers, not {', '.join(texts)}.")
    return [float(code) for code in codes]


def reading_options(flags: Mapping[str, Any]) -> dict[str, Any]:
    options = (
        {name: flags.get(name) for name in _SINGLE.split()}
        | {name: entries(flags.get(name)) for name in _LISTS.split()}
        | {name: named(flags.get(name)) for name in ("categories", "order", "key")}
        | {name: named_patterns(flags.get(name)) for name in ("scales", "item_sets")}
        | {"recode": recoding(flags["recode"])}
    )
    return {name: value for name, value in options.items() if value}


def _by_item(flags: Sequence[str] | None, option: str) -> Any:
    """Return one value, one for each item, or items with values. Only guessing can be estimated."""

    def value(text: str) -> float | str:
        is_word = (option, text) == ("guessing", "estimated")
        return text if is_word else numbers([text], f"--{option.replace('_', '-')}")[0]

    if isinstance(given := named(flags), dict):
        return {item: value(texts[0]) for item, texts in given.items()}
    return value(given[0]) if len(given) == 1 else [*map(value, given)] or None


def model_options(flags: Mapping[str, Any]) -> dict[str, Any]:
    plain = "slopes score_not_reached regress_on degree n_strata dependence n_classes n_starts n_styles seed"
    plain += " omissions fixed_items scaling_constant anchor"
    options = {name: flags[name] for name in plain.split()}
    options |= {name: _by_item(flags[name], name) for name in ("credit", "n_options", "guessing")}
    options["guessing_prior"] = numbers(entries(flags["guessing_prior"]), "--guessing-prior") or None
    options["conditioned"] = flags["conditioned"] or None
    options["propensities"] = named_patterns(flags["propensities"]) or None
    styles: dict[str, list[float] | None] = {}
    for flag in flags["styles"] or ():
        if isinstance(given := named([flag]), dict):
            styles |= {name: numbers(weights, "--styles") for name, weights in given.items()}
        else:
            styles |= dict.fromkeys(given)
    options["styles"] = styles if any(styles.values()) else list(styles) or None
    return {name: value for name, value in options.items() if value is not None}


def with_flags(message: str) -> str:
    """Return a message of the library's with its remedies as flags."""
    return worded(message, as_flags)


def as_flags(options: Mapping[str, Any]) -> str:
    """Write options as the flags that give them."""
    flags = []
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if value is None:
            flags.append(f"without {flag}")
        elif value is ... or value is True:
            flags.append(flag)
        else:
            for text in _flag_values(name, value):
                flags.append(f"{flag}{'=' if re.match('-.', text) else ' '}{_for_a_shell(text)}")
    return " ".join(flags)


def _flag_values(name: str, value: Any) -> list[str]:
    if not isinstance(value, Mapping):
        return [_with_commas(value) if isinstance(value, list | tuple) else str(value)]
    if name == "recode":  # An item's own recoding lasts to the end of its flag.
        own = {item: scores for item, scores in value.items() if isinstance(scores, Mapping)}
        shared = {code: score for code, score in value.items() if code not in own}
        tables = [("", shared), *((f"{item}:", scores) for item, scores in own.items())]
        return [
            _with_commas([f"{'' if i else start}{code}={scores[code]}" for i, code in enumerate(scores)])
            for start, scores in tables
            if scores
        ]
    parts = []
    for key, entry in value.items():
        first, *rest = entry if isinstance(entry, list | tuple) else [entry]
        parts += [f"{key}={first}", *rest]
    return [_with_commas(parts)]


def _with_commas(values: Sequence[Any]) -> str:
    texts = map(str, values)
    return ",".join(
        '"' + text.replace('"', '""') + '"' if re.search('[,"]', text) else text for text in texts
    )


def _for_a_shell(text: str) -> str:
    """Quote with double quotes where they do, since the shells of Windows know no others."""
    if re.fullmatch(r"[\w.,:=+/-]+", text):
        return text
    return shlex.quote(text) if re.search(r'["$`!\\]', text) else f'"{text}"'
