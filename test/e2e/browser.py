"""Drives headless Chromium through its debugging pipe, with no network and no other package."""

import json
import shutil
import subprocess
import tempfile

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
FLAGS = [
    "--headless",
    "--no-sandbox",  # it cannot start as root otherwise, and it opens only our own pages
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
]


class Reader:
    """What any browser that can evaluate an expression can do."""

    def each(self, selector, expression="node.textContent"):
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(node => {expression})")

    def tap(self, selector):
        first = f"document.querySelector({json.dumps(selector)})"
        self.evaluate(f"{first}.scrollIntoView({{block: 'center'}})")
        self.wait_for_frame()
        box = self.evaluate(f"{first}.getBoundingClientRect().toJSON()")
        self.tap_at(round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2))
        self.wait_for_frame()

    def wait_for_frame(self):
        self.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done())))")


class Browser(Reader):
    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(prefix="benchrun-browser-")
        # Chromium reads commands from descriptor 3 and answers on 4.
        on_pipes = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
        command = [*on_pipes, CHROMIUM, *FLAGS, f"--user-data-dir={self.profile.name}", "about:blank"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread, self.events, self.calls, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")

    def close(self):
        self.process.communicate(timeout=120)  # it exits when its pipe closes
        shutil.rmtree(self.profile.name, ignore_errors=True)
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1()
            if not more:
                raise RuntimeError("Chromium ended")
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (answer := self.receive()).get("id") != self.calls:
            pass
        if "error" in answer:
            raise RuntimeError(answer["error"])
        return answer["result"]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def resize(self, width, height=900):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.wait_for_frame()

    def open(self, path, width=1200, height=900):
        self.load("Page.navigate", url="about:blank")
        self.resize(width, height)
        self.visit(path)

    def load(self, method, **params):
        self.events = []
        self.call(method, **params)
        # A page that comes back whole from the cache is not loaded again.
        while not self.seen("Page.loadEventFired") and "BackForwardCacheRestore" not in str(self.seen("Page.frameNavigated")):
            self.receive()

    def visit(self, path):
        self.load("Page.navigate", url=path.as_uri())

    def back(self):
        history = self.call("Page.getNavigationHistory")
        self.load("Page.navigateToHistoryEntry", entryId=history["entries"][history["currentIndex"] - 1]["id"])

    def reload(self):
        self.load("Page.reload")

    def type(self, selector, text):
        self.each(selector, "node.focus()")
        self.press(text)

    def press(self, keys):
        """Types into what has the focus."""
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", text=key, key=key)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def tap_at(self, x, y):
        self.call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[{"x": x, "y": y}])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["exceptionDetails"])
        return answer["result"].get("value")

    def console(self):
        return self.seen("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")

    def requests(self):
        urls = [event["request"]["url"] for event in self.seen("Network.requestWillBeSent")]
        return [url for url in urls if not url.startswith("data:")]
