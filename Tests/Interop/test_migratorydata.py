"""curl, and a client written from the page on the framing, against Squall's MigratoryData."""

import base64
import hmac
import json
import subprocess
import time
import zlib

from harness import HOST, PATIENCE, PROJECT, Case, until
from wire import BareSocket

SUITES = PROJECT / "Scenarios/Conformance/MigratoryData"
CLUSTER = "nodes:\n  hub: {role: server, options: {%s}}\n  peer: {role: server, count: 2, link: lan, options: {%s}}\n"


def cluster(options):
    return CLUSTER % (("delivery: guaranteed, " + options,) * 2)


def curl(port, target, body=None, *options, origin=f"http://{HOST}"):
    """Returns the HTTP status and the JSON."""
    command = ["curl", "-sS", "--max-time", str(PATIENCE), "-w", "\n%{http_code}", *options]
    command += [] if body is None else ["--data-binary", "@-"]
    result = subprocess.run([*command, f"{origin}:{port}/rest/{target}"], input=body, capture_output=True, check=True)
    text, _, status = result.stdout.rpartition(b"\n")
    return int(status), json.loads(text) if text.startswith(b"{") else text


def jwt(claims, secret=b"app-secret"):
    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    signed = encoded(b'{"alg":"HS256"}') + b"." + encoded(json.dumps(claims).encode())
    return (signed + b"." + encoded(hmac.digest(secret, signed, "sha256"))).decode()


def frame(kind, *fields, rest=b""):
    """Its numbers and lengths must be below 128."""
    body = bytes([kind]) + b"".join(bytes([f]) if isinstance(f, int) else bytes([len(f)]) + f for f in fields) + rest
    return bytes([len(body)]) + body


class RESTTests(Case):
    protocol = "migratorydata"
    token = "t"

    def start(self, scenario, *arguments):
        server = self.serve(scenario, *arguments)
        until(lambda: curl(server.port, "consume?subject=/a&token=" + self.token)[0] == 200, "service")
        return server

    def test_what_curl_produces_reaches_subscribers_and_can_be_consumed(self):
        scenario = cluster("max_cached_messages_per_subject: 2") + (
            "  app: {role: client, options: {servers: peer.1}}\n"
            "  real: {role: client, real: true}\n"
            "timeline:\n"
            "  - {who: app, do: connect}\n"
            "  - {who: app, do: subscribe, subject: /crm/qa, history: 9}\n"
            "  - {when: {who: app, event: message, nth: 3}, who: app, do: publish, subject: /done, size: 1KiB, compressed: true}\n"
            "expect: [{who: real, check: published.acked == 3}, {who: app, check: delivered == 3}, missed == 0]"
        )
        server = self.start(scenario, "--pcap")
        status, reply = curl(server.port, "produce?token=t&subject=/crm/qa", "Héllo \"there\"".encode())
        self.assertEqual((status, list(reply), reply["status"]), (200, ["subject", "closure", "status"], "OK"))
        self.assertAlmostEqual(int(reply["closure"]) / 1000, time.time(), delta=PATIENCE)
        snapshot = {"message_type": "SNAPSHOT", "content": 'Héllo "there"', "closure": None, "retained": True}
        snapshot |= {"compressed": False, "epoch": 1, "seq": 0}

        def consume(query=""):
            return curl(server.port, "consume?token=t&subject=/crm/qa" + query)[1]

        self.assertEqual(consume(), {"subject": "/crm/qa", "messages": [snapshot]})
        reply = curl(server.port, "produce?token=t&subject=%2Fcrm%2Fqa&retained=false&closure=c2", b"two")[1]
        self.assertEqual(reply, {"subject": "/crm/qa", "closure": "c2", "status": "OK"})
        curl(server.port, "produce?token=t&subject=/crm/qa&retained=false", b"three")
        for query, expected in [
            ("", [("SNAPSHOT", 0)]),
            ("&history=2", [("HISTORICAL", 1), ("HISTORICAL", 2)]),
            ("&epoch=1&seq=0", [("RECOVERED", 1), ("RECOVERED", 2)]),
            ("&epoch=0&seq=0", [("RECOVERED", 1), ("RECOVERED", 2)]),
            ("&epoch=1&seq=2", []),
            ("&epoch=7&seq=0", [("SNAPSHOT", 0)]),
        ]:
            self.assertEqual([(m["message_type"], m["seq"]) for m in consume(query)["messages"]], expected)
        done = until(lambda: curl(server.port, "consume?token=t&subject=/done")[1]["messages"], "message")[0]
        self.assertEqual((done["compressed"], len(done["content"])), (True, 1024))
        self.assert_status(server, server.interrupt())
        self.assertEqual(server.frames("_ws.malformed || _ws.expert.severity == error"), [])

    def test_each_refusal_has_its_status(self):
        server = self.start(cluster("entitlement: basic, entitlement_allow_token: t"))
        for query, body, expected in [
            ("token=t&subject=/a", b"x" * 65536, "OK"),
            ("token=t&subject=/a&qos=standard", b"x", "OK"),
            *[(f"token=t&subject={subject}", b"x", "FAILED") for subject in ["a/b", "/a//b", "/a/", "/", "", "/%ff"]],
            ("token=t", b"x", "FAILED"),
            ("token=t&subject=/a", b"", "FAILED"),
            ("token=t&subject=/a", b"\xff", "FAILED"),
            ("token=t&subject=/a&qos=best", b"x", "FAILED"),
            ("token=t&subject=/a", b"x" * 65537, "MESSAGE_SIZE_LIMIT_EXCEEDED"),
            ("token=t&subject=/a", b"x" * 20_000_000, "MESSAGE_SIZE_LIMIT_EXCEEDED"),
            ("token=wrong&subject=/a", b"x", "DENY"),
            ("subject=/a", b"x", "DENY"),
        ]:
            with self.subTest(query=query, size=len(body)):
                status, reply = curl(server.port, "produce?" + query, body)
                self.assertEqual((status, reply["status"]), (200, expected))
        for target, expected in [
            ("consume?subject=/a", 403),
            ("consume?token=t&subject=a", 400),
            ("consume?token=t&subject=/a&history=-1", 400),
            ("consume?token=t&subject=/a&epoch=1", 400),
            ("produce?token=t&subject=/a", 405),
            ("other", 404),
        ]:
            self.assertEqual(curl(server.port, target)[0], expected, target)
        self.assert_status(server, server.interrupt())

    def test_a_jwt_is_judged_by_its_signature_its_time_and_its_subjects(self):
        claims = {"exp": time.time() + 600, "permissions": {"all": ["/a"]}}
        self.token = jwt(claims)
        server = self.start(cluster("entitlement: jwt"))
        for token, subject, expected in [
            (self.token, "/a", "OK"),
            (self.token, "/b", "DENY"),
            (jwt(claims, b"other"), "/a", "DENY"),
            (jwt(claims | {"exp": 1}), "/a", "DENY"),
            (jwt({"permissions": claims["permissions"]}), "/a", "DENY"),
        ]:
            self.assertEqual(curl(server.port, f"produce?token={token}&subject={subject}", b"x")[1]["status"], expected)

    def test_without_a_majority_a_produce_fails(self):
        server = self.serve(cluster("member_timeout: 300ms") + "timeline: [{who: peer, do: crash}]")
        self.assertEqual(curl(server.port, "produce?token=t&subject=/a", b"x")[1]["status"], "FAILED")
        self.assertEqual(curl(server.port, "consume?token=t&subject=/a")[0], 503)

    def test_rest_can_be_switched_off(self):
        server = self.serve("nodes: {hub: {role: server, options: {rest_enable: false}}}")
        self.assertEqual(curl(server.port, "produce?token=t&subject=/a", b"x")[0], 404)


