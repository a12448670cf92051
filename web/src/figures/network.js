// A small network as a diagram of its weights and, for one row, its activations.
import { DIVERGING, MUTED, colourBar, extent, plain } from "./theme.js";

const WIDTHS = 6;

/** @type {(network: Network, layer: number, unit: number) => number} */
function heightOf({ layers }, layer, unit) {
  const count = layers[layer].units.length;
  return ((count - 1) / 2 - unit) / Math.max(count, 4);
}

/** @param {Network} network */
const weightsOf = ({ connections, layers }) =>
  connections.flatMap(({ from, to, weights }) => {
    const width = layers[from].units.length;
    return weights.map((weight, at) => {
      return { from, to, source: at % width, unit: Math.floor(at / width), weight };
    });
  });

/**
 * A trace draws all its lines alike, so there is one for each sign and width.
 * @param {Network} network
 */
function weightTraces(network) {
  const links = weightsOf(network);
  const largest = extent(links.map(({ weight }) => Math.abs(weight)))[1] || 1;
  return Array.from({ length: 2 * WIDTHS }, (_, index) => {
    const [step, positive] = [1 + Math.floor(index / 2), index % 2 === 0];
    const own = links.filter(
      ({ weight }) =>
        weight > 0 === positive && Math.ceil((WIDTHS * Math.abs(weight)) / largest) === step,
    );
    return {
      x: own.flatMap(({ from, to }) => [from, to, null]),
      y: own.flatMap(({ from, to, source, unit }) => [
        heightOf(network, from, source),
        heightOf(network, to, unit),
        null,
      ]),
      mode: "lines",
      line: { color: positive ? "#c8553d" : "#2f6fab", width: 0.2 + 0.5 * step },
      opacity: 0.12 + 0.12 * step,
      hoverinfo: "skip",
    };
  });
}

/** @type {(units: { x: number, y: number, role: string, named: string | null }[], most: number) => Plot[]} */
const labels = (units, most) =>
  units
    .filter(({ named }) => named !== null)
    .map(({ x, y, named, role }) => {
      const [xanchor, xshift] = role === "input" ? ["right", -14] : ["left", 14];
      return { x, y, text: plain(named, most), showarrow: false, xanchor, xshift };
    });

/**
 * @param {Network} network
 * @param {number[] | undefined} activations
 * @returns {Figure}
 */
export function diagram(network, activations, isNarrow = false) {
  const { layers } = network;
  const units = layers.flatMap(({ units: names, role, biases }, layer) =>
    names.map((name, unit) => {
      const y = heightOf(network, layer, unit);
      return {
        x: layer,
        y,
        role,
        bias: biases[unit],
        named: name,
        name: name ?? `${role} ${layer}.${unit + 1}`,
      };
    }),
  );
  const nameOf = (/** @type {number} */ layer, /** @type {number} */ unit) =>
    units.filter(({ x }) => x === layer)[unit].name;
  const tallest = Math.max(...layers.map((layer) => layer.units.length));
  const colours = { colorscale: DIVERGING, cmin: -1.5, cmax: 1.5, showscale: !isNarrow };
  const nodes = {
    x: units.map(({ x }) => x),
    y: units.map(({ y }) => y),
    mode: "markers",
    marker: {
      size: tallest > 24 ? 11 : 18,
      line: { color: MUTED, width: 1 },
      ...(activations ? { color: activations, coloraxis: "coloraxis" } : { color: "#fff" }),
    },
    hovertext: units.map(({ name }, at) =>
      plain(activations ? `${name}: ${activations[at]}` : name),
    ),
    hoverinfo: "text",
  };
  return {
    title: "Inside the network",
    caption:
      "Red weights are positive and blue ones negative; thicker is stronger. Inputs and outputs are in the network's own scale.",
    height: Math.max(320, 60 + (tallest > 24 ? 16 : 23) * tallest),
    traces: [...weightTraces(network), nodes],
    layout: {
      xaxis: { visible: false },
      yaxis: { visible: false },
      showlegend: false,
      annotations: labels(units, isNarrow ? 14 : 30),
      coloraxis: { ...colours, colorbar: colourBar("activation", { lenmode: "pixels", len: 240 }) },
    },
    narrow: () => diagram(network, activations, true),
    table: () => ({
      columns: ["kind", "from", "to", "value"],
      rows: [
        ...weightsOf(network).map(({ from, to, source, unit, weight }) => {
          return ["weight", nameOf(from, source), nameOf(to, unit), weight];
        }),
        ...units.flatMap(({ name, bias }) =>
          bias === undefined ? [] : [["bias", null, name, bias]],
        ),
        ...(activations ?? []).map((value, at) => ["activation", null, units[at].name, value]),
      ],
    }),
  };
}
