// The Worker: it runs the library, for its own tab and for any others. A write is answered once it is on disk.
import { openFiles } from "./disk.js";
import { Engine } from "./engine.js";
import { describeWrite, earlierReply, examineWrite } from "./interrupted.js";
import { Journal } from "./journal.js";
import { channels, failure, isWrite, newId } from "./messages.js";
import { Tabs } from "./tabs.js";

/** @import {Batch, Call, News, Reply} from "./messages.js" */
/** @import {Tab} from "./tabs.js" */

const OK = { status: "ok" };
const workerId = newId();
const engine = new Engine(handleEvent);
/** Network calls that have begun, by the library's id. @type {Map<number, {tab: Tab, call: Call}>} */
const begun = new Map();
/** The slots whose conflicts a new tab must be told of. @type {Set<string>} */
const conflicts = new Set();
/** @type {{options: Record<string, any>, tab: string, hasLock: boolean}} */
let owner;
/** @type {Tabs} */
let tabs;
/** @type {Journal | undefined} */
let journal;
/** @type {BroadcastChannel | undefined} */
let news;
/** @type {FileSystemSyncAccessHandle[] | undefined} */
let files;
let isClosed = false;
let queue = Promise.resolve();

/** @param {News} message */
function tellAll(message) {
  postMessage(message);
  news?.postMessage(message);
}

/** @param {string} tab @param {News} message */
function tell(tab, message) {
  if (tab === owner.tab) return postMessage(message);
  const channel = channels.tab(tab);
  channel.postMessage(message);
  channel.close();
}

const storeEvent = (/** @type {string} */ event, name = "", code = "", detail = "") => ({ event, name, code, detail });

/** Its tab then closes the store, and another tab takes over. @param {any} error */
function crash(error) {
  isClosed = true;
  postMessage({ failure: failure("file_error", "worker_failed", `The Worker failed: ${error?.message ?? JSON.stringify(error)}`) });
}

/** Does one job at a time. @param {() => Promise<void>} job */
function enqueue(job) {
  queue = queue.then(() => (isClosed ? undefined : job())).catch(crash);
}

/** @param {Tab} tab @param {Call} call @param {string} slot @param {Reply} reply */
function noteSlot(tab, call, slot, reply) {
  if (tabs.noteSlot(tab, call.name, slot, reply)) tellAll({ event: storeEvent("changed", slot), except: tab.id });
  if (reply.sides?.length === 0 || (call.name === "choose" && reply.status === "ok")) conflicts.delete(slot);
}

/** @param {Reply} event */
function handleEvent(event) {
  if (event.event === "conflict") conflicts.add(event.name);
  const caller = begun.get(event.call);
  if (!caller) return tellAll({ event: storeEvent(event.event, event.name, event.code, event.detail) });
  const { tab, call } = caller;
  begun.delete(event.call);
  noteSlot(tab, call, JSON.parse(call.json).slot, event);
  if (event.status === "ok" && ["sign_in", "sign_out", "erase"].includes(call.name)) {
    conflicts.clear();
    tabs.forgetSlots(tab);
    tabs.write();
    tellAll({ event: storeEvent("account_changed"), except: tab.id });
  }
  tell(tab.id, { replies: [[call.id, event]] });
}

/** @param {Tab} tab @param {object} options */
async function join(tab, options) {
  const canonical = (/** @type {object} */ given) => JSON.stringify(given, Object.keys(given).sort());
  // Its saves would be marked with this tab's format, or sent to this tab's server.
  if (canonical(options) !== canonical(owner.options))
    return failure("in_use", "in_use", "Another tab has opened this store with other options, as an older build would. Close it first.");
  await replay();
  for (const slot of conflicts) tell(tab.id, { event: storeEvent("conflict", slot) });
  return { ...OK, isStored: Boolean(files) };
}

/** @param {Tab} tab @param {Call[]} calls */
async function noteRunning(tab, calls) {
  tab.running = await describeWrite(engine, calls);
  tabs.write();
}

/** @param {Tab} tab @param {Call} call @param {object} given */
async function save(tab, call, given) {
  const earlier = await earlierReply(engine, tab, call);
  if (earlier) return earlier;
  await noteRunning(tab, [call]);
  return engine.call("save", { ...given, ...tabs.origin(tab, given) }, call.bytes);
}

