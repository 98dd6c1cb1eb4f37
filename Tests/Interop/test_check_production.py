"""`squall check` on what a production network adds: other applications, proxies, stray packets and poor clocks."""

from captures import SCENARIOS, CaptureCase
from packets import (
    CLIENT,
    RESET,
    SERVER,
    conversations,
    exchange,
    http,
    ip_packets,
    upgrade,
)
from pusher_wire import NONSENSE, SECRETS, join, socket

ENVELOPE = "eventflit.message.envelope"


class NeighbourTests(CaptureCase):
    def test_what_needs_no_secret_is_judged_without_one(self):
        checked = self.check(self.capture(socket() + join(count=7), socket("other", version=3)))
        self.assertEqual(checked.having("broken"), {"eventflit.presence.roster", "eventflit.connect.version"})

    def test_only_the_given_application_has_its_signatures_judged(self):
        for key, app, broken in [
            ("own", 1, {"eventflit.subscribe.signature", "eventflit.api.signature"}),
            ("b", 2, set()),
        ]:
            query = exchange(f"GET /apps/{app}/channels?auth_key={key}&auth_signature=00")
            checked = self.check(self.capture(socket(key) + join(), query), *SECRETS)
            self.assertEqual(checked.having("broken"), broken)
            self.assertNotIn("eventflit.subscribe.signature", checked.having("held"))

    def test_another_application_on_a_databridges_router(self):
        capture = self.simulate(SCENARIOS / "DataBridges/Guide/rpc.yaml") / "capture.pcap"
        for key, broken in [("other", False), ("app-key", True)]:
            checked = self.check(capture, "--set", f"key={key}", "--set", "secret=hush", protocol="databridges")
            self.assertEqual(checked.status, int(broken), checked.output)

    def test_other_web_traffic_is_left_alone(self):
        checked = self.check(self.capture(exchange("GET /apps/files/"), upgrade("/app/chat") + NONSENSE))
        self.assertIn("no traffic of eventflit", checked.output)
        ssh = conversations([[(CLIENT, b"secret noise")]], port=22)[2:]
        checked = self.check_packets(conversations([socket(), exchange("GET /apps/files/")]) + ssh, *SECRETS)
        self.assertEqual((checked.status, checked.blind), (0, {}))

    def test_a_proxy_shows_one_session_on_two_ports(self):
        checked = self.check_packets(conversations([socket()], port=80) + conversations([socket()], port=6001))
        self.assertEqual((checked.status, checked.run["capture"]["connections"]), (0, 2))

    def test_each_packet_before_and_after_its_address_is_translated(self):
        capture = self.simulate(SCENARIOS / "MigratoryData/transports.yaml") / "capture.pcap"
        packets = []
        for time, packet in ip_packets(capture):
            packets += [(time, packet), (time, packet[:12] + b"\xac" + packet[13:16] + b"\xac" + packet[17:])]
        checked = self.check_packets(packets, protocol="migratorydata")
        self.assertEqual(checked.having("broken"), set())
        self.assertIn("migratorydata.delivery.subscribed", checked.having("held"))


class UnreadTests(CaptureCase):
    def test_a_socket_is_followed_whatever_comes_before_it(self):
        head = [(CLIENT, http("HEAD /up HTTP/1.1")), (SERVER, http("HTTP/1.1 200 OK", b"ok")[:-2])]
        for before in [
            [(CLIENT, b"PROXY TCP4 192.0.2.1 192.0.2.2 1 2\r\n")],
            [(CLIENT, b"\r\n\r\n\0\r\nQUIT\n\x21\x11\0\x0c" + bytes(12))],
            exchange("POST /login", b"a=b"),
            exchange("GET /apps/1/channels?auth_signature=00") + head,
        ]:
            checked = self.check(self.capture(before + socket() + NONSENSE))
            self.assertEqual((checked.having("broken"), checked.blind), ({ENVELOPE}, {}), before)

    def test_a_reset_beyond_the_window_ends_nothing(self):
        checked = self.check(self.capture(socket() + [(SERVER, b"", 10**6, RESET)] + NONSENSE))
        self.assertEqual(checked.having("broken"), {ENVELOPE})

    def test_what_is_not_read_is_reported(self):
        ahead = [(SERVER, b"late", 9000)]
        for segments, reason in [
            (socket() + ahead, "gap"),
            (socket() + ahead + [(SERVER, b"", 9004, RESET)], "gap"),
            (socket("own", 7, "Sec-WebSocket-Extensions: x-unknown") + NONSENSE, "unreadable"),
        ]:
            self.assertEqual(self.check(self.capture(segments)).blind, {reason: 1})
