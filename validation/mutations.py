"""Ways to spoil a file: in its bytes, its words and lines, its values, or inside its zip."""

import io
import json
import re
import tomllib
import zipfile
from random import Random
from typing import Any

import tomli_w

_WORDS = (
    *("0", "1", "-1", "9", "99", "0.5", "1,3", "007", "1E2", "1e999", "nan", "inf", "2147483648", "9" * 20),
    *("NA", "true", "KEY", "id", "item", "resp", "Total", "#REF!", "XFD1048576"),
    *"\"',;|=*?[]{}()<>&#%.-\\é²٣東",
    *("", " ", "\n", "\r", "\t", "\0", "\ufeff", "9" * 400, "9" * 5000, "a" * 300, "(" * 300, "1+" * 2000),
)
_VALUES: tuple[Any, ...] = (
    *(0, 1, -1, 2, 11, 10**6, 10**18, -(10**18), 10**30, 0.5, -0.5, 1e-300, 1e300, True, False),
    *(float("nan"), float("inf"), "", " ", "*", "[", "none", "q1", "1", "é", "{x}", "a" * 300),
    *([], [[]], [1], [0.5, 1], ["a"], [1, "a"], [[1, 2], [3]], [{}], [{"a": 1}], list(range(50))),
    *({}, {"a": 1}, {"a": []}, {"a": {"b": {}}}, {"": ""}, {"q1": [[1]]}),
)
_BYTES = (b"\0", b"\xff", b"\x7f", b"\x80", b"\0" * 4, b"\xff" * 4, b"\xff\xff\xff\x7f", b"\xff" * 8)


def mutate(content: bytes, name: str, random: Random) -> bytes:
    """Return the file with one to three changes. Most keep its outer form, so that they reach deep code."""
    for _ in range(random.choice((1, 1, 2, 3))):
        content = _mutate_once(content, name, random)
    return content


def _mutate_once(content: bytes, name: str, random: Random) -> bytes:
    if not content or random.random() < 0.15:
        return _in_bytes(content, random)
    try:
        if content.startswith(b"PK"):
            return _in_zip(content, random)
        if name.endswith(".toml") and random.random() < 0.7:
            return tomli_w.dumps(_in_values(tomllib.loads(content.decode()), random)).encode()
        if name.endswith(".json") and random.random() < 0.7:
            return json.dumps(_in_values(json.loads(content), random)).encode()
        return _in_text(content.decode(), random).encode()
    except Exception:  # The file is binary, or an earlier change has broken it.
        return _in_bytes(content, random)


def _in_bytes(content: bytes, random: Random) -> bytes:
    at = random.randrange(len(content) + 1)
    length = random.choice((1, 2, 8, 64))
    new = random.choice((*_BYTES, random.randbytes(1), random.randbytes(1), random.randbytes(length)))
    overwritten = content[:at] + new + content[at + len(new) :]
    others = (content[:at], content[:at] + content[at + length :], content[:at] + new + content[at:])
    return overwritten if random.random() < 0.75 else random.choice(others)


def _in_text(text: str, random: Random) -> str:
    by_line = random.random() < 0.3
    parts = re.findall(r"[^\n]*\n|[^\n]+" if by_line else r"[\w.]+|\W", text)
    # The first lines decide how the rest is read.
    i, j = (random.randrange(min(len(parts), random.choice((3, 40, 10**9, 10**9)))) for _ in range(2))
    new = random.choice(("", parts[i] * 2, parts[j], *([] if by_line else random.choices(_WORDS, k=6))))
    if random.random() < 0.2:
        return "".join(new if part == parts[i] else part for part in parts)
    return "".join([*parts[:i], new, *parts[i + 1 :]])


def _in_values(table: dict[str, Any], random: Random) -> dict[str, Any]:
    places: list[tuple[Any, Any]] = []

    def visit(holder: Any) -> None:
        for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
            places.append((holder, key))
            if isinstance(holder[key], dict | list):
                visit(holder[key])

    visit(table)
    (holder, key), (other, other_key) = random.choices(places, k=2)
    chance = random.random()
    if chance < 0.1:
        del holder[key]
    elif chance < 0.2 and isinstance(holder, dict):
        holder[random.choice((str(other_key), random.choice(_WORDS)))] = holder.pop(key)
    elif chance < 0.35 and isinstance(holder[key], str) and holder[key]:
        holder[key] = _in_text(holder[key], random)
    else:
        new = other[other_key] if chance < 0.5 else random.choice(_VALUES)
        holder[key] = json.loads(json.dumps(new))
    return table


def _in_zip(content: bytes, random: Random) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    weights = [6 if re.search(r"sheet|content\.xml|workbook|json|parquet", name) else 1 for name in files]
    (name,) = random.choices(list(files), weights)
    if random.random() < 0.05:
        del files[name]
    else:
        files[name] = _mutate_once(files[name], name, random)
    return zipped(files)


def zipped(files: dict[str, bytes]) -> bytes:
    """Return a zip whose bytes do not depend on the time."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
    return packed.getvalue()
