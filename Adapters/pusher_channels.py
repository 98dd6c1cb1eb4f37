"""What the adapters for Pusher's SDKs share."""

import hashlib
import hmac
import json

from squall_adapter import Node, emit


def user(node: Node) -> dict[str, object]:
    return {"user_id": node.options.get("user_id", node.name)}


def grant(node: Node, socket_id: str, channel: str) -> dict[str, str]:
    """Signs as the application's own server would."""
    data = {"channel_data": json.dumps(user(node))} if channel.startswith("presence-") else {}
    text = ":".join([socket_id, channel, *data.values()])
    signature = hmac.new(node.options["secret"].encode(), text.encode(), hashlib.sha256).hexdigest()
    return {"auth": f"{node.options['key']}:{signature}", **data}


def report(channel: str, name: str, data: object) -> None:
    """For an SDK that hands its application each of a channel's events as it came."""
    kind = name.removeprefix("pusher_internal:")
    if kind == "subscription_succeeded":
        emit(kind, channel=channel, data=data)
    elif kind in ("member_added", "member_removed"):
        member = json.loads(data) if isinstance(data, str) else data
        emit(kind, channel=channel, member=member["user_id"] if isinstance(member, dict) else None)
    elif not name.startswith("pusher"):
        emit("message", channel=channel, name=name, data=data)
