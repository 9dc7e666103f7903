import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { c, programBinding, tellStory } from "../bindings/story.js";
import { bearer, caller, startServer } from "../browser/support.js";
import { buildGame } from "./project.js";

const { folder, runtimes } = buildGame();
const server = await startServer();
const silent = createServer((socket) => socket.on("error", () => {}).unref());
await once(silent.listen(0, "127.0.0.1").unref(), "listening");
after(() => server.stop());

const admin = caller(server, bearer(server.adminToken));
await admin("PUT /v1/admin/games/checks", { stats: { kills: {} }, leaderboards: { top: { stat: "kills" } }, achievements: { ten: { name: "Ten", when: [{ stat: "kills", at_least: 10 }] } } });
await admin("PUT /v1/admin/games/checks/templates/island", "start");

const bindings = {};
for (const [runtime, [program, game]] of Object.entries(runtimes)) {
  bindings[runtime] = programBinding(program, [game, "play"]);
  test(`the calls, on ${runtime}`, async () => {
    const command = [game, "check", mkdtempSync(join(folder, "check-")), server.url, `http://127.0.0.1:${silent.address().port}`];
    assert.equal((await promisify(execFile)(program, command, { timeout: 180_000 })).stdout, "A new game\nchecked\n");
  });
}

test("the story, on .NET 8 and in C", (t) => tellStory(t, server, bindings[".NET 8"], c));
test("the story, on Mono and .NET 8", (t) => tellStory(t, server, bindings.Mono, bindings[".NET 8"]));

test("Unity has a .meta for every file and folder of its package", () => {
  const paths = readdirSync(join(folder, "package"), { recursive: true }).filter((path) => !path.startsWith("Licenses~"));
  assert.ok(paths.includes("Plugins/linux-x86_64/libsaveslot.so"));
  assert.deepEqual(paths.filter((path) => !path.endsWith(".meta") && !paths.includes(`${path}.meta`)), []);
});
