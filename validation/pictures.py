"""The stored counts of the ten-second test. Its readers' answers are judged by hand, so nothing runs here."""

from validation.markdown import document, table

_ROWS = (
    ("Names the best treatments or models, and no others", 37, 39),
    ("Names them, and ties another whose RMSE is under 4% higher", 2, 39),
    ("Names a wrong one, or cannot tell", 0, 39),
    ("Sees that a screen ranks nothing", 9, 9),
    ("Says what goes wrong, or that nothing does, as the measures have it", 48, 48),
)


def section() -> str:
    return document(
        "## The ten-second test",
        "Does a picture teach the truth without its sentence? `python -m validation.screens FOLDER` takes 48 "
        "screens at 1366 × 768: each preset's first screen, each tab, and the Studies page. The sentences "
        "and the preset's name are hidden. Each screen went to one fresh reader, who said which treatment "
        "does best and what goes wrong. The answers were held against the measures of the same sample.",
        "The counts are model-labelled: the readers and the judge were language models, which read small "
        "figures more readily than a student does in ten seconds. No student has taken the test. These are "
        "the counts of the second round, after the pictures that misled in the first had been redrawn.",
        table(["The reader", "Screens", "Of"], [(words, str(n), str(of)) for words, n, of in _ROWS]),
        "The two ties are ignoring with the two-dimensional model in `unequal-willingness`, and "
        "`random-threshold` with the other style models in `henninger-meiser`.",
    )
