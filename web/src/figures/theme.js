// The look that all figures share, and the way from users' text into Plotly.
import { clipped, dateText } from "../base/format.js";

export const FONT = `"Inter Variable", system-ui, sans-serif`;
export const INK = "#1b2530";
export const MUTED = "#566270";
export const ACCENT = "#0d6b70";
export const BAND = "rgba(13, 107, 112, 0.16)";
export const TRAINING = "#7f9bb3";
export const CONTROL = "#d3302f";
export const OUTSIDE = "#b9bec5";

// After Okabe and Ito, whose colours stay apart for colour-blind readers.
const SERIES = [ACCENT, "#e69f00", "#7b52ab", "#56b4e9", "#d55e00", "#6a9a23", "#cc79a7", "#444"];

/** @param {number} index */
export const seriesColour = (index) =>
  SERIES[index] ?? `hsl(${Math.round(index * 137.5) % 360}, 55%, ${35 + (index % 3) * 12}%)`;

/** @param {...string} colours */
export const scale = (...colours) =>
  colours.map((colour, index) => [index / (colours.length - 1), colour]);
export const DIVERGING = scale("#2166ac", "#92c5de", "#f7f7f7", "#f4a582", "#b2182b");

/**
 * Plotly reads tags, entities and %{fields} in its text, so a user's text passes through here.
 * @param {Cell} text
 */
export const plain = (text, most = 60) =>
  clipped(String(text), most).replace(/[&<>%$]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** @type {(title: string, more?: Plot) => Plot} */
export const axis = (title, more) => ({ title: { text: plain(title), standoff: 8 }, ...more });

/**
 * Names at 0, 1, 2 and so on. Plotly's own categories would merge names that are cut alike.
 * @param {string[]} names
 */
export const namedTicks = (names, most = 22) => ({
  tickvals: names.map((_, index) => index),
  ticktext: names.map((name) => plain(name, most)),
  showgrid: false,
});

/** @type {(value: number | null, type: string) => Cell} */
export const position = (value, type) =>
  type === "date" && value !== null ? dateText(value) : value;

/** @type {(title: string, more?: Plot) => Plot} */
export const colourBar = (title, more) => ({
  title: { text: plain(title, 40), side: "right", font: { size: 12 } },
  thickness: 10,
  outlinewidth: 0,
  exponentformat: "power",
  ...more,
});

/** @type {(x: Cell[], y: Cell[], name?: string) => Plot} */
export const guide = (x, y, name) => ({
  x,
  y,
  name,
  mode: "lines",
  line: { color: INK, width: 1, dash: "dash" },
  showlegend: Boolean(name),
  hoverinfo: "skip",
});

/** @type {(x: Cell[], low: Cell[], high: Cell[], more?: Plot) => Plot} */
export const band = (x, low, high, more) => ({
  x: [...x, ...x.toReversed()],
  y: [...high, ...low.toReversed()],
  mode: "none",
  fill: "toself",
  fillcolor: BAND,
  hoverinfo: "skip",
  ...more,
});

/** Each dot costs Plotly time at every redraw, and a backdrop needs few. */
const MOST_IN_BACKDROP = 400;

/**
 * Evenly spaced items, and the same places of any list of that length.
 * @type {<Item>(items: Item[]) => Item[]}
 */
export function backdrop(items) {
  const count = Math.min(items.length, MOST_IN_BACKDROP);
  return Array.from({ length: count }, (_, at) => items[Math.floor((at * items.length) / count)]);
}

/** Margins that usually need no widening, for which Plotly would draw every dot again. */
export const ROOMY = { l: 64, r: 16, t: 40, b: 52 };

/** @param {(number | null)[]} values */
export function extent(values) {
  let [least, most] = [Infinity, -Infinity];
  for (const value of values)
    if (value !== null) [least, most] = [Math.min(least, value), Math.max(most, value)];
  return [least, most];
}

const AXIS = {
  automargin: true,
  autotickangles: [0, -45, -90],
  ticks: "",
  ticklabelstandoff: 4,
  title: { font: { size: 12 } },
  gridcolor: "#edf0f2",
  linecolor: "#cfd6dc",
  zeroline: false,
  exponentformat: "power",
  minexponent: 6,
};
const SCENE_AXIS = {
  gridcolor: "#dde2e6",
  zeroline: false,
  showspikes: false,
  nticks: 6,
  title: { font: { size: 12 } },
  tickfont: { size: 11 },
};

export const TEMPLATE = {
  layout: {
    font: { family: FONT, size: 12, color: MUTED },
    margin: { l: 8, r: 12, t: 12, b: 8 },
    paper_bgcolor: "#fff",
    plot_bgcolor: "#fff",
    hovermode: "closest",
    hoverlabel: { bgcolor: INK, bordercolor: INK, font: { color: "#fff", size: 12 } },
    legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", traceorder: "normal" },
    xaxis: { ...AXIS, showline: true },
    yaxis: AXIS,
    scene: { xaxis: SCENE_AXIS, yaxis: SCENE_AXIS, zaxis: SCENE_AXIS },
  },
};
