from bot.tools.commit import commit
from bot.tools.create_pr import create_pr
from bot.tools.status import wait
from tests.clones import Clone


def test_an_agent_reads_its_rejection_corrects_it_and_is_approved(server, repository_with, tmp_path, monkeypatch):
    token = server.github.token()
    monkeypatch.setenv("PRGATE_GITHUB_API_URL", server.github.api_url)
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", token)
    clone = Clone(tmp_path / "clone", repository_with(), token)
    clone.commit({"load.py": "import os\nimport sys\n\nos.system(f'cat {sys.argv[1]}')\n"})
    clone.push()
    assert not create_pr(clone.path, "fix(cart): keep coupons", "").failed
    rejected = wait(clone.path, 60)
    assert (rejected.status, rejected.details["next_action"]) == (1, "correct"), rejected.text
    assert "load.py:4" in rejected.text

    clone.git("rm", "-q", "load.py")
    assert not commit(clone.path, "fix(cart): start no shell").failed
    assert wait(clone.path, 60).details["next_action"] == "push"
    clone.push()
    assert wait(clone.path, 60).status == 0
