// The command line that does what a button does.
import { div, el, fill } from "../base/dom.js";
import { button } from "../base/widgets.js";
import { given } from "./server.js";
import { session } from "./state.js";

const quoted = (/** @type {string} */ word) =>
  /^[\w.,/:=+@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/**
 * In phrases, so that a line does not break between an option and its value.
 * @param {Order} order
 */
function phrasesOf({ command, operands, options, output }) {
  const settings = Object.entries(given(options)).map(([name, value]) => {
    const text = [value].flat().join(",");
    if (session.options[name]?.type === "flag") return [`--${name}`];
    return text.startsWith("--") ? [`--${name}=${text}`] : [`--${name}`, text];
  });
  const rest = [...settings, ...(output ? [["-o", output]] : [])];
  const files = operands.map((word) => [word]);
  const looksLikeOption = operands.some((word) => word.startsWith("-"));
  const phrases = looksLikeOption ? [...rest, ["--"], ...files] : [...files, ...rest];
  return [["netling", command], ...phrases].map((words) => words.map(quoted).join(" "));
}

export class CommandLine {
  #code = el("code");
  #copy = button("Copy", async () => {
    await navigator.clipboard.writeText(this.#code.textContent);
    this.#copy.textContent = "Copied";
  });
  element = div("command", this.#code, this.#copy);

  /** @param {Order | null} order */
  show(order) {
    this.element.hidden = !order;
    fill(
      this.#code,
      order && phrasesOf(order).map((phrase, at) => [at > 0 && " ", el("span", {}, phrase)]),
    );
    this.#copy.textContent = "Copy";
    return this.element;
  }
}
