// A made-up game with something on every screen.
import { randomBytes } from "node:crypto";
import { landscape } from "./picture.js";
import { createGame, manifest } from "./world.js";

export const DOCUMENT = {
  name: "Lantern Depths",
  settings: { music: true },
  stats: { kills: { increment_only: true }, deepest_floor: { total: "max" } },
  achievements: {
    first_light: { name: "First light", description: "Reach floor 2", when: [{ stat: "deepest_floor", at_least: 2 }] },
    slayer: { name: "Slayer", description: "Defeat 5,000 monsters", when: [{ stat: "kills", at_least: 5000 }] },
    secret_exit: { name: "Off the map", hidden: true },
  },
  leaderboards: { slayers: { name: "Weekly slayers", stat: "kills", reset: "weekly" }, depth: { name: "Deepest", stat: "deepest_floor" } },
};

const HANDLES = ["PixelNewt", "sir_lags_a_lot", "GloomBadger", "CritHappens77", "VoidTurnip"];

async function playCampaign(handheld, desktop) {
  const write = (device, n, label, base) => device.save("campaign", { "cover.png": landscape(n), "world.dat": randomBytes(40_000 + n * 9000) },
    { label, base: base?.rev, on_conflict: "keep", build: n < 3 ? "1.4.1" : "1.4.2", playtime: 9000 + n * 5200, format: 3, meta: { gold: n * 310 } });
  const gate = await write(handheld, 1, "The Mossy Gate");
  const bridge = await write(handheld, 2, "Moonlit Bridge, before the boss", gate);
  const dunes = await write(desktop, 4, "Ember Dunes", bridge);
  const marsh = await write(handheld, 5, "Whispering Marsh", bridge);
  await write(desktop, 7, "The Violet Spire", dunes);
  await handheld.call(`PATCH /v1/slots/campaign/versions/${bridge.rev}`, { pinned: true });
  await write(handheld, 9, "Sunken Library", marsh);
}

/** Spreads the saves over past days, and gives the charts a history. */
function age(server, game, player) {
  server.sql(`
    UPDATE versions SET saved_at = saved_at - (6.2 - version) ^ 2 * interval '3 hours'
    WHERE owner_id = '${player.id}' AND slot = 'campaign';
    INSERT INTO surveys
    SELECT '${game.id}', current_date - n, now(), 6 - n / 12, 0, (60 - n) / 4, 500000 - n * 8000, n % 7 / 3, '{}'
    FROM generate_series(1, 60) n;
    INSERT INTO daily_saves SELECT '${game.id}', current_date - n, 0, n * 7 % 11 + 2 FROM generate_series(1, 60) n;`);
}

export async function createDemo(server) {
  const game = await createGame(server, DOCUMENT, "lantern-depths");
  for (const [n, name] of HANDLES.entries()) {
    const other = await game.player({ name });
    const good = n > 0 ? await other.save("campaign", `floor ${n}`, { build: "1.4.1" }) : undefined;
    await other.save("campaign", "", { build: "1.4.3", base: good?.rev });
    await other.call("POST /v1/progress", { stats: [{ name: "kills", add: 311 * n + 40 }, { name: "deepest_floor", max: n + 1 }] });
  }

  const player = await game.player({ name: "MothKnight_9", username: "mothknight", device: "Handheld" });
  const desktop = await player.pair("Desktop");
  await playCampaign(player, desktop);
  await desktop.save("quick", { "cover.png": landscape(3), save: "quick" }, { label: "Quick save", build: "1.4.2", format: 3 });
  const ironman = await player.save("second run", "run", { label: "Archer" });
  await desktop.call(`DELETE /v1/slots/second%20run?base=${ironman.rev}`);
  await player.save("quick", "older", { format: 2 }).catch((refusal) => refusal);
  await player.call("POST /v1/progress", {
    stats: [{ name: "kills", scope: "knight", add: 1840 }, { name: "kills", scope: "archer", add: 212 }, { name: "deepest_floor", max: 14 }],
    journal: [{ name: "bestiary", entry: "cave moth", state: "seen" }],
  });

  await game.admin("POST /templates/tutorial/versions", manifest({ "cover.png": landscape(6), "world.dat": "start" }, { label: "Tutorial island" }));
  await game.admin("PUT /providers/studio", { kind: "oidc", issuer: "http://127.0.0.1:1", audiences: ["lantern-depths"] });
  await game.admin("POST /keys", { name: "shop back end" });
  await game.admin(`PUT /players/${player.id}/stats/gold`, { value: 2500 });
  const rollback = await game.admin("POST /rollbacks", { build: "1.4.3" });
  age(server, game, player);

  const own = `players/${player.id}`;
  const screens = {
    "Overview": "", "Players": "players", "Saves": own, "Slot": `${own}/slots/campaign`, "Progress": `${own}/progress`,
    "Devices": `${own}/devices`, "Account": `${own}/account`, "Player's audit": `${own}/audit`, "Leaderboards": "leaderboards",
    "Templates": "templates", "Template": "templates/tutorial", "Rollbacks": "rollbacks", "Rollback": `rollbacks/${rollback.id}`,
    "Game document": "document", "Sign-in": "providers", "Keys": "keys", "Audit log": "audit",
  };
  return { game, screens };
}
