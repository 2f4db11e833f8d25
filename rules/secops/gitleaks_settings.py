"""The parts of `.gitleaks.toml` that prgate honours."""

import tomllib
from functools import lru_cache
from typing import Annotated, Any, Literal

import re2
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator


@lru_cache(maxsize=4096)
def compiled(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    return re2.compile(pattern, options)


def _valid_pattern(pattern: str) -> str:
    try:
        compiled(pattern)
    except re2.error as error:
        # The reason goes on to quote the pattern, and an allowlist's pattern is often a secret.
        reason = error.args[0].decode(errors="replace").partition(":")[0]
        raise ValueError(f"not a regular expression ({reason})") from None
    return pattern


Pattern = Annotated[str, AfterValidator(_valid_pattern)]
Lowered = Annotated[str, AfterValidator(str.lower)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, alias_generator=lambda name: name.replace("_", ""))

    @model_validator(mode="before")
    @classmethod
    def _as_gitleaks_reads_it(cls, table: Any) -> Any:
        """It ignores the case of keys, and takes a single item for a list."""
        if not isinstance(table, dict):
            return table
        lists = {field.alias for field in cls.model_fields.values() if field.default == ()}
        lowered = {key.lower(): value for key, value in table.items()}
        return lowered | {key: [lowered[key]] for key in lists & lowered.keys() if not isinstance(lowered[key], list)}


class Exemption(_Table):
    """One allowlist table."""

    condition: Annotated[Literal["", "or", "||", "and", "&&"], BeforeValidator(lambda word: str(word).lower())] = "or"
    commits: tuple[Lowered, ...] = ()
    paths: tuple[Pattern, ...] = ()
    regexes: tuple[Pattern, ...] = ()
    regex_target: Literal["", "secret", "match", "line"] = "secret"
    stopwords: tuple[Lowered, ...] = ()
    target_rules: tuple[str, ...] = ()


class _Required(_Table):
    id: str
    within_lines: int | None = None
    within_columns: int | None = None


class _WithExemptions(_Table):
    allowlist: tuple[Exemption, ...] = ()
    allowlists: tuple[Exemption, ...] = ()

    @property
    def exemptions(self) -> tuple[Exemption, ...]:
        return self.allowlist + self.allowlists


class Rule(_WithExemptions):
    id: str
    regex: Pattern = ""
    path: Pattern = ""
    secret_group: int = 0
    entropy: float = 0
    keywords: tuple[str, ...] = ()
    required: tuple[_Required, ...] = ()
    skip_report: bool = False

    def covers(self, path: str) -> bool:
        return bool(compiled(self.path).search(path))


class _Extend(_Table):
    path: str = ""
    use_default: bool = False
    disabled_rules: tuple[str, ...] = ()


class GitleaksSettings(_WithExemptions):
    extend: _Extend = _Extend.model_construct()
    rules: tuple[Rule, ...] = ()

    @classmethod
    def parse(cls, content: bytes | None) -> "GitleaksSettings":
        try:
            return cls.model_validate(tomllib.loads((content or b"").decode("utf-8-sig")))
        except ValidationError as error:
            first = error.errors()[0]
            key, reason = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
            raise ValueError(f".gitleaks.toml is invalid at {key}: {reason}") from None
        except UnicodeDecodeError:
            raise ValueError(".gitleaks.toml is not UTF-8 text. Save it as UTF-8.") from None
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise ValueError(f".gitleaks.toml is not valid TOML: {error}") from None
