// The LÖVE example, in a real window, against the real server.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { appendFileSync, cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { startServer } from "../browser/support.js";

const EXAMPLE = "client-c/examples/love";

test("the whole binding is under 150 lines", () => {
  assert.ok(readFileSync(`${EXAMPLE}/saveslot.lua`, "utf8").split("\n").length < 150);
});

test("steps taken offline reach the server at the next launch", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "saveslot-love-"));
  t.after(() => rmSync(folder, { recursive: true }));
  cpSync(EXAMPLE, `${folder}/game`, { recursive: true });
  appendFileSync(`${folder}/game/main.lua`, `do\n${readFileSync("tests/love/play.lua")}\nend`);
  const play = async (url, PRESSES, UNTIL) => {
    const env = { ...process.env, HOME: folder, SPARE_FOLDER: `${folder}/spare`, PRESSES, UNTIL };
    const command = ["-a", "love", `${folder}/game`, url, `${folder}/store`];
    return (await promisify(execFile)("xvfb-run", command, { env, timeout: 120_000 })).stdout.trim();
  };

  const stopped = await startServer();
  await stopped.stop();
  assert.equal(await play(stopped.url, "3", "Saved here."), "Steps: 3");

  const server = await startServer();
  t.after(() => server.stop());
  assert.equal(await play(server.url, "2", "Saved on the server."), "Steps: 5");
  assert.equal(server.sql("SELECT label FROM versions ORDER BY version DESC LIMIT 1"), "5 steps");
});
