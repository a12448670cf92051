// A forecast, after the recent past.
import { div, hint } from "../base/dom.js";
import { figure, percent } from "../base/format.js";
import { card, table } from "../base/widgets.js";
import { figureCard } from "../figures/card.js";
import { ACCENT, OUTSIDE, TRAINING, axis, band, plain } from "../figures/theme.js";

const MOST_LISTED = 200;

/** @type {(report: Forecast, target: number) => Figure} */
function course({ time, targets, level, columns, rows, history }, target) {
  // A row has the time, then the step, which stands in for parts that make no plain date.
  const inParts = /^year,month(,day)?$/i.test(time.join()) && typeof rows[0][1] === "number";
  const byStep = time.length !== 1 && !inParts;
  const padded = (/** @type {Cell} */ part) => String(part).padStart(2, "0");
  const when = (/** @type {Cell[]} */ row) =>
    inParts ? row.slice(0, time.length).map(padded).join("-") : row[byStep ? time.length : 0];
  const first = time.length + 1;
  const isNumber = columns[first + 1] === `${targets[0]}_lo`;
  const cells = (/** @type {Cell[][]} */ lines, /** @type {number} */ at) =>
    lines.map(({ [first + at]: cell }) => (isNumber || cell === null ? cell : plain(cell)));
  const past = history.rows.slice(-Math.max(60, 5 * rows.length));
  const x = rows.map(when);
  const flags = rows.map((row) => row.at(-1));
  // The band opens from the last observation, so that even one step shows it.
  const last = past.filter((row) => row[first + target] !== null).slice(-1);
  const ends = (/** @type {number} */ part) => [
    ...cells(last, target),
    ...cells(rows, 3 * target + part),
  ];
  const interval = { name: `${percent(level)} interval` };
  return {
    title: `Forecast of ${targets[target]}`,
    caption: flags.includes(1) ? "Grey steps are unlike the training data." : "",
    height: 400,
    traces: [
      {
        x: past.map(when),
        y: cells(past, target),
        name: "observed",
        mode: "lines",
        line: { color: TRAINING },
      },
      ...(isNumber ? [band([...last.map(when), ...x], ends(1), ends(2), interval)] : []),
      {
        x,
        y: cells(rows, 3 * target),
        name: "forecast",
        mode: "lines+markers",
        line: { color: ACCENT, width: 2.5 },
        marker: {
          size: rows.length > 60 ? 3 : 7,
          color: flags.map((flag) => (flag ? OUTSIDE : ACCENT)),
        },
      },
    ],
    layout: {
      xaxis: axis(byStep ? "step" : time.join(" and ")),
      yaxis: axis(targets[target], isNumber ? {} : { type: "category" }),
    },
    table: () => ({ columns, rows }),
  };
}

/** @param {Forecast} report */
export function forecastSection(report) {
  const { targets, columns, rows, time } = report;
  const lines = rows
    .slice(0, MOST_LISTED)
    .map((row) => row.map((cell, at) => (at < time.length ? String(cell) : figure(cell))));
  return div(
    "stack",
    targets.map((_, target) => figureCard(course(report, target))),
    card(
      "Step by step",
      table("Forecast", columns, lines),
      rows.length > MOST_LISTED &&
        hint(`The first ${MOST_LISTED} steps; the figure's CSV has all.`),
    ),
  );
}
