"""A study's folder as a zip. One that is read may be anyone's: it is bounded, and nothing in it is run."""

import io
import zipfile
import zlib

from irtcore.errors import DataError
from irtcore.study.parts import PART
from irtcore.study.results import StudyResults
from irtcore.study.storage import MANIFEST, StudyFolder

MAX_BYTES = 100_000_000
"""For the zip, and for the results in it once unpacked."""
MAX_FILES = 10_000
MAX_MANIFEST_BYTES = 1_000_000
MAX_CELLS = 5_000
"""Conditions × models."""
MAX_MEASURES = 200
_ENTRY_MARK = b"PK\x01\x02"


def to_zip(running: StudyFolder) -> bytes:
    """Return a folder as it stands, with its tables up to date. A run may go on adding to it."""
    folder = StudyFolder({name: running.files[name] for name in list(running.files)})
    StudyResults(folder.study(), folder).write_tables()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in sorted(folder.files):
            archive.writestr(name, folder.files[name])
    return packed.getvalue()


def from_zip(raw: bytes) -> StudyResults:
    """Return the study in a zip, kept in memory. Its folder may lie at any depth."""
    if len(raw) > MAX_BYTES or raw.count(_ENTRY_MARK) > MAX_FILES:
        raise _too_large()
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            folder = StudyFolder(_unpack(archive))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError):
        raise DataError(
            "This is not a zip that can be read: it is damaged, encrypted or of another kind."
        ) from None
    study = folder.study(MAX_CELLS)
    folder.check_parts(study, MAX_MEASURES)
    return StudyResults(study, folder)


def _unpack(archive: zipfile.ZipFile) -> dict[str, bytes]:
    manifests = [name for name in archive.namelist() if name.rpartition("/")[2] == MANIFEST]
    if len(manifests) != 1:
        raise DataError(
            f"The zip must hold one study's folder, but it has {len(manifests)} files named {MANIFEST}."
        )
    root = manifests[0].removesuffix(MANIFEST)
    inside = {
        entry.filename.removeprefix(root): entry
        for entry in archive.infolist()
        if entry.filename.startswith(root)
    }
    wanted = {name: entry for name, entry in inside.items() if name == MANIFEST or PART.fullmatch(name)}
    if (
        sum(entry.file_size for entry in wanted.values()) > MAX_BYTES
        or wanted[MANIFEST].file_size > MAX_MANIFEST_BYTES
    ):
        raise _too_large()
    files = {}
    for name, entry in wanted.items():
        # Only with these methods does zipfile stop inflating at the size that is asked for.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise DataError(
                "The zip uses an unusual compression. Pack it again with the standard one, Deflate."
            )
        with archive.open(entry) as file:
            files[name] = file.read(entry.file_size)
    return files


def _too_large() -> DataError:
    return DataError(
        f"The study is over {MAX_BYTES // 10**6} MB or {MAX_FILES:,} files. Unpack it and use the command "
        "line."
    )
