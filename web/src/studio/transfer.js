// Files on their way into and out of the folder. None is replaced without a question.
import { div, el, hint } from "../base/dom.js";
import { download } from "../base/download.js";
import { capitalised } from "../base/format.js";
import { button } from "../base/widgets.js";
import { Failure, send } from "./server.js";
import { exists, listFiles } from "./state.js";

const CONFLICT = 409;

/**
 * @param {string} message
 * @returns {Promise<boolean>}
 */
function mayReplace(message) {
  const keep = button("Keep it", () => dialog.close());
  const replace = button("Replace it", () => dialog.close("replace"), "danger");
  const dialog = el(
    "dialog",
    { "aria-label": "Replace the file?" },
    div(
      "stack",
      el("h2", {}, "Replace the file?"),
      el("p", {}, `${capitalised(message)}. Replacing it cannot be undone.`),
      div("controls", keep, replace),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "replace");
    }),
  );
}

/**
 * Tries again with leave to replace, if a file is in the way and the user agrees.
 * @template Result
 * @param {(replace: boolean) => Promise<Result>} attempt
 */
export async function askingToReplace(attempt) {
  try {
    return await attempt(false);
  } catch (error) {
    if (!(error instanceof Failure) || error.status !== CONFLICT) throw error;
    return (await mayReplace(error.message)) ? attempt(true) : null;
  }
}

const addressOf = (/** @type {string} */ path) => `/files/${encodeURIComponent(path)}`;

/** @type {(path: string, content: Blob | string, replace: boolean) => Promise<Response>} */
export const putFile = (path, content, replace) =>
  send("PUT", addressOf(path) + (replace ? "?replace=yes" : ""), content);

/**
 * Asks before a large file is sent in vain. A file that is kept counts as uploaded.
 * @param {Iterable<File>} files
 */
async function upload(files) {
  const names = [];
  await listFiles();
  for (const file of files) {
    if (!exists(file.name)) await askingToReplace((replace) => putFile(file.name, file, replace));
    else if (await mayReplace(`"${file.name}" is already there`))
      await putFile(file.name, file, true);
    names.push(file.name);
  }
  await listFiles();
  return names;
}

/**
 * A place to drop files, which is also a button that picks them.
 * @param {string} label
 * @param {{ done: (names: string[]) => unknown, failed: (error: unknown) => unknown, large?: boolean }} settings
 */
export function dropZone(label, { done, failed, large }) {
  const status = el("span", { role: "status" });
  const take = (/** @type {FileList} */ files) => {
    status.textContent = "Copying…";
    upload([...files])
      .then(done, failed)
      .finally(() => (status.textContent = input.value = ""));
  };
  const input = el("input", {
    type: "file",
    multiple: true,
    name: label,
    change: (event) => take(event.target.files),
  });
  const hover = (/** @type {DragEvent} */ event) => {
    event.preventDefault();
    zone.classList.toggle("over", event.type === "dragover");
    if (event.type === "drop" && event.dataTransfer) take(event.dataTransfer.files);
  };
  const zone = el(
    "label",
    { class: large ? "drop large" : "drop", dragover: hover, dragleave: hover, drop: hover },
    input,
    el("strong", {}, label),
    large &&
      hint(
        "CSV or other text, a workbook, a GeoPackage. It is copied into this folder, and stays on this computer.",
      ),
    status,
  );
  return zone;
}

/** @param {string} path */
export const downloadFile = async (path) =>
  download(path.replace(/.*\//, ""), await (await send("GET", addressOf(path))).blob());

/**
 * @param {string} command that made the report
 * @param {object} report
 * @param {string} name
 */
export const downloadPage = async (command, report, name) =>
  download(name, await (await send("POST", `/pages/${command}`, JSON.stringify(report))).blob());
