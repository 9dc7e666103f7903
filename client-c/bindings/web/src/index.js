// saveslot for browser games: saves and progress that are kept on the device, and synced with a server.
import { Connection } from "./connection.js";

/** @import {Reply} from "./messages.js" */

/**
 * @typedef {object} Options
 * @property {string} folder The store's name in this browser. Make it your game's own: some hosts put many games on one origin.
 * @property {string} [server] Without one, everything stays on this device until a later launch names one.
 * @property {string} [game] Default "default".
 * @property {string} [device] Shown to the player and the operator beside each save.
 * @property {string} [build] Likewise.
 * @property {number} [format] Of the saves that this build writes.
 * @property {(Upgrade | null)[]} [upgrades] Item n turns a save of format n into one of n + 1. Null where none is needed.
 * @property {"keep_both" | "overwrite" | "playtime" | "progress"} [onConflict] Default "keep_both".
 * @property {number} [refreshIntervalMs] Default 60 s. Negative for only when asked.
 * @property {string} [sealKey] 16 bytes or more: saves in this browser are encrypted and signed.
 * @property {boolean} [sealExisting] Accepts a store that was made without a key, and seals it.
 * @property {boolean} [allowPlainHttp]
 * @property {string} [platformUser] Each user gets a store of their own.
 */
/** @typedef {string | ArrayBuffer | ArrayBufferView} Bytes Text is saved as UTF-8. */
/** @typedef {Bytes | Map<string, Bytes>} Contents One file, or several by their paths. */
/** @typedef {(old: Save) => Contents | Promise<Contents>} Upgrade */
/**
 * @typedef {object} SaveOptions
 * @property {string} [label] For a list of saves.
 * @property {object} [meta] Anything else for that list.
 * @property {number} [playtime] In seconds.
 * @property {number} [progress]
 * @property {boolean} [permadeath] For a new game. It then holds for the whole run.
 * @property {boolean} [newGame] It continues nothing. If the slot holds a save, that fails with "conflict", so that the game can ask.
 * @property {boolean} [replace] A new game, in place of what the slot holds.
 * @property {boolean} [keepBoth] If it continues nothing and the slot holds a save, makes a conflict.
 * @property {boolean} [resolve] A merge of the sides of the slot's conflict, which it settles.
 * @property {number} [continues] The id of the save that it continues. Default: the last that this tab loaded or saved.
 */
/**
 * @typedef {object} Info
 * @property {number} id Names this copy in this store. 0 if it has not been downloaded yet.
 * @property {string} slot
 * @property {string | null} label
 * @property {Record<string, any> | null} meta
 * @property {string | null} build
 * @property {string | null} device
 * @property {string | null} rev Null while it is stored only here.
 * @property {string | null} savedAt By the server's clock.
 * @property {string | null} playedAt When the game saved it, however much later it was sent.
 * @property {string | null} refusal Why the server has not taken it.
 * @property {number} playtime
 * @property {number} progress
 * @property {number} size
 * @property {number} format The one that it was saved in, before any upgrade.
 * @property {boolean} permadeath
 * @property {boolean} outdated The server has a newer one, which is not here yet.
 * @property {boolean} conflict The slot has sides to choose from.
 * @property {boolean} mine The side that `load` gives.
 * @property {boolean} deleted This side deleted the slot.
 * @property {boolean} ancestor Where the sides parted. It comes last.
 */
/**
 * @typedef {object} Absent Neither is a failure, and a new game is safe after both.
 * @property {"no_save" | "not_synced"} status "not_synced": there is none here, and the server may have one.
 */
/**
 * @typedef {object} Failure
 * @property {"offline" | "retry_later" | "timed_out" | "cancelled" | "sign_in_needed" | "refused" | "conflict" | "no_save" | "not_synced"
 *   | "invalid" | "incompatible" | "damaged" | "in_use" | "file_error" | "bad_reply" | "no_memory"} status
 * @property {string} code The exact cause, for programs.
 * @property {string} detail The same, for people.
 * @property {number} [retryAfterSeconds]
 */
/**
 * How a network call ended. It never rejects, since being offline is ordinary.
 * @template [T=undefined]
 * @typedef {Promise<{status: "ok", result: T} | Failure>} Outcome
 */
