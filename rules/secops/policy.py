"""The policy's `secops` section."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, model_validator

from rules.policy.section import GateSection, PresetValues
from rules.secops.decisions import USUAL_FOLDERS


def _inside_the_repository(path: str) -> str:
    steps = [step for step in path.replace("\\", "/").split("/") if step not in ("", ".")]
    if ".." in steps or "\0" in path or not steps:
        raise ValueError("expected a file or folder inside the repository")
    if "*" in path:
        raise ValueError("expected a file or folder, not a glob")
    return "/".join(steps)


RepositoryPath = Annotated[str, AfterValidator(_inside_the_repository)]
OptionalScanner = Annotated[Literal["gitleaks", "semgrep"], BeforeValidator(lambda name: str(name).strip().lower())]


class SecopsPolicy(GateSection):
    block: Literal["confident", "all"] = "confident"
    """`confident` blocks on secrets and high-confidence findings, and notes the rest. `all` blocks on those too."""
    require: tuple[OptionalScanner, ...] = ()
    """Scanners without which the gate cannot judge. The others are skipped where they are not installed."""
    skip: tuple[OptionalScanner, ...] = ()
    """Scanners that do not run even where they are installed."""
    semgrep_rules: tuple[RepositoryPath, ...] | None = None
    """Files or folders of semgrep rules on the base branch. By default `.semgrep.yml` and `.semgrep/`, if present."""
    exclude: tuple[str, ...] = ()
    """Globs of the files that the code rules leave out. They are still scanned for secrets."""
    adrs: tuple[RepositoryPath, ...] = USUAL_FOLDERS
    """The folders that hold decision records. By default the usual ones, such as `adr` and `docs/decisions`."""

    @model_validator(mode="after")
    def _no_scanner_is_both_required_and_skipped(self) -> "SecopsPolicy":
        if both := sorted(set(self.require) & set(self.skip)):
            raise ValueError(f"{both[0]} is in both `require` and `skip`. Take it out of one")
        return self


PRESETS: PresetValues = {"strict": {"block": "all"}, "strict-ru": {"block": "all"}}
