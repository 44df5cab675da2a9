"""Where a command's results go. Only a file that this program wrote is ever replaced or removed."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from irtcore.errors import DataError
from irtcore.writing import check_writable, write_all

RECORD = ".irt-explorer.json"
"""In each folder of results: the checksum of every file that the program wrote there."""
FORMAT = 1


@dataclass(frozen=True)
class Outputs:
    """`inputs` are the files that the command reads. `folder` holds the results of one run and no other."""

    inputs: tuple[Path, ...]
    folder: Path | None = None

    def check(self, paths: Iterable[Path]) -> None:
        """Refuse what could not be written, or would replace a file of the user's."""
        places = set()
        for path in paths:
            check_writable(path)
            if path.resolve() in places:
                raise DataError(f"Two results would be written to {path}. Give one of them another name.")
            places.add(path.resolve())
            if self._is_input(path):
                raise DataError(f"The results would replace the input {path}. Write them somewhere else.")
            if path.exists() and path.stat().st_size and not _is_ours(path):
                raise DataError(
                    f"The results would replace {path}, which this program did not write, or which has been "
                    "changed since. Move or delete it, or write the results somewhere else."
                )
        if self.folder:
            _record(self.folder)

    def write(self, files: Mapping[Path, bytes], stale: Iterable[str] = ()) -> None:
        """Write the files, and remove those of the folder's `stale` names that an earlier run left."""
        self.check(files)
        left = [self.folder / name for name in stale] if self.folder else []
        left = [path for path in left if path not in files and _is_ours(path) and not self._is_input(path)]
        records: dict[Path, dict[str, str]] = {}
        signed = {}
        for path, content in files.items():
            if content[:14].lower() == b"<!doctype html":
                signed[path] = content + _signature(content)
            else:
                folder = path.parent.resolve()
                records.setdefault(folder, _record(folder))[path.name] = hashlib.sha256(content).hexdigest()
        texts = {
            folder / RECORD: json.dumps({"format": FORMAT, "files": record}, indent=1).encode()
            for folder, record in records.items()
        }
        write_all({**files, **signed, **texts})
        for path in left:
            path.unlink()

    def _is_input(self, path: Path) -> bool:
        return path.exists() and any(one.exists() and path.samefile(one) for one in self.inputs)


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    content, length = path.read_bytes(), len(_signature(b""))
    if content[-length:] == _signature(content[:-length]):
        return True
    return hashlib.sha256(content).hexdigest() == _record(path.parent).get(path.name)


def _signature(page: bytes) -> bytes:
    """A web page carries its own checksum, so that no record need stand beside it."""
    return f"\n<!-- IRT Explorer {hashlib.sha256(page).hexdigest()} -->\n".encode()


def _record(folder: Path) -> dict[str, str]:
    path = folder / RECORD
    if not path.exists():
        return {}
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] == FORMAT:
            return dict(stored["files"])
    except (ValueError, KeyError, TypeError):
        pass
    raise DataError(f"{path} is damaged, or from a newer version. Delete it, or choose another folder.")
