"""Work on all cores. Kernels release the interpreter's lock, so threads are enough."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue

AHEAD = 4  # results that may wait for each thread, which keeps memory flat


def usable_cores() -> int:
    return os.process_cpu_count() or 1


def shared_out[Tool, Result](
    work: Callable[[Tool, int], Result], numbers: Iterable[int], tools: Sequence[Tool]
) -> Iterator[Result]:
    """`work(tool, number)` for each number, in order. No two calls have one tool at a time."""
    if len(tools) == 1:
        yield from (work(tools[0], number) for number in numbers)
        return
    idle: SimpleQueue[Tool] = SimpleQueue()
    for tool in tools:
        idle.put(tool)

    def borrowing(number: int) -> Result:
        tool = idle.get()
        try:
            return work(tool, number)
        finally:
            idle.put(tool)

    pool = ThreadPoolExecutor(len(tools))
    waiting: deque[Future[Result]] = deque()
    try:
        for number in numbers:
            waiting.append(pool.submit(borrowing, number))
            if len(waiting) > AHEAD * len(tools):
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
    finally:
        pool.shutdown(cancel_futures=True)
