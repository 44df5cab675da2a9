"""The settings for planning a test. Those of a bank stand in for what a file of answers would tell."""

import param

from irt_explorer.pages.your_data.options import upload
from irt_explorer.ui.settings import choice, choices, slider
from irtcore.comparing.like_bank import ASSUMED
from irtcore.models.catalogue import MAIN_TREATMENTS, TREATMENTS
from irtcore.study.planning import PLANNED_TREATMENTS

OF_BANK = {f"plan_{name}": name for name in ("mean", "sd", *ASSUMED)}
"""The settings that are keywords of `design_from_bank`."""


class PlanningState(param.Parameterized):
    _plan_bank = upload("Item bank to plan from", "A row for each item, in the order of the test.")
    plan_varied = choice(
        "time",
        {"time": "Time limit", "omitted": "Omissions"},
        "What changes",
        "The rest stays as it is.",
        "buttons",
    )
    plan_time = slider(0.8, 0.5, 1, 0.1, "Time allowed", "As a share of the present time.", percent=True)
    plan_omitted = slider(0.15, 0, 0.3, 0.05, "Share omitted", "Of the items reached.", percent=True)
    plan_points = slider(0, 0, 10_000, 0.5, "Pass mark", "In points on the whole test. 0 stands for half.")
    plan_treatments = choices(
        PLANNED_TREATMENTS,
        {name: TREATMENTS[name].label for name in (*PLANNED_TREATMENTS, *MAIN_TREATMENTS)},
        "Treatments to plan for",
        "How the missing answers would be scored.",
    )
    plan_samples = slider(20, 2, 200, 1, "Samples at each level", "More make the Monte Carlo errors smaller.")
    plan_n_persons = slider(ASSUMED["n_persons"], 100, 5000, 100, "Persons", "How many take the test.")
    plan_mean = slider(0, -5, 5, 0.05, "Mean ability", "On the bank's scale.")
    plan_sd = slider(1, 0.2, 3, 0.05, "SD of ability", "On the bank's scale.")
    plan_not_reached = slider(
        ASSUMED["not_reached"], 0.01, 0.3, 0.01, "Not reached now", "At the present time limit.", percent=True
    )
    plan_missing = slider(
        ASSUMED["missing"], 0, 0.3, 0.05, "Omitted now", "Of the items reached.", percent=True
    )
    plan_speed_correlation = slider(
        ASSUMED["speed_correlation"],
        -0.9,
        0.9,
        0.05,
        "Able persons are faster",
        "Speed's correlation with ability.",
    )
    plan_correlation = slider(
        ASSUMED["correlation"],
        -0.9,
        0.9,
        0.05,
        "Able persons answer more",
        "The correlation between ability and the propensity to answer.",
    )
