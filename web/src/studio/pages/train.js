// Train: the default fit or one network by hand, as it goes.
import { div, el, fill, hint } from "../../base/dom.js";
import { counted, listed } from "../../base/format.js";
import { card, folded, switcher } from "../../base/widgets.js";
import { comparisons, scoreTiles } from "../../sections/scores.js";
import { Form, problem } from "../form.js";
import { onwards, refreshPage } from "../parts.js";
import {
  formSettings,
  freeName,
  heldOutOf,
  listOf,
  memory,
  only,
  rasters,
  readingOf,
  stem,
  tableSettings,
  textOf,
  withEnding,
} from "../state.js";
import { progressOf } from "../task.js";
import { fitTask, liveCurves } from "../training.js";
import { dropZone } from "../transfer.js";
import { summaryOrder, summaryTask } from "./data.js";
import { modelList } from "./models.js";

const BY_HAND = [
  "hidden",
  "solver",
  "epochs",
  "restarts",
  "no-shuffle",
  "activation",
  "rate",
  "decay",
  "control",
];
const ALWAYS = ["task", "transform", "group", "time", "level", "seed"];
const SPACE = ["rasters", "xy", "crs", "blocks", "background"];
const SERIES = ["lags", "time-column", "horizon", "known-ahead"];
/** With fewer rows, making the fit again is quicker than keeping a file. */
const ROWS_WORTH_KEEPING = 200;

/** @type {(settings: Settings, summary: Summary, path: string) => Order} */
function fitOrder(settings, summary, path) {
  const byHand = settings.mode === "By hand";
  const output = withEnding(textOf(settings, "name") || defaultName(summary, path), ".netling");
  const target = summary.columns.find(({ name }) => name === summary.targets[0]);
  const isLarge = summary.rows - (target?.missing ?? 0) >= ROWS_WORTH_KEEPING;
  const options = {
    target: settings.background ? [] : summary.targets,
    ...only(tableSettings(path), ["ignore"]),
    categorical: [
      ...listOf(tableSettings(path), "categorical"),
      ...listOf(settings, "categorical"),
    ],
    ...readingOf(path),
    ...only(settings, [...(byHand ? BY_HAND : ["effort"]), ...ALWAYS, ...SPACE, ...SERIES]),
    ...(byHand
      ? { hidden: settings.hidden || "rule" }
      : { "held-out": isLarge ? heldOutOf(output) : "" }),
  };
  return { command: "fit", operands: [path], options, output };
}

/** @type {(summary: Summary, path: string) => string} */
const defaultName = (summary, path) => freeName([stem(path), ...summary.targets].join("-"), "");

/** @param {Form} form */
const handFields = (form) =>
  div(
    "fields",
    form.option("hidden", "Hidden units", {
      blank: "rule of thumb",
      help: "As in 12, or 35,20",
    }),
    form.option("solver", "Solver", { help: "" }),
    form.option("epochs", "Epochs", { help: "Passes over the rows" }),
    form.option("restarts", "Restarts", { help: "The best is kept" }),
    form.option("activation", "Activation", { help: "" }),
    form.option("rate", "Learning rate", { help: "" }),
    form.option("decay", "Weight decay", { help: "" }),
    form.option("control", "Share of control rows", { help: "" }),
    form.option("no-shuffle", "Do not shuffle the rows", { help: "" }),
  );

