// What the Worker knows of each tab. It is kept in the store's folder, for the next Worker.
//
// The library takes its callers for one program, whose save continues whatever was last loaded or saved.
// Each tab is a program of its own, so this tells the library which save a tab continues.
import { ROOT } from "./engine.js";
import { failure } from "./messages.js";

/** @import {Call, Reply} from "./messages.js" */
/**
 * @typedef {object} Tab
 * @property {string} id
 * @property {number} done The id of its last write that has been run.
 * @property {import("./interrupted.js").Running} [running]
 * @property {[number, Reply][]} failures Its latest writes that failed.
 * @property {Map<string, number>} played For each slot, the save that it last loaded or saved; 0 if it found none.
 * @property {Set<string>} unseen The slots that another tab has changed since it last looked.
 * @property {boolean} isForgotten It may be playing a save that `played` doesn't name.
 */

const MAX_TABS = 32;
const MAX_FAILURES = 16;
const PATH = `${ROOT}/tabs.json`;
const [O_RDWR, O_CREAT] = [2, 64];

export class Tabs {
  #FS;
  #file;
  /** The one that called longest ago comes first. @type {Map<string, Tab>} */
  #tabs = new Map();
  /** For each slot, the tab whose save the library would continue. Null if that is not known. @type {Map<string, Tab | null>} */
  #followed = new Map();

  /** @param {any} FS Emscripten's. */
  constructor(FS) {
    this.#FS = FS;
    this.#file = FS.open(PATH, O_RDWR | O_CREAT);
    try {
      for (const tab of JSON.parse(FS.readFile(PATH, { encoding: "utf8" }).split("\n")[0]))
        this.#tabs.set(tab.id, { ...tab, played: new Map(tab.played), unseen: new Set(tab.unseen) });
    } catch {
      // It is new, or a power cut tore it. A tab that is forgotten replaces no save.
    }
  }

  all() {
    return [...this.#tabs.values()];
  }

  write() {
    const tabs = this.all().map((tab) => ({ ...tab, played: [...tab.played], unseen: [...tab.unseen] }));
    const bytes = new TextEncoder().encode(`${JSON.stringify(tabs)}\n`);
    try {
      this.#FS.write(this.#file, bytes, 0, bytes.length, 0);
    } catch {
      // The disk is full, which the library reports itself.
    }
  }

  /** @param {string} id @param {Call} call Its next. @returns {Tab} */
  find(id, call) {
    const tab = this.#tabs.get(id) ?? { id, done: 0, failures: [], played: new Map(), unseen: new Set(), isForgotten: call.id > 1 };
    this.#tabs.delete(id);
    this.#tabs.set(id, tab);
    if (this.#tabs.size > MAX_TABS) this.#tabs.delete([...this.#tabs.keys()][0]);
    return tab;
  }

  /** The reply to a write that must not be run. @param {Tab} tab @param {Call} call @param {any} given */
  replyInPlaceOf(tab, call, given) {
    if (call.id <= tab.done) return tab.failures.find(([id]) => id === call.id)?.[1] ?? { status: "ok" };
    const dropsSave = call.name === "delete" || call.name === "choose" || given.replace || given.resolve;
    if (dropsSave && tab.unseen.has(given.slot))
      return failure("conflict", "changed_in_another_tab", `Another tab has changed slot "${given.slot}". Look at it again first.`);
    return undefined;
  }

  /** What to add to a save's arguments. @param {Tab} tab @param {any} given */
  origin(tab, given) {
    const followed = this.#followed.get(given.slot);
    if (followed === tab || given.new_game || given.replace || given.resolve || given.continues) return {};
    const played = tab.played.get(given.slot);
    if (played) return { continues: played };
    return played === 0 || followed !== undefined || tab.isForgotten ? { new_game: true, keep_both: true } : {};
  }

  /** @param {Tab} tab @param {Call} call @param {Reply} reply */
  noteWrite(tab, call, reply) {
    if (call.id <= tab.done) return;
    tab.done = call.id;
    tab.running = undefined;
    if (reply.status !== "ok") tab.failures = [...tab.failures, /** @type {[number, Reply]} */ ([call.id, reply])].slice(-MAX_FAILURES);
  }

  /** Returns whether the call changed the slot. @param {Tab} tab @param {string} name @param {string} slot @param {Reply} reply */
  noteSlot(tab, name, slot, reply) {
    const isOk = reply.status === "ok";
    if (!isOk && reply.status !== "no_save" && reply.status !== "not_synced") return false;
    if (name === "list") tab.unseen.clear();
    if (["load", "describe", "sides"].includes(name)) tab.unseen.delete(slot);
    if (name === "load" || (isOk && (name === "save" || name === "delete"))) {
      tab.played.set(slot, reply.id ?? reply.info?.id ?? 0);
      this.#followed.set(slot, reply.isEarlier ? null : tab);
    }
    if (!isOk || !["save", "delete", "choose", "start", "restore"].includes(name)) return false;
    if (this.#followed.has(slot) && this.#followed.get(slot) !== tab) this.#followed.set(slot, null);
    for (const other of this.#tabs.values()) if (other !== tab) other.unseen.add(slot);
    return true;
  }

  /** A store that has just been opened continues no save. */
  noteOpening() {
    this.#followed.clear();
  }

  /** The account has changed, at this tab's call. @param {Tab} caller */
  forgetSlots(caller) {
    this.#followed.clear();
    for (const tab of this.#tabs.values()) Object.assign(tab, { played: new Map(), unseen: new Set(), isForgotten: tab !== caller });
  }
}
