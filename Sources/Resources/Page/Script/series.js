// Charts a run's metrics against time, with its faults shaded and its limits drawn.

/** A chart is left out if its first metrics, as many as `needs`, have nothing to show. */
const TIME_CHARTS = [
  { title: "Connected", label: "clients", metrics: ["connected"] },
  { title: "Throughput", label: "messages", metrics: ["delivered", "published", "missed", "duplicated"], needs: 2 },
  { title: "Latency", label: "latency", metrics: ["latency.p50", "latency.p99"] },
  { title: "CPU utilisation", label: "busy", metrics: ["cpu.utilization"] },
  { title: "Calls", label: "calls", metrics: ["calls.ok", "calls.failed"], needs: 2 },
  { title: "Call latency", label: "latency", metrics: ["call_latency.p50", "call_latency.p99"] },
  { title: "Connecting", label: "connections", metrics: ["connects", "connect_attempts"], needs: 2 },
  { title: "Traffic", label: "sent", metrics: ["bytes"] },
  { title: "Longest link queue", label: "waiting", metrics: ["queue.max"] },
  { title: "Network drops", label: "count", metrics: ["packets.dropped", "overflows", "retransmits"], needs: 3 },
];

/** These are left to series.csv. */
const UNCHARTED = ["published.acked", "published.failed", "reordered", "calls", "packets"];

/** Levels that only a check gives a series. */
const CHECKED_LEVELS = ["unrecovered", "members", "rosters.wrong"];

/** As many as stand side by side on a wide screen. */
const LEADING_CHARTS = 3;

/** Pointing at a moment in one chart marks it in all. */
const TIME_CURSOR = new EventTarget();

/** The charts that lead the page, which are those with a failed limit if there are any, and the others. */
function timeCharts(run) {
  if (!hasSeries(run)) return {};
  const charts = metricCharts(run);
  const drawn = charts.flatMap((chart) => chart.checks);
  const ofChecks = checksOf(run).filter((each) => !drawn.includes(each) && isWorthAChart(each));
  const all = [...charts, ...ofChecks.map((expectation) => historyChart(run, expectation))];
  const failed = all.filter(({ checks }) => checks.some(({ passed }) => !passed));
  const limited = charts.filter(({ checks }) => checks.length > 0);
  const leading = [...new Set([...failed, ...limited, ...all])].slice(0, LEADING_CHARTS);
  const others = all.filter((chart) => !leading.includes(chart));
  const draw = (some) => gallery(some.map((chart) => timePlot(run, chart)));
  return { leading: all.length > 0 && [draw(leading), seriesNote(run)], others: draw(others) };
}

const hasSeries = (run) => run.series !== undefined && run.duration > 0;

function seriesNote(run) {
  const shading = faultShades(run).length > 0 && [" ", html("i.key.shade"), "A fault is in force."];
  const missed = hasNews(run.series.columns, "missed") && " A missed message counts where it was published.";
  return note(`A point for each ${quantity(run.series.interval, "time")}.`, missed, shading);
}

function hasNews(columns, metric) {
  return columns[metric]?.some((value) => value !== null && (value > 0 || isPercentile(metric)));
}

const family = (metric) => metric.split(".")[0];

const isPercentile = (metric) => /\.p\d+$/.test(metric);

const isLevel = (run, metric) => run.series.levels.includes(metric) || CHECKED_LEVELS.includes(metric);

/** Whether its series counts what happened in each interval. */
function isTotal(run, metric) {
  return !isLevel(run, metric) && !isPercentile(metric) && !["queue.max", "cpu.utilization"].includes(metric);
}

