"""The client suite's application on sockudo-python, which runs until it is killed.

Usage: sockudo_app.py PORT [mended]. Mended, the SDK takes a normal close like any other.
"""

import asyncio
import functools
import sys
import warnings

import pusher
import sockudo_python as sockudo
from harness import HOST


class MendedClient(sockudo.SockudoClient):
    async def _receive_loop(self):
        socket = self.socket
        await super()._receive_loop()
        if self.socket is socket:
            await self._handle_socket_closed(socket.close_code, "")


async def authorize(request):
    signer = pusher.Pusher("1", "app-key", "app-secret", host=HOST)
    grant = signer.authenticate(request.channel_name, request.socket_id, {"user_id": "app"})
    return sockudo.ChannelAuthorizationData(grant["auth"], grant["channel_data"])


async def main(port, is_mended):
    # The SDK leaves dead sockets to its WebSocket library, which by default takes 40 s to find one.
    sockudo.client.ws_connect = functools.partial(
        sockudo.client.ws_connect, ping_interval=0.2, ping_timeout=1.5, close_timeout=0.1
    )
    options = sockudo.SockudoOptions(
        cluster="none",
        protocol_version=1,
        force_tls=False,
        enabled_transports=[sockudo.SockudoTransport.WS],
        ws_host=HOST,
        ws_port=port,
        wss_port=port,
        http_host=HOST,
        channel_authorization=sockudo.ChannelAuthorizationOptions(custom_handler=authorize),
    )
    client = (MendedClient if is_mended else sockudo.SockudoClient)("app-key", options)
    client.subscribe("conformance")
    room = client.subscribe("presence-conformance")
    room.bind(
        "pusher:subscription_succeeded",
        lambda members, _: asyncio.create_task(room.trigger("client-members", {"count": members.count})),
    )
    await client.connect()
    await asyncio.Event().wait()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    asyncio.run(main(int(sys.argv[1]), sys.argv[2:] == ["mended"]))
