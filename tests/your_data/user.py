"""A visitor of the Your data page, without a browser."""

import panel as pn
from panel.models.tabulator import CellClickEvent, TableEditEvent

from irt_explorer.components.custom import Fold, Region
from irt_explorer.pages.your_data.coding_controls import LOAD
from irt_explorer.pages.your_data.opening import DROP
from irt_explorer.pages.your_data.page import ANOTHER
from tests.app.visitor import Visitor, under
from tests.your_data import files

CODING = {"id": "pupil", "group": "land", "weights": "wgt", "omitted": 9}
TWO = ["ignore", "incorrect"]


class User(Visitor):
    def __init__(self, options=None, **settings):
        super().__init__("data", options, **settings)

    @property
    def fits(self):
        return self.page.result("fits").current.comparison

    def inside(self, label, kind):
        groups = self.all(Region, label=label)
        return next(part for group in groups for part in under(group) if isinstance(part, kind))

    def give(self, label, name, content):
        self.call(setattr, self.inside(label, pn.widgets.FileDropper), "value", {name: content})
        self.refresh()

    def drop(self, name, content, agree=True):
        """Drop a file of answers, and agree to discard the last."""
        if another := self.all(Fold, summary=ANOTHER):
            self.open(ANOTHER)
        self.give(ANOTHER if another else DROP, name, content)
        if self.visit.dialog and agree:
            self.press(f"Open {name}")

    def load(self, content):
        self.open(LOAD)
        self.give(LOAD, "coding.toml", content)

    def open_folds(self):
        for fold in self.all(Fold, open=False):
            if fold.summary:
                self.open(fold.summary)

    def rows(self, label):
        """A table's cells in view, by the first of the row and the column's title."""
        table = self.inside(label, pn.widgets.Tabulator)
        frame = table.value.drop(columns=table.hidden_columns).rename(columns=table.titles)
        return frame.set_index(frame.columns[0], drop=False).to_dict("index")

    def edit(self, label, row, title, value=None):
        """Give a cell a value as the browser does, or without one click it."""
        table = self.inside(label, pn.widgets.Tabulator)
        [column] = [name for name, shown in table.titles.items() if shown == title]
        at = list(self.rows(label)).index(row)
        if value is not None:
            table.value.loc[at, column] = value
        event = (CellClickEvent if value is None else TableEditEvent)(None, column, at)
        self.call(table._process_event, event)
        self.refresh()

    def code_test(self, frame=None, name="mine.csv"):
        frame = files.scored_test() if frame is None else frame
        self.drop(name, files.as_csv(frame))
        self.click("Accept the proposal")
        for label, column in zip(["Person's ID", "Group", "Weights"], frame.columns, strict=False):
            self.enter(label, column)
        self.set(treatments=TWO)
