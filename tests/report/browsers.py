"""Chromium and Firefox behind the few actions that the tests of both need."""

import json
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection

_CONTROL = "\ue009"


class Browser:
    def wait(self, condition):
        """Until a JavaScript expression is true."""
        deadline = time.monotonic() + 30
        while not self.evaluate(f"Boolean({condition})"):
            assert time.monotonic() < deadline, condition
            time.sleep(0.05)

    def wait_for_text(self, selector, start):
        found = f"document.querySelector({selector!r})"
        self.wait(f"{found}?.offsetParent && {found}.textContent.startsWith({start!r})")

    def text(self, selector):
        return self.evaluate(f"document.querySelector({selector!r}).innerText")

    def open(self, path):
        self.go(path.as_uri())
        self.wait("document.body.dataset.ready")


class Chromium(Browser):
    def __init__(self, page):
        self.page = page
        self.go, self.evaluate, self.click = page.goto, page.evaluate, page.click
        self.back, self.reload = page.go_back, page.reload

    def paste(self, selector):
        self.page.press(selector, "Control+v")

    def download(self, selector, name):
        with self.page.expect_download() as download:
            self.page.click(selector)
        assert download.value.suggested_filename == name
        return download.value.path().read_bytes()


class Firefox(Browser):
    """Driven by the WebDriver protocol, since Playwright needs a Firefox of its own build."""

    def __init__(self, port, downloads):
        self._port, self._downloads, self._session = port, downloads, ""
        preferences = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
        preferences["browser.download.alwaysOpenPanel"] = False
        options = {"moz:firefoxOptions": {"args": ["-headless"], "prefs": preferences}}
        self._session = "/" + self._send("", capabilities={"alwaysMatch": options})["sessionId"]

    @classmethod
    @contextmanager
    def started(cls, downloads):
        command = ["geckodriver", "--port", "0", "--websocket-port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as driver:
            try:
                browser = cls(int(driver.stdout.readline().split(":")[-1]), downloads)
                try:
                    yield browser
                finally:
                    browser._send("", "DELETE")
            finally:
                driver.terminate()

    def _send(self, path, method="POST", **body):
        connection = HTTPConnection("127.0.0.1", self._port)
        connection.request(method, f"/session{self._session}{path}", json.dumps(body))
        answer = connection.getresponse()
        value = json.load(answer)["value"]
        connection.close()
        assert answer.status == 200, value
        return value

    def _element(self, selector):
        (found,) = self._send("/element", using="css selector", value=selector).values()
        return f"/element/{found}"

    def go(self, address):
        self._send("/url", url=address)

    def evaluate(self, expression):
        return self._send("/execute/sync", script=f"return {expression}", args=[])

    def click(self, selector):
        self.evaluate(f"document.querySelector({selector!r}).scrollIntoView({{block: 'center'}})")
        self._send(f"{self._element(selector)}/click")

    def back(self):
        self._send("/back")

    def reload(self):
        self._send("/refresh")

    def paste(self, selector):
        self._send(f"{self._element(selector)}/value", text=f"{_CONTROL}v")

    def download(self, selector, name):
        self.click(selector)
        file, deadline = self._downloads / name, time.monotonic() + 30
        while not (file.exists() and file.stat().st_size) or any(self._downloads.glob("*.part")):
            assert time.monotonic() < deadline, name
            time.sleep(0.05)
        return file.read_bytes()
