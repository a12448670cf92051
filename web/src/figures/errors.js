// Figures of how a model of numbers errs.
import { counted, percent, whole } from "../base/format.js";
import { histogram } from "./columns.js";
import { ACCENT, CONTROL, ROOMY, TRAINING, axis, backdrop, extent, guide } from "./theme.js";

/**
 * What the rows are that the model is judged on.
 * @param {Checked} figures
 */
export function judgedRows({ kind, model }) {
  if (kind === "held-out") return model.method === "ensemble" ? "held-out rows" : "control rows";
  return { test: "new rows", training: "training rows", mapped: "sample points" }[kind];
}

/** @param {Points} points */
export const thinning = ({ row, of }) =>
  row.length < of
    ? ` Of ${counted(of, "row")}, a sample of ${whole(row.length)} is drawn, with the worst misses.`
    : "";

/**
 * Training rows as grey dots under held-out ones as red diamonds. An ensemble's rows are both.
 * @param {Checked} figures
 * @param {number} target
 * @param {(observed: number, predicted: number) => number[]} place
 */
function pointTraces(figures, target, place) {
  const { points, kind, model } = figures;
  const { observed, predicted, fitted } = points.targets[target];
  const all = points.row.map((_, index) => index);
  const isBoth = kind === "held-out" && model.method === "ensemble";
  const [size, opacity] = all.length > 600 ? [5, 0.55] : [7, 0.75];
  const trace = (/** @type {number[]} */ rows, /** @type {number[]} */ values) => ({
    x: rows.map((index) => place(observed[index], values[index])[0]),
    y: rows.map((index) => place(observed[index], values[index])[1]),
    customdata: rows.map((index) => points.row[index]),
    mode: "markers",
    showlegend: true,
    hovertemplate: "row %{customdata}: %{x:.4~r}, %{y:.4~r}<extra></extra>",
  });
  const trained = isBoth ? backdrop(all) : all.filter((index) => !points.held[index]);
  const held = all.filter((index) => points.held[index]);
  const some = isBoth && trained.length < all.length ? "some " : "";
  return [
    {
      ...trace(trained, fitted),
      name: kind === "mapped" ? judgedRows(figures) : `${some}training rows`,
      marker: { color: TRAINING, size, opacity },
    },
    {
      ...trace(held, predicted),
      name: judgedRows(figures),
      marker: { color: CONTROL, symbol: "diamond", size, opacity },
    },
  ].filter(({ x }) => x.length);
}

/**
 * @param {Points} points
 * @param {number} target
 * @returns {Rows}
 */
function pointTable({ row, held, targets }, target) {
  const { observed, predicted, low, high, fitted } = targets[target];
  return {
    columns: ["row", "held_out", "observed", "predicted", "low", "high", "fitted", "residual"],
    rows: row.map((_, at) => [
      ...[row, held, observed, predicted, low, high, fitted].map((values) => values[at]),
      Number((observed[at] - predicted[at]).toPrecision(7)),
    ]),
  };
}

/** @type {(figures: Checked, target: number) => Figure} */
export function agreement(figures, target) {
  const { observed, predicted } = figures.points.targets[target];
  const name = figures.model.targets[target];
  const ends = extent([...observed, ...predicted]);
  const red = figures.points.held.includes(1) ? " Red rows were predicted without being seen." : "";
  return {
    title: "Model against data",
    caption: `A perfect model puts every row on the diagonal.${red}${thinning(figures.points)}`,
    height: 380,
    traces: [...pointTraces(figures, target, (x, y) => [x, y]), guide(ends, ends)],
    layout: { xaxis: axis(`observed ${name}`), yaxis: axis(`predicted ${name}`), margin: ROOMY },
    table: () => pointTable(figures.points, target),
  };
}

/** @type {(figures: Checked, target: number) => Figure} */
export const residuals = (figures, target) => ({
  title: "Residuals",
  caption: "Look for an even band around zero. A bend or a funnel is something the model misses.",
  height: 380,
  traces: [
    ...pointTraces(figures, target, (observed, predicted) => [predicted, observed - predicted]),
    guide(extent(figures.points.targets[target].predicted), [0, 0]),
  ],
  layout: {
    xaxis: axis(`predicted ${figures.model.targets[target]}`),
    yaxis: axis("observed − predicted"),
    margin: ROOMY,
  },
  table: () => pointTable(figures.points, target),
});

/** @type {(figures: Checked, target: number) => Figure} */
export function errorSizes(figures, target) {
  const bins = figures.errors[target].residuals;
  const beyond = bins.beyond ? ` Beyond the ends: ${counted(bins.beyond, "row")}.` : "";
  return {
    ...histogram("Size of the errors", bins, { name: "observed − predicted" }),
    caption: `Of all ${judgedRows(figures)}.${beyond}`,
  };
}

/**
 * The share of hits in each band, with its 95% interval after Wilson.
 * @param {Band[]} bands
 */
export function sharesTrace(bands) {
  const shares = bands.map(({ hits, rows }) => hits / rows);
  const bound = (/** @type {number} */ sign) =>
    bands.map(({ rows }, index) => {
      const [share, k] = [shares[index], 1.96 ** 2 / rows];
      const reach = Math.sqrt(k * share * (1 - share) + (k * k) / 4);
      return Math.abs((share + k / 2 + sign * reach) / (1 + k) - share);
    });
  return {
    x: bands.map(({ predicted }) => predicted),
    y: shares,
    customdata: bands.map(({ rows }) => rows),
    error_y: { array: bound(1), arrayminus: bound(-1), width: 0, thickness: 1, color: TRAINING },
    mode: "lines+markers",
    line: { color: ACCENT },
    marker: { size: 7 },
    showlegend: false,
    hovertemplate: "%{y:.1%} of %{customdata:,} rows<extra></extra>",
  };
}

/** @type {(bands: Band[], name: string) => Rows} */
export const bandTable = (bands, name) => ({
  columns: ["predicted", "rows", name],
  rows: bands.map(({ predicted, rows, hits }) => [predicted, rows, hits / rows]),
});

/** @type {(figures: Checked, target: number) => Figure} */
export function coverage(figures, target) {
  const bands = figures.errors[target].coverage;
  const { level, targets } = figures.model;
  const ends = extent(bands.map(({ predicted }) => predicted));
  const least = Math.min(0.5, ...bands.map(({ hits, rows }) => hits / rows - 0.1));
  const across = bands.length > 1 ? ends : extent(figures.points.targets[target].predicted);
  return {
    title: "Interval coverage",
    caption: `How many ${judgedRows(figures)} lie inside their interval, from low predictions to high. The bars show what chance allows.`,
    traces: [sharesTrace(bands), guide(across, [level, level], `the aim, ${percent(level)}`)],
    layout: {
      xaxis: axis(`predicted ${targets[target]}`),
      yaxis: axis("inside the interval", { tickformat: ".0%", range: [least, 1.02] }),
    },
    table: () => bandTable(bands, "inside"),
  };
}
