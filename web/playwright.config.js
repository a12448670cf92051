import { defineConfig } from "@playwright/test";
import { LAPTOP, LAUNCH } from "./tests/browser.js";

export default defineConfig({
  testDir: "tests",
  outputDir: "../build/browser",
  reporter: [["list"], ["junit", { outputFile: "../build/browser.xml" }]],
  fullyParallel: true,
  workers: 2,
  forbidOnly: true,
  // Generous, since no test here is about speed: `./dev bench studio` is.
  timeout: 300_000,
  expect: { timeout: 60_000 },
  use: {
    launchOptions: LAUNCH,
    viewport: LAPTOP,
    actionTimeout: 60_000,
    screenshot: "only-on-failure",
  },
});
