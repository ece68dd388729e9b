"""From a file's bytes to its text."""

import bz2
import codecs
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable
from functools import wraps
from typing import IO, Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from isal import igzip, isal_zlib

from dmkit.model.errors import DataError, TaskError
from dmkit.model.source import Source

MAX_UNPACKED_BYTES = 2 * 2**30

_PIECE = 2**26
_CHECKED_PIECE = 2**16
_GUESSED_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_DAMAGE: tuple[Any, ...] = (
    OSError,
    EOFError,
    RuntimeError,
    zlib.error,
    isal_zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
)

T = TypeVar("T")


class Text(NamedTuple):
    """UTF-8 without a byte-order mark, each line ended by a line feed; and what it was before."""

    content: bytes
    encoding: str


def remembered(function: Callable[..., T]) -> Callable[..., T]:
    """Do something once for each source: its layout is recognised first, and then it is read."""
    results: WeakKeyDictionary[Source, dict[Any, T]] = WeakKeyDictionary()

    @wraps(function)
    def once(source: Source, *arguments: Any) -> T:
        known = results.setdefault(source, {})
        if arguments not in known:
            known[arguments] = function(source, *arguments)
        return known[arguments]

    return once


def name_of(source: Source) -> str:
    return source.path.name if source.path else "The data"


@remembered
def unpacked(source: Source) -> bytes:
    """A file's bytes, out of gzip, bzip2, xz or a zip archive of one file."""
    try:
        stream = _unpacking(source)
        pieces: list[bytes] = []
        while stream and (piece := stream.read(_PIECE)):
            pieces.append(piece)
            _check_size(source, sum(map(len, pieces)))
    except _DAMAGE as error:
        raise DataError(f"{name_of(source)} is damaged or cut short: {error}.") from None
    return b"".join(pieces) if stream else source.content


@remembered
def decoded(source: Source, encoding: str | None) -> Text:
    content = unpacked(source)
    if encoding in (None, "utf-8") and _is_utf8(content):
        content = content.removeprefix(codecs.BOM_UTF8)
    else:
        text, encoding = _decode(source, content, encoding)
        content = text.removeprefix("\ufeff").encode(errors="replace")
    if b"\0" in content:
        raise DataError(f"{name_of(source)} is not text: it has zero bytes. Check its encoding.")
    if b"\r" in content:
        content = content.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not content.endswith(b"\n"):
        content = content.removesuffix(b"\x1a") + b"\n"
    return Text(content, encoding or "utf-8")


def _is_utf8(content: bytes) -> bool:
    """Small pieces stay in the processor's cache, and no copy of the whole is made."""
    decoder, view = codecs.getincrementaldecoder("utf-8")(), memoryview(content)
    try:
        for start in range(0, len(content), _CHECKED_PIECE):
            decoder.decode(view[start : start + _CHECKED_PIECE])
        decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        return False
    return b"\0" not in content[:_CHECKED_PIECE]


def _decode(source: Source, content: bytes, encoding: str | None) -> tuple[str, str]:
    try:
        if encoding:
            return content.decode(encoding), encoding
    except LookupError:
        raise TaskError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from None
    except ValueError as error:
        raise DataError(f"{name_of(source)} is not in {encoding}: {error}.") from None
    from charset_normalizer import from_bytes

    best = from_bytes(content, cp_isolation=_GUESSED_ENCODINGS).best()
    if best is None:
        raise DataError(
            f"{name_of(source)} is not text in UTF-8, UTF-16 or Windows-1252. "
            "If it is text, name its encoding with --encoding."
        )
    return str(best), codecs.lookup(best.encoding).name


def _unpacking(source: Source) -> IO[bytes] | io.BufferedIOBase | None:
    content = source.content
    if content.startswith(b"\x1f\x8b"):
        return igzip.open(io.BytesIO(content))  # Twice as fast as the standard library.
    if content.startswith(b"BZh") and content[4:10] == b"1AY&SY":
        return bz2.open(io.BytesIO(content))
    if content.startswith(b"\xfd7zXZ\0"):
        return lzma.open(io.BytesIO(content))
    if not content.startswith(b"PK\x03\x04"):
        return None
    archive = zipfile.ZipFile(io.BytesIO(content))
    _check_size(source, sum(each.file_size for each in archive.infolist()))
    names = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
    if {"[Content_Types].xml", "content.xml"} & set(names):
        return None  # A workbook is read packed.
    files = [name for name in names if not name.endswith("/")]
    if len(files) != 1:
        raise DataError(f"{name_of(source)} holds {len(files):,} files. Unpack the one to read.")
    return archive.open(files[0])


def _check_size(source: Source, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise DataError(
            f"{name_of(source)} unpacks to more than {MAX_UNPACKED_BYTES:,} bytes. "
            "Unpack it yourself to read it."
        )
