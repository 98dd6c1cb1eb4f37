"""`squall check` on the files that people have: joined, tunnelled, with poor clocks, and damaged."""

import gzip
import os
import struct
import subprocess
from xml.etree import ElementTree

from browser import Browser
from captures import SCENARIOS, CaptureCase
from packets import (
    CLIENT,
    ETHERNET,
    SERVER,
    as_ipv6,
    conversations,
    frame,
    pcap,
    pcapng_block,
    pcapng_interface,
    pcapng_packets,
    pcapng_section,
)
from test_check import OPENING, PROTOCOLS, SUBSCRIBE, TWICE

SECOND, EPOCH = 10**9, 1_700_000_000 * 10**9
ANSWERED = "eventflit.subscribe.answered"
ASK = [(CLIENT, frame(SUBSCRIBE, masked=True))]
ANSWER = [(SERVER, frame('{"event":"pusher_internal:subscription_succeeded","channel":"news","data":"{}"}'))]
ACKS = [(SERVER, b""), (CLIENT, b""), (SERVER, b""), (CLIENT, b"")]
FAULTY = conversations([OPENING + ASK + ASK])
# The question is frame 6, and the answer frame 11.
SOUND = conversations([OPENING + ASK + ACKS + ANSWER + ACKS])
IP_IN_ETHERNET = bytes(12) + b"\x08\0"
BLUETOOTH = 256


def moved(packets, *steps):
    """Each step is a frame's number, and the seconds by which it and all later ones move."""
    return [
        (EPOCH + time + sum(int(seconds * SECOND) for first, seconds in steps if number >= first), data)
        for number, (time, data) in enumerate(packets, 1)
    ]


def ip(protocol, payload, flags=0):
    return (
        struct.pack("!BBHHHBBH", 0x45, 0, 20 + len(payload), 0, flags, 64, protocol, 0)
        + b"\xc0\0\2\1\xc0\0\2\2"
        + payload
    )


def udp(port, payload):
    return ip(17, struct.pack("!HHHH", 40000, port, 8 + len(payload), 0) + payload)


def tally(checked, key):
    return {entry["reason"]: entry["frames"] for entry in checked.run["capture"][key]}


class FileCase(CaptureCase):
    def merge(self, *files, options=()):
        paths = [self.folder / f"part{index}" for index in range(len(files))]
        for path, data in zip(paths, files):
            path.write_bytes(data)
        subprocess.run(["mergecap", *options, "-w", self.folder / "merged", *paths], check=True)
        return self.folder / "merged"


