// Draws a message sequence chart. It is a grid and not a picture, so that long messages wrap and can be copied.

/** Lifelines that are closer than so many pixels have no room between them for a message's text, or for a name. */
const LANE = { text: 400, name: 90 };

function sequenceChart(entries) {
  const nodes = [...new Set(entries.flatMap(({ node, to }) => [node, to]).filter(Boolean))];
  if (nodes.length === 0) return false;
  const chart = html("div.sequence", { role: "group", "aria-label": "Message sequence chart" });
  const lanes = Math.max(nodes.length - 1, 1);
  chart.style.setProperty("--inner-columns", 2 * lanes);
  chart.classList.toggle("has-evidence", entries.some((entry) => entry.evidence));
  return followWidth(chart, (width) => {
    chart.classList.toggle("upright", width / (lanes + 1) < LANE.name);
    fill(chart, sequenceCells(entries, nodes, lanes > 1 && width / lanes < LANE.text));
  });
}

/**
 * The first column is for times. Then each node has two, with its lifeline between them; the outermost are margins.
 * Each entry has a row for its text and one for its arrow. In a crowded chart, a text may cross other lifelines.
 */
function sequenceCells(entries, nodes, isCrowded) {
  const lifeline = (node) => 3 + 2 * nodes.indexOf(node);
  const put = (element, row, from, to, justifySelf = "") => {
    Object.assign(element.style, { gridRow: row, gridColumn: `${from} / ${to}`, justifySelf, textAlign: justifySelf });
    return element;
  };
  /** What is on an outer lifeline reaches inwards, by so many columns. */
  const putOn = (node, element, row, reach) => {
    const line = lifeline(node);
    if (node === nodes[0]) return put(element, row, line - 1, line + reach, "start");
    if (node === nodes.at(-1)) return put(element, row, line - reach, line + 1, "end");
    return put(element, row, line - reach, line + reach, "center");
  };
  /** It starts or ends at one of these columns, and reaches out to the side that has more room. */
  const putBeside = (element, row, from, to) => (
    from + to <= lifeline(nodes[0]) + lifeline(nodes.at(-1))
      ? put(element, row, from, -1, "start")
      : put(element, row, 2, to, "end")
  );
  const heads = nodes.map((node) => [
    put(html("div.lifeline"), `2 / ${2 * entries.length + 2}`, lifeline(node), lifeline(node) + 1),
    putOn(node, html("div.party", node), 1, 1),
  ]);
  const deed = ({ kind, node, to, text, evidence }, row) => {
    const stress = evidence ? ".evidence" : "";
    if (kind === "message" && node !== to) {
      const ends = [lifeline(node), lifeline(to)];
      const span = ends.toSorted((a, b) => a - b);
      const direction = ends[0] < ends[1] ? "rightward" : "leftward";
      return [
        (isCrowded ? putBeside : put)(html(`div.message${stress}`, html("span", text)), row, ...span),
        put(html(`div.arrow.${direction}${stress}`, { title: `${node} to ${to}` }), row + 1, ...span),
      ];
    }
    const remark = (...content) => html(`div.remark.${kind}${stress}`, content);
    if (!node || kind === "failure") return put(remark(node && html("b", node, " "), text), row, 2, -1);
    if (!isCrowded) return putOn(node, remark(text), row, 2);
    return putBeside(remark(html("b", node, " "), text), row, lifeline(node), lifeline(node));
  };
  const time = ({ t, frame }) => html("div.time", t !== undefined && moment(t), frame && html("small", frame));
  const rows = entries.map((entry, index) => [put(time(entry), 2 * index + 2, 1, 2), deed(entry, 2 * index + 2)]);
  return [heads, rows];
}
