"""On a process's path, this makes the reading of a file go wrong in the way that its name asks for."""

import ctypes
import errno
import os
import signal
import sys
import time
from pathlib import Path


def _in_photo_reader():
    frame = sys._getframe()
    while frame and not frame.f_code.co_filename.endswith(os.path.join("photos", "read.py")):  # noqa: PTH118
        frame = frame.f_back
    return bool(frame)


def _first_time(path):
    try:
        path.with_suffix(".seen").touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _hook(event, arguments):
    if event != "open" or not str(arguments[0]).endswith(".jpg"):
        return
    path = Path(arguments[0])
    fault = path.stem.partition("-")[0]
    if fault == "stall":  # of the drive, so for any reader
        time.sleep(1000)
    elif fault == "fail":
        raise OSError(errno.EIO, os.strerror(errno.EIO))
    elif not _in_photo_reader():
        return
    elif fault == "crash":
        ctypes.string_at(0)
    elif fault == "hang":
        path.with_suffix(".seen").touch()
        time.sleep(1000)
    elif fault == "freeze":  # a C function that keeps the interpreter's lock
        ctypes.PyDLL(None).sleep(1000)
    elif fault == "killed" or (fault == "once" and _first_time(path)):
        os.kill(os.getpid(), signal.SIGKILL)
    elif fault == "node" and _first_time(path):
        os.kill(os.getppid(), signal.SIGKILL)


sys.addaudithook(_hook)
