// How a model was made, in plain words.
import { el } from "../base/dom.js";
import { counted, listed, percent } from "../base/format.js";

/** @type {Record<string, string>} */
const HELD_OUT = {
  folds:
    "The rows were shuffled into folds, and each row was predicted by networks that never trained on it.",
  groups: "Whole groups of rows were held out of training, and the scores come from those.",
  blocks: "Whole blocks of ground were held out of training, and the scores come from those.",
  time: "The scores come from the latest rows, predicted by a fit that saw only earlier ones.",
  control: "Control rows were kept out of training. They stop it, and give the scores.",
};

/** @param {Model} model */
export function shapeWords({ networks, method, solver }) {
  const count = networks.reduce((sum, network) => sum + network.count, 0);
  if (method === "ensemble") return `ensemble of ${counted(count, "network")}`;
  if (!count) return method;
  return `${networks[0].layers.join("-")} network${solver ? `, by ${solver}` : ""}`;
}

/** @param {Model} model */
export function methodSection(model) {
  const { rows, inputs, targets, level, held_out_by, stopped, options = {} } = model;
  const given = Object.entries(options).map(([name, value]) => `--${name} ${value}`);
  const paragraphs = [
    `The model predicts ${listed(targets)} from ${listed(inputs, 30)}. Its form: ${shapeWords(model)}.` +
      (rows ? ` Netling ${model.version} fitted it to ${counted(rows, "row")}.` : "") +
      (stopped === "interrupted" ? " Training was stopped by hand." : ""),
    HELD_OUT[held_out_by ?? ""] ??
      (!model.control && model.train && "No rows were held out, so the scores flatter the model."),
    !model.classes &&
      model.control &&
      `Intervals are conformal: they are sized on held-out errors to hold ${percent(level)} of cases like the training rows.`,
    "A case is unlike the training data if it lies past their range, has an unknown category, or is far from all of them. The scores say nothing about such cases.",
  ];
  return [
    paragraphs.map((words) => words && el("p", {}, words)),
    given.length > 0 && el("p", {}, "Options of the fit: ", el("code", {}, given.join(" "))),
  ];
}
