// The errors of a fit as it goes.
import { CONTROL, TRAINING, axis, extent } from "./theme.js";

/**
 * @param {{ step: number, train: number | null, control: number | null }[]} history
 * @param {string} along what a step is
 * @returns {Figure}
 */
export function trainingCurves(history, along) {
  const [least, most] = extent(history.flatMap(({ train, control }) => [train, control]));
  const line = (/** @type {"train" | "control"} */ key) => ({
    x: history.map(({ step }) => step),
    y: history.map((entry) => entry[key]),
    mode: history.length > 1 ? "lines" : "markers",
    connectgaps: true,
    showlegend: true,
    hovertemplate: "%{y:.4~r}<extra></extra>",
  });
  return {
    title: "Error while training",
    caption: "The control error is on rows that are kept out of training, and is the one to trust.",
    height: 300,
    traces: [
      {
        ...line("train"),
        name: "training error",
        line: { color: TRAINING, width: 2, dash: "dot" },
      },
      { ...line("control"), name: "control error", line: { color: CONTROL, width: 2 } },
    ].filter(({ y }) => y.some((value) => value !== null)),
    layout: {
      xaxis: axis(along),
      yaxis: axis(
        "error",
        least > 0 && most > 100 * least ? { type: "log", dtick: 1, tickformat: "~g" } : {},
      ),
    },
    table: () => ({
      columns: [along, "train_error", "control_error"],
      rows: history.map(({ step, train, control }) => [step, train, control]),
    }),
  };
}
