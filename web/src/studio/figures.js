// The figures of the chosen model, which Check, Explore and the map share.
import { dataOf, exists, heldOutOf, layersOf, readingOf } from "./state.js";
import { Task } from "./task.js";

/** @type {Task<Figures>} */
export const figuresTask = new Task("figures");

/**
 * @param {string} model
 * @param {string | undefined} data
 * @returns {Order}
 */
export function figuresOrder(model, data = dataOf(model)) {
  const heldOut = data === dataOf(model) && exists(heldOutOf(model)) ? heldOutOf(model) : "";
  const options = {
    ...readingOf(data),
    ...layersOf(model),
    "held-out-from": heldOut,
  };
  return {
    command: "report",
    operands: data ? [model, data] : [model],
    options: data ? options : {},
  };
}
