"""What the SecOps verdict says of its own reach: what ran, and which code no rule read."""

from collections.abc import Iterator, Sequence

from bot.gates.secops.code import CodeScan
from bot.gates.secops.leaks import ChangeSecrets
from rules import globs
from rules.secops.blind_spots import edited_code
from rules.wording import counted
from scanners.git.change import Change
from scanners.sast import built_in

_MOST_NAMED = 10


def what_ran(
    change: Change, found: ChangeSecrets, scans: Sequence[CodeScan], exclude: tuple[str, ...]
) -> Iterator[str]:
    yield f"{counted(len(change.files), 'changed file')}, in {counted(len(change.commits), 'commit')}."
    yield f"Scanned for secrets with {' and '.join(scanner.name for scanner in found.scan.scanners)}."
    if ran := [f"{scan.scanner} ({counted(len(scan.read), 'file')})" for scan in scans]:
        yield f"Scanned code with {', '.join(ran)}."
    if excluded := sum(globs.matches(file.path, exclude) for file in change.files):
        yield f"`secops.exclude` kept {counted(excluded, 'file')} from the code rules."
    if unread := _without_rules(change, scans, exclude):
        named = ", ".join(f"`{path}`" for path in unread[:_MOST_NAMED])
        more = f" and {len(unread) - _MOST_NAMED:,} more" if len(unread) > _MOST_NAMED else ""
        yield f"No built-in code rule is for the language of {named}{more}. Rules for semgrep can cover it."


def _without_rules(change: Change, scans: Sequence[CodeScan], exclude: tuple[str, ...]) -> list[str]:
    names = {scanner.name for scanner in built_in.SCANNERS}
    read = {blob for scan in scans if scan.scanner in names for blob in scan.read}
    return [
        blob.path for blob in edited_code(change.files) if blob not in read and not globs.matches(blob.path, exclude)
    ]
