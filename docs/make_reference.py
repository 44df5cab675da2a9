"""Write docs/reference from the docstrings and from the command line's help.

python docs/make_reference.py
"""

import inspect
import re
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import typer

import irt_explorer
import irtcore
from irt_explorer import cli, plots

FOLDER = Path(__file__).parent / "reference"
PARTS = {
    "data": "Reading and describing data",
    "fitting": "Fitting one model",
    "comparing": "Comparing models",
    "simulation": "Simulating data",
    "study": "Studies and plans",
    "results": "Exact curves and recovery",
    "messages": "Errors, messages and cancelling",
}
"""A page for each part of the library. Its name is that of a package in `irtcore`."""
MODULES = [
    "irtcore.simulation.presets",
    "irtcore.results.classical",
    "irtcore.results.curves",
    "irtcore.results.marked_person",
    "irtcore.results.measures",
    "irtcore.results.rating_curves",
    "irtcore.results.recovery",
    "irtcore.results.respondent",
    "irtcore.results.shift_forms",
    "irtcore.results.style_effects",
    "irtcore.results.style_recovery",
    "irtcore.results.top_share",
]
"""The modules that users import from. Each lists its public names in `__all__`."""
FURTHER_CLASSES = [
    "irtcore.comparing.sensitivity_scale.ScaledCurve",
    "irtcore.fitting.checks.fit_checks.FitChecks",
    "irtcore.messages.Message",
    "irtcore.messages.Remedy",
    "irtcore.results.verdicts.Verdicts",
    "irtcore.study.planning.Forecast",
    "irtcore.study.running.Progress",
]
"""Users meet these, though no public function returns them."""
_NOTICE = "This page is made from {} by `python docs/make_reference.py`."
_EXAMPLES = "The examples use [these names](README.md)."


def library() -> dict[str, Any]:
    """Return the library's public functions and classes by their paths, and the classes that they return."""
    found = {}
    for module in [irtcore, *map(import_module, MODULES)]:
        for name in module.__all__:
            if callable(value := getattr(module, name)):
                found[f"{module.__name__}.{name}"] = value
    returned = [
        getattr(import_module(path.rpartition(".")[0]), path.split(".")[-1]) for path in FURTHER_CLASSES
    ]
    returned += [_returned(value) for value in found.values() if not inspect.isclass(value)]
    for value in returned:
        if inspect.isclass(value) and value.__module__.startswith("irtcore") and value not in found.values():
            found[value.__name__] = value
    return found


def _returned(function: Any) -> Any:
    annotation = inspect.signature(function).return_annotation
    return getattr(inspect.getmodule(function), annotation) if isinstance(annotation, str) else annotation


def app(module: Any) -> dict[str, Any]:
    """Return the public functions and classes of `irt_explorer` or of its plots."""
    values = {f"{module.__name__.split('.')[-1]}.{name}": getattr(module, name) for name in module.__all__}
    return {path: value for path, value in values.items() if callable(value)}


def members(cls: type) -> dict[str, Any]:
    """Return a class's public methods and properties. A page has those of `Page`, which are listed there."""
    if issubclass(cls, irt_explorer.Page) and cls is not irt_explorer.Page:
        return {"open": cls.open} if cls is irt_explorer.YourData else {}
    found = {}
    for base in reversed(cls.__mro__):
        if base.__module__.startswith(("irtcore", "irt_explorer")):
            for name in vars(base):
                value = getattr(cls, name, None)
                is_member = inspect.isroutine(value) or isinstance(value, property | cached_property)
                if is_member and not name.startswith("_"):
                    found[name] = value
    return found


def is_method(member: Any) -> bool:
    return not isinstance(member, property | cached_property)


def parameters(function: Any) -> list[inspect.Parameter]:
    """Return the parameters as a caller sees them, without annotations."""
    every = inspect.signature(function).parameters.values()
    return [each.replace(annotation=each.empty) for each in every if each.name != "self"]


def _call(name: str, function: Any) -> str:
    return f"{name}{inspect.Signature(parameters(function))}"


