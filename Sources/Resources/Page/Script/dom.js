// Builds elements. A string always becomes a text node, so nothing that a report holds is ever read as markup.

/** `tag` may have classes, as in "p.note". An attribute that is a function listens to the event of its name. */
function build(namespace, tag, ...content) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElementNS(namespace, name);
  if (classes.length) element.classList.add(...classes);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key, value);
    else if (isPresent(value)) element.setAttribute(key, value);
  }
  return fill(element, content);
}

const html = (...description) => build("http://www.w3.org/1999/xhtml", ...description);
const svg = (...description) => build("http://www.w3.org/2000/svg", ...description);

const isPresent = (value) => value !== undefined && value !== null && value !== false;

/** Lists are flattened, and what is absent is left out. */
function fill(element, ...content) {
  element.replaceChildren(...content.flat(Infinity).filter(isPresent));
  return element;
}

/** Calls `draw` with the element's width whenever that changes, so that text keeps its size on any screen. */
function followWidth(element, draw) {
  let drawn = 0;
  new ResizeObserver(() => {
    const width = element.clientWidth;
    if (width === 0 || width === drawn) return;
    drawn = width;
    // Drawing may change the height, which an observer must not do.
    requestAnimationFrame(() => draw(width));
  }).observe(element);
  return element;
}
