"""docs/models.md is in step with the catalogue."""

from pathlib import Path

from irtcore import CATALOGUE
from irtcore.models.styles import STYLES, style_weights

LINES = (Path(__file__).parents[2] / "docs" / "models.md").read_text(encoding="utf-8").splitlines()


def test_the_tables_of_models_are_the_catalogue():
    expected = [
        f"| `{model.name}` | {model.label} | $`{model.equation}`$ | "
        f"{', '.join(f'`{option}`' for option in model.options)} | {model.source} |"
        for model in CATALOGUE.values()
    ]
    assert [line for line in LINES if "| $`" in line] == expected


def test_every_style_has_its_weights():
    for name in STYLES:
        weights = " ".join(f"{weight:g}" for weight in style_weights(name, 5)).replace("-", "−")
        assert f"| `{name}` | {weights} |" in LINES
