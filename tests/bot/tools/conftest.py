import pytest

from tests.clones import Clone

TOKEN_SETTINGS = (
    "GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_HOST", "GITHUB_SERVER_URL",
)  # fmt: skip


@pytest.fixture(autouse=True)
def program(tmp_path, monkeypatch):
    """Puts a shell script first on PATH. `gh` and `ssh` start as ones that fail, so no test meets the user's own."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder), prepend=":")
    for name in TOKEN_SETTINGS:
        monkeypatch.delenv(name, raising=False)

    def write(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    write("gh", "exit 1")
    write("ssh", "exit 1")
    return write


@pytest.fixture
def clone(github, tmp_path, monkeypatch):
    """Its policy is the `strict` preset."""
    hosted = github.create_repository("acme/shop", {".github/prgate.yml": "preset: strict\n"})
    hosted.create_label("Bug")
    token = github.token()
    monkeypatch.setenv("PRGATE_GITHUB_API_URL", github.api_url)
    monkeypatch.setenv("GH_TOKEN", token)
    return Clone(tmp_path / "clone", hosted, token)
