"""How kernels are compiled and cached."""

import hashlib
import logging
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import event

_IMPORT = re.compile(r"^from dmkit\.kernels\.(\w+) import", re.MULTILINE)


def kernel(function: Callable[..., Any], **options: bool) -> Any:
    """Compile on first use, without the GIL, and keep the machine code on disk."""
    with cached_under(_source_key(Path(function.__code__.co_filename))):
        return numba.njit(function, cache=True, nogil=True, error_model="numpy", **options)


def lean_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that allocates nothing. It counts no references, so it compiles and runs faster."""
    return kernel(function, _nrt=False, no_cfunc_wrapper=True)


def inlined(function: Callable[..., Any]) -> Any:
    """A small piece that only kernels call. Without a Python entry point it compiles faster."""
    return numba.njit(
        function,
        error_model="numpy",
        forceinline=True,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
    )


@cache
def cache_folder() -> Path:
    """A private, writable folder: the package's own may be read-only."""
    folder = Path(os.environ.get("DMKIT_CACHE") or platformdirs.user_cache_dir("dmkit"))
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else Path(tempfile.mkdtemp(prefix="dmkit-"))


@contextmanager
def cached_under(key: str) -> Iterator[None]:
    """Functions decorated in this block cache under `key`; other users of numba are untouched."""
    config: Any = numba.config
    before, config.CACHE_DIR = config.CACHE_DIR, str(cache_folder() / key)
    try:
        yield
    finally:
        config.CACHE_DIR = before


@cache
def _source_key(module: Path) -> str:
    """A hash of a module and the kernels that it imports, whose edits numba would not notice."""
    source = module.read_text(encoding="utf-8")
    imported = (_source_key(Path(__file__).with_stem(name)) for name in _IMPORT.findall(source))
    return hashlib.sha256("".join([sys.version, source, *imported]).encode()).hexdigest()[:16]


class _Announcer(event.Listener):
    """Says once why the first run is slow."""

    announced = False

    def on_start(self, event: Any) -> None:
        module = event.data["dispatcher"].py_func.__module__ or ""
        if module.startswith(__package__) and not self.announced:
            self.announced = True
            logging.getLogger("dmkit").info("Compiling for this machine; later runs skip this.")

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
