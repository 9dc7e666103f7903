// The screens about a whole game.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { bearer, caller } from "../support.js";
import { button, confirm, dialog, hold, page, sees, server, site, test } from "./harness.js";
import { settled } from "./page.js";

const editor = () => page.getByRole("textbox", { name: "Game document" });

export default function () {
  test("a chart reads out each day by keyboard", async (game, open) => {
    await (await game.player()).save("quick", "x");
    // Today's first survey may come at any moment, and replaces yesterday's.
    server.sql(`INSERT INTO surveys SELECT '${game.id}', current_date - ago, now(), 0, 0, 0, 3145728, 0, '{}' FROM generate_series(1, 2) ago`);
    await open("");
    const chart = page.getByRole("slider", { name: "Storage" });
    await chart.press("ArrowLeft");
    await chart.press("ArrowLeft");
    assert.match(await chart.getAttribute("aria-valuetext"), /: 3 MiB$/);
    assert.match(await page.getByRole("slider", { name: "New saves" }).getAttribute("aria-valuetext"), /: 1$/);
  });

  test("a fault in the document is shown at its place, and a sound one is stored as typed", async (game, open) => {
    await open("document");
    const faults = [
      ['{\n  "name": "🐉" "strict"\n}', /Line 2 .*not valid JSON/, '"strict"'],
      ['{\n  "name": "min",\n  "stats": {"a/b": {\n    "min": "low"}}\n}', /Line 4 .*must be a JSON number/, '"min": "low"'],
      ['{\n\n  "limts": {}\n}', /Line 3 .*not a known key/, '"limts"'],
    ];
    for (const [text, message, atCaret] of faults) {
      await editor().fill(text);
      await editor().press("Control+s");
      await sees(message);
      assert(text.startsWith(atCaret, await editor().evaluate((area) => area.selectionStart)), text);
    }

    const sound = '{"stats": {"gold":   {"max": 9223372036854775807}}}';
    await editor().fill(sound);
    await open("keys");
    await open("document");
    await game.admin("PUT ", { name: "From a colleague" });
    await button("Save").click();
    await sees("Someone changed the document", dialog());
    await confirm("Save anyway");
    await sees("The document is saved", page);
    assert.equal((await game.admin("GET ")).text, sound);
  });

  test("typing during a save stays, and a save outlasts leaving the screen", async (game, open) => {
    await open("document");
    await editor().fill('{"name": "One"}');
    let held = await hold(`**/games/${game.id}`);
    await editor().press("Control+s");
    await page.keyboard.type("  ");
    await (await held()).continue();
    await sees("The document is saved", page);
    await page.keyboard.type(" ");
    assert.equal(await editor().inputValue(), '{"name": "One"}   ');
    await sees("Unsaved");

    await editor().fill('{"name": "Two"}');
    held = await hold(`**/games/${game.id}`);
    await button("Save").click();
    const route = await held();
    await open("keys");
    await route.continue();
    await page.getByRole("option", { name: "Two" }).waitFor({ state: "attached" });
    assert.equal((await game.admin("GET ")).name, "Two");
  });

  test("an empty game's commands make its first save, and it says that nothing leaves the machine", async (game, open) => {
    await open("");
    await sees("sends no copy of the saves off this machine");
    const commands = await page.getByRole("region", { name: "Make the first save" }).locator("code").allTextContents();
    execSync(commands.join("\n").replaceAll(site, server.url), { stdio: "ignore" });
    assert.equal((await game.admin("GET /overview")).saves, 1);
    await game.admin("PUT ", `{${await page.getByRole("region", { name: "Define the first stat" }).locator("code").textContent()}}`);
  });

  test("a board is described whatever its document's letter case, and names players who have only a username", async (game, open) => {
    await (await game.player({ username: "speedy" })).call("POST /v1/progress", { stats: [{ name: "lap", min: 61 }] });
    await open("leaderboards");
    await sees("lowest first");
    await page.getByRole("link", { name: "speedy" }).waitFor();
    for (let i = 0; i < 2; i++) await open((await page.getByRole("link", { name: "Earlier" }).getAttribute("href")).split(`${game.id}/`)[1]);
    await page.getByRole("link", { name: "Earlier" }).waitFor();
  }, { leaderboards: { laps: { stat: "lap", order: "ASC", reset: "Weekly" } } });

  test("a provider is added, edited and removed, and a game is deleted", async (game, open) => {
    // Nobody signs in, so the server never calls this address.
    const url = "http://127.0.0.1:1/steam";
    await open("providers");
    await button("New provider").click();
    await dialog().getByLabel("App ids").fill("480, 481");
    assert.equal(await dialog().getByLabel("Publisher key").getAttribute("autocomplete"), "new-password");
    await dialog().getByLabel("Publisher key").fill("0123456789ABCDEF0123456789ABCDEF");
    await confirm("Save");
    await game.admin("PUT /providers/steam", { kind: "steam", app_ids: (await game.admin("GET /providers")).providers[0].app_ids, url, secret: "0".repeat(32) });
    await page.getByRole("link", { name: "Sign-in" }).click();
    await settled(page);
    await button("Edit steam").click();
    assert.equal(await dialog().getByLabel("App ids").inputValue(), "480, 481");
    await dialog().getByLabel("App ids").fill("7");
    await confirm("Save");
    const [steam] = (await game.admin("GET /providers")).providers;
    assert.deepEqual([steam.app_ids, steam.url, steam.has_secret], [[7], url, true]);
    await button("Remove steam").click();
    await confirm("Remove");
    await sees("No providers");

    await open("document");
    await button("Delete the game").click();
    await dialog().getByRole("textbox").fill(game.id);
    await confirm("Delete for good");
    await page.locator(`option[value="${game.id}"]`).waitFor({ state: "detached" });
    await assert.rejects(game.admin("GET "), { code: "game_not_found" });
  });

  test("a template is published, updated and deleted", async (game, open) => {
    const add = (...names) => dialog().locator("[type=file]").first()
      .setInputFiles(names.map((name) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(`${name} bytes`) })));
    await open("templates");
    await button("New template").click();
    await dialog().getByLabel("Name").fill("start");
    await add("map", "hero");
    await dialog().getByLabel("Shared map").check();
    await confirm("Publish");

    await page.getByRole("link", { name: "start" }).click();
    await button("New version").click();
    await button("Remove hero").click();
    await add("quests.new");
    await dialog().getByLabel("Path of quests.new").fill("quests");
    await confirm("Publish");
    const { files } = await game.admin("GET /templates/start/versions/2");
    assert.deepEqual(files.map(({ path, shared }) => [path, shared]), [["map", true], ["quests", undefined]]);
    assert.equal((await game.admin("GET /templates/start/versions/2/files/map")).text, "map bytes");

    await button("Delete").click();
    await confirm("Delete");
    await sees("No templates");
  });

  test("a rollback changes nothing until it is applied, and shows its progress", async (game, open) => {
    const player = await game.player({ username: "speedy" });
    await player.save("quick", "bad", { build: "2.0", base: (await player.save("quick", "good", { build: "1.9" })).rev });
    await player.save("new", "bad", { build: "2.0" });
    await open("rollbacks");
    await page.getByLabel("Bad build").fill("2.0 ");
    await button("Start a dry run").click();
    await sees("Applying this restores 1 slot");
    await page.getByRole("link", { name: "No earlier version 1" }).waitFor();
    await page.getByRole("link", { name: "speedy" }).waitFor();
    assert.equal(await player.load("quick"), "bad");

    await button("Apply").click();
    // A rollback this small ends within the call, so the first poll is answered as if it were still
    // running. The second poll fails.
    await page.route(/rollbacks\/\d+$/, (route) => route.abort(), { times: 1 });
    await page.route(/rollbacks\/\d+$/, async (route) => {
      const done = await (await route.fetch()).json();
      await route.fulfill({ json: { ...done, state: "applying", slots: { ...done.slots, planned: 1, restored: 0 } } });
    }, { times: 1 });
    await button("Restore 1 slot").click();
    await sees("0 of 1 slots handled");
    await sees("The page keeps trying");
    assert.match(await page.locator("h1").textContent(), /^Rollback/);
    await sees("Restored 1 slot");
    assert.equal(await player.load("quick"), "good");
  });

  test("a rollback is stopped part of the way, and resumed", async (game, open) => {
    const player = await game.player();
    const slots = Array.from({ length: 40 }, (_, i) => `slot-${i}`);
    for (const slot of slots) await player.save(slot, "bad", { build: "2.0", base: (await player.save(slot, "good")).rev });
    const countGood = async () => (await Promise.all(slots.map(player.load))).filter((text) => text === "good").length;
    const { id } = await game.admin("POST /rollbacks", { build: "2.0" });
    // However fast the machine, the work must outlast the click on Stop.
    server.sql(`CREATE FUNCTION public.slow_down() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.1); RETURN NULL; END';
      CREATE TRIGGER slow_down AFTER UPDATE ON rollback_slots FOR EACH ROW EXECUTE FUNCTION public.slow_down()`);
    await open(`rollbacks/${id}`);
    await button("Apply").click();
    await confirm("Restore 40 slots");
    await button("Stop").click();
    await button("Resume").waitFor();

    server.sql("DROP TRIGGER slow_down ON rollback_slots");
    server.command("maintain");
    const left = slots.length - await countGood();
    assert(left > 1 && left < slots.length, `${left} are left`);
    await sees(`Stopped with ${left} slots still to restore`);
    await button("Resume").click();
    await confirm(`Restore ${left} slots`);
    await sees("Restored 40 slots");
    assert.equal(await countGood(), slots.length);
  });

  test("a key is shown once, works until revoked, and is in the audit log", async (game, open) => {
    await open("keys");
    await button("New server key").click();
    await page.keyboard.type("shop\n");
    // The second half of a double click on Create lands here.
    await button("Done").dispatchEvent("click", { detail: 2 });
    const shop = caller(server, bearer(await dialog().locator("code").textContent()));
    await confirm("Done");
    await shop(`GET /v1/admin/games/${game.id}`);
    await button("Revoke shop").click();
    await confirm("Revoke");
    await assert.rejects(shop(`GET /v1/admin/games/${game.id}`), { code: "unauthorized" });
    await open("audit");
    assert.deepEqual(await page.locator("tbody strong").allTextContents(), ["Revoked a key", "Created a key", "Saved the game document"]);
  });
}
