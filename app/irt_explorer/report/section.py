"""A part of an analysis as data. It is made once, and a report, a page or a terminal shows it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from irt_explorer.plots.description import Chart
from irt_explorer.plots.palette import label_of
from irt_explorer.tables import TableView
from irtcore.comparing.comparison import Comparison
from irtcore.messages import Message, Remedy, worded


@dataclass(frozen=True)
class Remark:
    text: str
    boxed: bool = False
    """Whether it stands out. Otherwise it is small print."""


@dataclass(frozen=True)
class Bullets:
    title: str
    sentences: tuple[str, ...]
    remedies: tuple[Remedy, ...] = ()
    """Those that the sentences name. A page makes buttons of them."""


Block = Chart | TableView | Remark | Bullets


@dataclass(frozen=True, eq=False)
class Section:
    """All its text is plain, and may hold a user's names."""

    sentence: str
    rows: tuple[tuple[Block, ...], ...] = ()
    """Each holds what stands side by side, where there is room."""
    remedies: tuple[Remedy, ...] = ()
    """Those that the sentence names."""

    @staticmethod
    def of(sentence: str, *rows: Block | Sequence[Block | None] | None) -> "Section":
        """Return a section whose rows are single blocks or lists. None stands for a block that is absent."""
        kept = (tuple(filter(None, row if isinstance(row, Sequence) else [row])) for row in rows)
        return Section(worded(sentence), tuple(filter(None, kept)), remedies_of(sentence))

    @property
    def blocks(self) -> list[Block]:
        return [block for row in self.rows for block in row]


def bullets(title: str, sentences: Iterable[str]) -> Bullets | None:
    said = tuple(sentences)
    return Bullets(title, tuple(map(worded, said)), remedies_of(*said)) if said else None


def remedies_of(*sentences: str) -> tuple[Remedy, ...]:
    """Return the remedies that can be accepted as they are."""
    messages = (one for one in sentences if isinstance(one, Message))
    return tuple(remedy for message in messages for remedy in message.remedies if remedy.complete)


def labelled(comparison: Comparison) -> Comparison:
    """Return the same fits under the models' labels, which the library's sentences then use."""
    fits = {label_of(name): fit for name, fit in comparison.fits.items()}
    refused = {label_of(name): reason for name, reason in comparison.refused.items()}
    return Comparison(comparison.source, fits, refused)
