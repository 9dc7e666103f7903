// Starts the console, and shows the screen that the address names: #/GAME/players/ID and so on.
import { get, getAll, isOutage, nullIf, Problem, token } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { currentAddress, failure, link, match, show } from "./lib/router.js";
import { applyTheme, markPlace, shell } from "./parts/shell.js";
import { toasts } from "./parts/toast.js";
import { account } from "./screens/account.js";
import { audit, playerAudit } from "./screens/audit.js";
import { devices } from "./screens/devices.js";
import { gameDocument } from "./screens/document.js";
import { keys } from "./screens/keys.js";
import { leaderboards } from "./screens/leaderboards.js";
import { overview } from "./screens/overview.js";
import { players } from "./screens/players.js";
import { progress } from "./screens/progress.js";
import { providers } from "./screens/providers.js";
import { rollback } from "./screens/rollback.js";
import { rollbacks } from "./screens/rollbacks.js";
import { saves } from "./screens/saves.js";
import { signIn } from "./screens/sign-in.js";
import { slot } from "./screens/slot.js";
import { template } from "./screens/template.js";
import { templates } from "./screens/templates.js";

const GAME_KEY = "saveslot.game";

/** @type {Record<string, import("./lib/router.js").Screen>} */
const SCREENS = {
  "": overview,
  "players": players,
  "players/:player": saves,
  "players/:player/slots/:slot": slot,
  "players/:player/progress": progress,
  "players/:player/devices": devices,
  "players/:player/account": account,
  "players/:player/audit": playerAudit,
  "leaderboards": leaderboards,
  "leaderboards/:board": leaderboards,
  "templates": templates,
  "templates/:template": template,
  "rollbacks": rollbacks,
  "rollbacks/:rollback": rollback,
  "document": gameDocument,
  "providers": providers,
  "keys": keys,
  "audit": audit,
};

/** @type {{ games: Game[], isAdmin: boolean, game?: string } | null} */
let operator = null;

/** @returns {Promise<Game[]>} */
const listGames = async () => (await getAll("games", "/v1/admin/games")).filter((game) => !game.deleting);

/** Learns what the token may reach. Only an admin token may list keys. */
async function identify() {
  const [games, adminKeys] = await Promise.all([listGames(), get("/v1/admin/keys").catch(nullIf("forbidden"))]);
  operator = { games, isAdmin: adminKeys !== null };
  await route();
}

/** @param {string} [reason] */
function askForToken(reason) {
  operator = null;
  fill(document.body, signIn(identify, reason)).querySelector("input")?.focus();
}

/** @param {Game[]} games */
function usualGame(games) {
  const last = games.find(({ id }) => id === localStorage.getItem(GAME_KEY));
  return (last ?? games.find(({ id }) => id !== "default") ?? games[0])?.id ?? "default";
}

async function route() {
  const me = operator;
  if (!me) return;
  const { segments: [game, ...rest], query } = currentAddress();
  if (!game) {
    // A game may just have been deleted.
    if (me.game) me.games = await listGames().catch(() => me.games);
    return location.replace(link(usualGame(me.games)));
  }
  if (!me.isAdmin && game !== usualGame(me.games)) return location.replace(link(usualGame(me.games)));

  if (game !== me.game) {
    // Games may have been added or renamed. The screen itself says so if the server is down.
    if (me.game) me.games = await listGames().catch(() => me.games);
    if (me !== operator || game !== currentAddress().segments[0]) return;
    me.game = game;
    localStorage.setItem(GAME_KEY, game);
    fill(document.body, shell(me.games, game, me.isAdmin), toasts);
  }
  markPlace(rest[0] ?? "", query.get("q") ?? "");
  await show(async (signal) => {
    for (const [pattern, screen] of Object.entries(SCREENS)) {
      const names = match(pattern, rest);
      if (names) return screen({ game, names, query, isAdmin: me.isAdmin, signal });
    }
    throw new Problem(404, { detail: "The console has no page at this address." });
  });
}

addEventListener("hashchange", route);
addEventListener("unauthorized", () => {
  token.forget();
  if (operator) askForToken("The token is no longer valid. Sign in again.");
});

/** An outage says nothing about the token, so it leads to no sign-in form. */
function resume() {
  return identify().catch((error) => {
    if (isOutage(error)) fill(document.body, h("main", "sign-in", failure(error, resume)));
    else askForToken(error.message);
  });
}

applyTheme();
if (token.get()) resume();
else askForToken();
