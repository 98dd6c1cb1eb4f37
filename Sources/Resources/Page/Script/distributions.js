// Charts histograms, as the share of samples that took at least each time. That shows the tail.

const DISTRIBUTIONS = {
  latency: { title: "Latency", noun: "message", shortfall: "missed" },
  call_latency: { title: "Call latency", noun: "call", shortfall: "failed or open" },
  recovery: { title: "Recovery", noun: "outage", shortfall: "never ended" },
  detection: { title: "Detection", noun: "outage", shortfall: "never noticed" },
};

function distributionCharts(run) {
  const { histograms, metrics } = run;
  return tailGallery(Object.entries(histograms).map(([name, histogram]) => {
    const { title, noun, shortfall } = DISTRIBUTIONS[name];
    const figure = (statistic) => `${statistic}\u00a0${quantity(metrics[`${name}.${statistic}`], "time")}`;
    const failed = metrics.calls - metrics["calls.ok"];
    const lacking = { latency: metrics.missed, call_latency: failed }[name] ?? histogram.endless;
    const caption = ["p50", "p90", "p99", "max"].map(figure);
    if (lacking > 0) caption.push(`${number(lacking)} ${shortfall}`);
    const heading = `${title} of ${counted(histogram.count + histogram.endless, noun)}`;
    return tailChart(heading, name, [[`${noun}s`, histogram]], caption.join(" · "), tailLimits(run, name));
  }));
}

/** A check of some nodes has a chart of its own, unless it is of outages. */
function tailLimits(run, distribution) {
  return checksOf(run)
    .filter(({ check }) => family(check.metric) === distribution && (check.all_nodes || !check.history?.length))
    .map(({ expected, passed, check }) => ({ name: expected, passed, x: check.limit }));
}

function tailGallery(plots) {
  return plots.some(Boolean) && [note("The share of samples that took at least each time."), gallery(plots)];
}

/** `curves` are pairs of a name and a histogram, which may be missing. A single time with no limit has no chart. */
function tailChart(title, distribution, curves, caption, checks = []) {
  const lines = curves.map(([name, histogram]) => ({ name, points: histogram ? tail(histogram) : [] }));
  const samples = lines.flatMap((line) => line.points.map(({ x }) => x));
  const { limits, extents } = fitLimits(checks, samples);
  const times = [...samples, ...extents];
  if (times.every((time) => time === times[0])) return false;
  // What never ended outlasts every time on the axis.
  curves.forEach(([, histogram], index) => {
    if (!histogram?.endless) return;
    const edges = histogram.count ? [Math.max(...times)] : [Math.min(...times), Math.max(...times)];
    lines[index].points.push(...edges.map((x) => tailPoint(x, histogram.endless, histogram)));
  });
  const shares = lines.flatMap((line) => line.points.map(({ y }) => y));
  const label = DISTRIBUTIONS[distribution].title.toLowerCase();
  return plot({
    title, lines, limits, caption, isStepped: true,
    place: (x) => `${quantity(x, "time")} or more`,
    x: (room) => fittingScale(Math.min(...times), Math.max(...times), { label, unit: "time", room }),
    y: (room) => logScale(Math.min(...shares, 0.1), 1, { label: "share", unit: "share", room }),
  });
}

function tail(histogram) {
  let left = histogram.count + histogram.endless;
  return histogram.from_ns.map((start, index) => {
    const point = tailPoint(start / 1e9, left, histogram);
    left -= histogram.counts[index];
    return point;
  });
}

function tailPoint(x, left, { count, endless }) {
  const share = left / (count + endless);
  return { x, y: share, text: `${number(left)}, or ${quantity(share, "share")}` };
}