/** @typedef {Record<string, any>} Answer The server's own answer, as openapi.yaml describes it. */
/**
 * @typedef {object} Limits
 * @property {number} [timeoutMs] Default 30 s.
 * @property {AbortSignal} [signal] Ends the call as "cancelled". The server may still have acted.
 */
/**
 * @typedef {object} BoardQuery
 * @property {boolean} [aroundMe]
 * @property {string} [period]
 * @property {string} [cursor]
 * @property {number} [limit]
 * @property {{players?: string[], provider?: string, subjects?: string[], externalIds?: string[]}} [friends]
 */
/**
 * @typedef {object} Credentials A username and password, a pairing code, a provider and its ticket, or a token.
 * @property {string} [username]
 * @property {string} [password]
 * @property {string} [recoveryCode] With the two above, sets that password.
 * @property {string} [pairingCode]
 * @property {string} [provider]
 * @property {string} [ticket]
 * @property {string} [token]
 * @property {"ask" | "merge" | "keep"} [guestData] For a guest's saves. "ask", the default, fails with the code "guest_has_data".
 */
/**
 * @typedef {object} State
 * @property {string} playerId To show, for support. Empty until the first sign-in.
 * @property {string} username
 * @property {boolean} guest Nothing but its devices leads to the account.
 * @property {boolean} online
 * @property {boolean} signInNeeded
 * @property {boolean} refreshed The server's list of slots has been seen since opening or signing in.
 * @property {number} pendingSaves Not yet stored on the server.
 * @property {number} pendingUpdates
 * @property {string} code Why the latest sync fell short, or "".
 * @property {string} detail
 * @property {number} requests
 * @property {number} sentBytes
 * @property {number} receivedBytes
 */
/** @typedef {{slot: string, isUpload: boolean, doneBytes: number, totalBytes: number}} Transfer */
/**
 * "changed" also tells of another tab's save, and "account_changed" of its sign-in, sign-out or erasure.
 * @typedef {"synced" | "changed" | "conflict" | "unlocked" | "offline" | "online" | "sign_in_needed" | "denied" | "refused"
 *   | "damaged" | "disk_error" | "field_dropped" | "account_changed"} EventType
 */
/**
 * @typedef {object} SyncEvent
 * @property {string} name The slot, achievement, stat, journal or setting; or "".
 * @property {string} code
 * @property {string} detail
 */

/** @param {object} object @param {(key: string) => string} rename @returns {any} */
const renamed = (object, rename) => Object.fromEntries(Object.entries(object).map(([key, value]) => [rename(key), value]));
const toSnakeCase = (/** @type {object} */ object) => renamed(object, (key) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));
const toCamelCase = (/** @type {object} */ object) => renamed(object, (key) => key.replace(/_(.)/g, (_, letter) => letter.toUpperCase()));

/** What a local call rejects with. */
export class SaveslotError extends Error {
  name = "SaveslotError";

  /** @param {{status: string, code?: string, detail?: string}} failure @param {ErrorOptions} [options] */
  constructor({ status, code, detail }, options) {
    super(detail, options);
    this.status = /** @type {Failure["status"]} */ (status);
    /** The exact cause, for programs. */
    this.code = code ?? status;
  }
}

/** @param {Reply} reply */
function succeeded(reply) {
  if (reply.status !== "ok") throw new SaveslotError(reply);
  return reply;
}

/** @param {Reply} reply @returns {Absent | undefined} */
const absence = ({ status }) => (status === "no_save" || status === "not_synced" ? { status } : undefined);

/** @param {Bytes} data */
function viewOf(data) {
  if (typeof data === "string") return new TextEncoder().encode(data);
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  throw new SaveslotError({ status: "invalid", detail: "A save is text, bytes, or a Map of those. Use JSON.stringify() on an object." });
}

/** @param {Contents} contents @returns {Map<string, Uint8Array>} */
const filesOf = (contents) =>
  new Map(contents instanceof Map ? [...contents].map(([path, data]) => [path, viewOf(data)]) : [["save", viewOf(contents)]]);

/** A save that has been loaded. */
export class Save {
  /** @readonly */
  status = /** @type {const} */ ("ok");

  /** @param {Map<string, Uint8Array>} files @param {Info} info @param {"intact" | "from_server" | "from_previous"} recovery */
  constructor(files, info, recovery) {
    /** By their paths. */
    this.files = files;
    this.info = info;
    /** If the save was damaged, which copy this is. */
    this.recovery = recovery;
  }

