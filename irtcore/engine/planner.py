"""Which populations share a grid, and which have none.

Every grid has a fixed cost, which is most of the work for a small population. So neighbouring populations
share one, unless their needs differ so much that it would be the slower way. Then they are divided in two,
and each part is tried again. A single population has no grid if person-centred nodes are much cheaper.
"""

from collections.abc import Iterator
from math import inf, prod
from typing import Any, NamedTuple

from irtcore.arrays import Floats, Ints
from irtcore.engine.integration import normal_of
from irtcore.engine.lattice import GridAxes, Lattice, Needs, find_needs, make_frame
from irtcore.engine.parameters import Values
from irtcore.engine.probe import Probe, Tally
from irtcore.engine.structure import Structure

_CHEAP_GRID = 2_000
"""A grid with fewer nodes is taken without looking further."""
_LARGEST_TABLE = 20_000_000
_FIXED_COST = 400_000
"""Of a grid, in nanoseconds."""
_COST_OF_DIVIDING = 3
"""In fixed costs. Dividing many populations in two takes away only a part of what sharing wastes."""


class PlannedGrid(NamedTuple):
    frame: GridAxes
    lattice: Lattice
    cost: float
    """The rough nanoseconds of one evaluation."""


class Planner(NamedTuple):
    structure: Structure
    tally: Tally
    probe: Probe
    values: Values
    fineness: Ints
    """(population,)"""
    limits: Floats
    """(population,): the nanoseconds that its grid may take."""
    finer: int
    """The steps of fineness that are added once a grid has been chosen."""

    def pools(self, populations: Ints) -> Iterator[tuple[Ints, list[PlannedGrid] | None]]:
        """Yield sets of the populations, each with a grid for every class or with none."""
        grids = []
        for latent_class in range(self.structure.n_classes):
            grid, needs = self._cheapest(populations, latent_class)
            if grid is not None:
                grids.append(grid)
            elif len(populations) == 1:
                yield populations, None
                return
            else:
                for half in needs.halves():
                    yield from self.pools(populations[half])
                return
        yield populations, grids

    def moved(self, grids: list[PlannedGrid]) -> list[PlannedGrid]:
        """Return the same lattices, on the axes of the present values."""
        return [
            grid._replace(frame=self._frame(grid.frame.populations, latent_class, grid.frame.blocks))
            for latent_class, grid in enumerate(grids)
        ]

    def _frame(self, populations: Ints, latent_class: int, blocks: tuple[slice, ...]) -> GridAxes:
        priors = normal_of(self.values, populations, latent_class)
        return make_frame(populations, priors, self.probe.peak_information[populations[:1]], blocks)

    def _needs(self, frame: GridAxes, finer: int) -> Needs | None:
        information, fineness = (
            self.probe.peak_information[frame.populations],
            self.fineness[frame.populations],
        )
        return find_needs(frame, information, self.probe.steps, self.tally.covariates, fineness + finer)

    def _cheapest(self, populations: Ints, latent_class: int) -> tuple[PlannedGrid | None, Needs]:
        """Return the cheapest grid if it is worth having, and what the populations need."""
        d, cut = self.structure.n_dimensions, self.structure.split
        best, least, tried = None, sum(self.limits[populations].tolist()), []
        for blocks in [(slice(0, cut), slice(cut, d))] * bool(cut) + [(slice(0, d),)]:
            frame = self._frame(populations, latent_class, blocks)
            if (needs := self._needs(frame, 0)) is None:
                continue
            tried.append(needs)
            lattice = needs.lattice(blocks)
            cost = self._cost(lattice.sizes, populations)
            if len(populations) > 1 and self._is_wasteful(cost, needs.sizes(blocks), populations):
                break
            if prod(lattice.sizes) < _CHEAP_GRID and (best is None or cost < least):
                best = PlannedGrid(frame, lattice, cost)
                break
            if cost < least:
                best, least = PlannedGrid(frame, lattice, cost), cost
        if best is not None and self.finer and (needs := self._needs(best.frame, self.finer)):
            best = best._replace(lattice=needs.lattice(best.frame.blocks))
        return best, tried[0]

    def _cost(self, sizes: list[int], populations: Ints) -> float:
        pairs, tally = prod(sizes) if len(sizes) > 1 else 0, self.tally
        tables = pairs * (len(populations) + self._n_unseen), sum(sizes) * self.structure.possible.size
        if max(tables) > _LARGEST_TABLE:
            return inf
        n_columns, n_counted = (each[populations].tolist() for each in (tally.n_columns, tally.n_counted))
        return float(self._nanoseconds(sizes, sum(n_columns), max(n_counted), len(populations)))

    def _is_wasteful(self, cost: float, own_sizes: list[Floats], populations: Ints) -> bool:
        own = self._nanoseconds(own_sizes, self.tally.n_columns[populations], self.tally.n_counted.max(), 1)
        tables = self._nanoseconds(own_sizes, 0, 0, 0)
        least = (own - tables).sum() + tables.mean()
        return not cost < least + (_FIXED_COST + tables.mean()) * min(len(own) - 1, _COST_OF_DIVIDING)

    @property
    def _n_unseen(self) -> int:
        return len(self.structure.unseen.items) if self.structure.unseen else 0

    def _nanoseconds(self, sizes: list[Any], n_persons: Any, n_counted: Any, n_priors: int) -> Any:
        """Of one evaluation, with `n_counted` rows of masks for each person. Any number may be an array."""
        nodes, pairs, n_unseen = sum(sizes), prod(sizes) if len(sizes) > 1 else 0, self._n_unseen
        per_person = nodes * (4 + 0.12 * n_counted / len(sizes)) + 0.18 * pairs
        if n_unseen:
            per_person = per_person + pairs * (0.5 + 0.012 * n_counted)
        tables = 8 * nodes * self.structure.possible.size + 45 * pairs * n_unseen
        return n_persons * per_person + tables + 10 * pairs * n_priors
