// The chapters of `netling report`.
import { div, el, fill } from "../base/dom.js";
import { listed } from "../base/format.js";
import { card, field, menu, notes, switcher } from "../base/widgets.js";
import { FigureCard, figureCard } from "../figures/card.js";
import { outcomes, responseCurve, responseSurface } from "../figures/response.js";
import { checkSection } from "../sections/check.js";
import { dataFigures, findings, readingWords, statistics } from "../sections/data.js";
import { mapSection } from "../sections/map.js";
import { methodSection, shapeWords } from "../sections/method.js";

/** @param {Figures} figures */
function surfaceCard(figures) {
  const view = { pair: 0, outcome: 0, flat: false };
  const show = (/** @type {Partial<typeof view>} */ change) => {
    Object.assign(view, change);
    return surface.show(responseSurface(figures, figures.surfaces[view.pair], view));
  };
  const numbered = (/** @type {string[]} */ names) => names.map((name, at) => [String(at), name]);
  const pairs = numbered(figures.surfaces.map(({ columns }) => `${columns[0]} and ${columns[1]}`));
  const heights = numbered(outcomes(figures.model));
  const surface = new FigureCard({
    controls: [
      field(
        "Inputs",
        menu(pairs, "0", (at) => show({ pair: Number(at) })),
      ),
      heights.length > 1 &&
        field(
          "Height",
          menu(heights, "0", (at) => show({ outcome: Number(at) })),
        ),
      switcher("View", ["3D", "Flat"], "3D", (choice) => show({ flat: choice === "Flat" })),
    ],
  });
  return show({});
}

/** @param {Figures} figures */
function responses(figures) {
  const { model, curves, surfaces } = figures;
  const grid = div("grid");
  const show = (/** @type {string} */ name) => {
    const target = model.targets.indexOf(name);
    fill(
      grid,
      curves.map((curve) =>
        figureCard({ ...responseCurve(figures, curve, { target }), height: 260 }),
      ),
    );
  };
  show(model.targets[0]);
  const some = curves.length < model.inputs.length ? " These are the most important inputs." : "";
  return [
    el(
      "p",
      { class: "aside" },
      `Inputs that do not vary in a figure are held at their typical values.${some}`,
    ),
    surfaces.length > 0 && surfaceCard(figures),
    model.targets.length > 1 &&
      div("controls", field("Target", menu(model.targets, undefined, show))),
    grid,
  ];
}

/**
 * @param {Summary} data
 * @param {Model | undefined} model
 */
function dataChapter(data, model) {
  const role = (/** @type {Column} */ { name }) =>
    (model ?? data).targets.includes(name)
      ? "target"
      : model?.inputs.includes(name)
        ? "input"
        : "–";
  return [
    card("Columns", el("p", {}, readingWords(data)), notes(findings(data)), statistics(data, role)),
    dataFigures(data),
  ];
}

/**
 * @param {Partial<Figures>} report
 * @returns {Page}
 */
export function modelPage(report) {
  const { model, data, map } = report;
  const figures = /** @type {Figures} */ (report);
  const file = data?.reading?.file.split("/").at(-1);
  return {
    title: model ? `A model of ${listed(model.targets)}` : `A summary of ${file ?? "a table"}`,
    subtitle: model
      ? [shapeWords(model), file && `checked on ${file}`].filter(Boolean).join(" · ")
      : "",
    chapters: {
      "How good it is": model && checkSection(figures),
      Maps: map && mapSection(figures, map),
      "What it has learnt": model && responses(figures),
      "The data": data && dataChapter(data, model),
      Method: model && div("card prose", methodSection(model)),
    },
  };
}
