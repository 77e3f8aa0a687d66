"""Where trials run. Compiled trials release the GIL and use threads; trials in Python need processes."""

from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from numbers import Integral
from pickle import PicklingError
from typing import Any

import loky
from loky.process_executor import TerminatedWorkerError

from lagado.errors import InputError, RunError, quoted

_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Pool:
    submit: Callable[..., Any]
    size: Callable[[], int]  # A cluster can grow and shrink.
    task_seconds: float


def worker_count(asked: int | None) -> int:
    """By default, every core that this process may use."""
    if asked is None:
        return loky.cpu_count()
    if not (isinstance(asked, Integral) and 1 <= int(asked) <= 1024):
        raise InputError(f"workers: must be a whole number from 1 to 1,024, but is {quoted(asked)}.")
    return int(asked)


@contextmanager
def local_pool(workers: int, in_python: bool) -> Iterator[Pool]:
    with ExitStack() as stack:
        executor: Any
        if in_python and workers > 1:
            # loky sends a class from a notebook or script by value. Idle workers leave, even if orphaned.
            executor = loky.ProcessPoolExecutor(workers, timeout=10)
            stack.callback(executor.shutdown, kill_workers=True)
        else:
            executor = ThreadPoolExecutor(workers)
            stack.callback(executor.shutdown, cancel_futures=True)
        try:
            yield Pool(executor.submit, lambda: workers, task_seconds=0.25)
        except TerminatedWorkerError as error:
            raise RunError("a worker process died, perhaps for lack of memory.") from error
        except (BrokenExecutor, PicklingError) as error:
            raise InputError(
                "your class or function cannot be sent to another process: it holds something that cannot be "
                "pickled, or its module cannot be imported there. Mend that, or use one worker."
            ) from error


@contextmanager
def cluster_pool(client: Any, scheduler: str | None) -> Iterator[Pool]:
    """Dask gives a dead worker's trials to another. With no workers, it waits for some."""
    try:
        import distributed
    except ImportError:
        raise InputError(
            'scheduler: Dask is not installed. In the project folder: pip install ".[dask]"'
        ) from None
    with ExitStack() as stack:
        if client is None:
            try:
                client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError):
                raise InputError(
                    f"scheduler: no Dask scheduler answers at {quoted(scheduler)}. Check the address, "
                    "which looks like tcp://HOST:8786."
                ) from None
            stack.enter_context(client)
        try:
            yield Pool(
                lambda *task: client.submit(*task, pure=False),
                lambda: max(1, sum(client.nthreads().values())),
                task_seconds=1.0,
            )
        except distributed.KilledWorker as error:
            raise RunError("the same trials killed several workers, perhaps for lack of memory.") from error
        except (
            CancelledError,
            distributed.comm.CommClosedError,
            distributed.client.ClosedClientError,
        ) as error:
            raise RunError("the connection to the Dask scheduler was lost.") from error
