"""What a path says about how to read a file."""

import re
from dataclasses import dataclass

_CODE = re.compile(
    r"\.(?:py[iwx]?|[cm]?[jt]sx?|vue|svelte|go|java|kts?|scala|groovy|gradle|cs|fs|vb|c|h|cc|[ch]pp|cxx|mm?|rs|swift"
    r"|rb|php|p[lm]|lua|dart|exs?|erl|clj|hs|ml|r|jl|zig|sol|tf|hcl|sql|proto|graphql|s?css|map)$"
)
_SAMPLE = re.compile(
    r"(?:^|[/_.-])(?:tests?|testing|testdata|specs?|e2e|fixtures?|mocks?|snap(?:shots)?|cassettes|stories)(?:[/_.-]|$)"
    r"|(?:^|[/_.-])(?:examples?|samples?|demos?|docs?|documentation|tutorials?)(?:[/_.-]|$)"
    r"|\.(?:mdx?|markdown|rst|adoc)$"
)
_TEST_CLASS = re.compile(r"[a-z](?:Tests?|Spec|IT)(?:\.\w+$|/)")
_GENERATED = re.compile(r"(?:[.-]lock(?:\.json|\.ya?ml|\.hcl|file)?|(?:^|/)go\.(?:work\.)?sum|shrinkwrap\.json)$")
_TRANSLATION = re.compile(r"(?:^|/)(?:locales?|i18n|l10n|lang|translations?)/|\.(?:pot?|xliff|xlf|arb)$")


@dataclass(frozen=True)
class Place:
    is_code: bool
    """A value without quotes is an expression here."""
    is_sample: bool
    """Tests, examples and manuals, where most credentials are made up."""
    is_wording: bool
    """Translations and lock files, where "password" names a label or a package."""

    @classmethod
    def of(cls, path: str) -> "Place":
        lowered = path.lower()
        return cls(
            is_code=bool(_CODE.search(lowered)),
            is_sample=bool(_SAMPLE.search(lowered) or _TEST_CLASS.search(path)),
            is_wording=bool(_GENERATED.search(lowered) or _TRANSLATION.search(lowered)),
        )
