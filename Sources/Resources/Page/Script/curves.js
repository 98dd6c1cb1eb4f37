// Charts a sweep: each metric against one axis, with a line for each combination of the others.

function sweepCurves(sweep, firstAcross = mainAxis(sweep)) {
  if (sweep.axes.length === 0) return false;
  const values = sweep.axes.map((_, axis) => axisValues(sweep.points, axis));
  const across = menu("Across", sweep.axes, firstAcross);
  const pins = values.map((each, axis) => menu(sweep.axes[axis], [["all", ""], ...each.map(({ value }) => value)]));
  const measured = sweep.metrics.map(({ name }) => name).filter((name) => sweep.points.some((p) => name in p.metrics));
  const extra = menu("Also show", [["nothing", ""], ...measured.filter((name) => !sweep.shown.includes(name))]);
  const isFailing = (name) => sweep.points.some((point) => failsOn(point, name));
  const shown = sweep.shown.toSorted((a, b) => isFailing(b) - isFailing(a));
  extra.hidden = extra.control.length === 1;
  const charts = html("div");
  const draw = () => {
    const axis = across.control.selectedIndex;
    pins.forEach((pin, index) => (pin.hidden = index === axis));
    const isChosen = ({ value }, index) => index === axis || ["", value].includes(pins[index].control.value);
    const points = sweep.points.filter((point) => point.at.every(isChosen));
    const metrics = [extra.control.value, ...shown].filter((name) => measured.includes(name));
    fill(charts, curveCharts(sweep, points, metrics, { axis, values: values[axis] }));
  };
  draw();
  return [html("div.filters", { input: draw }, sweep.axes.length > 1 && [across, pins], extra), charts];
}

/** The one that was searched, or else the one with the most values. */
function mainAxis({ axes, points, search }) {
  const lengths = axes.map((_, axis) => axisValues(points, axis).length);
  return axes.at(search ? -1 : lengths.lastIndexOf(Math.max(...lengths)));
}

/** Its coordinates: rising if they are numbers, and otherwise in the order of the grid. */
function axisValues(points, axis) {
  const values = [...new Map(points.map(({ at }) => [at[axis].value, at[axis]])).values()];
  return isNumeric(values) ? values.sort((a, b) => a.number - b.number) : values;
}

const isNumeric = (values) => values.every(({ unit }) => unit !== undefined && unit === values[0].unit);

const coordinatesText = (at) => at.map(({ name, value }) => `${name}=${value}`).join(", ");

/** A sweep or a check has null for no value, and "inf" where a run has null. */
const figureText = (value, unit) => quantity(value === "inf" ? null : (value ?? undefined), unit);

const marginText = (margin, unit) => (margin > 0 ? ` ± ${quantity(margin, unit)}` : "");

const checksOn = ({ checks = [] }, metric) => checks.filter((check) => check.metric === metric);

const failsCheck = ({ failures }, check) => failures.some(({ subject }) => subject === check.expected);

const failsOn = (point, metric) => checksOn(point, metric).some((check) => failsCheck(point, check));

function curveCharts(sweep, points, metrics, across) {
  const families = [...Map.groupBy(points, ({ at }) => coordinatesText(at.toSpliced(across.axis, 1)))];
  const chart = (measure) => curveChart(families.slice(0, PLOT.colours), across, measure);
  const passing = points.some(({ passed, seeds }) => passed < seeds.length) && chart({
    title: "Runs that passed", label: "share of seeds", unit: "share",
    read: ({ passed, seeds }) => ({ mean: passed / seeds.length }),
  });
  const means = metrics.map((name) => chart({
    title: name, label: "mean", unit: sweep.metrics.find((metric) => metric.name === name).unit,
    read: (point) => ({ ...point.metrics[name], failed: failsOn(point, name) }),
    checks: (point) => checksOn(point, name),
  }));
  const crowding = families.length > PLOT.colours
    && ` Only ${PLOT.colours} of ${number(families.length)} lines are drawn; choose values above to see the others.`;
  const method = "Each point is the mean of a whole run's figure over the seeds, with its 95% confidence interval.";
  const ringed = points.some((point) => metrics.some((name) => failsOn(point, name)))
    && " A ring marks where a check of that metric failed.";
  const scoped = metrics.some((name) => checksOn(points[0] ?? {}, name).some((check) => !isOfWholeRun({ check })))
    && " A check of some nodes or times judges another figure than the one that is drawn.";
  return [gallery([...means, passing]), note(method, ringed, scoped, crowding)];
}

