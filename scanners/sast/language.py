"""Which language a file is in, and which part of it is code."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import PurePosixPath

import re2

from rules.change import Blob
from rules.secops.weakness import Weakness
from scanners.blobs import File, Reading
from scanners.sast.source import Source, read_sources

SCRIPT = "script"
"""The view of a file whose first line may name its language."""

_SUFFIXES = {
    "python": (".py", ".pyw"),
    "javascript": (".js", ".jsx", ".mjs", ".cjs"),
    "typescript": (".ts", ".mts", ".cts"),
    "tsx": (".tsx",),
    "component": (".vue", ".svelte"),
    "go": (".go",),
    "java": (".java",),
}
_BY_SUFFIX = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes}
_SHEBANG = re.compile(
    rb"""(?x) (?:\xef\xbb\xbf)? \#! [^\r\n]*? (?<![\w.-])
    (?: (?P<python> (?:python|pypy)[\d.]* | uv\ run )
      | (?P<javascript> node(?:js)? | zx )
      | (?P<typescript> deno | bun | ts-node | tsx )
    ) (?!\S)"""
)
# What is left open runs to the end of the file, so that no search crosses the same text again.
_SCRIPT_ELEMENT = re2.compile(
    r"""(?s)<!--.*?(?:-->|$)|<script(\s(?:"[^"]*"|'[^']*'|[^>"'])*)?(?:>(.*?)(?:</script\s*>|$)|$)"""
)
_HOLDS_JSX = re.compile(r"""\blang=["']?[jt]sx""")


def view_of(blob: Blob) -> str | None:
    """Its language, as far as its name and mode tell."""
    if blob.is_link:
        return None
    suffix = PurePosixPath(blob.path).suffix.lower()
    return _BY_SUFFIX.get(suffix, SCRIPT if not suffix or blob.mode == "100755" else None)


def language_of(file: File) -> str | None:
    shebang = _SHEBANG.match(file.data)
    return _BY_SUFFIX.get(PurePosixPath(file.path).suffix.lower(), shebang.lastgroup if shebang else None)


def read_code(
    files: Sequence[File], languages: Collection[str], read: Callable[[list[Source]], Iterable[Reading[Weakness]]]
) -> list[Reading[Weakness]]:
    """Has `read` read the files that are in one of `languages`, and passes over the rest."""
    wanted = [language_of(file) in languages for file in files]
    readings = iter(read_sources([file for file, is_wanted in zip(files, wanted, strict=True) if is_wanted], read))
    return [next(readings) if is_wanted else Reading(passed_over=True) for is_wanted in wanted]


def code_in(source: Source) -> tuple[str, Source]:
    """The language to parse it in and what to parse, which of a component is its scripts, each on its own lines."""
    language = language_of(File(source.path, source.encoded))
    assert language
    if language != "component":
        return language, source
    pieces, end, language = [], 0, "typescript"
    for element in _SCRIPT_ELEMENT.finditer(source.text):
        if element[2]:
            pieces += ["\n" * source.text.count("\n", end, element.start(2)), element[2], ";"]
            end = element.end(2)
            language = "tsx" if _HOLDS_JSX.search(element[1] or "") else language
    return language, Source(source.path, "".join(pieces))
