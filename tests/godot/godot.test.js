import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { after, test } from "node:test";
import { c, programBinding, tellStory } from "../bindings/story.js";
import { bearer, caller, startServer } from "../browser/support.js";
import { exportGame, importProject, inEditor, newHome, run } from "./project.js";

await importProject();
const server = await startServer();
const silent = createServer((socket) => socket.on("error", () => {}).unref());
await once(silent.listen(0, "127.0.0.1").unref(), "listening");
after(() => server.stop());

const admin = caller(server, bearer(server.adminToken));
await admin("PUT /v1/admin/games/coins", JSON.parse(readFileSync("client-c/bindings/godot/sample/game.json", "utf8")));
await admin("PUT /v1/admin/games/coins/templates/island", "start");

const { PICTURES } = process.env;
const env = { SERVER: server.url, SILENT_SERVER: `http://127.0.0.1:${silent.address().port}`, PICTURES };
const check = async (command, GODOT_TEST, HOME = newHome()) => assert.match(await run(command, { ...env, GODOT_TEST, HOME }), /^checked$/m);
const binding = ([program, ...command]) => (folder) =>
  programBinding(program, [...command, "--headless"], { env: { HOME: newHome(), GODOT_TEST: "player" } })(folder);

test("the calls", () => check([...inEditor, "--headless"], "checks"));

test("quitting sends a save that has just been made", async () => {
  const home = newHome();
  await check([...inEditor, "--headless"], "quitting", home);
  await check([...inEditor, "--headless"], "quitting", home);
});

test("the sample, in a window", () => {
  mkdirSync(PICTURES, { recursive: true });
  return check(["xvfb-run", "-a", ...inEditor, "--audio-driver", "Dummy"], "tour");
});

test("the story, in Godot and in C", (t) => tellStory(t, server, binding(inEditor), c));

test("an exported game", async (t) => {
  const game = await exportGame();
  await t.test("the calls", () => check([...game, "--headless"], "checks"));
  await tellStory(t, server, c, binding(game));
});
