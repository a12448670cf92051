// A figure on the page: drawn once it is in sight, and with its downloads.
import bar from "plotly.js/lib/bar";
import Plotly from "plotly.js/lib/core";
import heatmap from "plotly.js/lib/heatmap";
import scatter3d from "plotly.js/lib/scatter3d";
import surface from "plotly.js/lib/surface";
import { div, el } from "../base/dom.js";
import { csv, download } from "../base/download.js";
import { FONT, TEMPLATE } from "./theme.js";

Plotly.register([bar, heatmap, scatter3d, surface]);

/** Plotly sizes its margins by the labels, so it waits for their font. */
const fontIsLoaded = document.fonts.load(`12px ${FONT}`);

const CONFIG = { displayModeBar: false, showTips: false, scrollZoom: false };
const NARROW = 480;
/** @type {Record<string, number[]>} */
const TURNS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export class FigureCard {
  #title = el("h2");
  #caption = el("p", { class: "hint" });
  #plot = el("div", { class: "plot", role: "img", keydown: (event) => this.#turn(event) });
  /** @type {Figure | null} */
  #figure = null;
  #inSight = false;
  #width = 0;
  /** @type {((customData: any) => void) | null} Hears of a click on a point. */
  onPick = null;

  /** @param {{ classes?: string, controls?: Child }} settings */
  constructor({ classes = "", controls } = {}) {
    const formats = /** @type {const} */ (["svg", "png", "csv"]).map((format) =>
      el("button", { type: "button", click: () => this.#download(format) }, format.toUpperCase()),
    );
    const downloads = el(
      "div",
      { class: "downloads", role: "group", "aria-label": "Download as" },
      formats,
    );
    this.element = el(
      "figure",
      { class: `card ${classes}` },
      div("heading", this.#title, downloads),
      controls && div("controls", controls),
      this.#plot,
      el("figcaption", {}, this.#caption),
    );
    const reveal = () => this.#reveal();
    // Each figure is drawn in a task of its own, so that keys are heard in between.
    const sight = new IntersectionObserver(
      (entries) =>
        entries.some((entry) => entry.isIntersecting) &&
        fontIsLoaded.then(() => setTimeout(reveal)),
      { rootMargin: "300px" },
    );
    sight.observe(this.#plot);
    addEventListener("beforeprint", reveal);
    let wasShown = false;
    new ResizeObserver((_, size) => {
      wasShown ||= this.#plot.isConnected;
      if (this.#plot.isConnected || !wasShown) return this.#resize();
      // A browser allows only a few 3D scenes at a time.
      Plotly.purge(this.#plot);
      removeEventListener("beforeprint", reveal);
      return [sight, size].forEach((observer) => observer.disconnect());
    }).observe(this.#plot);
  }

  /** @param {Figure} figure */
  show(figure) {
    this.#figure = figure;
    this.#title.textContent = figure.title;
    this.#caption.textContent = figure.caption ?? "";
    this.#plot.setAttribute("aria-label", figure.title);
    this.#plot.style.height = `${figure.height ?? 320}px`;
    if (figure.layout.scene) this.#plot.tabIndex = 0;
    else this.#plot.removeAttribute("tabindex");
    this.#draw();
    return this.element;
  }

  #reveal() {
    this.#inSight = true;
    this.#resize();
  }

  #resize() {
    if (this.#plot.clientWidth !== this.#width) this.#draw();
  }

  #draw() {
    if (!this.#figure || !this.#inSight || !this.#plot.clientWidth) return;
    const [wasNarrow, isNarrow] = [this.#width < NARROW, this.#plot.clientWidth < NARROW];
    // Plotly cannot turn a colour bar that it has drawn.
    const isNew = !this.#width || isNarrow !== wasNarrow;
    if (isNew) Plotly.purge(this.#plot);
    this.#width = this.#plot.clientWidth;
    const figure = (isNarrow && this.#figure.narrow?.()) || this.#figure;
    const { title, traces, layout, height: wanted = 320 } = figure;
    // A scene is sized by its height, and would overflow a narrow card.
    const height = layout.scene ? Math.min(wanted, this.#width) : wanted;
    this.#plot.style.height = `${height}px`;
    const frame = { template: TEMPLATE, uirevision: title, width: this.#width, height };
    const own = structuredClone(layout);
    for (const side of own.scene ? "xyz" : "")
      own.scene.aspectratio[side] *= Math.min(1, this.#width / (1.4 * height));
    Plotly.react(this.#plot, traces, { ...frame, ...own }, CONFIG);
    const events = /** @type {Plot} */ (this.#plot);
    if (isNew)
      events.on("plotly_click", (/** @type {Plot} */ { points }) =>
        this.onPick?.(points[0].customdata),
      );
  }

  /** @param {KeyboardEvent} event */
  #turn(event) {
    const eye = /** @type {Plot} */ (this.#plot).layout?.scene?.camera?.eye;
    if (!eye || !TURNS[event.key]) return;
    event.preventDefault();
    const [across, up] = TURNS[event.key];
    const [cos, sin] = [Math.cos(across / 5), Math.sin(across / 5)];
    const [x, y] = [eye.x * cos - eye.y * sin, eye.x * sin + eye.y * cos];
    Plotly.relayout(this.#plot, { "scene.camera.eye": { x, y, z: eye.z + up / 5 } });
  }

  /** @param {"svg" | "png" | "csv"} format */
  async #download(format) {
    if (!this.#figure) return;
    const name = `${this.#figure.title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")}.${format}`;
    if (format === "csv") return download(name, csv(this.#figure.table()));
    this.#reveal();
    const { data, layout } = /** @type {Plot} */ (this.#plot);
    // A file cannot use the page's font, so it is laid out afresh in one that every reader has.
    const portable = { data, layout: { ...layout, font: { family: "Arial, sans-serif" } } };
    const settings = { format, scale: format === "png" ? 2 : 1, width: null, height: null };
    download(name, await Plotly.toImage(portable, settings));
  }
}

/** @type {(figure: Figure, classes?: string) => HTMLElement} */
export const figureCard = (figure, classes) => new FigureCard({ classes }).show(figure);
