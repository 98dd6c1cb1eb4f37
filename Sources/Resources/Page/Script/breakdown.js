// Charts a few metrics with a line for each server, or for each group of the other nodes.

const BREAKDOWNS = {
  connected: { title: "Connected", label: "clients" },
  "cpu.utilization": { title: "CPU utilisation", label: "busy" },
  delivered: { title: "Delivered", label: "messages", caption: "Messages count where they were published." },
  missed: { title: "Missed", label: "messages" },
};

function breakdownCharts(run) {
  if (!hasSeries(run)) return false;
  const omissions = [[run.servers, "server", "first"], [run.groups, "group", "largest"]]
    .filter(([breakdown]) => breakdown?.omitted > 0)
    .map(([{ omitted }, noun, which]) => `Only the ${which} ${noun}s are drawn, and ${number(omitted)} more are not.`);
  const plots = [...chartsOfParts(run, run.servers, "server"), ...chartsOfParts(run, run.groups, "group")];
  return plots.length > 0 && [omissions.length > 0 && note(omissions.join(" ")), gallery(plots)];
}

function chartsOfParts(run, breakdown, noun) {
  return Object.entries(BREAKDOWNS).flatMap(([metric, chart]) => {
    const parts = breakdown?.parts.filter(({ columns }) => metric in columns) ?? [];
    // A single line would repeat the whole run's chart. But a server's count of clients may differ from their own.
    const fewest = noun === "server" && metric === "connected" ? 1 : 2;
    if (parts.length < fewest || !parts.some(({ columns }) => hasNews(columns, metric))) return [];
    const lines = parts.map(({ name, columns }) => timeLine(run, metric, columns[metric], { name }));
    return timePlot(run, { ...chart, title: `${chart.title}, by ${noun}`, metric, lines });
  });
}
