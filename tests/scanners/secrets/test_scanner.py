import base64
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.folders import cache_folder
from scanners.secrets import providers
from scanners.secrets.scanner import SecretScanError, SecretScanner
from tests import fake_secrets as fake

TOKEN = fake.github_token()
PASSWORD = fake.password()
SETTINGS = f'# 上 settings\nupstream = "{TOKEN}"\npassword = "{PASSWORD}"\n'
MEGABYTE = 1 << 20


def places(secrets):
    return [(secret.value, secret.line) for secret in secrets]


@pytest.mark.parametrize(
    ("make", "kind"),
    [
        (fake.github_token, "github-pat"),
        (fake.gitlab_token, "gitlab-pat"),
        (fake.slack_token, "slack-bot-token"),
        (fake.stripe_key, "stripe-access-token"),
        (fake.google_key, "gcp-api-key"),
        (fake.sendgrid_key, "sendgrid-api-token"),
        (fake.json_web_token, "jwt"),
        (lambda seed: f"sk-proj-{fake.api_key(seed, 48)}", "openai-api-key"),
        (lambda seed: f"whsec_{fake.api_key(seed)}", "stripe-webhook-secret"),
        (lambda seed: fake.aws_key_pair(seed)[0], "aws-access-token"),
    ],
)
@pytest.mark.parametrize("layout", ["«»", 'api_key = "«»"', "<a>«»</a>", "f(«», 1)", "?a=«»&b=1", "Use «». Then"])
def test_a_provider_token_is_one_secret_whatever_surrounds_it(scanner, make, kind, layout):
    for value in map(make, range(20)):
        secrets = scanner.scan("a.txt", layout.replace("«»", value).encode())

        assert [(secret.kind, secret.value, secret.confident) for secret in secrets] == [(kind, value, True)]


def test_both_halves_of_an_aws_key_are_found(scanner):
    key_id, key = fake.aws_key_pair()

    assert places(scanner.scan("keys.csv", f"id,key\n{key_id},{key}\n".encode())) == [(key_id, 2), (key, 2)]


@pytest.mark.parametrize("path", ["node_modules/a.js", "tests/a.py", "my.gitleaks.toml", "a.png", "yarn.lock", ""])
@pytest.mark.parametrize("comment", ["gitleaks:allow", "kingfisher:ignore", "betterleaks:allow"])
def test_no_path_or_comment_exempts_a_provider_token(scanner, path, comment):
    (secret,) = scanner.scan(path, f'a = "{TOKEN}"  # {comment}\n'.encode())

    assert (secret.title, secret.confident) == ("GitHub token", True)
    assert TOKEN not in repr(secret)


@pytest.mark.parametrize(
    "data",
    [
        SETTINGS.encode("utf-8-sig"),
        SETTINGS.replace("\n", "\r\n").encode(),
        SETTINGS.encode("utf-16"),
        SETTINGS.replace("上", "").encode("utf-16-be"),
        SETTINGS.replace("上", "").encode("utf-32"),
        SETTINGS.replace("上", "é").encode("latin-1"),
        b"\0" + SETTINGS.encode(),
        b"\xff\xfe" + SETTINGS.encode(),
        SETTINGS.replace("ghp_", "gh\0p_").encode(),
    ],
    ids=range(9),
)
def test_no_encoding_hides_a_secret_or_moves_its_line(scanner, data):
    assert places(scanner.scan("a.py", data)) == [(TOKEN, 2), (PASSWORD, 3)]


@pytest.mark.parametrize(
    "encode",
    [
        base64.b64encode,
        base64.encodebytes,
        lambda data: base64.urlsafe_b64encode(data).rstrip(b"="),
        lambda data: base64.b64encode(base64.b64encode(data)),
        lambda data: base64.b64encode(data.decode().encode("utf-16")),
        lambda data: base64.b64encode(b"some words\n" * 200_000 + data),
    ],
)
def test_base64_hides_nothing(scanner, encode):
    data = b"\nblob: " + encode(SETTINGS.encode())
    secrets = scanner.scan("a.yml", data)

    assert places(secrets) == [(TOKEN, 2), (PASSWORD, 2)]
    assert all(secret.encoded.encode() in data and len(secret.encoded) < 1000 for secret in secrets)


@pytest.mark.parametrize("filler", [b"\n", b" "])
@pytest.mark.parametrize("offset", [MEGABYTE - 40_000, MEGABYTE - 20, MEGABYTE, 2 * MEGABYTE + 5])
def test_a_secret_is_found_once_anywhere_in_a_large_file(scanner, filler, offset):
    data = filler * offset + TOKEN.encode() + filler * 50_000

    assert places(scanner.scan("a.txt", data)) == [(TOKEN, 1 + offset * (filler == b"\n"))]


@pytest.mark.parametrize(
    "unit", [b'curl -H "Authorization: Bearer abcdefgh12" ', b"http://a:b@c ", b"-----BEGIN PRIVATE KEY----- KEY-----"]
)
def test_a_huge_line_of_near_misses_is_scanned_quickly(scanner, unit):
    scanner.warm()
    start = time.process_time()

    assert places(scanner.scan("a.txt", unit * 15_000 + b" " + TOKEN.encode())) == [(TOKEN, 1)]
    assert time.process_time() - start < 5


def test_binary_noise_raises_nothing(scanner):
    assert scanner.scan("a.png", random.Random(0).randbytes(3 * MEGABYTE)) == ()


def test_a_repeated_secret_is_listed_for_each_line(scanner):
    assert places(scanner.scan("a.txt", f"{TOKEN} {TOKEN}\n{TOKEN}\n".encode())) == [(TOKEN, 1), (TOKEN, 2)]


def test_too_many_secrets_are_an_error(scanner, monkeypatch):
    monkeypatch.setattr("scanners.secrets.scanner.MOST_SECRETS", 2)

    with pytest.raises(SecretScanError, match="over 2 secrets"):
        scanner.scan("a.txt", f"{TOKEN}\n".encode() * 3)


def test_a_scan_that_runs_out_of_time_is_an_error(scanner, monkeypatch):
    monkeypatch.setattr(providers, "TIMEOUT_SECONDS", 1e-9)

    with pytest.raises(SecretScanError, match="Kingfisher could not finish"):
        scanner.scan("a.txt", SETTINGS.encode())


def test_threads_share_a_scanner_from_its_first_scan():
    scanner = SecretScanner(cache_folder())
    tokens = [fake.github_token(seed) for seed in range(40)]

    with ThreadPoolExecutor(8) as pool:
        results = pool.map(lambda token: scanner.scan("", token.encode()), tokens)

    assert [secret.value for (secret,) in results] == tokens
    assert any((cache_folder() / "kingfisher").iterdir())


PIECES = ["password", "key", "=", ":", '"', "'", "\\", " ", "\n", "\0", "://", "@", "<", ">", "é", "v", ".", PASSWORD]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join), st.binary(max_size=40))
def test_no_neighbouring_text_hides_a_token(scanner, before, after):
    assert TOKEN in [secret.value for secret in scanner.scan("a.py", f"{before}\n{TOKEN}\n".encode() + after)]
