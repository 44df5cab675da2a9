"""The example notebook, run in JupyterLab."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.driver import PATIENCE, Dashboard, free_port, serving

EXAMPLE = Path(__file__).parents[2] / "examples" / "first_look.ipynb"
_SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # Cells out of sight are drawn too.
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


@pytest.fixture
def lab(tmp_path, monkeypatch):
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path / "jupyter"))
    for name, values in _SETTINGS.items():
        path = tmp_path / "jupyter/lab/user-settings/@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    shutil.copy(EXAMPLE, tmp_path)
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    options = [f"--port={free_port()}", f"--IdentityProvider.token={tmp_path.name}", tmp_path]
    with serving(*options, "--LabApp.extension_manager=readonly", command=command) as server:
        yield f"{server.url}/tree/{EXAMPLE.name}?token={tmp_path.name}"


def test_the_example_runs_and_its_two_pages_follow_their_own_sliders(browser, lab):
    visitor = Dashboard(browser, lab, size=(2200, 1200))
    page = visitor.page
    page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_text("Run All Cells", exact=True).click()
    page.get_by_text("The traits are 1.5 and 0.5.").wait_for()
    assert not page.locator('[data-mime-type="application/vnd.jupyter.stderr"]').all_inner_texts()
    page.get_by_role("table").filter(has_text="Avalia").wait_for()
    expect(page.locator(".bk-Figure")).to_have_count(2, timeout=PATIENCE)

    def drawn():
        return [visitor.series("expected-score", at)["Scatter This person"]["x"] for at in (0, 1)]

    said = page.get_by_text("Both have a trait")
    expect(said).to_contain_text(["Both have a trait of 1.50", "Both have a trait of 0.50"], timeout=PATIENCE)
    for at, value, traits in ((0, "-2", [[-2], [0.5]]), (1, "2", [[-2], [2]])):
        page.get_by_role("slider", name="Trait").nth(at).fill(value)
        visitor.wait()
        assert drawn() == traits
    expect(said).to_contain_text(["Both have a trait of −2.00", "Both have a trait of 2.00"])

    page.get_by_role("tab", name="Gallery").first.click()
    page.get_by_text("Respondent 6").wait_for()
    assert visitor.problems == []
    visitor.close()
