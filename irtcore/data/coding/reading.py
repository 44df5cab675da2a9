"""The account of how a file was read."""

from collections.abc import Mapping
from dataclasses import dataclass
from textwrap import fill
from typing import NamedTuple

import pandas as pd

from irtcore.caching import cached_property
from irtcore.data.coding.meanings import Rules
from irtcore.data.coding.options import Coding
from irtcore.data.files.codes import Code, code_order
from irtcore.docstrings import lists_fields
from irtcore.errors import DataError
from irtcore.messages import Message
from irtcore.wording import counted, listing


class ColumnAccount(NamedTuple):
    role: str
    reason: str = ""
    values: str = ""


class ItemAccount(NamedTuple):
    meanings: Mapping[Code, int | str]
    counts: Mapping[Code, int]
    labels: Mapping[Code, str]


@lists_fields
@dataclass(frozen=True, eq=False, repr=False)
class Reading:
    """How a file was read. Print it to see each column's role, and each code's meaning and count."""

    coding: Coding
    """The options with which it was read."""
    kind: str
    """"test" or "rating"."""
    n_persons: int
    """The number of persons."""
    blank: str
    """What an empty cell means."""
    layout: tuple[str, ...]
    """Sentences on the rows that were skipped to find the table."""
    questions: tuple[Message, ...]
    """What must be settled before the file can be read. `coding.accept(question.proposal)` settles one."""
    roles: Mapping[str, ColumnAccount]
    """Each column's role. `columns` has them as a table."""
    items: Mapping[str, ItemAccount]
    """Each item's codes. `codes` has them as a table."""
    rules: Rules
    """The options on codes, item by item."""
    notes: tuple[Message, ...] = ()
    """What was set aside, and what other columns could add, such as clusters. Some have a proposal."""

    @cached_property
    def proposed(self) -> dict[Code, int | str]:
        """The proposed meaning of codes that are unclear; under "", that of blanks."""
        return {code: m for asked in self.questions for code, m in asked.facts.get("meanings", {}).items()}

    @cached_property
    def columns(self) -> pd.DataFrame:
        """One row for each column: its role, its values, and the reason if it is set aside or unclear."""
        rows = [
            (name, role, values or listing(self._shown(name), 12), reason)
            for name, (role, reason, values) in self.roles.items()
        ]
        return pd.DataFrame(rows, columns=["column", "role", "values", "reason"])

    @cached_property
    def codes(self) -> pd.DataFrame:
        """One row for each item and code, with its count and meaning."""
        rows = []
        for name, item in self.items.items():
            for code in sorted(item.meanings, key=code_order):
                blank = item.meanings[code] == "blank"
                meaning = self.blank if blank else item.meanings[code]
                proposed = self.proposed.get("" if blank else code, "") if meaning == "unclear" else meaning
                label, count = item.labels.get(code, ""), item.counts[code]
                rows.append((name, str(code), label, count, self._word(meaning), self._word(proposed)))
        return pd.DataFrame(rows, columns=["item", "code", "label", "count", "meaning", "proposed"])

    @cached_property
    def code_summary(self) -> pd.DataFrame:
        """One row for each code and meaning, with its count and the number of items that have it."""
        alike = self.codes.groupby(["code", "meaning", "proposed"], sort=False)
        summary = alike.agg(label=("label", "first"), count=("count", "sum"), items=("item", "size"))
        codes = sorted({code for item in self.items.values() for code in item.meanings}, key=code_order)
        rank = {str(code): position for position, code in enumerate(codes)}
        table = summary.reset_index().sort_values("code", key=lambda code: code.map(rank), kind="stable")
        return table[["code", "label", "meaning", "proposed", "count", "items"]].reset_index(drop=True)

    @cached_property
    def proposal(self) -> Coding:
        """The coding with the likely answers to the questions filled in, for the user to confirm."""
        return self.coding.accept(*(question.proposal for question in self.questions))

    def _shown(self, name: str) -> list[Code]:
        codes = self.items[name].meanings if name in self.items else ()
        return ["blank" if code == "" else code for code in sorted(codes, key=code_order)]

    def _word(self, meaning: int | str) -> str:
        return (
            meaning
            if isinstance(meaning, str)
            else f"{'score' if self.kind == 'test' else 'rating'} {meaning}"
        )

    def __repr__(self) -> str:
        lines = [f"{counted(self.n_persons, 'person')} and {counted(len(self.items), f'{self.kind} item')}."]
        lines += self.layout
        for role, columns in self.columns.groupby("role", sort=False)["column"]:
            title = {"item": "Items", "id": "ID"}.get(str(role), str(role).capitalize())
            lines.append(fill(f"{title}: {listing(columns, 12)}", 100, subsequent_indent="  "))
        for code, label, meaning, _, count, n_items in self.code_summary.itertuples(index=False):
            shown = (code or "blank") + (f" ({label})" if label and n_items == len(self.items) else "")
            lines.append(f"  {shown:>5} = {meaning}: {counted(count, 'cell')} of {counted(n_items, 'item')}")
        return "\n".join([*lines, *self.questions])


class OpenQuestions(DataError):
    """The file cannot be read until its questions are settled. The message is the first of them."""

    reading: Reading
