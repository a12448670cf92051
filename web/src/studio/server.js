// Talking to the workbench's server.

// Asking after a tenth of the time so far adds little to a short command or to a long one.
const POLL_SHARE = 0.1;
const LEAST_POLL_MILLISECONDS = 20;
const MOST_POLL_MILLISECONDS = 150;
const INTERRUPTED = 130;

export class Failure extends Error {
  /** Of HTTP, or 0 if a command failed. */
  status = 0;
}

/** @type {(message: string, status: number) => Failure} */
const failure = (message, status) => Object.assign(new Failure(message), { status });

/**
 * @param {string} method
 * @param {string} path
 * @param {Blob | string} [body]
 */
export async function send(method, path, body) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("token")}` };
  const response = await fetch(path, { method, headers, body }).catch(() => {
    throw failure("the workbench does not answer; start netling studio again", 503);
  });
  if (!response.ok) throw failure((await response.json()).error, response.status);
  return response;
}

/** @type {(method: string, path: string, body?: object) => Promise<any>} */
export const ask = async (method, path, body) =>
  (await send(method, path, body && JSON.stringify(body))).json();

/** Takes the token out of the address, where the browser's history would keep it. */
export async function enter() {
  const given = new URLSearchParams(location.hash.slice(1));
  const ticket = given.get("ticket");
  const token = ticket
    ? (await (await send("POST", "/ticket", ticket)).json()).token
    : given.get("token");
  if (!token) return;
  sessionStorage.setItem("token", token);
  history.replaceState(null, "", "/");
}

/**
 * @param {Settings} settings
 * @returns {Settings}
 */
export const given = (settings = {}) =>
  Object.fromEntries(Object.entries(settings).filter(([, value]) => value?.length));

/** @typedef {{ id: number, running: boolean, status: number, next: number, events: string, report: any }} Run */

/** @type {(order: Order) => Promise<Run>} */
export const launch = (order) => ask("POST", "/runs", { ...order, options: given(order.options) });

/**
 * Gives the report once the command has ended, or null if it was stopped without one.
 * @param {Run} run
 * @param {(happenings: Happening[]) => void} [hear]
 */
export async function follow(run, hear) {
  const start = performance.now();
  for (let problem = ""; ;) {
    const lines = run.events.split("\n").filter((line) => line.startsWith("{"));
    /** @type {Happening[]} */
    const happenings = lines.map((line) => JSON.parse(line));
    problem = happenings.find(({ error }) => error)?.error ?? problem;
    hear?.(happenings);
    if (!run.running && (run.report || run.status === INTERRUPTED)) return run.report;
    if (!run.running) throw failure(problem || `the command ended with status ${run.status}`, 0);
    const pause = Math.max(POLL_SHARE * (performance.now() - start), LEAST_POLL_MILLISECONDS);
    await new Promise((resume) => setTimeout(resume, Math.min(pause, MOST_POLL_MILLISECONDS)));
    run = await ask("GET", `/runs/${run.id}?from=${run.next}`);
  }
}

/** @param {Order} order */
export const perform = async (order) => follow(await launch(order));
