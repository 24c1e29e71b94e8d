"""The fast path for large files: splitting and encoding cells with no Python object for each.

Nothing here decides what a cell means. It gives the same cells as the plain path, or declines.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recsql.readers.table import Block, Cells, Row

Packed = NDArray[np.bytes_]
"""A column of UTF-8 cells, padded with NULs to a whole number of 8-byte words."""

_WIDEST = 128  # padding every cell to the length of a longer one would waste memory
_EXACT_DIGITS = 15
_NEWLINE, _QUOTE, _SPACE = b'\n" '
_MASKS = (np.tri(_WIDEST + 1, _WIDEST, -1, np.uint8) * np.uint8(255)).view(np.uint64)
_MULTIPLIERS = np.cumprod(np.full(_WIDEST // 8, 0x9E3779B97F4A7C15, np.uint64))


@dataclass(frozen=True)
class PackedBlock(Block):
    """A block whose cells are still stretches of one run of bytes."""

    data: bytes = b""
    starts: Sequence[NDArray[np.intp]] = ()  # for each column
    ends: Sequence[NDArray[np.intp]] = ()

    def column(self, index: int) -> Cells:
        starts, ends = self.starts[index], self.ends[index]
        lengths = ends - starts
        shortest, longest = int(lengths.min()), int(lengths.max())
        if longest > _WIDEST:
            spans = zip(starts.tolist(), ends.tolist(), strict=True)
            return [self.data[start:end].decode() for start, end in spans]
        size = max(1, (longest + 7) // 8)
        windows = np.ndarray(len(self.data) - _WIDEST + 1, f"S{8 * size}", self.data, strides=(1,))
        cells = windows[starts]
        words = _words(cells)
        for word in range(shortest // 8, size):
            words[:, word] &= _MASKS[:, word].take(lengths)
        return cells

    def row(self, index: int) -> Row:
        spans = zip(self.starts, self.ends, strict=True)
        cells = [self.data[starts[index] : ends[index]].decode() for starts, ends in spans]
        return Row(self.lines[index], cells)

    def find(self, index: int, text: str) -> list[int]:
        cells = self.column(index)
        wanted = text if isinstance(cells, list) else text.encode(errors="replace")
        return np.flatnonzero(np.asarray(cells) == wanted).tolist()


def split_packed(chunk: str, delimiter: str, line: int) -> PackedBlock | None:
    """Split whole lines, if all are equally wide and any quotes simply enclose a cell."""
    if "\0" in chunk or not delimiter.isascii():
        return None
    try:
        data = chunk.encode()
    except UnicodeEncodeError:
        return None
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    mark = delimiter.encode()
    if len(mark) > 1:
        data, mark = data.replace(mark, b"\0"), b"\0"
    data += (b"" if data.endswith(b"\n") else b"\n") + b"." * _WIDEST
    codes = np.frombuffer(data, np.uint8)[:-_WIDEST]

    ends = np.flatnonzero((codes == mark[0]) | (codes == _NEWLINE))
    ends_line = codes.take(ends) == _NEWLINE
    width, count = int(ends_line.argmax()) + 1, int(np.count_nonzero(ends_line))
    if width < 2 or len(ends) != width * count or not ends_line[width - 1 :: width].all():
        return None
    starts = np.concatenate([[0], ends[:-1] + 1])
    if delimiter == " ":  # which stands for any run of white space
        is_plain = chunk.isascii() and np.count_nonzero(codes <= _SPACE) == len(ends)
        if not is_plain or (starts == ends).any():
            return None
    if len(delimiter) == 1 and b'"' in data:
        enclosed = (codes.take(starts) == _QUOTE) & (codes.take(ends - 1) == _QUOTE)
        enclosed &= ends - starts > 1
        if 2 * np.count_nonzero(enclosed) != np.count_nonzero(codes == _QUOTE):
            return None
        starts, ends = starts + enclosed, ends - enclosed
    by_column = [list(edges.reshape(count, width).T) for edges in (starts, ends)]
    return PackedBlock(range(line, line + count), [], width, None, data, *by_column)


def unpacked(cells: Packed) -> list[str]:
    return list(map(bytes.decode, cells.tolist()))


def as_bytes(cells: Packed) -> NDArray[np.uint8]:
    """A row of bytes for each cell."""
    return cells.view(np.uint8).reshape(len(cells), cells.itemsize)


def whole_numbers(cells: Packed) -> NDArray[np.float64]:
    """The values of cells that hold only digits."""
    lengths = np.strings.str_len(cells)
    longest = int(lengths.max())
    if longest > _EXACT_DIGITS:
        return cells.astype(np.float64)
    powers = 10.0 ** np.arange(longest)
    digits = as_bytes(cells)[:, :longest] & np.uint8(15)  # the padding counts as zeros
    return np.einsum("ij,j", digits, powers[::-1]) / powers.take(longest - lengths)


def common_form(cells: Packed) -> bytes:
    """The text that all cells have once each digit is a 0; nothing if they differ."""
    forms = cells.tobytes().translate(bytes.maketrans(b"123456789", b"000000000"))
    first = forms[: cells.itemsize]
    return first.rstrip(b"\0") if forms == first * len(cells) else b""


class Vocabulary:
    """Numbers the distinct cells of a packed column, block after block."""

    def __init__(self) -> None:
        self._size = 0
        self._cells: Packed = np.zeros(0, "S8")  # by number, with room to grow
        self._hashes = np.zeros(0, np.uint64)  # sorted
        self._numbers = np.zeros(0, np.int32)  # of each hash

    @property
    def cells(self) -> Packed:
        return self._cells[: self._size]

    def encode(self, cells: Packed) -> NDArray[np.int32]:
        """Each cell's position in `cells`, which grows to hold those not seen before."""
        hashes, inverse = np.unique(_hashes(cells), return_inverse=True)
        places = np.searchsorted(self._hashes, hashes)
        known = places < len(self._hashes)
        known[known] = self._hashes[places[known]] == hashes[known]
        example = np.empty(len(hashes), np.intp)
        example[inverse] = np.arange(len(cells))

        numbers = np.empty(len(hashes), np.int32)
        numbers[known] = self._numbers[places[known]]
        numbers[~known] = self._append(cells[example[~known]])
        self._hashes = np.insert(self._hashes, places[~known], hashes[~known])
        self._numbers = np.insert(self._numbers, places[~known], numbers[~known])

        # Two cells may share a hash. Each use of the second then takes a number of its own.
        result = numbers.take(inverse)
        stored = _words(self._cells.take(result))
        differs = stored != _words(cells.astype(self._cells.dtype, copy=False))
        if differs.any():
            result[differs.any(axis=1)] = self._append(cells[differs.any(axis=1)])
        return result

    def rough_order(self) -> NDArray[np.intp]:
        """The positions by each cell's first eight bytes. A full sort then has little to do."""
        return np.argsort(_words(self.cells)[:, 0].byteswap())

    def _append(self, cells: Packed) -> NDArray[np.int32]:
        start, end = self._size, self._size + len(cells)
        if end > len(self._cells) or cells.itemsize > self._cells.itemsize:
            larger = np.zeros(2 * end, np.promote_types(cells.dtype, self._cells.dtype))
            larger[:start] = self.cells
            self._cells = larger
        self._cells[start:end], self._size = cells, end
        return np.arange(start, end, dtype=np.int32)


def _words(cells: Packed) -> NDArray[np.uint64]:
    return cells.view(np.uint64).reshape(len(cells), cells.itemsize // 8)


def _hashes(cells: Packed) -> NDArray[np.uint64]:
    """A word of padding adds 0, so a cell's hash does not depend on its column's width."""
    hashes = np.zeros(len(cells), np.uint64)
    for word, multiplier in zip(_words(cells).T, _MULTIPLIERS, strict=False):
        mixed = word * multiplier
        mixed ^= mixed >> np.uint64(32)
        hashes += mixed * multiplier
    return hashes
