"""Lists of fields for `help`, which does not show the docstring that stands under a field."""

import ast
import dataclasses
import inspect
import textwrap
from collections.abc import Mapping
from functools import cache
from itertools import pairwise
from typing import Literal, TypeVar, get_args, get_origin

Class = TypeVar("Class", bound=type)


def with_list(docstring: str | None, title: str, entries: Mapping[str, str]) -> str:
    """Return a docstring that ends with a list of names and their descriptions."""
    lines = [
        textwrap.fill(f"- `{name}`: {text}", 104, subsequent_indent="  ", break_on_hyphens=False)
        for name, text in entries.items()
    ]
    return "\n".join([inspect.cleandoc(docstring or ""), "", f"{title}:", "", *lines])


class _WithFields:
    """A docstring that is put together when it is read, since parsing the source would slow every import."""

    def __init__(self, cls: type) -> None:
        self._cls, self._text = cls, cls.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> str:
        return with_list(self._text, "Fields", _descriptions(self._cls))


def lists_fields(cls: Class) -> Class:
    """Make a dataclass's docstring list its fields.

    A field is described by the docstring under it, and by the `description` of any "input" in its metadata.
    The class must have no metaclass, such as that of `ABC`, or `help` would not find the docstring.
    """
    type.__setattr__(cls, "__doc__", _WithFields(cls))
    return cls


def _descriptions(cls: type) -> dict[str, str]:
    written: dict[str, str] = {}
    for base in filter(dataclasses.is_dataclass, reversed(cls.__mro__)):
        for statement, following in pairwise(_statements(base)):
            match statement, following:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    written[name] = " ".join(text.split())
    texts = {}
    for field in dataclasses.fields(cls):
        declared = field.metadata["input"].description if field.metadata else ""
        text = f"{declared} {written.get(field.name, '')}".strip()
        if text and not field.name.startswith("_"):
            if get_origin(field.type) is Literal:
                text += f" One of {', '.join(map(repr, get_args(field.type)))}."
            has_default = field.kw_only and field.default not in (dataclasses.MISSING, None, (), "")
            texts[field.name] = text + f" Default: {field.default!r}." * has_default
    return texts


@cache
def _statements(cls: type) -> list[ast.stmt]:
    [definition] = ast.parse(inspect.getsource(cls)).body
    assert isinstance(definition, ast.ClassDef)
    return definition.body
