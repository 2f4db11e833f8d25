import shutil

import pytest

from bot.tools.branch import Branch
from bot.tools.checkout import Checkout
from bot.tools.create_pr import create_pr
from bot.tools.status import status

TITLE = "fix(cart): keep coupons"
BODY = "## What\nKeeps them.\n\n## Why\nThey were lost."


def name_on_github(clone):
    return Branch(Checkout.around(clone.path)).name


@pytest.mark.parametrize(("options", "fetched"), [((), "*"), (("-u",), "*"), (("-u",), "main")])
def test_a_branch_that_was_pushed_under_another_name_is_found_there(clone, options, fetched):
    clone.git("remote", "set-branches", "origin", fetched)
    clone.git("push", "-q", *options, "origin", "HEAD:fix/coupons")
    assert not create_pr(clone.path, TITLE, BODY).failed
    assert [pull.branch for pull in clone.hosted.pulls] == ["fix/coupons"]
    assert status(clone.path).details["next_action"] == "wait"
    clone.commit({"more.py": ""})
    assert "Run `git push -u origin coupons:fix/coupons`" in status(clone.path).text


def test_a_branch_that_was_renamed_after_its_push_keeps_its_pull_request(clone):
    clone.push()
    clone.git("branch", "-m", "vouchers")
    assert name_on_github(clone) == "coupons"


@pytest.mark.parametrize("fetched", ["*", "main"])
def test_the_branch_that_it_was_cut_from_is_not_taken_for_it(clone, fetched):
    clone.git("remote", "set-branches", "origin", fetched)
    clone.git("branch", "-D", "main")
    assert name_on_github(clone) == "coupons"


def test_a_branch_that_is_stacked_on_a_pushed_one_has_its_own_name(clone):
    clone.git("push", "-q", "origin", "HEAD:fix/coupons")
    clone.git("switch", "-q", "-c", "totals", "origin/fix/coupons")
    clone.commit({"more.py": ""})
    assert name_on_github(clone) == "totals"


def test_a_branch_that_only_caught_up_with_a_pushed_one_has_its_own_name(clone):
    clone.git("push", "-q", "origin", "HEAD:develop")
    clone.git("switch", "-q", "-c", "totals", "origin/main")
    clone.git("merge", "-q", "origin/develop")
    clone.commit({"more.py": ""})
    assert name_on_github(clone) == "totals"


def test_a_clone_that_keeps_no_reflog_uses_the_branchs_own_name(clone):
    shutil.rmtree(clone.path / ".git/logs")
    assert name_on_github(clone) == "coupons"


def test_a_push_to_the_default_branch_is_not_asked_for_again(clone):
    clone.git("branch", "-D", "main")
    clone.git("remote", "set-head", "origin", "main")
    clone.git("push", "-q", "origin", "HEAD:main")
    assert name_on_github(clone) == "coupons"


def test_a_push_to_a_staging_branch_does_not_part_a_branch_from_its_pull_request(clone):
    clone.push()
    clone.hosted.open_pull("coupons", TITLE)
    clone.commit({"more.py": ""})
    clone.git("push", "-q", "origin", "HEAD:staging")
    assert name_on_github(clone) == "coupons"


def test_a_branch_that_is_up_to_date_under_its_own_name_keeps_that(clone):
    clone.push()
    clone.git("push", "-q", "origin", "HEAD:staging")
    assert name_on_github(clone) == "coupons"
