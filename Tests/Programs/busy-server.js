// A server for client events on Debian's node-ws, which computes for each event and for each copy of it.
// Usage: busy-server.js ROUNDS_PER_EVENT ROUNDS_PER_COPY. It listens on loopback, prints its port, and trusts everyone.

const { pbkdf2Sync } = require("crypto");
const { WebSocketServer } = require("ws");

const [roundsPerEvent, roundsPerCopy] = process.argv.slice(2).map(Number);
const work = (rounds) => pbkdf2Sync("work", "salt", rounds, 32, "sha256");
const server = new WebSocketServer({ host: "127.0.0.1", port: 0 }, () => console.log(server.address().port));
let greeted = 0;

function relay(text, channel, sender) {
  work(roundsPerEvent);
  for (const socket of server.clients) {
    if (socket === sender || !socket.channels.has(channel)) continue;
    work(roundsPerCopy);
    socket.send(text, { binary: false });
  }
}

server.on("connection", (socket) => {
  const answer = (event, data, channel) => socket.send(JSON.stringify({ event, data: JSON.stringify(data), channel }));
  socket.channels = new Set();
  socket.on("error", () => socket.terminate());
  socket.on("message", (text) => {
    const message = JSON.parse(text);
    if (message.event.startsWith("client-")) {
      relay(text, message.channel, socket);
    } else if (message.event === "pusher:subscribe") {
      socket.channels.add(message.data.channel);
      answer("pusher_internal:subscription_succeeded", {}, message.data.channel);
    }
  });
  answer("pusher:connection_established", { socket_id: `1.${++greeted}`, activity_timeout: 120 });
});