class FormatTests(FileCase):
    def assert_as_tshark(self, capture):
        """The fault is found at the frame and time of the last message that tshark shows."""
        checked = self.check(capture)
        self.assertEqual((checked.having("broken"), checked.blind), ({TWICE}, {}), checked.output)
        number, time = self.rows(capture, 'eventflit.type == "subscribe"', "frame.number", "frame.time_relative")[-1]
        self.assertEqual(checked.run["failures"][0]["frame"], int(number))
        self.assertAlmostEqual(checked.run["failures"][0]["t"], float(time), places=5)
        return checked

    def test_interfaces_of_several_link_types_and_snap_lengths(self):
        framed = pcap([(time, IP_IN_ETHERNET + data) for time, data in FAULTY[1::2]], ETHERNET)
        radio = pcap([(time + 1000, bytes(30)) for time, _ in FAULTY[:3]], BLUETOOTH)
        checked = self.assert_as_tshark(self.merge(pcap(FAULTY[::2]), framed[:16] + b"\0\x10\0\0" + framed[20:], radio))
        self.assertEqual(tally(checked, "skipped_frames"), {"link_type": 3})
        self.assertIn("3 frames had the link type BLUETOOTH_LE_LL_WITH_PHDR", checked.output)

    def test_sections_byte_orders_resolutions_and_offsets(self):
        data = b""
        for order, resolution, ticks, offset, packets in [
            ("<", 6, 10**6, 0, FAULTY[:3]),
            (">", 128 + 20, 2**20, -7, FAULTY[3:5]),
            (">", 9, 10**9, 1_700_000_000, FAULTY[5:]),
        ]:
            stamped = [((time - offset * SECOND) * ticks // SECOND, data) for time, data in moved(packets)]
            data += (
                pcapng_section(order) + pcapng_interface(BLUETOOTH, order=order) + pcapng_block(99, "I", 0, order=order)
            )
            data += pcapng_interface(resolution=resolution, offset=offset, order=order) + pcapng_packets(
                stamped, 1, order
            )
        self.assertEqual(tally(self.assert_as_tshark(self.saved(data)), "clock_steps"), {})

    def test_packets_without_timestamps(self):
        blocks = b"".join(pcapng_block(3, "I", len(data), data=data) for _, data in FAULTY)
        self.assertEqual(
            self.check(self.saved(pcapng_section() + pcapng_interface() + blocks)).having("broken"), {TWICE}
        )

    def test_tunnels(self):
        vxlan = b"\x08\0\0\0\0\0\1\0" + IP_IN_ETHERNET
        for wrap in [
            lambda packet: udp(4789, vxlan + packet),
            lambda packet: udp(6081, b"\1\0\x65\x58\0\0\1\0" + bytes(4) + IP_IN_ETHERNET + packet),
            lambda packet: ip(47, b"\x30\0\x08\0" + bytes(8) + ip(4, packet)),
            lambda packet: ip(41, as_ipv6(packet)),
        ]:
            self.assert_as_tshark(self.saved(pcap([(time, wrap(data)) for time, data in FAULTY])))
        # On a container host, `tcpdump -i any` has each packet both in and out of its tunnel.
        both = [(time, packet) for time, data in FAULTY for packet in (udp(8472, vxlan + data), data)]
        self.assertEqual(len(self.check_packets(both).run["failures"]), 1)

    def test_skipped_frames_are_counted_by_kind(self):
        others = [udp(53, bytes(20)), ip(1, bytes(8)), ip(6, bytes(40), flags=0x2000), ip(6, bytes(4))]
        frames = [IP_IN_ETHERNET + data for data in others + [data for _, data in SOUND]] + [
            bytes(12) + b"\x08\6" + bytes(28)
        ]
        checked = self.check(self.saved(pcap(list(enumerate(frames)), ETHERNET)))
        kinds = {"not_tcp": 2, "fragment": 1, "bad_header": 1, "not_ip": 1}
        self.assertEqual((checked.status, tally(checked, "skipped_frames")), (0, kinds))
        self.assertIn("2 frames had IP but no TCP, the first at frame 1", checked.output)
        self.assertIn("link type BLUETOOTH", self.check(self.saved(pcap(SOUND, BLUETOOTH))).output)


class ClockTests(FileCase):
    def test_a_step_neither_breaks_nor_excuses_a_deadline(self):
        for steps, named in [
            ([(8, -2)], {"back": 1}),
            ([(8, -6)], {"back": 1}),
            ([(3, -86400), (8, -3600)], {"back": 2}),
            ([(4, -3600), (9, 3600)], {"back": 1, "forward": 1}),
            ([(8, 60), (9, -60)], {"stray": 1}),
            ([(8, -1.6e9), (9, 1.6e9)], {"stray": 1}),
            ([(1, -86400), (2, 86400)], {"forward": 1}),
            ([(8, 1e9)], {"forward": 1}),
            ([(8, -0.5)], {}),
        ]:
            for delay, broken in [(4, set()), (6, {ANSWERED})]:
                checked = self.check_packets(moved(SOUND, *steps, (11, delay)))
                self.assertEqual((checked.having("broken"), tally(checked, "clock_steps")), (broken, named), steps)
                self.assertEqual(checked.status, len(broken))

    def test_a_far_off_last_frame_makes_nothing_overdue(self):
        checked = self.check_packets(moved(SOUND[:10], (10, 86400)))
        self.assertEqual((checked.status, tally(checked, "clock_steps")), (0, {"stray": 1}))

    def test_joined_files_are_each_judged_and_not_held_against_each_other(self):
        # The first ends before its answer, and the second has the same socket id and lasts ten seconds.
        first, later = pcap(moved(SOUND[:10])), conversations([[], OPENING + ASK + ASK + ANSWER + ACKS])[2:]
        for seconds in (-100, 86400):
            checked = self.check(self.merge(first, pcap(moved(later, (1, seconds), (11, 10))), options=["-a"]))
            self.assertEqual(checked.having("broken"), {TWICE}, checked.output)
            self.assertIn("another capture seems to begin at frame 11", checked.output)

    def test_two_runs_joined_have_the_verdicts_of_each(self):
        # Squall gives the connections of both runs the same addresses and sequence numbers.
        for protocol, name in zip(PROTOCOLS[:2], ["members", "Guide/rpc"]):
            outs = [
                self.judge("run", SCENARIOS / protocol / f"{name}.yaml", "--pcap", "--seed", seed)[1] for seed in (1, 2)
            ]
            runs = [next(out.glob("*/capture.pcap")) for out in outs]
            apart = sum(self.check(run, protocol=protocol).run["capture"]["connections"] for run in runs)
            checked = self.check(self.merge(*(run.read_bytes() for run in runs), options=["-a"]), protocol=protocol)
            self.assertEqual((checked.status, checked.run["capture"]["connections"]), (0, apart), checked.output)

    def test_an_interface_whose_frames_are_written_late_adds_no_time(self):
        own, other = moved(SOUND, (9, 2), (11, 2)), moved([(0, udp(53, bytes(9)))] * 2)
        data = pcapng_section() + pcapng_interface() * 2 + pcapng_packets(other, 1)
        data += b"".join(pcapng_packets(own[at : at + 2]) + pcapng_packets(other, 1) for at in range(0, len(own), 2))
        checked = self.check(self.saved(data))
        self.assertEqual((checked.status, round(checked.run["duration"])), (0, 4))


class ReportTests(FileCase):
    def reports(self, data, *arguments):
        """Returns what was checked, JUnit's cases, summary.md, and the browser on the page."""
        words = ["check", self.saved(data), "--protocol", "eventflit", *arguments]
        checked, out = self.judge(*words, env=os.environ | {"GITHUB_ACTIONS": "true"})
        (self.folder / "profile").mkdir()
        page = Browser(self.folder / "profile")
        self.addCleanup(page.close)
        page.open(out / "index.html")
        self.assertEqual(page.complaints, [])
        return checked, ElementTree.parse(out / "junit.xml"), (out / "summary.md").read_text(), page

    def test_no_report_passes_a_damaged_capture(self):
        known = self.write("known.txt", "written\n")
        checked, junit, summary, page = self.reports(pcap(SOUND)[:-5], "--known-failures", known)
        words = f"the capture is damaged: frame {len(SOUND)} cannot be read"
        self.assertEqual((checked.status, checked.run["status"], checked.run["known_failure"]), (2, "failed", False))
        self.assertRegex(checked.output, f"(?s)^FAIL.*\n0 passed, 1 failed.*\n::error [^\n]*{words}")
        self.assertIn(words, checked.run["failures"][0]["message"])
        self.assertIn(words, junit.find(".//error").get("message"))
        self.assertIn(words, summary)
        self.assertNotIn("passed", summary)
        self.assertEqual(page.each("header .badge"), ["failed"])
        self.assertIn(words, page.each(".card.bad")[0])

    def test_each_report_shows_what_was_not_judged(self):
        packets = conversations([OPENING, [(CLIENT, b"\x16\3\1\0\5hello")]]) + [(10**7, udp(53, bytes(9)))]
        checked, junit, summary, page = self.reports(pcap(packets))
        words = "1 connection had TLS, which needs --keylog, the first at frame 8"
        self.assertRegex(checked.output, f"(?s)^PASS.*unjudged  {words}.*\n::warning [^\n]*{words}")
        self.assertIn(words, junit.find(".//testcase[@name='connections: tls']/skipped").get("message"))
        self.assertIn("no failure, but 1 connection could not be judged", summary)
        self.assertIn(words, page.each(".card.caution")[0])
        for text in (checked.output, summary, *page.each("main")):
            self.assertIn("1 frame had IP but no TCP", text)

    def test_damaged_pcapng_names_its_cause(self):
        start, packet = pcapng_section() + pcapng_interface() + pcapng_packets(FAULTY), pcapng_packets(FAULTY[:1])
        for rest, words in [
            (packet[:-1], "the file ends within a block"),
            (packet[:-1] + b"\1", "a block's two lengths differ"),
            (b"\xff" * 40, "a block claims a length of"),
            (pcapng_packets(FAULTY[:1], 5), "the file does not describe interface 5"),
            (pcapng_block(6, "5I", 0, 0, 0, 99, 99), "a block is shorter than its content"),
        ]:
            checked = self.check(self.saved(start + rest))
            self.assertEqual((checked.status, checked.having("broken")), (1, {TWICE}))
            self.assertIn(f"frame 8 cannot be read: {words}", checked.run["capture"]["damage"])

    def test_corrupt_gzip_convicts_nobody(self):
        # The checksum comes last, long after the changed byte has been judged.
        filler = [(10**8, udp(53, bytes(60000)))] * 20
        data = gzip.compress(pcap(SOUND + filler), compresslevel=0).replace(b'{"event"', b'{"evil!"', 1)
        checked = self.check(self.saved(data))
        self.assertEqual((checked.status, checked.run["status"], checked.having("broken")), (2, "failed", set()))
        self.assertIn("the gzip data is corrupt", checked.run["capture"]["damage"])
        self.assertIn(
            "the gzip data is corrupt", self.check(self.saved(gzip.compress(pcap(SOUND))[:-8] + bytes(8))).output
        )
