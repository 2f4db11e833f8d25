"""zizmor, for GitHub Actions' workflows and actions."""

import re
from collections.abc import Iterator, Sequence

from pydantic import AliasPath, BaseModel, ConfigDict, Field, TypeAdapter

from rules.change import Blob
from rules.secops.blind_spots import Gap
from rules.secops.kinds import Kind
from rules.secops.weakness import Confidence, Weakness
from scanners.blobs import File, Reading, ScanError
from scanners.sast.program import bundled, folder_of, run
from scanners.sast.source import Source, read_sources, reading
from scanners.sast.workflows import is_written_by_anyone, runs_a_forks_code

_WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_ACTION = re.compile(r"(?:.*/)?action\.ya?ml", re.DOTALL)
_COMPLETED = re.compile(r"completed (?:\./)?(\S+)")
_ADVICE = {
    "template-injection": (94, "Put the value in `env:`, and use the variable, in quotes, in the script."),
    "dangerous-triggers": (829, "Use `pull_request`, or make sure that the job runs nothing from the pull request."),
    "unpinned-uses": (829, "Name the action by a full commit id."),
    "excessive-permissions": (250, "List under `permissions:` only what each job needs."),
    "artipacked": (200, "Set `persist-credentials: false` on the checkout."),
    "insecure-commands": (77, "Remove `ACTIONS_ALLOW_UNSECURE_COMMANDS`, and write to `$GITHUB_ENV` instead."),
    "github-env": (94, "Pass the value on through `$GITHUB_OUTPUT`."),
}
# It lets zizmor finish where every real file is invalid, and it has to be reported, or zizmor read nothing.
_CANARY = ".github/workflows/canary.yml"
_CANARY_TEXT = "on: push\njobs:\n  a:\n    runs-on: a\n    steps:\n      - run: a\n"


class _Location(BaseModel):
    model_config = ConfigDict(defer_build=True)
    role: str = Field(validation_alias=AliasPath("symbolic", "kind"))
    path: str = Field(validation_alias=AliasPath("symbolic", "key", "Local", "verbatim_path"))
    annotation: str = Field(validation_alias=AliasPath("symbolic", "annotation"))
    row: int = Field(validation_alias=AliasPath("concrete", "location", "start_point", "row"))
    last_row: int = Field(validation_alias=AliasPath("concrete", "location", "end_point", "row"))
    start: int = Field(validation_alias=AliasPath("concrete", "location", "offset_span", "start"))
    end: int = Field(validation_alias=AliasPath("concrete", "location", "offset_span", "end"))

    @property
    def first_line(self) -> range:
        return range(self.row + 1, self.row + 2)


class _Audit(BaseModel):
    model_config = ConfigDict(defer_build=True)
    ident: str
    desc: str
    url: str
    confidence: str = Field(validation_alias=AliasPath("determinations", "confidence"))
    severity: str = Field(validation_alias=AliasPath("determinations", "severity"))
    locations: list[_Location]

    @property
    def place(self) -> _Location:
        return next((each for each in self.locations if each.role == "Primary"), self.locations[0])


class Zizmor:
    name = "zizmor"

    def view(self, blob: Blob) -> str | None:
        return None if blob.is_link else _usual_name(blob.path)

    def read(self, files: Sequence[File]) -> list[Reading[Weakness]]:
        return read_sources(files, self._read)

    def _read(self, sources: list[Source]) -> Iterator[Reading[Weakness]]:
        named = {f"{number}/{_usual_name(source.path)}": source for number, source in enumerate(sources)}
        texts = {name: source.text for name, source in named.items()} | {_CANARY: _CANARY_TEXT}
        command = [
            bundled("zizmor"), "--offline", "--no-config", "--no-ignores", "--no-exit-codes", "--no-progress",
            "--color=never", "--format=json-v1", "--", *texts,
        ]  # fmt: skip
        with folder_of(texts) as folder:
            output = run(command, folder)
        by_file: dict[str, list[_Audit]] = {name: [] for name in texts}
        for audit in output.report(TypeAdapter(list[_Audit])):
            by_file[audit.place.path].append(audit)
        completed = set(_COMPLETED.findall(output.stderr))
        if _CANARY not in completed:
            raise ScanError("zizmor ended without reading the files.", retry=True)
        invalid = Gap("zizmor cannot read it as a workflow or an action", is_broken=True)
        for name, source in named.items():
            weaknesses = (self._weakness(source, audit) for audit in by_file[name])
            yield reading(weaknesses, None if name in completed else invalid)

    def _weakness(self, source: Source, audit: _Audit) -> Weakness:
        place = audit.place
        cwe, fix = _ADVICE.get(audit.ident, (None, f"Follow the advice at {audit.url}."))
        kind = Kind(
            f"workflow-{audit.ident}", cwe, f"{audit.desc[:1].upper()}{audit.desc[1:]}: {place.annotation}", fix
        )
        code = source.encoded[place.start : place.end].decode(errors="replace")
        if _lets_a_stranger_run_code(audit, code, source.text):
            confidence, code = Confidence.CERTAIN, "\n".join(source.lines[place.row : place.last_row + 1]).strip()
        else:
            # An edit further down in a job, or a move to an action's next tag, leaves these findings as they were.
            confidence, code = Confidence.POSSIBLE, code.lstrip().partition("\n")[0].partition("@")[0]
        # zizmor's comment may also stand where the script opens.
        openings = [(each.first_line, "") for each in audit.locations if each.role == "Related"]
        return source.weakness(kind, confidence, self.name, place.first_line, code, openings)


def _usual_name(path: str) -> str | None:
    """zizmor tells a file's type by its name."""
    return ".github/workflows/a.yml" if _WORKFLOW.fullmatch(path) else "action.yml" if _ACTION.fullmatch(path) else None


def _lets_a_stranger_run_code(audit: _Audit, code: str, workflow: str) -> bool:
    if audit.ident == "dangerous-triggers":
        return runs_a_forks_code(workflow)
    is_open = is_written_by_anyone(code) if audit.ident == "template-injection" else audit.ident == "insecure-commands"
    return is_open and audit.confidence == audit.severity == "High"
