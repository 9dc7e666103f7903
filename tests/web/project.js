// A new project with the packed package in it, a static site for that, and browsers with real profiles.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request as httpRequest } from "node:http";
import { tmpdir } from "node:os";
import { extname, join, resolve } from "node:path";
import { chromium } from "playwright-core";
import { browserOptions } from "../browser/support.js";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

async function listen(handler) {
  const listener = createServer(handler);
  await once(listener.listen(0, "127.0.0.1").unref(), "listening");
  return listener;
}

/** Its site sends no header but the type, and is of another origin than the server. */
export async function newProject() {
  const folder = mkdtempSync(join(tmpdir(), "saveslot-web-"));
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  execFileSync("npm", ["install", "--offline", "--no-audit", "--no-fund", "--silent", resolve(process.env.PACKAGE)], { cwd: folder });
  writeFileSync(join(folder, "index.html"), `<link rel="icon" href="data:,">
    <script type="module">import { Store } from "./node_modules/saveslot/index.js"; window.Store = Store;</script>`);
  const site = await listen((request, response) => {
    const path = new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html");
    if (project.isDown) return request.destroy();
    try {
      const bytes = readFileSync(join(folder, path));
      response.writeHead(200, { "Content-Type": TYPES[extname(path)], ...project.headers }).end(bytes);
    } catch {
      response.writeHead(404).end();
    }
  });
  const project = {
    folder,
    isDown: false,
    headers: {},
    url: `http://localhost:${site.address().port}`,
    write: (name, text) => writeFileSync(join(folder, name), text),
    newProfile: () => mkdtempSync(join(folder, "profile-")),
    remove: () => rmSync(folder, { recursive: true, maxRetries: 5 }),
  };
  return project;
}

export const launch = (profile) => chromium.launchPersistentContext(profile, browserOptions());

/** Kills every process of this browser, and no other, with no chance to write anything. */
export async function kill(context) {
  const session = await context.browser().newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const closed = once(context, "close");
  for (const { id } of processInfo) {
    try {
      process.kill(id, "SIGKILL");
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  }
  await closed;
}

/** A way to the server. If `intercept` is set and returns true, it has dealt with the request. */
export async function startProxy(server) {
  const listener = await listen((request, response) => {
    const forward = (onReply) =>
      request.pipe(httpRequest(server.url + request.url, { method: request.method, headers: request.headers }, onReply))
        .on("error", () => response.destroy());
    if (!proxy.intercept?.(request, response, forward))
      forward((reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)));
  });
  const proxy = {
    url: `http://127.0.0.1:${listener.address().port}`,
    intercept: undefined,
    setOnline(isOnline) {
      proxy.intercept = isOnline ? undefined : (request) => request.destroy();
    },
  };
  return proxy;
}
