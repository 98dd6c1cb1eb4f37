// Draws a message sequence chart. It is a grid and not a picture, so that long messages wrap and can be copied.

/** The first column is for times. Then each node has two, with its lifeline between them; the outermost are margins. */
function sequenceChart(entries) {
  const nodes = [...new Set(entries.flatMap(({ node, to }) => [node, to]).filter(Boolean))];
  if (nodes.length === 0) return false;
  const lifeline = (node) => 3 + 2 * nodes.indexOf(node);
  const put = (element, row, from, to, justifySelf = "") => {
    Object.assign(element.style, { gridRow: row, gridColumn: `${from} / ${to}`, justifySelf });
    return element;
  };
  /** What is on an outer lifeline reaches inwards, by so many columns. */
  const putOn = (node, element, row, reach) => {
    const line = lifeline(node);
    if (node === nodes[0]) return put(element, row, line - 1, line + reach, "start");
    if (node === nodes.at(-1)) return put(element, row, line - reach, line + 1, "end");
    return put(element, row, line - reach, line + reach, "center");
  };
  const heads = nodes.map((node) => [
    put(html("div.lifeline"), `2 / ${entries.length + 2}`, lifeline(node), lifeline(node) + 1),
    putOn(node, html("div.party", node), 1, 1),
  ]);
  const deed = ({ kind, node, to, text }, row) => {
    if (kind === "message" && node !== to) {
      const [start, end] = [lifeline(node), lifeline(to)];
      const direction = start < end ? "rightward" : "leftward";
      const arrow = html(`div.message.${direction}`, { title: `${node} to ${to}` }, html("span", text));
      return put(arrow, row, Math.min(start, end), Math.max(start, end));
    }
    if (node && kind !== "failure") return putOn(node, html(`div.remark.${kind}`, text), row, 2);
    return put(html(`div.remark.${kind}`, node && html("b", node, " "), text), row, 2, -1);
  };
  const time = ({ t, frame }) => html("div.time", t !== undefined && moment(t), frame && html("small", frame));
  const rows = entries.map((entry, index) => [put(time(entry), index + 2, 1, 2), deed(entry, index + 2)]);
  const chart = html("div.sequence", heads, rows);
  chart.style.setProperty("--inner-columns", 2 * Math.max(nodes.length - 1, 1));
  return html("div.scroller", { tabindex: 0, role: "group", "aria-label": "Message sequence chart" }, chart);
}
