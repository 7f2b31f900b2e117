"""Drives headless Firefox through Marionette, on a loopback port that it chooses, with no other network."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from browser import Reader

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.startup.page": 0,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "toolkit.legacyUserProfileCustomizations.stylesheets": True,
}


class Firefox(Reader):
    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(prefix="benchrun-browser-")
        folder = Path(self.profile.name)
        lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items()]
        (folder / "user.js").write_text("".join(lines))
        # Its toolbars would keep the window wider than a phone. Without them, version 140 never finishes starting.
        (folder / "chrome").mkdir()
        narrow = ":root, #tabbrowser-tabbox { min-width: 0 !important } #navigator-toolbox { position: fixed !important; visibility: hidden }"
        (folder / "chrome" / "userChrome.css").write_text(narrow)
        command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", folder, "about:blank"]
        environment = {**os.environ, "HOME": str(folder), "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
        self.process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            self.connect(folder / "MarionetteActivePort")
        except BaseException:
            self.process.kill()
            self.process.wait()
            raise

    def connect(self, port_file):
        while not (port_file.exists() and port_file.read_text()):
            if self.process.poll() is not None:
                raise RuntimeError("Firefox ended")
            time.sleep(0.1)
        self.socket = socket.create_connection(("127.0.0.1", int(port_file.read_text())))
        self.answers = self.socket.makefile("rb")
        self.receive()
        self.call("WebDriver:NewSession", timeouts={"script": 900_000, "pageLoad": 900_000})

    def close(self):
        self.call("Marionette:Quit", flags=["eForceQuit"])
        self.answers.close()
        self.socket.close()
        self.process.wait()
        shutil.rmtree(self.profile.name, ignore_errors=True)
        self.profile.cleanup()

    def receive(self):
        length = b""
        while (byte := self.answers.read(1)) != b":":
            if not byte:
                raise RuntimeError("Firefox ended")
            length += byte
        return json.loads(self.answers.read(int(length)))

    def call(self, command, **params):
        request = json.dumps([0, 1, command, params]).encode()
        self.socket.sendall(b"%d:%s" % (len(request), request))
        _, _, error, result = self.receive()
        if error:
            raise RuntimeError(error)
        return result

    def resize(self, width, height=900):
        self.call("WebDriver:SetWindowRect", width=width, height=height)
        self.wait_for_frame()

    def open(self, path, width=1200, height=900):
        self.call("WebDriver:Navigate", url="about:blank")
        self.resize(width, height)
        self.visit(path)

    def visit(self, path):
        self.call("WebDriver:Navigate", url=path.as_uri())

    def back(self):
        self.call("WebDriver:Back")

    def reload(self):
        self.call("WebDriver:Refresh")

    def type(self, selector, text):
        (node,) = self.call("WebDriver:FindElement", using="css selector", value=selector)["value"].values()
        self.call("WebDriver:ElementSendKeys", id=node, text=text)

    def press(self, keys):
        self.perform("key", [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")])

    def tap_at(self, x, y):
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.perform("pointer", [{"type": "pointerMove", "x": x, "y": y}, *presses])

    def perform(self, device, actions):
        self.call("WebDriver:PerformActions", actions=[{"type": device, "id": device, "actions": actions}])

    def evaluate(self, expression):
        return self.call("WebDriver:ExecuteScript", script=f"return {expression}", args=[])["value"]
