"""pcapng, filters and pipes, as tshark and tcpdump read them."""

import select
import socket
import subprocess

from captures import FLAWED, SCENARIOS, CaptureCase
from harness import HOST, PATIENCE, SQUALL, until

STORMY = """
protocol: eventflit
duration: 30s
nodes:
  hub: {role: server}
  api: {role: backend}
  app: {role: client, count: 3, link: {latency: 20ms, loss: 10%}}
timeline:
  - {who: app, do: connect}
  - {who: app, do: subscribe, channel: news}
  - {at: 1s, every: 500ms, who: api, do: publish, channel: news, event: goal, size: 500B}
  - {at: 10s, who: app.1, do: offline, for: 3s, name: tunnel}
"""
FIELDS = ["frame.time_epoch", "frame.len", "ip.src", "tcp.seq_raw", "tcp.checksum"]


class PcapngTests(CaptureCase):
    def test_it_has_the_frames_of_the_pcap_with_names_and_comments(self):
        ran, out = self.judge("run", self.write("s.yaml", STORMY), "--pcap", "--pcapng")
        plain, noted = out / "s/capture.pcap", out / "s/capture.pcapng"
        self.assertEqual(self.rows(noted, "frame", *FIELDS), self.rows(plain, "frame", *FIELDS))
        names = {name for (name,) in self.rows(noted, "ip", "ip.src_host", options=["-Nn"])}
        self.assertEqual(names, {"hub", "api", "app.0", "app.1", "app.2"})
        comments = self.values(noted, "frame.comment")
        self.assertEqual(sum(text.startswith("Dropped") for text in comments), ran.run["metrics"]["packets.dropped"])
        self.assertIn("Dropped at app.1 by the fault 'tunnel'", comments)
        self.assertIn("Fault at 10s: offline on app.1, by the step 'tunnel'", comments)

    def test_a_violation_is_on_its_packet(self):
        scenario = SCENARIOS / "FieldReports/double-subscribe.yaml"
        _, out = self.judge("run", scenario, "--pcapng", "--set", "defect=double_subscribe")
        capture = out / "double-subscribe/capture.pcapng"
        marked = self.rows(capture, 'frame.comment contains "Broke eventflit.client.subscribes-once"', "frame.number")
        self.assertEqual(marked, self.rows(capture, 'eventflit.type == "subscribe"', "frame.number")[-1:])
        self.assertEqual(self.check(capture).run["failures"][0]["frame"], int(marked[0][0]))

    def test_a_mesh_has_an_interface_for_each_medium(self):
        mesh = "protocol: bridgefy\nduration: 20s\nnodes:\n  licence: {role: license_server}\n"
        mesh += "  phone: {role: phone, count: 2, place: {line: 10}, options: {licensed: false}}\ntimeline: [{who: phone, do: start}]"
        out = self.simulate(mesh, "--pcapng")
        media = self.values(out / "capture.pcapng", "frame.interface_name")
        for medium, name in [("network", "capture.pcap"), ("radio", "radio.pcap")]:
            self.assertEqual(media.count(medium), len(self.values(out / name, "frame.number")))
        self.assertEqual(set(media), {"network", "radio"})
        self.assertEqual(self.rows(out / "capture.pcapng", FLAWED, "frame.number"), [])

    def test_a_filter_and_a_length_keep_what_tcpdump_would(self):
        rule, expected = "host 10.0.0.3 and tcp[tcpflags] & tcp-push != 0", self.folder / "expected.pcap"
        with (self.simulate(STORMY) / "capture.pcap").open("rb") as whole, expected.open("wb") as kept:
            command = ["tcpdump", "--nano", "-r", "-", "-w", "-", rule]
            subprocess.run(command, stdin=whole, stdout=kept, stderr=subprocess.DEVNULL, check=True)
        out = self.simulate(STORMY, "--pcapng", "--filter", rule, "--snaplen", "80")
        for name in ("capture.pcap", "capture.pcapng"):
            self.assertEqual(self.rows(out / name, "frame", *FIELDS), self.rows(expected, "frame", *FIELDS))
            self.assertEqual(max(map(int, self.values(out / name, "frame.cap_len"))), 80)
        refused, _ = self.judge("run", self.folder / "scenario.yaml", "--filter", "prot 80")
        self.assertEqual(refused.status, 2)
        self.assertIn("--filter is no BPF expression", refused.output)

    def test_a_stream_that_cannot_be_written_is_an_error(self):
        command = [SQUALL, "run", self.write("s.yaml", STORMY), "--pcap-to", "-", "--out", self.folder / "out"]
        with open("/dev/full", "w") as full:
            result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
        self.assertEqual(result.returncode, 2)
        self.assertIn("No space left", result.stderr)

    def test_a_pipe_follows_a_live_run_which_outlasts_its_reader(self):
        scenario, log = self.write("s.yaml", "protocol: eventflit\nnodes: {hub: {role: server}}"), self.folder / "log"
        command = [SQUALL, "serve", scenario, "--listen", "hub=0", "--pcap-to", "-", "--out", self.folder / "out"]
        with log.open("w") as errors:
            squall = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors))
        self.addCleanup(squall.kill)
        reading = ["tshark", "-l", "-r", "-", "-Y", "http.response", "-Tfields", "-e", "http.response.code"]
        reader = self.enterContext(
            subprocess.Popen(reading, stdin=squall.stdout, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        )
        self.addCleanup(reader.kill)
        squall.stdout.close()
        port = int(until(lambda: log.read_text().partition("\n")[0], "'listening' line").rpartition(":")[2])

        def ask():
            with socket.create_connection((HOST, port), PATIENCE) as peer:
                peer.sendall(b"GET /nothing HTTP/1.1\r\nHost: hub\r\n\r\n")
                return peer.recv(12)[9:]

        self.assertEqual(ask(), b"404")
        self.assertTrue(select.select([reader.stdout], [], [], PATIENCE)[0])
        self.assertEqual(reader.stdout.readline(), b"404\n")
        reader.kill()
        self.assertEqual([ask(), ask()], [b"404"] * 2)
        squall.terminate()
        self.assertEqual(squall.wait(PATIENCE), 0, log.read_text())
