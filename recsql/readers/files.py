"""From a path, a pipe or an archive to one plain file on disk."""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import Any, Literal, NamedTuple

from recsql.errors import RecsqlError
from recsql.readers.table import listed, quoted

Content = Literal["ratings", "items"]

# The usual names of the file or sheet that holds each content, from the best fit to the worst.
_USUAL_NAMES: dict[Content, list[str]] = {
    "ratings": [r"ratings?(\..*)?|u\.data|user_artists\.dat", r".*(rating|review|interaction).*"],
    "items": [
        r"(movies|items|artists|books|products|titles)(\..*)?|u\.item",
        r"(?!.*(rating|user|tag)).*(movie|item|artist|book|product|title).*",
    ],
}
_NOT_DATA = re.compile(r"(.*/)?(\.|__MACOSX/|readme|licen[sc]e).*|.*/|.*\.(md|pdf|html?)", re.I)
_COMPRESSIONS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh[1-9]1AY&SY": bz2, b"\xfd7zXZ\0": lzma}
_DAMAGED = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, gzip.BadGzipFile)
_MOST_LAYERS = 3


class File(NamedTuple):
    name: str  # as messages show it
    path: Path


def unpack(source: str | os.PathLike[str] | io.IOBase, content: Content, stack: ExitStack) -> File:
    """The plain file in a source. Any temporary copy lasts until the stack is closed."""
    if isinstance(source, io.IOBase):
        name = "the open file"
    else:
        name = "stdin" if source == "-" else os.fspath(source)
    try:
        file = File(name, _on_disk(source, stack))
        for _ in range(_MOST_LAYERS):
            file = _unwrapped(file, content, stack)
    except _DAMAGED as error:
        raise RecsqlError(
            f"{name}: it is damaged or cut short ({error}). Fetch it again."
        ) from None
    except IsADirectoryError:
        example = Path(name, f"{content}.csv")
        raise RecsqlError(f"{name} is a folder. Name a file in it, such as {example}.") from None
    except OSError as error:
        raise RecsqlError(
            f"{name}: {error.strerror or error}. Check the path and the file."
        ) from None
    return file


def usual_choices(names: Sequence[str], content: Content) -> list[str]:
    """The files or sheets whose names best suit the content; all of them if none does."""
    for pattern in _USUAL_NAMES[content]:
        if found := [n for n in names if re.fullmatch(pattern, PurePosixPath(n).name.lower())]:
            return found
    return list(names)


def is_office_file(archive: zipfile.ZipFile) -> bool:
    return not {"[Content_Types].xml", "content.xml"}.isdisjoint(archive.namelist())


def _on_disk(source: str | os.PathLike[str] | io.IOBase, stack: ExitStack) -> Path:
    if isinstance(source, io.IOBase):
        return _copy(source, stack)
    if source == "-":
        return _copy(getattr(sys.stdin, "buffer", sys.stdin), stack)
    path = Path(source)
    if path.is_file():
        return path
    # "data.zip/ratings.csv" names a file inside an archive.
    for parent in path.parents:
        if parent.is_file() and zipfile.is_zipfile(parent):
            with zipfile.ZipFile(parent) as archive:
                member = path.relative_to(parent).as_posix()
                if member in archive.namelist():
                    return _extract(str(parent), archive, member, stack)
    with path.open("rb") as pipe:
        return _copy(pipe, stack)


def _copy(stream: Any, stack: ExitStack) -> Path:
    path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="recsql-"))) / "data"
    is_text = isinstance(stream, io.TextIOBase)
    with path.open("w", encoding="utf-8", newline="") if is_text else path.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return path


def _unwrapped(file: File, content: Content, stack: ExitStack) -> File:
    """What is inside a compressed file or an archive; any other file as it is."""
    with file.path.open("rb") as stream:
        start = stream.read(262)
    for magic, module in _COMPRESSIONS.items():
        if re.match(magic, start):
            with module.open(file.path) as stream:
                return File(file.name, _copy(stream, stack))
    if start[257:] == b"ustar" and b"\0" in start:
        raise RecsqlError(f"{file.name}: tar archives are not supported. Unpack it first.")
    if not start.startswith((b"PK\3\4", b"PK\5\6")):
        return file
    with zipfile.ZipFile(file.path) as archive:
        if is_office_file(archive):
            return file
        members = [name for name in archive.namelist() if not _NOT_DATA.fullmatch(name)]
        choices = usual_choices(members, content)
        if not choices:
            raise RecsqlError(f"{file.name}: there are no {content} in it. Check the archive.")
        if len(choices) > 1:
            shown = listed([quoted(choice) for choice in choices], 20)
            example = quoted(f"{Path(file.name).name}/{choices[0]}")
            raise RecsqlError(
                f"{file.name}: the {content} could be in {shown}. Name one, as in {example}."
            )
        name = f"{file.name}/{quoted(choices[0])[1:-1]}"
        return File(name, _extract(file.name, archive, choices[0], stack))


def _extract(name: str, archive: zipfile.ZipFile, member: str, stack: ExitStack) -> Path:
    try:
        with archive.open(member) as stream:
            return _copy(stream, stack)
    except (RuntimeError, NotImplementedError):
        raise RecsqlError(
            f"{name}: it is encrypted, or compressed in a rare way. Unzip it first."
        ) from None
