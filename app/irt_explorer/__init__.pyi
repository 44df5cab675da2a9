from . import plots as plots
from .pages.base import Page as Page
from .pages.lessons.page import Lessons as Lessons
from .pages.missing.page import MissingResponses as MissingResponses
from .pages.studies.page import Studies as Studies
from .pages.styles.page import ResponseStyles as ResponseStyles
from .pages.thresholds.page import Thresholds as Thresholds
from .pages.your_data.page import YourData as YourData
