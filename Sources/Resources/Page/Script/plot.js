// Draws a chart: axes, shaded spans, lines, and a legend that reads out the values under the pointer.

const PLOT = { height: 216, top: 10, right: 20, bottom: 42, left: 68, tickRoom: 48, colours: 8, marks: 30 };

/**
 * `x` and `y` make a scale that has room for so many ticks. A line has a `name` and `points`. A point has `x`, `y`
 * (null for a gap) and `text` to read out, and may have an interval from `low` to `high`. `place` names an x.
 * With `isStepped`, a line keeps each point's y all the way back to the point before.
 * `shades` are spans of x, each with `from`, `to` and a `name`. A point that is `failed` is ringed.
 * Charts that have the same `peers`, an EventTarget, move their cursors together.
 */
function plot({ title, x, y, lines, place, shades = [], limits = [], caption, peers = new EventTarget(), ...style }) {
  const readouts = lines.map(() => html("output"));
  const position = html("output.position");
  const stress = (chosen) => () => canvas.querySelectorAll(".stroke").forEach((stroke, layer) => {
    stroke.classList.toggle("faded", chosen !== undefined && chosen !== lines.length - 1 - layer);
  });
  const key = (line, index) => {
    const listeners = { pointerenter: stress(index), pointerleave: stress(undefined) };
    return html("li", listeners, html(`i.key.${colour(index)}`), line.name, readouts[index]);
  };
  let moveCursor;
  peers.addEventListener("cursor", (event) => moveCursor?.(event.detail));
  const canvas = followWidth(html("div.canvas"), (width) => {
    const frame = plotFrame(width, x, y);
    const cursor = svg("line.cursor", { y1: PLOT.top, y2: frame.floor, visibility: "hidden" });
    moveCursor = ({ at }) => {
      cursor.setAttribute("visibility", at === undefined ? "hidden" : "visible");
      for (const end of ["x1", "x2"]) cursor.setAttribute(end, frame.across(at ?? 0));
    };
    const point = (event) => {
      const at = event.type === "pointerleave" ? undefined : nearestX(lines, frame, event, canvas);
      peers.dispatchEvent(new CustomEvent("cursor", { detail: { at } }));
      const faults = shades.filter(({ from, to }) => from <= at && at <= to).map((shade) => shade.name);
      fill(position, at !== undefined && [place(at), ...new Set(faults)].join(" · "));
      const isAt = ({ x }) => (style.isStepped ? x >= at : x === at);
      lines.forEach((line, index) => fill(readouts[index], line.points.find(isAt)?.text));
    };
    const attributes = { width, height: PLOT.height, role: "img", "aria-label": title };
    const listeners = { pointermove: point, pointerdown: point, pointerleave: point };
    const strokes = lines.map(({ points }, index) => {
      const look = colour(index) + (isCovered(lines, index) ? ".covered" : "");
      return svg(`g.stroke.${look}`, drawLine(points, index, frame, style));
    });
    const shading = svg("g.shades", shades.map((shade) => drawShade(shade, frame)));
    // The first line matters most, and so is drawn on top.
    const layers = [shading, drawAxes(frame), strokes.reverse(), limits.map((each) => drawLimit(each, frame)), cursor];
    fill(canvas, svg("svg", { ...attributes, ...listeners }, layers));
  });
  const heading = html("figcaption", html("b", failing(limits.some(({ passed }) => !passed), title)), position);
  const legend = html("ul.legend", lines.map(key), limits.map(limitKey));
  return html("figure.plot", heading, canvas, legend, caption && note(caption));
}

/** Once the colours are used up, they come again in dots. */
const colour = (index) => `colour-${index % PLOT.colours}${index < PLOT.colours ? "" : ".dotted"}`;

/** Whether a line that is drawn over this one has the very same course. */
function isCovered(lines, index) {
  const course = ({ points }) => points.map(({ x, y }) => [x, y]).join();
  return lines.slice(0, index).some((line) => course(line) === course(lines[index]));
}

const gallery = (plots) => plots.some(Boolean) && html("div.gallery", plots);

