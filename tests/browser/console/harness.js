// What the console's suites share. Each test has a game of its own.
// CONSOLE_SETUP=https puts a proxy in front of the server, and CONSOLE_SETUP=firefox changes the browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { it } from "node:test";
import playwright from "playwright-core";
import { launchBrowser, startServer } from "../support.js";
import { openConsole, settled, visit } from "./page.js";
import { startProxy } from "./proxy.js";
import { createGame } from "./world.js";

export let server, browser, page;
/** The server's address, as the browser reaches it. */
export let site;
let proxy;
const faults = [];
const setup = process.env.CONSOLE_SETUP;

/** An ordinary Firefox, over WebDriver BiDi. Playwright 1.56 has no public name for that. */
function launchFirefox() {
  const executablePath = execFileSync("sh", ["-c", "command -v firefox-esr || command -v firefox"], { encoding: "utf8" }).trim();
  return playwright._bidiFirefox.launch({ channel: "moz-firefox", executablePath });
}

/** A tab in which a script error, a blocked resource or a request to another host fails the test. */
export async function newTab(options) {
  const tab = await browser.newPage({ viewport: { width: 1100, height: 900 }, ignoreHTTPSErrors: setup === "https", ...options });
  tab.setDefaultTimeout(15_000);
  tab.on("pageerror", (error) => faults.push(error.stack));
  tab.on("console", (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()));
  tab.on("request", (request) => new URL(request.url()).origin === new URL(site).origin || faults.push(request.url()));
  return tab;
}

export const openTab = (tab, address, token) => openConsole(tab, { ...server, url: site }, address, token);

export async function start() {
  server = await startServer();
  browser = await (setup === "firefox" ? launchFirefox() : launchBrowser());
  if (setup === "https") proxy = await startProxy(server);
  site = (proxy ?? server).url;
  page = await newTab();
  await openTab(page, "default");
}

export const finish = () => Promise.all([browser?.close(), proxy?.stop(), server.stop()]);

/** `body` is given a new game with this document, and a function that goes to one of its screens. */
export function test(name, body, document) {
  it(name, async () => {
    const game = await createGame(server, document);
    await body(game, (address) => visit(page, `${game.id}/${address}`));
    assert.deepEqual(faults.splice(0), []);
  });
}

export const button = (name, within = page) => within.getByRole("button", { name, exact: true });
export const dialog = () => page.getByRole("dialog");
export const sees = (text, within = page.locator("main")) => within.getByText(text).first().waitFor();

/** Answers the open dialog, and waits for the screen that follows. */
export async function confirm(verb) {
  await button(verb, dialog()).click();
  await page.locator("dialog").waitFor({ state: "detached" });
  await settled(page);
}

/** The file that a button downloads. */
export async function downloaded(control) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return { name: download.suggestedFilename(), path: await download.path() };
}

/** Holds back the next request that matches, and resolves to its route once it is made. */
export async function hold(pattern, tab = page) {
  let resolve;
  const route = new Promise((each) => (resolve = each));
  let seen = 0;
  // Not `times: 1`, which ends the interception just as the page makes its next request.
  await tab.route(pattern, (each) => (seen++ === 0 ? resolve(each) : each.fallback()));
  return () => route;
}
