import pytest

from rules.secops.allowlist import Allowlist
from rules.secops.secret import Secret
from tests import fake_secrets as fake

VALUE = "Demo" + fake.password()
COMMIT = "ab" * 20


def allows(toml="", ignore="", kind="password", commit=COMMIT):
    return Allowlist.parse(toml.encode(), ignore.encode()).allows(
        Secret(kind, "Password", VALUE, 7, "prgate"),
        path="seed/users.py",
        line_text=f'make(seed_password="{VALUE}")  # public',
        commit=commit,
    )


@pytest.mark.parametrize("table", ["[allowlist]", "[[allowlists]]"])
@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ("paths = ['^seed/']", True),
        ("paths = '^seed/'", True),
        ("paths = ['^users']", False),
        ("regexes = ['^Demo']", True),
        ("regexes = ['# public']", False),
        ("regexes = ['# public']\nregexTarget = 'line'", True),
        ("regexes = ['^seed_password=']\nregexTarget = 'match'", True),
        ("regexes = ['# public']\nregexTarget = 'match'", False),
        ("StopWords = ['DEMO']", True),
        ("stopwords = ['seed', '']", False),
        (f"commits = ['{COMMIT.upper()}']", True),
        (f"commits = ['{'c' * 40}']", False),
        ("paths = ['^seed/']\nregexes = ['^Other']", True),
        ("paths = ['^seed/']\nregexes = ['^Other']\ncondition = 'AND'", False),
        ("paths = ['^seed/']\nregexes = ['^Demo']\ncondition = 'AND'", True),
        ("condition = 'AND'", False),
        ("paths = ['^seed/']\ntargetRules = ['generic-api-key']", True),
        ("paths = ['^seed/']\ntargetRules = ['github-pat']", False),
    ],
)
def test_an_allowlist_applies_as_in_gitleaks(table, entries, expected):
    assert allows(f"{table}\n{entries}") is expected


@pytest.mark.parametrize("table", ["[rules.allowlist]", "[[rules.allowlists]]"])
def test_the_allowlist_of_a_rule_covers_only_what_that_rule_looks_for(table):
    toml = f"[[rules]]\nid = 'generic-api-key'\n{table}\npaths = ['^seed/']"

    assert allows(toml)
    assert not allows(toml, kind="github-pat")


@pytest.mark.parametrize(
    ("rule", "kind", "expected"),
    [
        ("github-pat", "github-pat", True),
        ("github-oauth", "github-pat", False),
        ("generic-api-key", "password", True),
        ("generic-api-key", "github-pat", False),
        ("curl-auth-user", "password", False),
    ],
)
def test_a_disabled_rule_allows_its_own_kind(rule, kind, expected):
    assert allows(f"[extend]\nuseDefault = true\ndisabledRules = ['{rule}']", kind=kind) is expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("seed/users.py:generic-api-key:7", True),
        ("\ufeff  seed\\users.py:generic-api-key:7 \r\n", True),
        (f"{COMMIT}:seed/users.py:generic-api-key:7", True),
        (f"{'c' * 40}:seed/users.py:generic-api-key:7", False),
        ("seed/users.py:generic-api-key:8", False),
        ("seed/users.py:github-pat:7", False),
        ("# seed/users.py:generic-api-key:7", False),
    ],
)
def test_a_fingerprint_allows_one_place(line, expected):
    assert allows(ignore=line) is expected


def test_no_path_pattern_covers_prose():
    allowlist = Allowlist.parse(b"[allowlist]\npaths = ['.*']", None)

    assert not allowlist.allows(Secret("password", "Password", VALUE, 1, "prgate"), path="", line_text="", commit=None)


def test_settings_saved_on_windows_are_read():
    assert allows("\ufeff[allowlist]\r\npaths = ['^seed/']\r\n", commit=None)


def test_without_settings_nothing_is_allowed():
    assert Allowlist.parse(None, None) == Allowlist()
    assert not allows()


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        (b"[allowlist", "not valid TOML"),
        (f"[allowlist]\nregexes = ['({VALUE}']".encode(), r"regexes\.0: not a regular expression \(missing \)\)"),
        (b"[allowlist]\ncondition = 'xor'", "condition"),
        (b"[allowlist]\npaths = [1]", "paths"),
        (b"allowlist = 3", "allowlist"),
        ("[allowlist]".encode("utf-16"), "not UTF-8"),
    ],
)
def test_an_invalid_file_names_the_cause(toml, cause):
    with pytest.raises(ValueError, match=rf"\.gitleaks\.toml.*{cause}") as error:
        Allowlist.parse(toml, None)

    assert VALUE not in str(error.value)
