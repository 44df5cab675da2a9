"""What is known of the files that survey and quiz platforms write: the columns that are no items."""

import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Platform:
    """Each pattern is a regular expression for a column's whole name, in any letter case."""

    name: str
    signs: tuple[str, ...]
    """A file is this platform's if each of these fits one of its columns."""
    own: str
    """The columns that the platform adds."""


PLATFORMS = (
    Platform(
        "Qualtrics",
        ("StartDate|RecordedDate", "ResponseId"),
        r"(Start|End|Recorded)Date|Status|IPAddress|Progress|Duration.*seconds.*|Finished|ResponseId"
        r"|Recipient\w+|ExternalReference|Location(Lat|Long)itude|DistributionChannel|UserLanguage|Q_\D\w+"
        r"|SC\d+|.*_(TEXT|DO(_.*)?|(First|Last).Click|Page.Submit|Click.Count)",
    ),
    Platform(
        "SurveyMonkey",
        ("Respondent ?ID", "Collector ?ID"),
        r"(Respondent|Collector) ?ID|(Start|End) ?Date|(IP|Email) Address|(First|Last) ?Name|Custom Data.*",
    ),
    Platform(
        "REDCap",
        (r"(record|study|participant)_id|redcap_\w+", r"\w+_complete"),
        r"(record|study|participant)_id|redcap_\w+|\w+_(complete|timestamp)",
    ),
    Platform(
        "LimeSurvey",
        ("submitdate", "lastpage"),
        r"id|token|seed|submitdate|lastpage|startlanguage|startdate|datestamp|ipaddr|refurl|\w+time\d*",
    ),
    Platform(
        "SoSci Survey",
        ("CASE", "QUESTNNR"),
        r"CASE|SERIAL|REF|QUESTNNR|MODE|LANGUAGE|STARTED|TIME(\d{3}|_SUM|_RSI)|MAILSENT|LASTDATA|STATUS"
        r"|FINISHED|Q_VIEWER|LASTPAGE|MAXPAGE|MISSING|MISSREL|DEG_TIME",
    ),
    Platform("Google Forms", ("Total score", r".* \[Score\]"), r"(?!.* \[Score\]$).*"),
    Platform("Microsoft Forms", ("Total points", "Points - .*"), r"(?!Points - ).*"),
    Platform("Moodle", (r"Grade/[\d.,]+", r"Q\. \d+ /[\d.,]+"), r"(?!Q\. \d+ /).*"),
    Platform(
        "Canvas",
        ("n correct", "n incorrect"),
        r"name|(sis_|section_|section_sis_)?id|section|submitted|attempt|n (in)?correct|score",
    ),
    Platform(
        "TIMSS or PIRLS",
        ("IDCNTRY", "IDBOOK|IDSTUD"),
        r"ID[A-Z_]{3,}|IT(SEX|LANG\w*|BIRTH\w|ADMINI)|(TOT|HOU|SEN)WGT|WGT(ADJ|FAC)\d|JK(ZONE|REP)",
    ),
    Platform(
        "PISA",
        ("CNT", "W_FSTUWT"),
        r"CNT(RYID|SCHID|STUID)?|SCHOOLID|STIDSTD|BOOKID|OECD|STRATUM|SUBNATIO|SENWT|W_FS\w+|PV\d+[A-Z]+",
    ),
)


def platform_columns(names: Sequence[str]) -> dict[str, str]:
    """Return the columns that a platform added, each with the platform's name."""

    def fitting(pattern: str) -> list[str]:
        return list(filter(re.compile(pattern, re.IGNORECASE).fullmatch, names))

    found = (platform for platform in PLATFORMS if all(map(fitting, platform.signs)))
    return {name: platform.name for platform in found for name in fitting(platform.own)}
