// Draws the limit of an expectation on a chart.
//
// A limit has a `name`, and is `passed` or not. It lies at one `x`, or else runs through `points` with `x` and `y`.
// One that applies at a single `moment` is marked there. `operator` says which side of it is allowed.

/** A limit that holds and is so many times beyond every value would flatten them, and is only named. */
const LIMIT_REACH = 20;

/** Returns the limits, with `isOffChart` where due, and the values that the chart's scale must take in. */
function fitLimits(limits, values) {
  const highest = values.reduce((best, value) => (Number.isFinite(value) ? Math.max(best, value) : best), 0);
  const places = ({ x, points }) => points?.map(({ y }) => y) ?? [x];
  const isFar = (limit) => limit.passed && highest > 0 && places(limit).every((place) => place > LIMIT_REACH * highest);
  const fitted = limits.map((limit) => ({ ...limit, isOffChart: isFar(limit) }));
  return { limits: fitted, extents: fitted.filter((limit) => !limit.isOffChart).flatMap(places) };
}

const limitTone = ({ passed }) => (passed ? "good" : "bad");

/** So that colour is not all that tells. */
const limitSign = ({ passed }) => (passed ? "✓" : "✗");

function limitKey(limit) {
  const text = `${limitSign(limit)} ${limit.name}${limit.isOffChart ? " (off the chart)" : ""}`;
  return html(`li.limit.${limitTone(limit)}`, html("i.key"), text);
}

function drawLimit(limit, { across, up, floor }) {
  if (limit.isOffChart) return false;
  const group = (...parts) => svg(`g.limit.${limitTone(limit)}`, parts);
  if (!limit.points) return group(svg("path.bound", { d: `M${across(limit.x)} ${PLOT.top}V${floor}` }));
  const { points, moment, operator } = limit;
  const course = `M${points.map(({ x, y }) => `${across(x)} ${up(y)}`).join("L")}`;
  const edge = { "<": PLOT.top, ">": floor }[operator[0]];
  const isShaded = !limit.passed && edge !== undefined && moment === undefined;
  const isMarked = moment !== undefined || points.length === 1;
  return group(
    isShaded && svg("path.forbidden", { d: `${course}V${edge}H${across(points[0].x)}Z` }),
    svg(isMarked ? "path.bound.faint" : "path.bound", { d: course }),
    isMarked && svg("path.moment", { d: `M${across(moment ?? points[0].x)} ${up(points[0].y) - 5}l5 5l-5 5l-5 -5z` }),
  );
}

/** The expectations of a run that compared a metric with a figure. */
const checksOf = (run) => run.expectations.filter(({ check }) => Number.isFinite(check?.limit));