  /** The file "save", or the only file. */
  get data() {
    const data = this.files.size === 1 ? [...this.files.values()][0] : this.files.get("save");
    if (!data) throw new SaveslotError({ status: "invalid", detail: 'This save has no file "save". Use its `files`.' });
    return data;
  }

  /** `data`, read as UTF-8. */
  text() {
    return new TextDecoder().decode(this.data);
  }

  /** `data`, read as JSON. */
  json() {
    return JSON.parse(this.text());
  }
}

/** A player's saves and progress. Calls take effect in the order that they are made, awaited or not. */
export class Store {
  /** @type {Connection} */
  #connection = /** @type {any} */ (undefined);
  /** @type {Pick<Options, "format" | "upgrades">} */
  #formats = {};
  /** @type {Map<string, Set<(event: SyncEvent) => void>>} */
  #listeners = new Map();
  /** Conflicts that came before the game listened for them. @type {Map<string, SyncEvent>} */
  #unheard = new Map();

  /** False if the browser refuses storage. All still works and syncs, but what has not reached the server ends with the page. */
  isStored = false;

  /** @private */
  constructor() {}

  /** Opens the store in this browser, without waiting for the server. @param {Options} options */
  static async open({ upgrades, ...options }) {
    if (!options.folder || typeof options.folder !== "string")
      throw new SaveslotError({ status: "invalid", detail: "A store needs a `folder`: a name that is your game's own." });
    const store = new Store();
    const given = toSnakeCase(options);
    store.#formats = { format: options.format, upgrades };
    store.#connection = await Connection.open(given, ({ event, ...rest }) => store.#raise(event, rest));
    const reply = await store.#connection.call("read", "join", given);
    if (reply.status !== "ok") await store.close();
    store.isStored = succeeded(reply).isStored;
    return store;
  }

  /** Waits for the disk, but not for the server. A page that is closing need not call it. */
  close() {
    return this.#connection.close();
  }

