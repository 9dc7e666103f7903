// Plays the browser game, which is served from another origin than the server's.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, before, test } from "node:test";
import { bearer, caller, launchBrowser, startServer } from "./support.js";

const FILES = { "/": ["index.html", "text/html"], "/game.js": ["game.js", "text/javascript"] };
let server, browser, site;

before(async () => {
  site = createServer((request, response) => {
    const [file, type] = FILES[request.url.split("?")[0]];
    response.setHeader("Content-Type", type).end(readFileSync(`client-c/examples/browser/${file}`));
  }).listen(0, "127.0.0.1");
  [server, browser] = await Promise.all([startServer(), launchBrowser(), once(site, "listening")]);
});

after(async () => {
  site.close();
  await browser.close();
  await server.stop();
});

const shows = (page, text) => page.getByText(text).first().waitFor();
const settled = (page) => shows(page, "Saved on the server");
const stored = (page) => page.evaluate(() => JSON.parse(Object.values(localStorage)[0]));
const api = async (page) => caller(server, bearer((await stored(page)).token));

async function newDevice() {
  const page = await (await browser.newContext()).newPage();
  page.on("pageerror", (error) => assert.fail(error));
  await page.goto(`http://localhost:${site.address().port}/?server=${server.url}`);
  await settled(page);
  return page;
}

async function play(page, ...lanterns) {
  for (const number of lanterns) await page.getByLabel(`Lantern ${number}`, { exact: true }).click();
}

async function link(first, second) {
  for (const page of [first, second]) await page.getByText("Play on another device").click();
  await first.getByText("Show a code").click();
  await second.getByLabel("Code").fill(await first.locator("#code:not(:empty)").textContent());
  await second.getByRole("button", { name: "Link" }).click();
}

async function twoDevices() {
  const [pc, phone] = [await newDevice(), await newDevice()];
  await play(pc, 1);
  await settled(pc);
  await link(pc, phone);
  await shows(phone, "Level 1, move 1");
  return [pc, phone];
}

const cutOff = (page) => page.route(`${server.url}/**`, (route) => route.abort());

async function reconnect(page) {
  await shows(page, "Saved here only");
  await page.unrouteAll();
  await page.reload();
}

test("game: a level is won, saved, and continued on a second device", async () => {
  const [pc, phone] = await twoDevices();
  await play(phone, 1, 6);
  await settled(phone);
  await pc.reload();
  await shows(pc, "Level 2, move 0");
  assert.equal((await (await api(pc))("GET /v1/slots")).slots[0].label, "Level 2, move 0");
});

test("game: moves made offline outlive the page, and go up later", async () => {
  const page = await newDevice();
  await cutOff(page);
  await play(page, 1, 2, 3);
  await reconnect(page);
  await settled(page);
  assert.equal((await (await api(page))("GET /v1/slots/lanterns/versions/head")).label, "Level 1, move 3");
});

test("game: a lost reply and an expired token make no conflict and no new player", async () => {
  const page = await newDevice();
  const { id } = await (await api(page))("GET /v1/me");
  await page.route(`${server.url}/**`, (route) => route.fetch().then(() => route.abort()));
  await play(page, 1);
  await shows(page, "Saved here only");
  await play(page, 2);
  await shows(page, "Saved here only");
  await page.evaluate(() => {
    const [[name, text]] = Object.entries(localStorage);
    localStorage.setItem(name, JSON.stringify({ ...JSON.parse(text), token: "expired" }));
  });
  await reconnect(page);
  await settled(page);
  const call = await api(page);
  const [slot] = (await call("GET /v1/slots")).slots;
  assert.deepEqual([slot.version, slot.conflicts, (await call("GET /v1/me")).id], [2, 0, id]);
});

for (const [choice, result] of [["Here", "Level 1, move 3"], ["Elsewhere", "Level 1, move 2"]]) {
  test(`game: the player settles a conflict for "${choice}"`, async () => {
    const [pc, phone] = await twoDevices();
    await cutOff(phone);
    await play(phone, 2, 3);
    await play(pc, 4);
    await settled(pc);
    await reconnect(phone);
    await phone.getByRole("button", { name: `${choice}: ${result}` }).click();
    await settled(phone);
    await pc.reload();
    await settled(pc);
    assert.deepEqual((await stored(pc)).game, (await stored(phone)).game);
    assert.equal(await pc.locator("#level").textContent(), result);
    assert.equal((await (await api(pc))("GET /v1/slots")).slots[0].conflicts, 0);
  });
}

test("game: linking two devices that both have a game offers both", async () => {
  const [pc, phone] = [await newDevice(), await newDevice()];
  await play(pc, 1);
  await play(phone, 2, 3);
  await Promise.all([settled(pc), settled(phone)]);
  await link(pc, phone);
  await shows(phone, "Elsewhere: Level 1, move 1");
  await phone.getByText("Here: Level 1, move 2").click();
  await settled(phone);
  assert.equal((await (await api(pc))("GET /v1/slots")).slots[0].conflicts, 0);
});

test("game: a proxy's 404 is not taken for an empty slot", async () => {
  const page = await newDevice();
  await play(page, 1);
  await settled(page);
  await page.route(`${server.url}/**`, (route) => route.fulfill({ status: 404, json: {} }));
  await page.reload();
  await shows(page, "Saved here only");
  await shows(page, "Level 1, move 1");
});