/** Those of the whole run, each with the `checks` whose limits it can show. */
function metricCharts(run) {
  const { columns } = run.series;
  const isNews = (metric) => hasNews(columns, metric);
  const known = [...TIME_CHARTS.flatMap((chart) => chart.metrics), ...UNCHARTED];
  const own = Object.keys(columns).filter((metric) => !known.includes(metric) && isNews(metric));
  const families = [...new Set(own.map(family))].map((name) => (
    { title: capitalised(name), label: name, metrics: own.filter((each) => family(each) === name) }
  ));
  const charts = [...TIME_CHARTS, ...families].filter(({ metrics, needs = 1 }) => metrics.slice(0, needs).some(isNews));
  return charts.map((chart) => {
    const metrics = chart.metrics.filter((metric, index) => index === 0 || isNews(metric));
    const lines = metrics.map((metric) => timeLine(run, metric, columns[metric]));
    return { ...chart, metric: metrics[0], lines, checks: seriesChecks(run, metrics) };
  });
}

/** A limit on a total says nothing of its rate, but one on its busiest second does. */
function seriesChecks(run, metrics) {
  const limited = metrics.map((name) => (isTotal(run, name) ? run.series.interval === 1 && `${name}.peak` : name));
  return checksOf(run).filter(({ check }) => check.all_nodes && limited.includes(check.metric));
}

/** A figure that passed and never moved, such as no duplicates, makes an empty chart. */
function isWorthAChart({ passed, check }) {
  const values = check.history?.filter((value) => value !== null) ?? [];
  return values.length > 0 && (!passed || values.some((value) => value !== values[0]));
}

/** How the very figure that a check compared came about, for its own nodes and window. */
function historyChart(run, expectation) {
  const { metric, history } = expectation.check;
  const name = isLevel(run, metric) ? metric : `${metric} so far`;
  const points = history.map((y, index) => (
    { x: Math.min((index + 1) * run.series.interval, run.duration), y, text: valueText(y, run.units[metric]) }
  ));
  return { title: name, label: family(metric), metric, lines: [{ name, points }], checks: [expectation] };
}

const valueText = (value, unit, per = "") => (value === null ? NONE : quantity(value, unit) + per);

/** A total is drawn as a rate. Within a second, a rate would make one message look like a thousand. */
function timeLine(run, metric, values, { name = metric, isRate = run.series.interval >= 1 } = {}) {
  const { interval } = run.series;
  const per = !isTotal(run, metric) ? "" : isRate ? "/s" : `/${quantity(interval, "time")}`;
  const points = values.map((value, index) => {
    const [from, to] = [index * interval, Math.min((index + 1) * interval, run.duration)];
    const y = per === "/s" ? value / Math.max(to - from, Math.min(interval, 1)) : value;
    return { x: isLevel(run, metric) ? to : (from + to) / 2, y, text: valueText(y, run.units[metric], per) };
  });
  return { name, points, per };
}

function timePlot(run, { title, label, metric, lines, checks = [], caption, duration = run.duration }) {
  const values = lines.flatMap((line) => line.points.map((point) => point.y));
  // Utilisation is read against its ceiling.
  if (metric === "cpu.utilization") values.push(1);
  const { limits, extents } = fitLimits(checks.map((expectation) => timeLimit(run, expectation)), values);
  const [unit, per] = [run.units[metric], lines[0].per];
  const isWhole = !unit && values.every((value) => value === null || Number.isInteger(value));
  const highest = Math.max(0, ...values, ...extents);
  // A ratio of deliveries is close to the whole.
  const lowest = metric === "delivery_ratio" ? Math.min(0.99, ...values.filter(isPresent), ...extents) : 0;
  return plot({
    title, lines, limits, caption, shades: faultShades(run), place: moment, peers: TIME_CURSOR,
    x: (room) => linearScale(0, duration, { label: "time", unit: "time", room, isTight: true }),
    y: (room) => linearScale(lowest, highest, { label, unit, per, room, isWhole }),
  });
}

/** A level with no period is checked at the end. */
function timeLimit(run, { expected, passed, check }) {
  const whole = [0, run.duration];
  const period = check.period ?? (isLevel(run, check.metric) ? [run.duration, run.duration] : whole);
  const [from, to] = period.map((time) => Math.min(time, run.duration));
  const points = (from === to ? whole : [from, to]).map((x) => ({ x, y: check.limit }));
  return { name: expected, passed, operator: check.operator, points, moment: from === to ? from : undefined };
}
