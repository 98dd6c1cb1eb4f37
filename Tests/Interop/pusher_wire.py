"""Pieces of Pusher conversations, for captures that are written by tests."""

import hashlib
import hmac
import json

from packets import CLIENT, SERVER, frame, upgrade

SECRETS = ["--set", "key=own", "--set", "secret=hush", "--set", "app_id=1"]
NONSENSE = [(SERVER, frame("no JSON"))]
GREETING = {"socket_id": "1.2", "activity_timeout": 120}


def said(event, data, **more):
    return [(SERVER, frame(json.dumps({"event": event, "data": json.dumps(data), **more})))]


def asked(event, **data):
    return [(CLIENT, frame(json.dumps({"event": event, "data": data}), masked=True))]


def socket(key="own", version=7, *headers):
    return upgrade(f"/app/{key}?protocol={version}", *headers) + said("pusher:connection_established", GREETING)


def signature(text):
    return "own:" + hmac.new(b"hush", text.encode(), hashlib.sha256).hexdigest()


def join(count=1):
    """With a signature that is wrong under any secret."""
    roster = {"presence": {"ids": ["ann"], "hash": {"ann": {}}, "count": count}}
    request = asked("pusher:subscribe", channel="presence-room", auth="own:00", channel_data='{"user_id":"ann"}')
    return request + said("pusher_internal:subscription_succeeded", roster, channel="presence-room")
