// What the page of test_browsers.py does. Each function returns what the page could read.

/** The answer, or the word `blocked` if the browser kept it from the page. */
async function ask(url, options = {}) {
  try {
    const response = await fetch(url, { credentials: "include", ...options });
    return { status: response.status, headers: Object.fromEntries(response.headers), text: await response.text() };
  } catch {
    return "blocked";
  }
}

/** Opens a socket. `next` waits for a message that has this text in it. */
function dial(url) {
  const socket = new WebSocket(url);
  const next = (text) =>
    new Promise((resolve, reject) => {
      socket.onmessage = ({ data }) => data.includes(text) && resolve(data);
      socket.onclose = () => reject(new Error(`closed before ${text}`));
    });
  return { socket, next };
}

/** Returns the channel's members, or else the auth endpoint's answer. */
async function joinPresence(server, backend, user) {
  const { socket, next } = dial(`ws://${server}/app/app-key?protocol=7`);
  const { socket_id } = JSON.parse(JSON.parse(await next("connection_established")).data);
  const channel = "presence-room";
  // A header of the application's own makes the browser ask first.
  const grant = await ask(`http://${backend}/eventflit/auth`, {
    method: "POST",
    headers: { Authorization: "Bearer page" },
    body: new URLSearchParams({ socket_id, channel_name: channel, user_id: user }),
  });
  if (grant.status !== 200) return grant.status ?? grant;
  socket.send(JSON.stringify({ event: "eventflit:subscribe", data: { channel, ...JSON.parse(grant.text) } }));
  return JSON.parse(JSON.parse(await next("subscription_succeeded")).data).presence.ids;
}

/** Returns the socket's first packet, or else the login's status. */
async function logInToRouter(router, key) {
  const headers = { "x-api-key": key, "lib-transport": "sio", "Content-Type": "application/json" };
  const login = await ask(`http://${router}/auth`, { method: "POST", headers, body: "{}" });
  if (login.status !== 200) return login.status;
  const { wsip, wsport, sessionkey } = JSON.parse(login.text);
  return dial(`ws://${wsip}:${wsport}/socket.io/?sessionkey=${sessionkey}&transport=websocket&EIO=4`).next("sid");
}

/** Logs in, and then writes and follows a database that needs the session's cookie. */
async function useFullSync(server) {
  const database = `http://${server}/convertigo/fullsync/notes`;
  const before = await ask(database);
  const login = await ask(`http://${server}/convertigo/projects/app/.json`, {
    method: "POST",
    headers: { "x-convertigo-sdk": "4.0", "x-xsrf-token": "fetch" },
    body: new URLSearchParams({ __sequence: "login", __uuid: "page", user: "ann" }),
  });
  // Its head comes while it waits.
  const feed = await fetch(`${database}/_changes?feed=longpoll`, { credentials: "include" });
  const put = await ask(`${database}/list`, { method: "PUT", headers: { "Content-Type": "application/json" }, body: "{}" });
  return {
    refusal: [before.status, JSON.parse(before.text).error],
    hasUser: "x-convertigo-authenticated" in login.headers,
    isTagged: (await ask(`${database}/list`)).headers.etag === `"${JSON.parse(put.text).rev}"`,
    changed: (await feed.json()).results.map((row) => row.id),
  };
}
