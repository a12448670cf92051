// Controls for the library's options, and its messages beside the control that mends them.
import { div, el, hint, uniqueId } from "../base/dom.js";
import { capitalised } from "../base/format.js";
import { field, menu } from "../base/widgets.js";
import { CommandLine } from "./command.js";
import { listOf, remember, session, textOf } from "./state.js";
import { progressOf } from "./task.js";
import { dropZone } from "./transfer.js";

/** The fields in which the name of a new file is typed. */
const FILE_NAMES = ["name", "output"];

/** @param {unknown} error */
export const problem = (error) =>
  el(
    "p",
    { class: "problem", role: "alert", id: uniqueId() },
    error instanceof Error ? error.message : String(error),
  );

export class Form {
  /** @type {Map<string, HTMLElement>} The field of each option. */
  #fields = new Map();
  /** @type {unknown} */
  #error = null;
  #clear = () => {};
  #command = new CommandLine();
  /** @type {(() => Order | null) | null} */
  #order = null;
  /** Where a message goes that names no option of this form. */
  messages = div("stack");

  /**
   * @param {Settings} settings
   * @param {(name: string) => unknown} [changed]
   */
  constructor(settings, changed) {
    this.settings = settings;
    this.changed = changed;
  }

  /**
   * @param {string} name
   * @param {Settings[string]} value
   */
  set(name, value) {
    this.settings[name] = value;
    remember();
    this.changed?.(name);
    this.refresh();
  }

