// A map, with a choice of layer and of view.
import { hint } from "../base/dom.js";
import { switcher } from "../base/widgets.js";
import { FigureCard } from "../figures/card.js";
import { mapFigure, mapLayers } from "../figures/map.js";

/**
 * @param {Figures} figures
 * @param {MapPicture} map
 */
export function mapSection(figures, map) {
  if (!map.prediction) return hint("No cell of this map has a prediction.");
  const view = { layer: "Prediction", flat: true };
  const show = (/** @type {Partial<typeof view>} */ change) =>
    card.show(mapFigure(figures, map, Object.assign(view, change)));
  const layers = Object.keys(mapLayers(figures.model, map));
  const card = new FigureCard({
    controls: [
      switcher("Layer", layers, view.layer, (layer) => show({ layer })),
      switcher("View", ["Flat", "3D"], "Flat", (choice) => show({ flat: choice === "Flat" })),
    ],
  });
  return show({});
}