class FramingTests(Case):
    protocol = "migratorydata"

    def test_the_documented_bytes_are_those_on_the_wire(self):
        server = self.serve("nodes: {hub: {role: server, options: {delivery: guaranteed}}}\nexpect: [delivered == 1]")
        client, packed = BareSocket(self, server.port, b"/socket"), zlib.compress(b"a" * 999)
        client.send_frame(0x2, frame(0, 1, 0, b"", b""))
        self.assertEqual(client.read_frame()[1].hex(" "), "12 01 00 00 07 64 65 66 61 75 6c 74 01 00 88 27 80 80 04")
        client.send_frame(0x2, frame(3, 7, 0, 0, 0, 0, rest=b"/a"))
        self.assertEqual(client.read_frame()[1], frame(4, 7, 0, 0, 0, 0, 0, rest=b"/a"))
        publication = (9, 1, b"/a", 1, 1, 1, b"c", b"")
        client.send_frame(0x2, frame(7, *publication, rest=packed))
        self.assertEqual(client.read_frame()[1], frame(6, 1, 1, 2, 0, 0, 1, 1, *publication, rest=packed))
        self.assertEqual(client.read_frame()[1], frame(8, 1, 0, 1, 2, 1, 1, rest=b"/a"))
        self.assertEqual(curl(server.port, "consume?token=t&subject=/a")[1]["messages"][0]["content"], "a" * 999)
        self.assert_status(server, server.interrupt())

    def test_the_server_suite_grades_a_server_over_real_sockets(self):
        for defects, broken in [("[]", set()), ("[short_history]", {"migratorydata.subscribe.history"})]:
            options = "{delivery: guaranteed, entitlement: jwt}"
            server = self.serve(f"nodes: {{hub: {{role: server, defects: {defects}, options: {options}}}}}")
            suite = self.squall("run", SUITES / "Server", "--jobs", 2, "--target", f"hub={HOST}:{server.port}")
            self.assert_status(suite, suite.wait(), 1 if broken else 0)
            self.assertEqual(suite.broken, broken)

    def test_both_transports_and_curl_work_over_real_tls(self):
        certificate, key = self.make_certificate()
        hub = "hub: {role: server, options: {delivery: guaranteed}}"
        server = self.serve(f"nodes: {{{hub}}}", "--tls-cert", certificate, "--tls-key", key)
        options = ["--cacert", certificate]
        reply = curl(server.port, "produce?token=t&subject=/a", b"first", *options, origin="https://localhost")[1]
        self.assertEqual(reply["status"], "OK")
        scenario = f"""
        protocol: migratorydata
        duration: 1m
        nodes:
          {hub}
          a: {{role: client, options: {{encryption: true}}}}
          b: {{role: client, options: {{encryption: true, transport: http}}}}
        timeline:
          - {{who: [a, b], do: connect}}
          - {{who: [a, b], do: subscribe, subject: /a, history: 9}}
          - {{when: {{event: message, nth: 1}}, who: b, do: publish, subject: /a, data: second}}
          - {{when: {{who: a, event: message, nth: 2}}, after: 1s, do: stop}}
        expect: [{{who: [a, b], event: message, field: data, sequence: [first, second]}}]
        """
        target = ["--target", f"hub=localhost:{server.port}", "--tls-cert", certificate]
        run = self.squall("run", self.write("clients.yaml", scenario), *target)
        self.assert_status(run, run.wait())
        self.assert_status(server, server.interrupt())
