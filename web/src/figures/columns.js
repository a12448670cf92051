// Figures of a table's columns.
import { counted } from "../base/format.js";
import { ACCENT, DIVERGING, axis, colourBar, namedTicks, plain, position } from "./theme.js";

/**
 * @param {string} title
 * @param {Bins} bins
 * @param {{ name: string, type?: string, colour?: string }} values
 * @returns {Figure}
 */
export function histogram(title, { start, width, rows }, { name, type = "", colour = ACCENT }) {
  const edge = (/** @type {number} */ bin) =>
    position(Number((start + bin * width).toPrecision(14)), type);
  return {
    title,
    traces: [
      {
        type: "bar",
        x: rows.map((_, bin) => edge(bin + 0.5)),
        y: rows,
        customdata: rows.map((_, bin) => [edge(bin), edge(bin + 1)]),
        marker: { color: colour },
        hovertemplate: "%{customdata[0]} to %{customdata[1]}: %{y:,}<extra></extra>",
      },
    ],
    layout: { xaxis: axis(name, { showgrid: false }), yaxis: axis("rows"), bargap: 0.08 },
    table: () => ({
      columns: ["from", "to", "rows"],
      rows: rows.map((count, bin) => [edge(bin), edge(bin + 1), count]),
    }),
  };
}

/**
 * Bars from the top down.
 * @param {string} title
 * @param {[string, number][]} entries
 * @param {{ columns: string[], format?: string }} words the names of an entry's two parts
 * @returns {Figure}
 */
export const ranking = (title, entries, { columns, format = "," }) => ({
  title,
  height: Math.max(entries.length > 4 ? 280 : 200, 60 + 20 * entries.length),
  traces: [
    {
      type: "bar",
      orientation: "h",
      x: entries.map(([, value]) => value),
      y: entries.map((_, index) => index),
      width: Math.min(0.66, 0.18 * entries.length),
      hovertext: entries.map(([name]) => plain(name)),
      marker: { color: ACCENT },
      hovertemplate: `%{hovertext}: %{x:${format}}<extra></extra>`,
    },
  ],
  layout: {
    xaxis: axis(columns[1], { tickformat: format }),
    yaxis: {
      ...namedTicks(entries.map(([name]) => name)),
      range: [entries.length - 0.5, -0.5],
    },
  },
  table: () => ({ columns, rows: entries }),
});

/** @param {Column} column */
export function distribution({ name, type, histogram: bins, commonest = [], distinct = 0 }) {
  const title = `Values of ${name}`;
  if (bins) return histogram(title, bins, { name, type });
  const entries = commonest.map(
    ({ value, count }) => /** @type {[string, number]} */ ([value, count]),
  );
  const caption =
    distinct > entries.length ? `The commonest of ${counted(distinct, "value")}.` : "";
  return { ...ranking(title, entries, { columns: [name, "rows"] }), caption };
}

/**
 * @param {Summary} summary
 * @returns {Figure}
 */
export function correlations({ correlations: { columns, matrix, rows }, rows: total }) {
  const sample = rows < total ? ` From a sample of ${counted(rows, "row")}.` : "";
  return {
    title: "Correlations",
    caption: `Red columns rise together, and blue ones go opposite ways.${sample}`,
    height: Math.max(370, 170 + 20 * columns.length),
    traces: [
      {
        type: "heatmap",
        z: matrix,
        zmin: -1,
        zmax: 1,
        xgap: 2,
        ygap: 2,
        colorscale: DIVERGING,
        colorbar: colourBar(""),
        hovertext: columns.map((a) => columns.map((b) => `${plain(a)} and ${plain(b)}`)),
        hovertemplate: "%{hovertext}: %{z:.2f}<extra></extra>",
        texttemplate: columns.length <= 6 ? "%{z:.2f}" : "",
      },
    ],
    layout: {
      xaxis: { ...namedTicks(columns, 16), showline: false },
      yaxis: { ...namedTicks(columns, 16), autorange: "reversed" },
    },
    table: () => ({
      columns: ["column", ...columns],
      rows: matrix.map((line, index) => [columns[index], ...line]),
    }),
  };
}
