"""Take the screens of the ten-second test: each preset's first screen and each tab, without their sentences.

python -m validation.screens FOLDER [PART_OF_A_NAME ...]

The images have neutral names. What was hidden in each is printed, as the beginning of a key.
"""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

from irt_explorer.pages.missing import state as missing
from irt_explorer.pages.styles import state as styles
from irt_explorer.pages.thresholds import state as thresholds
from irtcore.simulation.presets import OPENING_STYLE_PRESET
from tests.browser.driver import Dashboard, chromium, serving

_SENTENCES = "p:not(.muted, .item, .standing p), .note, p.muted:has-text('The grey lines mark the truth')"
_HIDE = "(all, look) => all.map((one) => ((one.style.opacity = look), one.textContent))"
_SHOWN_WITH = {
    ("Missing responses", "Groups"): "unequal-willingness",
    ("Response styles", "Groups"): "style-gap",
    ("Response styles", "Traits"): "inflated-correlation",
}
"""The preset for a tab that has nothing to show on the opening one."""


def screens() -> Iterator[tuple[str, str | None, str | None]]:
    """Yield the labels of each screen's page, preset and tab."""
    for page, presets, tabs, opening in (
        ("Missing responses", missing.MissingState.PRESETS, missing.TABS, "example-a"),
        ("Response styles", styles.StylesState.PRESETS, styles.TABS, OPENING_STYLE_PRESET),
    ):
        first, *others = tabs.values()
        yield from ((page, preset.label, first) for preset in presets.values())
        yield from ((page, presets[_SHOWN_WITH.get((page, tab), opening)].label, tab) for tab in others)
    yield from (("Thresholds", None, tab) for tab in thresholds.TABS.values())
    yield "Studies", None, None


def take(visitor: Dashboard, path: Path) -> list[str]:
    """Save the screen, and return the words that were hidden. A preset's name may give its point away."""
    visitor.wait(background=True).page.mouse.move(950, 5)
    sentences = visitor.section("main").locator(_SENTENCES).filter(visible=True)
    preset = visitor.page.get_by_role("combobox", name="Preset", exact=True)
    hidden = sentences.evaluate_all(_HIDE, "0")
    preset.evaluate_all(_HIDE, "0")
    visitor.screenshot(path)
    sentences.or_(preset).evaluate_all(_HIDE, "")
    return list(hidden)


def main(folder: str, *wanted: str) -> None:
    chosen = [one for one in screens() if not wanted or any(part in str(one) for part in wanted)]
    numbers = random.Random(len(chosen)).sample(range(1, len(chosen) + 1), len(chosen))
    Path(folder).mkdir(parents=True, exist_ok=True)
    with serving() as server, chromium() as browser:
        visitor, last = Dashboard(browser, server.url).wait(), "Missing responses"
        for number, (page, preset, tab) in zip(numbers, chosen, strict=True):
            if page != last:
                visitor.go(last := page)
            if preset:
                visitor.choose("Preset", preset)
            if tab:
                visitor.tab(tab)
            hidden = take(visitor, Path(folder) / f"{number:02}.png")
            print(f"{number:02}.png", page, preset, tab, " ".join(hidden), sep=" | ", flush=True)
        print(*visitor.problems, *server.new_errors(), sep="\n", file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
