// A page that draws the report which it carries.
import { div, el } from "../base/dom.js";
import { capitalised } from "../base/format.js";
import { modelPage } from "./model.js";
import { forecastPage, simulationPage, studyPage } from "./results.js";

/** @type {Record<string, (report: any) => Page>} By the command that made the report. */
const PAGES = {
  report: modelPage,
  simulate: simulationPage,
  forecast: forecastPage,
  study: studyPage,
};

const [[kind, report]] = Object.entries(
  JSON.parse(document.getElementById("data")?.textContent ?? ""),
);
const { title, subtitle, chapters } = PAGES[kind](report);

document.title = title;
document.body.append(
  el(
    "header",
    {},
    div("brand", "Netling report"),
    el("h1", {}, title),
    el("p", { class: "lead" }, capitalised(subtitle)),
  ),
  el(
    "main",
    {},
    Object.entries(chapters).map(
      ([heading, content]) =>
        content &&
        el("section", { class: "stack" }, el("h2", { class: "chapter" }, heading), content),
    ),
  ),
);
