import pytest

from rules.format.gate import rules_in_force
from rules.policy.load import InvalidPolicyError, load_policy
from rules.policy.model import Policy


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ("{title: {language: fr}}", "`fr` is not `en`, `ru`, `any` or the name of a script"),
        ("{title: {language: Lu}}", "`Lu` is not"),
        ("{body: {language: Elvish}}", "`Elvish` is not"),
        ("{title: {types: []}}", "at least one type"),
        ("{title: {max_length: 0}}", "format.title.max_length"),
        ("{commits: some}", "'squash', 'all' or 'none'"),
        ("\n  body:\n    headings:\n      - ## What", "`#` opens a comment"),
    ],
)
def test_a_setting_that_cannot_work_is_refused_with_its_cause(section, cause):
    with pytest.raises(InvalidPolicyError, match=cause):
        load_policy(f"format: {section}")


def test_settings_are_read_as_people_type_them():
    policy = load_policy("format: {commits: off, title: {language: EN, scopes: [2024]}, body: {language: cyrillic}}")
    settings = policy.format
    assert (settings.commits, settings.title.language, settings.body.language) == ("none", "en", "Cyrillic")
    assert settings.title.scopes == ("2024",)


def test_a_key_overrides_only_its_own_part_of_a_preset():
    title = load_policy("preset: strict\nformat: {title: {scope_required: false}}").format.title
    assert (title.scope_required, title.max_description, len(title.types)) == (False, 72, 8)


@pytest.mark.parametrize(
    ("kind", "stated", "unstated"),
    [
        ("pr", ["1 to 72", "`## Что сделано`, `## Почему`", "prose is in Russian", "scope is required"], "single line"),
        ("issue", ["1 to 80", "`## Критерии приемки`"], "Почему"),
        ("commit", ["1 to 72", "single line", "in English", "`perf`"], "Russian"),
    ],
)
def test_the_rules_in_force_are_those_of_the_kind(kind, stated, unstated):
    sentences = " ".join(rules_in_force(kind, load_policy("preset: strict-ru")))
    assert all(part in sentences for part in stated) and unstated not in sentences
    assert rules_in_force(kind, load_policy("format: off")) == ()


def test_the_schema_describes_every_key_inherited_ones_too():
    definitions = Policy.model_json_schema()["$defs"]
    for section in ("FormatPolicy", "TitlePolicy", "BodyPolicy", "IssuesPolicy"):
        assert all(key.get("description") for key in definitions[section]["properties"].values())
