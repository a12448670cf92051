// The fixture: a workbench in an empty folder, and the moves that a user makes in it.
import { test as base, expect } from "@playwright/test";
import axe from "axe-core";
import { readFileSync } from "node:fs";
import { LAPTOP, NARROW } from "./browser.js";
import { Folder } from "./folder.js";

/** @param {string} text with no quoted cells */
export function rowsOf(text) {
  const [names, ...lines] = text
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  return lines.map((cells) => Object.fromEntries(names.map((name, at) => [name, cells[at]])));
}

/** @type {(rows: Record<string, string>[], name: string) => number[]} */
export const numbers = (rows, name) => rows.map((row) => Number(row[name]));

/** @type {(values: number[], digits?: number) => unknown[]} */
export const near = (values, digits = 3) => values.map((value) => expect.closeTo(value, digits));

class Workbench {
  #looks = 0;

  /**
   * @param {import("@playwright/test").Page} page
   * @param {Folder} folder
   */
  constructor(page, folder) {
    this.page = page;
    this.folder = folder;
  }

  control = (/** @type {string} */ label) =>
    this.page.getByLabel(label, { exact: true }).filter({ visible: true });
  button = (/** @type {string} */ name) => this.page.getByRole("button", { name, exact: true });
  choose = (/** @type {string} */ name) =>
    this.page.getByRole("radio", { name, exact: true }).check();
  heading = (/** @type {string | RegExp} */ name) =>
    this.page.getByRole("heading", { name, exact: true });
  figure = (/** @type {string | RegExp} */ title) =>
    this.page.locator("figure", { has: this.heading(title) });
  tile = (/** @type {string} */ label) =>
    this.page.locator(".tiles > div", { hasText: label }).locator(".value");
  commandLine = (/** @type {string} */ command) =>
    this.page.locator(".command code", { hasText: `netling ${command} ` });

  /** @param {string[]} words */
  async open(...words) {
    await this.page.goto(await this.folder.startStudio(...words));
    await expect(this.heading("Data")).toBeVisible();
  }

  /** @param {string} step */
  async go(step) {
    await this.page.getByRole("navigation").getByRole("link", { name: step }).click();
    await expect(this.page.getByRole("heading", { level: 1 })).toHaveText(step);
  }

  /** @type {(name: string, text: string) => Promise<void>} */
  upload(name, text) {
    const file = { name, mimeType: "text/csv", buffer: Buffer.from(text) };
    return this.page.locator("input[type=file]").first().setInputFiles(file);
  }

  /** @param {Record<string, string>} values by their labels */
  async enter(values) {
    for (const [label, value] of Object.entries(values)) {
      const control = this.control(label);
      const isMenu = await control.evaluate(({ tagName }) => tagName === "SELECT");
      await (isMenu ? control.selectOption(value) : control.fill(value));
    }
  }

  /** @param {import("@playwright/test").Locator} button */
  async download(button) {
    const [file] = await Promise.all([this.page.waitForEvent("download"), button.click()]);
    return readFileSync(await file.path());
  }

  /** @type {(title: string, format: string) => Promise<Buffer>} */
  figureAs = (title, format) =>
    this.download(this.figure(title).getByRole("button", { name: format }));
  figureRows = async (/** @type {string} */ title) =>
    rowsOf(String(await this.figureAs(title, "CSV")));

  /** Waits for the page's work, and scrolls past each figure until it is drawn. */
  async settle() {
    await expect(this.page.locator(".progress:visible")).toHaveCount(0);
    for (const plot of await this.page.locator("figure > .plot").all()) {
      await plot.evaluate((own) => own.scrollIntoView());
      await expect(plot.locator(".main-svg").first()).toBeAttached();
    }
  }

  /**
   * Checks that the page is whole, passes axe-core and fits a narrow window.
   * With NETLING_SCREENSHOTS set, it also leaves pictures beside the test's folder.
   */
  async look() {
    const { page } = this;
    await this.settle();
    await expect(page.getByRole("alert")).toHaveCount(0);
    if (await page.evaluate("!window.axe")) await page.evaluate(axe.source);
    /** @type {import("axe-core").AxeResults} */
    const { violations } = await page.evaluate(
      `axe.run({ exclude: ".plot > *" }, { resultTypes: ["violations"], preload: false })`,
    );
    expect(violations.map(({ id, nodes }) => [id, nodes[0].html])).toEqual([]);
    this.#looks++;
    for (const size of [NARROW, LAPTOP]) {
      await page.setViewportSize(size);
      await expect
        .poll(() => page.evaluate(() => document.documentElement.scrollWidth))
        .toBe(size.width);
      if (process.env.NETLING_SCREENSHOTS) await this.#photograph(size.width);
    }
  }

  /** @param {number} width */
  async #photograph(width) {
    const path = this.folder.path(`../${this.#looks}-${width}.png`);
    await this.page.evaluate(async () => {
      scrollTo(0, 0);
      for (let frame = 0; frame < 10; frame++) await new Promise(requestAnimationFrame);
    });
    await this.page.screenshot({ path, fullPage: true });
  }
}

/** @typedef {{ folder: Folder, studio: Workbench, complaints: string[] }} Fixtures */
/** @typedef {import("@playwright/test").PlaywrightTestArgs} Given */

/** @type {import("@playwright/test").Fixtures<Fixtures, {}, Given>} */
const fixtures = {
  folder: async ({}, use, info) => {
    const folder = new Folder(info.outputPath("wheat-trials"));
    await use(folder);
    expect(await folder.stopStudio()).toBe(0);
  },
  // A test fails on any error in the console, and on any request that is not to the workbench.
  complaints: async ({ page }, use) => {
    /** @type {string[]} */
    const complaints = [];
    page.on("console", (line) => line.type() === "error" && complaints.push(line.text()));
    page.on("pageerror", (error) => complaints.push(String(error)));
    page.on("request", (request) => {
      const { protocol, host } = new URL(request.url());
      const isOwn = ["data:", "blob:"].includes(protocol) || host === new URL(page.url()).host;
      if (!isOwn && !request.isNavigationRequest()) complaints.push(request.url());
    });
    await use(complaints);
    expect(complaints).toEqual([]);
  },
  studio: ({ page, folder, complaints: _ }, use) => use(new Workbench(page, folder)),
};

export const test = base.extend(fixtures);
export { expect };
