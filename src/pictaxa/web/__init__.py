"""The review page: a local server over the Python API, and the files that the browser runs."""

from pictaxa.web.server import Server, serve

__all__ = ["Server", "serve"]