def _markdown(docstring: str | None) -> str:
    paragraphs = []
    for paragraph in (docstring or "").split("\n\n"):
        if paragraph.startswith(">>>"):
            paragraph = f"```pycon\n{paragraph}\n```"
        elif not paragraph.startswith("    "):
            paragraph = re.sub(r"(`[^`]*`)|([*<])", lambda found: found[1] or f"\\{found[2]}", paragraph)
        paragraphs.append(paragraph)
    return "\n\n".join(paragraphs)


def _table(headings: list[str], rows: list[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def _entry(path: str, value: Any) -> list[str]:
    if not inspect.isclass(value):
        return [f"## {path}", f"`{_call(path.split('.')[-1], value)}`", _markdown(inspect.getdoc(value))]
    parts, rows = [f"## {path}", _markdown(inspect.getdoc(value))], []
    for name, member in members(value).items():
        if not is_method(member):
            text = _markdown(" ".join((inspect.getdoc(member) or "").split()))
            rows.append([f"`{name}`", text])
    if rows:
        parts.append(_table(["Property", "Meaning"], rows))
    for name, member in members(value).items():
        if is_method(member):
            heading = f"### {value.__name__}.{name}"
            parts += [heading, f"`{_call(name, member)}`", _markdown(inspect.getdoc(member))]
    return parts


def _page(title: str, introduction: str, values: dict[str, Any]) -> list[str]:
    paths = sorted(values, key=lambda path: inspect.isclass(values[path]))
    anchors = [path.replace(".", "").lower() for path in paths]  # GitHub numbers Fit's, which is also fit's.
    links = " · ".join(
        f"[{path.split('.')[-1]}](#{anchors[at]}{'-1' * (anchors[at] in anchors[:at])})"
        for at, path in enumerate(paths)
    )
    entries = [part for path in paths for part in _entry(path, values[path])]
    return [f"# {title}", f"{_NOTICE.format('the docstrings')} {introduction}".strip(), links, *entries]


def _part(value: Any) -> str:
    package = value.__module__.split(".")[1]
    return "fitting" if package == "models" else package if package in PARTS else "messages"


def _measures() -> list[str]:
    measures = import_module("irtcore.results.measures").MEASURES
    rows = [
        [f"`{name}`", measure.label, measure.help]
        for name, measure in measures.items()
        if not re.match(r"shift_(?!1_)\d", name)
    ]
    return [
        "## Measures",
        "These are the columns of `recovery`, and the measures of a study. They are in "
        "`irtcore.results.measures.MEASURES`. Each threshold has measures like those of shift 1.",
        _table(["Name", "Label", "Meaning"], rows),
    ]


def _commands() -> list[str]:
    root: Any = typer.main.get_command(cli.app)
    parts = ["# The command line", _NOTICE.format("each command's `--help`")]
    for name, command in {"": root, **root.commands}.items():
        rows = []
        for each in command.params:
            is_flag = each.param_type_name == "option"
            usage = "/".join([*each.opts, *each.secondary_opts]) if is_flag else each.name.upper()
            usage += f" {each.metavar}" if is_flag and each.metavar else ""
            has_default = each.default not in (None, False) and not each.required
            more = " Required." if each.required else f" Default: {each.default}." if has_default else ""
            rows.append([f"`{usage}`", _markdown(each.help) + more])
        table = _table(["Argument or flag", "Meaning"], rows)
        parts += [f"## irt-explorer {name}".strip(), _markdown(inspect.cleandoc(command.help)), table]
    return parts


def pages() -> dict[str, str]:
    """Return the text of each page, by its file's name."""
    values = library()
    made = {
        part: _page(title, _EXAMPLES, {path: value for path, value in values.items() if _part(value) == part})
        for part, title in PARTS.items()
    }
    made["results"] += _measures()
    made["plots"] = _page("Plots", "\n\n" + _markdown(inspect.getdoc(plots)), app(plots))
    made["pages"] = _page("The pages as Panel components", "", app(irt_explorer))
    made["command-line"] = _commands()
    contents = "\n".join(f"- [{parts[0][2:]}]({name}.md)" for name, parts in made.items())
    made["README"] = ["# Reference", contents, "## irtcore", _markdown(inspect.getdoc(irtcore))]
    return {f"{name}.md": "\n\n".join(parts).replace(" \n", "\n") + "\n" for name, parts in made.items()}


if __name__ == "__main__":
    for file_name, content in pages().items():
        (FOLDER / file_name).write_text(content, encoding="utf-8", newline="\n")
