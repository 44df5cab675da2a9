"""A fit that was loaded from its file. It scores new persons, and serves as an item bank."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from irtcore.data.coding.carrying import read_others
from irtcore.data.coding.options import Coding
from irtcore.data.responses import Responses
from irtcore.docstrings import lists_fields
from irtcore.errors import DataError, ModelError
from irtcore.fitting import latent_tables
from irtcore.fitting.person_scores import METHODS, PersonScores
from irtcore.fitting.points import ExpectedScore
from irtcore.fitting.saving.envelope import FitFile, damaged, sealed, unsealed, write_fit
from irtcore.fitting.saving.restoring import restore_solution, restore_test
from irtcore.fitting.solution import Solution
from irtcore.models.banks import with_form
from irtcore.models.entries import Model
from irtcore.models.entry_tables import entry_from
from irtcore.models.options import check_choice
from irtcore.wording import counted

if TYPE_CHECKING:
    from irtcore.data.files.source import Source


@lists_fields
@dataclass(frozen=True, eq=False, repr=False)
class SavedFit:
    """What `load_fit` returns. Its tables and scores are those of the `Fit` that was saved."""

    model: Model
    """The model's entry in the catalogue."""
    options: Mapping[str, Any]
    """The options with which it was fitted."""
    n_persons: int
    """The number of persons to whom it was fitted."""
    loglik: float
    """Its log-likelihood."""
    converged: bool
    """Whether it converged."""
    coding: Coding
    """How `read` reads a file."""
    test: Responses
    """The items, their categories and the scales. It has no persons."""
    items: pd.DataFrame
    """The item parameters, as in `Fit.items`."""
    _usual_answers: Mapping[str, float]
    _solution: Solution
    _document: Mapping[str, Any]

    @property
    def dimensions(self) -> tuple[str, ...]:
        """The names of the latent dimensions."""
        return tuple(dimension.name for dimension in self._solution.specification.dimensions)

    @property
    def styles(self) -> tuple[str, ...]:
        """The names of the style dimensions."""
        return tuple(self.dimensions[d] for d in self._solution.specification.styles)

    @property
    def distribution(self) -> pd.DataFrame:
        """The latent distribution, as in `Fit.distribution`."""
        return latent_tables.distribution(self._solution)

    @property
    def coefficients(self) -> pd.DataFrame:
        """The latent regression, as in `Fit.coefficients`."""
        return latent_tables.coefficients(self._solution)

    def read(self, source: "Source", **options: Any) -> Responses:
        """Read a file or a DataFrame with the codes and keys of the fit. It may have any subset of the items.

        `source` and `options` are as in `read_responses`. The options replace the saved ones.
        """
        return read_others(source, self.coding, options)

    def _scores_of(self, data: "Responses | Source", score_not_reached: str | None) -> PersonScores:
        responses = data if isinstance(data, Responses) else self.read(data)
        return PersonScores.of_others(self._solution, self.model, self.test, responses, score_not_reached)

    def scores(
        self,
        method: str = "eap",
        *,
        data: "Responses | Source",
        score_not_reached: str | None = None,
        inward: float = 0.0,
    ) -> pd.DataFrame:
        """Score the persons in `data`, which is responses, a DataFrame or a file.

        `method`, `score_not_reached` and `inward` are as in `Fit.scores`.
        """
        check_choice("method", method, METHODS)
        return self._scores_of(data, score_not_reached).table(method, inward)

    def points(
        self, *, data: "Responses | Source", scale: str | None = None, score_not_reached: str | None = None
    ) -> pd.DataFrame:
        """Return the expected points on the fit's whole test, for the persons in `data`.

        `scale` and `score_not_reached` are as in `Fit.points`.
        """
        expected = ExpectedScore(self._solution, self.test, scale, self._usual_answers)
        return self._scores_of(data, score_not_reached).points(expected)

    def plausible_values(
        self, n: int = 5, seed: int = 0, *, data: "Responses | Source", score_not_reached: str | None = None
    ) -> pd.DataFrame:
        """Return `n` draws from the posterior of each person in `data`.

        `seed` and `score_not_reached` are as in `Fit.plausible_values`.
        """
        return self._scores_of(data, score_not_reached).plausible_values(n, seed)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fit to `path` again."""
        write_fit(sealed(self._document), path)

    def __repr__(self) -> str:
        size = f"{counted(len(self.items), 'item')}, fitted to {counted(self.n_persons, 'person')}"
        return f"{self.model.label}, as saved: {size}\n\n{self.items.round(3).to_string(max_rows=60)}"


def load_fit(source: FitFile) -> SavedFit:
    """Load what `Fit.save` wrote. A damaged file, or one from a newer version, raises `DataError`.

    >>> fit.save("fit.json")
    >>> saved = irtcore.load_fit("fit.json")
    >>> saved.scores("wml", data="test.csv")
    >>> irtcore.fit(data, "between", fixed_items=saved)
    """
    document = unsealed(source)
    try:
        model = entry_from(document["model"])
        test, items = restore_test(document, model), document["items"]
        rows = {item["name"]: item["parameters"] for item in items if "parameters" in item}
        return SavedFit(
            model,
            dict(document["options"]),
            int(document["n_persons"]),
            float(document["loglik"]),
            bool(document["converged"]),
            Coding().replace(**document["coding"]),
            test,
            with_form(pd.DataFrame.from_dict(rows, "index").astype(float).rename_axis("item"), model),
            {item["name"]: float(item["usual_answer"]) for item in items if "usual_answer" in item},
            restore_solution(document, model, test),
            document,
        )
    except KeyError as error:
        raise damaged(source, f"it lacks {error!s:.60}") from error
    except (DataError, ModelError, TypeError, ValueError, IndexError, AttributeError, OverflowError) as error:
        raise damaged(source, "its parts do not fit together") from error
