// Use: predicting a file, mapping rasters, scenarios and forecasts.
import { div, fill, hint } from "../../base/dom.js";
import { whole } from "../../base/format.js";
import { button, card, folded, tiles } from "../../base/widgets.js";
import { forecastSection } from "../../sections/forecast.js";
import { Form, readingFields } from "../form.js";
import { pageButton, tabs } from "../parts.js";
import { perform } from "../server.js";
import {
  dataOf,
  formSettings,
  freeName,
  layersOf,
  listOf,
  only,
  readingOf,
  stem,
  tables,
  textOf,
} from "../state.js";
import { Task } from "../task.js";
import { downloadFile } from "../transfer.js";
import { firstRows } from "./data.js";
import { mapPanel } from "./map.js";
import { scenarioPanel } from "./scenarios.js";

/** @type {Task<{ rows: number, outside: number, empty: number }>} */
const predictTask = new Task("predict");
/** @type {Task<Forecast>} */
const forecastTask = new Task("forecast");

/** @param {string} path */
function predictPanel(path) {
  const settings = formSettings("predict", path);
  const sampled = listOf(layersOf(path), "rasters");
  settings.rasters ??= sampled;
  const data = () => textOf(settings, "data");
  const form = new Form(settings, (name) => {
    if (name !== "data") return;
    Object.assign(settings, readingOf(data()));
    fill(reading, readingFields(form));
  });
  const reading = div("", readingFields(form));
  const order = () =>
    data()
      ? {
          command: "predict",
          operands: [path, data()],
          options: only(settings, [...Object.keys(readingOf()), "rasters"]),
          output: textOf(settings, "output") || freeName(`${stem(data())}-predicted`, ".csv"),
        }
      : null;
  return [
    form.card(
      predictTask,
      { title: "Predict a file", action: "Predict", order },
      hint(
        "Every row and column is kept. The prediction is added, with a flag on rows that are unlike the training data.",
      ),
      div(
        "fields",
        form.file("data", "Table of new cases", tables, "choose a file"),
        form.text("output", "Save as", "automatic", "A name that ends in .csv, .xlsx or .gpkg"),
      ),
      sampled.length > 0 && form.ticks("rasters", "Read inputs at each point from", sampled),
      folded("Correct how it is read", reading),
    ),
    predictTask.results(({ rows, outside, empty }, { output = "" }) => {
      const preview = div("stack");
      perform({ command: "inspect", operands: [output] }).then(
        (summary) => {
          fill(preview, firstRows(summary));
          preview.firstElementChild?.scrollBy(1e6, 0); // to the predictions
        },
        () => {},
      );
      return card(
        `Saved ${output}`,
        tiles([
          ["Rows", whole(rows), "were predicted"],
          ["Unlike the data", whole(outside), "have outside = 1: trust them less"],
          empty > 0 && ["Without a prediction", whole(empty), "have no input at all"],
        ]),
        preview,
        div(
          "controls",
          button("Download the predictions", () => downloadFile(output), "primary"),
        ),
      );
    }),
  ];
}

/** @type {(path: string, model: Model) => Child} */
function forecastPanel(path, model) {
  if (!model.series)
    return card(
      "Forecast",
      hint(
        "This model is not of a time series. To make one, set “Earlier values” under Time series when you train.",
      ),
    );
  const settings = formSettings("forecast", path);
  settings.data ??= dataOf(path);
  const form = new Form(settings);
  const order = () => {
    const data = textOf(settings, "data");
    const options = { steps: settings.steps, ...readingOf(data) };
    return data ? { command: "forecast", operands: [path, data], options } : null;
  };
  return [
    form.card(
      forecastTask,
      { title: "Continue the series", action: "Forecast", order },
      div(
        "fields",
        form.file("data", "The series so far", tables, "choose a file"),
        form.option("steps", "Steps ahead"),
      ),
    ),
    forecastTask.results(
      (report, { operands }) =>
        operands[0] === path && [
          forecastSection(report),
          div("controls", pageButton("forecast", report, `${stem(path)}-forecast`)),
        ],
    ),
  ];
}

/** @type {(path: string, model: Model) => Child} */
export const usePage = (path, model) =>
  tabs("Use", {
    Predict: () => predictPanel(path),
    Map: () => mapPanel(path, model),
    Scenarios: () => scenarioPanel(path, model),
    Forecast: () => forecastPanel(path, model),
  });
