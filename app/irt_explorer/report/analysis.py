"""One file's analysis: what was asked for, and the fits as far as they are known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from irt_explorer.report.scale import typed_scale
from irtcore.comparing.comparison import Comparison, options_for
from irtcore.comparing.reporting_scale import ReportingScale
from irtcore.data.coding.options import Coding
from irtcore.data.files.source import Upload
from irtcore.data.responses import Responses
from irtcore.models.catalogue import CATALOGUE


@dataclass(frozen=True)
class ScaleSetting:
    """The models that set a shared scale, and the keywords of `compare` that they are fitted with."""

    reference: str
    anchor: str | None
    options: Mapping[str, Any]

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys([self.reference, self.anchor or self.reference]))


@dataclass(frozen=True, eq=False)
class FileAnalysis:
    file_name: str
    coding: Coding
    data: Responses
    models: Sequence[str]
    options: Mapping[str, Any]
    """Keywords of `compare`."""
    comparison: Comparison | None = None
    """None until the models are fitted."""
    wanted_reference: str | None = None
    wanted_other: str | None = None
    dimension: str | None = None
    """The ability or trait that is shown; None for the first."""
    wanted_scale: ReportingScale | None = None
    score: str = "eap"
    """How persons are scored, wherever one model's scores are held against another's."""

    @property
    def fitted(self) -> list[str]:
        """The models that have a fit, or may get one."""
        return list(self.comparison.fits if self.comparison and self.comparison.fits else self.models)

    @property
    def reference(self) -> str:
        """The model against which the others are held: the one wanted, or else the first that has a fit."""
        return self.wanted_reference if self.wanted_reference in self.fitted else next(iter(self.fitted), "")

    @property
    def others(self) -> list[str]:
        return [name for name in self.fitted if name != self.reference]

    @property
    def other(self) -> str | None:
        """The model whose scores are compared with the reference's, person by person."""
        return self.wanted_other if self.wanted_other in self.others else next(iter(self.others), None)

    @property
    def scale(self) -> ReportingScale:
        return self.wanted_scale or typed_scale("", "", self.data.kind)

    @property
    def scale_setting(self) -> ScaleSetting | None:
        """What the sensitivity curve needs to be on the models' shared scale, if they have one."""
        anchor = self.options.get("anchor")
        named = {self.reference, anchor or self.reference} <= CATALOGUE.keys()
        fixed = anchor or self.options.get("fixed_items") is not None
        return ScaleSetting(self.reference, anchor, self.options) if fixed and named else None

    @property
    def sensitivity_options(self) -> dict[str, Any]:
        return options_for("between", self.options)


def with_file_names(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return options as a script or a coding file holds them, where an upload stands as its name."""
    return {name: value.name if isinstance(value, Upload) else value for name, value in options.items()}
