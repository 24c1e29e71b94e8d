"""Turning a file's bytes into text."""

import codecs
import io
from typing import BinaryIO, TextIO

from recsql.errors import RecsqlError

_ENCODINGS = ["utf_8", "cp1252", "latin_1"]  # in order of preference
_WIDE_ENCODINGS = ["utf_32", "utf_16", "utf_16_le", "utf_16_be"]
_SAMPLE = 1 << 16


def open_text(name: str, stream: BinaryIO, encoding: str | None) -> TextIO:
    """The stream as text, after any byte-order mark, with its line endings untouched.

    A byte that does not decode becomes a lone surrogate, so only a cell that is used is at fault.
    """
    encoding = encoding or _detect(name, stream)
    stream.seek(0)
    try:
        if codecs.lookup(encoding).name == "utf-8":
            encoding = "utf-8-sig"
        return io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="")
    except LookupError:
        raise RecsqlError(
            f'There is no encoding "{encoding}". Give --encoding one such as utf-8 or cp1252.'
        ) from None


def _detect(name: str, stream: BinaryIO) -> str:
    stream.seek(0)
    sample = stream.read(_SAMPLE)
    is_wide = sample.count(0) > len(sample) / 5 or sample[:2] in (b"\xff\xfe", b"\xfe\xff")
    if not is_wide:
        # The first accent may come late in a file, and plain ASCII tells nothing.
        while sample and sample.isascii():
            sample = stream.read(_SAMPLE)
        if not sample:
            return "utf_8"
        sample += (rest := stream.readline(_SAMPLE))
        if len(rest) == _SAMPLE:
            sample = sample.rstrip(bytes(range(128, 256))) or sample  # not half a character

    from charset_normalizer import from_bytes

    # Ids are not prose, so no decoding is to be rejected for looking like a mess.
    encodings = _WIDE_ENCODINGS if is_wide else _ENCODINGS
    matches = from_bytes(sample, cp_isolation=encodings, threshold=1e9, preemptive_behaviour=False)
    found = [encoding for match in matches for encoding in match.could_be_from_charset]
    if not found:
        raise RecsqlError(f"{name}: it is not text in a known encoding. Name one with --encoding.")
    return found[0] if is_wide else min(found, key=encodings.index)
