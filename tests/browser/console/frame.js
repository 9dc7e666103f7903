// Serving, signing in, and what every screen has in common.
import assert from "node:assert/strict";
import { createDemo } from "./demo.js";
import { button, confirm, dialog, hold, newTab, openTab, page, sees, server, site, test } from "./harness.js";
import { settled, visit } from "./page.js";

export default function () {
  test("the console is served under a strict policy", async () => {
    const response = await fetch(`${server.url}/console`);
    assert.equal(response.url, `${server.url}/console/`);
    const policy = response.headers.get("Content-Security-Policy");
    assert.match(policy, /default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
    assert.doesNotMatch(policy, /unsafe|\*|data:/);
    assert.equal((await fetch(`${server.url}/console/absent.js`)).status, 404);
  });

  test("a server key signs in to its own game, until it is revoked", async (game) => {
    const key = await game.admin("POST /keys", { name: "support" });
    const tab = await newTab();
    await tab.goto(`${site}/console/`);
    const submit = async (token) => {
      await tab.getByLabel("Admin token or server key").fill(token);
      await tab.keyboard.press("Enter");
    };
    await submit("ssa_wrong");
    await sees("doesn't know this token", tab);
    await submit(` ${key.token} `);
    await sees("Make the first save", tab);
    await tab.evaluate(() => (location.hash = "#/default/players"));
    await tab.waitForURL(`**/#/${game.id}`);
    await settled(tab);
    assert.deepEqual(await tab.getByLabel("Game", { exact: true }).locator("option").allTextContents(), [game.id]);
    assert.equal(await tab.getByRole("link", { name: "Keys" }).count(), 0);

    await game.admin(`DELETE /keys/${key.id}`);
    await tab.getByRole("link", { name: "Players" }).click();
    await sees("no longer valid", tab);
    await submit(server.adminToken);
    await sees("Newest first", tab);
    await button("Sign out", tab).click();
    await sees("Admin token or server key", tab);
    assert.equal(await tab.evaluate(() => sessionStorage.length), 0);
    await tab.close();
  });

  test("every screen loads, names its controls and fits a phone", async () => {
    const { game, screens } = await createDemo(server);
    const size = page.viewportSize();
    await page.setViewportSize({ width: 360, height: 700 });
    for (const [name, address] of Object.entries(screens)) {
      await visit(page, `${game.id}/${address}`);
      assert.deepEqual(await page.evaluate(() => ({
        failures: document.querySelectorAll("main > [role=alert]").length,
        headings: document.querySelectorAll("h1").length,
        overflows: document.documentElement.scrollWidth > innerWidth,
        unnamed: [...document.querySelectorAll("a, button, input, select, textarea")]
          .filter((each) => !(each.ariaLabel || each.labels?.length || (each.matches("a, button") && each.textContent))).length,
      })), { failures: 0, headings: 1, overflows: false, unnamed: 0 }, name);
    }
    await page.setViewportSize(size);
  });

  test("the theme follows the system until one is chosen", async () => {
    const background = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await background(), light);
    await page.getByLabel("Theme").selectOption("light");
    assert.equal(await background(), light);
  });

  test("a screen shows that it is loading, says why it failed, and can try again", async (game, open) => {
    await open("");
    const held = new Promise((resolve) => page.route("**/templates", resolve, { times: 1 }));
    await page.getByRole("link", { name: "Templates" }).click();
    await page.getByRole("status", { name: "Loading" }).waitFor();
    await (await held).abort();
    await sees("The server can't be reached");
    await button("Try again").click();
    await sees("No templates");

    await open("players/00000000-0000-0000-0000-000000000000");
    await sees("The game has no player with this id");
    await open("nowhere/%zz");
    await sees("no page at this address");
  });

  test("a hung server and a failing proxy get a message, and the console recovers by itself", async (game) => {
    const tab = await newTab();
    await tab.clock.install();
    await openTab(tab, game.id);
    const hung = await hold("**/templates", tab);
    await tab.getByRole("link", { name: "Templates" }).click();
    await hung();
    await tab.clock.fastForward(10_000);
    await sees("The server isn't answering", tab);
    await tab.clock.fastForward(3000);
    await sees("No templates", tab);

    await tab.route("**/admin/games", (route) => route.fulfill({ status: 502, body: "Bad gateway" }), { times: 1 });
    await tab.reload();
    await sees("status 502", tab);
    await tab.clock.fastForward(3000);
    await sees("No templates", tab);
    await tab.close();
  });

  test("a write that gets no answer ends, and says that it may have been made", async (game) => {
    const tab = await newTab();
    await tab.clock.install();
    await openTab(tab, `${game.id}/keys`);
    await tab.getByRole("button", { name: "New server key" }).click();
    await tab.getByLabel("Name").fill("backend");
    const hung = await hold("**/keys", tab);
    await tab.getByRole("button", { name: "Create" }).click();
    await hung();
    await tab.clock.fastForward(60_000);
    await sees("The change may or may not have been made", tab);
    await tab.close();
  });

  test("a finger can hit the buttons, and read an exact time", async (game) => {
    const player = await game.player();
    await player.save("quick", "x");
    const tab = await newTab({ hasTouch: true, isMobile: true, viewport: { width: 360, height: 700 } });
    await openTab(tab, `${game.id}/players/${player.id}/slots/quick`);
    const heights = await tab.locator("button, summary, nav a").evaluateAll((all) => all.map((each) => each.offsetHeight));
    assert(Math.min(...heights) >= 44, String(heights));
    await tab.locator(".timeline time").tap();
    assert.match(await tab.locator(".timeline time").textContent(), /\d{4}.*\d\d:\d\d:\d\d/);
    await tab.close();
  });

  test("a new game never replaces one that exists", async (game) => {
    await button("New game").click();
    await dialog().getByLabel("Id").fill(` ${game.id.toUpperCase()}`);
    await button("Create game").click();
    await sees("already exists", dialog());
    assert.equal((await game.admin("GET ")).name, "Kept");

    await dialog().getByLabel("Id").fill("sequel");
    await dialog().getByLabel("Name").fill("The Sequel");
    await confirm("Create game");
    await sees("The Sequel", page.getByRole("textbox", { name: "Game document" }).locator(".."));
    await page.getByLabel("Game", { exact: true }).selectOption("Kept");
    await page.waitForURL(`**/#/${game.id}`);
    await settled(page);
  }, { name: "Kept" });
}
