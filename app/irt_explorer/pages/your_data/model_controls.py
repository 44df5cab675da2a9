"""The sidebar of the results: the models, their options, and what can be taken away."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import param

from irt_explorer.components.controls import button, controls, download_button, file_dropper
from irt_explorer.components.layout import fold, region, switch, when
from irt_explorer.pages.your_data.downloads import PLAUSIBLE, REPORT, SAVED_FITS, WORKBOOK, result_file
from irt_explorer.pages.your_data.options import OPTIONS
from irt_explorer.pages.your_data.parts import described_field
from irt_explorer.pages.your_data.state import MODELS
from irt_explorer.pages.your_data.workspace import Workspace
from irt_explorer.ui.markup import tag, text
from irt_explorer.ui.settings import choice, options_of
from irtcore.data.files.source import Upload

_FILE_MEGABYTES = 20


def model_controls(page: Workspace, kind: str) -> Any:
    def options(title: str | None) -> Any:
        def names() -> list[str]:
            return [name for one in page.state.offered(kind) if one.fold == title for name in one.controls]

        return switch(names, lambda shown: [_control(page, kind, name) for name in shown])

    def reference() -> tuple[str, Sequence[str]]:
        analysis = page.analysis_so_far()
        return (analysis.reference, analysis.fitted) if analysis else ("", ())

    help = "Carries the fitted values to a simulation, where the truth is known and the bias can be seen."
    simulate = partial(setattr, page, "simulating", True)
    folds = dict.fromkeys(option.fold for option in OPTIONS if option.fold)
    return [
        controls(page, MODELS[kind], shown=2 if kind == "rating" else 5),
        options(None),
        when(lambda: len(page.state.models(kind)) > 1, lambda: among_models(page, "reference", reference)),
        when(lambda: len(_scales(page)) > 1, partial(_scale, page)),
        download_button(page, partial(result_file, page, REPORT), primary=True),
        button(page, "Simulate a test like mine", simulate, help) if page.visit.open else None,
        fold(page, "Scale and cuts", lambda: controls(page, "scale", "cuts")),
        [fold(page, title, partial(options, title)) for title in folds],
        fold(
            page,
            "Scores and tables",
            lambda: [
                controls(page, "score"),
                download_button(page, partial(result_file, page, WORKBOOK)),
                controls(page, "n_plausible"),
                [
                    download_button(page, partial(result_file, page, label))
                    for label in (PLAUSIBLE, SAVED_FITS)
                ],
            ],
        ),
    ]


def among_models(page: Workspace, name: str, found: Callable[[], tuple[str, Sequence[str]]]) -> Any:
    """Return a list for a setting that names a model. `found` gives the one in force, and those to offer."""
    known = page.state.param[name]

    def parameter() -> Any:
        chosen, among = found()
        labels = {model: label for model, label in options_of(known).items() if model in (*among, chosen, "")}
        return choice(chosen, labels if chosen in labels else {chosen: "…"}, known.label, known.doc)

    return described_field(page, parameter, lambda model: setattr(page.state, name, model))


def _control(page: Workspace, kind: str, name: str) -> Any:
    parameter = page.state.param[name]
    if isinstance(parameter, param.ClassSelector):
        return _file(page, name)
    if (parameter.metadata or {}).get("models"):

        def found() -> tuple[str, Sequence[str]]:
            chosen, models = getattr(page.state, name), page.state.models(kind)
            return chosen if chosen in models else "", models

        return among_models(page, name, found)
    return controls(page, name, shown=3)


def _file(page: Workspace, name: str) -> Any:
    known = page.state.param[name]

    def receive(file_name: str, content: bytes) -> None:
        setattr(page.state, name, Upload(file_name, content))
        page.left_out = {key: value for key, value in page.left_out.items() if value != file_name}

    def build(file_name: str | None) -> Any:
        if file_name is None:
            dropper = file_dropper(page, known.label, receive, _FILE_MEGABYTES)
            return region(tag("span", known.label, class_="label"), dropper, help=known.doc)
        remove = button(page, f"Remove the {known.label.lower()}", lambda: setattr(page.state, name, None))
        return [text(f"{known.label}: {file_name}"), remove]

    return switch(lambda: getattr(getattr(page.state, name), "name", None), build)


def _scales(page: Workspace) -> list[str]:
    found = page.read().value
    return list(found.data.scales) if found and found.data is not None else []


def _scale(page: Workspace) -> Any:
    def parameter() -> Any:
        scales = _scales(page)
        chosen = page.editor.dimension if page.editor.dimension in scales else scales[0]
        return choice(
            chosen, {name: name for name in scales}, "Scale", "The scale whose groups and persons are shown."
        )

    return described_field(page, parameter, lambda scale: setattr(page.editor, "dimension", scale))
