"""Opens a page in headless Chromium, which is driven over a pair of pipes by the DevTools protocol."""

import base64
import fcntl
import json
import os
import select
import signal
import tempfile
from pathlib import Path
from typing import Any

from harness.processes import DEFAULT_TIMEOUT, Failure, abridge

_OPTIONS = (
    "--remote-debugging-pipe --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --hide-scrollbars"
).split()


class Browser:
    """Use it in a `with`. A script's error, a complaint of the browser or a request beyond the page fails the test."""

    def __init__(self, width: int = 1280, height: int = 900) -> None:
        self._profile = tempfile.TemporaryDirectory(prefix="dewar-browser-", ignore_cleanup_errors=True)
        command = ["chromium-headless-shell", *_OPTIONS, f"--user-data-dir={self._profile.name}"]
        if os.geteuid() == 0:
            command.append("--no-sandbox")  # It will not start as root otherwise.
        commands, self._commands = os.pipe()
        self._answers, answers = os.pipe()
        # The browser wants its ends as 3 and 4, so they are first moved out of the way.
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in (commands, answers)]
        actions: list[Any] = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1)]
        self._errors = Path(self._profile.name) / "errors"
        actions += [(os.POSIX_SPAWN_OPEN, 2, self._errors, os.O_WRONLY | os.O_CREAT, 0o600)]
        actions += [(os.POSIX_SPAWN_DUP2, end, 3 + index) for index, end in enumerate(ends)]
        self._process = os.posix_spawnp(command[0], command, os.environ, file_actions=actions, setsid=True)
        for end in (commands, answers, *ends):
            os.close(end)
        self._unread = b""
        self._session: dict[str, str] = {}
        self._address = ""
        self._is_loaded = False
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self._session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.resize(width, height)

    def __enter__(self) -> "Browser":
        return self

    def __exit__(self, *exception: object) -> None:
        os.killpg(self._process, signal.SIGKILL)
        os.waitpid(self._process, 0)
        os.close(self._commands)
        os.close(self._answers)
        self._profile.cleanup()

    def _receive(self) -> Any:
        while b"\0" not in self._unread:
            is_ready = select.select([self._answers], [], [], DEFAULT_TIMEOUT)[0]
            more = os.read(self._answers, 1 << 20) if is_ready else b""
            if not more:
                raise Failure(f"the browser does not answer\n{abridge(self._errors.read_text(errors='replace'))}")
            self._unread += more
        text, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(text)
        event, details = message.get("method"), message.get("params")
        self._is_loaded |= event == "Page.loadEventFired"
        if (
            event in ("Runtime.exceptionThrown", "Page.javascriptDialogOpening")
            or (event == "Log.entryAdded" and details["entry"]["level"] == "error")
            or (event == "Network.requestWillBeSent" and not details["request"]["url"].startswith((self._address, "data:")))
        ):
            raise Failure(f"in {self._address}: {event} {json.dumps(details, indent=1)[:2000]}")
        return message

    def call(self, method: str, **parameters: object) -> Any:
        request = {"id": 1, "method": method, "params": parameters, **self._session}
        os.write(self._commands, json.dumps(request).encode() + b"\0")
        while "id" not in (answer := self._receive()):
            pass
        if "error" in answer:
            raise Failure(f"{method}: {answer['error']}")
        return answer["result"]

    def resize(self, width: int, height: int) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def open(self, page: Path) -> None:
        self._address, self._is_loaded = page.resolve().as_uri(), False
        self.call("Page.navigate", url=self._address)
        while not self._is_loaded:
            self._receive()

    def evaluate(self, script: str) -> Any:
        """The value of the script's last expression, as JSON would carry it. Waits for a promise."""
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in answer:
            raise Failure(f"{script}\n{answer['result'].get('description')}")
        return answer["result"].get("value")

    def text(self, selector: str = "body") -> str:
        """What a reader sees of the first element that matches."""
        return str(self.evaluate(f"document.querySelector({json.dumps(selector)}).innerText"))

    def click(self, selector: str) -> None:
        self.evaluate(f"document.querySelector({json.dumps(selector)}).click()")

    def press(self, key: str) -> None:
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key)

    def screenshot(self, picture: Path) -> None:
        self.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        picture.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
