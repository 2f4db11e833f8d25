import re

import pytest

from bot.cli.exit_status import WrongUsageError
from bot.cli.server_settings import read_settings
from bot.credentials import Credentials, credentials_file, load_credentials, save_credentials
from bot.settings import Settings
from tests.conftest import ROOT


@pytest.mark.parametrize(
    ("web", "api"),
    [
        ("https://github.com/", "https://api.github.com"),
        (" https://git.example.com/ ", "https://git.example.com/api/v3"),
        ("https://acme.ghe.com", "https://api.acme.ghe.com"),
    ],
)
def test_the_api_is_found_from_the_web_address(monkeypatch, web, api):
    monkeypatch.setenv("PRGATE_GITHUB_URL", web)
    assert read_settings().api_url == api


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("PRGATE_APP_ID", "twelve", "PRGATE_APP_ID: Input should be a valid integer"),
        ("PRGATE_APP_ID", "12", "set both PRGATE_APP_ID and PRGATE_PRIVATE_KEY_FILE"),
        ("PRGATE_PRIVATE_KEY_FILE", "absent.pem", "PRGATE_PRIVATE_KEY_FILE: Path does not point to a file"),
        ("PRGATE_GITHUB_URL", "github.example.com", "starts with https://"),
        ("PRGATE_NOTIFY_URL", "https://example.com", "PRGATE_NOTIFY_SECRET"),
        ("PRGATE_SANDBOX_SETUP_ENV", "A=1 B", "expected NAME=value"),
        ("PRGATE_DEMO_WITHOUT_SANDBOX", "true", "only against the demo's stand-in"),
    ],
)
def test_a_wrong_setting_is_named(monkeypatch, name, value, said):
    monkeypatch.setenv(name, value)
    with pytest.raises(WrongUsageError, match=said):
        read_settings()


@pytest.mark.parametrize("url", ["u:hunter22@host", "postgresql://u:hunter22/x", "mysql://u:hunter22@host/x"])
def test_a_wrong_database_address_is_named_and_not_quoted(monkeypatch, url):
    monkeypatch.setenv("PRGATE_DATABASE_URL", url)
    with pytest.raises(WrongUsageError, match="PRGATE_DATABASE_URL: expected postgresql") as raised:
        read_settings()
    assert "hunter22" not in str(raised.value)


def test_a_variable_goes_before_the_saved_keys(tmp_path):
    settings = Settings(data_dir=tmp_path, webhook_secret="newer")
    save_credentials(settings, Credentials(1, "key", "older", "client", "its secret"))
    assert load_credentials(settings) == Credentials(1, "key", "newer", "client", "its secret")


def test_the_sandbox_never_shows_the_data_folder_or_the_key(tmp_path):
    (tmp_path / "key.pem").touch()
    settings = Settings(app_id=1, private_key_file=tmp_path / "key.pem", data_dir=tmp_path / "data")
    assert settings.sandbox.hidden == (tmp_path / "data", tmp_path / "key.pem")


def test_saved_keys_are_for_the_owner_alone_and_are_never_replaced(tmp_path):
    settings = Settings(data_dir=tmp_path)
    save_credentials(settings, Credentials(1, "first"))
    with pytest.raises(FileExistsError):
        save_credentials(settings, Credentials(2, "second"))
    assert load_credentials(settings) == Credentials(1, "first")
    assert credentials_file(settings).stat().st_mode & 0o777 == 0o600


def test_every_setting_is_documented():
    documented = set(re.findall(r"`PRGATE_([A-Z_]+)`", (ROOT / "docs/settings.md").read_text()))
    assert {name.upper() for name in Settings.model_fields} <= documented
