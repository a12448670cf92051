// The folder's models, and some of them side by side.
import { div, el, fill, hint } from "../../base/dom.js";
import { figure, listed, percent, whole } from "../../base/format.js";
import { button, card, table } from "../../base/widgets.js";
import { figureCard } from "../../figures/card.js";
import { confusion } from "../../figures/classes.js";
import { agreement } from "../../figures/errors.js";
import { shapeWords } from "../../sections/method.js";
import { headline } from "../../sections/scores.js";
import { figuresOrder } from "../figures.js";
import { perform } from "../server.js";
import { changedAt, describe, memory, models, remember } from "../state.js";
import { fitTask } from "../training.js";

const MOST_LISTED = 20;

/** @typedef {{ path: string, model: Model }} Entry */

const nameOf = (/** @type {string} */ path) => path.replace(/\.netling$/, "");

/** @type {Record<string, (model: Model) => string>} */
const TRAITS = {
  Predicts: ({ targets }) => listed(targets),
  Inputs: ({ inputs }) => listed(inputs, 3),
  Form: shapeWords,
  Weights: ({ networks }) => whole(networks.reduce((sum, own) => sum + own.count * own.weights, 0)),
  Rows: ({ rows }) => whole(rows),
  "Held out": ({ control }) => headline(control),
  "Held-out rows": ({ control }) => whole(control?.rows),
  "Held-out R²": ({ control }) => figure(control?.r2, 3),
  "Held-out log loss": ({ control }) => figure(control?.log_loss, 3),
  "Inside the interval": ({ control }) => percent(control?.coverage),
  "On training rows": ({ train }) => headline(train),
};

/**
 * There is none for a model whose table is not known.
 * @param {Entry} entry
 */
async function telltale({ path, model: { classes, control } }) {
  const title = nameOf(path);
  if (classes)
    return control?.confusion && figureCard({ ...confusion(classes, control.confusion), title });
  const figures = await perform(figuresOrder(path)).catch(() => null);
  return figures?.points && figureCard({ ...agreement(figures, 0), title });
}

/** @param {Entry[]} entries */
function sideBySide(entries) {
  const rows = Object.entries(TRAITS)
    .map(([trait, read]) => [trait, ...entries.map(({ model }) => read(model))])
    .filter((row) => row.slice(1).some((cell) => cell !== "–"));
  const grid = div("grid");
  Promise.all(entries.map(telltale)).then((cards) => fill(grid, cards));
  const headings = ["Model", ...entries.map(({ path }) => nameOf(path))];
  return [card("Side by side", table("Comparison", headings, rows)), grid];
}

/** @param {Entry[]} entries */
function listing(entries) {
  /** @type {Set<Entry>} */
  const ticked = new Set();
  const comparison = div("stack");
  const rows = entries.map((entry) => {
    const { path, model } = entry;
    const tick = () => {
      if (!ticked.delete(entry)) ticked.add(entry);
      fill(comparison, ticked.size > 1 && sideBySide([...ticked]));
    };
    const open = button(
      "Check",
      () => {
        memory.model = path;
        remember();
        location.hash = "#check";
      },
      "quiet",
    );
    open.ariaLabel = `Check ${nameOf(path)}`;
    const box = el("input", {
      type: "checkbox",
      "aria-label": `Compare ${nameOf(path)}`,
      change: tick,
    });
    return [
      nameOf(path),
      listed(model.targets),
      shapeWords(model),
      whole(model.rows),
      headline(model.control),
      box,
      open,
    ];
  });
  const headings = ["Name", "Predicts", "Form", "Rows", "Held out", "Compare", "Open"];
  return [
    card(
      "Models in this folder",
      table("Models", headings, rows, 3),
      entries.length > 1 && hint("Tick two or more to see them side by side."),
    ),
    comparison,
  ];
}

export function modelList() {
  const place = div("stack");
  let shown = "";
  return fitTask.watch(place, async () => {
    const paths = models()
      .sort((a, b) => changedAt(b) - changedAt(a))
      .slice(0, MOST_LISTED);
    const key = JSON.stringify(paths.map(changedAt));
    if (key === shown) return;
    shown = key;
    const entries = [];
    for (const path of paths) {
      const model = await describe(path).catch(() => null); // choosing a damaged one says why
      if (model) entries.push({ path, model });
    }
    if (key === shown) fill(place, entries.length > 0 && listing(entries));
  });
}
