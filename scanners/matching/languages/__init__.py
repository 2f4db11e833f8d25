"""The languages whose tests are read. Each turns a file into an outline; only this folder knows ast-grep."""

from collections.abc import Callable

from scanners.matching.languages import go, java, javascript, python
from scanners.matching.languages.outline import Outline

OUTLINERS: dict[str, Callable[[str], Outline]] = {
    "py": python.outline,
    "go": go.outline,
    "java": java.outline,
    **dict.fromkeys(("js", "jsx", "mjs", "cjs", "tsx"), javascript.outline),
    **dict.fromkeys(("ts", "mts", "cts"), javascript.outline_typescript),
}
"""By the file name's extension."""
