"""The largest input that is read."""

from irtcore.errors import DataError

MAX_PERSONS = 2_000_000
MAX_ITEMS = 5_000
MAX_CELLS = 500_000_000
MAX_CATEGORIES = 11
MAX_BYTES = 500_000_000
"""For an upload, and for any packed file once unpacked."""
MAX_SHEET_CELLS = 30_000_000
"""More cells than a workbook within the limit on bytes can fill."""

# A file has columns besides its items, and a long file has many rows for each person.
_MAX_COLUMNS = 2 * MAX_ITEMS
_MAX_LONG_COLUMNS = 20


def check_size(n_persons: int, n_items: int) -> None:
    if n_persons > MAX_PERSONS:
        raise DataError(f"The data have {n_persons:,} persons, and the limit is {MAX_PERSONS:,} persons.")
    if n_items > MAX_ITEMS:
        raise DataError(f"The data have {n_items:,} items, and the limit is {MAX_ITEMS:,} items.")
    check_cells(n_persons * n_items)


def check_cells(n_cells: int) -> None:
    if n_cells > MAX_CELLS:
        raise DataError(f"The data have {n_cells:,} cells, and the limit is {MAX_CELLS:,} cells.")


def check_table(n_rows: int, n_columns: int) -> None:
    """Refuse, before it is parsed, a table that is past a limit whatever its columns turn out to mean."""
    if n_columns > _MAX_COLUMNS:
        raise DataError(f"The file has {n_columns:,} columns, and the limit is {MAX_ITEMS:,} items.")
    if n_columns > _MAX_LONG_COLUMNS:
        check_size(n_rows, 0)
    check_cells(n_rows * n_columns)


def check_sheet(name: str, n_cells: int) -> None:
    """Refuse a worksheet by the rectangle up to its furthest value. Without a name, it is all the sheets."""
    if n_cells > MAX_SHEET_CELLS:
        raise DataError(
            f"The {f'sheet {name}' if name else 'workbook'} spans more than the limit of "
            f"{MAX_SHEET_CELLS:,} cells. Delete stray values far from the table, or save it as CSV."
        )


def check_bytes(n_bytes: int, what: str = "The file") -> None:
    if n_bytes > MAX_BYTES:
        raise DataError(f"{what} is larger than the limit of {MAX_BYTES // 10**6} MB.")
