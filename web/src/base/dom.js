// Making elements. A string always becomes text, never markup.

/**
 * @param {Child[]} children
 * @returns {(Node | string)[]}
 */
const present = (children) =>
  children.flatMap((child) => (Array.isArray(child) ? present(child) : child ? [child] : []));

/**
 * A function is a listener, as in `click`; false or undefined leaves an attribute out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} attributes
 * @param {...Child} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value !== undefined)
      element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...present(children));
  return element;
}

/** @type {(classes: string, ...children: Child[]) => HTMLDivElement} */
export const div = (classes, ...children) => el("div", { class: classes || undefined }, children);

/** @type {(...children: Child[]) => HTMLParagraphElement} */
export const hint = (...children) => el("p", { class: "hint" }, children);

/**
 * Replaces what an element holds. The keyboard's focus moves to the new control of the same name.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement;
  const name = focused && focused.getAttribute("name");
  element.replaceChildren(...present(children));
  const successor = name && element.querySelector(`[name="${CSS.escape(name)}"]`);
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

let made = 0;
export const uniqueId = () => `id-${++made}`;
