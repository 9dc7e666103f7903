// A page's way to the Worker. The tab that holds the store's lock runs it, and the others call that one.
// A call is kept until it is answered, and is sent again to the next Worker if that tab closes.
import { Journal } from "./journal.js";
import { channels, failure, isWrite, newId } from "./messages.js";

/** @import {Call, StoreEvent, News, Reply} from "./messages.js" */

const UPDATE_DELAY_MS = 200;
const MAX_SPARE_BYTES = 16 << 20;
const NOT_REPEATABLE = ["sign_in", "sign_out", "register", "erase", "start", "restore"];

export class Connection {
  #options;
  #journal;
  #onEvent;
  #tab = newId();
  #lastId = 0;
  #lastSent = 0;
  #lastJournaled = 0;
  /** @type {Map<number, {call: Call, resolve: (reply: Reply) => void}>} */
  #unanswered = new Map();
  /** @type {Call[]} */
  #outbox = [];
  #timer = 0;
  #isHidden = document.hidden;
  #workerId = "";
  /** @type {Worker | undefined} */
  #worker;
  #calls;
  #closing = new AbortController();
  /** Ends this tab's claim to run the Worker. @type {AbortController | undefined} */
  #claim;
  #isStored = false;
  /** From the last save. Most of the time that a copy takes goes on fresh memory. @type {ArrayBufferLike | undefined} */
  #spareMemory;
  /** What every call is answered with, once it is closed. @type {Reply | undefined} */
  #closed;

