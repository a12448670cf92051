// Explore: the response to one input or two, with the others on sliders.
import { div, el, fill, hint } from "../../base/dom.js";
import { dateText, figure } from "../../base/format.js";
import { button, card, field, menu, switcher } from "../../base/widgets.js";
import { FigureCard } from "../../figures/card.js";
import { outcomes, responseCurve, responseSurface } from "../../figures/response.js";
import { CommandLine } from "../command.js";
import { figuresOrder, figuresTask } from "../figures.js";
import { problem } from "../form.js";
import { perform } from "../server.js";

const STEPS = 200;
const MOST_SLIDERS = 60;

/**
 * @param {Input} input
 * @param {string | number} value
 * @param {(value: string | number) => void} move
 */
function slider({ name, type, min, max, levels }, value, move) {
  if (levels) return field(name, menu(levels, String(value), move));
  const words = (/** @type {number} */ number) =>
    type === "date" ? dateText(number) : figure(number);
  const step = 10 ** Math.floor(Math.log10((max - min) / STEPS || 1));
  const shown = el("span", { class: "reading", "aria-hidden": "true" }, words(Number(value)));
  const range = el("input", {
    ...{ type: "range", min: 0, max: STEPS, "aria-valuetext": shown.textContent },
    value: Math.round((STEPS * (Number(value) - min)) / (max - min || 1)),
    input: () => {
      const exact = min + ((max - min) * range.valueAsNumber) / STEPS;
      const round = Number((Math.round(exact / step) * step).toPrecision(14));
      const held = Math.min(Math.max(round, min), max);
      range.ariaValueText = shown.textContent = words(held);
      move(held);
    },
  });
  const own = field(name, range);
  own.classList.add("slider");
  own.append(shown);
  return own;
}

/**
 * A model that learnt from decimal commas would take 1.234 for thousands, but not 1.2340.
 * @type {(input: Input, value: string | number) => string}
 */
function cellText({ type }, value) {
  if (typeof value === "string") return value;
  return type === "date" ? dateText(value) : String(value).replace(/^-?\d{1,3}\.\d{3}$/, "$&0");
}

class Explorer {
  /** @type {Map<Input, string | number>} The inputs that have been moved. */
  held = new Map();
  view = { outcome: 0, flat: false, withData: true };
  /** @type {Rows | null} */
  curve = null;
  busy = false;
  stale = false;
  card = new FigureCard();
  command = new CommandLine();
  trouble = div("stack");
  choices = div("controls");
  sliders = div("stack sliders");

  /**
   * @param {string} path
   * @param {Model} model
   */
  constructor(path, model) {
    this.path = path;
    this.model = model;
    this.inputs = model.columns.toSorted((a, b) => (b.importance ?? 0) - (a.importance ?? 0));
    this.varied = this.inputs.slice(0, 1);
  }

  /** @returns {Order} */
  order() {
    const at = [...this.held]
      .filter(([input]) => !this.varied.includes(input))
      .map(([input, value]) => {
        const name = input.name.includes("=") ? this.model.columns.indexOf(input) + 1 : input.name;
        return `${name}=${cellText(input, value)}`;
      });
    return {
      command: "curve",
      operands: [this.path, ...this.varied.map(({ name }) => name)],
      options: { at },
    };
  }

  /** One request at a time, and then the latest: a slider moves faster than any server. */
  async update() {
    this.stale = true;
    if (this.busy) return;
    for (this.busy = true; this.stale;) {
      this.stale = false;
      const order = this.order();
      this.command.show(order);
      try {
        this.curve = await perform(order);
        fill(this.trouble);
        this.draw();
      } catch (error) {
        fill(this.trouble, problem(error));
      }
    }
    this.busy = false;
  }

  draw() {
    const { curve, view, model } = this;
    if (!curve || this.varied.some(({ name }, at) => curve.columns[at] !== name)) return;
    const figures = /** @type {Figures} */ ({ model, points: figuresTask.report?.points });
    const isSurface = model.inputs.includes(curve.columns[1]);
    const drawn = isSurface
      ? responseSurface(figures, curve, view)
      : responseCurve(figures, curve, { ...view, target: view.outcome });
    this.card.show({ ...drawn, height: 470, narrow: () => ({ ...drawn, height: 330 }) });
  }

  /** @param {Partial<Explorer["view"]>} change */
  look(change) {
    Object.assign(this.view, change);
    this.draw();
  }

  /** @type {(at: number, name: string) => void} */
  vary(at, name) {
    const names = this.varied.map((input) => input.name);
    names[at] = name;
    this.varied = [...new Set(names)].flatMap((own) =>
      this.inputs.filter((input) => input.name === own),
    );
    this.arrange();
  }

  arrange() {
    const { inputs, varied, view, model } = this;
    const names = inputs.map(({ name }) => name);
    const others = [["", "nothing else"], ...names.filter((name) => name !== varied[0].name)];
    const heights = outcomes(model).map((name, at) => [String(at), name]);
    const hasHeights = heights.length > 1 && (varied.length > 1 || !model.classes);
    const box = el("input", {
      type: "checkbox",
      checked: view.withData,
      change: (event) => this.look({ withData: event.target.checked }),
    });
    fill(
      this.choices,
      field(
        "Vary",
        menu(names, varied[0].name, (name) => this.vary(0, name)),
      ),
      field(
        "And also",
        menu(others, varied[1]?.name, (name) => this.vary(1, name)),
      ),
      hasHeights &&
        field(
          "Show",
          menu(heights, String(view.outcome), (at) => this.look({ outcome: Number(at) })),
        ),
      varied.length > 1 &&
        switcher("View", ["3D", "Flat"], view.flat ? "Flat" : "3D", (choice) =>
          this.look({ flat: choice === "Flat" }),
        ),
      (varied.length > 1 || !model.classes) && el("label", { class: "tick" }, box, "Data points"),
    );
    const rest = inputs.filter((input) => !varied.includes(input));
    const move = (/** @type {Input} */ input) => (/** @type {string | number} */ value) => {
      this.held.set(input, value);
      this.update();
    };
    fill(
      this.sliders,
      rest
        .slice(0, MOST_SLIDERS)
        .map((input) => slider(input, this.held.get(input) ?? input.typical, move(input))),
      !rest.length && hint("There are none."),
      rest.length > MOST_SLIDERS && hint("The less important ones stay at their typical values."),
    );
    this.update();
  }
}

/** @type {(path: string, model: Model) => Child} */
export function explorePage(path, model) {
  const explorer = new Explorer(path, model);
  figuresTask.ensure(figuresOrder(path));
  explorer.arrange();
  const reset = () => {
    explorer.held.clear();
    explorer.arrange();
  };
  const stage = div("stack", explorer.card.element, explorer.trouble);
  return [
    explorer.choices,
    div(
      "explorer",
      figuresTask.watch(stage, () => figuresTask.running || explorer.draw()),
      card("The other inputs", explorer.sliders, button("Back to typical values", reset)),
      explorer.command.element,
    ),
  ];
}
