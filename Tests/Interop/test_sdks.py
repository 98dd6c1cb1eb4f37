"""The vendors' Python SDKs against Squall."""

import base64
import hashlib
import json
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

import nacl.secret
import pusher
import pysher
from harness import CONFORMANCE, HOST, Case, until

APP = ("1", "app-key", "app-secret")


class App:
    """An application on Pysher that subscribes whenever it is connected."""

    def __init__(self, case, port, channel, ping_interval=120):
        self.events = []
        self.sdk = pysher.Pusher(
            APP[1], secure=False, custom_host=HOST, port=port, secret=APP[2], reconnect_interval=1.2
        )
        link = self.sdk.connection
        link.logger.disabled = True
        link.ping_interval = ping_interval
        link.event_handler = lambda event, data, _: self.events.append((event, data, time.monotonic()))
        link.bind("pusher:connection_established", lambda _: self.subscribe(channel))
        self.sdk.connect()
        case.addCleanup(setattr, link, "disconnect_called", True)

    def subscribe(self, channel):
        self.events.append(("asked", None, time.monotonic()))
        self.sdk.subscribe(channel)

    def seen(self, name):
        return [(data, when) for event, data, when in self.events if event.endswith(name)]

    def wait(self, name, count=1):
        until(lambda: len(self.seen(name)) >= count, name)
        return self.seen(name)[count - 1]


