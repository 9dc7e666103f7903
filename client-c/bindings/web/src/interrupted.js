// A Worker can be stopped after the library has committed a write, and before that is noted. The write is then
// sent again. Most can be run twice, but not a save or an addition, so the next Worker finds out what became of those.

/** @import {Engine} from "./engine.js" */
/** @import {Call, Reply} from "./messages.js" */
/** @import {Tab} from "./tabs.js" */
/**
 * @typedef {object} Running What a Worker notes before it runs a save, or updates that are committed together.
 * @property {number} lastId
 * @property {string} [slot] Of the save.
 * @property {number} [found] The id of the slot's save, when the next Worker started.
 * @property {[object, number][]} [stats] Each stat that is updated, and its value before.
 */

/** @param {Engine} engine @param {Call[]} calls A save, or updates. @returns {Promise<Running>} */
export async function describeWrite(engine, calls) {
  const lastId = calls[calls.length - 1].id;
  if (calls[0].name === "save") return { lastId, slot: JSON.parse(calls[0].json).slot };
  const stats = new Map();
  for (const call of calls.filter((call) => call.name === "update_stat")) {
    const { name, scope } = JSON.parse(call.json);
    const key = JSON.stringify([name, scope]);
    if (!stats.has(key)) stats.set(key, [{ name, scope }, (await engine.call("stat", { name, scope })).value]);
  }
  return { lastId, stats: [...stats.values()] };
}

/** Before anything else changes the store. @param {Engine} engine @param {Tab} tab */
export async function examineWrite(engine, tab) {
  const { running } = tab;
  if (running?.stats) {
    for (const [stat, before] of running.stats) if ((await engine.call("stat", stat)).value !== before) tab.done = running.lastId;
    tab.running = undefined;
  } else if (running) {
    running.found ??= (await engine.call("describe", { slot: running.slot })).info?.id ?? 0;
  }
}

/** The reply to a save that was committed already. @param {Engine} engine @param {Tab} tab @param {Call} call @returns {Promise<Reply | undefined>} */
export async function earlierReply(engine, { running, played }, call) {
  if (running?.lastId !== call.id || !running.found || running.found === played.get(running.slot ?? "")) return undefined;
  const { files } = await engine.call("peek", { id: running.found });
  const given = JSON.parse(call.json).files;
  let end = 0;
  const isSame = files?.length === given.length && given.every((/** @type {any} */ { path, size }) => {
    const bytes = call.bytes?.subarray(end, (end += size));
    const file = files.find((/** @type {any} */ file) => file.path === path);
    return file?.size === size && bytes?.every((byte, at) => byte === file.bytes[at]);
  });
  return isSame ? { status: "ok", id: running.found, isEarlier: true } : undefined;
}
