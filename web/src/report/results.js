// The pages of `--report`.
import { counted, listed } from "../base/format.js";
import { forecastSection } from "../sections/forecast.js";
import { simulationSection } from "../sections/simulation.js";
import { studySection } from "../sections/study.js";

/** @type {(report: Simulation) => Page} */
export const simulationPage = (report) => ({
  title: "What if",
  subtitle: `${counted(report.draws, "draw")}, ${report.model_error ? "with" : "without"} the model's own error`,
  chapters: { Scenarios: simulationSection(report) },
});

/** @type {(report: Forecast) => Page} */
export const forecastPage = (report) => ({
  title: `A forecast of ${listed(report.targets)}`,
  subtitle: `${counted(report.steps, "step")} ahead`,
  chapters: { Forecast: forecastSection(report) },
});

/** @type {(report: Study) => Page} */
export const studyPage = (report) => ({
  title: `Which labels help to learn ${listed(report.targets)}`,
  subtitle: `${counted(report.repeats, "repeat")}, up to ${counted(report.labels, "label")}`,
  chapters: { "Learning curves": studySection(report) },
});
