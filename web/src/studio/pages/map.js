// Mapping rasters, and looking at the map.
import { div, fill, hint } from "../../base/dom.js";
import { counted, whole } from "../../base/format.js";
import { button } from "../../base/widgets.js";
import { mapSection } from "../../sections/map.js";
import { figuresOrder } from "../figures.js";
import { Form, problem } from "../form.js";
import { pageButton, refreshPage } from "../parts.js";
import { formSettings, freeName, listOf, memory, only, rasters, stem, textOf } from "../state.js";
import { Task, progressOf } from "../task.js";
import { downloadFile, dropZone } from "../transfer.js";

/** @type {Task<{ cells: number, outside: number }>} */
const mapTask = new Task("map");
/** @type {Task<Figures>} */
const pictureTask = new Task("picture");

const keyOf = (/** @type {string} */ input) => `raster of ${input}`;

/**
 * A file that serves several inputs has a band for each, which the library finds by name.
 * @type {(settings: Settings, model: Model) => string[]}
 */
function rasterWords(settings, { inputs }) {
  const files = inputs.map((input) => textOf(settings, keyOf(input)));
  const layers = files.map((file, at) => {
    const isShared = files.indexOf(file) !== files.lastIndexOf(file);
    return !file || isShared || stem(file) === inputs[at] ? file : `${inputs[at]}=${file}`;
  });
  return [...new Set(layers.filter(Boolean))];
}

/** @type {(path: string, output: string, counts: string) => Child} */
function picture(path, output, counts) {
  const order = figuresOrder(path);
  pictureTask.ensure({ ...order, options: { ...order.options, map: output } });
  const trouble = div("stack");
  return [
    progressOf(pictureTask, { withNotes: false }),
    pictureTask.watch(trouble, () =>
      fill(trouble, pictureTask.error ? problem(pictureTask.error) : null),
    ),
    pictureTask.results((figures) => figures.map && mapSection(figures, figures.map)),
    div(
      "controls",
      button(`Download ${output}`, () => downloadFile(output), "primary"),
      pictureTask.results((figures) => pageButton("report", figures, stem(output))),
      hint(counts),
    ),
  ];
}

/** @type {(path: string, model: Model) => Child} */
export function mapPanel(path, model) {
  const settings = formSettings("map", path);
  const form = new Form(settings);
  const fitted = memory.fits[path]?.options ?? {};
  const sampled = listOf(fitted, "rasters");
  settings.crs ??= fitted.crs;
  const menus = model.inputs.map((input) => {
    const named = [...sampled, ...rasters()].find(
      (file) => stem(file).toLowerCase() === input.toLowerCase(),
    );
    settings[keyOf(input)] ||= named ?? (sampled.length === 1 ? sampled[0] : "");
    return form.choice(keyOf(input), input, [["", "no raster"], ...rasters()]);
  });
  const order = () => {
    const layers = rasterWords(settings, model);
    const output = textOf(settings, "output") || freeName(`${stem(path)}-map`, ".tif");
    const options = only(settings, ["at", "crs"]);
    return layers.length ? { command: "map", operands: [path, ...layers], options, output } : null;
  };
  return [
    form.card(
      mapTask,
      { title: "Map rasters", action: "Map", order },
      hint(
        "Give a raster for each input. Coordinates need none, and other inputs can be held at one value.",
      ),
      rasters().length > 0 && div("fields", menus),
      dropZone("Drop rasters here, or browse", {
        done: refreshPage,
        failed: (error) => form.fail(error),
      }),
      div(
        "fields",
        form.text("output", "Save as", "automatic", "A name that ends in .tif"),
        form.option("at", "Hold inputs", { blank: "none", help: "As in depth=10,soil=clay" }),
        form.option("crs", "Coordinate system", { help: "Of rasters that name none" }),
      ),
    ),
    mapTask.results(({ cells, outside }, { operands, output = "" }) => {
      const counts = `${counted(cells, "cell")}, of which ${whole(outside)} are unlike the training data.`;
      return operands[0] === path && picture(path, output, counts);
    }),
  ];
}
