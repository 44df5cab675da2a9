import numpy as np
import pytest

from irt_explorer.scripts import Source, call, code, literal, paragraph, script

ODD = 'it\'s "$x" {y}\nimport os\n\\'


@pytest.mark.parametrize(
    "value", [ODD, (1,), (), float("-inf"), [ODD] * 20, {ODD: {"long": list(range(90)), "pair": (0.5, None)}}]
)
def test_a_literal_gives_its_value_again(value):
    assert eval(literal(value)) == value
    assert max(map(len, call("dict", given=value).splitlines())) <= 100


def test_numpys_values_need_no_import():
    assert call("f", Source("data"), np.float64(0.5), at=np.arange(2)) == "f(data, 0.5, at=[0, 1])"


def test_parts_share_their_imports_and_names_stay_text():
    text = script(
        code("import irtcore", "import math", "first = f'{math.floor(1.5)}', $name", name=ODD),
        None,
        paragraph("import math", call("second = dict", name=ODD)),
    )
    exec(text, ran := {})
    assert (ran["first"], ran["second"]) == (("1", ODD), {"name": ODD}) and "os" not in ran
    assert text.startswith("import math\n\nimport irtcore\n\nfirst") and text.count("import math") == 1
