"""What a suite's command runs: the repository's own scripts, make targets and package scripts."""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rules.qa.suite_policy import Suite

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_INTERPRETERS = re.compile(r"(?:ba|z|da)?sh|python[\d.]*|node|tsx|ruby|perl|php|source|\.|exec|env|run|uv|poetry|npx")


class _Step(NamedTuple):
    """One simple command."""

    folder: str
    words: list[str]


def scripts_of(suite: Suite) -> list[str]:
    """The files that the command would run as programs, were they in the repository."""
    return [
        posixpath.normpath(posixpath.join(folder, path)) for folder, words in _steps(suite) for path in _programs(words)
    ]


def _steps(suite: Suite) -> Iterator[_Step]:
    folder = suite.directory
    for step in re.split(r"[;&|\n()]+", suite.command):
        words = [word.strip("\"'") for word in step.split() if not re.match(r"\w+=", word)]
        if words[:1] == ["cd"] and words[1:]:
            folder = posixpath.normpath(posixpath.join(folder, words[1]))
        elif words:
            yield _Step(folder, words)


def _programs(words: list[str]) -> list[str]:
    for index, word in enumerate(words):
        if words[index - 1] == "-m" and index:  # Python looks in the current folder first
            return [f"{word}.py", f"{word}/__main__.py"]
        if word == "--test":  # what follows are tests
            break
        if not (word.startswith("-") or _INTERPRETERS.fullmatch(posixpath.basename(word))):
            return [word]
    return []


def recipes_run(path: str, text: str, suites: Sequence[Suite]) -> list[str]:
    """The make targets or package scripts in this file that the commands reach."""
    place, name = posixpath.split(path)
    if name in _MAKEFILES:
        runners, recipes = {"make", "gmake"}, _make_recipes(text)
    elif name == "package.json":
        runners, recipes = {"npm", "pnpm", "yarn", "bun"}, _package_scripts(text)
    else:
        return []
    steps = (step for suite in suites for step in _steps(suite) if runners.intersection(step.words))
    here = (step for step in steps if (place or ".") in (step.folder, *step.words))
    return _behind([[word for word in step.words[1:] if not word.startswith("-")] for step in here], recipes)


def _behind(asked: list[list[str]], recipes: dict[str, str]) -> list[str]:
    pending = [name for words in asked for name in (words or [""])]
    reached = {}
    while pending:
        name = pending.pop()
        if name in recipes and name not in reached:
            reached[name] = recipes[name]
            pending += re.findall(r"[\w.-]+(?::[\w.-]+)*", recipes[name])
    return [reached[name] for name in sorted(reached)]


def _make_recipes(makefile: str) -> dict[str, str]:
    """The text of each target and variable by name; that of the default target also under an empty name."""
    recipes: dict[str, str] = {}
    for block in re.findall(r"(?m)^[^\s#].*(?:\n+\t.*)*", makefile.replace("\\\n", " ")):
        if found := re.match(r"(?:export |override )?([^:=?+\n]+)(\??=|\+=|:+=|:)", block):
            names = [name for name in found[1].split() if name != ".PHONY"]
            is_default = found[2] == ":" and "" not in recipes and block[0] != "."
            for name in [*names, ""] if is_default else names:
                recipes[name] = f"{recipes.get(name, '')}\n{block}".strip()
    return recipes


def _package_scripts(package: str) -> dict[str, str]:
    try:
        scripts = dict(json.loads(package)["scripts"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return {}
    return {
        name: "\n".join(f"{each}: {scripts[each]}" for each in (f"pre{name}", name, f"post{name}") if each in scripts)
        for name in scripts
    }
