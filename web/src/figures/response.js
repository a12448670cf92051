// Response curves and surfaces, from the report of `curve`.
import { percent } from "../base/format.js";
import {
  ACCENT,
  OUTSIDE,
  ROOMY,
  TRAINING,
  axis,
  backdrop,
  band,
  colourBar,
  extent,
  namedTicks,
  plain,
  position,
  scale,
  seriesColour,
} from "./theme.js";

const GREYED = "Grey marks what is unlike the training data.";
const VEIL = "rgba(150, 157, 166, 0.35)";

/**
 * What can be drawn upwards: each target, or the chance of each class.
 * @param {Model} model
 */
export function outcomes({ classes, targets, space }) {
  if (space?.presences) return ["suitability"];
  return classes ? classes.map((name) => `chance of ${name}`) : targets;
}

/**
 * @param {Figures} figures
 * @param {Rows} curve
 * @param {number} count of the inputs that vary, which come first
 */
function read({ model, points }, { columns, rows }, count) {
  const column = (/** @type {number} */ at) => /** @type {number[]} */ (rows.map((row) => row[at]));
  const axes = columns.slice(0, count).map((name, at) => {
    const input = model.columns.find((own) => own.name === name);
    const { type = "number", levels } = input ?? {};
    const places = column(at).map((cell) => (levels ? levels.indexOf(String(cell)) : cell));
    const seen = points?.inputs.find((own) => own.name === name)?.values ?? [];
    return {
      levels,
      places: places.map((value) => position(value, type)),
      seen: seen.map((value) => position(value, type)),
      layout: axis(name, levels && namedTicks(levels)),
    };
  });
  const first = count + (model.classes && !model.space?.presences ? 1 : 0);
  return {
    axes,
    outside: column(columns.length - 1),
    /** @type {(outcome: number, part?: number) => number[]} */
    values: (outcome, part = 0) => column(first + (model.classes ? 1 : 3) * outcome + part),
  };
}

/** @type {(figures: Figures, outcome: number) => number[]} */
function observations({ model, points }, outcome) {
  if (!points) return [];
  if (!model.classes) return points.targets[outcome]?.observed ?? [];
  const wanted = model.space?.presences ? 1 : outcome;
  return points.targets[0].observed.map((level) => Number(level === wanted));
}

/** @type {(x: Cell[], y: Cell[]) => Plot} */
function dots(x, y) {
  const some = { x: backdrop(x), y: backdrop(y) };
  const name = some.x.length < x.length ? "some of the data" : "data";
  return { ...some, name, mode: "markers", hoverinfo: "skip" };
}

/**
 * Each run of flagged steps, as a veil over the whole height.
 * @type {(places: Cell[], outside: number[], apart: boolean) => Plot[]}
 */
const veils = (places, outside, apart) =>
  outside.flatMap((flag, first) => {
    if (!flag || outside[first - 1]) return [];
    const end = outside.indexOf(0, first);
    const last = end < 0 ? outside.length - 1 : end - 1;
    const [x0, x1] = apart
      ? [first - 0.5, last + 0.5]
      : [places[Math.max(first - 1, 0)], places[last]];
    return {
      type: "rect",
      x0,
      x1,
      yref: "paper",
      y0: 0,
      y1: 1,
      fillcolor: VEIL,
      line: { width: 0 },
    };
  });

/**
 * @param {Figures} figures
 * @param {Rows} curve
 * @param {{ target?: number, withData?: boolean }} settings
 * @returns {Figure}
 */
export function responseCurve(figures, curve, { target = 0, withData = true }) {
  const { model } = figures;
  const { axes, outside, values } = read(figures, curve, 1);
  const [{ places: x, levels, seen, layout }] = axes;
  const line = { x, mode: levels ? "markers" : "lines", hovertemplate: "%{y:.4~r}<extra></extra>" };
  /** @type {Plot[]} */
  let traces;
  if (model.classes) {
    traces = outcomes(model).map((name, index) => ({
      ...line,
      name: plain(model.space?.presences ? name : (model.classes?.[index] ?? ""), 24),
      y: values(index),
      line: { color: seriesColour(index), width: 2.5 },
      marker: { size: 10 },
      hovertemplate: "%{fullData.name}: %{y:.1%}<extra></extra>",
    }));
  } else {
    const [y, low, high] = [0, 1, 2].map((part) => values(target, part));
    const reach = (/** @type {number[]} */ ends) => ends.map((end, at) => Math.abs(end - y[at]));
    const error_y = {
      visible: Boolean(levels),
      array: reach(high),
      arrayminus: reach(low),
      width: 0,
    };
    const marker = { color: TRAINING, size: 5, opacity: 0.5 };
    const data = { ...dots(seen, observations(figures, target)), marker };
    const interval = `${percent(model.level)} interval`;
    traces = [
      ...(withData && seen.length ? [data] : []),
      ...(levels || low[0] === null ? [] : [band(x, low, high, { name: interval })]),
      {
        ...line,
        name: "model",
        y,
        error_y,
        line: { color: ACCENT, width: 2.5 },
        marker: { size: 10 },
      },
    ];
  }
  const chances = { tickformat: ".0%", range: [-0.03, 1.03] };
  const chance = model.space?.presences ? "suitability" : "chance";
  return {
    title: `Response to ${curve.columns[0]}`,
    caption: outside.includes(1) ? GREYED : "",
    traces,
    layout: {
      xaxis: { ...layout, range: levels ? [-0.5, x.length - 0.5] : [x[0], x.at(-1)] },
      yaxis: model.classes ? axis(chance, chances) : axis(model.targets[target]),
      shapes: veils(x, outside, Boolean(levels)),
      showlegend: traces.length <= 12,
      margin: ROOMY,
    },
    table: () => curve,
  };
}

