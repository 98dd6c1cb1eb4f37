// The parts that all kinds of report are made of.

const TONES = {
  passed: "good", held: "good", failed: "bad", broken: "bad",
  "failed as known": "caution", "broken as expected": "caution", interrupted: "caution",
};

const badge = (verdict, tone = TONES[verdict] ?? "quiet") => html(`span.badge.${tone}`, verdict);

const note = (...content) => html("p.note", content);

/** Nothing if it would be empty. */
function section(title, ...content) {
  return content.flat(Infinity).some(isPresent) && html("section", html("h3", title), content);
}

/** Figures that are read at a glance, from pairs of a label and a value. */
function tiles(pairs) {
  const tile = ([label, value]) => html("div", html("dt", label), html("dd", value));
  return html("dl.tiles", pairs.filter(Boolean).map(tile));
}

/** A heading that starts with # is of a column of figures. On a phone, each cell is labelled with its heading. */
function table(headings, rows) {
  const cell = (tag, index, content) => {
    const label = headings[index].replace("#", "");
    return html(tag + (label === headings[index] ? "" : ".figure"), { "data-label": label }, content ?? label);
  };
  const head = html("tr", headings.map((_, index) => cell("th", index)));
  const body = rows.map((row) => html("tr", row.map((content, index) => cell("td", index, html("div", content)))));
  return rows.length > 0 && html("table", html("thead", head), html("tbody", body));
}

/** A choice is a value, or a pair of its text and its value. The select itself is the `control` of the result. */
function menu(label, choices, selected) {
  const option = ([text, value = text]) => html("option", { value, selected: value === selected && "" }, text);
  return html("label", label, html("select", choices.map((choice) => option([choice].flat()))));
}

/** Controls that hide those of `items` whose `text` or `verdict` is not the one asked for. */
function filters(noun, items) {
  const verdicts = [...new Set(items.map((item) => item.verdict))];
  const search = html("input", { type: "search", placeholder: `Find a ${noun}`, "aria-label": `Find a ${noun}` });
  const choice = menu("Verdict", [["any", ""], ...verdicts]);
  const tally = html("output");
  const apply = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const { element, text, verdict } of items) {
      const isFound = words.every((word) => text.toLowerCase().includes(word));
      element.hidden = !isFound || !["", verdict].includes(choice.control.value);
    }
    fill(tally, `${number(items.filter((item) => !item.element.hidden).length)} of ${counted(items.length, noun)}`);
  };
  apply();
  return html("div.filters", { input: apply }, search, choice, tally);
}

/** `items` have the `text` and `verdict` of each row. */
function filteredTable(noun, headings, rows, items) {
  const list = table(headings, rows);
  const controls = filters(noun, items.map((item, index) => ({ ...item, element: list.tBodies[0].rows[index] })));
  return [controls, html("div.scroller.tall", { tabindex: 0 }, list)];
}

/** Its content is made when it is first opened, since a suite may have hundreds. */
function fold(summary, makeContent, isOpen = false) {
  const details = html("details", { open: isOpen && "" }, html("summary", summary));
  const complete = () => details.childElementCount === 1 && details.append(html("div.content", makeContent()));
  if (isOpen) complete();
  else details.addEventListener("toggle", complete);
  return details;
}
