"""A server on a free port, a client of its API, and a browser."""

import shutil
from contextlib import ExitStack

import pytest

from pictaxa.indexing.folder import Folder
from pictaxa.indexing.labelling import LabelChoice
from pictaxa.web import Server
from tests.web.driving import PATIENCE, Client, Tab


@pytest.fixture
def served(quick):
    """Starts the page of a folder. Further options are those of `LabelChoice`."""
    with ExitStack() as running:

        def start(root, model=None, catalog=None, **choice):
            server = Server(Folder(root, catalog), LabelChoice(**choice), model, recipe=quick)
            client = Client(running.enter_context(server))
            running.callback(client.close)
            return client

        yield start


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on the PATH: install it to test the review page in a browser")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def opened(browser, served):
    """Opens a tab on a server. The test fails if the console shows an error, or a request goes anywhere else."""
    context, tabs = browser.new_context(viewport={"width": 1280, "height": 800}), []
    context.set_default_timeout(1000 * PATIENCE)

    def open_tab(client, view=""):
        tabs.append(Tab(context.new_page(), client, view))
        return tabs[-1]

    yield open_tab
    faults = [fault for tab in tabs for fault in tab.faults]
    context.close()
    assert not faults