class SDKTests(Case):
    def test_all_sixteen_flows_pass(self):
        squall = self.serve("nodes: {hub: {role: server, options: {dialect: pusher}}}")
        driver = Path(__file__).with_name("drive_sdk.py")
        arguments = ["--port", str(squall.port), "--app-id", APP[0], "--key", APP[1], "--secret", APP[2]]
        result = subprocess.run([sys.executable, driver, *arguments], capture_output=True, text=True, check=False)
        self.assertIn("16 passed, 0 failed", result.stdout)
        self.assert_status(squall, squall.interrupt())
        self.assertEqual(squall.broken, set())
        self.assertFalse(squall.runs[0]["repeatable"])

    def test_an_sdk_behind_3g_is_slowed_cut_off_and_captured(self):
        squall = self.serve(
            """
nodes:
  hub: {role: server, options: {dialect: pusher}}
  api: {role: backend}
  phone: {role: client, real: true, count: 1, link: 3g}
timeline:
  - {when: {who: phone, event: subscription_succeeded}, who: api, do: publish, channel: news, event: tick, data: $n}
  - {when: {who: phone, event: message, nth: 1}, after: 500ms, for: 1s, who: hub, do: crash}
expect:
  - delivered == 2
  - missed == 0
  - latency.p50 >= 70ms
  - recovery.max >= 1s
  - {who: phone, event: state, where: {to: connected}, count: 2}
""",
            "--pcap",
        )
        # The link may lose the reset, and then only a ping finds out.
        app = App(self, squall.port, "news", ping_interval=3)
        self.assertEqual(app.wait("tick", count=2)[0], "1")
        # Each way takes 100 ms, give or take 30.
        self.assertGreaterEqual(app.wait("subscription_succeeded")[1] - app.wait("asked")[1], 0.14)
        self.assert_status(squall, squall.interrupt())
        self.assertEqual(squall.runs[0]["faults"][0]["hits"], 1)
        frames = squall.frames
        self.assertGreaterEqual(len(frames('ip.src == 10.0.0.3 && http.request.uri contains "client=Pysher"')), 2)
        self.assertGreaterEqual(len(frames("ip.src == 10.0.0.3 && websocket")), 2)
        self.assertTrue(frames("ip.dst == 10.0.0.3 && tcp.flags.reset == 1"))
        self.assertEqual(frames("_ws.malformed"), [])

    def test_the_client_suite_grades_pysher(self):
        # Its WebSocket library takes masked frames from a server. No client could notice a dead socket in the time given
        # here, so that verdict says nothing of Pysher.
        cut_short = "eventflit.client.notices-dead-socket"
        known = self.write("known.txt", f"websocket.error.closes\n{cut_short}")
        arguments = ["--set", "dialect=pusher", "--set", "retry=4s", "--set", "dead=100ms", "--known-failures", known]
        squall = self.serve(CONFORMANCE / "Client/client.yaml", *arguments)
        App(self, squall.port, "conformance")
        self.assert_status(squall, squall.wait())
        self.assertEqual(squall.broken - {cut_short}, {"websocket.error.closes", "eventflit.client.pings-when-idle"})
        verdicts = {rule["id"]: rule["real"]["verdict"] for rule in squall.runs[0]["rules"]}
        for rule in ("reconnects", "resubscribes", "obeys-close-codes", "answers-ping"):
            self.assertEqual(verdicts["eventflit.client." + rule], "held")

    def test_an_encrypted_event_passes_through(self):
        squall = self.serve("nodes: {hub: {role: server, options: {dialect: pusher}}}")
        master, channel = bytes(range(32)), "private-encrypted-vector"
        app = App(self, squall.port, channel)
        app.wait("subscription_succeeded")
        encoded = base64.b64encode(master).decode()
        api = pusher.Pusher(*APP, host=HOST, port=squall.port, ssl=False, encryption_master_key_base64=encoded)
        api.trigger(channel, "sealed", {"n": 1})
        sealed = {name: base64.b64decode(text) for name, text in json.loads(app.wait("sealed")[0]).items()}
        box = nacl.secret.SecretBox(hashlib.sha256(channel.encode() + master).digest())
        self.assertEqual(json.loads(box.decrypt(sealed["ciphertext"], sealed["nonce"])), {"n": 1})

    def test_a_real_backend_signs_for_simulated_clients_and_takes_webhooks(self):
        sdk, webhooks, hosts = pusher.Pusher(*APP, host=HOST), [], set()

        class Backend(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"])).decode()
                form, reply = dict(parse_qsl(body)), {}
                hosts.add(self.headers["Host"])
                if self.path == "/pusher/auth":
                    reply = sdk.authenticate(form["channel_name"], form["socket_id"], {"user_id": form["user_id"]})
                elif self.path == "/pusher/user-auth":
                    reply = sdk.authenticate_user(form["socket_id"], {"id": form["user_id"]})
                else:
                    key, signature = self.headers["X-Pusher-Key"], self.headers["X-Pusher-Signature"]
                    webhooks.extend(event["name"] for event in sdk.validate_webhook(key, signature, body)["events"])
                self.send_response(200)
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

            def log_message(self, *_):
                pass

        backend = self.enterContext(ThreadingHTTPServer((HOST, 0), Backend))
        threading.Thread(target=backend.serve_forever, daemon=True).start()
        self.addCleanup(backend.shutdown)
        squall = self.serve(
            """
nodes:
  hub: {role: server, options: {dialect: pusher, webhooks: true, webhook_batch: 200ms}}
  api: {role: backend}
  ann: {role: client}
timeline:
  - {who: ann, do: connect}
  - {who: ann, do: sign_in}
  - {when: {event: signed_in}, who: ann, do: subscribe, channel: presence-room}
  - {when: {who: ann, event: error}, do: stop}
expect:
  - {who: ann, event: message, field: name, sequence: [personal]}
  - {who: ann, event: error, field: code, sequence: [4009]}
  - {check: published.acked == 1}
""",
            *("--target", f"api={HOST}:{backend.server_port}"),
        )
        until(lambda: "member_added" in webhooks, "webhook")
        api = pusher.Pusher(*APP, host=HOST, port=squall.port, ssl=False)
        api.send_to_user("ann", "personal", {})
        api.terminate_user_connections("ann")
        self.assert_status(squall, squall.wait())
        self.assertEqual(hosts, {f"{HOST}:{backend.server_port}"})
