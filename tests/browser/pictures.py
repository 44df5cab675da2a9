"""Take the manual's pictures again: python -m tests.browser.pictures"""

import io

from PIL import Image

from irt_explorer.resources import asset
from tests.browser.driver import Dashboard, chromium, serving

FOLDER = asset("screenshots")
SHARES = [48, 40, 32, 24, 16, 8, 2, 8, 16, 24, 32, 40]


def main():
    with serving() as server, chromium() as browser:

        def opened(query):
            return Dashboard(browser, f"{server.url}?{query}").wait()

        visitor, frames = opened("page=missing"), []
        visitor.screenshot(FOLDER / "missing-responses.png")
        for share in SHARES:
            picture = visitor.slide("Share missing", share).page.screenshot()
            frames.append(Image.open(io.BytesIO(picture)).convert("RGB").quantize(128, Image.FASTOCTREE))
        durations = [1500, *[300] * (len(frames) - 1)]
        frames[0].save(
            FOLDER / "drag.gif", save_all=True, append_images=frames[1:], duration=durations, loop=0
        )
        opened("page=styles").screenshot(FOLDER / "response-styles.png")
        opened("page=lessons&lesson=01-one-pupil&step=3&revealed=true").screenshot(FOLDER / "lessons.png")
        visitor = opened("page=data").press("Open the booklet test")
        visitor.page.get_by_role("tablist").wait_for()
        visitor.wait().tab("Answer").screenshot(FOLDER / "your-data.png")


if __name__ == "__main__":
    main()
