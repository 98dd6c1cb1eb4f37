// A client on Debian's node-ws.

const WebSocket = require("ws");

function connect() {
  const socket = new WebSocket("ws://hub/app/app-key?protocol=7", { handshakeTimeout: 5000 });
  const send = (event, data) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify({ event, data }));
  const pinger = setInterval(() => send("pusher:ping", {}), 2000);
  const silence = setTimeout(() => socket.terminate(), 5000);
  socket.on("message", (text) => {
    silence.refresh();
    const { event, data } = JSON.parse(text);
    if (event === "pusher:connection_established") send("pusher:subscribe", { channel: "news" });
    if (event === "story") console.log(JSON.stringify({ got: data, at: Date.now() / 1000, luck: Math.random() }));
  });
  socket.on("error", (error) => console.log(JSON.stringify({ lost: error.code })));
  socket.on("close", () => {
    clearInterval(pinger);
    clearTimeout(silence);
    setTimeout(connect, 1000 + 1000 * Math.random());
  });
}

connect();
