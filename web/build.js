// Bundles the report and the workbench, and writes each as C strings: node build.js FOLDER
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const HERE = dirname(fileURLToPath(import.meta.url));
const folder = resolve(process.argv[2]);

execFileSync("sh", [join(HERE, "install.sh")], { stdio: "inherit" });
const { buildSync } = await import("esbuild");

/** @type {Set<string>} */
const sources = new Set();

/** @param {string} entry */
function bundle(entry) {
  const { outputFiles = [], metafile } = buildSync({
    absWorkingDir: HERE,
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
    target: "es2022",
    define: { global: "globalThis" },
    // Plotly's styles for tiled maps, which are not used.
    loader: entry.endsWith(".js") ? { ".css": "empty" } : { ".woff2": "dataurl" },
  });
  for (const path of Object.keys(metafile?.inputs ?? {}))
    if (path.startsWith("src/")) sources.add(join(HERE, path));
  return outputFiles[0].text;
}

/** @param {string} name of a package whose licence must travel with it */
const notice = (name) =>
  `/* ${name}: ${readFileSync(join(HERE, "node_modules", name, "LICENSE"), "utf8")} */`;

/**
 * A page up to the place for its data, and from there on. It may run no script but its own, and
 * may reach only what `connections` allows.
 * @param {string} name
 * @param {string} connections
 */
function page(name, connections) {
  const script = bundle(`src/${name}/main.js`) + notice("plotly.js");
  const style = bundle(`src/${name}/style.css`) + notice("@fontsource-variable/inter");
  const hash = createHash("sha256").update(script).digest("base64");
  const policy = `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; img-src data: blob:; font-src data:; connect-src ${connections}; base-uri 'none'; form-action 'none'`;
  const icon = encodeURIComponent(readFileSync(join(HERE, "src/icon.svg"), "utf8"));
  return [
    `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Netling</title>
<link rel="icon" href="data:image/svg+xml,${icon}">
<style>:root{--logo:url("data:image/svg+xml,${icon}")}${style}</style>
</head>
<body>
<noscript>This page draws its figures with JavaScript.</noscript>
<script id="data" type="application/json">`,
    `</script>
<script>${script}</script>
</body>
</html>
`,
  ];
}

/**
 * @param {string} file
 * @param {Record<string, string>} strings
 */
function writeStrings(file, strings) {
  const octal = (/** @type {string} */ byte) =>
    `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`;
  const definitions = Object.entries(strings).map(([name, text]) => {
    const bytes = Buffer.from(text).toString("latin1");
    return `const char ${name}[] = "${bytes.replace(/[^ -~]|["\\?]/g, octal)}";\n`;
  });
  writeFileSync(join(folder, file), `/* Written by web/build.js. */\n${definitions.join("")}`);
}

mkdirSync(folder, { recursive: true });
const [opening, closing] = page("report", "'none'");
writeStrings("report_page.c", { REPORT_OPENING: opening, REPORT_CLOSING: closing });
writeStrings("studio_page.c", { STUDIO_PAGE: page("studio", "'self'").join("") });
const escaped = [...sources].map((path) => path.replaceAll(" ", "\\ "));
writeFileSync(join(folder, "pages.d"), `web/report_page.c: ${escaped.join(" ")}\n`);
