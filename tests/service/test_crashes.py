import pytest

from tests.support.crashes import crash_test


@pytest.mark.timeout(900)
@pytest.mark.slow
def test_nothing_is_lost_or_doubled_on_two_nodes_while_every_part_is_killed(tmp_path):
    audit = crash_test(tmp_path, runs=10, rounds=1, seed=1)
    assert audit.violations == []
    assert list(audit.statuses) == ["succeeded"], audit.reasons
    assert audit.handled_again > 0
    assert audit.nodes_used >= 2
