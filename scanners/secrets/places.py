"""What a path says about how to read a file."""

import re
from dataclasses import dataclass

_CODE = re.compile(
    r"\.(?:py[iwx]?|[cm]?[jt]sx?|vue|svelte|go|java|kts?|scala|groovy|gradle|cs|fs|vb|c|h|cc|[ch]pp|cxx|mm?|rs|swift"
    r"|rb|php|p[lm]|lua|dart|exs?|erl|clj|hs|ml|r|jl|zig|sol|tf|hcl|sql|proto|graphql|s?css|map)$"
)
_TEST = re.compile(
    r"(?:^|[/_.-])(?:tests?|testing|testdata|conftest|specs?|e2e|fixtures?|mocks?|snap(?:shots)?|cassettes)(?:[/_.-]|$)"
)
# `com/example/` is a Java package like any other.
_MANUAL = re.compile(
    r"(?:^|[/_.-])(?<!com/)(?<!org/)(?:examples?|samples?|docs?|tutorials?)(?:[/_.-]|$)|\.(?:mdx?|markdown|rst|adoc)$"
)
_TEST_CLASS = re.compile(r"[a-z](?:Tests?|Spec|IT)(?:\.\w+$|/)")
_LOCK_FILE = re.compile(r"(?:[.-]lock(?:\.json|\.ya?ml|\.hcl|file)?|(?:^|/)go\.(?:work\.)?sum|shrinkwrap\.json)$")
_TRANSLATION = re.compile(r"(?:^|/)(?:locales?|i18n|l10n|lang|translations?)/|\.(?:pot?|xliff|xlf|arb)$")


@dataclass(frozen=True)
class Place:
    is_code: bool
    """A value without quotes is an expression here."""
    is_test: bool
    """Credentials here are mostly made up, even those that look random."""
    is_manual: bool
    """Documents and examples, where people make up simple passwords."""
    is_translation: bool
    """The value of "password" is a label here."""
    is_lock_file: bool
    """Names are packages here, and values are checksums."""

    @classmethod
    def of(cls, path: str) -> "Place":
        lowered = path.lower()
        names_tests = bool(_TEST.search(lowered) or _TEST_CLASS.search(path))
        # The workflow that runs the tests makes up passwords for its services, but a random key in it is a real one.
        is_workflow = lowered.startswith(".github/workflows/")
        return cls(
            is_code=bool(_CODE.search(lowered)),
            is_test=names_tests and not is_workflow,
            is_manual=bool(_MANUAL.search(lowered)) or (names_tests and is_workflow),
            is_translation=bool(_TRANSLATION.search(lowered)),
            is_lock_file=bool(_LOCK_FILE.search(lowered)),
        )
