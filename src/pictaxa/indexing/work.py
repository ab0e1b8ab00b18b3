"""Where jobs run. Decoders get files from anywhere, so they run in other processes, which may crash or hang."""

import atexit
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, overload

from pictaxa.catalog.skip import CRASHED, HUNG, Skip
from pictaxa.errors import PictaxaError
from pictaxa.indexing.process import Call, Process
from pictaxa.indexing.worker import Reply, read_through
from pictaxa.progress import log, some

if TYPE_CHECKING:
    from pictaxa.descriptors import Descriptor

Job = TypeVar("Job")
Result = TypeVar("Result")

PATIENCE = 60
"""The seconds that one job may take, unless PICTAXA_PATIENCE says otherwise."""
THREADS_PER_PROCESS = 6
"""More would queue for the interpreter's lock. Fewer would need more copies of the encoder."""
PIXELS_AT_ONCE = 96_000_000
"""What up to 16 threads may decode together, at about 6 bytes each. More threads get more in proportion."""
IDLE_SECONDS = 15
_AHEAD_PER_THREAD = 8
_MOST_STALLED = 3
_FAULTS = {-getattr(signal, name, 1 << 10) for name in ("SIGSEGV", "SIGABRT", "SIGFPE", "SIGILL", "SIGBUS", "SIGTRAP")}
_WINDOWS_FAULTS = 0xC0000000


class Task(NamedTuple):
    work: Callable[[Any], Any]
    job: Any
    file: Path | None
    pixels: int


