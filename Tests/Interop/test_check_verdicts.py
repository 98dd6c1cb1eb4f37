"""`squall check` convicts nobody of what is allowed, misses nothing that is not, and quotes only its own protocol."""

import gzip
import json
import re
import zlib
from pathlib import Path

from captures import CaptureCase
from packets import (
    CLIENT,
    RESET,
    SERVER,
    conversations,
    exchange,
    frame,
    http,
    pcapng_interface,
    pcapng_packets,
    pcapng_section,
    upgrade,
)
from pusher_wire import (
    GREETING,
    NONSENSE,
    SECRETS,
    asked,
    join,
    said,
    signature,
    socket,
)

ACK, FIN, SECOND = 0x10, 0x11, 10**9
API = "eventflit.api.signature"
ENVELOPE = "eventflit.message.envelope"
FORGED = "POST /apps/1/events?auth_key=own&auth_timestamp=1&auth_signature=00 HTTP/1.1"
EVENT = b'{"name":"e","channel":"news","data":"1"}'
PRIVATE = b"4111-1111"


def control(before, side, flags):
    """A segment without data that follows these."""
    return [(side, b"", sum(len(segment[1]) for segment in before if segment[0] == side), flags)]


def after_silence(segments):
    """The packets of a connection on which all is acknowledged, and nothing is said for a minute."""
    segments = segments + control(segments, SERVER, ACK) + control(segments, CLIENT, ACK) * 2
    *packets, (time, last) = conversations([segments])
    return [*packets, (time + 60 * SECOND, last)]


def translated(packets, source=None, destination=None):
    """Each packet before and after a host has changed the client's address, or the server's."""
    doubled = []
    for time, packet in packets:
        changes = {b"\x0a\0\0\1": source, b"\x0a\0\0\2": destination}
        hosts = b"".join(changes[packet[at : at + 4]] or packet[at : at + 4] for at in (12, 16))
        doubled += [(time, packet), (time + 1000, packet[:12] + hosts + packet[20:])]
    return doubled


class VerdictCase(CaptureCase):
    def assert_broken(self, segments, rules, *arguments, **options):
        checked = self.check(self.capture(segments), *arguments, **options)
        self.assertEqual((checked.status, checked.having("broken")), (int(bool(rules)), rules), checked.output)
        return checked


