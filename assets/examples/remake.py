"""Write the example files again. All are simulated, and their countries are invented.

python assets/examples/remake.py [FOLDER]
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import irtcore
from irtcore.data.coding.storage import coding_to_toml
from irtcore.data.responses import NOT_ADMINISTERED, NOT_REACHED, OMITTED


def booklet_test() -> tuple[pd.DataFrame, irtcore.Coding]:
    """Borland is abler than Corvia, but its pupils skip more."""
    design = irtcore.MissingDesign(
        n_persons=3000,
        n_items=36,
        administration="booklets",
        three_category_share=0.2,
        correlation=0.5,
        missing=0.13,
        parameter_correlation=0.6,
        threshold_sd=0.9,
        not_reached=0.04,
        n_groups=4,
        group_names=("Avalia", "Borland", "Corvia", "Dunmark"),
        group_abilities=(0, 0.45, 0.3, -0.3),
        group_propensities=(0, -0.6, 1.2, 0.2),
    )
    sample = design.simulate(seed=1)
    answers = pd.DataFrame(sample.responses.values, columns=list(sample.responses.items)).astype("Int64")
    answers = answers.replace({OMITTED: 9, NOT_REACHED: 6, NOT_ADMINISTERED: pd.NA})
    persons = {
        "pupil": [f"sim{number:04}" for number in range(1, len(answers) + 1)],
        "country": sample.responses.groups,
        "booklet": sample.persons["booklet"].to_numpy(),
    }
    coding = irtcore.Coding(id="pupil", group="country", booklet="booklet", omitted=[9], not_reached=[6])
    return pd.DataFrame(persons).join(answers), coding


def questionnaire() -> tuple[pd.DataFrame, irtcore.Coding]:
    """The two countries have the same traits, but one is fonder of extreme answers."""
    design = irtcore.StyleDesign(
        n_persons=1200, n_traits=2, items_per_trait=10, location=-0.6, n_groups=2, style_gap=1.0, missing=0.01
    )
    data = design.simulate(seed=1).responses
    answers = pd.DataFrame(np.where(data.values < 0, -9, data.values + 1), columns=list(data.items))
    persons = {
        "respondent": [f"sim{number:04}" for number in range(1, len(answers) + 1)],
        "country": data.groups.rename_categories(["Avalia", "Borland"]),
    }
    scales = {name: f"{name}*" for name in data.scales}
    coding = irtcore.Coding(id="respondent", group="country", omitted=[-9], scales=scales, reverse=["*r"])
    return pd.DataFrame(persons).join(answers), coding


def item_bank() -> pd.DataFrame:
    """24 multiple-choice items and 6 of two points, for D = 1.7. Later ones tend to be harder."""
    random, open_ended = np.random.default_rng(1), np.arange(30) % 5 == 4
    step = np.where(open_ended, random.uniform(0.2, 0.8, 30), np.nan)
    columns = {
        "item": [f"sim{at + 1:02}{'C' if own else 'M'}" for at, own in enumerate(open_ended)],
        "discrimination": np.where(open_ended, 0.7, 1.0) * random.lognormal(0, 0.25, 30),
        "difficulty": np.linspace(-0.9, 0.7, 30) + random.normal(0, 0.6, 30),
        "guessing": np.where(open_ended, np.nan, random.uniform(0.12, 0.28, 30)),
        "d_1": step,
        "d_2": -step,
    }
    return pd.DataFrame(columns).round(2)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    for make in (booklet_test, questionnaire):
        frame, coding = make()
        title = "# Simulated by IRT Explorer: these are no real persons\n"
        table = frame.to_csv(index=False, lineterminator="\n")
        (folder / f"{make.__name__}.csv").write_bytes(table.encode())
        (folder / f"{make.__name__}.toml").write_bytes((title + coding_to_toml(coding)).encode())
    (folder / "item_bank.csv").write_bytes(item_bank().to_csv(index=False, lineterminator="\n").encode())
