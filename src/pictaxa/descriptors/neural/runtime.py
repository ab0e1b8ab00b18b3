"""ONNX Runtime sessions, over graphs that are built once and kept in the cache folder."""

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from pictaxa.progress import log
from pictaxa.storage import cache_folder, replacing

# ONNX Runtime's official builds report to Microsoft unless this is set before it is first imported (its Privacy.md).
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

LEAST_AGREEMENT = 0.9
"""The cosine that an int8 graph must reach with its float form. A sound one has 0.98, a broken one under 0.8."""

Run = Callable[[np.ndarray], np.ndarray]

_loaded: dict[str, Run] = {}
_loading = threading.Lock()


def built(name: str, build: Callable[[], bytes]) -> Path:
    """The file of the graph of this name, which is built if it is not there."""
    path = cache_folder() / f"{name}.onnx"
    if not path.exists():
        graph = build()
        with replacing(path) as draft:
            draft.write_bytes(graph)
    return path


def load(name: str, build: Callable[[], bytes]) -> Run:
    """The graph as a function, which many threads may call at once, each on its own core."""
    with _loading:
        if name not in _loaded:
            path = built(name, build)
            try:
                _loaded[name] = _session(path)
            except Exception:  # ONNX Runtime's errors share no base class; a damaged graph is built again
                path.unlink(missing_ok=True)
                _loaded[name] = _session(built(name, build))
        return _loaded[name]


def checked(build: Callable[[bool], bytes], sample: np.ndarray) -> bytes:
    """`build(int8=True)` if this processor runs it right, and else the float graph."""
    exact, quick = build(False), build(True)
    a, b = (_session(graph)(sample).ravel() for graph in (exact, quick))
    if a @ b >= LEAST_AGREEMENT * np.linalg.norm(a) * np.linalg.norm(b):
        return quick
    log.warning("This processor does not compute the int8 encoder correctly, so the slower float one is used.")
    return exact


def _session(graph: Path | bytes) -> Run:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options: Any = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    return lambda values: session.run(None, {"input": values})[0][0]
