// Lays out the page: the verdict on the whole, then each scenario, with those that failed first.

const ENTRY_VERDICTS = ["failed", "interrupted", "failed as known", "skipped", "passed"];

function page(report) {
  const { runs = [], explorations = [], sweep, stale_known_failures: stale = [] } = report;
  const entries = [runs.map(runEntry), explorations.map(explorationEntry), sweep ? sweepEntry(sweep) : []].flat()
    .sort((a, b) => ENTRY_VERDICTS.indexOf(a.verdict) - ENTRY_VERDICTS.indexOf(b.verdict));
  const isAlone = entries.length === 1;
  const title = isAlone ? entries[0].name : verdictTally(entries);
  const verdict = stale.length > 0 ? "failed" : entries[0]?.verdict;
  document.title = `${isAlone ? `${verdict}: ` : ""}${title} · Squall`;
  return [
    html("header", verdict && badge(verdict), html("h1", title), isAlone && note(entries[0].file)),
    html(
      "main",
      stale.map((id) => card("bad", [html("code", id), " is listed as a known failure, but passes now"])),
      isAlone ? entries[0].content() : entryList(entries),
      runs.length > 1 && section("Rules, over all runs", ruleTable(runs)),
    ),
    html("footer", note(`Drawn from report.json by Squall ${report.squall}.`)),
  ];
}

function verdictTally(entries) {
  const counts = ENTRY_VERDICTS.map((verdict) => entries.filter((entry) => entry.verdict === verdict).length);
  const parts = counts.flatMap((count, index) => (count > 0 ? [`${number(count)} ${ENTRY_VERDICTS[index]}`] : []));
  return parts.join(", ") || "Nothing ran";
}

function entryList(entries) {
  const items = entries.map(({ name, file, verdict, remark, content }) => {
    const summary = [badge(verdict), html("div", html("h2", name), note(file), remark && html("p.remark", remark))];
    return { element: fold(summary, content), text: `${name} ${file}`, verdict };
  });
  return items.length > 0 && [filters("scenario", items), html("div.entries", items.map((item) => item.element))];
}

fill(document.body, page(JSON.parse(document.getElementById("report").textContent)));
