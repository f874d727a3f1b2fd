"""Solutions go to a cluster only if they are encrypted, or stay on one machine.

Dask's client is replaced by a mock, so no connection is made to any of these addresses.
"""

from unittest.mock import Mock

import pytest

from bayesgrade.core.errors import UsageError
from bayesgrade.jobs.runner import WorkerSetup
from bayesgrade.jobs.workers import open_workers
from work import EXAMPLE

SETUP = WorkerSetup(EXAMPLE, confined=True, private=())
NEAR, FAR, ENCRYPTED = "tcp://127.0.0.1:1", "tcp://192.0.2.1:1", "tls://192.0.2.2:1"


@pytest.fixture
def connect(monkeypatch):
    connect = Mock()
    connect.return_value.nthreads.return_value = {NEAR: 1}
    connect.return_value.run.side_effect = lambda *_, workers, on_error: dict.fromkeys(workers)
    monkeypatch.setattr("bayesgrade.jobs.cluster.Client", connect)
    return connect


@pytest.mark.parametrize(
    "address",
    [FAR, "192.0.2.1:1", "tcp://[2001:db8::1]:1", "tcp://0.0.0.0:1", "127.0.0.1.invalid:1", ":1"],
)
def test_a_plain_scheduler_elsewhere_is_refused_before_any_connection(connect, address):
    with pytest.raises(UsageError, match="tcp:// does not encrypt"):
        open_workers(SETUP, 1, address)
    connect.assert_not_called()


@pytest.mark.parametrize("address", [NEAR, "localhost:1", "tcp://[::1]:1", "tls://dask.invalid:1"])
def test_a_scheduler_on_loopback_or_with_tls_is_used(connect, address):
    assert open_workers(SETUP, 1, address).capacity() == 1


@pytest.mark.parametrize("scheduler", [NEAR, ENCRYPTED])
def test_a_plain_worker_elsewhere_is_sent_nothing_even_if_it_joins_later(
    connect, capsys, scheduler
):
    client, cluster = connect.return_value, open_workers(SETUP, 1, scheduler)
    client.nthreads.return_value = {NEAR: 1, FAR: 1, ENCRYPTED: 1}
    assert cluster.capacity() == 2
    cluster.submit(Mock())
    calls = [*client.run.call_args_list, *client.get_executor.call_args_list]
    assert [call.kwargs["workers"] for call in calls] == [[NEAR], [ENCRYPTED], [NEAR, ENCRYPTED]]
    assert f"Refused the worker at {FAR}: each job holds the solutions" in capsys.readouterr().err


def test_a_cluster_with_only_such_workers_is_refused(connect):
    connect.return_value.nthreads.return_value = {FAR: 1}
    with pytest.raises(UsageError, match="every worker"):
        open_workers(SETUP, 1, NEAR)
    connect.return_value.run.assert_not_called()
