// Plays the browser example, on the packed package.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { caller, startServer } from "../browser/support.js";
import { launch, newProject, startProxy } from "./project.js";

let server, project, browser;

before(async () => {
  project = await newProject();
  cpSync("client-c/examples/browser", join(project.folder, "game"), { recursive: true });
  cpSync(join(project.folder, "node_modules/saveslot"), join(project.folder, "game/saveslot"), { recursive: true });
  server = await startServer();
  browser = await launch(project.newProfile());
});

after(async () => {
  await browser.close();
  await server.stop().finally(project.remove);
});

const shows = (page, text) => page.getByText(text).first().waitFor();
const isAt = (page, text) => page.locator("#level", { hasText: text }).waitFor();
const settled = (page) => shows(page, "Saved on the server");
const choices = (page) => page.locator("#sides button").allTextContents();
const lantern = (page, number) => page.getByLabel(`Lantern ${number}`, { exact: true });
const catchUp = (page) => page.evaluate(() => dispatchEvent(new Event("focus")));

async function newTab(t, proxy) {
  const page = await browser.newPage();
  t.after(() => page.close());
  page.on("pageerror", (error) => assert.fail(error));
  await page.goto(`${project.url}/game/?server=${proxy.url}`);
  await settled(page);
  return Object.assign(page, { proxy });
}

/** The game keeps a store for each address of a server, so each proxy makes a device. */
const newDevice = async (t) => newTab(t, await startProxy(server));

async function play(page, ...lanterns) {
  for (const number of lanterns) await lantern(page, number).click();
}

async function typeCode(first, second) {
  for (const page of [first, second]) await page.getByText("Play on another device").click();
  await first.getByText("Show a code").click();
  await second.getByLabel("Code").fill(await first.locator("#code:not(:empty)").textContent());
}

const link = (page) => page.getByRole("button", { name: "Link" }).click();

async function twoDevices(t) {
  const [pc, phone] = [await newDevice(t), await newDevice(t)];
  await play(pc, 1);
  await settled(pc);
  await typeCode(pc, phone);
  await link(phone);
  await isAt(phone, "Level 1, move 1");
  return [pc, phone];
}

test("game: a level is won, and continued on a second device", async (t) => {
  const [pc, phone] = await twoDevices(t);
  await play(phone, 1, 6);
  await settled(phone);
  await pc.reload();
  await isAt(pc, "Level 2, move 0");
});

test("game: a key that is meant for the game doesn't answer the question", async (t) => {
  const [pc, phone] = await twoDevices(t);
  phone.proxy.setOnline(false);
  await play(pc, 1, 6);
  await settled(pc);
  await play(phone, 2);
  await shows(phone, "Saved here only");
  phone.proxy.setOnline(true);
  await catchUp(phone);
  await shows(phone, "Which game goes on?");
  for (let presses = 0; presses < 2; presses++) await phone.keyboard.press("Space");
  await shows(phone, "This one: Level 1, move 4");
  await settled(phone);
  assert.deepEqual(await choices(phone), ["This one: Level 1, move 4", "The other: Level 2, move 0"]);

  await phone.getByText("The other").click();
  await isAt(phone, "Level 2, move 0");
  await settled(phone);
  await pc.reload();
  await settled(pc);
  assert.deepEqual([await pc.locator("#level").textContent(), await choices(pc)], ["Level 2, move 0", []]);
});

test("game: with the question open in one tab, another goes on syncing, and both name the sides alike", async (t) => {
  const [pc, phone] = await twoDevices(t);
  await play(pc, 4);
  await settled(pc);
  await play(phone, 2, 3);
  await shows(phone, "The other: Level 1, move 2");
  const tab = await newTab(t, phone.proxy);
  await play(tab, 5);
  await settled(tab);
  for (const page of [phone, tab]) {
    await shows(page, "This one: Level 1, move 4");
    assert.deepEqual(await choices(page), ["This one: Level 1, move 4", "The other: Level 1, move 2"]);
  }
  await catchUp(pc);
  await shows(pc, "The other: Level 1, move 4");
});

test("game: of moves in two tabs at once, each is on the board or is offered", async (t) => {
  const first = await newDevice(t);
  const tabs = [first, await newTab(t, first.proxy)];
  await play(first, 1);
  await isAt(tabs[1], "move 1");
  const at = Date.now() + 500;
  await Promise.all(tabs.map((page, index) => lantern(page, 2 + index).evaluate(async (button, at) => {
    await new Promise((resolve) => setTimeout(resolve, at - Date.now()));
    button.click();
  }, at)));
  for (const page of tabs) await shows(page, /Level 1, move 3|The other: Level 1, move 2/);
});

test("game: linking a device that has unsent moves asks at once", async (t) => {
  const [pc, phone] = [await newDevice(t), await newDevice(t)];
  await play(pc, 1);
  await settled(pc);
  await typeCode(pc, phone);
  phone.proxy.setOnline(false);
  await play(phone, 2, 3);
  await shows(phone, "Saved here only");
  phone.proxy.setOnline(true);
  await link(phone);
  await shows(phone, "The other");
  assert.deepEqual((await choices(phone)).map((text) => text.split(": ")[1]).sort(), ["Level 1, move 1", "Level 1, move 2"]);
});

test("game: a player who was erased is told so, and can save the game afresh", async (t) => {
  const page = await newDevice(t);
  let token;
  page.proxy.intercept = ({ headers }) => void (token = headers.authorization ?? token);
  await play(page, 1);
  await settled(page);
  await caller(server, { Authorization: token })("DELETE /v1/me");
  await play(page, 2);
  await shows(page, "The server no longer knows this player.");
  await page.getByText("Save this game as a new player").click();
  await settled(page);
  assert.equal((await caller(server, { Authorization: token })("GET /v1/slots")).slots[0].label, "Level 1, move 2");
});

test("game: it starts with no network, and its moves go up later", async (t) => {
  const page = await newDevice(t);
  await page.evaluate(() => navigator.serviceWorker.ready);
  project.isDown = true;
  t.after(() => (project.isDown = false));
  page.proxy.setOnline(false);
  await play(page, 1, 2);
  await isAt(page, "move 2");
  await page.reload();
  await isAt(page, "Level 1, move 2");
  await shows(page, "Saved here only");
  page.proxy.setOnline(true);
  await catchUp(page);
  await settled(page);
});
