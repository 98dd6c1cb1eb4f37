"""As much of WebSocket as the two Python clients need."""

import base64
import json
import os


def upgrade():
    key = base64.b64encode(os.urandom(16)).decode()
    headers = f"Host: hub\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Key: {key}\r\n"
    return f"GET /app/app-key?protocol=7 HTTP/1.1\r\n{headers}Sec-WebSocket-Version: 13\r\n\r\n".encode()


def frame(event, data):
    payload, mask = json.dumps({"event": event, "data": data}).encode(), os.urandom(4)
    return bytes([0x81, 0x80 | len(payload)]) + mask + bytes(byte ^ mask[i % 4] for i, byte in enumerate(payload))


PING = ("pusher:ping", {})
SUBSCRIBE = ("pusher:subscribe", {"channel": "news"})
