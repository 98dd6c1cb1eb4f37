// Chooses the main figures of a run, for its tiles and for its row in a list.

/** `lacking` counts the failures that belong beside a figure. Those that are `inRows` also stand in a list. */
const HEADLINES = [
  { metric: "delivered", label: "Delivered", inRows: true, lacking: (m) => [m.missed, "missed"], partner: "missed" },
  { metric: "delivery_ratio", label: "Delivery ratio" },
  { metric: "latency.p99", label: "Latency p99", inRows: true },
  {
    metric: "calls.ok", label: "Calls answered", inRows: true, partner: "calls.failed",
    lacking: (m) => [m.calls - m["calls.ok"], m.calls > m["calls.ok"] + m["calls.failed"] ? "unanswered" : "failed"],
  },
  { metric: "call_latency.p99", label: "Call latency p99" },
  { metric: "recovery.p99", label: "Recovery p99", inRows: true, lacking: (m) => [m.unrecovered, "not back"] },
  { metric: "cpu.utilization", label: "CPU utilisation", inRows: true },
];

/** More failed checks than this are left to the list of failures. */
const FAILED_TILES = 4;

/** Those that failed come first. */
function mainFigures(run) {
  const headlines = HEADLINES.map((headline) => headlineFigure(run, headline)).filter(Boolean);
  const shown = headlines.flatMap((figure) => figure.checks);
  const others = checksOf(run).filter((each) => !each.passed && !shown.includes(each)).slice(0, FAILED_TILES);
  const figures = [...others.map((expectation) => checkFigure(run, expectation)), ...headlines];
  return [...figures.filter((figure) => figure.failed), ...figures.filter((figure) => !figure.failed)];
}

/** Whether it compared the very figure that the run's metrics have. */
const isOfWholeRun = ({ check }) => check.all_nodes && !check.period;

function headlineFigure(run, { metric, label, lacking, partner, inRows }) {
  const { metrics, units } = run;
  const [count, what] = lacking?.(metrics) ?? [];
  if (!(metric in metrics) || (metrics[metric] === 0 && !(metric in units) && !(count > 0))) return false;
  const checks = checksOf(run).filter((each) => isOfWholeRun(each) && [metric, partner].includes(each.check.metric));
  const failed = checks.some(({ passed }) => !passed);
  const remarks = [
    Number.isFinite(count) && shortfall(count, what, failed ? "bad" : "caution"),
    ...checks.filter(({ check }) => check.metric === metric).map((expectation) => limitRemark(run, expectation)),
  ];
  return { label, value: quantity(metrics[metric], units[metric]), remarks, failed, checks, inRows: inRows || failed };
}

function checkFigure(run, expectation) {
  const { metric, value, all_nodes: isOfAll, period } = expectation.check;
  const scope = [!isOfAll && "some nodes", period && [...new Set(period)].map(moment).join(" to ")].filter(Boolean);
  const remarks = [limitRemark(run, expectation), scope.length > 0 && { text: scope.join(", ") }];
  return { label: metric, value: figureText(value, run.units[metric]), remarks, failed: true, inRows: true };
}

function limitRemark({ units }, { passed, check }) {
  const text = `${limitSign({ passed })} ${check.operator} ${quantity(check.limit, units[check.metric])}`;
  return { text, tone: limitTone({ passed }) };
}

/** Of expectations, and of the rules that must hold. */
function verdictFigures(run) {
  const tally = (label, good, bad, what) => (
    good + bad > 0 && { label, value: number(good), remarks: [shortfall(bad, what)], failed: bad > 0 }
  );
  const passed = run.expectations.filter((expectation) => expectation.passed).length;
  const held = run.rules.filter((rule) => (rule.real ?? rule).verdict === "held").length;
  return [
    tally("Expectations met", passed, run.expectations.length - passed, "failed"),
    tally("Rules held", held, brokenRules(run, "must").length, "broken"),
  ];
}

function captureFigures({ capture, duration }) {
  const unjudged = sum(capture.not_judged.map(({ connections }) => connections));
  const remarks = [shortfall(unjudged, "not judged", "caution")];
  return [
    { label: "Length", value: quantity(duration, "time") },
    { label: "Frames", value: number(capture.frames), inRows: true },
    { label: "Connections", value: number(capture.connections), remarks, inRows: true },
  ];
}
