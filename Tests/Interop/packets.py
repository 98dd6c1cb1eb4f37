"""Writes conversations as captures, and takes captures apart."""

import base64
import hashlib
import struct
import zlib

CLIENT, SERVER = 0, 1
ETHERNET, RAW_IP = 1, 101
RESET = 0x04


def deflated(texts):
    """As one side of a WebSocket sends them."""
    deflater = zlib.compressobj(wbits=-15)
    return [(deflater.compress(text.encode()) + deflater.flush(zlib.Z_SYNC_FLUSH))[:-4] for text in texts]


def frame(payload, opcode=1, final=True, flagged=False, masked=False):
    """Of a WebSocket. It is `flagged` as compressed."""
    payload = payload.encode() if isinstance(payload, str) else payload
    head = bytes([final << 7 | flagged << 6 | opcode, masked << 7 | min(len(payload), 126)])
    head += struct.pack("!H", len(payload)) if len(payload) >= 126 else b""
    return head + (b"\x55" * 4 + bytes(byte ^ 0x55 for byte in payload) if masked else payload)


def http(start, body=b"", headers=()):
    sized = () if any("chunked" in header for header in headers) else (f"Content-Length: {len(body)}",)
    host = () if start.startswith("HTTP/") else ("Host: h",)
    return "\r\n".join([start, *host, *headers, *sized, "", ""]).encode() + body


def exchange(request, body=b"", headers=(), reply=b"{}"):
    return [(CLIENT, http(f"{request} HTTP/1.1", body, headers)), (SERVER, http("HTTP/1.1 200 OK", reply))]


def upgrade(target, *headers):
    rest = "".join(f"{header}\r\n" for header in ("Upgrade: websocket", "Connection: Upgrade", *headers)) + "\r\n"
    key = base64.b64encode(b"sixteen bytes...").decode()
    accept = base64.b64encode(hashlib.sha1(f"{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11".encode()).digest()).decode()
    own = f"Host: hub\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {key}\r\n"
    return [
        (CLIENT, f"GET {target} HTTP/1.1\r\n{own}{rest}".encode()),
        (SERVER, f"HTTP/1.1 101 Switching Protocols\r\nSec-WebSocket-Accept: {accept}\r\n{rest}".encode()),
    ]


def conversations(connections, port=41234):
    """Each connection is its segments: a sender, its bytes, and perhaps their offset and flags. Returns times and IP packets."""
    packets = []
    for index, segments in enumerate(connections):
        # The sequence numbers wrap round early.
        hosts, ports, origin, sent = [b"\x0a\0\0\1", b"\x0a\0\0\2"], [50000 + index, port], 2**32 - 40, [0, 0]
        opening = [(CLIENT, b"", -1), (SERVER, b"", -1)]
        for side, data, *place in opening + segments:
            offset = place[0] if place else sent[side]
            flags = place[1] if place[1:] else 0x18 if offset >= 0 else [0x02, 0x12][side]
            numbers = (ports[side], ports[1 - side], (origin + offset) % 2**32, (origin + sent[1 - side]) % 2**32)
            tcp = struct.pack("!HHIIBBHHH", *numbers, 0x50, flags, 65535, 0, 0) + data
            ip = struct.pack("!BBHIBBH", 0x45, 0, 20 + len(tcp), 0, 64, 6, 0) + hosts[side] + hosts[1 - side] + tcp
            packets.append((len(packets) * 10**6, ip))
            sent[side] = sent[side] if flags == RESET else max(sent[side], offset + len(data))
    return packets


def pcap(packets, link=RAW_IP):
    """Times are in nanoseconds."""
    records = (struct.pack("<IIII", *divmod(time, 10**9), len(data), len(data)) + data for time, data in packets)
    return struct.pack("<IHHiIII", 0xA1B23C4D, 2, 4, 0, 0, 1 << 18, link) + b"".join(records)


def pcapng_block(kind, layout, *numbers, data=b"", order="<"):
    body = struct.pack(order + layout, *numbers) + data + bytes(-len(data) % 4)
    length = struct.pack(order + "I", len(body) + 12)
    return struct.pack(order + "I", kind) + length + body + length


def pcapng_section(order="<"):
    return pcapng_block(0x0A0D0D0A, "IHHq", 0x1A2B3C4D, 1, 0, -1, order=order)


def pcapng_interface(link=RAW_IP, resolution=9, offset=0, order="<"):
    """`offset` is in seconds."""
    options = (9, 1, resolution, 14, 8, offset, 0)
    return pcapng_block(1, "HxxI HHBxxx HHq I", link, 0, *options, order=order)


def pcapng_packets(packets, interface=0, order="<"):
    """Times are in the interface's ticks."""
    return b"".join(
        pcapng_block(6, "5I", interface, *divmod(time, 2**32), len(data), len(data), data=data, order=order)
        for time, data in packets
    )


def ip_packets(capture):
    """Of a capture.pcap of Squall's."""
    data, offset, packets = capture.read_bytes(), 24, []
    while offset < len(data):
        seconds, nanoseconds, length, _ = struct.unpack_from("<IIII", data, offset)
        packets.append((seconds * 10**9 + nanoseconds, data[offset + 30 : offset + 16 + length]))
        offset += 16 + length
    return packets


def as_ipv6(packet):
    """With a header of options before TCP."""
    payload = b"\6" + bytes(7) + packet[20 : int.from_bytes(packet[2:4], "big")]
    hosts = (b"\xfd" + bytes(11) + packet[start : start + 4] for start in (12, 16))
    return struct.pack("!IHBB", 6 << 28, len(payload), 60, 64) + b"".join(hosts) + payload