  /** @param {string} type @param {SyncEvent} event */
  #raise(type, event) {
    const listeners = this.#listeners.get(type);
    if (type === "conflict" && !listeners?.size) this.#unheard.set(event.name, event);
    for (const listener of listeners ?? []) queueMicrotask(() => listener(event));
  }

  /** Returns a function that stops listening. @param {EventType} type @param {(event: SyncEvent) => void} listener */
  on(type, listener) {
    const listeners = this.#listeners.get(type) ?? new Set();
    this.#listeners.set(type, listeners.add(listener));
    if (type === "conflict") {
      for (const event of this.#unheard.values()) this.#raise(type, event);
      this.#unheard.clear();
    }
    return () => void listeners.delete(listener);
  }

  /** @param {string} name @param {object} [given] */
  async #read(name, given = {}) {
    return succeeded(await this.#connection.call("read", name, given));
  }

  /** @param {"write" | "update"} kind @param {string} name @param {object} given @param {Uint8Array} [bytes] */
  async #write(kind, name, given, bytes) {
    succeeded(await this.#connection.call(kind, name, given, { bytes }));
  }

  /** @param {string} name @param {object} given @param {Limits} [limits] @returns {Outcome<any>} */
  async #network(name, given, { timeoutMs, signal } = {}) {
    const reply = await this.#connection.call("network", name, toSnakeCase({ ...given, timeoutMs }), { signal });
    const { status, code, detail, result, retry_after_seconds: retryAfterSeconds } = reply;
    return status === "ok" ? { status, result } : /** @type {Failure} */ ({ status, code, detail, retryAfterSeconds });
  }

  /** @param {Reply} reply */
  async #upgraded({ files, info, recovery }) {
    const { format = 0, upgrades = [] } = this.#formats;
    const save = new Save(new Map(files.map((/** @type {any} */ file) => [file.path, file.bytes])), toCamelCase(info), recovery);
    for (let from = info.format; from < format; from++) {
      try {
        const upgrade = upgrades[from];
        if (upgrade === undefined) throw new Error("There is no such item in `upgrades`.");
        if (upgrade) save.files = filesOf(await upgrade(save));
      } catch (cause) {
        throw new SaveslotError({ status: "incompatible", detail: `The save can't be upgraded from format ${from}. ${cause}` }, { cause });
      }
    }
    return save;
  }

  /**
   * Copies the contents at once. When it resolves, the save is on this device's disk.
   * @param {string} slot @param {Contents} contents @param {SaveOptions} [options]
   */
  async save(slot, contents, options = {}) {
    const files = [...filesOf(contents)];
    const bytes = this.#connection.allocate(files.reduce((size, [, data]) => size + data.length, 0));
    let at = 0;
    for (const [, data] of files) {
      bytes.set(data, at);
      at += data.length;
    }
    await this.#write("write", "save", { ...toSnakeCase(options), slot, files: files.map(([path, data]) => ({ path, size: data.length })) }, bytes);
  }

  /** Loads and upgrades. This tab's next save continues it. @param {string} slot @returns {Promise<Save | Absent>} */
  async load(slot) {
    const reply = await this.#connection.call("read", "load", { slot });
    return absence(reply) ?? this.#upgraded(succeeded(reply));
  }

  /** Any copy, such as a cover or a side of a conflict, without continuing from it. @param {Info} copy */
  async peek({ id }) {
    return this.#upgraded(await this.#read("peek", { id }));
  }

  /** By name. Until the state says `refreshed`, the server may have more. @returns {Promise<Info[]>} */
  async list() {
    return (await this.#read("list")).slots.map(toCamelCase);
  }

  /** One slot, as the list would show it. @param {string} slot @returns {Promise<{status: "ok", info: Info} | Absent>} */
  async describe(slot) {
    const reply = await this.#connection.call("read", "describe", { slot });
    return absence(reply) ?? { status: "ok", info: toCamelCase(succeeded(reply).info) };
  }

  /** A save that the game has not seen survives this. Gives whether there was one to delete. @param {string} slot */
  async delete(slot) {
    const reply = await this.#connection.call("write", "delete", { slot });
    return !absence(reply) && Boolean(succeeded(reply));
  }

  /** The sides of the slot's conflict: none if it has no conflict. @param {string} slot @returns {Promise<Info[]>} */
  async sides(slot) {
    return (await this.#read("sides", { slot })).sides.map(toCamelCase);
  }

  /** Settles a conflict; load again afterwards. Gives false if the sides have changed: ask for them again. @param {Info} side */
  async choose({ id, slot }) {
    const reply = await this.#connection.call("write", "choose", { id, slot });
    return reply.status !== "conflict" && Boolean(succeeded(reply));
  }

  /** The slot's upload or download, or any slot's. @param {string} [slot] @returns {Promise<Transfer | null>} */
  async transfer(slot) {
    const { transfer } = await this.#read("transfer", { slot });
    return transfer && toCamelCase(transfer);
  }

  /** @returns {Promise<State>} */
  async state() {
    return toCamelCase((await this.#read("state")).state);
  }

  /**
   * Cheap enough for every frame, and needs no `await`. It resolves when it is on disk, moments later.
   * @param {string} name @param {number} value @param {{operation?: "add" | "set" | "max" | "min", scope?: string}} [options]
   */
  updateStat(name, value, options) {
    return this.#write("update", "update_stat", { ...options, name, value });
  }

  /** With no scope, the total. 0 if it has no value. @param {string} name @param {string} [scope] @returns {Promise<number>} */
  async stat(name, scope) {
    return (await this.#read("stat", { name, scope })).value;
  }

  /** @param {string} name An achievement's id. */
  unlock(name) {
    return this.#write("write", "unlock", { name });
  }

  /** @param {string} name @returns {Promise<boolean>} */
  async isUnlocked(name) {
    return (await this.#read("is_unlocked", { name })).value;
  }

  /** An entry only moves forward. As cheap as `updateStat`. @param {string} journal @param {string} entry @param {"new" | "seen"} [state] */
  note(journal, entry, state) {
    return this.#write("update", "note", { journal, entry, state });
  }

  /** @param {string} journal @param {string} entry @returns {Promise<"absent" | "new" | "seen">} */
  async entry(journal, entry) {
    return (await this.#read("entry", { journal, entry })).value;
  }

  /**
   * Null returns to the default. A `thisDevice` value is never sent, and hides the synced one.
   * @param {string} name @param {string | number | boolean | unknown[] | null} value @param {{thisDevice?: boolean}} [options]
   */
  setSetting(name, value, options = {}) {
    return this.#write("write", "set_setting", { ...toSnakeCase(options), name, value });
  }

  /** @template T @param {string} name @param {T} fallback For when it has no value. @returns {Promise<T>} */
  async setting(name, fallback) {
    return (await this.#read("setting", { name })).value ?? fallback;
  }

  /** Sends what waits, and fetches what changed. @param {Limits} [limits] @returns {Outcome} */
  refresh(limits) {
    return this.#network("refresh", {}, limits);
  }

  /** Fetches one slot ahead of all else. @param {string} slot @param {Limits} [limits] @returns {Outcome} */
  fetch(slot, limits) {
    return this.#network("fetch", { slot }, limits);
  }

  /** "ok" means that nothing is left only on this device. @param {Limits} [limits] @returns {Outcome} */
  flush(limits) {
    return this.#network("flush", {}, limits);
  }

  /** The operator's templates. @param {Limits} [limits] @returns {Outcome<Answer>} */
  templates(limits) {
    return this.#network("templates", {}, limits);
  }

  /** Starts a playthrough in an empty slot. @param {string} slot @param {{template: string, permadeath?: boolean}} from @param {Limits} [limits] @returns {Outcome} */
  start(slot, from, limits) {
    return this.#network("start", { ...from, slot }, limits);
  }

  /** The slot's versions on the server. @param {string} slot @param {Limits} [limits] @returns {Outcome<Answer>} */
  history(slot, limits) {
    return this.#network("history", { slot }, limits);
  }

  /** Load again afterwards. @param {string} slot @param {string | number} version A rev or a number. @param {Limits} [limits] @returns {Outcome} */
  restore(slot, version, limits) {
    return this.#network("restore", { slot, version: String(version) }, limits);
  }

  /** @param {Limits} [limits] @returns {Outcome<Answer>} */
  achievements(limits) {
    return this.#network("achievements", {}, limits);
  }

  /** @param {string} name @param {BoardQuery} [query] @param {Limits} [limits] @returns {Outcome<Answer>} */
  leaderboard(name, query = {}, limits) {
    return this.#network("leaderboard", { ...query, friends: query.friends && toSnakeCase(query.friends), name }, limits);
  }

  /** @param {Limits} [limits] @returns {Outcome<Answer>} */
  profile(limits) {
    return this.#network("profile", {}, limits);
  }

  /** @param {string} name @param {Limits} [limits] @returns {Outcome<Answer>} */
  setDisplayName(name, limits) {
    return this.#network("set_display_name", { name }, limits);
  }

  /** A code that signs another device in as this player. @param {Limits} [limits] @returns {Outcome<Answer & {pairing_code: string}>} */
  pairingCode(limits) {
    return this.#network("pairing_code", {}, limits);
  }

  /**
   * Load again afterwards. With no credentials, a player whom the server no longer knows starts afresh there.
   * @param {Credentials} [credentials] @param {Limits} [limits] @returns {Outcome}
   */
  signIn(credentials = {}, limits) {
    return this.#network("sign_in", credentials, limits);
  }

  /** Show the player the recovery codes. @param {string} username @param {string} password @param {Limits} [limits] @returns {Outcome<Answer>} */
  register(username, password, limits) {
    return this.#network("register", { username, password }, limits);
  }

  /** Works offline too. What is unsent waits for the player's return. @param {Limits} [limits] @returns {Outcome} */
  signOut(limits) {
    return this.#network("sign_out", {}, limits);
  }

  /** The platforms that lead to this account. @param {Limits} [limits] @returns {Outcome<Answer>} */
  identities(limits) {
    return this.#network("identities", {}, limits);
  }

  /** @param {string} provider @param {string} ticket @param {Limits} [limits] @returns {Outcome} */
  link(provider, ticket, limits) {
    return this.#network("link", { provider, ticket }, limits);
  }

  /** @param {string} provider @param {Limits} [limits] @returns {Outcome} */
  unlink(provider, limits) {
    return this.#network("unlink", { provider }, limits);
  }

  /** Erases the player for good, on the server and on this device. @param {Limits} [limits] @returns {Outcome} */
  erase(limits) {
    return this.#network("erase", {}, limits);
  }
}
