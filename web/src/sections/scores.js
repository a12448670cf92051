// A model's scores, in tiles and in a sentence.
import { counted, figure, percent } from "../base/format.js";
import { tiles } from "../base/widgets.js";

/**
 * @param {Score} score
 * @param {Model} model
 * @param {string} rows what the scored rows are
 */
export function scoreTiles(score, model, rows) {
  const on = `on ${counted(score.rows, rows.slice(0, -1))}`;
  if (score.auc !== undefined)
    return tiles([
      ["AUC", figure(score.auc, 3), `${on}; 0.5 is chance`],
      ["Presences", figure(model.space?.presences), "each in a cell of its own"],
    ]);
  if (model.classes)
    return tiles([
      ["Accuracy", percent(score.accuracy), on],
      ["Log loss", figure(score.log_loss, 3), "punishes confident mistakes"],
      ["Brier score", figure(score.brier, 3), "error of the stated chances"],
    ]);
  return tiles([
    ["Typical error (RMSE)", figure(score.rmse), on],
    ["Mean error (MAE)", figure(score.mae), "in the target's units"],
    ["Explained (R²)", figure(score.r2, 3), "1 is perfect, 0 is guessing"],
    score.coverage != null && [
      "Inside the interval",
      percent(score.coverage),
      `the aim is ${percent(model.level)}`,
    ],
  ]);
}

/**
 * The one figure by which models are compared.
 * @param {Score | null | undefined} score
 */
export function headline(score) {
  if (!score) return "–";
  if (score.auc !== undefined) return `AUC ${figure(score.auc, 3)}`;
  return score.accuracy === undefined
    ? `RMSE ${figure(score.rmse)}`
    : `accuracy ${percent(score.accuracy)}`;
}

/**
 * The fit's other held-out scores, for comparison.
 * @param {Model} model
 */
export function comparisons({ baselines, latest, blocked, random, held_out_by, targets }) {
  const parts = [
    baselines?.persistence && `“Same as last time” gets ${headline(baselines.persistence)}.`,
    baselines?.linear && `A linear model gets ${headline(baselines.linear)}.`,
    baselines?.constant && `Plain guessing gets ${headline(baselines.constant)}.`,
    latest && `On the latest rows this model gets ${headline(latest)}.`,
    held_out_by === "blocks"
      ? random && `Beside its samples it gets ${headline(random)}.`
      : blocked &&
        `Away from its samples, with whole blocks held out, it gets ${headline(blocked)}.`,
  ];
  const words = parts.filter(Boolean).join(" ");
  return words && targets.length > 1 ? `${words} These are over all targets.` : words;
}
