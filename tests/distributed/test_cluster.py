import os
import signal

import psutil
import pytest
from distributed import Client, KilledWorker
from distributed.client import FutureCancelledError

from fewlabel.distributed import connect


def listening(processes):
    sockets = (each for process in processes for each in process.net_connections())
    return {each.laddr for each in sockets if each.status == psutil.CONN_LISTEN}


def test_a_local_cluster_is_private_and_is_stopped():
    us = psutil.Process()
    before = listening([us])
    with connect(n_workers=1) as client:
        worker = psutil.Process(client.submit(os.getpid).result())
        worker.send_signal(signal.SIGINT)
        assert client.submit(os.getpid, pure=False).result() == worker.pid != us.pid
        assert {address.ip for address in listening([us, worker]) - before} == {"127.0.0.1"}
        with pytest.raises((OSError, TypeError)):
            Client(client.scheduler.address.replace("tls:", "tcp:"), timeout=0.2)
    assert not worker.is_running()
    assert listening([us]) <= before


@pytest.mark.parametrize(
    ("raised", "told", "words"),
    [
        (KilledWorker("task", None, 3), MemoryError, "4 workers died"),
        (FutureCancelledError("task", "scheduler-connection-lost"), ConnectionError, "was lost"),
    ],
)
def test_failures_of_a_cluster_are_put_in_words(cluster, raised, told, words):
    with pytest.raises(told, match=words), connect(cluster.scheduler_address):
        raise raised
