"""Keeps a secret in a message, a title or a body from being published."""

from bot.tools.answer import obstacle
from rules.verdict import Finding, Mask


def written_secrets(mask: Mask, **texts: str) -> list[Finding]:
    """One finding for each of the named texts that holds a secret."""
    findings = []
    for name, text in texts.items():
        if (hidden := mask(text)) != text:
            lines = set(text.splitlines())
            excerpt = "\n".join(line for line in hidden.splitlines() if line not in lines)
            fix = "Take it out, or put a placeholder such as `<token>` in its place."
            findings.append(obstacle("secret", f"The {name} holds a secret.", fix, excerpt))
    return findings
