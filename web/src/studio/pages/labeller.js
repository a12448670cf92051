// Labelling one case after another, from the keyboard. Each answer is on disk before the next.
import { div, el, fill, hint } from "../../base/dom.js";
import { capitalised, counted, figure } from "../../base/format.js";
import { field, notes, table } from "../../base/widgets.js";
import { CommandLine } from "../command.js";
import { problem } from "../form.js";
import { ask, given } from "../server.js";

/** @typedef {Queue["cases"][number]} Case */

/** @type {(levels: number[], shape: number[], label: string) => HTMLElement} */
const picture = (levels, [width], label) =>
  el(
    "div",
    {
      class: "picture",
      role: "img",
      "aria-label": label,
      style: `grid-template-columns: repeat(${width}, 1fr)`,
    },
    levels.map((level) => el("i", { style: `opacity: ${level}` })),
  );

/** @type {(queue: Queue, shown: Case) => HTMLElement} */
function likeness({ columns, targets, shape }, { values, nearest, picture: levels }) {
  const neighbour = nearest && `Nearest known row: ${nearest.labels.join(", ")}`;
  if (shape && levels)
    return div(
      "controls pictures",
      div("", picture(levels, shape, "This case"), hint("This case")),
      nearest?.picture &&
        div("", picture(nearest.picture, shape, "The nearest row"), hint(neighbour)),
    );
  const rows = [
    ...columns.map((name, at) => [
      name,
      nearest && values[at] !== nearest.values[at] ? el("mark", {}, values[at]) : values[at],
      nearest?.values[at],
    ]),
    ...targets.map((name, at) => [name, "?", nearest?.labels[at]]),
  ];
  const headings = ["Column", "This case", "Nearest row"];
  return table("The case", headings, rows);
}

/** @type {(key: string, words: string, click: () => unknown) => HTMLElement} */
const keyed = (key, words, click) =>
  el(
    "button",
    { type: "button", "aria-keyshortcuts": key || undefined, click },
    key && el("kbd", { "aria-hidden": "true" }, key),
    words,
  );

class Labeller {
  /** @type {number[]} The cases that have been answered on this page, for undoing. */
  answered = [];
  busy = false;
  trouble = div("stack");
  element = el("section", {
    class: "card labeller",
    tabindex: -1,
    "aria-label": "Labelling",
    keydown: (event) => this.press(event),
  });

  /** @param {{ queries: string, data: string, options: Settings }} files */
  constructor({ queries, data, options }) {
    this.files = { queries, data, options: given(options) };
    this.command = new CommandLine().show({
      command: "label",
      operands: [queries],
      options: { into: data, ...options },
    });
    this.element.append(this.trouble);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    // Letters still work in a field that takes numbers.
    const { target, key } = event;
    if (target instanceof HTMLInputElement && (target.inputMode !== "decimal" || /\d/.test(key)))
      return;
    const own = this.element.querySelector(
      `[aria-keyshortcuts="${CSS.escape(key.toUpperCase())}"]`,
    );
    if (!(own instanceof HTMLElement)) return;
    event.preventDefault();
    own.click();
  }

  /** @param {{ index?: number, answer?: string, labels?: string[] }} change */
  async send(change) {
    if (this.busy) return;
    this.element.ariaBusy = String((this.busy = true));
    try {
      const queue = await ask("POST", "/labels", { ...this.files, ...change });
      if (change.answer === "open") this.answered.pop();
      else if (change.index !== undefined) this.answered.push(change.index);
      fill(this.trouble);
      this.show(queue);
    } catch (error) {
      fill(this.trouble, problem(error));
    }
    this.element.ariaBusy = String((this.busy = false));
  }

  /** @type {(queue: Queue, index: number) => Child} */
  answers({ classes, targets, cases }, index) {
    const label = (/** @type {string[]} */ labels) =>
      this.send({ index, answer: "labelled", labels });
    const inputs = targets.map(() =>
      el("input", {
        type: "text",
        autocomplete: "off",
        inputmode: classes.length ? "text" : "decimal",
      }),
    );
    const submit = (/** @type {SubmitEvent} */ event) => {
      event.preventDefault();
      label(inputs.map(({ value }) => value));
    };
    const areDigits = classes.every((name) => /^\d$/.test(name));
    const guess = cases[index].predictions
      .map((text) => (classes.length ? text : figure(Number(text ?? NaN))))
      .join(", ");
    return [
      classes.length > 0 &&
        div(
          "controls",
          classes
            .slice(0, 40)
            .map((name, at) =>
              keyed(areDigits ? name : at < 9 ? String(at + 1) : "", name, () => label([name])),
            ),
        ),
      el(
        "form",
        { class: "controls", submit },
        inputs.map((input, at) => field(classes.length ? "Or type a class" : targets[at], input)),
        el("button", { type: "submit", class: !classes.length && "primary" }, "Save"),
      ),
      this.trouble,
      cases[index].predictions[0] && hint(`The model expects ${guess}.`),
      div(
        "controls",
        keyed("S", "Skip", () => this.send({ index, answer: "skip" })),
        keyed("N", "Not a real case", () => this.send({ index, answer: "not a real case" })),
        this.undo(),
      ),
    ];
  }

  undo() {
    const index = this.answered.at(-1);
    return index !== undefined && keyed("U", "Undo", () => this.send({ index, answer: "open" }));
  }

  /** @param {Queue} queue */
  show(queue) {
    const { cases, classes, labels_file } = queue;
    const index = cases.findIndex(({ state }) => state === "open");
    const done = cases.filter(({ state }) => state !== "open").length;
    const labelled = cases.filter(({ state }) => state === "labelled").length;
    const isApart = ![this.files.data, `./${this.files.data}`].includes(labels_file);
    const wantsFocus =
      this.element.contains(document.activeElement) ||
      document.activeElement?.textContent === "Suggest";
    fill(
      this.element,
      div(
        "heading",
        el(
          "h2",
          { "aria-live": "polite" },
          index < 0 ? "All cases are answered" : `Case ${index + 1} of ${cases.length}`,
        ),
        hint(`${counted(labelled, "label")} added to ${labels_file}`),
      ),
      el("progress", { value: done, max: cases.length, "aria-label": "Cases answered" }),
      notes(
        isApart
          ? [
              `${this.files.data} is not plain text, so it is left as it is. Copy the rows of ${labels_file} into it before you train again.`,
            ]
          : [],
      ),
      index < 0
        ? [this.trouble, div("controls", this.undo())]
        : div(
            "grid",
            likeness(queue, cases[index]),
            div(
              "stack",
              el("p", {}, capitalised(cases[index].why ?? "")),
              this.answers(queue, index),
            ),
          ),
      this.command,
    );
    if (wantsFocus)
      ((!classes.length && this.element.querySelector("input")) || this.element).focus();
  }
}

/** @param {{ queries: string, data: string, options: Settings }} files */
export function labeller(files) {
  const own = new Labeller(files);
  own.send({});
  return own.element;
}
