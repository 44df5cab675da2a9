"""The main jobs in Firefox, which Selenium drives."""

import os
import shutil

import numpy as np
import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from irt_explorer.resources import asset
from tests.browser.driver import PATIENCE, TEXT

_FIND = """const [selector, name] = arguments
const all = (root) => [...root.querySelectorAll("*")].flatMap((one) => [one, ...all(one.shadowRoot ?? none)])
const [none, words] = [new DocumentFragment(), (one) => (one.ariaLabel ?? one.textContent).trim()]
return all(document).find((one) => one.matches(selector) && words(one).startsWith(name))"""


@pytest.fixture
def firefox(tmp_path):
    binary, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not (binary and driver):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "This needs Firefox and geckodriver on the PATH."
        )
    options = webdriver.FirefoxOptions()
    options.binary_location = binary
    for argument in ("--headless", "--width=1366", "--height=850"):
        options.add_argument(argument)
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(tmp_path))
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        yield browser


def test_a_slider_a_saved_image_a_tab_and_an_upload(firefox, server, tmp_path):
    def until(condition):
        return WebDriverWait(firefox, PATIENCE / 1000, 0.2).until(lambda _: condition())

    def find(selector, name=""):
        until(lambda: firefox.execute_script("return document.body.dataset.state === 'current'"))
        return until(lambda: firefox.execute_script(_FIND, selector, name))

    def shows(words):
        until(lambda: words in firefox.execute_script(f"return ({TEXT})(arguments[0])", find("[role=main]")))

    firefox.get(f"{server.url}?page=thresholds")
    find("[type=range]", "Trait").send_keys(Keys.HOME)
    shows("−3.00")

    find("button", "Save Expected answer as PNG").click()
    saved = tmp_path / "expected-score.png"
    until(lambda: saved.exists() and saved.stat().st_size and not list(tmp_path.glob("*.part")))
    pixels = np.asarray(Image.open(saved).convert("RGB"))
    assert (pixels == (0x1F, 0x5F, 0xA8)).all(axis=-1).sum() > 2000

    find("[role=tab]", "Gallery").click()
    shows("Respondent 6")

    find("nav a", "Your data").click()
    find("[type=file]").send_keys(str(asset("examples", "booklet_test.csv")))
    find("button", "Accept the proposal").click()
    find("[role=tab]", "Comparison").click()
    shows("Scored wrong")
    assert not server.new_errors()
