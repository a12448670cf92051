// A folder in which the program runs, as commands and as the workbench.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";

const PROGRAM = resolve(import.meta.dirname, "../..", process.env.NETLING ?? "build/netling");

export class Folder {
  /** @type {import("node:child_process").ChildProcess | null} */
  #server = null;

  /** @param {string} root */
  constructor(root) {
    this.root = root;
    mkdirSync(root, { recursive: true });
  }

  path = (/** @type {string} */ name) => join(this.root, name);
  has = (/** @type {string} */ name) => existsSync(this.path(name));
  bytes = (/** @type {string} */ name) => readFileSync(this.path(name));
  read = (/** @type {string} */ name) => String(this.bytes(name));

  /** @type {(name: string, text: string | Buffer) => string} */
  write(name, text) {
    writeFileSync(this.path(name), text);
    return this.path(name);
  }

  /** @type {(program: string, words: string[]) => string} */
  #run(program, words) {
    const env = { ...process.env, PATH: `${dirname(PROGRAM)}:${process.env.PATH}` };
    const settings = { cwd: this.root, env, maxBuffer: Infinity };
    return execFileSync(program, words, { ...settings, encoding: "utf8", stdio: "pipe" });
  }

  shell = (/** @type {string} */ line) => this.#run("sh", ["-ec", line]);
  netling = (/** @type {string[]} */ ...words) => this.#run(PROGRAM, words);
  json = (/** @type {string[]} */ ...words) => JSON.parse(this.netling(...words, "--json"));

  /** @type {(name: string, ...words: string[]) => string} One of the programs of examples/. */
  example(name, ...words) {
    return this.#run(join(dirname(PROGRAM), "examples", name), words);
  }

  /**
   * Gives the workbench's address, with its token.
   * @param {string[]} words
   */
  async startStudio(...words) {
    const server = spawn(PROGRAM, ["studio", "--port=0", "--no-browser", "--quiet", ...words], {
      cwd: this.root,
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.#server = server;
    for await (const line of createInterface(server.stdout)) return line;
    throw new Error("the workbench did not start");
  }

  /** Gives its exit status. */
  async stopStudio() {
    const server = this.#server;
    if (server?.kill("SIGTERM")) await once(server, "exit");
    return server ? server.exitCode : 0;
  }
}
