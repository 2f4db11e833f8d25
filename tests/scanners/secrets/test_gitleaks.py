import base64
from urllib.parse import quote

import pytest

from rules.change import Blob
from scanners.blobs import ScanError
from scanners.sast import program
from scanners.secrets import gitleaks_rules
from scanners.secrets.gitleaks import gitleaks_installed, scan_with_gitleaks
from scanners.secrets.scanner import SecretScanError
from tests import fake_secrets as fake

TOKEN = fake.github_token()
LINE = f'\nupstream = "{TOKEN}"'.encode()
BLOB = Blob("a.py", "1")


def found(files, config=None):
    results = scan_with_gitleaks([(Blob(path, "1"), data) for path, data in files.items()], config)
    return {blob.path: [(s.kind, s.line, s.confident) for s in secrets] for blob, secrets in results.items()}


@pytest.mark.needs("gitleaks")
def test_nothing_in_the_change_hides_a_token(monkeypatch):
    monkeypatch.setenv("GITLEAKS_CONFIG_TOML", "[allowlist]\npaths = ['.*']")
    hiding = {
        "a.py": LINE + b"  # gitleaks:allow",
        "node_modules/a.js": LINE,
        "../my.gitleaks.toml": LINE,
        "a.pdf": b"%PDF-1.4" + LINE,
        "wide.txt": LINE.decode().encode("utf-16"),
    }
    settings = {".gitleaks.toml": b"[allowlist]\npaths = ['.*']", ".gitleaksignore": b"a.py:github-pat:2", "empty": b""}

    assert gitleaks_installed()
    assert found(hiding | settings) == {
        path: [("github-pat", 2, True)] * (path in hiding) for path in hiding | settings
    }


@pytest.mark.needs("gitleaks")
@pytest.mark.parametrize(("extend", "default"), [("[extend]\nuseDefault = true", [("github-pat", 2, True)]), ("", [])])
def test_the_rules_of_the_base_apply_to_their_paths(extend, default):
    config = f"{extend}\n[[rules]]\nid = 'shop'\nregex = '''shop\\-(\\d{{6}})'''\nsecretGroup = 1\npath = '^src/'\n"
    data = b"shop-481516" + LINE

    assert found({"src/a": data, "lib/a": data}, config.encode()) == {
        "src/a": [("shop", 1, True), *default],
        "lib/a": default,
    }


@pytest.mark.needs("gitleaks")
def test_settings_without_rules_leave_the_default_rules_on():
    config = b"[[rules]]\nid = 'jwt'\n[rules.allowlist]\npaths = ['docs']"

    assert found({"a.py": LINE}, config) == {"a.py": [("github-pat", 2, True)]}


@pytest.mark.needs("gitleaks")
def test_its_generic_rule_never_blocks():
    data = f'cache_key = "{fake.api_key()}"\n'.encode()

    assert found({"a.py": data, "yarn.lock": data}) == {"a.py": [("generic-api-key", 1, False)], "yarn.lock": []}


@pytest.mark.needs("gitleaks")
def test_keeping_its_generic_rule_from_files_loses_no_finding(monkeypatch):
    key = fake.api_key()
    line = f"auth: {key}"
    texts = [
        line,
        f"a=1 token={key}",
        f"token = {fake.api_key(2, 20)}",
        f"secret: {key[:9]}/{key[9:]}==",
        f"token = tok_test_{key}",
        base64.b64encode(line.encode()).decode(),
        line.encode().hex(),
        quote(line),
    ]
    files = {f"{number}.txt": text.encode() for number, text in enumerate(texts)}
    spared = found(files)
    monkeypatch.setattr(gitleaks_rules, "_may_hold_a_key", lambda file: True)

    assert spared == found(files) == {path: [("generic-api-key", 1, False)] for path in files}


@pytest.mark.needs("gitleaks")
@pytest.mark.parametrize("extend", ["[extend]\nuseDefault = true", ""])
def test_a_rule_with_only_a_path_reports_the_whole_file(extend):
    config = f"{extend}\n[[rules]]\nid = 'key-store'\npath = 'keystore$'\n".encode()

    assert found({"a.keystore": b"\xfe\xed", "a.txt": b"a"}, config) == {
        "a.keystore": [("key-store", 1, True)],
        "a.txt": [],
    }


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("echo 'out of luck' >&2; exit 2", "status 2. out of luck"),
        ("echo '[]' > report.json", "did not read 1 of the files, such as a.py"),
        ("echo '[{}]' > report.json", "no report"),
        ("true", "no report"),
        ("echo ${PRGATE_WEBHOOK_SECRET:-kept back} >&2; exit 2", "kept back"),
        ("exec /bin/sleep 30", "did not finish"),
    ],
)
def test_a_run_that_went_wrong_is_an_error(tmp_path, monkeypatch, script, message):
    stand_in = tmp_path / "gitleaks"
    stand_in.write_text(f"#!/bin/sh\n{script}\n")
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(program, "TIMEOUT_SECONDS", 2)
    monkeypatch.setenv("PRGATE_WEBHOOK_SECRET", "inherited")

    with pytest.raises(ScanError, match=message):
        scan_with_gitleaks([(BLOB, LINE)], None)


def test_a_missing_program_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))

    assert not gitleaks_installed()
    with pytest.raises(ScanError, match="could not run"):
        scan_with_gitleaks([(BLOB, LINE)], None)


@pytest.mark.parametrize(("config", "message"), [(b"[extend]\npath = 'team.toml'", r"team\.toml"), (b"[", "TOML")])
def test_rules_that_cannot_be_loaded_are_an_error(config, message):
    with pytest.raises(SecretScanError, match=message):
        scan_with_gitleaks([(BLOB, LINE)], config)
