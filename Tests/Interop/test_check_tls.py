"""`squall check` on TLS that OpenSSL wrote, and behind proxies."""

import codecs
import random
import subprocess

from captures import CaptureCase
from openssl import Connection, Endpoints
from packets import (
    CLIENT,
    SERVER,
    conversations,
    frame,
    http,
    pcap,
    pcapng_block,
    pcapng_interface,
    pcapng_packets,
    pcapng_section,
)
from test_check import OPENING, SUBSCRIBE, TWICE

ASK = [(CLIENT, frame(SUBSCRIBE, masked=True))]
# Its fault is in its last message, so only a reader that follows all of it finds that.
FAULTY = OPENING + ASK + ASK
TLS12 = {"MaxProtocol": "TLSv1.2"}
VERSIONS = [TLS12, {}]
SAME_ID = "eventflit.connect.fresh-socket-id"
ANSWERED = "eventflit.subscribe.answered"


def cut(segments, size):
    return [(side, data[at : at + size]) for side, data in segments for at in range(0, len(data), size)]


class TLSCase(CaptureCase):
    def setUp(self):
        super().setUp()
        if "credentials" not in vars(TLSCase):
            TLSCase.credentials = [path.read_text() for path in self.make_certificate()]
        self.files = [self.write(name, text) for name, text in zip(("cert.pem", "key.pem"), self.credentials)]
        self.used = []

    def endpoints(self, **settings):
        self.used.append(Endpoints(*self.files, **settings))
        return self.used[-1]

    def connect(self, **settings):
        return Connection(self.endpoints(**settings))

    @property
    def lines(self):
        return [line for endpoints in self.used for line in endpoints.log]

    def decrypt(self, *connections, lines=None):
        log = self.write("keys.log", "".join(line + "\n" for line in (self.lines if lines is None else lines)))
        return self.check(self.capture(*connections), "--keylog", log)

    def assert_faults(self, checked, count):
        self.assertIsNotNone(checked.run, checked.output)
        faults = {rule["id"]: rule["violations"] for rule in checked.run["rules"] if rule["violations"]}
        # Every connection gets the same greeting.
        faults.pop(SAME_ID, None)
        self.assertEqual((faults, checked.blind), ({TWICE: count}, {}), checked.output)


