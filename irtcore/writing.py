"""Writing files whole or not at all, even if the machine stops."""

import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from irtcore.errors import DataError


def check_writable(path: Path) -> None:
    """Refuse, in words, a place where no file could be written. Nothing is left there."""
    with _in_words(path):
        if path.exists() and not path.is_file():
            raise DataError(f"{path} cannot be written, since it is a folder or a device.")
        if path.exists() and not os.access(path, os.W_OK):
            raise DataError(f"{path} cannot be written, since it is read-only.")
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        if not folder.is_dir():
            raise DataError(f"{path} cannot be written, since {folder} is a file and not a folder.")
        TemporaryFile(dir=folder, prefix=".").close()


def write_all(files: Mapping[Path, bytes]) -> None:
    """Write every file beside its place, and only then move them in, keeping an old file's permissions."""
    # Parquet readers pass over hidden files, so a draft left by a crash does no harm.
    drafts = {path: path.resolve().with_name(f".{secrets.token_hex(8)}.part") for path in files}
    try:
        for path, draft in drafts.items():
            check_writable(path)
            with _in_words(path):
                draft.parent.mkdir(parents=True, exist_ok=True)
                draft.touch(path.stat().st_mode & 0o777 if path.exists() else 0o666, exist_ok=False)
                with draft.open("wb") as file:
                    file.write(files[path])
                    file.flush()
                    os.fsync(file.fileno())
        for path, draft in drafts.items():
            with _in_words(path):
                draft.replace(path.resolve())
    finally:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()


@contextmanager
def _in_words(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"{path} cannot be written: {error.strerror}. Choose another place.") from error
