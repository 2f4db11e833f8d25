"""The source files of one commit, each read only when it is asked for."""

import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from rules.change import Blob
from rules.qa.trace import SourceTest
from scanners.git.repository import Repository, text
from scanners.matching.languages import OUTLINERS
from scanners.matching.source_file import SourceFile, extension, read_source

MAX_FILE_BYTES = 5_000_000
_MAX_CACHED_CHARACTERS = 12_000_000
_OVERHEAD = 1000
"""What even an empty file counts for in the cache."""
_MAX_HELPER_FILES = 200
_TEST_PATH = re.compile(r"(?i:(?<![a-z])(?:conf)?(?:test|spec(?:s|(?![a-z]))|e2e|helper))|Test|Spec|IT\.java")
_CHECK = re.compile(r"_*(?:check|verify|ensure|compare|must|should)(?![a-z])")
_LISTED = re.compile(rb"100\d+ blob (\w+)\t([^\0]*(?:\.(?:%s)|go\.mod))\0" % "|".join(OUTLINERS).encode())


def looks_like_test(path: str) -> bool:
    """Whether a file that can be parsed is named, or placed, as tests and their helpers are."""
    return extension(path) in OUTLINERS and bool(_TEST_PATH.search(path)) and "node_modules/" not in path


def decoded(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace")


def folder(path: str) -> str:
    return path.rpartition("/")[0]


def stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


class _Parsed:
    """The files parsed lately, by blob, so that a push pays only for what it changed."""

    def __init__(self) -> None:
        self._files: OrderedDict[Blob, SourceFile] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def get(self, blob: Blob) -> SourceFile | None:
        with self._lock:
            if blob in self._files:
                self._files.move_to_end(blob)
            return self._files.get(blob)

    def put(self, blob: Blob, file: SourceFile) -> None:
        with self._lock:
            if blob not in self._files:
                self._files[blob] = file
                self._size += file.size + _OVERHEAD
            while self._size > _MAX_CACHED_CHARACTERS:
                self._size -= self._files.popitem(last=False)[1].size + _OVERHEAD


_PARSED = _Parsed()


class SourceTree:
    def __init__(self, repository: Repository, commit: str) -> None:
        self._repository, self._commit = repository, commit
        self._files: dict[str, SourceFile] = {}
        self._near: dict[str, list[SourceFile]] = {}

    @cached_property
    def _oids(self) -> dict[str, bytes]:
        # Not `Repository.tree`: an object for each of 50,000 entries costs more than the rest of the gate.
        listing = self._repository.run("ls-tree", "-r", "-z", "--full-tree", self._commit)
        return {text(path): oid for oid, path in _LISTED.findall(listing)}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._oids:
            found.setdefault(path.rpartition("/")[2], []).append(path)
        return found

    @cached_property
    def test_paths(self) -> list[str]:
        return list(filter(looks_like_test, self._oids))

    @cached_property
    def go_packages(self) -> dict[str, list[str]]:
        """The test files of each package, by import path, or by folder where no `go.mod` names the module."""
        modules = {
            folder(path): found[1]
            for path, source in self._sources(self.named("go.mod"))
            if (found := re.search(r'(?m)^module\s+"?([^\s"]+)', source))
        }
        packages: dict[str, list[str]] = {}
        for path in self._oids:
            if path.endswith("_test.go"):
                root = package = folder(path)
                while root and root not in modules:
                    root = folder(root)
                name = f"{modules.get(root, '')}/{package.removeprefix(root).lstrip('/')}".strip("/")
                packages.setdefault(name, []).append(path)
        return packages

    def named(self, file_name: str) -> list[str]:
        return self._by_name.get(file_name, [])

    def files(self, paths: Iterable[str]) -> list[SourceFile]:
        """Those of `paths` that the commit has, in a language that can be parsed."""
        present = [path for path in dict.fromkeys(paths) if path in self._oids and extension(path) in OUTLINERS]
        for path in present:
            if path not in self._files and (known := _PARSED.get(self._blob(path))):
                self._files[path] = known
        for path, source in self._sources(path for path in present if path not in self._files):
            self._files[path] = read_source(path, source)
            _PARSED.put(self._blob(path), self._files[path])
        return [self._files[path] for path in present]

    def where(self, paths: Iterable[str], holds: Callable[[str], object]) -> list[str]:
        """The paths whose text passes a test. Searching a file is far cheaper than parsing it."""
        return [path for path, source in self._sources(paths) if holds(source)]

    def neighbours(self, file: SourceFile) -> list[SourceFile]:
        """The test files whose helpers and classes `file` can use."""
        if file.path not in self._near:
            names = [*sorted(file.imported), "conftest"]
            paths = [path for name in names for path in self._test_paths_by_word.get(name, ())]
            paths = [p for p in paths if stem(p) != "conftest" or file.path.startswith(folder(p))]
            if extension(file.path) in ("go", "java"):
                paths = self._test_paths_by_word.get(folder(file.path) + "/", []) + paths
            self._near[file.path] = self.files([path for path in paths if path != file.path][:_MAX_HELPER_FILES])
        return self._near[file.path]

    def asserts(self, test: SourceTest) -> bool:
        """Whether the test asserts, itself or through helpers. What the product's own code asserts does not count."""
        file = self._files[test.path]
        own = file.tests[test]
        if own.asserts and not own.trusted:
            return True
        if any(all(name not in near.helpers for near in self.neighbours(file)) for name in own.trusted):
            return True
        pending = [(file, name) for name in own.calls]
        seen = set()
        while pending:
            caller, name = pending.pop()
            for home in self._defining(name, caller):
                if (conduct := home.helpers.get(name)) and (home.path, name) not in seen:
                    if conduct.asserts:
                        return True
                    seen.add((home.path, name))
                    pending += [(home, called) for called in conduct.calls]
        return False

    def _defining(self, name: str, caller: SourceFile) -> list[SourceFile]:
        """Where a helper may be. One that is named as a check is followed into any module that the caller imports."""
        if name in caller.helpers:
            return [caller]
        modules = sorted(caller.imported) if _CHECK.match(name) else []
        paths = [path for module in modules for path in self.named(f"{module}.{extension(caller.path)}")]
        return self.neighbours(caller) + self.files(paths[:_MAX_HELPER_FILES])

    @cached_property
    def _test_paths_by_word(self) -> dict[str, list[str]]:
        """By the word that imports a file, and by its folder followed by a slash."""
        found: dict[str, list[str]] = {}
        for path in self.test_paths:
            is_package = stem(path) in ("__init__", "index") or path.endswith(".go")
            found.setdefault(stem(folder(path) if is_package else path), []).append(path)
            found.setdefault(folder(path) + "/", []).append(path)
        return found

    def _blob(self, path: str) -> Blob:
        return Blob(path, self._oids[path].decode())

    def _sources(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        by_oid: dict[str, list[str]] = {}
        for path in paths:
            by_oid.setdefault(self._oids[path].decode(), []).append(path)
        for oid, content in self._repository.blobs(by_oid):
            source = decoded(content) if len(content) <= MAX_FILE_BYTES else ""
            yield from ((path, source) for path in by_oid[oid])
