// Handing a file to the browser.
import { el } from "./dom.js";

/**
 * @param {string} name
 * @param {Blob | string} content a string is a data: address
 */
export function download(name, content) {
  const href = typeof content === "string" ? content : URL.createObjectURL(content);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Text that a spreadsheet would run as a formula gets a leading quote, as in the library's files.
 * @param {Cell} cell
 */
function csvCell(cell) {
  if (typeof cell !== "string") return cell ?? "";
  const text = /^[=+\-@\t\r]/.test(cell) && isNaN(Number(cell)) ? `'${cell}` : cell;
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @param {Rows} table */
export const csv = ({ columns, rows }) =>
  new Blob(
    [columns, ...rows].map((cells) => `${cells.map(csvCell).join(",")}\n`),
    { type: "text/csv" },
  );
