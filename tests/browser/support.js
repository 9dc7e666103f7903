// The real server and a real browser, for tests that run in Node.js.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const ADMIN_TOKEN = "ssa_only-for-tests-0123456789abcdefghijklmnopqrstuvwxyz";

/** Starts saveslotd on a free port, with a private PostgreSQL in a temporary folder. */
export async function startServer() {
  const folder = mkdtempSync(join(tmpdir(), "saveslot-browser-"));
  // Under root, PostgreSQL runs as another user.
  chmodSync(folder, 0o711);
  const data = join(folder, "data");
  const program = process.env.SAVESLOTD ?? "build/saveslotd";
  const env = { PATH: process.env.PATH, SAVESLOT_DATA: data, SAVESLOT_ADMIN_TOKEN: ADMIN_TOKEN };
  const child = spawn(program, ["--listen", "127.0.0.1:0", "--rate-limit", "off"], { env });
  const closed = once(child, "close").finally(() => rmSync(folder, { recursive: true, force: true }));
  process.once("exit", () => child.kill());
  // Interrupted, it still removes the folder, which a benchmark fills with gigabytes.
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, () => {
      child.kill();
      closed.finally(() => process.exit(1));
    });
  }
  let log = "";
  child.stderr.on("data", (text) => (log = (log + text).slice(-8000)));

  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), closed]);
  const url = /listening on (\S+)/.exec(line)?.[1];
  if (!url) throw new Error(`saveslotd didn't start:\n${log}`);
  return {
    url,
    adminToken: ADMIN_TOKEN,
    /** The arguments that connect psql to its database. */
    psqlArguments: ["-XqAt", "-v", "ON_ERROR_STOP=1", "-h", join(data, "postgres"), "-U", "saveslot", "saveslot"],
    /** Runs statements behind the server's back, and returns what psql prints. */
    sql(statements) {
      return execFileSync("psql", this.psqlArguments, { input: `SET search_path = saveslot;\n${statements}`, encoding: "utf8" }).trim();
    },
    /** Runs another of saveslotd's commands on the same data. */
    command: (name) => execFileSync(program, [name], { env }),
    async stop() {
      child.kill();
      const [status] = await closed;
      if (status !== 0) throw new Error(`saveslotd ended with status ${status}:\n${log}`);
    },
  };
}

/** The Chromium that CHROMIUM names, or else one on PATH. The headless shell takes half the CPU. */
export function browserOptions() {
  const search = "command -v chromium-headless-shell || command -v chromium";
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", search], { encoding: "utf8" }).trim();
  // Chromium reads the names of files in its locale, and a clean system has none.
  return { executablePath, args: ["--disable-gpu", "--disable-quic"], env: { ...process.env, LC_ALL: "C.UTF-8" } };
}

export const launchBrowser = () => chromium.launch(browserOptions());

/** A function that calls the API with these headers, and throws unless it succeeds. */
export function caller(server, headers) {
  return async (request, body) => {
    const [method, path] = request.split(" ");
    const isJson = body?.constructor === Object;
    const response = await fetch(server.url + path, { method, headers, body: isJson ? JSON.stringify(body) : body });
    const text = await response.text();
    if (!response.ok) throw Object.assign(new Error(`${request}: ${text}`), { code: JSON.parse(text).code });
    return Object.assign(response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : {}, { text });
  };
}

export const bearer = (token) => ({ Authorization: `Bearer ${token}` });