  /** @param {Record<string, any>} options @param {Journal | undefined} journal @param {(event: StoreEvent) => void} onEvent */
  constructor(options, journal, onEvent) {
    this.#options = options;
    this.#journal = journal;
    this.#onEvent = onEvent;
    this.#calls = channels.calls(options.folder);
    const { signal } = this.#closing;
    document.addEventListener("visibilitychange", () => this.#setHidden(document.hidden), { signal });
    addEventListener("pagehide", () => this.#setHidden(true), { signal });
    addEventListener("online", () => this.call("network", "refresh", {}), { signal });
    document.addEventListener("freeze", () => this.#isStored && this.#giveUpWorker(), { signal });
    document.addEventListener("resume", () => this.#claim ?? this.#findWorker(), { signal });
    this.#findWorker();
  }

  /** @param {Record<string, any>} options @param {(event: StoreEvent) => void} onEvent */
  static async open(options, onEvent) {
    return new Connection(options, await Journal.open(options.folder), onEvent);
  }

  async #findWorker() {
    const { signal } = (this.#claim = new AbortController());
    const others = [channels.news(this.#options.folder), channels.tab(this.#tab)];
    const stopListening = () => others.forEach((channel) => channel.close());
    signal.addEventListener("abort", stopListening);
    for (const channel of others) channel.onmessage = ({ data }) => this.#receive(data);
    this.#calls.postMessage("Is there a Worker?");
    try {
      await navigator.locks.request(`saveslot ${this.#options.folder}`, { signal }, () => {
        stopListening();
        const closed = new Promise((resolve) => signal.addEventListener("abort", resolve));
        return !signal.aborted && this.#startWorker(true) && closed;
      });
    } catch {
      // A page that is refused locks is refused storage too, so it has nothing to share.
      stopListening();
      if (!signal.aborted) this.#startWorker(false);
    }
  }

  /** Also when the browser freezes this tab, since other tabs would wait for its Worker. */
  #giveUpWorker() {
    this.#worker?.terminate();
    this.#claim?.abort();
    this.#worker = this.#claim = undefined;
    this.#workerId = "";
  }

  /** @param {boolean} hasLock */
  #startWorker(hasLock) {
    const fail = (/** @type {unknown} */ why) => this.#end(failure("file_error", "worker_failed", `The Worker failed: ${why}`));
    try {
      this.#worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    } catch (error) {
      fail(error);
      return false;
    }
    this.#worker.onerror = (error) => fail(error.message ?? "worker.js could not be loaded.");
    this.#worker.onmessage = ({ data }) => this.#receive(data);
    this.#worker.postMessage({ options: this.#options, tab: this.#tab, hasLock });
    return true;
  }

  /** @param {News} news */
  #receive({ worker, replies, event, except, failure }) {
    if (failure) this.#end(failure);
    if (worker && worker !== this.#workerId) this.#switchWorker(worker);
    for (const [id, reply] of replies ?? []) this.#answer(id, reply);
    if (event && except !== this.#tab) this.#onEvent(event);
  }

  /** @param {string} workerId */
  #switchWorker(workerId) {
    this.#workerId = workerId;
    for (const [id, { call }] of this.#unanswered) {
      if (id <= this.#lastSent && NOT_REPEATABLE.includes(call.name))
        this.#answer(id, failure("retry_later", "interrupted", "The tab that was making this call has closed."));
    }
    this.#outbox = [...this.#unanswered.values()].map(({ call }) => call);
    this.#send();
  }

  /** @param {number} id @param {Reply} reply */
  #answer(id, reply) {
    const { call, resolve } = this.#unanswered.get(id) ?? {};
    resolve?.(reply);
    this.#isStored = reply.isStored ?? this.#isStored;
    if (call?.bytes && call.bytes.length <= MAX_SPARE_BYTES) this.#spareMemory = call.bytes.buffer;
    this.#unanswered.delete(id);
    if (id === this.#lastJournaled && !this.#closed) this.#journal?.remove(this.#tab, id);
  }

  /** @param {boolean} isHidden */
  #setHidden(isHidden) {
    this.#isHidden = isHidden;
    this.#send();
  }

  #send() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    if (this.#isHidden) this.#journalWrites();
    if (!this.#workerId || this.#outbox.length === 0) return;
    (this.#worker ?? this.#calls).postMessage({ tab: this.#tab, worker: this.#workerId, calls: this.#outbox });
    this.#lastSent = this.#lastId;
    this.#outbox = [];
  }

  #journalWrites() {
    const calls = [];
    for (const { call } of this.#unanswered.values()) if (call.id > this.#lastJournaled && isWrite(call)) calls.push(call);
    if (calls.length === 0) return;
    this.#lastJournaled = calls[calls.length - 1].id;
    this.#journal?.add({ tab: this.#tab, format: this.#options.format, build: this.#options.build, calls });
  }

  /** Room for a call's bytes. @param {number} size */
  allocate(size) {
    const spare = this.#spareMemory;
    this.#spareMemory = undefined;
    const fits = spare && spare.byteLength >= size && spare.byteLength <= size * 1.25;
    return new Uint8Array(fits ? spare : new ArrayBuffer(Math.ceil(size * 1.1)), 0, size);
  }

  /**
   * @param {Call["kind"]} kind @param {string} name @param {object} given
   * @param {{bytes?: Uint8Array, signal?: AbortSignal}} [more] It takes the bytes.
   * @returns {Promise<Reply>}
   */
  call(kind, name, given, { bytes, signal } = {}) {
    if (this.#closed) return Promise.resolve(this.#closed);
    if (signal?.aborted) return Promise.resolve(failure("cancelled", "cancelled", "The call was stopped."));
    const call = { kind, name, json: JSON.stringify(given), bytes, id: ++this.#lastId };
    /** @type {Promise<Reply>} */
    const reply = new Promise((resolve) => this.#unanswered.set(call.id, { call, resolve }));
    this.#outbox.push(call);
    if (kind !== "update") this.#send();
    else if (this.#isHidden) queueMicrotask(() => this.#outbox.at(-1) === call && this.#send());
    else this.#timer ||= setTimeout(() => this.#send(), UPDATE_DELAY_MS);
    if (signal) {
      const cancel = () => this.call("read", "cancel", { id: call.id });
      signal.addEventListener("abort", cancel);
      reply.then(() => signal.removeEventListener("abort", cancel));
    }
    return reply;
  }

  async close() {
    await this.call("read", "close", {});
    this.#end(failure("cancelled", "closed", "The store has been closed."));
  }

  /** @param {Reply} reply */
  #end(reply) {
    this.#closed ??= reply;
    this.#giveUpWorker();
    this.#closing.abort();
    this.#calls.close();
    this.#journal?.close();
    this.#outbox = [];
    for (const id of this.#unanswered.keys()) this.#answer(id, reply);
  }
}
