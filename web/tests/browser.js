// How to start the system's Chromium: Playwright's own browsers are not downloaded.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const onPath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find((path) => existsSync(path));

export const LAUNCH = {
  executablePath: process.env.NETLING_CHROMIUM ?? onPath ?? "chromium",
  args: ["--disable-quic", "--enable-unsafe-swiftshader"], // 3D without a graphics card
};

export const LAPTOP = { width: 1366, height: 768 };
export const NARROW = { width: 390, height: 800 };
