// What several of the workbench's pages have.
import { div, el, fill } from "../base/dom.js";
import { button, switcher } from "../base/widgets.js";
import { formSettings, remember, textOf } from "./state.js";
import { downloadPage } from "./transfer.js";

/** Draws the page afresh. */
export const refreshPage = () => dispatchEvent(new Event("netling-refresh"));

/** @type {(hash: string, words: string) => HTMLElement} */
export const onwards = (hash, words) => el("a", { href: hash, class: "button primary" }, words);

/**
 * @param {string} label
 * @param {Record<string, () => Child>} panels
 */
export function tabs(label, panels) {
  const settings = formSettings("tabs");
  const names = Object.keys(panels);
  const first = names.find((name) => name === textOf(settings, label)) ?? names[0];
  const body = div("stack", panels[first]());
  const show = (/** @type {string} */ name) => {
    settings[label] = name;
    remember();
    fill(body, panels[name]());
  };
  return [switcher(label, names, first, show), body];
}

/** @type {(command: string, report: object, name: string) => HTMLElement} */
export const pageButton = (command, report, name) =>
  button("Download as a report", () => downloadPage(command, report, `${name}.html`));
