// Draws the radios of a mesh and their links, at the time that a slider chooses.

const MAP = { tallest: 460, shortest: 90, margin: 14, footer: 26, pace: 150 };

function meshMap({ map }) {
  if (!map) return false;
  const { frames, nodes, population } = map;
  const isPlaced = frames[0].places.length > 0;
  const [canvas, clock, tally] = [html("div.canvas"), html("output.clock"), html("output")];
  const last = frames.length - 1;
  const slider = html("input", { type: "range", min: 0, max: last, value: last, "aria-label": "Time" });
  let view;
  const show = () => {
    const frame = frames[slider.value];
    const reached = frame.delivered.filter((count) => count > 0).length;
    slider.setAttribute("aria-valuetext", moment(frame.t));
    fill(clock, moment(frame.t));
    fill(tally, `${counted(frame.links.length / 2 + frame.omitted_links, "link")} · ${number(reached)} reached`);
    if (view) fill(canvas, drawMesh(map, frame, view));
  };
  slider.addEventListener("input", show);
  followWidth(canvas, (width) => {
    view = isPlaced ? groundView(map, width) : ringView(nodes.length, width);
    show();
  });
  const keys = [["reached", "got a message meant for it"], ["waiting", "got none"], ["down", "offline or crashed"]];
  const limits = [
    !isPlaced && "The trace of contacts has no places, so the radios stand in a ring.",
    nodes.length < population
      && `It shows ${number(nodes.length)} of ${counted(population, "radio")}, and only the links among those.`,
    frames.some((frame) => frame.omitted_links > 0) && "Some links are counted but not drawn.",
  ].filter(Boolean);
  return html(
    "figure.map",
    html("div.controls", playButton(slider, show), slider, clock),
    canvas,
    html("ul.legend", keys.map(([state, text]) => html("li", html(`i.key.${state}`), text)), html("li", tally)),
    limits.length > 0 && note(limits.join(" ")),
  );
}

function playButton(slider, show) {
  let timer;
  const stop = () => {
    timer = clearInterval(timer);
    fill(button, "Play");
  };
  const moveTo = (value) => {
    slider.value = value;
    show();
    if (slider.value === slider.max) stop();
  };
  const start = () => {
    timer = setInterval(() => moveTo(slider.valueAsNumber + 1), MAP.pace);
    fill(button, "Pause");
    if (slider.value === slider.max) moveTo(0);
  };
  const button = html("button", { click: () => (timer ? stop() : start()) }, "Play");
  slider.addEventListener("input", stop);
  return button;
}

const pairs = (flat) => Array.from({ length: flat.length / 2 }, (_, index) => flat.slice(2 * index, 2 * index + 2));

/** Fits all that is ever on the ground, with north up. */
function groundView(map, width) {
  const points = [map.walls, ...map.frames.map((frame) => frame.places)].flatMap(pairs);
  const [[west, east], [south, north]] = [0, 1].map((axis) => (
    [Math.min, Math.max].map((pick) => points.reduce((best, point) => pick(best, point[axis]), points[0][axis]))
  ));
  const room = width - 2 * MAP.margin;
  const zoom = Math.min(room / Math.max(east - west, 1), MAP.tallest / Math.max(north - south, 1));
  const height = Math.max((north - south) * zoom, MAP.shortest) + 2 * MAP.margin;
  const centre = { x: (west + east) / 2, y: (south + north) / 2 };
  const project = ([x, y]) => [width / 2 + (x - centre.x) * zoom, height / 2 - (y - centre.y) * zoom];
  const metres = linearScale(0, room / zoom, { room: 8 }).ticks[1].value;
  const bar = `M${MAP.margin} ${height + 8}v5h${metres * zoom}v-5`;
  const walls = pairs(pairs(map.walls).map(project)).map(([from, to]) => `M${from}L${to}`).join("");
  const scenery = [
    svg("path.wall", { d: walls }),
    svg("path.axis", { d: bar }),
    svg("text.start", { x: MAP.margin + metres * zoom + 6, y: height + 15 }, `${number(metres)}\u00a0m`),
  ];
  return { width, height: height + MAP.footer, scenery, places: (frame) => pairs(frame.places).map(project) };
}

function ringView(count, width) {
  const height = Math.min(width, MAP.tallest);
  const radius = height / 2 - MAP.margin;
  const ring = Array.from({ length: count }, (_, index) => (2 * Math.PI * index) / count)
    .map((angle) => [width / 2 + radius * Math.sin(angle), height / 2 - radius * Math.cos(angle)]);
  return { width, height, scenery: [], places: () => ring };
}

function drawMesh({ nodes }, frame, view) {
  const places = view.places(frame);
  const links = pairs(frame.links).map(([a, b]) => `M${places[a]}L${places[b]}`).join("");
  const r = nodes.length > 100 && view.width < 600 ? 2.5 : nodes.length > 30 ? 4 : 5;
  const radios = places.map(([cx, cy], index) => {
    const state = frame.down.includes(index) ? "down" : frame.delivered[index] > 0 ? "reached" : "waiting";
    const tip = svg("title", `${nodes[index]}: ${counted(frame.delivered[index], "message")}`);
    return svg(`circle.${state}`, { cx, cy, r }, tip);
  });
  const attributes = { width: view.width, height: view.height, role: "img", "aria-label": "Map of the mesh" };
  return svg("svg", attributes, svg("path.links", { d: links }), view.scenery, radios);
}
