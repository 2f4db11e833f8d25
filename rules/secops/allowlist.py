"""What a team has already told gitleaks to leave alone, applied to the secrets of every scanner."""

from collections.abc import Iterable
from dataclasses import dataclass

from rules.secops.gitleaks_settings import Exemption, GitleaksSettings, compiled
from rules.secops.secret import Secret

_ASSIGNED = ("generic-api-key", "hashicorp-tf-password", "kubernetes-secret-yaml", "nuget-config-password")
_GITLEAKS_RULES = {
    "authorization-header": ("generic-api-key", "curl-auth-header"),
    "aws-secret-access-key": ("generic-api-key", "aws-access-token"),
    "generic-api-key": _ASSIGNED,
    "generic-secret": _ASSIGNED,
    "password": (*_ASSIGNED, "curl-auth-user"),
    "url-password": ("generic-api-key",),
}
"""The rules under which gitleaks would report each of prgate's own kinds. Provider rules share their ids."""


@dataclass(frozen=True)
class Allowlist:
    exemptions: tuple[Exemption, ...] = ()
    disabled_rules: frozenset[str] = frozenset()
    fingerprints: frozenset[str] = frozenset()
    """`path:rule:line`, or `commit:path:rule:line`."""

    @classmethod
    def parse(cls, gitleaks_toml: bytes | None, gitleaksignore: bytes | None) -> "Allowlist":
        """Raises a ValueError that names the file and the cause."""
        fingerprints = _fingerprints(gitleaksignore or b"")
        if not gitleaks_toml:
            return cls(fingerprints=fingerprints)
        settings = GitleaksSettings.parse(gitleaks_toml)
        per_rule = [
            exemption.model_copy(update={"target_rules": (rule.id,)})
            for rule in settings.rules
            for exemption in rule.exemptions
        ]
        return cls((*settings.exemptions, *per_rule), frozenset(settings.extend.disabled_rules), fingerprints)

    def allows(self, secret: Secret, *, path: str, line_text: str, commit: str | None) -> bool:
        counterparts = _GITLEAKS_RULES.get(secret.kind, ())
        rules = {secret.kind, *counterparts}
        places = (path, f"{commit}:{path}") if commit else (path,)
        return (
            any(f"{place}:{rule}:{secret.line}" in self.fingerprints for place in places for rule in rules)
            # Turning a narrow rule off, such as the one for Terraform, does not silence every password.
            or not self.disabled_rules.isdisjoint({secret.kind, *counterparts[:1]})
            or any(
                _exempts(exemption, secret, path, line_text, commit)
                for exemption in self.exemptions
                if not exemption.target_rules or not rules.isdisjoint(exemption.target_rules)
            )
        )


def _fingerprints(content: bytes) -> frozenset[str]:
    try:
        lines = map(str.strip, content.decode("utf-8-sig").splitlines())
    except UnicodeDecodeError:
        raise ValueError(".gitleaksignore is not UTF-8 text. Save it as UTF-8.") from None
    return frozenset(line.replace("\\", "/").removeprefix("./") for line in lines if line and line[0] != "#")


def _exempts(exemption: Exemption, secret: Secret, path: str, line_text: str, commit: str | None) -> bool:
    checks = (
        (exemption.commits, commit in exemption.commits),
        (exemption.paths, bool(path) and _any_found(exemption.paths, [path])),
        (exemption.regexes, _any_found(exemption.regexes, _targets(exemption, secret, line_text))),
        (exemption.stopwords, any(word and word in secret.value.lower() for word in exemption.stopwords)),
    )
    results = [result for entries, result in checks if entries]
    return any(results) and (exemption.condition not in ("and", "&&") or all(results))


def _targets(exemption: Exemption, secret: Secret, line_text: str) -> tuple[str, ...]:
    if exemption.regex_target == "line":
        return (line_text,)
    before, value, after = line_text.partition(secret.spellings[-1])
    if exemption.regex_target != "match" or not value:
        return secret.spellings
    # A match of gitleaks runs from the name that a value is given to, through the value's closing quote.
    name = compiled(r"[\w.-]*\W{0,12}$").search(before[-200:])[0]
    return (*secret.spellings, name + value + after[:1])


def _any_found(patterns: Iterable[str], texts: Iterable[str]) -> bool:
    return any(compiled(pattern).search(text) for text in texts for pattern in patterns)
