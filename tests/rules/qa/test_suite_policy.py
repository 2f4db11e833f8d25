import pytest
from pydantic import ValidationError

from rules.qa.suite_policy import Suite, SuitesSection

RUN = {"command": "pytest", "junit": "report.xml"}


def test_the_flat_keys_are_one_suite():
    section = SuitesSection(**RUN, directory=".\\api\\", env={"CI": True, "PORT": 80})
    assert section.all_suites == (Suite(**RUN, directory="api", env={"CI": "true", "PORT": "80"}),)
    assert SuitesSection().all_suites == ()


def test_only_what_bears_on_a_run_changes_the_digest():
    assert Suite(**RUN).digest == Suite(**RUN, name="api", paths="api").digest != Suite(**RUN, setup="make").digest


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"command": "pytest"}, "needs `junit`"),
        ({"junit": "report.xml"}, "needs `command`"),
        ({"suites": [{"name": "api"}]}, "`api` needs `command`"),
        ({"suites": [RUN, RUN]}, "two suites"),
        ({"suites": [RUN], "setup": "make"}, "Move it into a suite"),
        (RUN | {"setup_inputs": ["a"]}, "no `setup`"),
        (RUN | {"junit": "../report.xml"}, "leaves its folder"),
        (RUN | {"directory": "/srv"}, "leaves its folder"),
        ({"source": "actions"}, "needs `workflow`"),
        ({"workflow": "ci.yml"}, "need `source: actions`"),
    ],
)
def test_keys_that_cannot_work_together_are_named(keys, message):
    with pytest.raises(ValidationError, match=message):
        SuitesSection(**keys)
