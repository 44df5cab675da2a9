"""Where a visitor is in the lessons."""

import param

from irt_explorer.lessons.lesson_file import MOST_STEPS
from irt_explorer.ui.settings import slider, switch


class LessonsState(param.Parameterized):
    lesson = param.String(label="Lesson", doc="The lesson that is open, if any.")
    step = slider(1, 1, MOST_STEPS + 1, 1, "Step", "The exercise follows the last step.")
    revealed = switch(False, "Revealed", "Whether the step's result is shown.")
    moved = param.String(label="Moved", doc="The driven page's settings, where they differ from the step's.")
    glossary = switch(False, "Glossary", "Whether the glossary is open.")
    whole = switch(False, "Whole page", "Shows every plot and control of the page that the step comes from.")

    _search = param.String(label="Find a term", doc="Shows the entries that hold these words.")
