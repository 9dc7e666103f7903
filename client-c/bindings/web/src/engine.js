// saveslot_flat.h in JavaScript's terms, and the timer that steps it. The Worker.
import instantiate from "./compiled.js";
import { mount } from "./disk.js";
import { runRequest } from "./http.js";
import { failure } from "./messages.js";

/** @import {Reply} from "./messages.js" */

export const ROOT = "/store";
const NEVER_MS = 2 ** 31 - 1;

/** Half of a surrogate pair, as in a label that was cut short, has no UTF-8. @param {object} given */
const encode = (given) =>
  new TextEncoder().encode(JSON.stringify(given, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)));

export class Engine {
  /** @type {any} */
  #c;
  #handle = 0;
  #timer = 0;
  #isStepping = false;
  #onEvent;

  /** @param {(event: Reply) => void} onEvent */
  constructor(onEvent) {
    this.#onEvent = onEvent;
  }

  /** Emscripten's file system. */
  get FS() {
    return this.#c.FS;
  }

  /** @param {Promise<FileSystemSyncAccessHandle[] | undefined>} opening With no files, the store is in memory. */
  async start(opening) {
    const host = {
      fetch: (/** @type {number[]} */ ...request) => runRequest(this.#c, () => this.#poll(), request),
      sleep: (/** @type {number} */ ms) => new Promise((resolve) => setTimeout(resolve, ms)),
      flush: (/** @type {number} */ descriptor) => {
        try {
          const stream = this.FS.getStreamChecked(descriptor);
          stream.stream_ops.fsync?.(stream);
          return true;
        } catch {
          return false;
        }
      },
    };
    const [c, files] = await Promise.all([instantiate({ host }), opening]);
    this.#c = c;
    this.FS.mkdir(ROOT);
    this.FS.mkdirTree("/var/tmp");
    if (files) mount(this.FS, ROOT, files);
  }

  /** In place of any earlier opening. Only before the first wake(). @param {object} options */
  open(options) {
    this.#c._saveslot_flat_close(this.#handle);
    this.#handle = this.#c._web_new();
    return this.call("open", { ...options, folder: ROOT, no_threads: true, keep_old_formats: true });
  }

  /** @returns {Reply} */
  #reply() {
    const c = this.#c;
    const reply = JSON.parse(c.UTF8ToString(c._saveslot_flat_reply(this.#handle)));
    reply.files?.forEach((/** @type {any} */ file, /** @type {number} */ index) => {
      const address = c._saveslot_flat_file(this.#handle, index);
      file.bytes = c.HEAPU8.slice(address, address + file.size);
    });
    return reply;
  }

  /**
   * @param {"call" | "begin"} entry @param {string} name @param {object} given @param {Uint8Array} bytes
   * @returns {Promise<Reply>}
   */
  async #enter(entry, name, given, bytes) {
    const c = this.#c;
    const json = encode(given);
    const address = c._malloc(json.length + bytes.length);
    if (!address) return failure("no_memory", "no_memory", "There is not enough memory.");
    c.HEAPU8.set(json, address);
    c.HEAPU8.set(bytes, address + json.length);
    const values = [this.#handle, name, address, json.length, ...(entry === "call" ? [address + json.length, bytes.length] : [])];
    const result = c.ccall(`saveslot_flat_${entry}`, "number", values.map((value) => typeof value), values);
    // Only if it is suspended, as when it asks the server for a damaged save. A wait lets others replace the reply.
    if (result instanceof Promise) await result;
    c._free(address);
    return entry === "begin" ? { ...this.#reply(), call: result } : this.#reply();
  }

  /** @param {string} name @param {object} given @param {Uint8Array} [bytes] */
  call(name, given, bytes = new Uint8Array()) {
    return this.#enter("call", name, given, bytes);
  }

  /** The reply's `call` is its id, or 0. @param {string} name @param {object} given */
  begin(name, given) {
    return this.#enter("begin", name, given, new Uint8Array());
  }

  /** @param {number} call */
  cancel(call) {
    this.#c._saveslot_flat_cancel(this.#handle, call);
  }

  #poll() {
    while (this.#c._saveslot_flat_poll(this.#handle)) this.#onEvent(this.#reply());
  }

  /** After calls, which may have made events, and work for a step. */
  wake() {
    this.#poll();
    this.#stepIn(0);
  }

  /** @param {number} ms */
  #stepIn(ms) {
    clearTimeout(this.#timer);
    if (ms < NEVER_MS && !this.#isStepping) this.#timer = setTimeout(() => this.#step(), ms);
  }

  async #step() {
    this.#isStepping = true;
    const waitMs = await this.#c.ccall("saveslot_flat_step", "number", ["number", "number"], [this.#handle, 0]);
    this.#isStepping = false;
    // The end of a call may itself bring work forward.
    const hasEvent = this.#c._saveslot_flat_poll(this.#handle);
    if (!hasEvent) return this.#stepIn(waitMs);
    this.#onEvent(this.#reply());
    this.wake();
  }
}
