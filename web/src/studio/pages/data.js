// Data: which table, how it is read, and which of its columns do what.
import { div, el, hint } from "../../base/dom.js";
import { figure } from "../../base/format.js";
import { card, field, folded, menu, notes, table } from "../../base/widgets.js";
import { dataFigures, findings, readingWords, statistics } from "../../sections/data.js";
import { Form, readingFields } from "../form.js";
import { onwards, refreshPage } from "../parts.js";
import {
  isRaster,
  listOf,
  memory,
  only,
  readingOf,
  remember,
  tableSettings,
  tables,
} from "../state.js";
import { Task } from "../task.js";
import { dropZone } from "../transfer.js";

const MOST_PREVIEWED = 40;

/** @type {Task<{ data: Summary }>} */
export const summaryTask = new Task("summary");

/** @type {(path: string) => Order} */
export const summaryOrder = (path) => ({
  command: "report",
  operands: [path],
  options: { ...readingOf(path), ...only(tableSettings(path), ["target", "categorical"]) },
});

/** @param {{ columns: { name: string }[], first_rows: Cell[][] }} summary */
export function firstRows({ columns, first_rows }) {
  const names = columns.map(({ name }) => name).slice(-MOST_PREVIEWED);
  const cellText = (/** @type {Cell} */ cell) =>
    Number.isInteger(cell) ? String(cell) : figure(cell, 6);
  const rows = first_rows.map((row, at) => [
    String(at + 1),
    ...row.slice(-MOST_PREVIEWED).map(cellText),
  ]);
  return table("First rows", ["Row", ...names], rows);
}

/**
 * @param {Form} form
 * @param {Summary} summary
 * @param {Column} column
 */
function roleMenu(form, summary, { name, type }) {
  const lists = {
    target: summary.targets,
    ignore: listOf(form.settings, "ignore"),
    categorical: listOf(form.settings, "categorical"),
  };
  const isUseless = summary.findings.some(
    ({ kind, column }) => column === name && ["id", "constant", "empty"].includes(kind),
  );
  const current = Object.entries(lists).find(([, names]) => names.includes(name))?.[0] ?? "";
  const choose = (/** @type {string} */ role) => {
    for (const [key, names] of Object.entries(lists)) {
      const kept = key === "target" ? names : listOf(form.settings, key);
      form.settings[key] = [...kept.filter((own) => own !== name), ...(key === role ? [name] : [])];
    }
    form.set("ignore", form.settings.ignore);
  };
  const roles = [
    ["", isUseless ? "of no use" : "input"],
    ...(type === "number" || current === "categorical"
      ? [["categorical", "input, as categories"]]
      : []),
    ["target", "target"],
    ["ignore", "left out"],
  ];
  const select = menu(roles, current, choose);
  select.name = select.ariaLabel = `Use of ${name}`;
  select.className = `role ${current}`;
  return select;
}

/** @type {(form: Form, summary: Summary) => Child} */
function columnsOf(form, summary) {
  const choose = (/** @type {string} */ name) => {
    form.settings.ignore = listOf(form.settings, "ignore").filter((own) => own !== name);
    form.set("target", [name]);
  };
  const names = summary.columns.map(({ name }) => name);
  const choices = summary.targets.length ? names : [["", "choose a column"], ...names];
  const isGuess = !listOf(form.settings, "target").length && summary.targets.length > 0;
  return [
    card(
      "Columns",
      el("p", {}, readingWords(summary)),
      div(
        "controls spread",
        field("What to predict", menu(choices, summary.targets[0], choose)),
        hint(isGuess && "This is a guess. Change it if it is wrong."),
        onwards("#train", "Next: train a model"),
      ),
      notes(findings(summary)),
      statistics(summary, (column) => roleMenu(form, summary, column)),
      folded("The first rows, as they were read", firstRows(summary)),
    ),
    dataFigures(summary),
  ];
}

/** @param {string | undefined} path */
function open(path) {
  memory.data = path;
  remember();
  refreshPage();
}

export function dataPage() {
  const path = memory.data;
  const form = new Form(tableSettings(), (name) => {
    // Another reading gives other columns.
    if (["sep", "skip", "header", "sheet"].includes(name))
      Object.assign(form.settings, { target: [], ignore: [], categorical: [] });
    if (path) summaryTask.ensure(summaryOrder(path));
  });
  const known = [...new Set([...tables(), ...(path ? [path] : [])])];
  const picker =
    known.length > 0 &&
    field("Table", menu(path ? known : [["", "choose a file"], ...known], path, open));
  const zone = dropZone(
    path ? "Drop another file here, or browse" : "Drop a table here, or browse",
    {
      large: !path,
      done: (names) =>
        open(
          names.find((name) => known.concat(tables()).includes(name)) ??
            names.find((name) => !isRaster(name)) ??
            path,
        ),
      failed: (error) => form.fail(error),
    },
  );
  if (!path)
    return card(
      "Start with a table",
      hint("It has a row for each case, and a column for each thing measured."),
      zone,
      picker && div("controls", picker),
      form.messages,
    );

  summaryTask.ensure(summaryOrder(path));
  const more = form.option("categorical", "Columns of names");
  const fields = readingFields(form);
  fields.append(more);
  return [
    card(
      "File",
      div("source", picker, zone),
      folded("Correct how it is read", fields),
      form.footer(summaryTask, () => ({ ...summaryOrder(path), command: "inspect" })),
    ),
    summaryTask.results(({ data }) => columnsOf(form, data)),
  ];
}
