// Plays story.json through a binding, against the real server.
//
// A step is [device, verb, arguments, what the reply must hold], and the status must be "ok" unless
// it says otherwise. "offline", "online", "launch", "quit" and "kill" are done here. The other verbs
// go to a player: a small game that does each through its binding's public calls. player.c is the
// model. A binding is a function from a folder to a player: { send(command), quit(), kill() }.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer as createWebServer } from "node:http";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { bearer, caller } from "../browser/support.js";

const story = JSON.parse(readFileSync(new URL("story.json", import.meta.url), "utf8"));

/** The binding whose player reads a command a line, answers with a line of JSON, and quits at "close". */
export function programBinding(program, programArguments = [], options = {}) {
  return (folder) => {
    const child = spawn(program, programArguments, { cwd: folder, stdio: ["pipe", "pipe", "inherit"], ...options });
    const closed = once(child, "close");
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    const write = (command) => child.stdin.write(`${JSON.stringify(command)}\n`);
    return {
      async send(command) {
        write(command);
        for (let line; !(line = await lines.next()).done; ) if (line.value.startsWith("{")) return JSON.parse(line.value);
        throw new Error(`${program} ended at ${command.verb}`);
      },
      async quit() {
        write({ verb: "close" });
        assert.deepEqual(await closed, [0, null]);
      },
      async kill() {
        child.kill("SIGKILL");
        await closed;
      },
    };
  };
}

export const c = programBinding(join(process.cwd(), process.env.C_PLAYER ?? "build/tests/player"));

/** A device's own way to the server, which can be cut. */
async function startLink(server) {
  const sockets = new Set();
  let isOnline = true;
  const listener = createServer((near) => {
    if (!isOnline) return near.destroy();
    const far = connect(Number(new URL(server.url).port), "127.0.0.1");
    for (const [from, to] of [[near, far], [far, near]]) {
      sockets.add(from);
      from.on("error", () => to.destroy()).on("close", () => sockets.delete(from)).pipe(to);
    }
  });
  await once(listener.listen(0, "127.0.0.1").unref(), "listening");
  return {
    url: `http://127.0.0.1:${listener.address().port}`,
    set(online) {
      isOnline = online;
      if (!online) for (const socket of sockets) socket.destroy();
    },
  };
}

/** A stand-in for Steam, which vouches for one ticket. Returns the provider's settings. */
async function startSteam() {
  const listener = createWebServer((request, response) => {
    const isKnown = new URL(request.url, "http://127.0.0.1").searchParams.get("ticket") === "a11ce0";
    const answer = isKnown ? { params: { result: "OK", steamid: "76561197960000001" } } : { error: { errorcode: 101 } };
    response.setHeader("Connection", "close").end(JSON.stringify({ response: answer }));
  });
  await once(listener.listen(0, "127.0.0.1").unref(), "listening");
  return { kind: "steam", app_ids: [480], secret: "0".repeat(32), url: `http://127.0.0.1:${listener.address().port}` };
}

async function perform(device, verb, given) {
  if (verb === "offline" || verb === "online") return device.link.set(verb === "online");
  if (verb === "launch") {
    device.player = await device.binding(device.folder);
    const options = { folder: join(device.folder, "store"), server: device.link.url, device: device.name };
    return device.player.send({ verb: "open", game: device.game, format: 0, ...options, ...given });
  }
  if (verb !== "quit" && verb !== "kill") return device.player.send({ verb, ...given });
  const player = device.player;
  device.player = null;
  await player[verb]();
}

let games = 0;

/** Tells the story as subtests of `t`. `phone` plays that device, and `binding` the others. */
export async function tellStory(t, server, binding, phone = binding) {
  const game = `story-${++games}`;
  const admin = caller(server, bearer(server.adminToken));
  await admin(`PUT /v1/admin/games/${game}`, story.game);
  await admin(`PUT /v1/admin/games/${game}/providers/steam`, await startSteam());
  const root = mkdtempSync(join(tmpdir(), "saveslot-story-"));
  const devices = {};
  t.after(async () => {
    for (const device of Object.values(devices)) {
      await device.player?.kill();
      device.link.set(false);
    }
    rmSync(root, { recursive: true });
  });

  let code;
  for (const [title, steps] of Object.entries(story.chapters)) {
    await t.test(title, { timeout: 180_000 }, async () => {
      for (const [name, verb, given = {}, wanted = {}] of steps) {
        const folder = join(root, name);
        mkdirSync(folder, { recursive: true });
        devices[name] ??= { name, game, folder, link: await startLink(server), binding: name === "phone" ? phone : binding };
        const reply = await perform(devices[name], verb, given.pairing_code ? { pairing_code: code } : given);
        if (!reply) continue;
        code = reply.pairing_code ?? code;
        assert.deepEqual(reply, { ...reply, status: "ok", ...wanted }, `${name}: ${verb}: ${JSON.stringify(reply)}`);
      }
    });
  }
}
