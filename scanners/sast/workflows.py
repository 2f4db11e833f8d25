"""Which of zizmor's audits let a stranger run code. The others are hardening that most workflows lack."""

import re

# zizmor is as sure of `github.ref_name` and of inputs, which only people with write access choose.
_WRITTEN_BY_ANYONE = re.compile(
    r"github\.head_ref|github\.event\b.*\b(?:title|body|message|name|email|label|ref|head_branch|page_name)\b"
    r"|toJSON\(\s*github(?:\.event)?\s*\)",
    re.IGNORECASE,
)
_CHOSEN_BY_A_MAINTAINER = re.compile(r"github\.event\.(?:inputs|label|release|repository|ref|pull_request\.base)\b")
_CHECKS_OUT_THE_FORK = re.compile(
    r"(?m)^[^#\n]*(?:\bref:.*(?:pull_request\.head\.(?:sha|ref)|github\.head_ref|refs/pull/)|gh pr checkout)"
)
_A_COMMAND = r"(?m)(?:^[ \t-]*(?:run:[ \t]*[\"']?|uses:[ \t]*(?=\./))?|^[^#\n]*&&[ \t]*)"
_BUILDS = re.compile(
    _A_COMMAND + r"(?:\./|(?:npm|npx|yarn|pnpm|bun|make|pytest|tox|nox|pip3? install|(?:uv|poetry) (?:run|sync|install)"
    r"|mvn|gradle|cargo|go (?:test|run)|bundle|dotnet (?:build|test|run)|composer install)(?:\s|$))"
)
_RUNS_A_SCRIPT = re.compile(
    _A_COMMAND + r"(?:(?:python3?|node|ruby|bash|sh) \w[\w./-]*\.\w+|python3? -m (?:pytest|unittest|pip install))\b"
)
_INTO_A_FOLDER = re.compile(r"(?m)^[ \t]*path:")
_WAITS_FOR_A_PERSON = re.compile(
    r"(?m)^[ \t]*(?:environment:|if:.*(?:label|author_association|actor|login|repo\.|merged))"
)
_FOLLOWS_A_JOB = re.compile(r"(?m)^[ \t]*needs:")
_FIRST_JOB = re.compile(r"(?m)^jobs:.*\n(?>(?:[ \t]*(?:#.*)?\n)*)( +)")
_STEP = re.compile(r"(?m)^(?=[ \t]*- )")


def is_written_by_anyone(expression: str) -> bool:
    return bool(_WRITTEN_BY_ANYONE.search(expression)) and not _CHOSEN_BY_A_MAINTAINER.search(expression)


def runs_a_forks_code(workflow: str) -> bool:
    """Whether a job checks out a pull request's code, and then runs it with nobody's approval."""
    some_job_waits = _WAITS_FOR_A_PERSON.search(workflow)
    for job in _jobs(workflow):
        checkout = _CHECKS_OUT_THE_FORK.search(job)
        # One job's approval holds back only those that need it.
        if not checkout or _WAITS_FOR_A_PERSON.search(job) or (some_job_waits and _FOLLOWS_A_JOB.search(job)):
            continue
        step = _STEP.split(job[: checkout.end()])[-1] + _STEP.split(job[checkout.end() :])[0]
        # With the fork in a folder of its own, a script is most likely the base's.
        runs_its_script = not _INTO_A_FOLDER.search(step) and _RUNS_A_SCRIPT.search(job, checkout.end())
        if runs_its_script or _BUILDS.search(job, checkout.end()):
            return True
    return False


def _jobs(workflow: str) -> list[str]:
    first = _FIRST_JOB.search(workflow)
    return re.split(rf"(?m)^(?={first[1]}[^\s#])", workflow[first.start(1) :]) if first else [workflow]