/** Gives nothing for a network call that has begun. @param {Tab} tab @param {Call} call @returns {Promise<Reply | undefined>} */
async function run(tab, call) {
  const given = JSON.parse(call.json);
  if (call.name === "join") return join(tab, given);
  if (call.name === "cancel" || call.name === "close") {
    for (const [id, caller] of begun) if (caller.tab === tab && (call.name === "close" || caller.call.id === given.id)) engine.cancel(id);
    isClosed = call.name === "close" && tab.id === owner.tab;
    return OK;
  }
  if (call.kind === "network") {
    const reply = await engine.begin(call.name, given);
    if (!reply.call) return reply;
    begun.set(reply.call, { tab, call });
    return undefined;
  }
  let reply = isWrite(call) ? tabs.replyInPlaceOf(tab, call, given) : undefined;
  if (!reply) {
    reply = await (call.name === "save" ? save(tab, call, given) : engine.call(call.name, call.name === "choose" ? { id: given.id } : given));
    noteSlot(tab, call, given.slot, reply);
  }
  if (isWrite(call)) tabs.noteWrite(tab, call, reply);
  return reply;
}

/** @param {string} tabId @param {Call[]} calls @param {(replies: [number, Reply][]) => void} answer */
async function runAll(tabId, calls, answer) {
  const tab = tabs.find(tabId, calls[0]);
  /** @type {[number, Reply][]} */
  let replies = [];
  for (const [index, call] of calls.entries()) {
    if (call.kind === "update" && calls[index - 1]?.kind !== "update") {
      let end = index;
      while (calls[end]?.kind === "update") end++;
      if (calls[end - 1].id > tab.done) await noteRunning(tab, calls.slice(index, end));
    }
    const reply = await run(tab, call);
    if (reply) replies.push([call.id, reply]);
    if (call.kind === "update") {
      if (calls[index + 1]?.kind === "update") continue;
      const persisted = await engine.call("persist", {});
      if (persisted.status !== "ok") replies = replies.map(([id]) => [id, persisted]);
    }
    if (isWrite(call) || call.name === "load" || call.name === "join") tabs.write();
    answer(replies);
    replies = [];
  }
}

/**
 * Runs the writes that pages left in the journal.
 * @param {(entry: import("./journal.js").Entry) => Promise<boolean>} [prepare] Says whether an entry can be run.
 */
async function replay(prepare) {
  for (const entry of (await journal?.entries()) ?? []) {
    const { tab, format, build, calls } = entry;
    if (!(prepare ? await prepare(entry) : format === owner.options.format && build === owner.options.build)) continue;
    await runAll(tab, calls, (replies) => {
      for (const [, { status, code, detail }] of replies) if (status !== "ok") tellAll({ event: storeEvent("refused", "", code, detail) });
    });
    journal?.remove(tab, calls[calls.length - 1].id);
  }
}

/** @param {Batch} batch */
function serve({ tab, worker, calls }) {
  if (worker !== workerId) return;
  enqueue(async () => {
    await runAll(tab, calls, (replies) => tell(tab, { replies }));
    if (!isClosed) engine.wake();
  });
}

async function start() {
  const { options, hasLock } = owner;
  const opening = hasLock ? openFiles(options.folder) : Promise.resolve(undefined);
  [files, journal] = await Promise.all([opening, hasLock ? Journal.open(options.folder) : undefined, engine.start(opening)]);
  tabs = new Tabs(engine.FS);
  const open = async (/** @type {object} */ changes) => {
    const reply = await engine.open({ ...options, ...changes });
    tabs.noteOpening();
    if (reply.status === "ok") for (const tab of tabs.all()) await examineWrite(engine, tab);
    tabs.write();
    return reply;
  };
  // An earlier build may have left them, and its saves must be marked with its own format.
  await replay(async ({ format, build }) => (await open({ format, build })).status === "ok");
  const opened = await open({});
  if (opened.status !== "ok") return postMessage({ failure: opened });
  if (hasLock) {
    news = channels.news(options.folder);
    channels.calls(options.folder).onmessage = ({ data }) => (data.calls ? serve(data) : tellAll({ worker: workerId }));
  }
  tellAll({ worker: workerId });
}

addEventListener("unhandledrejection", (event) => crash(event.reason));
addEventListener("message", ({ data }) => {
  if (owner) return serve(data);
  owner = data;
  enqueue(start);
});
