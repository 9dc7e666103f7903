// What pages and the Worker say to each other. Of a store's tabs, one at a time runs the Worker.

/**
 * @typedef {object} Call A call of saveslot_flat.h; or "join", "cancel" or "close".
 * @property {number} id Counts from 1 in each tab.
 * @property {"read" | "write" | "update" | "network"} kind An update is a write that is batched.
 * @property {string} name
 * @property {string} json
 * @property {Uint8Array} [bytes]
 */
/** @typedef {{status: string, code?: string, detail?: string, [field: string]: any}} Reply */
/** @typedef {{tab: string, worker: string, calls: Call[]}} Batch Only the Worker that it names runs it. */
/** @typedef {{event: string, name: string, code: string, detail: string}} StoreEvent */
/**
 * @typedef {object} News From the Worker.
 * @property {string} [worker] It has started, and this is its id.
 * @property {[number, Reply][]} [replies]
 * @property {StoreEvent} [event]
 * @property {string} [except] The tab that caused the event.
 * @property {Reply} [failure] It can't go on.
 */

/** The channels on which the Worker hears other tabs, tells all of them, and tells one. */
export const channels = {
  calls: (/** @type {string} */ folder) => new BroadcastChannel(`saveslot calls ${folder}`),
  news: (/** @type {string} */ folder) => new BroadcastChannel(`saveslot news ${folder}`),
  tab: (/** @type {string} */ tab) => new BroadcastChannel(`saveslot tab ${tab}`),
};

export const isWrite = (/** @type {Call} */ call) => call.kind === "write" || call.kind === "update";

export const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** @param {string} status @param {string} code @param {string} detail @returns {Reply} */
export const failure = (status, code, detail) => ({ status, code, detail });
