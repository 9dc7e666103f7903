// Finding a player's saves, and getting them back.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { button, confirm, dialog, downloaded, page, sees, server, test } from "./harness.js";

const versionRow = (number) => page.getByRole("listitem", { name: `Version ${number}`, exact: true });
const conflictCount = async (player) => (await player.call("GET /v1/slots?deleted=true")).slots[0].conflicts;

export default function () {
  test("a deleted save comes back by keyboard alone", async (game, open) => {
    const player = await game.player({ username: "GloomBadger@example.com" });
    await game.player({ name: "GloomOtter" });
    await player.call(`DELETE /v1/slots/quick?base=${(await player.save("quick", "floor 9")).rev}`);
    await open("");

    await page.keyboard.type("/ gloombadger@\n");
    await sees("deleted just now on Handheld");
    for (let i = 0; i < 10 && await button("Undelete quick").and(page.locator(":focus")).count() === 0; i++) await page.keyboard.press("Tab");
    for (const key of ["Enter", "Tab", "Enter"]) await page.keyboard.press(key);
    await sees("The slot is back", page);
    assert.equal(await player.load("quick"), "floor 9");
  });

  test("search pages through many players, keeps its place on Back, and can be repeated", async (game, open) => {
    await Promise.all(Array.from({ length: 52 }, (_, n) => game.admin("POST /sessions", { external_id: `store:${n}` })));
    await open("players?q=store");
    await button("Show more").click();
    await page.locator("tbody tr").nth(51).waitFor();
    assert.equal(new Set(await page.locator("tbody a").allTextContents()).size, 52);
    await page.locator("tbody a").last().scrollIntoViewIfNeeded();
    const scroll = await page.evaluate(() => scrollY);
    await open("players?q=nobody");
    await sees("No player matches");
    await page.evaluate(() => history.back());
    await page.locator("tbody tr").nth(51).waitFor();
    assert.equal(await page.evaluate(() => scrollY), scroll);

    await open("players?q=nobody");
    await game.player({ name: "Mr Nobody" });
    await page.getByRole("searchbox").press("Enter");
    await page.getByRole("heading", { name: "Mr Nobody" }).waitFor();
  });

  test("a version is pinned and restored, but not over a save that the operator hasn't seen", async (game, open) => {
    const player = await game.player();
    const good = await player.save("quick", "good", { format: 1 });
    const bad = await player.save("quick", "bad", { base: good.rev, format: 2 });
    await open(`players/${player.id}/slots/quick`);
    await versionRow(2).getByText("1 file and details").click();
    await button("Pin version 1").click();
    await button("Unpin version 1").and(page.locator(":focus")).waitFor();
    assert.equal((await player.call("GET /v1/slots/quick/versions/1")).pinned, true);
    assert(await versionRow(2).getByRole("table").isVisible());

    await player.save("quick", "unseen", { base: bad.rev, format: 2 });
    await button("Restore version 1").click();
    await confirm("Restore");
    await sees("Nothing was changed, because something else was saved", page);
    await sees("Current", versionRow(3));
    assert.equal(await player.load("quick"), "unseen");

    await button("Restore version 1").click();
    await confirm("Restore");
    assert.equal(await player.load("quick"), "good");
    assert.equal(await page.getByText("Nothing was changed").count(), 0);
    await button("Restore version 1").click();
    await confirm("Restore");
    await sees("already holds the same as version 1", page);
  });

  test("a conflict is drawn as a branch, and either side can stay", async (game, open) => {
    const player = await game.player();
    const fork = await player.save("quick", "fork");
    await player.save("quick", "here", { base: fork.rev });
    for (const [text, kept, expected] of [["there", 2, "here"], ["elsewhere", 4, "elsewhere"]]) {
      const side = await player.save("quick", text, { base: fork.rev, on_conflict: "keep" });
      await open(`players/${player.id}`);
      await page.getByRole("link", { name: "Compare them" }).click();
      const lane = async (number) => Number(await versionRow(number).locator("circle").getAttribute("cx"));
      assert.equal(await lane(1), await lane(2));
      assert(await lane(side.version) > await lane(2));

      await button(`Keep this one (version ${kept})`).click();
      await confirm("Settle the conflict");
      assert.deepEqual([await player.load("quick"), await conflictCount(player)], [expected, 0]);
    }
  });

  test("a conflict shows play times and files, and isn't called settled while a device adds to it", async (game, open) => {
    const player = await game.player();
    const fork = await player.save("quick", "fork");
    await player.save("quick", { map: "same", hero: "1" }, { base: fork.rev, played_at: new Date(Date.now() + 2.5 * 86_400_000).toISOString() });
    const played_at = new Date(Date.now() - 3.5 * 86_400_000).toISOString();
    const side = await player.save("quick", { map: "same", hero: "2", pet: "x" }, { base: fork.rev, on_conflict: "keep", played_at });
    await open(`players/${player.id}/slots/quick`);
    await sees("played 3 days ago", page.locator(".choices"));
    await sees("played in 2 days", page.locator(".choices"));
    assert.deepEqual(await page.locator(".changes li").allTextContents(), ["hero differs", "pet is only here"]);
    await button("Keep this one (version 2)").click();
    await player.save("quick", "later", { base: side.rev, on_conflict: "keep" });
    await confirm("Settle the conflict");
    await sees("a conflict is still open", page);
  });

  test("a dead run is brought back, and a purged slot offers nothing", async (game, open) => {
    const player = await game.player();
    await player.call(`DELETE /v1/slots/run?base=${(await player.save("run", "floor 9", { permadeath: true })).rev}`);
    await player.call(`DELETE /v1/slots/old?purge=true&base=${(await player.save("old", "x")).rev}`);
    await open(`players/${player.id}`);
    await sees("No longer kept", page.getByRole("row", { name: "old" }));
    await open(`players/${player.id}/slots/run`);
    assert.equal(await button("Pin version 1").count(), 0);
    await button("Bring back run").click();
    await confirm("Bring back");
    assert.equal(await player.load("run"), "floor 9");
  });

  test("a delete can win its conflict", async (game, open) => {
    const player = await game.player();
    const first = await player.save("quick", "first");
    await player.call(`DELETE /v1/slots/quick?base=${first.rev}`);
    await player.save("quick", "offline", { base: first.rev, on_conflict: "keep" });
    await open(`players/${player.id}/slots/quick`);
    await button("Keep this one (version 3)").click();
    assert.doesNotMatch(await dialog().textContent(), /history keeps/);
    await confirm("Cancel");
    await button("Keep this one (version 2)").click();
    await confirm("Settle the conflict");
    assert.equal(await conflictCount(player), 0);
    await assert.rejects(player.load("quick"), { code: "slot_not_found" });
  });

  test("a thinned history shows its gaps", async (game, open) => {
    const player = await game.player();
    await player.call(`PATCH /v1/slots/quick/versions/${(await player.save("quick", "0")).rev}`, { pinned: true });
    for (let n = 1; n < 6; n++) await player.save("quick", `${n}`, { base: `${n}` });
    server.command("maintain");
    await open(`players/${player.id}/slots/quick`);
    await sees("Dotted lines skip versions");
    assert.deepEqual(await page.locator(".timeline .serial").allTextContents(), ["v6", "v5", "v1"]);
  }, { history: { versions: 2 } });

  test("showing older versions leaves the newer ones as they are", async (game, open) => {
    const player = await game.player();
    await player.save("quick", "2", { base: (await player.save("quick", "1")).rev });
    await page.route("**/versions", async (route) => route.fulfill({ json: await player.call("GET /v1/slots/quick/versions?limit=1") }), { times: 1 });
    await open(`players/${player.id}/slots/quick`);
    await versionRow(2).getByText("1 file and details").click();
    await button("Show older versions").click();
    await versionRow(1).locator("circle").waitFor();
    assert(await versionRow(2).getByRole("table").isVisible());
  });

  test("a large file downloads whole", async (game, open) => {
    const player = await game.player();
    const world = Buffer.concat([randomBytes(8 << 20), Buffer.alloc(8 << 20)]);
    await player.save("big", { "maps/world #1.dat": world, "notes": "x" });
    await open(`players/${player.id}/slots/big`);
    await page.getByText("2 files and details").click();
    const file = await downloaded(button("Download maps/world #1.dat"));
    assert.equal(file.name, "big-v1-world #1.dat");
    assert(readFileSync(file.path).equals(world));
  });

  test("the export downloads as a whole zip", async (game, open) => {
    const player = await game.player();
    await player.save("quick", { "world.dat": randomBytes(2 << 20) });
    await open(`players/${player.id}/account`);
    const zip = readFileSync((await downloaded(button("Export"))).path);
    assert(zip.length > 2 << 20 && zip.includes("world.dat") && zip.subarray(-22).includes("PK\x05\x06"));
  });
}
