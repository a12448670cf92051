// The fit that is going on, and its live curves.
import { div, fill, hint } from "../base/dom.js";
import { FigureCard } from "../figures/card.js";
import { trainingCurves } from "../figures/training.js";
import { memory, remember } from "./state.js";
import { Task } from "./task.js";

const MOST_POINTS = 1000;

/** @type {Task<Model>} */
export const fitTask = new Task("fit", ({ model }, order) => {
  const path = model?.replace(/^\.\//, "") ?? "";
  const { command, operands, options, output } = order;
  const record = { command, operands, options, output };
  // After a reload, a fit that ended long ago must not undo a later choice.
  const isResumed =
    Boolean(order.task) && JSON.stringify(memory.fits[path]) === JSON.stringify(record);
  if (!isResumed) memory.model = path;
  memory.fits[path] = record;
  return remember();
});

/**
 * One network has epochs. An ensemble trains many in turn, so it is followed by the clock.
 * @param {Happening[]} happenings
 */
function curves(happenings) {
  const end = happenings.findIndex(({ stage }) => stage === "checking"); // any later fit is for comparison
  const measured =
    happenings.findLast((own) => own.history?.length)?.history ??
    happenings
      .slice(0, end < 0 ? undefined : end)
      .filter(({ stage, train, control }) => stage === "training" && (train ?? control) !== null);
  const byEpoch = measured.every(({ epoch }, at) => !at || epoch >= measured[at - 1].epoch);
  const stride = Math.ceil(measured.length / MOST_POINTS);
  const history = measured
    .filter((_, at) => at % stride === 0 || at === measured.length - 1)
    .map(({ epoch, seconds, train, control }) => ({
      step: byEpoch ? epoch : seconds,
      train,
      control,
    }));
  return history.length ? trainingCurves(history, byEpoch ? "epoch" : "seconds") : null;
}

export function liveCurves() {
  const place = div("stack");
  /** @type {FigureCard | null} */
  let card = null;
  let shown = "";
  return fitTask.watch(place, () => {
    const figure = curves(fitTask.happenings);
    // Drawing the same again would take time from the fit.
    const latest = JSON.stringify(figure);
    if (latest === shown) return;
    shown = latest;
    if (!figure) {
      card = null;
      fill(place, div("card empty", hint("The errors are drawn here while a model trains.")));
    } else if (card) card.show(figure);
    else fill(place, (card = new FigureCard()).show(figure));
  });
}
