// A map of predictions, flat or in relief, with the sample points, a legend and a scale bar.
import { counted, figure } from "../base/format.js";
import { TURNING, greyVeil, greyedSurfaces } from "./response.js";
import {
  CONTROL,
  DIVERGING,
  INK,
  OUTSIDE,
  axis,
  colourBar,
  extent,
  namedTicks,
  scale,
  seriesColour,
} from "./theme.js";

const METRES_PER_DEGREE = 111_320;

/** @param {Model} model */
const classesOf = (model) => (model.space?.presences ? undefined : model.classes);

/**
 * Colours for the whole numbers from 0, each with its name.
 * @type {(names: string[], colours: string[]) => Plot}
 */
const stepped = (names, colours) => ({
  colorscale: colours.flatMap((colour, at) =>
    [at, at + 1].map((end) => [end / names.length, colour]),
  ),
  range: [-0.5, names.length - 0.5],
  colorbar: colourBar("", { ...namedTicks(names), len: Math.min(0.55, 0.08 * names.length) }),
});

/**
 * The layers that the map has, each with its cells and colours.
 * @param {Model} model
 * @param {MapPicture} map
 * @returns {Record<string, Plot>}
 */
export function mapLayers(model, { prediction, doubt, outside }) {
  const classes = classesOf(model);
  const name = model.space?.presences ? "suitability" : model.targets[0];
  const bar = (/** @type {string} */ title) => colourBar(title, { len: 0.5 });
  const layers = {
    Prediction: {
      cells: prediction,
      ...(classes
        ? stepped(
            classes,
            classes.map((_, at) => seriesColour(at)),
          )
        : { colorscale: "Viridis", colorbar: bar(name) }),
    },
    [classes ? "Confidence" : "Interval"]: {
      cells: doubt,
      colorscale: scale("#fdf3dc", "#f0b05d", "#c8553d", "#5b1f47"),
      colorbar: bar(classes ? "chance of the class" : "width of the interval"),
    },
    Applicability: {
      cells: outside,
      ...stepped(["like the data", "unlike it"], ["#6dbab5", OUTSIDE]),
    },
  };
  return Object.fromEntries(Object.entries(layers).filter(([, { cells }]) => cells));
}

/**
 * How much shorter a unit is eastwards than northwards.
 * @param {MapPicture} map
 */
const squeeze = ({ unit, extent: [, south, , north] }) =>
  unit === "degree" ? Math.cos(((south + north) * Math.PI) / 360) : 1;

/** @param {MapPicture} map */
function scaleBar(map) {
  const [west, south, east, north] = map.extent;
  const perUnit = map.unit === "degree" ? METRES_PER_DEGREE * squeeze(map) : 1;
  const quarter = ((east - west) * perUnit) / 3;
  const power = 10 ** Math.floor(Math.log10(quarter));
  const length = power * ([5, 2].find((times) => times * power <= quarter) ?? 1);
  const metric = length >= 1000 ? `${figure(length / 1000)} km` : `${figure(length)} m`;
  const [x1, y] = [west + length / perUnit, south - 0.035 * (north - south)];
  const text = map.unit ? metric : `${figure(length)} map units`;
  return {
    shapes: [{ type: "line", x0: west, x1, y0: y, y1: y, line: { color: INK, width: 4 } }],
    annotations: [
      { x: x1, y, text, xanchor: "left", xshift: 4, showarrow: false, font: { color: INK } },
      { x: east, y, text: "↑ N", xanchor: "right", showarrow: false, font: { color: INK } },
    ],
  };
}

/**
 * Numbers are coloured by their residual; of classes, the misnamed stand out.
 * @type {(figures: Figures) => Plot[]}
 */
function samplePoints({ model, points }) {
  if (!points?.x || !points.y) return [];
  const { x, y, row, targets } = points;
  const { observed, predicted } = targets[0];
  const line = { color: INK, width: 0.8 };
  const size = row.length > 600 ? 5 : 8;
  /** @type {(name: string, keep: (at: number) => boolean, marker: Plot) => Plot} */
  const trace = (name, keep, marker) => {
    const kept = (/** @type {number[]} */ values) => values.filter((_, at) => keep(at));
    const hovertemplate = `row %{customdata}${marker.colorscale ? ": %{marker.color:.3~r}" : ""}<extra></extra>`;
    const places = { x: kept(x), y: kept(y), z: kept(observed), customdata: kept(row) };
    return { ...places, name, mode: "markers", marker: { size, line, ...marker }, hovertemplate };
  };
  const right = (/** @type {number} */ at) => observed[at] === predicted[at];
  if (model.space?.presences)
    return [trace("presences", (at) => observed[at] === 1, { color: "#fff" })];
  if (model.classes)
    return [
      trace("named correctly", right, { color: "#fff" }),
      trace("misnamed", (at) => !right(at), { color: CONTROL, symbol: "diamond" }),
    ];
  const color = observed.map((value, at) => value - predicted[at]);
  const reach = color.map(Math.abs).sort((a, b) => a - b)[Math.floor(0.95 * color.length)] || 1;
  const colorbar = colourBar("observed − predicted", { len: 0.42, y: 0, yanchor: "bottom" });
  const residual = { color, colorscale: DIVERGING, cmin: -reach, cmax: reach, colorbar };
  return [trace("sample points", () => true, residual)];
}

