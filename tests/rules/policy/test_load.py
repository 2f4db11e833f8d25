import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.policy.edits import edit_findings
from rules.policy.load import InvalidPolicyError, load_policy
from rules.policy.model import Policy
from rules.verdict import Gate

TEXT = "preset: strict\ncorrections: 5\nformat:\n  title: {scopes: [корзина]}\n"


@pytest.mark.parametrize("text", [None, b"", b"# nothing yet\n", b"---\n", b"format:\nqa:\ncorrections:\n"])
def test_no_settings_give_the_defaults(text):
    assert load_policy(text) == Policy()


@pytest.mark.parametrize(
    "saved",
    [TEXT.encode("utf-8-sig"), TEXT.encode("utf-16"), TEXT.replace("\n", "\r\n"), TEXT.replace("\n", "  \n")],
)
def test_how_the_file_was_saved_makes_no_difference(saved):
    assert load_policy(saved).digest == load_policy(TEXT).digest != Policy().digest


def test_a_stated_key_overrides_the_preset_and_leaves_the_rest_of_it():
    policy, preset = load_policy(TEXT), load_policy("preset: strict")
    assert policy.format.title.scopes == ("корзина",)
    assert policy.format.body == preset.format.body != Policy().format.body


@pytest.mark.parametrize("gate", Gate)
@pytest.mark.parametrize("word", ["off", "'off'", "false", "Off", "{enabled: false}"])
def test_any_gate_can_be_off(gate, word):
    policy = load_policy(f"preset: strict\n{gate}: {word}")
    assert [each for each in Gate if not policy.is_on(each)] == [gate]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("preset: strict\ncorections: 3", "line 2: `corections` is not a key. Did you mean `corrections`?"),
        ("qa:\n  junit: a.xml\n  comand: make", "line 3: `qa.comand` is not a key. Did you mean `qa.command`?"),
        ("headings: [What]", "Did you mean `format.body.headings`?"),
        ("Preset: strict", "Did you mean `preset`?"),
        ("agents:\n  - author: a\n  - author: b\n    lable: c", "line 4: `agents.1.lable` is not a key"),
        ("\ncorrections: many", "line 2: `corrections`: Input should be a valid integer"),
        ("preset: loose", "'conventional', 'strict' or 'strict-ru'"),
        ("qa: off\nformat: off\nqa: on", "line 3: this is not valid YAML: `qa` is set twice"),
        ("gates: [unclosed", "line 1: this is not valid YAML"),
        ("preset:\xa0strict\nqa: off".encode(), "no-break space"),
        ("- a list", "expected keys and values"),
        ("bots: one", "expected a list"),
        ("# é".encode("cp1252") + b"\nqa: off", "Save it as UTF-8"),
        ('a: "\\U99999999"', "not valid YAML"),
        ("preset: 0x" + "f" * 5000, "`preset`"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30)),
            "over 50,000 values",
        ),
        ("[" * 5000, "not valid YAML"),
        ("#" * 300_000, "over 256 KB"),
        ("a: !!python/object/apply:os.getcwd []", "not valid YAML"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_invalid_policy_says_where_and_why(text, said):
    with pytest.raises(InvalidPolicyError) as raised:
        load_policy(text)
    assert said in str(raised.value)


WORDS = ["qa", "format", "preset", "agents", "title", "strict", "off", "1", "~", ": ", "\n", "  ", "- ", "[", "]", "{"]


@given(st.lists(st.sampled_from([*WORDS, "}", "&a ", "*a", "? ", "<<", "2027-13-01", "!!int ", "!!set "]), max_size=12))
def test_any_text_is_a_policy_or_a_clear_error(words):
    try:
        assert load_policy("".join(words)).digest
    except InvalidPolicyError as error:
        assert str(error).startswith(".github/prgate.yml, line ")


def test_the_limit_applies_to_listed_authors_and_never_to_named_bots():
    policy = load_policy("corrections: 2\ncorrections_for: ['@Copilot', 'dependabot[bot]']")
    assert [policy.corrections_allowed(login) for login in ("copilot", "someone", "dependabot[bot]")] == [2, None, None]


def test_a_waiver_for_one_edit_to_the_policy_covers_no_other():
    (first,), (second,), (deleted,) = edit_findings(b"qa: off"), edit_findings(b"secops: off"), edit_findings(None)
    assert len({first.id, second.id, deleted.id}) == 3
    assert {first.severity, deleted.severity} == {"signoff"}


def test_an_edit_that_breaks_the_policy_blocks_at_its_line():
    assert [(each.severity, each.line) for each in edit_findings(b"\npreset: no")] == [("signoff", None), ("block", 2)]
