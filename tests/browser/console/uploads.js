// Handing a save over: out as a zip, and in as a file, a folder or a zip.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { button, confirm, dialog, downloaded, page, sees, test } from "./harness.js";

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
    await player.save("world", files);
    await open(`players/${player.id}/slots/world`);
    const zip = await downloaded(button("Download version 1"));
    assert.equal(zip.name, "world-v1.zip");
    assert.equal(execFileSync("unzip", ["-p", zip.path, "b/data.bin", "a/data.bin"], { encoding: "utf8" }), "onetwo");

    await open(`players/${other.id}`);
    await button("Upload a save").click();
    await dialog().getByLabel("Name").fill("copy");
    await choose("Use a zip", file("damaged.zip", readFileSync(zip.path, "latin1").replace("one", "eno")));
    await sees("This zip is damaged", dialog());
    await choose("Use a zip", zip.path);
    await confirm("Upload");
    assert.deepEqual(await filesOf(other, "copy"), files);
  });

  test("a folder, or a compressed zip of it, replaces a slot's files after a preview", async (game, open) => {
    const player = await game.player();
    await player.save("world", { "maps/one": "same", "hero": "old", "junk": "x" });
    await open(`players/${player.id}/slots/world`);
    const files = { "maps/one": "same", "hero": "mended ".repeat(99), "pet": "new" };
    await withFolder(files, async (folder) => {
      await button("Upload a version").click();
      await choose("Use a folder", folder);
      await sees("1 added, 1 changed, 1 removed, 1 same", dialog());
      writeFileSync(join(folder, "pet"), (files.pet = "newer"));
      await button("Upload", dialog()).click();
      await sees('"pet" has changed on disk', dialog());
      await choose("Use a folder", folder);
      await confirm("Upload");
      assert.deepEqual(await filesOf(player, "world"), files);

      await button("Upload a version").click();
      await choose("Use a zip", file("world.zip", execFileSync("zip", ["-qr", "-", folder.split("/").pop()], { cwd: dirname(folder) })));
      await confirm("Upload");
      await sees("Nothing changed", page);
    });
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
