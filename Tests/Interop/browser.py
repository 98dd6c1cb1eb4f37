"""Drives headless Chromium by its DevTools protocol, over a pair of pipes. It can reach no host but loopback."""

import base64
import json
import os
import select
import subprocess
from subprocess import PIPE

from harness import PATIENCE

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--hide-scrollbars",
    "--no-first-run",
    "--no-proxy-server",
    # Pages of elsewhere.test come from loopback too, but their origin does not say so.
    "--host-resolver-rules=MAP elsewhere.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    # Its sandbox refuses to start as root, as in a container. It opens only pages that the tests made.
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
COMPLAINTS = ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded", "Page.javascriptDialogOpening"]
# Charts are drawn in the frame after their width is known.
SETTLED = "(async () => { for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame); })()"


class Browser:
    """One tab. `requests` and `complaints` are those since a page was last opened."""

    def __init__(self, profile):
        # It takes commands on descriptor 3, and answers on 4.
        script = 'exec chromium "$@" 3<&0 4>&1 </dev/null >&2'
        command = ["sh", "-c", script, "sh", *FLAGS, f"--user-data-dir={profile}"]
        self.log, self.unread, self.serial, self.session, self.events = profile / "log", b"", 0, None, []
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=log, bufsize=0)
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)["sessionId"]
        for domain in ["Page", "Runtime", "Log", "Network"]:
            self.call(f"{domain}.enable")

    def close(self):
        # The end of its commands ends it, with all its processes.
        self.process.stdin.close()
        self.process.wait(timeout=PATIENCE)
        self.process.stdout.close()

    def call(self, method, **parameters):
        self.serial += 1
        session = {"sessionId": self.session} if self.session else {}
        message = {"id": self.serial, "method": method, "params": parameters, **session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.serial:
            self.events.append(answer)
        assert "error" not in answer, answer
        return answer["result"]

    def receive(self):
        while b"\0" not in self.unread:
            is_ready = select.select([self.process.stdout], [], [], 4 * PATIENCE)[0]
            more = is_ready and self.process.stdout.read(1 << 20)
            assert more, f"Chromium does not answer:\n{self.log.read_text()}"
            self.unread += more
        message, _, self.unread = self.unread.partition(b"\0")
        return json.loads(message)

    def heard(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path, width=1200, scheme="light"):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.visit(path.as_uri())

    def visit(self, url):
        self.events.clear()
        self.call("Page.navigate", url=url)
        while not self.heard("Page.loadEventFired"):
            self.events.append(self.receive())
        self.evaluate(SETTLED)

    @property
    def requests(self):
        urls = [event["request"]["url"] for event in self.heard("Network.requestWillBeSent")]
        return [url for url in urls if not url.startswith("data:")]

    @property
    def complaints(self):
        return [event for kind in COMPLAINTS for event in self.heard(kind)]

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, expression="e.textContent"):
        """Its value for each element `e` that matches and is not hidden."""
        elements = f"[...document.querySelectorAll({json.dumps(selector)})].filter((e) => e.checkVisibility())"
        return self.evaluate(f"{elements}.map((e) => {expression})")

    def wait_for(self, selector):
        """Until an element matches, or the page has failed."""
        while not self.each(selector) and not self.complaints:
            self.evaluate(SETTLED)

    def act(self, selector, expression):
        """On the first element `e` that matches and is not hidden."""
        elements = f"[...document.querySelectorAll({json.dumps(selector)})]"
        value = self.evaluate(f"[{elements}.find((e) => e.checkVisibility())].map((e) => {expression})[0]")
        self.evaluate(SETTLED)
        return value

    def point(self, selector, across=0.5):
        """Moves the mouse to this share of the element's width, and returns where that is."""
        box = self.act(selector, "(e.scrollIntoView({block: 'center'}), e.getBoundingClientRect().toJSON())")
        place = {"x": box["x"] + box["width"] * across, "y": box["y"] + box["height"] / 2}
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **place)
        self.evaluate(SETTLED)
        return place

    def click(self, selector, across=0.5):
        place = self.point(selector, across)
        for kind in ["mousePressed", "mouseReleased"]:
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)
        self.evaluate(SETTLED)

    def type(self, selector, text):
        """In place of what the field holds."""
        self.act(selector, "(e.focus(), e.select())")
        self.call("Input.insertText", text=text)

    def choose(self, selector, option):
        self.act(selector, f"(e.value = {json.dumps(option)}, e.dispatchEvent(new Event('input', {{bubbles: true}})))")

    def unfold(self):
        """Opens all that is folded, and what that brings to light."""
        while self.each("details:not([open])", "e.open = true"):
            self.evaluate(SETTLED)

    def screenshot(self, path):
        size = self.call("Page.getLayoutMetrics")["cssContentSize"]
        picture = self.call("Page.captureScreenshot", clip={**size, "scale": 1}, captureBeyondViewport=True)
        path.write_bytes(base64.b64decode(picture["data"]))
