"""Gzipped files and zips. Each is measured first, so that refusing one takes no memory."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from irtcore.data import limits
from irtcore.errors import DataError
from irtcore.wording import listing

ZIP = b"PK\x03\x04"
GZIP = b"\x1f\x8b"
_WORKBOOK_PARTS = {"[content_types].xml", "mimetype", "content.xml", "xl/workbook.xml", "xl/workbook.bin"}
_TABLE_SUFFIXES = ".csv .tsv .tab .dat .xlsx .xlsm .xlsb .xls .ods .sav .zsav .dta .sas7bdat .xpt .parquet"
_MAX_ENTRIES = 10_000


def unpack(content: bytes) -> tuple[bytes, tuple[str, ...]]:
    """Return the file that is packed in another, or else the file itself, and a remark on what was done."""
    said: tuple[str, ...] = ()
    if content.startswith(ZIP):
        with open_zip(content, "file") as archive:
            if _WORKBOOK_PARTS.isdisjoint(map(str.lower, archive.namelist())):
                entry = _only_table(archive)
                limits.check_bytes(entry.file_size, "Unpacked, the file")
                with archive.open(entry) as file:
                    content, said = file.read(entry.file_size), (f"Read {entry.filename} from the zip.",)
    return _gunzip(content) if content.startswith(GZIP) else content, said


@contextmanager
def open_zip(content: bytes, what: str) -> Iterator[zipfile.ZipFile]:
    """Open a zip, and refuse it if it proves damaged at any time while it is open."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            entries = archive.infolist()
            if len(entries) > _MAX_ENTRIES:
                raise DataError(f"The zip holds over {_MAX_ENTRIES:,} files. Unpack it, and give the table.")
            if any(entry.flag_bits & 1 for entry in entries):
                raise DataError("The zip is protected by a password. Unpack it, and give the table.")
            # Only with these methods does zipfile stop inflating at the size that is asked for.
            if {entry.compress_type for entry in entries} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                raise DataError("The zip uses an unusual compression. Unpack it, and give the table.")
            yield archive
    except DataError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        NotImplementedError,
        ValueError,
        OverflowError,
    ) as error:
        raise DataError(f"The {what} cannot be unpacked: it is damaged or cut short.") from error


def _only_table(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    """Return the one file that can be a table, passing over hidden files, codebooks and scripts."""
    paths = {entry: PurePosixPath(entry.filename.lower().removesuffix(".gz")) for entry in archive.infolist()}
    files = [e for e, path in paths.items() if e.file_size and not path.name.startswith((".", "~$"))]
    tables = [entry for entry in files if paths[entry].suffix in _TABLE_SUFFIXES.split()]
    tables = tables or [entry for entry in files if paths[entry].suffix in (".txt", "")]
    if len(tables) > 1:
        names = listing(entry.filename for entry in tables)
        raise DataError(
            f"The zip holds several tables: {names}. Unpack it, and give the one with the answers."
        )
    if not tables:
        held = f", only {listing(entry.filename for entry in files)}" if files else ""
        raise DataError(f"The zip holds no table{held}.")
    return tables[0]


def _gunzip(content: bytes) -> bytes:
    try:
        with gzip.open(io.BytesIO(content)) as file:
            size = file.seek(limits.MAX_BYTES + 1)
            limits.check_bytes(size, "Unpacked, the file")
            file.seek(0)
            return file.read(size)
    except (OSError, EOFError, zlib.error) as error:
        raise DataError("The gzipped file cannot be unpacked: it is damaged or cut short.") from error
