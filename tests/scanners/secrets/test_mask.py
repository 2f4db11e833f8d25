import base64
import html
import json
import subprocess
import sys
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.secops.secret import Secret
from tests import fake_secrets as fake

KEY = fake.api_key()


def known(*values):
    return [Secret("password", "Password", value, 1, "prgate") for value in values]


def parts_left(value, text, size=6):
    return [value[at : at + size] for at in range(len(value) - size + 1) if value[at : at + size] in text]


def test_what_is_found_is_masked_everywhere_in_the_text(scanner):
    text = f"push with {fake.github_token()}\napi_key={KEY}\nждём {KEY} again"

    assert scanner.mask(text) == "push with [masked]\napi_key=[masked]\nждём [masked] again"


@pytest.mark.parametrize("text", ["", "FAILED test_a.py::test_b - assert 1 == 2...", "пароль \udcff", "key=[masked]"])
def test_other_text_is_left_as_it_is(scanner, text):
    assert scanner.mask(text, known(KEY, "Ab3!xyz")) == text


@pytest.mark.parametrize("value", [KEY, "Zq7!wK", "q'\"<9\\&é Zx", "Gr\\n7&kq/ü+Wm2'x\"Pz9<Lr5"])
@pytest.mark.parametrize(
    "printed",
    [str, repr, json.dumps, html.escape, quote, lambda value: repr(value.encode())],
)
def test_a_known_secret_is_masked_however_it_is_escaped(scanner, value, printed):
    masked = scanner.mask(f"got {printed(value)} here", known(value))

    assert masked.removeprefix("got ").removesuffix(" here").strip("b'\"") == "[masked]"


def test_a_known_secret_is_masked_inside_base64(scanner):
    encoded = base64.b64encode(f"u:{KEY}".encode()).decode()

    assert scanner.mask(f"sent {encoded}", known(KEY)) == "sent [masked]"


def test_the_ends_of_an_abbreviated_secret_are_masked(scanner):
    assert scanner.mask(f"'a {KEY[:5]}...{KEY[-7:]} b'", known(KEY)) == "'a [masked]...[masked] b'"


def test_nothing_is_left_of_secrets_that_pytest_prints(scanner, tmp_path):
    values = [fake.github_token(), fake.password(), fake.private_key()]
    source = f"token, password, key = {values!r}\n" + "".join(
        f"def test_{number}():\n    assert {left} == {right}\n"
        for number, (left, right) in enumerate(
            [("token", "'x'"), ("{'dsn': 'at ' + password + ' on' * 20}", "{}"), ("key", "'x'"), ("[key]", "[]")]
        )
    )
    (tmp_path / "test_leak.py").write_text(source)
    command = [sys.executable, "-I", "-m", "pytest", "--disable-plugin-autoload", "-p", "no:cacheprovider"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    material = [*values[:2], *values[2].splitlines()[1:-1]]

    masked = scanner.mask(log, known(*values))

    assert "4 failed" in masked
    assert all(parts_left(value, log) for value in material[:3])
    assert [part for value in material for part in parts_left(value, masked)] == []


@given(st.text(), st.text(), st.integers(0, 20), st.integers(12, 32))
def test_no_long_part_of_a_known_secret_survives(scanner, before, after, start, length):
    part = KEY[start : start + length]

    assert not parts_left(part, scanner.mask(before + part + after, known(KEY)))
