// Handing a save over: out as a zip, and in as a file, a folder or a zip.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { button, confirm, dialog, downloaded, page, sees, test } from "./harness.js";
import { manifest } from "./world.js";

const choose = (picker, files) => dialog().locator(`input[aria-label="${picker}"]`).setInputFiles(files);
const file = (name, content) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });

async function filesOf(player, slot) {
  const version = `/v1/slots/${slot}/versions/head`;
  const { files } = await player.call(`GET ${version}`);
  return Object.fromEntries(await Promise.all(files.map(async ({ path }) => [path, (await player.call(`GET ${version}/files/${encodeURI(path)}`)).text])));
}

async function withFolder(files, body) {
  const folder = mkdtempSync(join(tmpdir(), "saveslot-upload-"));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  await body(folder).finally(() => rmSync(folder, { recursive: true }));
}

export default function () {
  test("a version downloads as one zip, which another player's slot takes", async (game, open) => {
    const [player, other] = await Promise.all([game.player(), game.player()]);
    const files = { "a/data.bin": "one", "b/data.bin": "two", "é/空": "" };
    await player.save("world", files, { attributes: { "a/data.bin": { modified_us: Date.UTC(2020, 5, 15) * 1000 } } });
    await other.save("taken", "kept");
    await open(`players/${player.id}/slots/world`);
    const zip = await downloaded(button("Download version 1"));
    assert.equal(zip.name, "world-v1.zip");
    assert.equal(execFileSync("unzip", ["-p", zip.path, "b/data.bin", "a/data.bin"], { encoding: "utf8" }), "onetwo");
    assert.match(execFileSync("unzip", ["-l", zip.path, "a/data.bin"], { encoding: "utf8" }), /2020/);

    await open(`players/${other.id}`);
    await button("Upload a save").click();
    await choose("Use a zip", file("damaged.zip", readFileSync(zip.path, "latin1").replace("one", "eno")));
    await sees("This zip is damaged", dialog());
    await choose("Use a zip", zip.path);
    await dialog().getByLabel("Name").fill("taken");
    await button("Upload", dialog()).click();
    await sees("A slot of this name exists", dialog());
    await dialog().getByLabel("Name").fill("copy");
    await confirm("Upload");
    assert.deepEqual(await filesOf(other, "copy"), files);
  });

  test("a folder, or a compressed zip of it, replaces a slot's files after a preview", async (game, open) => {
    const player = await game.player();
    await player.save("world", { "maps/one": "same", "hero": "old", "junk": "x" }, { played_at: "2020-01-01T00:00:00Z" });
    await open(`players/${player.id}/slots/world`);
    const files = { "maps/one": "same", "hero": "mended ".repeat(99), "pet": "new" };
    await withFolder({ ...files, "maps/.DS_Store": "x" }, async (folder) => {
      await button("Upload a version").click();
      await choose("Use a folder", folder);
      await sees("1 added, 1 changed, 1 removed, 1 same", dialog());
      writeFileSync(join(folder, "pet"), (files.pet = "newer"));
      await button("Upload", dialog()).click();
      await sees('"pet" has changed on disk', dialog());
      await choose("Use a folder", folder);
      await player.save("world", { hero: "unseen", stray: "x" }, { base: "1", played_at: "2020-01-02T00:00:00Z" });
      await button("Upload", dialog()).click();
      await sees("2 added, 1 changed, 1 removed", dialog());
      await confirm("Upload");
      assert.deepEqual(await filesOf(player, "world"), files);

      await button("Upload a version").click();
      await choose("Use a zip", file("world.zip", execFileSync("zip", ["-qr", "-", folder.split("/").pop()], { cwd: dirname(folder) })));
      await confirm("Upload");
      await sees("Nothing changed", page);

      symlinkSync("hero", join(folder, "link"));
      execFileSync("zip", ["-qy", "linked.zip", "link"], { cwd: folder });
      await button("Upload a version").click();
      await choose("Use a zip", join(folder, "linked.zip"));
      await sees("holds a link", dialog());
      await button("Upload", dialog()).click();
      await sees("Your last choice couldn't be read", dialog());
      await confirm("Cancel");
    });
  });

  test("mended files go back to their paths, and keep their attributes", async (game, open) => {
    const player = await game.player();
    const [name, path] = ["あ".repeat(46), "saves/long~0123456789abcdef"];
    const attributes = { [path]: { name: `saves/${name}` }, "saves/café": { executable: true } };
    await player.save("world", { [path]: "1", "saves/café": "1" }, { attributes });
    await open(`players/${player.id}/slots/world`);
    await withFolder({ [`saves/${name}`]: "2", ["saves/café".normalize("NFD")]: "2" }, async (folder) => {
      await button("Upload a version").click();
      await choose("Use a folder", join(folder, "saves"));
      await confirm("Upload");
    });
    await button("Upload a version").click();
    await choose("Add files", [file("world-v2-café", "3"), file("a", "a"), file("b", "b")]);
    await dialog().getByLabel("Path of a").fill("saves/x");
    // On the way it spells a path of the save, which redraws the list.
    await dialog().getByLabel("Path of b").clear();
    await page.keyboard.type("saves/café2");
    await confirm("Upload");
    assert.deepEqual(await filesOf(player, "world"), { "saves/café": "3", [path]: "2", "saves/x": "a", "saves/café2": "b" });
    const { files } = await player.call("GET /v1/slots/world/versions/head");
    assert.deepEqual([files[0].executable, files[2].name], [true, `saves/${name}`]);
  });

  test("an unchanged file stays linked to its template", async (game, open) => {
    await game.admin("POST /templates/start/versions", manifest({ map: "map", hero: "new" }, { attributes: { map: { shared: true } } }));
    const player = await game.player();
    await player.call("POST /v1/slots/world/versions", { template: "start" });
    await open(`players/${player.id}/slots/world`);
    await button("Upload a version").click();
    await choose("Add files", [file("map", "map"), file("hero", "mended")]);
    await confirm("Upload");
    const { version, files } = await player.call("GET /v1/slots/world/versions/head");
    assert.deepEqual([version, ...files.map(({ shared }) => shared)], [2, undefined, true]);
  });

  test("a proxy's refusal of an upload says what to do, and whether the upload may have happened", async (game, open) => {
    await open("templates");
    await button("New template").click();
    await dialog().getByLabel("Name").fill("start");
    await choose("Add files", file("map", "map"));
    for (const [status, words] of [[413, "refused this as too large"], [504, "may or may not have been made"]]) {
      await page.route("**/versions", (route) => route.fulfill({ status, body: "<html>" }), { times: 1 });
      await button("Publish", dialog()).click();
      await sees(words, dialog());
    }
    await confirm("Publish");
  });

  test("one file replaces a save of one file, but not over a save that the operator hasn't seen", async (game, open) => {
    const player = await game.player();
    const first = await player.save("quick", "corrupt", { format: 3 });
    await open(`players/${player.id}/slots/quick`);
    await button("Upload a version").click();
    await choose("Add files", file("quick-v1-save", "mended"));
    await player.save("quick", "unseen", { base: first.rev, format: 3 });
    await button("Upload", dialog()).click();
    await sees("The slot was changed meanwhile", dialog());
    assert.equal(await player.load("quick"), "unseen");
    await confirm("Upload");
    assert.deepEqual(await filesOf(player, "quick"), { save: "mended" });
  });
}
