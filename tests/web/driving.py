"""Uses the page as a script or a person would."""

import time
from pathlib import PurePosixPath

import httpx

PATIENCE = 40


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


def colour_of(path):
    """Of a photo from `paint_loose`."""
    return PurePosixPath(path).name.split("-")[0]


class Client(httpx.Client):
    def __init__(self, server):
        super().__init__(base_url=f"{server.url}api/", timeout=PATIENCE, trust_env=False)
        self.server = server

    def ask(self, path, body=None):
        response = self.get(path) if body is None else self.post(path, json=body)
        assert response.status_code == 200, response.text
        return response.json()

    def settled(self):
        """The status, once the background work is done."""
        return until(lambda: not ((status := self.ask("status"))["indexing"] or status["learning"]) and status)

    def ids(self):
        listing = until(lambda: self.server.session.learner.knowledge).listing
        return dict(zip(listing.paths.tolist(), listing.photos.tolist(), strict=True))


class Tab:
    def __init__(self, page, client, view):
        self.page, self.faults, self.expects_failed_requests = page, [], False
        url = client.server.url
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", self._note)
        page.on("request", lambda sent: sent.url.startswith((url, "blob:")) or self.faults.append(sent.url))
        page.goto(f"{url}#{view}" if view else url)

    def __call__(self, selector):
        """Within the view that is shown."""
        return self.page.locator(f"main > section:not([hidden]) {selector}")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def enter(self, text):
        self.page.keyboard.type(text)
        self.press("Enter")

    def shown(self):
        """The paths of the tiles, once their pictures are there."""
        return self.page.wait_for_function(
            """() => {
                const pictures = [...document.querySelectorAll("main > section:not([hidden]) .tile img")];
                return pictures.length && pictures.every((one) => one.naturalWidth) && pictures.map((one) => one.alt);
            }"""
        ).json_value()

    def sees(self, selector, text):
        from playwright.sync_api import expect

        expect(self.page.locator(selector).filter(has_text=text, visible=True).first).to_be_visible()

    def told(self, text):
        """Waits for the toast. It may have gone again by the time that a slow machine looks."""
        from playwright.sync_api import expect

        expect(self.page.locator("#toast")).to_contain_text(text)

    def download(self, key):
        with self.page.expect_download() as pending:
            self.press(key)
        return pending.value

    def _note(self, message):
        failed_request = message.text.startswith("Failed to load resource")
        if message.type in ("error", "warning") and not (failed_request and self.expects_failed_requests):
            self.faults.append(message.text)
