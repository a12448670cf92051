// Takes the workbench through FOLDER/table.csv and prints its timings: node measure.js FOLDER
import { chromium } from "@playwright/test";
import { LAPTOP, LAUNCH } from "./tests/browser.js";
import { Folder } from "./tests/folder.js";

const MOVES = 41;

const folder = new Folder(process.argv[2]);
const browser = await chromium.launch(LAUNCH);
const page = await browser.newPage({ viewport: LAPTOP });
page.setDefaultTimeout(0);

const click = (/** @type {"link" | "button"} */ role, /** @type {string} */ name) =>
  page.getByRole(role, { name, exact: true }).click();

/** @param {string} title */
const drawn = (title) =>
  page.locator("figure", { hasText: title }).locator(".main-svg").first().waitFor();

/**
 * How long a step takes, and the longest that the page could not answer meanwhile.
 * @param {() => Promise<unknown>} step
 */
async function timed(step) {
  const pauses = await page.evaluateHandle(() => {
    const lengths = [0];
    new PerformanceObserver((list) =>
      lengths.push(...list.getEntries().map(({ duration }) => duration)),
    ).observe({ type: "longtask" });
    return lengths;
  });
  const start = performance.now();
  const failure = page.getByRole("alert").first().textContent();
  await Promise.race([step(), failure.then((message) => Promise.reject(new Error(`${message}`)))]);
  const seconds = (performance.now() - start) / 1000;
  await page.waitForTimeout(1000); // for the page's other figures
  return { seconds, pause: Math.max(...(await pauses.jsonValue())) / 1000 };
}

/** The seconds from each move of a slider until its new curve has been painted. */
const sliderDelays = () =>
  page.evaluate(async (moves) => {
    const [slider, plot] = ["[type=range]", "figure > .plot"].map(
      (selector) => /** @type {Plot} */ (document.querySelector(selector)),
    );
    const delays = [];
    for (let move = 0; move < moves; move++) {
      const start = performance.now();
      slider.value = 4 * move;
      slider.dispatchEvent(new Event("input"));
      await new Promise((done) => plot.once("plotly_afterplot", done));
      await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
      delays.push((performance.now() - start) / 1000);
    }
    return delays;
  }, MOVES);

try {
  await page.goto(await folder.startStudio());
  const pages = {
    Data: await timed(async () => {
      await page.getByLabel("Table", { exact: true }).selectOption("table.csv");
      await page.getByRole("heading", { name: "Correlations" }).scrollIntoViewIfNeeded();
      await drawn("Correlations");
    }),
    Train: await timed(async () => {
      await click("link", "Train");
      await click("button", "Train");
      await page.getByRole("heading", { name: "Saved" }).waitFor();
    }),
    Check: await timed(() => click("link", "Check").then(() => drawn("Residuals"))),
    Explore: await timed(() => click("link", "Explore").then(() => drawn("Response to"))),
  };
  console.log(JSON.stringify({ pages, slider: await sliderDelays() }));
} finally {
  await folder.stopStudio();
  await browser.close();
}
