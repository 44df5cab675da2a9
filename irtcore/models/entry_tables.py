"""A user's entry as plain data and back, so that a study's design and folder hold it whole."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from irtcore.errors import ModelError
from irtcore.models.entries import Model, RatingModel, Treatment

_KINDS: Mapping[str, type[Model]] = {"treatment": Treatment, "rating": RatingModel}


def entry_table(entry: Model) -> dict[str, Any]:
    """Return an entry's kind, its name, and the fields that differ from their defaults."""
    plain = {
        name: list(value) if isinstance(value, tuple) else value for name, value in entry.changes().items()
    }
    return {"kind": "rating" if entry.of_ratings else "treatment", **plain}


def entry_from(table: Mapping[str, Any]) -> Model:
    given = {name: value for name, value in table.items() if value is not None}
    if (kind := str(given.pop("kind", ""))) not in _KINDS or "name" not in given:
        raise ModelError('A model of your own needs a name, and kind = "treatment" or "rating".')
    known = [field.name for field in fields(_KINDS[kind])]
    for name in given:
        if name not in known:
            raise ModelError(
                f"The model {given['name']} has the unknown key {name!r}. Choose from {', '.join(known)}."
            )
    return _KINDS[kind](**given)
