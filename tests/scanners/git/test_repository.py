import pytest

from scanners.git.change import UnrelatedHistoryError
from scanners.git.repository import GitError

LINES = "".join(f"line {number}\n" for number in range(40))


def test_a_change_lists_additions_deletions_and_each_rename_once(work_tree):
    work_tree.commit({"old name.txt": LINES, "gone.txt": "gone"})
    work_tree.branch()
    work_tree.commit({"old name.txt": None, "новое\tимя.txt": LINES, "gone.txt": None, "new.txt": "new"})
    listed = {(file.old and file.old.path, file.new and file.new.path) for file in work_tree.change().files}
    assert listed == {("old name.txt", "новое\tимя.txt"), ("gone.txt", None), (None, "new.txt")}


def test_a_change_holds_nothing_that_the_base_gained_meanwhile(work_tree):
    work_tree.branch()
    work_tree.commit({"mine.txt": "mine"}, "feat: mine\n\ncommit 123\n\nbody")
    work_tree.git("switch", "main")
    work_tree.commit({"theirs.txt": "theirs"})
    work_tree.git("switch", "feature")
    work_tree.git("merge", "--no-edit", "main")
    change = work_tree.change()
    assert [file.path for file in change.files] == ["mine.txt"]
    assert [len(commit.parents) for commit in change.commits] == [1, 2]
    assert change.commits[0].message == "feat: mine\n\ncommit 123\n\nbody"


def test_a_patch_keeps_its_id_through_a_rebase_and_loses_it_to_a_space(work_tree):
    work_tree.commit({"a.txt": LINES})
    work_tree.branch()
    work_tree.commit({"a.txt": LINES + "mine\n"})
    before = work_tree.change().patch_id
    work_tree.git("switch", "main")
    work_tree.commit({"a.txt": "theirs\n" + LINES})
    work_tree.git("rebase", "main", "feature")
    assert work_tree.change().patch_id == before
    work_tree.commit({"a.txt": "theirs\n" + LINES + " mine\n"})
    assert work_tree.change().patch_id != before


def test_unrelated_histories_are_named(work_tree):
    work_tree.git("switch", "--orphan", "other")
    work_tree.commit({"a.txt": "a"})
    with pytest.raises(UnrelatedHistoryError, match="shares no history"):
        work_tree.change()


def test_a_link_is_followed_inside_the_repository_and_never_out_of_it(work_tree, tmp_path):
    (tmp_path / "outside").write_text("outside")
    (work_tree.path / "out").symlink_to(tmp_path / "outside")
    (work_tree.path / "in").symlink_to("target")
    first, second = work_tree.commit({"target": "one"}), work_tree.commit({"target": "two"})
    repository = work_tree.repository
    assert [repository.read(first, path) for path in ("in", "out", "absent")] == [b"one", None, None]
    assert [repository.differs(first, second, path) for path in ("in", "README.md", "absent")] == [True, False, False]
    assert repository.differs(f"{first}^", first, "target")


def test_a_lost_object_is_an_error_rather_than_an_absent_file(work_tree):
    (blob,) = work_tree.repository.tree("HEAD")
    (work_tree.path / ".git/objects" / blob.oid[:2] / blob.oid[2:]).unlink()
    with pytest.raises(GitError):
        work_tree.repository.read("HEAD", blob.path)
    with pytest.raises(GitError):
        list(work_tree.repository.blobs([blob.oid]))