function plotFrame(width, makeX, makeY) {
  const [right, floor] = [width - PLOT.right, PLOT.height - PLOT.bottom];
  const [x, y] = [makeX(Math.max(2, Math.floor((right - PLOT.left) / PLOT.tickRoom))), makeY(5)];
  const tenths = (value) => Math.round(value * 10) / 10;
  const across = (value) => tenths(PLOT.left + x.share(value) * (right - PLOT.left));
  const up = (value) => tenths(floor - Math.min(Math.max(y.share(value), 0), 1) * (floor - PLOT.top));
  return { x, y, right, floor, across, up };
}

function drawAxes({ x, y, right, floor, across, up }) {
  const rows = y.ticks.map(({ value, text }) => [
    svg("line.grid", { x1: PLOT.left, x2: right, y1: up(value), y2: up(value) }),
    svg("text.end", { x: PLOT.left - 6, y: up(value) + 4 }, text),
  ]);
  const columns = x.ticks.map(({ value, text }) => [
    svg("line.axis", { x1: across(value), x2: across(value), y1: floor, y2: floor + 4 }),
    svg("text", { x: across(value), y: floor + 17 }, text),
  ]);
  return [
    rows,
    columns,
    svg("line.axis", { x1: PLOT.left, x2: right, y1: floor, y2: floor }),
    svg("text.title", { x: (PLOT.left + right) / 2, y: PLOT.height - 6 }, x.title),
    svg("text.title", { transform: `translate(11 ${(PLOT.top + floor) / 2}) rotate(-90)` }, y.title),
  ];
}

function drawShade({ from, to, name }, { across, floor }) {
  const box = { x: across(from), y: PLOT.top, width: Math.max(across(to) - across(from), 3), height: floor - PLOT.top };
  return svg("rect", box, svg("title", name));
}

function drawLine(points, rank, { across, up }, { hasMarks, isStepped }) {
  const isDrawn = (index) => Number.isFinite(points[index]?.y);
  const isDense = points.length > PLOT.marks;
  const isMarked = hasMarks && !isDense;
  const [path, marks] = [[], []];
  points.forEach(({ x, y, low, high, failed }, index) => {
    // Those of several lines stand side by side.
    if (y === Infinity) marks.push(svg("path.mark", { d: `M${across(x) - 6 * rank} ${PLOT.top - 8}l4 7h-8z` }));
    if (!isDrawn(index)) return;
    if (!isDrawn(index - 1)) path.push(`M${across(x)} ${up(y)}`);
    else path.push(isStepped ? `V${up(y)}H${across(x)}` : `L${across(x)} ${up(y)}`);
    if (isMarked && Number.isFinite(low) && Number.isFinite(high)) {
      const cap = (value) => `M${across(x) - 4} ${up(value)}h8`;
      marks.push(svg("path.interval", { d: `${cap(low)}${cap(high)}M${across(x)} ${up(low)}V${up(high)}` }));
    }
    if (failed) marks.push(svg("circle.ring", { cx: across(x), cy: up(y), r: isDense ? 2 : 6 }));
    // A point between two gaps would not show as a line.
    if (isMarked || !(isDrawn(index - 1) || isDrawn(index + 1))) {
      marks.push(svg("circle.mark", { cx: across(x), cy: up(y), r: isMarked ? 3 : 2 }));
    }
  });
  return [isDense && drawBand(points, { across, up }), svg("path.line", { d: path.join("") }), marks];
}

/** The intervals of many points, whose bars would hide the line. */
function drawBand(points, { across, up }) {
  if (!points.some(({ low }) => Number.isFinite(low))) return false;
  const drawn = points.filter(({ y }) => Number.isFinite(y));
  const edge = (side) => drawn.map((point) => `${across(point.x)} ${up(point[side] ?? point.y)}`);
  return svg("path.band", { d: `M${[...edge("high"), ...edge("low").reverse()].join("L")}Z` });
}

function nearestX(lines, frame, event, canvas) {
  const distance = (x) => Math.abs(canvas.getBoundingClientRect().left + frame.across(x) - event.clientX);
  const candidates = lines.flatMap((line) => line.points.map((point) => point.x));
  return candidates.reduce((best, x) => (distance(x) < distance(best) ? x : best), candidates[0]);
}
