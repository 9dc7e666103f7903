// What an operator of a large game waits for, and what a rollback costs the other players.
// Markdown goes to stdout, and progress to stderr.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { cpus, loadavg } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs, promisify } from "node:util";
import { DOCUMENT } from "../../browser/console/demo.js";
import { createGame } from "../../browser/console/world.js";
import { startServer } from "../../browser/support.js";
import { percentile, printTable, whole } from "./figures.js";
import { CALLS_PER_SECOND, SAVE_BYTES, underLoad } from "./load.js";
import { everydayPages, measurePages, PAGE_METHOD, rollbackPages } from "./pages.js";

const BAD_BUILD = "1.4.3";
const ACTIVE_PLAYERS = 200;

const { values: options } = parseArgs({
  options: {
    players: { type: "string", default: "1000000" },
    seconds: { type: "string", default: "60" },
    "pages-only": { type: "boolean", default: false },
  },
});
const [players, quietSeconds] = [Number(options.players), Number(options.seconds)];
assert(Number.isInteger(players) && players >= 100, "--players must be a whole number from 100");
assert(quietSeconds > 0, "--seconds, the length of the phases before and after, must be above 0");

const note = (text) => console.error(`${whole(process.uptime())} s: ${text}`);

async function seed(server, game) {
  const model = await game.player();
  const first = await model.save("campaign", randomBytes(200), { build: "1.4.2", format: 3 });
  await model.save("campaign", randomBytes(200), { build: "1.4.2", format: 4, base: first.rev });
  await game.admin("PUT /templates/tutorial", "start");
  const variables = Object.entries({ players, game: game.id, model: model.id, bad_build: BAD_BUILD });
  await promisify(execFile)("psql", [...variables.map(([name, value]) => `--set=${name}=${value}`),
    "--file=tests/bench/operators/seed.sql", ...server.psqlArguments]);
}

/** Players who have every kind of name, in turn. */
function sampler(server) {
  const rows = JSON.parse(server.sql(`SELECT json_agg(p) FROM (
    SELECT id, display_name, username, external_id FROM players
    WHERE num_nulls(display_name, username, external_id) = 0 ORDER BY id LIMIT 5000) p`));
  let next = 0;
  return () => rows[(next += 1009) % rows.length];
}

async function activeTokens(game) {
  const tokens = [];
  while (tokens.length < ACTIVE_PLAYERS) {
    const player = await game.player();
    await player.save("auto", randomBytes(SAVE_BYTES));
    tokens.push(player.token);
  }
  return tokens;
}

async function untilState(game, rollback, state) {
  while (rollback.state !== state) {
    await sleep(1000);
    rollback = await game.admin(`GET /rollbacks/${rollback.id}`);
  }
  return rollback;
}

/** Returns the rollback's id. */
async function measureRollback(server, game) {
  const tokens = await activeTokens(game);
  let rollback;
  const phases = {
    "Warming up": () => sleep(3000),
    "Before": () => sleep(quietSeconds * 1000),
    "Dry run": async () => (rollback = await untilState(game, await game.admin("POST /rollbacks", { build: BAD_BUILD }), "planned")),
    "Applying": async () => (rollback = await untilState(game, await game.admin(`POST /rollbacks/${rollback.id}/apply`), "done")),
    "After": () => sleep(quietSeconds * 1000),
  };
  const rows = [];
  for (const [name, work] of Object.entries(phases)) {
    const { seconds, saves, loads, errors } = await underLoad(server, tokens, work());
    const figures = [saves, loads].flatMap((times) => [0.5, 0.99].map((fraction) => percentile(times, fraction)?.toFixed(1) ?? "-"));
    rows.push([name, whole(seconds), ...figures, errors, loadavg()[0].toFixed(1)]);
    note(rows.at(-1).join(" "));
    if (errors > 0) process.exitCode = 1;
  }

  const expected = Math.floor(players / 10);
  assert.equal(rollback.slots.restored, expected);
  assert.equal(Number(server.sql("SELECT count(*) FROM versions WHERE slot = 'campaign' AND version = 3 AND format = 3")), expected);
  console.log(`## A rollback of ${whole(expected)} slots\n\nMeanwhile ${ACTIVE_PLAYERS} other players make ${CALLS_PER_SECOND} calls a second: half saves of ${SAVE_BYTES / 1024} KiB, half loads.\n`);
  printTable(["", "Seconds", "Save p50 ms", "Save p99 ms", "Load p50 ms", "Load p99 ms", "Errors", "Load average"], rows.slice(1));
  return rollback.id;
}

const server = await startServer();
try {
  const game = await createGame(server, DOCUMENT);
  note(`Seeding ${whole(players)} players`);
  await seed(server, game);
  const [version, size] = server.sql("SELECT split_part(version(), ' ', 2), pg_size_pretty(pg_database_size(current_database()))").split("|");
  console.log(`# Operating a game of ${whole(players)} players\n\n${cpus().length} cores (${cpus()[0].model}), shared by the server, the browser and the load. The private PostgreSQL ${version} holds ${size}.\n`);
  note("Pages");
  console.log(`## Console pages\n\n${PAGE_METHOD}\n`);
  await measurePages(server, game.id, everydayPages(sampler(server)));
  if (!options["pages-only"]) await measurePages(server, game.id, rollbackPages(await measureRollback(server, game)));
} finally {
  await server.stop();
}