/** @type {(form: Form, names: string[]) => Child} */
function furtherFields(form, names) {
  const zone = dropZone("Drop rasters here, or browse", {
    done: (added) => {
      form.set("rasters", [...new Set([...listOf(form.settings, "rasters"), ...added])]);
      refreshPage();
    },
    failed: (error) => form.fail(error),
  });
  const layers = rasters();
  const folds = [
    folded(
      "Map layers",
      hint(
        "For a map, the table holds sample points, and the inputs are read from rasters at each.",
      ),
      layers.length > 0 && form.ticks("rasters", "Rasters to sample", layers),
      zone,
      div(
        "fields",
        form.option("xy", "Coordinates", { help: "Two columns, east first, as in x,y" }),
        form.option("crs", "Coordinate system"),
        form.option("categorical", "Layers of categories", { blank: "none" }),
        form.option("blocks", "Hold out blocks", { blank: "no" }),
        form.option("background", "Background cells", { blank: "none" }),
      ),
    ),
    folded(
      "Time series",
      div(
        "fields",
        form.option("lags", "Earlier values", { blank: "none" }),
        form.option("time-column", "Time", { choices: names }),
        form.option("horizon", "Horizon"),
        form.option("known-ahead", "Known ahead", { blank: "none" }),
      ),
    ),
    folded(
      "More",
      div(
        "fields",
        form.option("task", "Task"),
        form.option("transform", "Transform"),
        form.option("group", "Groups", { choices: names, blank: "none" }),
        form.option("time", "Time limit in seconds", { blank: "none" }),
        form.option("level", "Interval level"),
        form.option("seed", "Seed"),
      ),
    ),
  ];
  [SPACE, SERIES, ALWAYS].forEach(
    (keys, at) => (folds[at].open = keys.some((key) => form.settings[key]?.length)),
  );
  return div("folds", folds);
}

/** @type {(summary: Summary, path: string) => HTMLElement} */
function fitForm(summary, path) {
  const settings = formSettings("fit", path);
  const form = new Form(settings);
  const byHand = handFields(form);
  const name = form.text("name", "Name of the model", "");

  const effort = form.option("effort", "Effort");

  const setMode = (/** @type {string} */ mode) => {
    byHand.hidden = !(effort.hidden = mode === "By hand");
    if (mode !== (settings.mode ?? "Automatic")) form.set("mode", mode);
  };
  const mode = textOf(settings, "mode") || "Automatic";
  setMode(mode);
  fitTask.watch(name, () =>
    name.querySelector("input")?.setAttribute("placeholder", defaultName(summary, path)),
  );
  const aim = el(
    "p",
    {},
    `Predict ${listed(summary.targets) || "a column"} from ${counted(summary.rows, "row")} of ${path}. `,
    el("a", { href: "#data" }, "Change the columns"),
  );
  const columns = div("field", aim);
  for (const option of ["target", "ignore", "inputs"]) form.adopt(option, columns);
  return form.card(
    fitTask,
    { title: "A new model", action: "Train", order: () => fitOrder(settings, summary, path) },
    columns,
    name,
    switcher("Way of training", ["Automatic", "By hand"], mode, setMode),
    effort,
    byHand,
    furtherFields(
      form,
      summary.columns.map((column) => column.name),
    ),
  );
}

/** @param {Model} model */
function outcome(model) {
  const score = model.control ?? model.train;
  const stopped = model.stopped === "interrupted" ? "Stopped. The best model so far is" : "Saved";
  return card(
    `${stopped} ${model.model}`,
    score && scoreTiles(score, model, model.control ? "held-out rows" : "training rows"),
    div("controls spread", hint(comparisons(model)), onwards("#check", "Next: check it")),
  );
}

export function trainPage() {
  const path = memory.data;
  if (!path)
    return [
      div("card empty", el("h2", {}, "There is no table yet"), onwards("#data", "Open a table")),
      modelList(),
    ];
  summaryTask.ensure(summaryOrder(path));
  const trouble = div("stack");
  const showTrouble = () =>
    fill(
      trouble,
      summaryTask.error
        ? div(
            "card",
            problem(summaryTask.error),
            div("controls", onwards("#data", "Correct how it is read")),
          )
        : null,
    );
  return [
    progressOf(summaryTask, { withNotes: false }),
    summaryTask.watch(trouble, showTrouble),
    div(
      "trainer",
      summaryTask.results(({ data }) => fitForm(data, path)),
      div("stack", liveCurves(), fitTask.results(outcome)),
    ),
    modelList(),
  ];
}
