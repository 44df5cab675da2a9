"""Reading the TOML files: codings, study designs and lessons."""

import tomllib
from typing import Any

from irtcore.errors import DataError


def parse_toml(raw: bytes, name: str) -> dict[str, Any]:
    """Return a file's table. `name` is the subject of an error's sentence, such as "The coding file"."""
    try:
        return tomllib.loads(raw.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise DataError(f"{name} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise DataError(f"{name} is not valid TOML: {error}.") from None
