"""The files of a work tree, committed or not, less those that git ignores."""

import re

from scanners.git.repository import Repository, text


class Tree:
    def __init__(self, repository: Repository) -> None:
        self._root = repository.path
        listing = repository.run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        self._paths = sorted(set(text(listing).split("\0")))

    def matching(self, pattern: str) -> list[str]:
        """Letter case is ignored, as GitHub ignores it in the names of templates."""
        return list(filter(re.compile(pattern, re.IGNORECASE).fullmatch, self._paths))

    def has(self, name: str) -> bool:
        return (self._root / name).is_file()

    def read(self, name: str) -> str:
        """Empty where there is no such file."""
        return (self._root / name).read_text("utf-8-sig", errors="replace") if self.has(name) else ""
