"""From a path, a pipe or an archive to one plain stream of bytes that can be rewound."""

import bz2
import errno
import gzip
import io
import lzma
import os
import re
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import IO, Any, Literal, NamedTuple

from recsql.errors import InputError, ResourceError
from recsql.readers.formats.sqlite_files import is_empty_file, is_sqlite
from recsql.readers.messages import listed, quoted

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
_OFFICE_MEMBERS = {"[Content_Types].xml", "content.xml"}
_COMPRESSIONS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh[1-9]1AY&SY": bz2, b"\xfd7zXZ\0": lzma}
_DAMAGED = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, gzip.BadGzipFile)
_MOST_LAYERS = 3


class File(NamedTuple):
    name: str  # as messages show it
    stream: IO[bytes]

    def starts_with(self, pattern: bytes) -> bool:
        """Whether the first bytes match a regular expression. It leaves the stream rewound."""
        self.stream.seek(0)
        start = self.stream.read(512)
        self.stream.seek(0)
        return bool(re.match(pattern, start, re.DOTALL))


def unpack(source: str | os.PathLike[str] | io.IOBase, content: Content, stack: ExitStack) -> File:
    """The plain file in a source. Any temporary copy lasts until the stack is closed."""
    name = "the open file" if isinstance(source, io.IOBase) else os.fspath(source)
    try:
        if source == "-":
            name = "stdin"
            stream = _copy(getattr(sys.stdin, "buffer", sys.stdin), stack)
        else:
            stream = (
                _copy(source, stack) if isinstance(source, io.IOBase) else _open(Path(name), stack)
            )
        file = File(name, stream)
        for _ in range(_MOST_LAYERS):
            file = _unwrapped(file, content, stack)
    except _DAMAGED as error:
        raise InputError(f"{name}: it is damaged or cut short ({error}). Fetch it again.") from None
    except IsADirectoryError:
        example = Path(name, f"{content}.csv")
        raise InputError(f"{name} is a folder. Name a file in it, such as {example}.") from None
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise ResourceError(f"{name}: no room to unpack it. Free some in TMPDIR.") from None
        cause = error.strerror or error
        raise InputError(f"{name}: {cause}. Check the path and the file.") from None
    return file


def usual_choices(names: Sequence[str], content: Content) -> list[str]:
    """The files or sheets whose names best suit the content; all of them if none does."""
    for pattern in _USUAL_NAMES[content]:
        if found := [n for n in names if re.fullmatch(pattern, PurePosixPath(n).name.lower())]:
            return found
    return list(names)


def _open(path: Path, stack: ExitStack) -> IO[bytes]:
    if is_empty_file(path):
        return io.BytesIO()
    # "data.zip/ratings.csv" names a file inside an archive.
    for parent in filter(Path.is_file, path.parents):
        if not (is_empty_file(parent) or is_sqlite(parent)) and zipfile.is_zipfile(parent):
            archive = stack.enter_context(zipfile.ZipFile(parent))
            if (member := path.relative_to(parent).as_posix()) in archive.namelist():
                return _extract(str(parent), archive, member, stack)
    stream = stack.enter_context(path.open("rb"))
    return stream if path.is_file() else _copy(stream, stack)


def _copy(stream: Any, stack: ExitStack) -> IO[bytes]:
    """The copy has no name, so nothing is left behind however the process ends."""
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    while data := stream.read(1 << 20):
        copy.write(data.encode(errors="surrogatepass") if isinstance(data, str) else data)
    return copy


def _unwrapped(file: File, content: Content, stack: ExitStack) -> File:
    """What is inside a compressed file or an archive; any other file as it is."""
    for start, module in _COMPRESSIONS.items():
        if file.starts_with(start):
            return File(file.name, _copy(stack.enter_context(module.open(file.stream)), stack))
    if file.starts_with(b".{256}\0ustar"):
        raise InputError(f"{file.name}: tar archives are not supported. Unpack it first.")
    if not file.starts_with(b"PK\3\4|PK\5\6"):
        return file
    archive = stack.enter_context(zipfile.ZipFile(file.stream))
    if _OFFICE_MEMBERS.intersection(archive.namelist()):
        return file
    choices = usual_choices([n for n in archive.namelist() if not _NOT_DATA.fullmatch(n)], content)
    if not choices:
        raise InputError(f"{file.name}: there are no {content} in it. Check the archive.")
    if len(choices) > 1:
        shown = listed([quoted(choice) for choice in choices], 20)
        example = quoted(f"{Path(file.name).name}/{choices[0]}")
        raise InputError(
            f"{file.name}: the {content} could be in {shown}. Name one, as in {example}."
        )
    name = f"{file.name}/{quoted(choices[0])[1:-1]}"
    return File(name, _extract(file.name, archive, choices[0], stack))


def _extract(name: str, archive: zipfile.ZipFile, member: str, stack: ExitStack) -> IO[bytes]:
    try:
        return _copy(stack.enter_context(archive.open(member)), stack)
    except (RuntimeError, NotImplementedError):
        raise InputError(
            f"{name}: it is encrypted, or compressed in a rare way. Unzip it first."
        ) from None
