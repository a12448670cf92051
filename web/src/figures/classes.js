// Figures of how a model of classes errs.
import { bandTable, judgedRows, sharesTrace } from "./errors.js";
import { ACCENT, axis, guide, namedTicks, plain, scale } from "./theme.js";

/**
 * @param {string[]} classes
 * @param {number[][]} counts a row for each true class
 * @returns {Figure}
 */
export const confusion = (classes, counts) => ({
  title: "Confusion",
  caption: "Rows on the diagonal were named correctly. Colour is the share of the true class.",
  height: Math.min(640, Math.max(380, 80 + 18 * classes.length)),
  traces: [
    {
      type: "heatmap",
      z: counts.map((line) => {
        const total = line.reduce((sum, count) => sum + count, 0);
        return line.map((count) => count / (total || 1));
      }),
      zmin: 0,
      zmax: 1,
      xgap: 2,
      ygap: 2,
      colorscale: scale("#f1f6f6", "#7fbfbd", ACCENT),
      showscale: false,
      text: counts.map((line) => line.map((count) => (count ? String(count) : ""))),
      texttemplate: classes.length <= 30 ? "%{text}" : "",
      textfont: { size: classes.length > 12 ? 8 : 13 },
      hovertext: counts.map((line, row) =>
        line.map((count, at) => `${plain(classes[row])} named ${plain(classes[at])}: ${count}`),
      ),
      hovertemplate: "%{hovertext}<extra></extra>",
    },
  ],
  layout: {
    xaxis: axis("predicted", { ...namedTicks(classes, 16), showline: false }),
    yaxis: axis("true", { ...namedTicks(classes, 16), autorange: "reversed" }),
  },
  table: () => ({
    columns: ["true", ...classes],
    rows: counts.map((line, index) => [classes[index], ...line]),
  }),
});

/** @type {(figures: Checked) => Figure} */
export function calibration(figures) {
  const bands = figures.errors[0].calibration;
  const classes = figures.model.classes ?? [];
  const subject = classes.length === 2 ? classes[1] : "the predicted class";
  const shares = { tickformat: ".0%", range: [-0.03, 1.03] };
  return {
    title: "Calibration",
    caption: `On the diagonal, a stated chance of 70% comes true for 70% of ${judgedRows(figures)}. The bars show what chance allows.`,
    height: 380,
    traces: [sharesTrace(bands), guide([0, 1], [0, 1])],
    layout: {
      xaxis: axis(`stated chance of ${subject}`, shares),
      yaxis: axis("came true", shares),
    },
    table: () => bandTable(bands, "came_true"),
  };
}

/** @type {(figures: Checked) => Figure} */
export function suitability(figures) {
  const bands = figures.errors[0].calibration;
  const kinds = {
    presences: bands.map(({ hits }) => hits),
    background: bands.map(({ hits, rows }) => rows - hits),
  };
  const x = bands.map(({ predicted }) => Math.min(Math.floor(predicted * 10), 9) / 10 + 0.05);
  return {
    title: "Suitability",
    caption: "A useful model scores the presences above the background.",
    traces: Object.entries(kinds).map(([name, counts], index) => {
      const total = counts.reduce((sum, count) => sum + count, 0) || 1;
      const marker = { color: index ? "#b9c4ce" : ACCENT };
      return { type: "bar", name, x, y: counts.map((count) => count / total), marker };
    }),
    layout: { xaxis: axis("suitability"), yaxis: axis("share", { tickformat: ".0%" }) },
    table: () => ({
      columns: ["suitability", ...Object.keys(kinds)],
      rows: x.map((middle, at) => [middle, kinds.presences[at], kinds.background[at]]),
    }),
  };
}
