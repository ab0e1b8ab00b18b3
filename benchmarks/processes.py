"""Times whole processes, and names the machine."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

PICTAXA = (sys.executable, "-m", "pictaxa")
PEER_PYTHON = Path(os.environ.get("PICTAXA_PEER") or Path(__file__).parents[1] / ".venv-peer") / "bin" / "python"


class Run(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the resident memory of the process and its children together, sampled five times a second."""


def timed(*command: object) -> Run:
    with tempfile.TemporaryFile() as errors:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=errors)
        for tick in range(sys.maxsize):
            if process.poll() is not None:
                break
            with suppress(psutil.Error):
                if tick % 40 == 10:
                    peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(True))))
            time.sleep(0.005)
        seconds = time.perf_counter() - start
        if process.returncode:
            errors.seek(0)
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{errors.read().decode()}")
    return Run(seconds, peak / 1e6)


def peer(*arguments: object) -> Run:
    if not PEER_PYTHON.exists():
        raise SystemExit(f"There is no {PEER_PYTHON}. Make the peer's environment with: make peer")
    return timed(PEER_PYTHON, Path(__file__).with_name("peer.py"), *arguments)


def processor() -> tuple[str, set[str]]:
    """A line that describes it, and its flags where Linux tells them."""
    info = Path("/proc/cpuinfo")
    lines = (line.partition(":") for line in (info.read_text().splitlines() if info.exists() else ()))
    fields = {name.strip(): value.strip() for name, _, value in lines}
    flags = set(fields.get("flags", "").split())
    vnni = "with" if flags & {"avx512_vnni", "avx_vnni"} else "without"
    return f"{os.cpu_count()} cores of {fields.get('model name', platform.processor())}, {vnni} VNNI", flags
