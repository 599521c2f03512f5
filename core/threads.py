"""Keeps NumPy's linear algebra to one thread."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock, _limit = threading.RLock(), ExitStack()
_users = 0


@contextmanager
def one_thread() -> Iterator[None]:
    """More threads gain nothing on small matrices, and they spin on afterwards, on the cores that a model needs.

    The limit holds for the whole process, so it ends only when the last of its users, in any thread, is done.
    """
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
