// The small parts that pages are made of.
import { div, el, hint, uniqueId } from "./dom.js";
import { NONE } from "./format.js";

/** @type {(text: string, click: () => unknown, classes?: string) => HTMLButtonElement} */
export const button = (text, click, classes) =>
  el("button", { type: "button", name: text, class: classes, click }, text);

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export const card = (title, ...children) =>
  el("section", { class: "card" }, el("h2", {}, title), children);

/** @type {(title: string, ...children: Child[]) => HTMLDetailsElement} */
export const folded = (title, ...children) => el("details", {}, el("summary", {}, title), children);

/** @param {string[]} sentences */
export const notes = (sentences) =>
  sentences.length > 0 &&
  el(
    "ul",
    { class: "notes" },
    sentences.map((sentence) => el("li", {}, sentence)),
  );

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [help]
 */
export function field(label, control, help) {
  control.id = uniqueId();
  control.setAttribute("name", label);
  const words = help ? hint(help) : null;
  if (words) control.setAttribute("aria-describedby", (words.id = uniqueId()));
  return div("field", el("label", { for: control.id }, label), control, words);
}

/**
 * @param {(string | string[])[]} choices each a value, or a value and its words
 * @param {string | undefined} chosen
 * @param {(value: string) => unknown} change
 */
export function menu(choices, chosen, change) {
  return el(
    "select",
    { change: (event) => change(event.target.value) },
    choices.map((choice) => {
      const [value, words] = Array.isArray(choice) ? choice : [choice, choice];
      return el("option", { value, selected: value === chosen }, words);
    }),
  );
}

/**
 * A row of radio buttons that looks like one switch.
 * @param {string} label
 * @param {string[]} choices
 * @param {string} chosen
 * @param {(choice: string) => unknown} change
 */
export function switcher(label, choices, chosen, change) {
  const name = uniqueId();
  const radio = (/** @type {string} */ choice) =>
    el("input", { type: "radio", name, checked: choice === chosen, change: () => change(choice) });
  return el(
    "div",
    { class: "switcher", role: "radiogroup", "aria-label": label },
    choices.map((choice) => el("label", {}, radio(choice), el("span", {}, choice))),
  );
}

/** @param {(string[] | false)[]} entries each a label, a value and its meaning */
export const tiles = (entries) =>
  el(
    "dl",
    { class: "tiles" },
    entries.map(
      (entry) =>
        entry &&
        div(
          "",
          el("dt", {}, entry[0]),
          el("dd", { class: "value" }, entry[1]),
          el("dd", { class: "hint" }, entry[2]),
        ),
    ),
  );

/**
 * A table without those of its columns that hold only dashes.
 * @type {typeof table}
 */
export function filledTable(label, headings, rows, firstNumber = 1) {
  const isFilled = headings.map((_, at) => rows.some((cells) => cells[at] && cells[at] !== NONE));
  /** @type {<Item>(cells: Item[]) => Item[]} */
  const kept = (cells) => cells.filter((_, at) => isFilled[at]);
  return table(label, kept(headings), rows.map(kept), kept(headings.slice(0, firstNumber)).length);
}

/**
 * The first cell of a row is its heading.
 * @param {string} label
 * @param {string[]} headings
 * @param {Child[][]} rows
 * @param {number} [firstNumber] the columns from here on are set to the right
 */
export function table(label, headings, rows, firstNumber = 1) {
  const align = (/** @type {number} */ column) => column >= firstNumber && "number";
  const head = headings.map((text, at) => el("th", { scope: "col", class: align(at) }, text));
  const body = rows.map((cells) =>
    el(
      "tr",
      {},
      cells.map((cell, at) =>
        at ? el("td", { class: align(at) }, cell) : el("th", { scope: "row" }, cell),
      ),
    ),
  );
  return el(
    "div",
    { class: "scroll", role: "group", "aria-label": label, tabindex: 0 },
    el("table", {}, el("thead", {}, el("tr", {}, head)), el("tbody", {}, body)),
  );
}
