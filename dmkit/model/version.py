"""The versions that the package and every record carry."""

import sys

VERSION = "0.1.0"

_LIBRARIES = ("numba", "numpy", "polars", "scipy")


def libraries() -> dict[str, str]:
    """The versions of Python and of the numeric libraries that it has loaded."""
    loaded = {name: getattr(sys.modules.get(name), "__version__", None) for name in _LIBRARIES}
    return {"python": sys.version.split()[0]} | {k: str(v) for k, v in loaded.items() if v}
