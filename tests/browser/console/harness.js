// What the console's suites share. Each test has a game of its own.
import assert from "node:assert/strict";
import { it } from "node:test";
import { launchBrowser, startServer } from "../support.js";
import { openConsole, settled, visit } from "./page.js";
import { createGame } from "./world.js";

export let server, browser, page;
const faults = [];

/** A tab in which a script error, a blocked resource or a request to another host fails the test. */
export async function newTab() {
  const tab = await browser.newPage({ viewport: { width: 1100, height: 900 } });
  tab.setDefaultTimeout(15_000);
  tab.on("pageerror", (error) => faults.push(error.stack));
  tab.on("console", (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()));
  tab.on("request", (request) => new URL(request.url()).origin === server.url || faults.push(request.url()));
  return tab;
}

export async function start() {
  [server, browser] = await Promise.all([startServer(), launchBrowser()]);
  page = await newTab();
  await openConsole(page, server, "default");
}

export const finish = () => Promise.all([browser.close(), server.stop()]);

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
