"""The gates on a local repository, with no network, server or database."""

from collections.abc import Collection
from pathlib import Path

from bot.folders import cache_folder
from bot.gates.format import judge_format
from bot.gates.policy import base_policy
from rules.change import Description
from rules.policy.model import Policy
from rules.sequence import Standing, standing_of
from rules.verdict import Gate, Mask, Verdict, Waiting
from scanners.git.change import Change
from scanners.git.repository import GitError, Repository

_USUAL_BASES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


class NoChangeError(Exception):
    """The folder or the base names nothing to judge."""


def check(
    folder: Path,
    base: str | None = None,
    gates: Collection[Gate] = tuple(Gate),
    title: str | None = None,
    body: str = "",
) -> Standing:
    """Every gate asked for answers, even after one has rejected, so that one run shows all there is to fix."""
    change, description = local_change(folder, base), Description(title, body)
    policy = base_policy(change)
    if set(gates) == {Gate.FORMAT} and policy.format.enabled:
        verdict = judge_format(change, description, policy)
        if not verdict.findings:  # it quotes nothing, so no scanner has to be loaded to mask it
            return standing_of([verdict])
    return standing_of(_verdicts(change, description, policy, gates))


def _verdicts(change: Change, description: Description, policy: Policy, gates: Collection[Gate]) -> list[Verdict]:
    from bot.gates.run import Gates
    from bot.gates.secops.gate import SecopsGate
    from bot.gates.suites import Evidence, gather, local_results

    def evidence(mask: Mask) -> Evidence | Waiting:
        return gather(change, policy.qa, local_results(change.repository, cache_folder(), mask))

    run = Gates(change, description, policy, SecopsGate.local(), evidence)
    answers = {gate: run.judge(gate) for gate in Gate if gate in gates}
    return [a if isinstance(a, Verdict) else Verdict(gate, error=a.reason) for gate, a in answers.items()]


def local_change(folder: Path, base: str | None) -> Change:
    try:
        repository = Repository(Path(Repository(folder).line("rev-parse", "--show-toplevel")))
    except GitError as error:
        raise NoChangeError(f"Run this inside a git work tree ({error}).") from None
    head = repository.resolve("HEAD")
    if head is None:
        raise NoChangeError("This repository has no commit yet. Only committed work is judged.")
    tip = next(filter(None, map(repository.resolve, _USUAL_BASES if base is None else (base.strip(),))), None)
    if tip is None:
        seen = f"`{base}` names no commit here" if base is not None else f"None of {', '.join(_USUAL_BASES)} exists"
        raise NoChangeError(f"{seen}. Name the branch that this work goes into with --base.")
    return Change.between(repository, tip, head)