class DecryptionTests(TLSCase):
    def test_each_cipher_suite(self):
        modern = ["AES_128_GCM_SHA256", "AES_256_GCM_SHA384", "CHACHA20_POLY1305_SHA256", "AES_128_CCM_SHA256"]
        older = ["ECDHE-RSA-AES128-GCM-SHA256", "ECDHE-RSA-AES256-GCM-SHA384", "ECDHE-RSA-CHACHA20-POLY1305"]
        older += ["AES128-GCM-SHA256", "AES256-GCM-SHA384", "AES128-CCM", "AES256-CCM", "AES256-CCM8"]
        # CCM with a short tag is allowed only at the lowest level of security.
        settings = [
            {"Ciphersuites": f"TLS_{name}", "CipherString": "ALL:@SECLEVEL=0"}
            for name in [*modern, "AES_128_CCM_8_SHA256"]
        ]
        settings += [TLS12 | {"CipherString": f"{name}:@SECLEVEL=0"} for name in older]
        connections = [self.connect(**own) for own in settings]
        self.assert_faults(self.decrypt(*(own.say(FAULTY).segments for own in connections)), len(settings))

    def test_records_however_they_are_cut_padded_or_joined(self):
        connections = []
        for version in VERSIONS:
            *start, (_, first), (_, second) = self.connect(RecordPadding=512, **version).say(FAULTY).segments
            connections += [cut([*start, (CLIENT, first + second)], size) for size in (2, 700, 9000)]
        self.assert_faults(self.decrypt(*connections), 6)

    def test_a_retried_hello_and_a_chosen_protocol(self):
        retried = self.connect(Groups="X25519:P-384", server={"Groups": "P-384"}).say(FAULTY)
        chosen = [self.connect(alpn=b"http/1.1", **version).say(FAULTY).segments for version in VERSIONS]
        self.assert_faults(self.decrypt(retried.segments, *chosen), 3)
        hellos = self.values(self.capture(retried.segments, port=443), "tls.handshake.type")
        self.assertEqual(hellos.count("1"), 2)

    def test_keys_that_change(self):
        updated = self.connect().say(OPENING[:1]).do(SERVER, "SSL_key_update", 1).say(OPENING[1:] + ASK)
        updated.do(CLIENT, "SSL_key_update", 0).do(CLIENT, "SSL_key_update", 1).say(ASK)
        renegotiated = self.connect(**TLS12).say(OPENING + ASK).do(SERVER, "SSL_renegotiate").say(ASK)
        self.assertEqual(len(self.used[-1].log), 2)
        self.assert_faults(self.decrypt(updated.segments, renegotiated.segments), 2)

    def test_resumption_even_if_only_the_first_handshake_is_logged(self):
        connections, lines = [], []
        for settings in ({}, TLS12, TLS12 | {"Options": "-SessionTicket"}):
            endpoints = self.endpoints(**settings)
            first = Connection(endpoints).say(FAULTY)
            connections += [first.segments, Connection(endpoints, first).say(FAULTY).segments]
            lines += endpoints.log[:1] if settings else endpoints.log
        self.assert_faults(self.decrypt(*connections), 6)
        self.assert_faults(self.decrypt(*connections, lines=lines), 6)

    def test_early_data_counts_only_if_the_server_takes_it(self):
        endpoints, request = self.endpoints(), FAULTY[0][1]
        taken = Connection(endpoints, Connection(endpoints), early=request).say(FAULTY[1:])
        refused = Connection(endpoints, Connection(endpoints), early=b"nonsense\r\n\r\n", takes_early=False).say(FAULTY)
        self.assertEqual((taken.took_early, refused.took_early), (True, False))
        self.assert_faults(self.decrypt(taken.segments, refused.segments), 2)
        wrong = [line[:-8] + "0" * 8 if line.startswith("CLIENT_HANDSHAKE") else line for line in self.lines]
        self.assertEqual(self.decrypt(OPENING, refused.segments, lines=wrong).blind, {"tls_wrong_secret": 1})

    def test_close_notify_ends_a_stream_as_a_fin_does(self):
        for version in VERSIONS:
            left = self.connect(**version).say(OPENING + ASK).do(CLIENT, "SSL_shutdown").segments
            stayed = self.connect(**version).say(OPENING + ASK).segments
            self.assertEqual([self.is_overdue(segments) for segments in (left, stayed)], [False, True])

    def test_an_answer_may_be_in_a_record_that_has_begun(self):
        for version in VERSIONS:
            *start, (_, last) = self.connect(**version).say(OPENING + ASK + [(SERVER, frame("{}"))]).segments
            self.assertFalse(self.is_overdue([*start, (SERVER, last[:9])]))

    def is_overdue(self, segments):
        """Both sides acknowledge everything, and ten seconds pass."""
        *packets, (time, last) = conversations([segments + [(SERVER, b""), (CLIENT, b""), (SERVER, b"")]])
        log = self.write("keys.log", "\n".join(self.lines))
        checked = self.check_packets([*packets, (time + 10**10, last)], "--keylog", log)
        self.assertEqual(checked.blind, {})
        return ANSWERED in checked.having("broken")

    def test_what_cannot_be_decrypted_is_named(self):
        connections = [self.connect(**version).say(OPENING).segments for version in VERSIONS]
        self.used.clear()
        for version in VERSIONS:
            connections.append(self.connect(**version).say(FAULTY).segments)
            self.used[-1].log[:] = [line[:-8] + "0" * 8 for line in self.used[-1].log]
            connections.append(self.connect(alpn=b"h2", **version).say(FAULTY).segments)
            *start, (side, last) = self.connect(**version).say(FAULTY).segments
            connections.append([*start, (side, last[:-1] + bytes([last[-1] ^ 1]))])
        connections.append(self.connect(CipherString="ECDHE-RSA-AES128-SHA256", **TLS12).say(FAULTY).segments)
        checked = self.decrypt(*connections)
        reasons = {"tls_no_secret": 2, "tls_wrong_secret": 2, "http2": 2, "tls_corrupt": 2, "tls_unsupported": 1}
        self.assertEqual((checked.status, checked.blind), (0, reasons), checked.output)
        for checked, words in [
            (self.decrypt(*connections[:2]), "2 connections had a TLS session whose secrets the key log lacks"),
            (self.check(self.capture(*connections)), "9 connections had TLS, which needs --keylog"),
        ]:
            self.assertEqual(checked.status, 2)
            self.assertIn(words, checked.output)

    def test_no_change_of_a_byte_convicts(self):
        chance, connections = random.Random(4), []
        for version in VERSIONS:
            segments = self.connect(**version).say(OPENING).segments
            for _ in range(150):
                index = chance.randrange(len(segments))
                changed = bytearray(segments[index][1])
                changed[chance.randrange(min(len(changed), 150))] ^= 1 << chance.randrange(8)
                connections.append([*segments[:index], (segments[index][0], bytes(changed)), *segments[index + 1 :]])
        checked = self.decrypt(*connections)
        self.assertEqual(checked.having("broken"), set(), checked.output)
        self.assertLessEqual({"tls_corrupt", "tls_no_secret", "tls_wrong_secret"}, set(checked.blind))


