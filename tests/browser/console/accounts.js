// A player's progress, devices and account.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { caller } from "../support.js";
import { button, confirm, dialog, hold, page, sees, server, test } from "./harness.js";

const DOCUMENT = {
  achievements: { slayer: { name: "Slayer", when: [{ stat: "kills", at_least: 10 }] }, secret: { name: "Off the map", hidden: true } },
  leaderboards: { rich: { stat: "gold", reset: "weekly" } },
};

export default function () {
  test("64-bit numbers are shown and sent exactly", async (game, open) => {
    const player = await game.player();
    await player.call("POST /v1/progress", '{"stats": [{"name": "gold", "scope": "elf", "set": 9223372036854775807}]}');
    await player.call(`PUT /v1/slots/quick?meta=${encodeURIComponent('{"seed":18446744073709551615}')}`, "x");
    for (const address of ["", "leaderboards", `players/${player.id}/progress`]) {
      await open(address);
      await sees("9,223,372,036,854,775,807");
    }
    await button("Edit gold (elf)").click();
    assert.equal(await dialog().getByLabel("Value").inputValue(), "9223372036854775807");
    await dialog().getByLabel("Value").fill("-9,007,199,254,740,993.000001");
    await confirm("Save");
    assert.match((await player.call("GET /v1/stats")).text, /"elf":-9007199254740993\.000001\b/);

    await open(`players/${player.id}/audit`);
    await sees("was 9223372036854775807");
    await open(`players/${player.id}/slots/quick`);
    await page.getByText("1 file and details").click();
    await sees('"seed": 18446744073709551615');
  }, DOCUMENT);

  test("an achievement is reset only after its stat, and a hidden one can be unlocked", async (game, open) => {
    const player = await game.player();
    await player.call("POST /v1/progress", { stats: [{ name: "kills", add: 12 }], journal: [{ name: "bestiary", entry: "moth", state: "new" }] });
    await open(`players/${player.id}/progress`);
    await button("Reset Slayer").click();
    await button("Reset", dialog()).click();
    await sees('First reset one of: stat "kills"', dialog());
    await confirm("Cancel");
    for (const name of ["Reset kills", "Reset Slayer", "Reset bestiary", "Unlock Off the map"]) {
      await button(name).click();
      await confirm(name.split(" ")[0]);
    }
    const { achievements } = await player.call("GET /v1/achievements");
    assert.deepEqual(achievements.filter((each) => each.unlocked_at).map((each) => each.id), ["secret"]);
    assert.deepEqual([(await player.call("GET /v1/stats")).stats, (await player.call("GET /v1/journals")).journals], [{}, {}]);
  }, DOCUMENT);

  test("a refused write is shown, and a signed-out guest returns with a pairing code", async (game, open) => {
    const player = await game.player();
    await assert.rejects(player.save("quick", "far too long"), { code: "too_large" });
    await open(`players/${player.id}`);
    await sees("A write to slot “quick” from Handheld was refused");
    await player.save("quick", "fits");
    await open(`players/${player.id}/devices`);
    await open(`players/${player.id}`);
    assert.equal(await page.getByText("was refused").count(), 0);
    await open(`players/${player.id}/devices`);
    await sees("too_large");
    await button("Sign out Handheld").click();
    await sees("a guest's only device", dialog());
    await sees("cancels any pairing code", dialog());
    await confirm("Sign out");
    await assert.rejects(player.call("GET /v1/me"), { code: "unauthorized" });

    await open(`players/${player.id}/account`);
    await button("Issue a code").click();
    const pairing_code = await dialog().locator("code").textContent();
    await confirm("Done");
    const session = await caller(server, {})("POST /v1/sessions", { game: game.id, pairing_code, device_key: randomUUID() });
    assert.equal(session.player.id, player.id);
  }, { limits: { file_bytes: 4 } });

  test("a player is renamed, locked, hidden and unlinked", async (game, open) => {
    const player = await game.player({ name: "Rude" });
    server.sql(`INSERT INTO identities VALUES ('${game.id}', 'steam', '7656119', '${player.id}')`);
    await open(`players/${player.id}/account`);
    await button("Edit display name").click();
    await dialog().getByRole("textbox").fill("Polite");
    await dialog().getByRole("checkbox").check();
    await confirm("Save");
    await button("Hide").click();
    await confirm("Hide");
    await sees("7656119");
    await button("Unlink steam").click();
    await confirm("Unlink");
    const { display_name, name_locked, hidden, identities } = await game.admin(`GET /players/${player.id}`);
    assert.deepEqual([display_name, name_locked, hidden, identities], ["Polite", true, true, []]);
    await open("audit");
    await page.getByRole("row", { name: "Unlinked an identity" }).getByRole("link", { name: "Polite" }).waitFor();
  });

  test("a ban and an erasure happen only once confirmed", async (game, open) => {
    const player = await game.player();
    await open(`players/${player.id}/account`);
    await button("Ban").click();
    await page.keyboard.press("Enter");
    await page.locator("dialog").waitFor({ state: "detached" });
    await player.call("GET /v1/slots");
    await button("Ban").click();
    await confirm("Ban");
    await assert.rejects(player.call("GET /v1/slots"), { code: "banned" });
    await button("Lift the ban").click();
    await confirm("Lift the ban");

    await button("Erase").click();
    await page.keyboard.type("yes\n");
    await sees("the start of this player's id", dialog());
    await player.call("GET /v1/me");
    await dialog().getByRole("textbox").fill(player.id.slice(0, 8));
    const held = await hold("**/v1/me");
    await button("Erase for good").click();
    await page.keyboard.press("Escape");
    await sees("can't be cancelled now", dialog());
    assert.equal(await button("Cancel").count(), 0);
    await (await held()).continue();
    await sees("No players yet");
    await assert.rejects(game.admin(`GET /players/${player.id}`), { code: "player_not_found" });
  });
}
