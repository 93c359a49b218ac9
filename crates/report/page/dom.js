// Making elements. Text is only ever appended as text, so that no name from a user's file is read as HTML.

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const faint = (...children) => element("span", { className: "faint" }, ...children);

/** A message of the planner's, in which names are between backticks. */
function prose(text) {
  const parts = text.split("`");
  if (parts.length % 2 === 0) return element("span", {}, text);
  const span = element("span", {});
  parts.forEach((part, index) => span.append(index % 2 ? element("code", {}, part) : part));
  return span;
}

/** Shows an element with these children, or hides it if there are none. */
function fill(id, ...children) {
  byId(id).replaceChildren(...children);
  byId(id).hidden = children.length === 0;
}

function tableRow(cells, onChoose) {
  const row = element("tr", {}, ...cells.map((cell) => element("td", {}, cell ?? "")));
  if (!onChoose) return row;
  const onkeydown = (event) => event.key === "Enter" && onChoose();
  return Object.assign(row, { tabIndex: 0, onclick: onChoose, onkeydown });
}

function table(headings, rows) {
  const head = element("tr", {}, ...headings.map((heading) => element("th", {}, heading)));
  return element("table", {}, element("thead", {}, head), element("tbody", {}, ...rows));
}

const scrolling = (child) => element("div", { className: "scroll" }, child);

function markCurrent(rows, current) {
  rows.forEach((row) => row.classList.toggle("current", row === current));
}

const JOINT_COLOURS = [
  "#1f62d6", "#ee7f1b", "#1a9c62", "#8e55d1", "#12a5bf", "#d1499a",
  "#8a6a3f", "#5d6b7c", "#9aa714", "#10357a", "#a64500", "#0b5c3a",
  "#4f2590", "#0a6675", "#8c1d5e", "#e0b400",
];
const jointColour = (joint) => JOINT_COLOURS[joint % JOINT_COLOURS.length];
const swatch = (colour) => element("span", { className: "swatch", style: `background: ${colour}` });