class ForeignTrafficTests(VerdictCase):
    def test_one_header_or_path_is_no_evidence(self):
        chatter = [(SERVER, frame(PRIVATE)), (CLIENT, frame(PRIVATE, opcode=2, masked=True))]
        for protocol, connections in {
            "eventflit": [
                upgrade("/app/chat?protocol=mqtt") + chatter,
                upgrade("/app/chat?protocol=2") + chatter,
                exchange("GET /download?auth_signature=1", reply=PRIVATE),
                exchange("GET /apps/7/users", reply=PRIVATE),
                exchange("POST /hook", PRIVATE, ["X-Pusher-Key: k"]),
                exchange("POST /device/app/1/status", PRIVATE),
            ],
            "databridges": [
                exchange("POST /v1/orders", headers=["x-api-key: abc"], reply=PRIVATE),
                upgrade("/socket.io/?EIO=4&sessionkey=1") + [(SERVER, frame('42["chat",1]'))],
            ],
            "migratorydata": [
                upgrade("/socket") + chatter,
                exchange("POST /open", PRIVATE, reply=PRIVATE),
                exchange("POST /send", PRIVATE, ["Content-Type: application/octet-stream"]),
            ],
            "convertigo": [
                exchange("GET /fullsync/photos", reply=PRIVATE),
                exchange("GET /projects/7/.json", reply=PRIVATE),
                exchange("GET /feed/_changes", reply=PRIVATE),
            ],
        }.items():
            checked = self.check(self.capture(*connections), protocol=protocol)
            self.assertEqual(checked.status, 2, checked.output)
            self.assertIn(f"no traffic of {protocol}", checked.output)

    def test_a_reply_is_evidence_and_the_request_keeps_its_frame(self):
        reply = b'{"sessionkey":"s3cr3t","wsip":"h","wsport":80,"secured":false}'
        login = exchange("POST /login", headers=["x-api-key: abc"], reply=reply)
        checked = self.assert_broken(exchange("GET /") + login, {"databridges.login.reply"}, protocol="databridges")
        failure = checked.run["failures"][0]
        self.assertEqual([message["frame"] for message in failure["wire"]] + [failure["frame"]], [5, 6, 6])
        self.assertNotIn("s3cr3t", json.dumps(checked.run))

    def test_other_exchanges_on_a_judged_connection_are_neither_judged_nor_quoted(self):
        refused = [(CLIENT, http(FORGED, EVENT)), (SERVER, http("HTTP/1.1 401 No"))]
        taken = [(CLIENT, http(FORGED, EVENT)), (SERVER, http("HTTP/1.1 200 OK"))]
        checked = self.assert_broken(refused + exchange("GET /card", reply=PRIVATE) + taken, {API}, *SECRETS)
        self.assertNotIn("card", json.dumps(checked.run))
        self.assertNotIn(PRIVATE.decode(), json.dumps(checked.run))
        self.assert_broken(refused + upgrade("/chat") + NONSENSE, set(), *SECRETS)
        self.assert_broken(refused + [(CLIENT, http("GET /card HTTP/1.1")), (SERVER, b"nonsense\r\n")], set())

    def test_a_shared_server_convicts_no_other_application(self):
        checked = self.check(self.capture(socket(), exchange("GET /apps/1/users", reply=PRIVATE)), *SECRETS)
        self.assertEqual((checked.status, checked.run["capture"]["connections"]), (0, 1), checked.output)
        refused = [(CLIENT, http(FORGED, EVENT)), (SERVER, http("HTTP/1.1 401 No"))]
        self.assert_broken(refused + [(CLIENT, http("GET /search?q=a b HTTP/1.1"))], set())
        upload = [(CLIENT, http("POST /upload HTTP/1.1")), (SERVER, b"HTTP/1.1 100 Continue\r\n\r\n")]
        self.assertEqual(self.check(self.capture(upload + exchange(FORGED[:-9], EVENT)), *SECRETS).status, 2)

    def test_pipelined_responses_go_with_their_own_requests(self):
        reply = b'{"sessionkey":"k","wsip":"h","wsport":"80","secured":false}'
        login = exchange("POST /auth", headers=["x-api-key: k", "lib-transport: sio"], reply=reply)
        other = exchange("POST /orders", headers=["x-api-key: k"], reply=PRIVATE)
        self.assert_broken(login + [other[0], login[0], other[1], login[1]], set(), protocol="databridges")

    def test_a_forged_request_is_judged_on_any_route_and_behind_a_prefix(self):
        for path in ["/apps/1/connections", "/ws/apps/1/channels"]:
            self.assert_broken(exchange(f"GET {path}?auth_key=own&auth_timestamp=1&auth_signature=00"), {API}, *SECRETS)

    def test_an_unsigned_query_of_a_known_server_is_judged(self):
        checked = self.check(self.capture(socket(), exchange("GET /apps/1/channels")), *SECRETS)
        self.assertEqual(checked.having("broken"), {API})

    def test_a_key_that_nothing_uses_is_named(self):
        self.assertIn("nothing in the capture uses the key", self.assert_broken(socket("typo"), set(), *SECRETS).output)

    def test_a_token_in_a_binary_frame_is_masked(self):
        hello = b"\x09\0\1\0\4HIDE\0"
        segments = upgrade("/socket") + [(CLIENT, frame(hello, opcode=2, masked=True))] + NONSENSE
        checked = self.assert_broken(segments, {"migratorydata.frame.syntax"}, protocol="migratorydata")
        self.assertNotIn(b"HIDE".hex(), json.dumps(checked.run))

    def test_couchdb_is_known_whatever_its_client(self):
        def listing(*sequences):
            rows = [{"seq": sequence, "id": "a", "changes": [{"rev": "1-a"}]} for sequence in sequences]
            return exchange("GET /db/_changes?since=3", reply=json.dumps({"results": rows, "last_seq": 4}).encode())

        self.assert_broken(listing(4), set(), protocol="convertigo")
        for wrong in [listing(2), listing(4, 4)]:
            self.assert_broken(wrong, {"convertigo.sync.changes"}, protocol="convertigo")

    def test_tokens_in_quotes_are_masked(self):
        token = "eyJhbGciOiJub25lIn0.eyJzdWIiOiJhbm4ifQ.c2ln"
        opening = upgrade("/app/own;jsessionid=HIDE1?protocol=7&ticket=HIDE2&HIDE3", "Authorization: Bearer HIDE4")
        checked = self.assert_broken(opening + said("pusher:error", [token, "Bearer HIDE5"]) + NONSENSE, {ENVELOPE})
        self.assertIn("?protocol=7&ticket=***", checked.output)
        self.assertNotRegex(checked.output + json.dumps(checked.run), "HIDE|eyJ")


