// Scenarios: a form that writes the file which `netling simulate` reads.
import { div, el, fill, hint } from "../../base/dom.js";
import { button, field, menu } from "../../base/widgets.js";
import { simulationSection } from "../../sections/simulation.js";
import { Form } from "../form.js";
import { pageButton } from "../parts.js";
import {
  dataOf,
  formSettings,
  freeName,
  listFiles,
  memory,
  readingOf,
  remember,
  scenarioFiles,
  stem,
  tables,
  textOf,
} from "../state.js";
import { Task } from "../task.js";
import { askingToReplace, putFile } from "../transfer.js";

/** @type {Task<Simulation>} */
const simulateTask = new Task("simulate");

/** @type {Record<string, { words: string, parts: string[] }>} */
const KINDS = {
  scale: { words: "multiply by", parts: ["Factor"] },
  shift: { words: "add", parts: ["Amount"] },
  fixed: { words: "set to", parts: ["Value"] },
  normal: { words: "draw from a bell curve", parts: ["mean", "sd"] },
  uniform: { words: "draw evenly", parts: ["min", "max"] },
};

/**
 * What is no number goes as text, for the library to explain.
 * @param {string} text
 */
const valueOf = (text = "") => (text.trim() && Number.isFinite(Number(text)) ? Number(text) : text);

/** @type {(scenarios: Memory["scenarios"][string], settings: Settings) => string} */
function fileText(scenarios, settings) {
  const settingsOf = (/** @type {Change[]} */ changes) => {
    /** @type {Map<string, object>} */
    const inputs = new Map();
    for (const { input, kind, values } of changes) {
      const { words, parts } = KINDS[kind];
      if (kind in (inputs.get(input) ?? {}))
        throw new Error(`A scenario has "${words}" twice for ${input}; keep one of them.`);
      const named = Object.fromEntries(parts.map((part, at) => [part, valueOf(values[at])]));
      inputs.set(input, {
        ...inputs.get(input),
        [kind]: parts.length > 1 ? named : valueOf(values[0]),
      });
    }
    return Object.fromEntries(inputs);
  };
  const own = scenarios.map(({ name, changes }) => [name, settingsOf(changes)]);
  const all = [["as it is", {}], ...own];
  if (new Set(all.map(([name]) => name)).size < all.length)
    throw new Error("Give each scenario a name of its own.");
  const threshold = settings.threshold ? valueOf(textOf(settings, "threshold")) : undefined;
  return `${JSON.stringify({ threshold, scenarios: Object.fromEntries(all) }, null, 2)}\n`;
}

/** @type {(input: Input) => Change} */
const usualChange = ({ name, type, levels }) =>
  type === "number"
    ? { input: name, kind: "scale", values: ["1.1"] }
    : { input: name, kind: "fixed", values: [levels?.[0] ?? ""] };

/** @type {(change: Change, inputs: Input[], redraw: () => void) => Child} */
function changeFields(change, inputs, redraw) {
  const input = inputs.find(({ name }) => name === change.input) ?? inputs[0];
  const alter = (/** @type {Partial<Change>} */ changes) => {
    Object.assign(change, changes);
    redraw();
  };
  const kinds = Object.entries(KINDS).filter(
    ([kind]) => input.type === "number" || kind === "fixed",
  );
  const values = KINDS[change.kind].parts.map((part, at) => {
    const set = (/** @type {string} */ text) => {
      change.values[at] = text;
      remember();
    };
    const typed = el("input", {
      type: "text",
      value: change.values[at] ?? "",
      change: (event) => set(event.target.value),
    });
    return field(part, input.levels ? menu(input.levels, change.values[at], set) : typed);
  });
  const pick = (/** @type {string} */ chosen) =>
    alter(usualChange(inputs.find(({ name }) => name === chosen) ?? input));
  return [
    field(
      "Input",
      menu(
        inputs.map(({ name }) => name),
        input.name,
        pick,
      ),
    ),
    field(
      "Change",
      menu(
        kinds.map(([kind, { words }]) => [kind, words]),
        change.kind,
        (kind) => alter({ kind, values: [] }),
      ),
    ),
    values,
  ];
}

