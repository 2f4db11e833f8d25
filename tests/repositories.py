"""Real git repositories for tests."""

import os
import subprocess

from scanners.git.change import Change
from scanners.git.repository import Repository

GIT_ENVIRONMENT = {
    "GIT_AUTHOR_NAME": "author",
    "GIT_AUTHOR_EMAIL": "author@example.invalid",
    "GIT_COMMITTER_NAME": "author",
    "GIT_COMMITTER_EMAIL": "author@example.invalid",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}


class WorkTree:
    """A repository whose `main` has one commit."""

    def __init__(self, path):
        self.path = path
        self.repository = Repository(path)
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")
        self.commit({"README.md": "# shop\n"}, "chore: start")

    def git(self, *arguments):
        done = subprocess.run(
            ["git", *arguments], cwd=self.path, env=os.environ | GIT_ENVIRONMENT, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """`files` maps a path to its text or bytes, or to None to delete it."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files, message="feat: change something"):
        self.write(files)
        self.git("add", "--all", "--force")
        self.git("commit", "-q", "--allow-empty", "--cleanup=verbatim", "-m", message)
        return self.git("rev-parse", "HEAD")

    def branch(self, name="feature"):
        self.git("switch", "-q", "-c", name)

    def change(self, base="main", head="HEAD"):
        return Change.between(self.repository, self.git("rev-parse", base), self.git("rev-parse", head))
