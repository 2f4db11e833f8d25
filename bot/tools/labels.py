"""The labels that a caller asks for, held against the repository's own."""

from collections.abc import Sequence

from bot.github.repository import RepositoryClient
from bot.tools.answer import obstacle
from rules.format.rule import listed, nearest
from rules.verdict import Finding

LISTED = 50


def known_labels(client: RepositoryClient, asked: Sequence[str]) -> tuple[list[str], list[Finding]]:
    """The labels as the repository spells them, and a finding for each that it lacks, which GitHub would create."""
    labels = {label.casefold(): label for label in client.labels()} if asked else {}
    known, findings = [], []
    for key, typed in {label.strip().casefold(): label for label in asked}.items():
        if key in labels:
            known.append(labels[key])
            continue
        guess = f" Did you mean `{meant}`?" if (meant := nearest(key, labels.values(), 0.6)) else ""
        choice = listed(list(labels.values())[:LISTED])
        fix = f"Leave it out, or use one of {choice}." if labels else "Leave it out: the repository has no labels."
        findings.append(obstacle("unknown-label", f"{client.full_name} has no label `{typed}`.{guess}", fix))
    return known, findings