/**
 * A coloured surface where the model applies, and a grey one elsewhere.
 * @param {Plot} surface
 * @param {Plane} outside
 */
export function greyedSurfaces(surface, outside) {
  /** @type {(keep: (row: number, column: number) => unknown) => Plane} */
  const part = (keep) =>
    surface.z.map((/** @type {number[]} */ line, /** @type {number} */ row) =>
      line.map((value, column) => (keep(row, column) ? value : null)),
    );
  // The grey one reaches a little way under the other, so that no gap shows.
  const near = [-2, -1, 0, 1, 2];
  const [least, most] = extent(surface.z.flat());
  const sunk = (/** @type {number | null} */ height) =>
    height === null ? null : height - (most - least) / 150;
  const inside = part((row, column) => !outside[row][column]);
  const grey = part((row, column) =>
    near.some((up) => near.some((across) => outside[row + up]?.[column + across])),
  );
  const lighting = { ambient: 0.85, diffuse: 0.3, specular: 0 };
  const whole = { ...surface, type: "surface", lighting };
  return [
    { ...whole, z: inside },
    {
      ...whole,
      z: grey.map((line) => line.map(sunk)),
      hovertemplate: "unlike the training data<extra></extra>",
      colorscale: scale(OUTSIDE, OUTSIDE),
      showscale: false,
    },
  ].filter(({ z }) => z.some((line) => line.some((value) => value !== null)));
}

/**
 * @param {Plot} grid
 * @param {Plane} outside
 */
export const greyVeil = (grid, outside) => ({
  ...grid,
  type: "heatmap",
  z: outside.map((line) => line.map((flag) => flag || null)),
  colorscale: scale(OUTSIDE, OUTSIDE),
  opacity: 0.9,
  showscale: false,
  hoverinfo: "skip",
});

export const TURNING = "Drag it, or use the arrow keys, to turn it.";

/**
 * From the side where the data are low, so that no hill hides the rest.
 * @type {(places: Cell[][], heights: number[]) => Plot}
 */
function viewpoint(places, heights) {
  const mean = heights.reduce((sum, height) => sum + height, 0) / heights.length;
  const [east, north] = places.map((along) => {
    const [first] = along.filter((place) => place !== null).map(Number);
    const rises = along.map((place, at) => (Number(place ?? first) - first) * (heights[at] - mean));
    return rises.reduce((sum, rise) => sum + rise, 0) < 0 ? 1 : -1;
  });
  return { eye: { x: 1.35 * east, y: 1.55 * north, z: 0.95 }, center: { z: -0.2 } };
}

/**
 * @param {Figures} figures
 * @param {Rows} curve
 * @param {{ outcome?: number, flat?: boolean, withData?: boolean }} settings
 * @returns {Figure}
 */
export function responseSurface(figures, curve, { outcome = 0, flat = false, withData = true }) {
  const { axes, outside, values } = read(figures, curve, 2);
  const steps = curve.rows.filter((row) => row[0] === curve.rows[0][0]).length;
  const x = axes[0].places.filter((_, at) => at % steps === 0);
  const y = axes[1].places.slice(0, steps);
  const plane = (/** @type {number[]} */ cells) =>
    y.map((_, row) => x.map((__, column) => cells[column * steps + row]));
  const name = outcomes(figures.model)[outcome];
  const [least, most] = extent(values(outcome));
  const coloured = {
    ...{ x, y, z: plane(values(outcome)), colorscale: "Viridis", cmin: least, cmax: most },
    colorbar: colourBar(name, { len: 0.7 }),
    showscale: flat,
    hovertemplate: "%{x}, %{y}: %{z:.4~r}<extra></extra>",
  };
  const data = { x: axes[0].seen, y: axes[1].seen, mode: "markers", hoverinfo: "skip" };
  const [ground, points] = flat
    ? [
        [{ ...coloured, type: "heatmap" }, greyVeil({ x, y }, plane(outside))],
        {
          ...dots(data.x, data.y),
          marker: { size: 4, color: "#fff", line: { color: "#33404d", width: 0.7 } },
        },
      ]
    : [
        greyedSurfaces(coloured, plane(outside)),
        {
          ...data,
          type: "scatter3d",
          z: observations(figures, outcome),
          marker: { size: 1.6, color: "#33404d", opacity: 0.55 },
        },
      ];
  const [xaxis, yaxis] = axes.map(({ layout }) => layout);
  const camera = viewpoint([data.x, data.y], observations(figures, outcome));
  const aspectratio = { x: 1.25, y: 1.25, z: 0.8 };
  const scene = { xaxis, yaxis, zaxis: axis(name), camera, aspectratio };
  const margin = { l: 0, r: 0, t: 0, b: 0 };
  return {
    title: `Response to ${curve.columns[0]} and ${curve.columns[1]}`,
    caption: `${flat ? "" : TURNING} ${outside.includes(1) ? GREYED : ""}`,
    height: 480,
    traces: withData && data.x.length && data.y.length ? [...ground, points] : ground,
    layout: { showlegend: false, ...(flat ? { xaxis, yaxis } : { scene, margin }) },
    table: () => curve,
  };
}
