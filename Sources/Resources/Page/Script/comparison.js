// Lays out what changed between two results: the verdict, both sides on the same charts, and each change.

const GRADE_TONES = { "past tolerance": "bad", "beyond noise": "caution", "large but within noise": "caution" };

/** The series that are drawn for both sides of a run, with those that went past their tolerance first. */
const COMPARED_SERIES = [
  "latency.p99", "delivered", "connected", "cpu.utilization", "latency.p50", "missed", "call_latency.p99", "bytes",
  "retransmits", "queue.max",
];

function comparisonEntry(comparison) {
  const { status, before, after, caveats, notes, counts, changes } = comparison;
  const total = sum(Object.values(counts)) + notes.length;
  const [first, ...others] = comparison.runs;
  const answer = () => [
    caveats.map((caveat) => card("caution", `${capitalised(caveat)}.`)),
    tiles(comparisonFigures(comparison)),
    section("Verdicts", noteTable(notes)),
    first && section(first.subject, html("div.leading", pairCharts(first, changes))),
    before.sweep && after.sweep && section("Curves", pairedCurves(before.sweep, after.sweep)),
  ];
  const detail = () => [
    section("Changes", changeTable(comparison)),
    section("Other scenarios", others.map((pair) => fold(pair.subject, () => pairCharts(pair, changes)))),
  ];
  return {
    name: total === 0 ? "Nothing changed" : counted(total, "change"),
    origin: `Before: ${before.path} · After: ${after.path}`,
    verdict: status,
    remark: firstProblem(comparison),
    content: () => ({ answer: answer(), detail }),
  };
}

function firstProblem({ notes, changes }) {
  if (notes[0]?.fails) return `${notes[0].subject} ${notes[0].text}`;
  if (!isPastTolerance(changes[0])) return undefined;
  const { subject, metric, before, after, unit } = changes[0];
  return `${subject}: ${metric} went from ${figureText(before, unit)} to ${figureText(after, unit)}`;
}

const isPastTolerance = (change) => change?.grade === "past tolerance";

function comparisonFigures({ pairs, notes, counts }) {
  const grades = Object.entries(counts).filter(([grade, count]) => count > 0 || grade === "past tolerance");
  const failed = notes.some(({ fails }) => fails);
  return [
    { label: "Results compared", value: number(pairs) },
    notes.length > 0 && { label: "Verdicts changed", value: number(notes.length), failed },
    ...grades.map(([grade, count]) => (
      { label: capitalised(grade), value: number(count), failed: count > 0 && isPastTolerance({ grade }) }
    )),
  ];
}

function noteTable(notes) {
  const items = notes.map(({ subject, text, fails }) => {
    const verdict = fails ? "failed" : "allowed";
    return { text: subject, verdict, row: () => [subject, badge(verdict), text] };
  });
  const headings = ["Where", "Verdict", "What"];
  return items.length > 5 ? filteredTable("result", headings, items) : table(headings, items.map((item) => item.row()));
}

function changeTable({ changes, counts, pairs }) {
  const total = sum(Object.values(counts));
  const row = ({ subject, metric, unit, grade, before, after, difference, margin, allowance }) => [
    [html("code", metric), pairs > 1 && note(subject)],
    badge(grade, GRADE_TONES[grade]),
    figureText(before, unit),
    failing(isPastTolerance({ grade }), figureText(after, unit)),
    difference === null ? NONE : [signed(difference, unit), note(marginText(margin, unit))],
    difference !== null && before !== 0 && changeBar(difference / before, allowance && allowance / before, grade),
    allowance === null ? NONE : `± ${quantity(allowance, unit)}`,
  ];
  const headings = ["Metric", "Verdict", "#Before", "#After", "#Change", "Relative", "#Tolerance"];
  const items = changes.map((change) => (
    { text: `${change.metric} ${change.subject}`, verdict: change.grade, row: () => row(change) }
  ));
  const rest = total > changes.length && note(`These are the gravest of ${counted(total, "change")}.`);
  const untested = counts.untested > 0 && note("A change is untested if it lacks the seeds to tell it from noise.");
  return items.length > 0 && [html("div.changes", filteredTable("change", headings, items)), rest, untested];
}

const signed = (value, unit) => (value > 0 ? "+" : "−") + quantity(Math.abs(value), unit);

/** It runs from -100% to +100%, over a band for the tolerance. */
function changeBar(share, tolerance, grade) {
  const across = (value) => 50 + 50 * Math.max(-1, Math.min(value, 1));
  const box = (from, to, y, height) => ({ x: across(from), width: Math.max(across(to) - across(from), 1), y, height });
  const bar = svg(
    "svg",
    { width: 100, height: 14, "aria-hidden": true },
    tolerance > 0 && svg("rect.tolerance", box(-tolerance, tolerance, 0, 14)),
    svg("line.axis", { x1: 50, x2: 50, y1: 0, y2: 14 }),
    svg("rect.change", box(Math.min(share, 0), Math.max(share, 0), 3, 8)),
  );
  return html(`div.relative.${GRADE_TONES[grade] ?? "quiet"}`, bar, signed(share, "share"));
}

/** The faults and the limits are those of the later run. */
function pairCharts({ subject, before, after }, changes) {
  const sides = Object.entries({ after, before });
  if (!sides.every(([, run]) => hasSeries(run))) return false;
  const isGrave = (metric) => changes.some((change) => (
    change.subject === subject && change.metric === metric && isPastTolerance(change)
  ));
  const known = COMPARED_SERIES.filter((metric) => sides.some(([, run]) => hasNews(run.series.columns, metric)));
  const overTime = known.toSorted((a, b) => isGrave(b) - isGrave(a)).map((metric) => timePlot(after, {
    title: metric,
    label: TIME_CHARTS.find(({ metrics }) => metrics.includes(metric)).label,
    metric,
    duration: Math.max(before.duration, after.duration),
    lines: sides.map(([name, run]) => timeLine(run, metric, run.series.columns[metric] ?? [], { name, isRate: true })),
    checks: seriesChecks(after, [metric]).filter(({ check }) => check.metric === metric),
  }));
  const tails = Object.entries(DISTRIBUTIONS).map(([name, { title }]) => {
    const curves = sides.map(([side, run]) => [side, run.histograms[name]]);
    return tailChart(`${title}, as a distribution`, name, curves, false, tailLimits(after, name));
  });
  const plots = [...overTime, ...tails].filter(Boolean);
  const rest = plots.slice(LEADING_CHARTS);
  const more = rest.length > 0 && fold(counted(rest.length, "more chart"), () => gallery(rest));
  return [gallery(plots.slice(0, LEADING_CHARTS)), more];
}

/** Draws two sweeps as one, with a further axis that tells them apart. A line comes next to its counterpart. */
function pairedCurves(before, after) {
  const placed = (sweep, value) => sweep.points.map((point) => ({
    ...point,
    at: [...after.axes.map((axis) => point.at.find(({ name }) => name === axis)), { name: "result", value }],
  }));
  const points = [...placed(after, "after"), ...placed(before, "before")].filter(({ at }) => at.every(Boolean));
  const across = mainAxis(after);
  const line = ({ at }) => coordinatesText(at.slice(0, -1).filter(({ name }) => name !== across));
  const axes = after.axes.length > 0 ? [...after.axes, "result"] : [];
  return sweepCurves({ ...after, axes, points: [...Map.groupBy(points, line).values()].flat() }, across);
}
