// Lays out the page: the verdict on the whole, then each scenario, with those that failed first.
//
// An entry has a `name`, an `origin`, a `verdict`, and for its row in a list a `remark` and `figures`. Its `content`
// gives the `answer`, which is what a reader needs first, and a function that makes the `detail`.

const ENTRY_VERDICTS = ["failed", "interrupted", "failed as known", "skipped", "passed"];

/** So many failures start open. Hundreds would take seconds to draw. */
const OPEN_FAILURES = 10;

function page(report) {
  const { runs = [], explorations = [], sweep, comparison, stale_known_failures: stale = [] } = report;
  const entries = [
    ...runs.map(runEntry),
    ...explorations.map(explorationEntry),
    sweep && sweepEntry(sweep),
    comparison && comparisonEntry(comparison),
  ].filter(Boolean).sort((a, b) => ENTRY_VERDICTS.indexOf(a.verdict) - ENTRY_VERDICTS.indexOf(b.verdict));
  const alone = entries.length === 1 && entries[0];
  const title = alone ? alone.name : verdictTally(entries);
  const verdict = stale.length > 0 ? "failed" : entries[0]?.verdict;
  document.title = `${alone ? `${verdict}: ` : ""}${title} · Squall`;
  const heading = html("div.heading", verdict && badge(verdict), html("h1", title));
  const source = comparison ? "Drawn" : "Drawn from report.json";
  return [
    html("header", heading, alone && [note(alone.origin), alone.remark && html("p.remark", alone.remark)]),
    html(
      "main",
      stale.map((id) => card("bad", [html("code", id), " is listed as a known failure, but passes now"])),
      alone ? entryContent(alone) : entryList(entries),
      runs.length > 1 && section("Rules, over all runs", ruleTable(runs)),
    ),
    html("footer", note(`${source} by Squall ${report.squall}.`)),
  ];
}

function verdictTally(entries) {
  const counts = ENTRY_VERDICTS.map((verdict) => entries.filter((entry) => entry.verdict === verdict).length);
  const parts = counts.flatMap((count, index) => (count > 0 ? [`${number(count)} ${ENTRY_VERDICTS[index]}`] : []));
  return parts.join(", ") || "Nothing ran";
}

/** One that starts open keeps its detail folded, so that the next is not screens away. */
function entryContent(entry, isBrief = false) {
  const { answer, detail } = entry.content(isBrief);
  return [answer, isBrief ? fold("All about this scenario", detail) : detail()];
}

function entryList(entries) {
  const items = entries.map((entry, index) => {
    const { name, origin, verdict, remark, figures } = entry;
    const words = html("div", html("h2", name), note(origin), remark && html("p.remark", remark));
    const isOpen = verdict === "failed" && index < OPEN_FAILURES;
    const element = fold([badge(verdict), words, tiles(figures)], () => entryContent(entry, isOpen), isOpen);
    return { element, text: `${name} ${origin}`, verdict };
  });
  const show = (found) => {
    const shown = new Set(found);
    for (const item of items) item.element.hidden = !shown.has(item);
  };
  return items.length > 0 && [filters("scenario", items, show), html("div.entries", items.map((item) => item.element))];
}

/** A large report is compressed. */
async function readReport({ type, textContent }) {
  if (type === "application/json") return JSON.parse(textContent);
  const text = atob(textContent);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

readReport(document.getElementById("report")).then((report) => fill(document.body, page(report)));
