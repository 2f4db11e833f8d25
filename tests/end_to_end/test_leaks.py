import base64
import os

import pytest
import requests
import sqlalchemy as sa

from bot.demo import shop
from tests import fake_secrets
from tests.pulls import open_pull, result


def everything_stored(server):
    with server.database.engine.connect() as connection:
        schemas = [None] if connection.dialect.name == "sqlite" else [None, "dbos"]
        tables = [sa.table(name, schema=s) for s in schemas for name in sa.inspect(connection).get_table_names(s)]
        rows = (row for each in tables for row in connection.execute(sa.select(sa.text("*")).select_from(each)))
        return "".join(repr(tuple(row)) for row in rows)


@pytest.mark.needs("bwrap")
def test_a_planted_secret_is_nowhere_even_when_a_failing_test_prints_it(server, repository_with):
    token, password, in_title = fake_secrets.github_token(7), fake_secrets.password(7), fake_secrets.github_token(8)
    files = {
        "config.py": f"TOKEN = {token!r}\nDB_PASSWORD = {password!r}\n",
        "test_config.py": (
            "import config\n\n\ndef test_login():\n    print('using', config.DB_PASSWORD)\n"
            "    assert config.TOKEN == 'other', f'{config.TOKEN} {config.DB_PASSWORD}'\n"
        ),
    }
    pull = open_pull(repository_with(shop.START), files, f"use {in_title}", shop.BODY)
    server.settle()
    pull.edit(title=shop.TITLE)
    server.settle()
    assert result(pull, "prgate / qa") == "failure"
    pull.push({"test_config.py": None})
    server.settle()
    pull.comment(
        f"/gate waive {server.ledger(pull).standing.current.verdict.findings[0].id} {token} {password} is fine",
        author="maintainer",
    )
    server.settle()

    page = f"{server.url}/{pull.repository.full_name}/pull/{pull.number}"
    pages = [requests.get(url) for url in (page, f"{page}.json")]
    assert all(each.ok and "test_login" in each.text for each in pages)
    places = {
        "database": everything_stored(server),
        "log": server.log,
        "sent to GitHub": repr([each.body for each in server.github.requests]),
        "pages": "".join(each.text for each in pages),
    }
    assert "using" in places["database"]
    assert [name for name, text in places.items() if any(each in text for each in (token, password, in_title))] == []


def test_an_installation_token_is_in_no_argument_file_or_log(deploy, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").write_text(
        f'#!/bin/sh\necho "$@" >> {tmp_path}/arguments\nPATH=${{PATH#*:}} exec git "$@"\n'
    )
    (tmp_path / "bin/git").chmod(0o755)
    server = deploy(PATH=f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    server.serve()
    pull = open_pull(server.github.create_repository("acme/shop", private=True))
    server.settle()
    assert result(pull) == "success"
    assert "fetch" in (tmp_path / "arguments").read_text()
    kept = b"".join(file.read_bytes() for file in [tmp_path / "arguments", *server.folder.rglob("*")] if file.is_file())
    for token in server.github.tokens:
        assert token.encode() not in kept
        assert base64.b64encode(f"x-access-token:{token}".encode()) not in kept
