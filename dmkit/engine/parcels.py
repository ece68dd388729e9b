"""Jobs and their results, packed for another process."""

import importlib
import io
import pickle
import sys
from collections.abc import Sequence
from typing import Any

import cloudpickle


class Parcel:
    """A value as bytes, opened at most once in each process.

    A lazy Dask value inside it stays outside, in `needs`, so that the scheduler can compute it
    where it is wanted. `opened` takes what they came to.
    """

    def __init__(self, value: Any) -> None:
        file = io.BytesIO()
        packer = _Packer(file)
        packer.dump(value)
        self.content, self.needs = file.getvalue(), packer.needs

    def __getstate__(self) -> dict[str, Any]:
        return {"content": self.content}

    def __sizeof__(self) -> int:
        return len(self.content)

    def opened(self, computed: Sequence[Any] = ()) -> Any:
        if "value" not in vars(self):
            unpacker: Any = pickle.Unpickler(io.BytesIO(self.content))
            unpacker.persistent_load = computed.__getitem__
            vars(self).setdefault("value", unpacker.load())  # Two threads get the same one.
        return vars(self)["value"]


class _Packer(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.needs: list[Any] = []
        self._lazy = getattr(sys.modules.get("dask.delayed"), "Delayed", ())

    def persistent_id(self, value: Any) -> int | None:
        if not isinstance(value, self._lazy):
            return None
        self.needs.append(value)
        return len(self.needs) - 1

    def reducer_override(self, value: Any) -> Any:
        """A kernel travels by name. numba would send its code, and compile that anew."""
        if type(value).__module__.startswith("numba.") and hasattr(value, "py_func"):
            module, name = value.py_func.__module__, value.py_func.__name__
            if module != "__main__" and getattr(sys.modules.get(module), name, None) is value:
                return _named, (module, name)
        return super().reducer_override(value)


def _named(module: str, name: str) -> Any:
    return getattr(importlib.import_module(module), name)
