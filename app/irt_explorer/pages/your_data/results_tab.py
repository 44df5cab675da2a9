"""A tab for one of the report's topics: its section, or what that is waiting for."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from irt_explorer.components.controls import button
from irt_explorer.components.layout import bound, html, row, stack, when
from irt_explorer.pages.your_data import work
from irt_explorer.pages.your_data.coding_controls import item_sets
from irt_explorer.pages.your_data.model_controls import among_models
from irt_explorer.pages.your_data.parts import Actions
from irt_explorer.pages.your_data.sections import section_parts
from irt_explorer.pages.your_data.workspace import Workspace
from irt_explorer.plots.palette import label_of
from irt_explorer.report.section import Section, labelled
from irt_explorer.report.topics import Topic, topics_for
from irt_explorer.ui.markup import Content, empty, loading, note, text


@dataclass(frozen=True)
class _Standing:
    section: Section | None = None
    waiting: str = ""
    """What is under way. Any section is then of earlier settings."""
    words: Content = None
    refusals: tuple[str, ...] = ()
    unsettled: bool = False


def results_tab(page: Workspace, topic: Topic) -> Any:
    def now() -> _Standing:
        return page.once(f"standing {topic.name}", partial(_standing, page, topic))

    def status(actions: Actions) -> Content:
        standing = now()
        if standing.unsettled:
            back = actions.button("Go to the coding", partial(setattr, page.state, "tab", "coding"), True)
            return empty(
                "The coding is not settled yet", text("Nothing is guessed that could change a result."), back
            )
        refusals = [actions.banner(reason) for reason in standing.refusals]
        return [
            standing.words,
            refusals and note([actions.banner("No model could be fitted."), refusals], "error"),
            loading(f"{standing.waiting}…") if standing.waiting and not standing.section else None,
        ]

    def other() -> tuple[str, list[str]]:
        analysis = page.analysis_so_far()
        return (analysis.other or "", analysis.others) if analysis else ("", [])

    def slopes() -> Content:
        fits = page.result("fits").current
        shown = now().section and not now().waiting and fits and fits.comparison.fits
        return text(labelled(fits.comparison).slopes_note.text, muted=True) if fits and shown else None

    parts: list[Any] = [Actions(page, status).pane]
    if topic.name == "omissions":
        parts.insert(0, stack(item_sets(page), classes="toolbar"))
    if "other" in topic.takes:
        choice = partial(among_models, page, "other", other)
        parts.append(when(lambda: len(other()[1]) > 1, lambda: stack(choice(), classes="toolbar")))
    body = section_parts(page, lambda: now().section)
    parts.append(bound(body, styles=lambda: {"opacity": "0.45" if now().waiting else "1"}))
    if topic.needs_fits and topic.name != "comparison":  # That one has it among its notes.
        parts.append(html(slopes))
    if topic == topics_for(page.kind)[0]:
        proceed = partial(
            button, page, "Compare the models", lambda: setattr(page.state, "tab", "comparison")
        )
        parts.append(when(lambda: now().section, lambda: row(proceed(primary=True))))
    return parts


def _standing(page: Workspace, topic: Topic) -> _Standing:
    name, words = f"topic/{topic.name}", None
    earlier = known.section if (known := page.result(name).value) else None
    if (analysis := page.analysis()) is None:
        return _Standing(earlier, "Reading the codes") if page.read().pending else _Standing(unsettled=True)
    if "scale" in topic.takes and (refusal := page.scale_refusal()):
        return _Standing(words=note(refusal, "error"))
    if topic.needs_fits and not analysis.models:
        return _Standing(words=empty("No model is chosen", text("Tick at least one among the controls.")))
    if topic.needs_fits and not topic.lacking(analysis):
        fits = page.fits()
        if fits.pending:
            done = fits.value.comparison if fits.value and not fits.stale else None
            left = [one for one in analysis.models if not done or one not in {*done.fits, *done.refused}]
            anchor = analysis.options.get("anchor")
            left.sort(key=lambda model: model != anchor)
            count = f"{len(analysis.models) - len(left) + 1} of {len(analysis.models)}"
            return _Standing(earlier, f"Fitting {count}: {label_of(left[0])}" if left else "Fitting")
        if fits.error:
            return _Standing(words=note(fits.error, "error"))
        if not (fits.value and fits.value.comparison.fits):
            if fits.cancelled or not fits.value:
                return _Standing(words=note("Fitting was cancelled."))
            return _Standing(refusals=tuple(dict.fromkeys(fits.value.comparison.refused.values())))
        if fits.cancelled:
            words = note("Fitting was cancelled; these are the models that were done.", "warning")
        analysis = page.analysis(fits.value) or analysis
    if reason := topic.lacking(analysis):
        return _Standing(words=[words, empty("Nothing to show", text(reason))])
    made = page.compute(name, work.made, topic, topic.inputs(analysis), label=topic.doing, pace="slow")
    if made.error or made.cancelled:
        return _Standing(words=note(made.error, "error") if made.error else note("Cancelled."))
    return _Standing(made.value.section if made.value else None, topic.doing * made.stale, words)
