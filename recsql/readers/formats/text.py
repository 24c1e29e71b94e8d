"""Turning a file's bytes into lines of text."""

import codecs
import io
import json
import re
from typing import IO, TextIO

import chardetng_py

from recsql.errors import InputError
from recsql.messages.remedies import option
from recsql.readers.formats.files import File
from recsql.readers.messages import advice

LONGEST_LINE = 16_000_000  # characters
_SAMPLE = 1 << 16
_IN_A_WORD = re.compile(rb"[A-Za-z\x80-\xff][\x80-\xff]|[\x80-\xff][A-Za-z]")


def open_text(file: File, encoding: str | None) -> TextIO:
    """The file as text, after any byte-order mark, with its line endings untouched.

    A byte that does not decode becomes a lone surrogate, so only a cell that is used is at fault.
    """
    file.stream.seek(0)
    encoding = encoding or _detect(file.stream)
    file.stream.seek(0)
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        return io.TextIOWrapper(file.stream, codec, errors="surrogateescape", newline="")
    except LookupError:
        raise InputError(
            f'There is no encoding "{encoding}". Give {option("encoding")} one such as cp1252.'
        ) from None


def _detect(stream: IO[bytes]) -> str:
    # The detector leaves byte-order marks and UTF-16 to its caller.
    if (unicode := json.detect_encoding(stream.read(4))) != "utf-8":
        return unicode
    stream.seek(0)
    # Plain ASCII tells it nothing, and the first accent may come late in a file.
    sample = b""
    while len(sample) < _SAMPLE and (chunk := stream.read(_SAMPLE) + stream.readline(_SAMPLE)):
        if not chunk.isascii():
            sample += b"".join(line for line in chunk.splitlines(True) if not line.isascii())
    if stream.read(1):
        sample = sample.rstrip(bytes(range(128, 256)))  # not half a character
    # A sign that stands in no word, as in "£20", shows no language, so Western is to be preferred.
    region = None if _IN_A_WORD.search(sample) else b"uk"
    return chardetng_py.detect(sample, allow_utf8=True, tld=region)


def read_lines(name: str, stream: TextIO, size: int) -> str:
    """About `size` characters, up to the end of a line. An endless line is never held whole."""
    start, rest = stream.read(size), stream.readline(LONGEST_LINE + 2)
    begun = len(start) - 1 - max(start.rfind("\n"), start.rfind("\r"))
    if begun + len(rest.rstrip("\r\n")) > LONGEST_LINE:
        raise long_line_error(name)
    return start + rest


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, only at carriage returns and line feeds."""
    return io.StringIO(text, newline="").readlines()


def long_line_error(name: str) -> InputError:
    return InputError(
        f"{name}: a line has more than {LONGEST_LINE:,} characters. Write one row a line."
    )


def encoding_error(name: str) -> InputError:
    remedy = advice(f"Name one with {option('encoding')}")
    return InputError(f"{name}: it is not text in one encoding. {remedy}.")
