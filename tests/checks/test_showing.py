"""The checks on the command line, in its files, in the report and in plots."""

import numpy as np
import pandas as pd
import pytest

import irtcore
from irt_explorer import plots
from tests.checks.references import STORED, fit_for
from tests.cli.test_compare import run  # noqa: F401
from tests.models.references import REFERENCE

FILE, KEY = REFERENCE / "checks_test.csv", "test/groups/ignore/equal"


def test_json_files_and_report_hold_the_checks(run, tmp_path):  # noqa: F811
    flags = "--group group --models ignore --dif --json"
    found = run(FILE, flags, "--out", tmp_path, "--report", tmp_path / "report.html")["checks"]
    assert [item["infit"] for item in found["items"]] == pytest.approx(STORED[KEY]["infit"], abs=0.005)
    assert [each["kind"] for each in found["failures"]][-1] == "dif"
    tables = {name: pd.read_csv(tmp_path / f"{name}.csv") for name in ("model_fit", "item_fit", "q3", "dif")}
    assert tables["model_fit"].at[0, "c2"] == pytest.approx(found["c2"])
    assert tables["item_fit"]["rmsd"].tolist() == pytest.approx(STORED[KEY]["rmsd"], abs=0.005)
    assert tables["q3"].loc[0, ["item", "other"]].tolist() == ["q07", "q08"]
    assert tables["dif"]["statistic"].tolist() == pytest.approx(STORED[KEY]["statistic"], abs=0.3)
    report = (tmp_path / "report.html").read_text()
    assert "Fit of the whole test" in report and "DIF under Ignored" in report

    text = run(FILE, "--group group --models ignore,incorrect", "--out", tmp_path)
    assert "Fit of the whole test" in text and "Under Ignored, " in text and "DIF under" not in text
    assert not (tmp_path / "dif.csv").exists()


def test_plots_hold_the_checks():
    fit = fit_for(KEY)
    assert plots.item_fit.chart(fit, "rmsd").table()["RMSD"].tolist() == pytest.approx(
        STORED[KEY]["rmsd"], abs=0.005
    )
    assert plots.q3.chart(fit).table().loc[0, ["Item", "With"]].tolist() == ["q07", "q08"]
    table = plots.observed_curves.chart(fit, "q05").table().groupby("series")["Share of right answers"].mean()
    shares = pd.read_csv(FILE).groupby("group")["q05"].mean()
    assert table[["a: observed", "b: observed"]].tolist() == pytest.approx(shares.tolist())
    assert table["b: fitted"] > table["b: observed"] + 0.03
    found = irtcore.compare_dif(irtcore.Comparison(fit.data, {"ignore": fit}))
    bars = plots.dif.chart(found).table().set_index("Item that is freed")
    assert bars.at["q05", "series"] == "Item with DIF"
    assert np.allclose(
        bars["Change of a difference (total SDs)"][found.items.index], found.items["gap_change"]
    )
