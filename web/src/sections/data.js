// What a table holds.
import { div, el, hint } from "../base/dom.js";
import { capitalised, counted, figure } from "../base/format.js";
import { field, filledTable, menu } from "../base/widgets.js";
import { FigureCard, figureCard } from "../figures/card.js";
import { correlations, distribution } from "../figures/columns.js";

const MOST_LISTED = 300;

/** @type {Record<string, string>} */
const SEPARATORS = { ",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces", "|": "bars" };

/** @param {Summary} summary */
export function readingWords({ rows, columns, reading }) {
  const size = `${counted(rows, "row")} and ${counted(columns.length, "column")}`;
  if (!reading) return `${size}.`;
  const { format, sheet, separator, decimal, header_line } = reading;
  const parts = [
    separator ? `text with ${SEPARATORS[separator] ?? separator} between cells` : format,
    sheet && `sheet “${sheet}”`,
    decimal === "," && "decimal commas",
    header_line ? header_line > 1 && `names on line ${header_line}` : separator && "no names",
  ];
  return `${size}, read as ${parts.filter(Boolean).join(", ")}.`;
}

/** @param {Column} column */
function sparkline({ histogram, commonest = [] }) {
  const counts = histogram?.rows ?? commonest.map(({ count }) => count);
  const most = Math.max(1, ...counts);
  return el(
    "span",
    { class: histogram ? "spark" : "spark apart", "aria-hidden": "true" },
    counts.map((count) => el("i", { style: `height: ${count ? 6 + (94 * count) / most : 0}%` })),
  );
}

/**
 * @param {Summary} summary
 * @param {(column: Column) => Child} role
 */
export function statistics({ columns, targets }, role) {
  const rows = columns
    .slice(0, MOST_LISTED)
    .map((column) => [
      column.unit ? `${column.name} (${column.unit})` : column.name,
      role(column),
      column.distinct && column.type === "category"
        ? counted(column.distinct, "category", "categories")
        : column.type,
      sparkline(column),
      ...[column.missing, column.min, column.mean, column.max, column.sd].map((cell) =>
        figure(cell),
      ),
      column.name === targets[0] ? "" : (column.correlation?.toFixed(2) ?? "–"),
    ]);
  const headings = ["Column", "Use", "Type", "Values", "Missing", "Least", "Mean", "Most", "SD"];
  return [
    filledTable("Columns", [...headings, "r with target"], rows, 4),
    columns.length > MOST_LISTED && hint(`The first ${MOST_LISTED} of ${columns.length} columns.`),
  ];
}

/** @param {Summary} summary */
export function dataFigures(summary) {
  const { columns, targets } = summary;
  const names = columns.map(({ name }) => name);
  const show = (/** @type {string} */ name) =>
    card.show({ ...distribution(columns[names.indexOf(name)]), height: 320 });
  const first = targets[0] ?? names[0];
  const card = new FigureCard({ controls: field("Column", menu(names, first, show)) });
  const hasPairs = summary.correlations.columns.length > 1;
  return div("grid", show(first), hasPairs && figureCard(correlations(summary)));
}

/** @param {Summary} summary */
export const findings = (summary) =>
  summary.findings.map(
    ({ column, message }) => `${column ? `“${column}” ${message}` : capitalised(message)}.`,
  );
