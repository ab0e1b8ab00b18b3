"""Keeps two copies of BLAS from fighting over the cores."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def one_blas_pool() -> Iterator[None]:
    """NumPy's and SciPy's wheels each bring a BLAS whose idle threads spin, and an optimiser calls the two by turns.

    SciPy's gets only the optimiser's own small products, so it loses nothing by running on one thread.
    """
    import scipy.linalg  # noqa: F401 - loads its BLAS, so that it can be found
    from threadpoolctl import ThreadpoolController

    pools = ThreadpoolController()
    of_scipy = [pool["filepath"] for pool in pools.info() if {"scipy", "scipy.libs"} & {*Path(pool["filepath"]).parts}]
    with pools.select(filepath=of_scipy).limit(limits=1):
        yield
