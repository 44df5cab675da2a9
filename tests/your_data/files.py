"""Small simulated files, as a user would bring them."""

import html
import re
from functools import cache

import numpy as np
import pandas as pd

import irtcore

KEY = {"M1": 2, "M2": 4, "M3": 1, "M4": 3}
OPEN = ["C1", "C2", "C3", "C4"]
ODD_ITEMS = [
    "<b>bold</b>",
    "=1+1",
    'it\'s "quoted"',
    "</script><script>window.hit=1</script>",
    "$$x$$ @y",
    "Größe 数",
]
ODD_GROUPS = ["<img src=x onerror=window.hit=1>", '=HYPERLINK("x")', "'''\"\"\"\\"]


def as_csv(frame):
    return frame.to_csv(index=False).encode()


@cache
def _scored():
    design = irtcore.MissingDesign(
        n_persons=500, n_items=8, missing=0.2, correlation=0.5, n_groups=3, ability_gap=0.2, propensity_gap=-2
    )
    data = design.simulate(seed=3).responses
    items = pd.DataFrame(np.where(data.values < 0, 9, data.values), columns=[*KEY, *OPEN])
    weights = np.random.default_rng(0).uniform(0.5, 2, len(items)).round(3)
    persons = pd.DataFrame({"pupil": np.arange(1001, 1501), "land": data.groups.astype(str), "wgt": weights})
    return pd.concat([persons, items], axis=1)


def scored_test():
    """Items scored 0 or 1, with 9 for an omission."""
    return _scored().copy()


def raw_test():
    """The same answers as options chosen and as two-digit codes, which need a key and a recoding."""
    frame, random = scored_test(), np.random.default_rng(1)
    for item, right in KEY.items():
        wrong = random.choice([option for option in (1, 2, 3, 4) if option != right], len(frame))
        frame[item] = np.select([frame[item] == 1, frame[item] == 0], [right, wrong], 9)
    for item in OPEN:
        codes = [random.choice([10, 11], len(frame)), random.choice([70, 79], len(frame))]
        frame[item] = np.select([frame[item] == 1, frame[item] == 0], codes, 99)
    return frame


def odd_test():
    """The same answers under names and values that look like HTML, formulas or code."""
    frame = scored_test().drop(columns=OPEN[2:])
    frame["land"] = frame["land"].map(dict(zip("ABC", ODD_GROUPS, strict=True)))
    frame["pupil"] = [f"=<i>{number}</i>" for number in frame["pupil"]]
    return frame.set_axis(["<u>id</u>", "=land", "wgt", *ODD_ITEMS], axis=1)


def questionnaire():
    """Ratings from 1 to 5 on the scales A and B. The names of reversed items end in r."""
    design = irtcore.StyleDesign(n_persons=250, n_traits=2, items_per_trait=4, n_groups=2, style_gap=1.0)
    data = design.simulate(seed=2).responses
    return pd.DataFrame(data.values + 1, columns=data.items).assign(site=data.groups.astype(str) + "-town")


def element(report, name):
    """The text of the report's element with this ID."""
    return html.unescape(re.search(rf'id="{name}">(.*?)</', report, re.DOTALL)[1])


def table_rows(markup, caption):
    """The text of each cell of the first table with this caption."""
    body = re.search(rf'<table aria-label="{re.escape(caption)}">.*?<tbody>(.*?)</tbody>', markup, re.DOTALL)[
        1
    ]
    cells = [re.findall("<t[hd][ >].*?</t[hd]>", row) for row in re.findall("<tr.*?</tr>", body)]
    return [[html.unescape(re.sub("<[^>]+>", "", cell)) for cell in row] for row in cells]


def numbers(text):
    return [
        float(found.replace("−", "-").replace(",", "")) for found in re.findall(r"[−-]?\d[\d,]*\.?\d*", text)
    ]