class Workers:
    """Runs jobs one by one in this process, where a debugger sees them. Its subclasses run them elsewhere."""

    @overload
    def map(self, work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[tuple[Job, Result]]: ...
    @overload
    def map(
        self,
        work: Callable[[Job], Result],
        jobs: Iterable[Job],
        file: Callable[[Job], Path],
        pixels: Callable[[Job], int] = ...,
    ) -> Iterator[tuple[Job, Result | Skip]]: ...
    def map(
        self,
        work: Callable[[Job], Any],
        jobs: Iterable[Job],
        file: Callable[[Job], Path] | None = None,
        pixels: Callable[[Job], int] = lambda _: 0,
    ) -> Iterator[tuple[Job, Any]]:
        """Each job with its result, in order. Only a few are taken ahead, so memory stays flat.

        `work` must be importable by its name. `file` says what a job reads; if the job crashes or hangs, its result
        is then a skip of that file. `pixels` says how many it will hold in memory.
        """
        for task, reply in self.run(Task(work, job, file(job) if file else None, pixels(job)) for job in jobs):
            for note in reply.notes:
                log.log(*note)
            if reply.error:
                raise reply.error
            yield task.job, reply.value

    def warm_up(self) -> None:
        """Jobs are sure to come: get ready while the caller does."""

    def prepare(self, descriptor: "Descriptor") -> None:
        """On the caller's thread, where a download shows its progress, has no time limit and can be interrupted."""
        descriptor.prepare()

    def run(self, tasks: Iterable[Task]) -> Iterator[tuple[Task, Reply]]:
        return ((task, Reply(task.work(task.job))) for task in tasks)


class LocalWorkers(Workers):
    """A few processes with several threads each. Each starts when there is work for it."""

    def __init__(self, threads: int) -> None:
        self._patience = _number("PICTAXA_PATIENCE", PATIENCE)
        self._ahead = _AHEAD_PER_THREAD * threads
        self._room = PIXELS_AT_ONCE * max(1, threads / 16)
        count = -(-threads // THREADS_PER_PROCESS)
        self._threads = [len(range(first, threads, count)) for first in range(count)]
        self._processes: dict[int | None, Process] = {}
        """By their place in `_threads`. The one under None takes one suspect at a time."""
        self._stalled: list[str] = []

    def run(self, tasks: Iterable[Task]) -> Iterator[tuple[Task, Reply]]:
        pending: deque[tuple[Task, Process, Call]] = deque()
        pixels = 0
        for task in tasks:
            pixels += task.pixels
            while pending and (len(pending) >= self._ahead or pixels > self._room):
                pixels -= pending[0][0].pixels
                yield self._finish(*pending.popleft())
            process = self._process(min(range(len(self._threads)), key=self._load))
            pending.append((task, process, process.submit(task.work, task.job)))
        while pending:
            yield self._finish(*pending.popleft())

    def warm_up(self) -> None:
        self._process(0)

    def rest(self) -> bool:
        """Stop the processes that still have jobs, which nobody waits for. Returns whether any is left."""
        self._stalled.clear()
        for place, process in self._processes.items():
            if process.backlog or place is None:
                process.stop()
        return not all(process.ended for process in self._processes.values())

    def stop(self) -> None:
        for process in self._processes.values():
            process.stop()

    def _load(self, place: int) -> int:
        """The full rounds of jobs that a process has to do. Among equals the first is taken, so few jobs start one."""
        return self._processes[place].backlog // self._threads[place] if place in self._processes else 0

    def _process(self, place: int | None) -> Process:
        if place not in self._processes or self._processes[place].ended:
            self._processes[place] = Process(1 if place is None else self._threads[place])
        return self._processes[place]

    def _finish(self, task: Task, process: Process, call: Call) -> tuple[Task, Reply]:
        with suppress(TimeoutError):
            if reply := process.reply(call, self._patience):
                self._stalled.clear()
                return task, reply
        reply = self._retry(task)
        if task.file is None and isinstance(reply.value, Skip):
            raise PictaxaError(f"A job failed, since {reply.value.cause}. Run `pictaxa index` to find the photo.")
        return task, reply

    def _retry(self, task: Task) -> Reply:
        """Any job of a process may have brought it down, so each runs again alone, once its drive has answered."""
        name = str(task.file)
        try:
            read = self._alone(read_through, task.file) or self._alone(read_through, task.file)
        except TimeoutError:
            return Reply(self._stall(name))
        self._stalled.clear()
        if read is None:
            raise PictaxaError(
                f"Worker processes end as soon as they start (status {self._processes[None].status}). Free some "
                "memory, or set PICTAXA_WORKERS=0 to do without them."
            )
        if isinstance(read.error, OSError):
            return Reply(Skip(name, str(read.error.strerror).lower(), passing=True))
        try:
            if reply := self._alone(task.work, task.job):
                return reply
        except TimeoutError:
            return Reply(Skip(name, HUNG))
        status = self._processes[None].status or 0
        if status in _FAULTS or status >= _WINDOWS_FAULTS:
            return Reply(Skip(name, CRASHED))
        return Reply(Skip(name, "the process that read it was killed, perhaps for lack of memory", passing=True))

    def _alone(self, work: Callable[[Any], Any], job: Any) -> Reply | None:
        process = self._process(None)
        return process.reply(process.submit(work, job), self._patience)

    def _stall(self, name: str) -> Skip:
        self._stalled.append(name)
        if len(self._stalled) >= _MOST_STALLED:
            raise PictaxaError(
                f"The drive does not deliver {some(self._stalled)} within {self._patience} seconds each. Check it, and "
                "run this again: the work so far is kept. If it is only slow, set PICTAXA_PATIENCE to more seconds."
            )
        return Skip(name, "its drive did not deliver it in time", passing=True)


_resting: dict[LocalWorkers, tuple[object, threading.Timer]] = {}
"""Workers that wait a little for their next use, each with the surroundings that it started in."""
_resting_lock = threading.Lock()


@contextmanager
def local_workers(threads: int | None = None) -> Iterator[Workers]:
    """A thread for each core, or as many as PICTAXA_WORKERS says. With 0, jobs run in this process."""
    if not (threads := _number("PICTAXA_WORKERS", _cores()) if threads is None else threads):
        yield Workers()
        return
    settings = {name: value for name, value in os.environ.items() if name.startswith(("PICTAXA_", "XDG_", "HF_"))}
    surroundings = (threads, os.getpid(), Path.cwd(), settings)
    with _resting_lock:
        if workers := next((one for one, (known, _) in _resting.items() if known == surroundings), None):
            _resting.pop(workers)[1].cancel()
    workers = workers or LocalWorkers(threads)
    try:
        yield workers
    finally:
        if workers.rest():
            timer = threading.Timer(IDLE_SECONDS, _dismiss, [workers])
            timer.daemon = True
            with _resting_lock:
                _resting[workers] = (surroundings, timer)
            timer.start()


def warm_up() -> None:
    """For a command that is sure to read photos: call it before the heavy imports, which the worker then overlaps."""
    with local_workers() as workers:
        workers.warm_up()


@atexit.register
def dismiss_workers() -> None:
    """End the resting workers now."""
    for workers in list(_resting):
        _dismiss(workers)


def _dismiss(workers: LocalWorkers) -> None:
    with _resting_lock:
        resting = _resting.pop(workers, None)
    if resting:
        resting[1].cancel()
        workers.stop()


def _cores() -> int:
    """A container sees all cores of its host, but may have the time of only a few."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # the quota is `max` where there is none
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        cores = min(cores, -(-quota // period))
    return cores


def _number(variable: str, default: int) -> int:
    text = os.environ.get(variable, "").strip() or str(default)
    if not text.isdecimal():
        raise PictaxaError(f"{variable} is {text!r}. Set it to a whole number, or unset it.")
    return int(text)
