// What players write stays text, and what they upload stays a picture or a download.
import assert from "node:assert/strict";
import { button, confirm, dialog, page, sees, test } from "./harness.js";
import { settled } from "./page.js";
import { landscape, png } from "./picture.js";

const TEXT = `"><img src=x onerror=alert(1)> %2F?a=#&amp;`;
const SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="alert(1)"/>';

export default function () {
  test("markup in any name is shown as text, and its links still work", async (game, open) => {
    const player = await game.player({ name: TEXT, username: TEXT, device: TEXT });
    const first = await player.save(TEXT, { [TEXT]: "x" }, { label: TEXT, meta: { [TEXT]: TEXT } });
    await player.save(TEXT, "y", { base: first.rev, build: TEXT, label: "W".repeat(500) });
    await assert.rejects(player.save(TEXT, "z"), { code: "slot_exists" });
    await player.call("POST /v1/progress", { stats: [{ name: TEXT, scope: TEXT, add: 1 }, { name: "__proto__", add: 1 }], journal: [{ name: TEXT, entry: TEXT, state: "new" }] });
    await player.call("PATCH /v1/settings", { [TEXT]: TEXT });
    await game.admin(`PUT /players/${player.id}/stats/${encodeURIComponent(TEXT)}?scope=${encodeURIComponent(TEXT)}`, { value: 2 });
    const rollback = await game.admin("POST /rollbacks", { build: TEXT });

    const staysText = async (where) => {
      await sees(TEXT);
      assert.equal(await page.locator("main img, dialog img, [onerror]").count(), 0, where);
      assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), where);
    };
    const own = `players/${player.id}`;
    for (const address of ["", "players", "leaderboards", "audit", `rollbacks/${rollback.id}`, `${own}/devices`, `${own}/progress`, `players?q=${encodeURIComponent(TEXT)}`]) {
      await open(address);
      await staysText(address);
    }
    await page.getByRole("region", { name: "Slots" }).getByRole("link", { name: TEXT }).click();
    await page.getByText("1 file and details").last().click();
    await button("Restore version 1").click();
    await sees(TEXT, dialog());
    await staysText("the slot");
    await confirm("Restore");
    assert.equal(await player.load(TEXT), "x");
  }, { leaderboards: { odd: { stat: TEXT } } });

  test("only a bitmap of modest size becomes a cover", async (game, open) => {
    const player = await game.player();
    const slots = {
      "picture": { "a.png": png(3, 3, [[0, 0, 0]]), "shots/Cover.PNG": landscape(1) },
      "script": { "cover.svg": SVG },
      "disguised": { "cover.png": SVG },
      "huge": { "cover.png": png(5000, 4000, [[0, 0, 0]]) },
    };
    for (const [slot, files] of Object.entries(slots)) await player.save(slot, files);
    await open(`players/${player.id}`);
    await page.getByRole("row", { name: "picture" }).getByRole("img").waitFor();
    await settled(page);
    assert.deepEqual(await page.locator("main img").evaluateAll((images) => images.map((image) => image.naturalWidth)), [240]);
  });
}
