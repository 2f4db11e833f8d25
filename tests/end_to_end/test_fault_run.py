import pytest

from tests.fault_run import SETTINGS, fault_run


@pytest.mark.needs("bwrap")
@pytest.mark.timeout(600)
def test_every_pull_request_ends_right_through_kills_lost_deliveries_and_failing_calls(deploy, new_database):
    assert fault_run(deploy(**SETTINGS, **new_database()), pulls=16, kills=3, seed=1, seconds=500) == []