function curveChart(families, { axis, values }, { title, label, unit, read, checks = () => [] }) {
  const position = ({ value }) => values.findIndex((each) => each.value === value);
  const toX = isNumeric(values) ? (coordinate) => coordinate.number : position;
  const lines = families.map(([name, points]) => ({
    name: name || title,
    points: points.map((point) => {
      const { mean, margin, failed } = read(point);
      const interval = margin > 0 && { low: mean - margin, high: mean + margin };
      const text = figureText(mean, unit) + marginText(margin, unit);
      return { x: toX(point.at[axis]), y: mean === "inf" ? Infinity : mean, ...interval, text, failed };
    }).sort((a, b) => a.x - b.x),
  }));
  const all = lines.flatMap((line) => line.points);
  const bounds = curveLimits(families.map(([, points]) => points), checks, (point) => toX(point.at[axis]));
  const { limits, extents } = fitLimits(bounds, all.map(({ y }) => y));
  const extremes = [...all.filter(({ y }) => Number.isFinite(y)), ...extents.map((y) => ({ y }))];
  return plot({
    title, lines, limits, hasMarks: true,
    caption: all.some(({ y }) => y === Infinity) && "A triangle at the top stands for an infinite mean.",
    place: (x) => coordinatesText([values.find((value) => toX(value) === x)]),
    x: (room) => coordinateScale(values, room),
    y: (room) => estimateScale(extremes, { label, unit, room }),
  });
}

/** A limit may change along an axis, as in `connected == $viewers`. Lines that share a limit have it drawn once. */
function curveLimits(families, checks, toX) {
  const limits = families.flatMap((points) => checks(points[0]).map((_, index) => {
    const steps = points.map((point) => ({ point, check: checks(point)[index] })).filter(({ check }) => check);
    const { metric, operator, expected } = steps[0].check;
    const isFixed = steps.every(({ check }) => check.expected === expected);
    return {
      name: isFixed ? expected : `${metric} ${operator} its limit`,
      operator,
      isFixed,
      passed: !steps.some(({ point, check }) => failsCheck(point, check)),
      points: steps.map(({ point, check }) => ({ x: toX(point), y: check.limit })),
    };
  }));
  const course = ({ name, isFixed, points }) => (isFixed ? name : name + JSON.stringify(points));
  return [...Map.groupBy(limits, course).values()].map((alike) => ({
    ...alike[0],
    passed: alike.every(({ passed }) => passed),
    points: alike.flatMap(({ points }) => points).sort((a, b) => a.x - b.x),
  }));
}

function coordinateScale(values, room) {
  const { name: label, unit } = values[0];
  if (!isNumeric(values)) return namedScale(values.map(({ value }) => value), { label, room });
  const isWhole = unit === "count" && values.every((value) => Number.isInteger(value.number));
  return fittingScale(values[0].number, values.at(-1).number, { label, unit, room, isWhole, isTight: true });
}

/** Shares are often all close to the whole, so their axis starts near the lowest. */
function estimateScale(points, options) {
  const lowest = Math.min(...points.map(({ y }) => y));
  const highest = Math.max(0, ...points.map(({ y, high }) => high ?? y));
  if (options.unit !== "share") return fittingScale(lowest, highest, options);
  return linearScale(Math.max(Math.min(0.99, ...points.map(({ y, low }) => low ?? y)), 0), 1, options);
}
