"""From the command to a first page with results, in a browser that is already open."""

import statistics
import time

from benchmarks.pages.redraw import STOCK
from tests.browser.driver import SERVE, chromium, serving

_READY = {"ours": "document.body.dataset.state === 'current'", "stock": "window.Bokeh?.documents[0]?.is_idle"}
_COMMANDS = {"ours": SERVE, "stock": [*STOCK, "one-plot"]}


def start_up(repeats: int = 5) -> list[dict[str, object]]:
    times: dict[str, list[float]] = {side: [] for side in _COMMANDS}
    with chromium() as browser:
        for side in [*_COMMANDS] * (1 + repeats):  # The first round compiles the modules.
            tab = browser.new_page(viewport={"width": 1366, "height": 768})
            began = time.perf_counter()
            with serving(command=_COMMANDS[side]) as server:
                tab.goto(server.url)
                tab.wait_for_function(_READY[side])
                times[side].append(time.perf_counter() - began)
                tab.close()
    ours, stock = (statistics.median(times[side][1:]) for side in _COMMANDS)
    peer = {"peer": "A Panel app with one Bokeh plot", "peer_seconds": stock}
    return [{"work": "Command to a first page with results", "seconds": ours, **peer, "ratio": stock / ours}]
