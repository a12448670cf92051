// Check: the model against a table.
import { div } from "../../base/dom.js";
import { folded, notes } from "../../base/widgets.js";
import { checkSection } from "../../sections/check.js";
import { methodSection } from "../../sections/method.js";
import { figuresOrder, figuresTask } from "../figures.js";
import { Form } from "../form.js";
import { pageButton } from "../parts.js";
import { dataOf, formSettings, memory, stem, tables, textOf } from "../state.js";

const CHANGED =
  "This table has changed since the model was trained on it. The model has seen many of these rows, so the figures flatter it. Train again for honest ones.";

/** @type {(path: string, model: Model) => Child} */
export function checkPage(path, model) {
  const settings = formSettings("check", path);
  settings.data ??= dataOf(path);
  const order = () => figuresOrder(path, textOf(settings, "data"));
  const form = new Form(settings, () => figuresTask.ensure(order()));
  const choices = [
    ["", "no table"],
    ...new Set([...tables(), textOf(settings, "data")].filter(Boolean)),
  ];
  const against = form.choice("data", "Against the table", choices);
  figuresTask.ensure(order());
  const save = figuresTask.results((figures) => pageButton("report", figures, stem(path)));
  const [messages, progress, command] = form.footer(
    figuresTask,
    () => ({ ...order(), output: `${stem(path)}.html` }),
    false,
  );
  return [
    div("controls spread", against, save),
    messages,
    progress,
    figuresTask.results((figures, { operands }) => {
      const hasChanged = figures.kind === "test" && operands[1] === memory.fits[path]?.operands[0];
      return [hasChanged && notes([CHANGED]), checkSection(figures)];
    }),
    div("card prose", folded("How this model was made", methodSection(model)), command),
  ];
}