/** @type {(scenarios: Memory["scenarios"][string], inputs: Input[]) => HTMLElement} */
function builder(scenarios, inputs) {
  const place = div("stack");
  const after = (/** @type {() => unknown} */ action) => () => {
    action();
    redraw();
  };
  const add = () =>
    scenarios.push({ name: `scenario ${scenarios.length + 1}`, changes: [usualChange(inputs[0])] });
  function redraw() {
    remember();
    const blocks = scenarios.map((scenario, index) => {
      const name = el("input", {
        type: "text",
        value: scenario.name,
        change: (event) => {
          scenario.name = event.target.value;
          remember();
        },
      });
      const remove = (/** @type {number} */ at) =>
        after(() => {
          scenario.changes.splice(at, 1);
          if (!scenario.changes.length) scenarios.splice(index, 1);
        });
      const rows = scenario.changes.map((change, at) => {
        const row = div(
          "controls",
          changeFields(change, inputs, redraw),
          button("Remove", remove(at), "quiet"),
        );
        for (const control of row.querySelectorAll("[name]"))
          control.setAttribute("name", `${control.getAttribute("name")} ${index} ${at}`);
        return row;
      });
      const more = button(
        "Add a change",
        after(() => scenario.changes.push(usualChange(inputs[0]))),
        "quiet",
      );
      more.name += index;
      return div("scenario stack", div("controls spread", field("Scenario", name), more), rows);
    });
    fill(place, blocks, div("controls", button("Add a scenario", after(add))));
  }
  if (!scenarios.length) add();
  redraw();
  return place;
}

/** @type {(path: string, model: Model) => Child} */
export function scenarioPanel(path, model) {
  const settings = formSettings("simulate", path);
  const scenarios = (memory.scenarios[path] ??= []);
  const inputs = model.columns.toSorted((a, b) => (b.importance ?? 0) - (a.importance ?? 0));
  settings.base ??= model.series || model.space?.points_outside !== undefined ? "" : dataOf(path);
  const form = new Form(settings, () => (built.hidden = Boolean(settings.file)));
  const built = div(
    "stack",
    builder(scenarios, inputs),
    div(
      "fields",
      form.text("threshold", "Threshold", "none", "Gives the chance of passing this value"),
    ),
  );
  const source = form.file("file", "Scenarios", scenarioFiles, "those below");
  built.hidden = Boolean(settings.file);
  const fileName = () =>
    textOf(settings, "file") ||
    textOf(settings, "written") ||
    freeName(`${stem(path)}-scenarios`, ".json");
  const order = () => {
    const base = textOf(settings, "base");
    const options = { base, draws: settings.draws, ...(base && readingOf(base)) };
    return { command: "simulate", operands: [path, fileName()], options };
  };
  /** The form writes its own file again and again, but asks before it replaces any other. */
  const prepare = async () => {
    if (settings.file) return true;
    const [name, text] = [fileName(), fileText(scenarios, settings)];
    const saved = await askingToReplace((replace) =>
      putFile(name, text, replace || name === settings.written),
    );
    if (saved) form.set("written", name);
    return saved && listFiles();
  };
  return [
    form.card(
      simulateTask,
      { title: "What if", action: "Run the scenarios", order, prepare },
      hint("Each scenario is set against things as they are, on the same random draws."),
      div(
        "fields",
        form.file("base", "Start from the rows of", tables, "typical values"),
        source,
        form.option("draws", "Draws", { help: "More give finer results" }),
      ),
      built,
    ),
    simulateTask.results(
      (report, { operands }) =>
        operands[0] === path && [
          simulationSection(report),
          div("controls", pageButton("simulate", report, stem(operands[1]))),
        ],
    ),
  ];
}
