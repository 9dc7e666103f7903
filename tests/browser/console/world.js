// Games and players, made through the API as a game would make them.
import { randomUUID } from "node:crypto";
import { bearer, caller } from "../support.js";

async function deviceOf(server, path, body) {
  const { token, player } = await caller(server, {})(`POST ${path}`, { device_key: randomUUID(), ...body });
  const call = caller(server, bearer(token));
  return {
    id: player.id,
    token,
    call,
    /** Writes a version. `files` is its one file's content, or an object of paths and contents. */
    save: (slot, files, fields) => call(`POST /v1/slots/${encodeURIComponent(slot)}/versions`, manifest(files, fields)),
    load: async (slot) => (await call(`GET /v1/slots/${encodeURIComponent(slot)}`)).text,
    /** The same player on another device. */
    async pair(device) {
      const { pairing_code } = await call("POST /v1/pairing-codes");
      return deviceOf(server, "/v1/sessions", { game: body.game, pairing_code, device });
    },
  };
}

/** `attributes` has more fields for some of the files, by path. */
export function manifest(files, { attributes = {}, ...fields } = {}) {
  const entries = Object.entries(files.constructor === Object ? files : { save: files });
  const form = new FormData();
  form.append("manifest", JSON.stringify({ ...fields, files: entries.map(([path], i) => ({ path, part: `f${i}`, ...attributes[path] })) }));
  entries.forEach(([, content], i) => form.append(`f${i}`, new Blob([content]), "file"));
  return form;
}

export async function createGame(server, document = {}, id = `game-${randomUUID().slice(0, 8)}`) {
  const admin = caller(server, bearer(server.adminToken));
  const path = `/v1/admin/games/${id}`;
  await admin(`PUT ${path}`, typeof document === "string" ? document : JSON.stringify(document, null, 2));
  return {
    id,
    /** Calls a route under the game's own path, as its operator. */
    admin: (request, body) => admin(request.replace(" ", ` ${path}`), body),
    /** A guest, unless it is given a username. */
    async player({ name, username, device = "Handheld", ...more } = {}) {
      const body = { game: id, device, ...more, ...(username && { username, password: "only for tests" }) };
      const player = await deviceOf(server, username ? "/v1/players" : "/v1/sessions", body);
      if (name) await player.call("PATCH /v1/me", { display_name: name });
      return player;
    },
  };
}
