// The results of scenarios.
import { div, fill } from "../base/dom.js";
import { figure, percent } from "../base/format.js";
import { card, field, menu, notes, table } from "../base/widgets.js";
import { figureCard } from "../figures/card.js";
import { axis, namedTicks, plain, seriesColour } from "../figures/theme.js";

const NOTABLY_OUTSIDE = 0.1;

/** @typedef {NonNullable<Simulation["scenarios"]>} Scenarios */

/** @type {(scenarios: Scenarios, output: number) => Figure} */
function distributions(scenarios, output) {
  const { name, histogram, above } = scenarios[0].outputs[output];
  const width = (histogram.max - histogram.min) / histogram.counts.length;
  const x = histogram.counts.map((_, bin) => histogram.min + (bin + 0.5) * width);
  const counts = scenarios.map(({ outputs }) => outputs[output].histogram.counts);
  const dotted = { type: "line", yref: "paper", y0: 0, y1: 1, line: { width: 1, dash: "dot" } };
  return {
    title: `Distribution of ${name}`,
    caption: above.length ? "A dotted line marks a threshold." : "",
    traces: counts.map((own, index) => {
      const total = own.reduce((sum, count) => sum + count, 0) || 1;
      return {
        x,
        y: own.map((count) => count / total),
        name: plain(scenarios[index].name, 30),
        mode: "lines",
        line: { shape: "hvh", color: seriesColour(index), width: 2 },
        fill: "tozeroy",
        fillcolor: scenarios.length > 4 ? "#0000" : `${seriesColour(index)}18`,
        hovertemplate: "%{fullData.name}: %{y:.1%} near %{x:.4~r}<extra></extra>",
      };
    }),
    layout: {
      xaxis: axis(name),
      yaxis: axis("share of the draws", { tickformat: ".0%" }),
      shapes: above.map(({ threshold }) => ({ ...dotted, x0: threshold, x1: threshold })),
    },
    table: () => ({
      columns: [name, ...scenarios.map((scenario) => scenario.name)],
      rows: x.map((middle, bin) => [middle, ...counts.map((own) => own[bin])]),
    }),
  };
}

/** @type {(scenarios: Scenarios, output: number) => Figure | null} */
function causes(scenarios, output) {
  /** @type {Record<string, string>} */
  const words = { error: "the model's error", rows: "the table's rows" };
  const shares = scenarios.map(({ outputs }) =>
    outputs[output].shares.map((share) => ({ ...share, name: words[share.kind] ?? share.name })),
  );
  const names = [...new Set(shares.flat().map(({ name }) => name))];
  if (names.length < 2) return null;
  return {
    title: "Where the spread comes from",
    caption: "Each cause's share of the variance, with all that it does together with others.",
    height: Math.max(320, 80 + 14 * names.length * scenarios.length),
    traces: shares.map((own, index) => ({
      type: "bar",
      orientation: "h",
      name: plain(scenarios[index].name, 30),
      x: own.map(({ total }) => total),
      y: own.map(({ name }) => names.indexOf(name)),
      marker: { color: seriesColour(index) },
      hovertemplate: "%{fullData.name}: %{x:.0%}<extra></extra>",
    })),
    layout: {
      xaxis: axis("share of the variance", { tickformat: ".0%" }),
      yaxis: { ...namedTicks(names), autorange: "reversed" },
      bargap: 0.45,
    },
    table: () => ({
      columns: ["scenario", "cause", "first", "total"],
      rows: shares.flatMap((own, index) =>
        own.map(({ name, first, total }) => [scenarios[index].name, name, first, total]),
      ),
    }),
  };
}

/** @type {(scenarios: Scenarios, output: number) => HTMLElement} */
function summary(scenarios, output) {
  const { quantiles, above } = scenarios[0].outputs[output];
  const headings = [
    ...["Scenario", "Mean", "Change", "SD"],
    ...quantiles.map(({ level }) => percent(level)),
    ...above.map(({ threshold }) => `Above ${figure(threshold)}`),
    "Unlike the data",
  ];
  const rows = scenarios.map(({ name, outside, outputs }) => {
    const own = outputs[output];
    return [
      name,
      ...[own.mean, own.difference?.mean, own.sd].map((value) => figure(value)),
      ...own.quantiles.map(({ value }) => figure(value)),
      ...own.above.map(({ chance }) => percent(chance)),
      percent(outside),
    ];
  });
  const warnings = scenarios
    .filter(({ outside }) => outside > NOTABLY_OUTSIDE)
    .map(
      ({ name, outside }) =>
        `In “${name}”, ${percent(outside)} of the draws are unlike the training data: trust it less.`,
    );
  return card("Outcomes", table("Outcomes", headings, rows), notes(warnings));
}

/** @param {Simulation} report */
export function simulationSection({ scenarios, bands = [] }) {
  const ranges = bands.map(({ name, min, max }) => [name, figure(min), figure(max)]);
  if (!scenarios)
    return card("Bands of the map", table("Bands", ["Band", "Least", "Most"], ranges));
  const names = scenarios[0].outputs.map(({ name }) => name);
  const body = div("stack");
  const show = (/** @type {string} */ name) => {
    const output = names.indexOf(name);
    const figures = [distributions(scenarios, output), causes(scenarios, output)];
    fill(
      body,
      summary(scenarios, output),
      div(
        "grid",
        figures.map((own) => own && figureCard(own)),
      ),
    );
  };
  show(names[0]);
  const choice = names.length > 1 && div("controls", field("Outcome", menu(names, names[0], show)));
  return div("stack", choice, body);
}