class KeyLogTests(TLSCase):
    def setUp(self):
        super().setUp()
        self.connections = [self.connect(**version).say(FAULTY).segments for version in VERSIONS]
        self.text = "".join(line + "\n" for line in self.lines)

    def test_key_logs_as_people_save_them(self):
        capture, log = self.capture(*self.connections), self.folder / "saved"
        windows = self.text.replace("\n", "\r\n")
        for data in [
            codecs.BOM_UTF8 + windows.encode(),
            windows.encode("utf-16"),
            ("# Clés\n\nRSA 00 11\n" + self.text.upper().replace(" ", " \t") + self.text).strip().encode(),
        ]:
            log.write_bytes(data)
            checked = self.check(capture, "--keylog", log)
            self.assert_faults(checked, 2)
            self.assertNotIn("warning", checked.output)
        checked = self.decrypt(*self.connections, lines=[*self.lines, self.lines[0][:-10]])
        self.assert_faults(checked, 2)
        self.assertIn(f"1 malformed line, the first at line {len(self.lines) + 1}", checked.output)

    def test_several_logs_are_named_in_the_command_and_no_secret_is(self):
        logs = [self.write(f"{index}.log", "\n".join(own.log)) for index, own in enumerate(self.used)]
        words = ["--keylog", logs[0], "--keylog", logs[1]]
        checked, out = self.judge("check", self.capture(*self.connections), "--protocol", "eventflit", *words)
        self.assert_faults(checked, 2)
        self.assertIn(" ".join(map(str, words)), checked.run["command"])
        written = checked.output + "".join(file.read_text() for file in out.iterdir())
        self.assertEqual([line for line in self.lines if line[-16:] in written], [])

    def test_a_file_that_is_no_key_log_is_refused(self):
        for log, words in [(self.files[1], "no TLS key log"), (self.folder / "none", "No such file")]:
            checked = self.check(self.capture(OPENING), "--keylog", log)
            self.assertEqual((checked.status, checked.run), (2, None))
            self.assertIn(words, checked.output)

    def test_secrets_in_pcapng_before_or_after_the_packets(self):
        log, packets, injected = self.write("keys.log", self.text), conversations(self.connections), self.folder / "ng"
        subprocess.run(["editcap", "--inject-secrets", f"tls,{log}", self.saved(pcap(packets)), injected], check=True)
        with subprocess.Popen(["gzip", "-c", injected], stdout=subprocess.PIPE) as gzip:
            self.assert_faults(self.check("-", stdin=gzip.stdout), 2)
        secrets = pcapng_block(10, "II", 0x544C534B, len(self.text), data=self.text.encode())
        self.assert_faults(
            self.check(self.saved(pcapng_section() + pcapng_interface() + pcapng_packets(packets) + secrets)), 2
        )


class ProxyTests(TLSCase):
    def tunnel(self, target="hub.example:443", answer=b"HTTP/1.1 200 Connection established\r\n\r\n"):
        return [(CLIENT, f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n\r\n".encode()), (SERVER, answer)]

    def refusal(self, status):
        return self.tunnel(answer=http(f"HTTP/1.1 {status} No", b"Who are you?"))

    def test_what_is_inside_is_judged(self):
        request, answer = self.tunnel()
        connections = []
        for before in [
            self.tunnel(),
            self.tunnel("[fd00::1]:80", b"HTTP/1.0 200 OK\r\nContent-Length: 9\r\n\r\n"),
            cut(self.refusal(407) + self.tunnel(), 5),
            cut([(CLIENT, b"PROXY TCP4 192.0.2.1 192.0.2.2 1 2\r\n")], 4),
            cut([(CLIENT, b"\r\n\r\n\0\r\nQUIT\n\x21\x11\0\x0c" + bytes(12))], 5) + self.tunnel(),
        ]:
            connections += [before + FAULTY, before + self.connect().say(FAULTY).segments]
        ahead = [(CLIENT, request[1] + FAULTY[0][1]), (SERVER, answer[1] + FAULTY[1][1]), *FAULTY[2:]]
        nested = self.connect().say(self.tunnel() + self.connect(**TLS12).say(FAULTY).segments).segments
        self.assert_faults(self.decrypt(*connections, ahead, nested), len(connections) + 2)

    def test_nothing_is_convicted_after_a_refusal(self):
        request, answer = self.refusal(403)
        checked = self.check(
            self.capture(OPENING, self.refusal(407) + FAULTY, [request, FAULTY[0], answer, *FAULTY[2:]])
        )
        self.assertEqual((checked.status, checked.run["capture"]["connections"], checked.blind), (0, 1, {}))

    def test_the_target_tells_servers_apart(self):
        # Both connections get the same socket id.
        for other, broken in [("other.example:443", set()), ("HUB.example:443", {SAME_ID})]:
            checked = self.check(self.capture(self.tunnel() + OPENING, self.tunnel(other) + OPENING))
            self.assertEqual(checked.having("broken"), broken)

    def test_what_is_unread_counts_against_its_own_server(self):
        foreign = self.tunnel("bank.example:443") + self.connect().segments
        packets = conversations([self.tunnel() + OPENING, foreign, self.tunnel() + OPENING])
        checked = self.check_packets(packets[:-7] + packets[-2:])
        others = {spot["reason"]: spot["connections"] for spot in checked.run["capture"]["skipped_connections"]}
        self.assertEqual((checked.blind, others), ({"mid_connection": 1}, {"tls": 1}))