/** @type {(map: MapPicture, cells: Plane) => { x: number[], y: number[] }} */
function centres({ extent: [west, south, east, north] }, cells) {
  /** @type {(from: number, to: number, count: number) => number[]} */
  const along = (from, to, count) =>
    Array.from({ length: count }, (_, at) => from + ((at + 0.5) * (to - from)) / count);
  return { x: along(west, east, cells[0].length), y: along(south, north, cells.length) };
}

/**
 * @param {Figures} figures
 * @param {MapPicture} map
 * @param {Plot} ground
 * @param {Plane | null} veil
 */
function relief(figures, map, ground, veil) {
  const { model } = figures;
  const z = (classesOf(model) && map.doubt) || map.prediction || [];
  const top = extent(z.flat())[1];
  const [west, south, east, north] = map.extent;
  const [wide, deep] = [(east - west) * squeeze(map), north - south];
  const unit = Math.max(wide, deep) / 1.7;
  const points = samplePoints(figures).map((trace) => ({
    ...trace,
    type: "scatter3d",
    z: model.classes ? trace.z.map(() => top) : trace.z,
    marker: { ...trace.marker, size: 3.5 },
  }));
  const height = classesOf(model) ? "confidence" : model.classes ? "suitability" : model.targets[0];
  const surface = {
    ...ground,
    z,
    surfacecolor: ground.z,
    hovertemplate: "%{z:.4~r}<extra></extra>",
  };
  const scene = {
    xaxis: axis("east", { showticklabels: false }),
    yaxis: axis("north", { showticklabels: false }),
    zaxis: axis(height),
    aspectratio: { x: wide / unit, y: deep / unit, z: 0.45 },
    camera: { eye: { x: 0.5, y: -1.5, z: 1.45 }, center: { z: -0.15 } },
  };
  return {
    traces: [...greyedSurfaces(surface, veil ?? z.map(() => [])), ...points],
    layout: { scene, margin: { l: 0, r: 0, t: 0, b: 0 } },
  };
}

/**
 * With small points, and with the colour bars beneath, where they take none of the map's width.
 * @param {Plot} trace
 */
function compact({ colorbar, marker, ...rest }) {
  /** @type {(bar: Plot | undefined, x: number) => Plot | undefined} */
  const beneath = (bar, x) =>
    bar && {
      ...bar,
      ...{ orientation: "h", len: 0.5, x, xanchor: "left", y: 0, yanchor: "top" },
      title: { ...bar.title, side: "bottom" },
    };
  const small = marker && {
    ...marker,
    size: marker.size / 2,
    line: { ...marker.line, width: 0.4 },
    colorbar: beneath(marker.colorbar, 0.5),
  };
  return { ...rest, colorbar: beneath(colorbar, 0), ...(small && { marker: small }) };
}

/**
 * @param {Figures} figures
 * @param {MapPicture} map
 * @param {{ layer: string, flat: boolean }} view
 * @returns {Figure}
 */
export function mapFigure(figures, map, { layer, flat }) {
  const { cells, colorscale, colorbar, range } = mapLayers(figures.model, map)[layer];
  const grid = centres(map, cells);
  const [least, most] = range ?? extent(cells.flat());
  const veil = layer === "Applicability" ? null : map.outside;
  const ground = {
    ...{ ...grid, z: cells, colorscale, zmin: least, zmax: most, cmin: least, cmax: most },
    colorbar: { ...colorbar, y: 1, yanchor: "top" },
  };
  const hover = { hoverongaps: false, hovertemplate: "%{z:.4~r}<extra></extra>" };
  const drawn = flat
    ? {
        traces: [
          { ...ground, ...hover, type: "heatmap" },
          ...(veil ? [greyVeil(grid, veil)] : []),
          ...samplePoints(figures),
        ],
        layout: {
          ...scaleBar(map),
          xaxis: { visible: false },
          yaxis: { visible: false, scaleanchor: "x", scaleratio: 1 / squeeze(map) },
        },
      }
    : relief(figures, map, ground, veil);
  const isThinned = grid.x.length < map.width || grid.y.length < map.height;
  const caption = [
    veil?.some((line) => line.includes(1)) && "Grey cells are unlike the training data.",
    !flat &&
      `Its height is the ${classesOf(figures.model) ? "confidence" : "prediction"}. ${TURNING}`,
    isThinned && `Thinned from ${counted(map.width * map.height, "cell")}.`,
    map.crs && `${map.crs}.`,
  ];
  /** @type {Figure} */
  const wide = {
    title: `Map: ${layer.toLowerCase()}`,
    caption: caption.filter(Boolean).join(" "),
    height: 560,
    traces: drawn.traces,
    layout: { ...drawn.layout, showlegend: Boolean(figures.model.classes) },
    table: () => ({
      columns: ["x", "y", layer.toLowerCase()],
      rows: grid.y.flatMap((y, row) =>
        grid.x.map((x, at) => [x, y, cells[row][at]]).filter((cell) => cell[2] !== null),
      ),
    }),
  };
  return { ...wide, narrow: () => ({ ...wide, height: 380, traces: wide.traces.map(compact) }) };
}
