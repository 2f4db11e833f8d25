"""The name under which the caller's branch was pushed, where that is not its own."""

from bot.tools.checkout import Checkout

# A branch's reflog also holds other branches' commits: where it began, and each fast-forward or reset.
_MADE_HERE = tuple(
    f"--grep-reflog={step}" for step in ("^commit", "^cherry-pick", "^revert", "^rebase", ": Merge made")
)


def other_name(checkout: Checkout) -> str | None:
    """The branch that it tracks does not tell: that is as often the one that it was cut from."""
    remote, tracked = checkout.push_remote, checkout.tracked
    if checkout.repository.resolve(f"refs/remotes/{remote}/{checkout.branch}") == checkout.head:
        return None
    taken = _taken_names(checkout)
    ours = {checkout.head, *_reflog(checkout, "%H", *_MADE_HERE, f"refs/heads/{checkout.branch}")}
    entries = _reflog(checkout, "%H %gD", "--grep-reflog=^update by push$", f"--remotes={remote}")
    pushed_to = [
        selector.rpartition("@{")[0].removeprefix("refs/remotes/").removeprefix(f"{remote}/")
        for commit, _, selector in (entry.partition(" ") for entry in entries)
        if commit in ours
    ]
    if names := [name for name in pushed_to if name not in taken]:
        return tracked if tracked in names else names[0]
    # A one-branch clone records no push. A branch that it never fetches can be tracked only by `push -u`.
    is_unfetched = "*" not in checkout.settings.get(f"remote.{remote}.fetch", "*")
    if is_unfetched and tracked and tracked not in taken:
        return None if checkout.repository.resolve(f"refs/remotes/{remote}/{tracked}") else tracked
    return None


def _taken_names(checkout: Checkout) -> set[str]:
    """Each local branch's, this one's too, and the remote's default."""
    form = "--format=%(if)%(symref)%(then)%(symref:lstrip=3)%(else)%(refname:lstrip=2)%(end)"
    listing = checkout.repository.line("for-each-ref", form, "refs/heads", f"refs/remotes/{checkout.push_remote}/HEAD")
    return set(listing.split("\n"))


def _reflog(checkout: Checkout, form: str, *selection: str) -> list[str]:
    """Newest first."""
    options = ("--walk-reflogs", "--no-show-signature", f"--format={form}")
    return checkout.repository.line("log", *options, *selection, "--").splitlines()
