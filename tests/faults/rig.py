"""Real processes, and ways to harm them."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

SABOTAGE = Path(__file__).with_name("sabotage")
PICTAXA = (sys.executable, "-m", "pictaxa")

posix_only = pytest.mark.skipif(os.name != "posix", reason="the faults are made with signals")


def start(*arguments, **options):
    command = [*PICTAXA, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
