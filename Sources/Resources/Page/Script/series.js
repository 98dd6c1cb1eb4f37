// Charts a run's metrics against time, with its faults shaded.

/** A chart is left out if its first metrics, as many as `needs`, have nothing to show. */
const TIME_CHARTS = [
  { title: "Connected", label: "clients", metrics: ["connected"] },
  { title: "Throughput", label: "messages", metrics: ["delivered", "published", "missed", "duplicated"], needs: 2 },
  { title: "Latency", label: "latency", metrics: ["latency.p50", "latency.p99"] },
  { title: "Calls", label: "calls", metrics: ["calls.ok", "calls.failed"], needs: 2 },
  { title: "Call latency", label: "latency", metrics: ["call_latency.p50", "call_latency.p99"] },
  { title: "Connecting", label: "connections", metrics: ["connects", "connect_attempts"], needs: 2 },
  { title: "Traffic", label: "sent", metrics: ["bytes"] },
  { title: "Longest link queue", label: "waiting", metrics: ["queue.max"] },
  { title: "Network drops", label: "count", metrics: ["packets.dropped", "overflows", "retransmits"], needs: 3 },
];

/** These are left to series.csv. */
const UNCHARTED = ["published.acked", "published.failed", "reordered", "calls", "packets"];

function timeCharts(run) {
  if (!run.series || run.duration === 0) return false;
  const { columns, interval } = run.series;
  const hasNews = (metric) => columns[metric]?.some((value) => value !== null && (value > 0 || isPercentile(metric)));
  const known = [...TIME_CHARTS.flatMap((chart) => chart.metrics), ...UNCHARTED];
  const own = Object.keys(columns).filter((metric) => !known.includes(metric) && hasNews(metric));
  const families = [...new Set(own.map(family))].map((name) => (
    { title: name[0].toUpperCase() + name.slice(1), label: name, metrics: own.filter((each) => family(each) === name) }
  ));
  const plots = [...TIME_CHARTS, ...families]
    .filter(({ metrics, needs = 1 }) => metrics.slice(0, needs).some(hasNews))
    .map(({ metrics: [first, ...rest], ...chart }) => ({ ...chart, metrics: [first, ...rest.filter(hasNews)] }))
    .map((chart) => timeChart(run, chart));
  const shading = faultShades(run).length > 0 && [" ", html("i.key.shade"), "A fault is in force."];
  const missed = hasNews("missed") && " A missed message counts where it was published.";
  return plots.length > 0 && [note(`A point for each ${quantity(interval, "time")}.`, missed, shading), gallery(plots)];
}

const family = (metric) => metric.split(".")[0];

const isPercentile = (metric) => /\.p\d+$/.test(metric);

function timeChart(run, { title, label, metrics }) {
  const { columns, interval, levels } = run.series;
  const [unit, isLevel] = [run.units[metrics[0]], levels.includes(metrics[0])];
  const isTotal = !isLevel && !isPercentile(metrics[0]) && metrics[0] !== "queue.max";
  // Within a second, a rate would make one message look like a thousand.
  const per = !isTotal ? "" : interval < 1 ? `/${quantity(interval, "time")}` : "/s";
  const lines = metrics.map((name) => ({
    name,
    points: columns[name].map((value, index) => {
      const [from, to] = [index * interval, Math.min((index + 1) * interval, run.duration)];
      const y = isTotal && interval >= 1 ? value / Math.max(to - from, 1) : value;
      return { x: isLevel ? to : (from + to) / 2, y, text: y === null ? NONE : quantity(y, unit) + per };
    }),
  }));
  const values = lines.flatMap((line) => line.points.map((point) => point.y));
  const isWhole = !unit && values.every(Number.isInteger);
  return plot({
    title, lines, shades: faultShades(run), place: moment,
    x: (room) => linearScale(0, run.duration, { label: "time", unit: "time", room, isTight: true }),
    y: (room) => linearScale(0, Math.max(...values), { label, unit, per, room, isWhole }),
  });
}
