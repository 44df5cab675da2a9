"""`help()` describes every public name, its examples run, and the reference is made from it."""

import dataclasses
import doctest
import inspect
import pydoc
import re

import numpy as np

import irt_explorer
import irtcore
from docs import make_reference as reference
from irt_explorer import plots
from irt_explorer.ui.settings import setting_names
from irtcore.models.options import Options

LIBRARY = reference.library()
PUBLIC = LIBRARY | reference.app(irt_explorer) | reference.app(plots)


def with_members(path, value):
    members = reference.members(value) if inspect.isclass(value) else {}
    return {path: value} | {f"{path}.{name}": member for name, member in members.items()}


def options(value):
    """Return the names that a docstring must explain. A function's first argument is what it is about."""
    if inspect.isclass(value):
        if issubclass(value, irt_explorer.Page) and hasattr(value, "State"):
            return setting_names(value.State)
        is_made_by_users = value.__name__ in irtcore.__all__ and dataclasses.is_dataclass(value)
        return [field.name for field in dataclasses.fields(value)] if is_made_by_users else []
    if not reference.is_method(value):
        return []
    names = [each.name for each in reference.parameters(value)]
    return [*names, *vars(Options())] if value is irtcore.fit else names[value in PUBLIC.values() :]


def explained(value):
    """Return the names in a docstring, and in that of any function whose options it says that it takes."""
    text = " ".join((inspect.getdoc(value) or "").split())
    for name in re.findall(r"options of `(read_responses)`", text):
        text += inspect.getdoc(getattr(irtcore, name))
    return set(re.findall(r"`(\w+)[`(]", text))


def examples(value):
    return doctest.DocTestParser().get_examples(inspect.getdoc(value) or "")


def test_every_public_name_explains_its_options():
    lacking = {}
    for path, value in (pair for each in PUBLIC.items() for pair in with_members(*each).items()):
        text = inspect.getdoc(value)
        if not text or text.startswith(f"{path.split('.')[-1]}("):  # A dataclass's own, if it is given none.
            lacking[path] = "a docstring"
        elif names := {name for name in options(value) if name[0] != "_"} - explained(value):
            lacking[path] = names
    assert not lacking, "\n".join(f"{path} lacks {what}" for path, what in lacking.items())


def test_every_public_function_has_an_example():
    lacking = [
        path
        for path, value in PUBLIC.items()
        if not inspect.isclass(value)
        and not any(f"{path.split('.')[-1]}(" in example.source for example in examples(value))
    ]
    assert lacking == []


@np.printoptions(precision=8, floatmode="maxprec", suppress=False)  # A page's script may have changed them.
def test_the_librarys_examples_run(tmp_path, monkeypatch):
    """tests/plots/test_public.py runs those of the plots."""
    monkeypatch.chdir(tmp_path)
    shared = {}
    for example in examples(irtcore):
        exec(example.source, shared)
    for path, value in LIBRARY.items():
        for name, member in with_members(path, value).items():
            names = vars(inspect.getmodule(value)) | shared
            for example in examples(member):
                code = compile(example.source, name, "eval" if example.want else "exec")
                result = eval(code, names)
                assert not example.want or repr(result).split() == example.want.split(), name


def test_help_shows_the_lists_of_fields():
    assert "- `n_persons`: Persons" in pydoc.render_doc(irtcore.MissingDesign, renderer=pydoc.plaintext)
    assert [path for path, value in PUBLIC.items() if pydoc.getdoc(value) != inspect.getdoc(value)] == []


def test_the_stored_reference_is_current():
    stored = {path.name: path.read_text(encoding="utf-8") for path in reference.FOLDER.iterdir()}
    made = reference.pages()
    stale = [name for name in made | stored if made.get(name) != stored.get(name)]
    assert stale == [], "Run: python docs/make_reference.py"
