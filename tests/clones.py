"""A developer's clone, for tests of the agent tools."""

from tests.repositories import WorkTree


class Clone(WorkTree):
    """A developer's clone of one of the stand-in's repositories, on a new branch with one commit."""

    def __init__(self, path, hosted, token):
        super().__init__(path)
        self.hosted = hosted
        self.git("remote", "add", "origin", hosted.clone_url.replace("://", f"://x-access-token:{token}@"))
        self.git("fetch", "-q", "origin")
        self.git("switch", "-q", "-c", "coupons", "origin/main")
        self.commit({"cart.py": "KEEP = True\n"}, "fix(cart): keep coupons")

    def push(self, remote="origin"):
        self.git("push", "-q", remote, "HEAD")
