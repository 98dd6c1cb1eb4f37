// A server for public channels on Debian's node-ws. It trusts whoever publishes.

const http = require("http");
const { WebSocketServer } = require("ws");

const server = http.createServer((request, response) => {
  let body = "";
  request.on("data", (chunk) => (body += chunk));
  request.on("end", () => {
    const { name, data, channel, channels = [channel] } = JSON.parse(body);
    for (const socket of sockets.clients) {
      for (const each of channels.filter((wanted) => socket.channels.has(wanted))) socket.say(name, data, each);
    }
    response.setHeader("Content-Type", "application/json");
    response.end("{}");
  });
});
const sockets = new WebSocketServer({ server });

sockets.on("connection", (socket) => {
  const id = [0, 0].map(() => Math.floor(Math.random() * 1e9)).join(".");
  socket.channels = new Set();
  socket.say = (event, data, channel) => socket.send(JSON.stringify({ event, data, channel }));
  socket.say("pusher:connection_established", JSON.stringify({ socket_id: id, activity_timeout: 30 }));
  console.log(JSON.stringify({ greeted: id, at: Date.now() / 1000 }));
  socket.on("error", () => socket.terminate());
  socket.on("message", (text) => {
    const { event, data } = JSON.parse(text);
    if (event === "pusher:ping") socket.say("pusher:pong", "{}");
    if (event !== "pusher:subscribe") return;
    socket.channels.add(data.channel);
    socket.say("pusher_internal:subscription_succeeded", "{}", data.channel);
  });
});

server.listen(6001);