  refresh() {
    if (this.#order) this.#command.show(this.#order());
  }

  /**
   * @param {string} name
   * @param {HTMLElement} element
   */
  adopt(name, element) {
    this.#fields.set(name, element);
    return element;
  }

  /**
   * A field from the library's table of options, with its help and its default.
   * @param {string} name
   * @param {string} label
   * @param {{ choices?: (string | string[])[], blank?: string, help?: string }} more
   */
  option(name, label, { choices, blank, help } = {}) {
    const option = session.options[name];
    const words = help ?? capitalised(option.help.replace(/\belse\b/, "by default"));
    const value = textOf(this.settings, name);
    if (option.type === "flag") {
      const box = el("input", {
        type: "checkbox",
        checked: Boolean(value),
        change: (event) => this.set(name, event.target.checked ? "yes" : ""),
      });
      return this.adopt(
        name,
        div("field", el("label", { class: "tick" }, box, label), hint(words)),
      );
    }
    const all = choices ?? (option.type === "choice" ? option.value.split("|") : null);
    const unset = blank ?? option.fallback ?? "automatic";
    if (!all) return this.text(name, label, unset, words);
    return this.choice(
      name,
      label,
      [["", unset], ...all.filter((choice) => choice !== unset)],
      words,
    );
  }

  /** @type {(name: string, label: string, placeholder: string, help?: string) => HTMLElement} */
  text(name, label, placeholder, help) {
    const typed = (/** @type {{ target: HTMLInputElement }} */ { target }) => {
      this.settings[name] = target.value.trim();
      this.refresh();
    };
    const input = el("input", {
      ...{ type: "text", value: textOf(this.settings, name), placeholder, spellcheck: "false" },
      input: typed,
      change: (event) => this.set(name, event.target.value.trim()),
    });
    return this.adopt(name, field(label, input, help));
  }

  /** @type {(name: string, label: string, choices: (string | string[])[], help?: string) => HTMLElement} */
  choice(name, label, choices, help) {
    const select = menu(choices, textOf(this.settings, name), (value) => this.set(name, value));
    this.settings[name] = select.value; // a file that was chosen may be gone
    return this.adopt(name, field(label, select, help));
  }

  /**
   * A file of the folder, or one that is brought into it.
   * @param {string} name
   * @param {string} label
   * @param {() => string[]} list
   * @param {string} blank
   */
  file(name, label, list, blank) {
    const own = this.choice(name, label, [["", blank], ...list()]);
    const done = (/** @type {string[]} */ [path]) => {
      const select = /** @type {HTMLSelectElement} */ (own.querySelector("select"));
      if (![...select.options].some(({ value }) => value === path))
        select.add(new Option(path, path));
      this.set(name, (select.value = path));
    };
    own.append(dropZone("or upload one", { done, failed: (error) => this.fail(error) }));
    return own;
  }

  /** @type {(name: string, legend: string, choices: string[]) => HTMLElement} */
  ticks(name, legend, choices) {
    const chosen = () => listOf(this.settings, name).filter((own) => choices.includes(own));
    this.settings[name] = chosen();
    const boxes = choices.map((choice) => {
      const others = () => chosen().filter((own) => own !== choice);
      const change = (/** @type {{ target: HTMLInputElement }} */ { target }) =>
        this.set(name, target.checked ? [...others(), choice] : others());
      const box = el("input", { type: "checkbox", checked: chosen().includes(choice), change });
      return el("label", { class: "tick" }, box, choice);
    });
    return this.adopt(
      name,
      el("fieldset", { class: "field" }, el("legend", {}, legend), div("ticks", boxes)),
    );
  }

  /**
   * Shows a message at the first control that it names, or takes it away.
   * @param {unknown} error
   */
  fail(error) {
    if (error === this.#error) return;
    this.#error = error;
    this.#clear();
    if (!error) return;
    const message = problem(error);
    const named = [...message.textContent.matchAll(/(?<![^\s(])--([a-z][a-z-]*)/g)];
    // The server names a file that it refuses, where the library names an option.
    const typed = FILE_NAMES.filter((name) => {
      const text = textOf(this.settings, name);
      return text && message.textContent.includes(`"${text}`);
    });
    const place = [...named.map(([, name]) => name), ...typed]
      .map((name) => this.#fields.get(name))
      .find((own) => own && !own.closest("[hidden]"));
    const control = place?.querySelector("input, select");
    (place ?? this.messages).append(message);
    place?.closest("details")?.setAttribute("open", "");
    control?.setAttribute("aria-invalid", "true");
    control?.setAttribute("aria-errormessage", message.id);
    this.#clear = () => {
      message.remove();
      control?.removeAttribute("aria-invalid");
      control?.removeAttribute("aria-errormessage");
    };
  }

  /**
   * A task's progress and failure, and the command line of the order that the form stands for.
   * @param {import("./task.js").Task<any>} task
   * @param {() => Order | null} order
   */
  footer(task, order, withNotes = true) {
    this.#order = order;
    return [
      task.watch(this.messages, () => this.fail(task.error)),
      progressOf(task, { withNotes }),
      this.#command.show(order()),
    ];
  }

  /**
   * The whole form, with a button that starts the task.
   * @param {import("./task.js").Task<any>} task
   * @param {{ title: string, action: string, order: () => Order | null, prepare?: () => Promise<unknown>, withNotes?: boolean }} words
   * @param {...Child} children
   */
  card(task, { title, action, order, prepare, withNotes }, ...children) {
    const start = el("button", { type: "submit", class: "primary" }, action);
    const submit = async (/** @type {SubmitEvent} */ event) => {
      event.preventDefault();
      if (task.running) return;
      try {
        const wanted = order();
        if (!wanted) throw new Error("Choose the files above first.");
        if ((await prepare?.()) === null) return;
        this.#command.show(wanted);
        await task.start(wanted);
        if (task.report) card.nextElementSibling?.scrollIntoView({ block: "nearest" });
      } catch (error) {
        this.fail(error);
      }
    };
    const card = el(
      "form",
      { class: "card", submit },
      el("h2", {}, title),
      children,
      task.watch(div("controls", start), () =>
        start.setAttribute("aria-disabled", String(task.running)),
      ),
      this.footer(task, order, withNotes),
    );
    return card;
  }
}

/** @param {Form} form */
export const readingFields = (form) =>
  div(
    "fields",
    form.option("sep", "Separator", {
      help: "",
      choices: [[",", "comma"], [";", "semicolon"], "tab", "space", ["|", "bar"]],
    }),
    form.option("skip", "Lines to skip", { help: "" }),
    form.option("header", "Names in the first row", { help: "" }),
    form.option("decimal", "Decimal mark", {
      help: "",
      choices: [
        [".", "point"],
        [",", "comma"],
      ],
    }),
    form.option("sheet", "Sheet"),
    form.option("na", "Missing values"),
    form.option("date-order", "Order of dates", {
      choices: [
        ["dmy", "day first"],
        ["mdy", "month first"],
      ],
    }),
    form.option("encoding", "Encoding", { blank: "UTF-8" }),
  );