class AllowedTests(VerdictCase):
    def test_one_socket_on_both_sides_of_address_translation(self):
        packets = conversations([socket() + join()])
        for hosts in [(b"\xac\x11\0\2", None), (None, b"\xac\x11\0\3"), (b"\xac\x11\0\2", b"\xac\x11\0\3")]:
            checked = self.check_packets(translated(packets, *hosts))
            self.assertEqual((checked.status, checked.run["capture"]["connections"]), (0, 1), checked.output)
        twice = self.check(self.capture(socket(), socket()))
        self.assertEqual(twice.having("broken"), {"eventflit.connect.fresh-socket-id"})

    def test_an_upgrade_to_another_protocol_must_have_been_offered(self):
        switched = [(SERVER, b"HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n")]
        offer = [(CLIENT, http(FORGED, EVENT, ["Connection: Upgrade", "Upgrade: h2c"]))]
        checked = self.assert_broken(offer + switched + [(CLIENT, b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")], set())
        self.assertEqual(sum(checked.blind.values()), 1)
        self.assert_broken([(CLIENT, http(FORGED, EVENT))] + switched, {"websocket.handshake.accept"})

    def test_a_second_key_is_taken_on_trust_and_no_key_is_not(self):
        for query, broken in [("auth_key=second&auth_signature=00", set()), ("", {API})]:
            self.assert_broken(exchange(f"POST /apps/1/events?{query}", EVENT), broken, *SECRETS)
        for auth, broken in [("second:00", set()), ("00", {"eventflit.subscribe.signature"})]:
            checked = self.assert_broken(self.private(auth=auth), broken, *SECRETS)
            self.assertNotIn("eventflit.subscribe.signature", checked.having("held"))

    def private(self, **data):
        acknowledgement = said("pusher_internal:subscription_succeeded", {}, channel="private-a")
        return socket() + asked("pusher:subscribe", channel="private-a", **data) + acknowledgement

    def test_channel_data_that_is_empty_may_be_signed_or_not(self):
        for signed in ["1.2:private-a", "1.2:private-a:"]:
            checked = self.assert_broken(self.private(auth=signature(signed), channel_data=""), set(), *SECRETS)
            self.assertIn("eventflit.subscribe.signature", checked.having("held"))

    def test_an_older_revision_owes_only_what_it_promised(self):
        plain = [(SERVER, frame('{"event":"pusher:connection_established","data":{"socket_id":"a-b"}}'))]
        greeting = said("pusher:connection_established", GREETING)
        for last_without, segments, rule in [
            (3, greeting + asked("pusher:subscribe", channel="news"), "eventflit.subscribe.answered"),
            (4, greeting + asked("pusher:ping"), "eventflit.ping.answered"),
            (5, said("pusher:error", {"code": 4001}), "eventflit.error.close-code"),
            (6, plain, "eventflit.connect.greeting"),
        ]:
            for revision in [last_without, last_without + 1]:
                checked = self.check_packets(after_silence(upgrade(f"/app/own?protocol={revision}") + segments))
                broken = checked.having("broken") - {"eventflit.connect.version"}
                self.assertEqual(broken, set() if revision == last_without else {rule}, checked.output)

    def test_an_echo_is_told_from_another_client_s_equal_event_only_where_others_are_seen(self):
        typing = '{"event":"client-typing","channel":"private-a","data":"{}"}'
        segments = self.private(auth="own:00") + [(CLIENT, frame(typing, masked=True)), (SERVER, frame(typing))]
        self.assert_broken(segments, set())
        other = upgrade("/app/own?protocol=7") + said("pusher:connection_established", {**GREETING, "socket_id": "3.4"})
        packets = conversations([segments, other])
        first, second = packets[: len(segments) + 2], packets[len(segments) + 2 :]
        mixed = [(at * 10**6, packet) for at, (_, packet) in enumerate(first[:-2] + second + first[-2:])]
        self.assertEqual(self.check_packets(mixed).having("broken"), {"eventflit.client-event.no-echo"})

    def test_a_late_draft_of_websocket(self):
        self.assert_broken([(side, data.replace(b"Version: 13", b"Version: 8")) for side, data in socket()], set())

    def test_deflate_goes_on_after_a_final_block(self):
        def finished(text, history=b""):
            deflater = zlib.compressobj(wbits=-15, zdict=history) if history else zlib.compressobj(wbits=-15)
            return deflater.compress(text) + deflater.flush()

        text = b'{"event":"pusher:pong","data":"{}"}'
        messages = [finished(text[:9]) + finished(text[9:]) + b"\0", finished(text, text), finished(text, text) + b"\0"]
        opening = socket("own", 7, "Sec-WebSocket-Extensions: permessage-deflate")
        checked = self.assert_broken(opening + [(SERVER, frame(data, flagged=True)) for data in messages], set())
        self.assertEqual([rule["exercised"] for rule in checked.run["rules"] if rule["id"] == ENVELOPE], [4])

    def test_an_answer_ahead_of_its_body_is_not_the_next_request_s(self):
        request = http(FORGED, EVENT)
        early = [(CLIENT, request[:-5]), (SERVER, http("HTTP/1.1 401 No")), (CLIENT, request[-5:])]
        checked = self.assert_broken(early + exchange("GET /health"), set(), *SECRETS)
        self.assertIn(API, checked.having("held"))

    def test_a_compressed_reply(self):
        reply = gzip.compress(b'{"sessionkey":"k","wsip":"h","wsport":"80","secured":false}')
        login = [
            (CLIENT, http("POST /auth HTTP/1.1", b"{}", ["x-api-key: k", "lib-transport: sio"])),
            (SERVER, http("HTTP/1.1 200 OK", reply, ["Content-Encoding: gzip"])),
        ]
        self.assertIn("databridges.login.reply", self.assert_broken(login, set(), protocol="databridges").having("held"))

    def test_a_checkpoint_from_before_the_capture_may_conflict(self):
        def asking(method, status):
            reply = http(f"HTTP/1.1 {status} X", b"{}", ["Server: CouchDB/3"])
            return [(CLIENT, http(f"{method} /db/_local/a HTTP/1.1", b"{}")), (SERVER, reply)]

        self.assert_broken(asking("PUT", 409), set(), protocol="convertigo")
        refused = asking("GET", 404) + asking("PUT", 409)
        self.assert_broken(refused, {"convertigo.checkpoint.stored"}, protocol="convertigo")


class EndingTests(VerdictCase):
    def test_a_response_that_ends_with_its_connection_is_judged(self):
        for head in [b"HTTP/1.0 200 OK\r\n\r\n", b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n"]:
            segments = [(CLIENT, http(FORGED, EVENT)), (SERVER, head + b"{}")]
            for side, flags in [(SERVER, FIN), (SERVER, RESET), (CLIENT, RESET)]:
                self.assert_broken(segments + control(segments, side, flags), {API}, *SECRETS)
            self.assert_broken(segments, {API}, *SECRETS)

    def test_its_body_is_judged_only_if_it_is_whole(self):
        request = http("POST /auth HTTP/1.1", b"{}", ["x-api-key: k", "lib-transport: sio"])
        segments = [(CLIENT, request), (SERVER, b'HTTP/1.1 200 OK\r\n\r\n{"sessionkey"')]
        for flags, broken in [(FIN, {"databridges.login.reply"}), (RESET, set())]:
            self.assert_broken(segments + control(segments, SERVER, flags), broken, protocol="databridges")
        abandoned = segments + control(segments, CLIENT, FIN) + control(segments, SERVER, FIN)
        self.assert_broken(abandoned, set(), protocol="databridges")

    def test_a_join_excuses_nothing_in_the_second_capture(self):
        later = [(time + 7200 * SECOND, packet) for time, packet in conversations([socket() + NONSENSE])]
        self.assertEqual(self.check_packets(conversations([socket()]) + later).having("broken"), {ENVELOPE})

    def test_a_step_of_the_clock_holds_for_an_interface_that_was_idle(self):
        request = socket() + asked("pusher:subscribe", channel="news")
        answer = said("pusher_internal:subscription_succeeded", {}, channel="news")
        own = [packet for _, packet in conversations([request + control(request, SERVER, ACK) + answer])]
        other = conversations([[]], port=22)[0][1]
        frames = [(1, 100, packet) for packet in own[:5]] + [(0, second, other) for second in (200, 200, 190, 190)]
        frames += [(1, 220, own[5]), (1, 220, own[6]), (0, 220, other), (0, 220, other), (1, 220, own[7])]
        blocks = [pcapng_packets([(second * SECOND, packet)], interface) for interface, second, packet in frames]
        checked = self.check(self.saved(pcapng_section() + pcapng_interface() * 2 + b"".join(blocks)))
        self.assertIn("eventflit.subscribe.answered", checked.having("held"), checked.output)


class LossTests(CaptureCase):
    def test_the_silence_of_a_distant_server_counts_only_once_it_shows_that_it_sent_nothing(self):
        segments = socket()
        segments += control(segments, CLIENT, ACK) + asked("pusher:subscribe", channel="news")
        segments += control(segments, SERVER, ACK)
        for ending, broken in [
            (control(segments, CLIENT, RESET), set()),
            (said("pusher_internal:subscription_succeeded", {}, channel="news"), set()),
            (control(segments, CLIENT, FIN) + control(segments, SERVER, FIN), {"eventflit.subscribe.answered"}),
        ]:
            packets, time = [], 0
            for at, (_, packet) in enumerate(conversations([segments + ending])):
                is_from_server = packet[15] == 2
                time += 20 * SECOND if at == len(segments) + 2 else 40 * 10**6 if is_from_server else 10**4
                packets.append((time, packet))
            self.assertEqual(self.check_packets(packets).having("broken"), broken)

    def test_a_lost_acknowledgement_convicts_nobody(self):
        scenarios = sorted((Path(__file__).parent / "lossy").glob("*.yaml"))
        self.assertEqual(len(scenarios), 4)
        for scenario in scenarios:
            capture = self.simulate(scenario) / "capture.pcap"
            protocol = re.search(r"(?m)^protocol: (\w+)", scenario.read_text())[1]
            for options in [[], ["--scenario", scenario]]:
                checked = self.check(capture, *options, protocol=protocol)
                self.assertEqual((checked.status, checked.having("broken")), (0, set()), checked.output)
