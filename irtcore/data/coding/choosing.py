"""Which columns are the items, by the options and by what is known of platforms."""

from collections.abc import Mapping, Sequence

from irtcore.data.coding.meanings import (
    Rules,
    resolve_rules,
)
from irtcore.data.coding.options import Coding, as_list
from irtcore.data.coding.platforms import platform_columns
from irtcore.data.coding.roles import Sorting, named_items, sort_columns
from irtcore.data.files.codes import Code
from irtcore.data.files.table import Column, Table
from irtcore.data.limits import MAX_CATEGORIES
from irtcore.data.selection import select
from irtcore.errors import DataError
from irtcore.wording import listing


def choose_items(
    table: Table, coding: Coding, roles: Mapping[str, Sequence[Column]], key: Mapping[str, Sequence[Code]]
) -> tuple[Sorting, dict[str, tuple[str, ...]], Rules]:
    """Return the items and the other columns without a role, the items of each scale, and the rules."""
    taken = {column.name: role for role, columns in roles.items() for column in columns}
    for name in taken.keys() & set(map(str, coding.items)):
        raise DataError(f"The column {name} is named both as an item and as {taken[name]}.")
    excluded = {*taken, *select(coding.exclude, table.names, "column")}
    included = select(coding.include, table.names, "column")
    scales = {
        str(name): select(given, table.names, "column") for name, given in (coding.scales or {}).items()
    }
    if empty := [name for name, items in scales.items() if not items]:
        raise DataError(f"The scale {listing(empty)} has no items.")
    in_scales = {item for items in scales.values() for item in items}
    chosen = set(select(coding.items, table.names, "column")) or in_scales
    chosen = chosen and {*chosen, *included}
    free = [name for name in table.names if name not in excluded and (name in chosen or not chosen)]

    # A pattern does not make a platform's own column an item; its whole name does.
    spelt_out = {*included, *coding.items, *(n for s in (coding.scales or {}).values() for n in as_list(s))}
    spelt_out |= set(coding.key if isinstance(coding.key, Mapping) else ())
    added = platform_columns(table.names)
    added = {name: f"added by {added[name]}" for name in free if name in added and name not in spelt_out}
    if len(added) < len(free) or not chosen:
        free = [name for name in free if name not in added]
    if scales and (outside := [name for name in free if name not in in_scales]):
        raise DataError(f"The items {listing(outside)} belong to no scale. Add them to one, or drop them.")

    columns = [table.by_name[name] for name in free]
    keyed = [c.name for c in columns if chosen or c.n_values <= 2 * MAX_CATEGORIES] if coding.key else []
    rules = resolve_rules(coding, keyed, table.names, key)
    sorting = named_items(columns, rules) if chosen else sort_columns(columns, rules, included)
    kept = set(free)
    sorting.set_aside |= {name: reason for name, reason in added.items() if name not in kept}
    scales = {name: tuple(item for item in items if item in kept) for name, items in scales.items()}
    return sorting, {name: items for name, items in scales.items() if items}, rules
