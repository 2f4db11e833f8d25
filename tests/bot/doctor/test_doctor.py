import os
import socket

import pytest

from bot.demo.github.apps import DEFAULT_PERMISSIONS, EVENT_PERMISSIONS
from bot.doctor import credentials, database, deliveries, installations, permissions, sandbox, scanners
from bot.doctor.diagnosis import Level
from bot.doctor.working_app import working_app
from bot.settings import Settings
from bot.store.database import Database, database_url


def server_environment(app, folder):
    (folder / "app.pem").touch(mode=0o600)
    (folder / "app.pem").write_text(app.private_key)
    return {
        "PRGATE_APP_ID": str(app.id),
        "PRGATE_PRIVATE_KEY_FILE": str(folder / "app.pem"),
        "PRGATE_WEBHOOK_SECRET": app.webhook_secret,
        "PRGATE_GITHUB_URL": app.github.url,
    }


@pytest.fixture
def settings_for(tmp_path):
    def make(app, **changes):
        given = {
            name.removeprefix("PRGATE_").lower(): value for name, value in server_environment(app, tmp_path).items()
        }
        return Settings(**given | {"data_dir": tmp_path / "data"} | changes)

    return make


@pytest.fixture
def closed_port():
    """Bound and not listening, so that nothing else can answer there."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def of_app(module, settings, level=Level.FAULT):
    return said(module.check(settings, working_app(settings)), level)


def said(diagnoses, level=Level.FAULT):
    return "\n".join(f"{each.seen} {each.cure}" for each in diagnoses if each.level is level)


@pytest.mark.needs("bwrap")
def test_a_sound_server_has_no_fault_and_is_left_as_it_was(github, prgate, tmp_path):
    app = github.create_app(events=EVENT_PERMISSIONS)
    settings = {"PRGATE_DATA_DIR": str(tmp_path / "data"), "PRGATE_EXTERNAL_SCANNERS": "false"}
    done = prgate("doctor", env=server_environment(app, tmp_path) | settings)
    assert done.returncode == 0, done.stdout + done.stderr
    passed = {line.split()[1] for line in done.stdout.splitlines() if line.startswith("ok")}
    assert passed == {"credentials", "permissions", "installations", "database", "sandbox", "scanners"}
    assert app.webhook_secret not in done.stdout
    assert not (tmp_path / "data").exists()


def test_with_no_credentials_it_fails_names_the_cure_and_checks_the_rest(prgate, tmp_path):
    done = prgate("doctor", env={"PRGATE_DATA_DIR": str(tmp_path), "PRGATE_EXTERNAL_SCANNERS": "false"})
    assert done.returncode == 1
    assert "Cure: Run `prgate serve`" in done.stdout
    assert "ruff" in done.stdout


def test_keys_that_do_not_work_are_told_apart(github, settings_for, closed_port):
    app = github.create_app()
    assert "belong together" in working_app(settings_for(app, app_id=app.id + 1)).cure
    assert "network" in working_app(settings_for(app, github_api_url=f"http://127.0.0.1:{closed_port}")).cure
    settings = settings_for(app)
    settings.private_key_file.chmod(0o644)
    assert "chmod 600" in of_app(credentials, settings, Level.WARNING)
    settings.private_key_file.write_text("not a key")
    assert "no RSA private key" in working_app(settings).seen


def test_a_missing_permission_and_a_missing_event_are_named(github, settings_for):
    app = github.create_app(permissions=DEFAULT_PERMISSIONS | {"pull_requests": "read"})
    faults = of_app(permissions, settings_for(app))
    assert "`pull_requests: write`" in faults
    assert "does not hear of push." in faults


def test_each_installation_is_examined(github, settings_for):
    app = github.create_app(permissions={"checks": "write"}, public=True, install=False)
    assert "/installations/new" in of_app(installations, settings_for(app))
    ours, _ = app.install("acme"), app.install(github.organization("other").login)
    assert not of_app(installations, settings_for(app))
    assert "PRGATE_ACCOUNTS" in of_app(installations, settings_for(app), Level.WARNING)
    assert not of_app(installations, settings_for(app, accounts="Other"), Level.WARNING)
    app.permissions["contents"] = "read"
    assert "acme has not accepted `contents: read`" in of_app(installations, settings_for(app))
    ours.suspend()
    assert "not at work" in of_app(installations, settings_for(app))


def test_the_latest_delivery_decides_and_its_status_picks_the_cure(github, settings_for, closed_port):
    app = github.create_app(f"http://127.0.0.1:{closed_port}/webhook")
    github.deliveries.send(app, "ping", {})
    github.deliveries.wait()
    assert "GitHub can reach" in of_app(deliveries, settings_for(app))
    github.deliveries.sent[-1].status_code = 401
    assert "PRGATE_WEBHOOK_SECRET the same" in of_app(deliveries, settings_for(app))
    github.deliveries.sent[-1].status_code = 202
    assert not of_app(deliveries, settings_for(app))
    assert "the latest was accepted" in of_app(deliveries, settings_for(app), Level.WARNING)


def test_no_webhook_secret_is_a_fault_only_where_there_is_a_public_url(github, settings_for):
    app = github.create_app()
    assert not of_app(deliveries, settings_for(app, webhook_secret=None))
    assert of_app(deliveries, settings_for(app, webhook_secret=None, public_url="https://gate.test"))


def test_a_database_is_sound_before_and_after_it_is_set_up(new_database, tmp_path):
    settings = Settings(data_dir=tmp_path, database_url=new_database().get("PRGATE_DATABASE_URL"))
    assert "`prgate serve`" in said(database.check(settings), Level.OK)
    Database(database_url(settings)).migrate()
    assert "can be written" in said(database.check(settings), Level.OK)


def test_a_store_that_cannot_be_used_is_a_fault_that_shows_no_password(tmp_path, closed_port):
    (tmp_path / "prgate.db").write_text("not a database" * 100)
    assert "not a database" in said(database.check(Settings(data_dir=tmp_path)))
    assert "PRGATE_DATA_DIR" in said(database.check(Settings(data_dir=tmp_path / "prgate.db")))
    password = os.urandom(8).hex()
    url = f"postgresql://u:{password}@127.0.0.1:{closed_port}/x"
    fault = said(database.check(Settings(data_dir=tmp_path, database_url=url)))
    assert "PRGATE_DATABASE_URL" in fault and password not in fault


def test_missing_programs_and_rules_are_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    settings = Settings(data_dir=tmp_path, semgrep_rules=str(tmp_path / "none.yml"))
    assert "bubblewrap" in said(sandbox.check(settings))
    found = list(scanners.check(settings))
    assert "Install git" in said(found) and "PRGATE_SEMGREP_RULES" in said(found)
    assert "gitleaks is not installed" in said(found, Level.WARNING)
