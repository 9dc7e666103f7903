// A game with players, saves and keys, so that generated requests name things that exist.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { chance, hex, pick, times } from "./values.js";

const DOCUMENT = readFileSync("docs/dungeon.json", "utf8");
const PASSWORD = "correct horse battery";
export const CONTENT = "level 3\n".repeat(40);

const sha256 = (text) => createHash("sha256").update(text).digest();
const base64 = (text) => Buffer.from(text).toString("base64");

// Fields that take their values from the same pool.
const POOLS = {
  base: "rev", resolves: "rev", version: "rev", "If-Match": "rev", "If-None-Match": "rev", "If-Range": "rev",
  dictionary: "sha256", "Save-Sha256": "sha256", "Save-Upload": "sha256", "Save-Player": "player", old_password: "password",
  stat: "stats", achievement: "achievements", unlock: "achievements", journal: "journals", template: "templates", confirm: "game",
};

export class World {
  game = `game-${hex(16)}`;

  /** What the server has told us, and what goes with it, by the name of a field or of a path's folder. */
  pools = {
    game: [this.game], slot: [...times(8, () => hex(2)), "many", "quick"], templates: ["new", "island", "cave"], path: ["save", "world/map.dat"],
    rev: ["head", "1"], part: ["f0", "f1"], sha256: [sha256(CONTENT).toString("hex")], build: ["1.4.3"], scope: ["wizard", "5"],
    stats: ["kills", "loot", "time_to_level"], achievements: ["secret_exit", "speedy", "slayer"], journals: ["bestiary"],
    leaderboards: ["slayers", "weekly", "fastest"], period: ["current", "previous"], sessions: ["current"],
    username: ["someone", "another"], password: [PASSWORD], q: ["some"], console: ["main.js"],
    limit: [1, 1, 2, 1000], Range: ["bytes=3-9", "bytes=-5", "bytes=9999-"], "Accept-Encoding": ["zstd", "dcz, zstd"],
    "Available-Dictionary": [`:${base64(sha256(CONTENT))}:`], "Idempotency-Key": ["once", "deck/1", "deck/2"],
    "Upload-Metadata": [`sha256 ${base64(sha256(CONTENT).toString("hex"))}`, `encoding ${base64("zstd")}`],
    "Upload-Length": [0, CONTENT.length], "Upload-Offset": [0],
  };

  /** A value for the field, or undefined. The latest are the likeliest to be current. */
  known = (name, type = "string") => {
    const pool = name === "name" ? pick(["stats", "stats", "journals", ""]) : (POOLS[name] ?? name);
    const values = this.pools[pool]?.filter((value) => typeof value === type);
    return values && pick(chance(0.5) ? values.slice(-2) : values);
  };

  learn(path, { status, headers, text }) {
    const reply = status < 300 && headers["content-type"] === "application/json" && text ? JSON.parse(text) : {};
    const note = (name, ...values) => (this.pools[name] ??= []).push(...values.filter(Boolean).map(String));
    if (reply.rev) note("rev", reply.rev, "head");
    note(`cursor ${path}`, reply.next_cursor);
    note("pairing_code", reply.pairing_code);
    note("uploads", status === 201 && headers.location?.split("/").pop());
    note("sessions", reply.player?.id === this.player && reply.session_id);
    if (status === 201) note(path.split("/").pop(), reply.id);
  }

  /** `send` makes a request of {method, target, headers, body}. */
  static async create(send, adminToken) {
    const world = new World();
    const call = async (token, method, target, body, more) => {
      const text = typeof body === "object" ? JSON.stringify(body) : body;
      const reply = await send({ method, target, body: text, headers: { Authorization: `Bearer ${token}`, ...more } });
      if (reply.status >= 300) throw new Error(`${method} ${target}: ${reply.text}`);
      world.learn(target, reply);
      return JSON.parse(reply.text || "{}");
    };
    const game = `/v1/admin/games/${world.game}`;
    await call(adminToken, "PUT", game, DOCUMENT);
    await call(adminToken, "PUT", `${game}/templates/island`, CONTENT);
    await call(adminToken, "PUT", `${game}/templates/cave`, "level 0");
    const shared = { path: "world/map.dat", sha256: world.pools.sha256[0], shared: true };
    await call(adminToken, "POST", `${game}/templates/island/versions`, { base: 1, files: [shared] });
    const serverKey = (await call(adminToken, "POST", `${game}/keys`, { name: "back end" })).token;
    await call(adminToken, "POST", `${game}/keys`, { name: "spare" });
    await call(adminToken, "POST", "/v1/admin/keys", { name: world.game });

    world.pools.device_key = [hex(32), hex(32), hex(32)];
    const [own, guests] = world.pools.device_key.map((key) => ({ game: world.game, device_key: key }));
    const account = await call("", "POST", "/v1/players", { ...own, username: "someone", password: PASSWORD });
    const guest = await call("", "POST", "/v1/sessions", guests);
    for (const { token } of [guest, account]) {
      await call(token, "POST", "/v1/progress", { stats: [{ name: "kills", add: 7 }] });
      await call(token, "PUT", "/v1/slots/quick", "level 1");
    }
    const { token, player, recovery_codes } = account;
    await call(token, "POST", "/v1/slots/many/versions", { template: "island" });
    await call(token, "PUT", "/v1/slots/quick?on_conflict=keep", "level 2");
    for (const slot of ["many", "quick"]) {
      await call(token, "PUT", `/v1/slots/${slot}?playthrough=dead&permadeath=true&on_conflict=keep`, "floor 9");
      await call(token, "DELETE", `/v1/slots/${slot}?ends=dead`);
    }
    await call(token, "PUT", "/v1/slots/quick?base=1&build=1.4.3", CONTENT);
    await call(token, "POST", "/v1/uploads", "", { "Tus-Resumable": "1.0.0", "Upload-Length": CONTENT.length });
    await call(token, "POST", "/v1/pairing-codes");
    await call(adminToken, "POST", `${game}/rollbacks`, { build: "1.4.3" });
    Object.assign(world.pools, { player: [player.id], recovery_code: recovery_codes });
    return Object.assign(world, { token, adminToken, serverKey, player: player.id });
  }
}
