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

/** Figures that are read at a glance. Each has a `label` and a `value`, and may have `remarks` and be `failed`. */
function tiles(figures) {
  const tile = ({ label, value, remarks = [], failed }) => (
    html(failed ? "div.bad" : "div", html("dt", label), html("dd", value), remarks.filter(Boolean).map(remarkLine))
  );
  return html("dl.tiles", figures.filter(Boolean).map(tile));
}

const remarkLine = ({ text, tone = "quiet" }) => html(`dd.aside.${tone}`, text);

/** What stands beside a count of successes. */
function shortfall(count, what, tone = "bad") {
  return { text: `${number(count)} ${what}`, tone: count > 0 ? tone : "quiet" };
}

const failing = (isFailed, ...content) => (isFailed ? html("span.failing", content) : content);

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

/** Controls that call `show` with those of `items` whose `text` and `verdict` are the ones asked for. */
function filters(noun, items, show) {
  const verdicts = [...new Set(items.map((item) => item.verdict))];
  const search = html("input", { type: "search", placeholder: `Find a ${noun}`, "aria-label": `Find a ${noun}` });
  const choice = menu("Verdict", [["any", ""], ...verdicts]);
  const tally = html("output");
  const apply = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = items.filter(({ text, verdict }) => (
      ["", verdict].includes(choice.control.value) && words.every((word) => text.toLowerCase().includes(word))
    ));
    show(found);
    fill(tally, `${number(found.length)} of ${counted(items.length, noun)}`);
  };
  apply();
  return html("div.filters", { input: apply }, search, choice, tally);
}

/** Thousands of rows would take seconds to lay out. */
const ROWS_AT_ONCE = 250;

/** Each of `items` has a `text` and a `verdict`, and makes its cells with `row`. */
function filteredTable(noun, headings, items) {
  const list = html("div.scroller.tall", { tabindex: 0 });
  const show = (found, count = ROWS_AT_ONCE) => {
    const more = html("button", { click: () => show(found, 2 * count) }, "Show more");
    fill(list, table(headings, found.slice(0, count).map((item) => item.row())), found.length > count && more);
  };
  return [filters(noun, items, show), list];
}

/** Its content is made when it is first opened, since a suite may have hundreds. */
function fold(summary, makeContent, isOpen = false) {
  const details = html("details", { open: isOpen && "" }, html("summary", summary));
  const complete = () => details.childElementCount === 1 && details.append(html("div.content", makeContent()));
  if (isOpen) complete();
  else details.addEventListener("toggle", complete);
  return details;
}
