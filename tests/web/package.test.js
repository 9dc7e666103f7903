// What the package promises in a browser. Each test has a store of its own.
/* global Store, store */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { after, before, test as nodeTest } from "node:test";
import { startServer } from "../browser/support.js";
import { kill, launch, newProject, startProxy } from "./project.js";

let server, project, browser;
let stores = 0;
const test = (name, run) => nodeTest(name, { timeout: 120_000 }, run);

before(async () => {
  project = await newProject();
  server = await startServer();
  browser = await launch(project.newProfile());
});

after(async () => {
  await browser.close();
  await server.stop().finally(project.remove);
});

const newOptions = (more) => ({ folder: `store ${++stores}`, server: server.url, ...more });
const openStore = (page, options) => page.evaluate(async (options) => void (window.store = await Store.open(options)), options);
const call = (page, name, ...given) => page.evaluate(([name, given]) => store[name](...given), [name, given]);
const load = (page, slot = "quick") => page.evaluate((slot) => store.load(slot).then((save) => save.text?.() ?? save.status), slot);
const sides = (page) => page.evaluate(async () => {
  const rivals = (await store.sides("quick")).filter((side) => !side.ancestor);
  return (await Promise.all(rivals.map(async (side) => (await store.peek(side)).text()))).sort();
});

async function newTab(t, options, context = browser) {
  const page = await context.newPage();
  t.after(() => page.close());
  await page.goto(project.url);
  if (options) await openStore(page, options);
  return page;
}

async function pair(first, second) {
  const { result } = await call(first, "pairingCode");
  assert.equal((await call(second, "signIn", { pairingCode: result.pairing_code })).status, "ok");
}

test("the package is at most 900 KB gzipped", () => assert.ok(statSync(process.env.PACKAGE).size <= 900_000));

test("its types tell a save from none", () => {
  project.write("game.ts", `import { Store } from "saveslot";
    const save = await (await Store.open({ folder: "game" })).load("quick");
    if (save.status === "ok") save.info.label?.trim();
    // @ts-expect-error There may be no save.
    save.text();`);
  const flags = ["--noEmit", "--strict", "--target", "es2022", "--module", "nodenext"];
  execFileSync(resolve("tests/node_modules/.bin/tsc"), [...flags, "game.ts"], { cwd: project.folder, stdio: "inherit" });
});

test("the manual's five lines save, load and sync", async (t) => {
  const [, html] = /```html\n(.*?)```/s.exec(readFileSync("docs/web.md", "utf8"));
  project.write("manual.html", html.replace("http://127.0.0.1:8080", server.url).replace("</script>", "Object.assign(window, { store, level });$&"));
  const page = await newTab(t);
  for (const level of [1, 2]) {
    await page.goto(`${project.url}/manual.html`);
    assert.equal(await (await page.waitForFunction(() => window.level)).jsonValue(), level);
  }
  await page.waitForFunction(() => (store.describe("quick").then(({ info }) => (window.rev = info.rev)), window.rev));
});

test("a save that has resolved survives a killed browser", async (t) => {
  const [profile, options] = [project.newProfile(), newOptions({ server: undefined })];
  const killed = await launch(profile);
  const page = await newTab(t, options, killed);
  await page.evaluate(async () => {
    for (let level = 1; level <= 20; level++) await store.save("quick", `level ${level}`.padEnd(300_000));
  });
  await kill(killed);
  const again = await launch(profile);
  t.after(() => again.close());
  assert.equal((await load(await newTab(t, options, again))).trim(), "level 20");
});

test("a stalled download delays no save, and then goes on", async (t) => {
  const proxy = await startProxy(server);
  const [pc, phone] = [await newTab(t, newOptions()), await newTab(t, newOptions({ server: proxy.url }))];
  await pair(pc, phone);
  // Large enough for a resumable upload, and for the server to store it as several frames.
  const makeWorld = () => void (window.world = Uint8Array.from({ length: 12 << 20 }, (_, at) => (Math.sin(at >> 1) * 1e9) & 63));
  await Promise.all([pc.evaluate(makeWorld), phone.evaluate(makeWorld)]);
  await pc.evaluate(() => store.save("world", window.world));
  assert.equal((await call(pc, "flush", { timeoutMs: 90_000 })).status, "ok");

  const stalled = new Promise((resolve) => {
    proxy.intercept = (request, response, forward) =>
      request.method === "GET" && request.url.includes("/files/") && forward((reply) => {
        response.writeHead(reply.statusCode, reply.headers).flushHeaders();
        resolve(() => reply.pipe(response));
      });
  });
  await phone.evaluate(() => void store.refresh({ timeoutMs: 90_000 }));
  const goOn = await stalled;
  await call(phone, "save", "quick", "level 1");
  assert.equal(await load(phone), "level 1");
  assert.equal((await call(phone, "transfer", "world")).isUpload, false);

  proxy.intercept = undefined;
  goOn();
  assert.equal((await call(phone, "refresh", { timeoutMs: 90_000 })).status, "ok");
  assert.ok(await phone.evaluate(async () => indexedDB.cmp((await store.load("world")).data, window.world) === 0));
});

test("a small change to a large save travels as a delta, both ways", async (t) => {
  const [pc, phone] = [await newTab(t, newOptions()), await newTab(t, newOptions())];
  await pair(pc, phone);
  await pc.evaluate(() => void (window.world = Array.from({ length: 50_000 }, Math.random).join()));
  const traffic = [];
  for (const level of [1, 2]) {
    await pc.evaluate((level) => store.save("quick", `${level}:${window.world}`), level);
    await call(pc, "flush");
    await call(phone, "refresh");
    assert.ok((await load(phone)) === `${level}:${await pc.evaluate(() => window.world)}`);
    traffic.push([(await call(pc, "state")).sentBytes, (await call(phone, "state")).receivedBytes]);
  }
  for (const way of [0, 1]) assert.ok(traffic[1][way] - traffic[0][way] < traffic[0][way] / 20, String(traffic));
});

test("a network call can be cancelled, and times out", async (t) => {
  const proxy = await startProxy(server);
  proxy.intercept = () => true;
  const page = await newTab(t, newOptions({ server: proxy.url }));
  assert.equal(await page.evaluate(async () => (await store.profile({ signal: AbortSignal.timeout(100) })).status), "cancelled");
  assert.equal((await call(page, "refresh", { timeoutMs: 100 })).status, "timed_out");
});

test("files, labels, settings and bad input", async (t) => {
  const page = await newTab(t, newOptions({ server: undefined }));
  assert.deepEqual(await page.evaluate(async () => {
    const bytes = Uint8Array.of(9, 0, 255, 9);
    const saving = store.save("quick", new Map([["a/b", bytes.subarray(1, 3)], ["empty", ""]]), { label: "🙂".slice(0, 1), meta: { hit_points: 3 } });
    bytes.fill(1);
    await saving;
    const { files, info } = await store.load("quick");
    await store.setSetting("volume", 0, { thisDevice: true });
    await store.note("bestiary", "bat");
    const statusOf = (promise) => promise.catch((error) => error.status);
    return [
      [...files].map(([path, data]) => [path, ...data]), info.label, info.meta, await store.setting("volume", 1), await store.entry("bestiary", "bat"),
      await statusOf(store.save("quick", { level: 1 })), await statusOf(store.save("quick", "", { lable: "" })),
      await statusOf(store.updateStat("kills", NaN)), await statusOf(Store.open({ folder: "other", onConflict: "ask" })),
      await store.delete("quick"), await store.close().then(() => statusOf(store.save("quick", ""))),
    ];
  }), [[["a/b", 0, 255], ["empty"]], "\ufffd", { hit_points: 3 }, 0, "new", "invalid", "invalid", "invalid", "invalid", true, "cancelled"]);
});

test("two tabs that continue one save keep both, and neither deletes what it hasn't seen", async (t) => {
  const options = newOptions();
  const [first, second] = [await newTab(t, options), await newTab(t, options)];
  await call(first, "save", "quick", "level 1");
  assert.equal(await load(second), "level 1");
  await call(first, "save", "quick", "first");
  await assert.rejects(call(second, "delete", "quick"), /Another tab has changed/);
  await call(second, "save", "quick", "second");
  await call(first, "save", "quick", "first, again");
  assert.equal((await call(second, "flush")).status, "ok");
  assert.deepEqual(await sides(second), ["first, again", "second"]);
  await assert.rejects(newTab(t, { ...options, format: 2 }), /other options/);
});

test("a tab that has loaded nothing doesn't replace another's game", async (t) => {
  const options = newOptions({ server: undefined });
  const [first, second] = [await newTab(t, options), await newTab(t, options)];
  await call(first, "save", "quick", "first");
  await call(second, "save", "quick", "second");
  assert.deepEqual(await sides(first), ["first", "second"]);
});

test("when the tab with the Worker closes, another's calls each count once", async (t) => {
  const options = newOptions({ server: undefined });
  const [first, second] = [await newTab(t, options), await newTab(t, options)];
  await call(second, "save", "quick", "level 1");
  const playing = second.evaluate(async () => {
    for (window.level = 2; window.level <= 20; window.level++) {
      store.updateStat("kills", 1);
      await store.save("quick", `level ${window.level}`);
    }
  });
  await first.close();
  await playing;
  assert.deepEqual([await load(second), await call(second, "stat", "kills"), await sides(second)], ["level 20", 19, []]);
});

for (const when of ["before", "after"]) {
  test(`a write counts once if the Worker stops just ${when} it is committed`, async (t) => {
    for (const [write, wanted] of [[["save", "quick", "level 2"], ["level 2", 0]], [["updateStat", "kills", 1], ["level 1", 1]]]) {
      const options = newOptions({ server: undefined });
      const [first, second] = [await newTab(t, options), await newTab(t, options)];
      await call(second, "save", "quick", "level 1");
      const [worker] = first.workers();
      await worker.evaluate((when) => {
        const { prototype } = self.FileSystemSyncAccessHandle;
        const { write } = prototype;
        const stop = () => {
          console.log("stopped");
          for (;;);
        };
        if (when === "after") prototype.flush = stop;
        else prototype.write = function (bytes, at) {
          return bytes.length === 8192 ? stop() : write.call(this, bytes, at);
        };
      }, when);
      const stopped = first.waitForEvent("console");
      const writing = call(second, ...write);
      await stopped;
      await first.close();
      await writing;
      assert.deepEqual([await load(second), await call(second, "stat", "kills")], wanted);
      await call(second, "save", "quick", "level 3");
      assert.deepEqual(await sides(second), []);
    }
  });
}

test("a frozen tab keeps no other waiting, and goes on afterwards", async (t) => {
  const options = newOptions({ server: undefined });
  const first = await newTab(t, options);
  await call(first, "save", "quick", "level 1");
  // A browser doesn't freeze a page that is being driven, so these are its events alone.
  await first.evaluate(() => document.dispatchEvent(new Event("freeze")));
  const second = await newTab(t, options);
  assert.deepEqual([await load(second), second.workers().length], ["level 1", 1]);
  await first.evaluate(() => document.dispatchEvent(new Event("resume")));
  await call(first, "save", "quick", "level 2");
  assert.deepEqual([await load(second), await sides(second)], ["level 2", []]);
});

for (const [how, leave] of [["closes", (page) => page.close({ runBeforeUnload: true })], ["is left", (page) => page.goto("about:blank")]]) {
  test(`a save made as the page ${how} is kept, in its own format`, async (t) => {
    const options = newOptions({ server: undefined, format: 1 });
    const page = await newTab(t, options);
    await call(page, "save", "quick", "level 1");
    await page.evaluate(() => addEventListener("pagehide", () => {
      store.updateStat("kills", 1);
      store.save("quick", "level 2".padEnd(1 << 20));
    }));
    await leave(page);
    if (how === "closes" && !page.isClosed()) await page.waitForEvent("close");
    const next = await newTab(t, { ...options, format: 2, upgrades: [null, null] });
    const { info } = await call(next, "describe", "quick");
    assert.deepEqual([(await load(next)).trim(), info.format, info.conflict, await call(next, "stat", "kills")], ["level 2", 1, false, 1]);
  });
}

test("it saves and syncs in a cross-origin iframe", async (t) => {
  project.write("portal.html", `<iframe src="${project.url}/"></iframe>`);
  const [page, options] = [await newTab(t), newOptions()];
  for (const found of ["not_synced", "level 1"]) {
    await page.goto(`${project.url.replace("localhost", "127.0.0.1")}/portal.html`);
    const [, frame] = page.frames();
    await openStore(frame, options);
    assert.deepEqual([await frame.evaluate(() => store.isStored), (await load(frame)).replace("no_save", "not_synced")], [true, found]);
    await call(frame, "save", "quick", "level 1");
    assert.equal((await call(frame, "flush")).status, "ok");
  }
});

async function tabWithQuota(t, quotaSize) {
  const context = await launch(project.newProfile());
  t.after(() => context.close());
  const page = await newTab(t, undefined, context);
  await (await context.newCDPSession(page)).send("Storage.overrideQuotaForOrigin", { origin: project.url, quotaSize });
  return page;
}

/** A headless browser has no setting that blocks a site's data, so this does what that setting does. */
async function blockedTab(t) {
  const page = await newTab(t);
  await page.evaluate(() => {
    const refuse = () => {
      throw new DOMException("Access is denied.", "SecurityError");
    };
    indexedDB.open = refuse;
    navigator.locks.request = async () => refuse();
  });
  return page;
}

for (const [how, newRefusingTab] of [["blocks storage", blockedTab], ["has no room", (t) => tabWithQuota(t, 100_000)]]) {
  test(`if the browser ${how}, it says so, and still syncs`, async (t) => {
    const [page, other] = [await newRefusingTab(t), await newTab(t, newOptions())];
    await openStore(page, newOptions());
    assert.equal(await page.evaluate(() => store.isStored), false);
    await call(page, "save", "quick", "level 1");
    assert.equal((await call(page, "flush")).status, "ok");
    await pair(page, other);
    await call(other, "refresh");
    assert.equal(await load(other), "level 1");
  });
}

test("a save that there is no room for rejects, and keeps the last", async (t) => {
  const page = await tabWithQuota(t, 10 << 20);
  await openStore(page, newOptions({ server: undefined }));
  assert.ok(await page.evaluate(() => store.isStored));
  await call(page, "save", "quick", "level 1");
  const saveTooMuch = () => store.save("quick", new Float64Array(2 << 20).map(Math.random)).catch((error) => error.status);
  assert.equal(await page.evaluate(saveTooMuch), "file_error");
  assert.equal(await load(page), "level 1");
  await call(page, "save", "quick", "level 2");
  assert.equal(await load(page), "level 2");
});

test("a store whose database is damaged opens, and is usable again", async (t) => {
  const options = newOptions();
  const [page, other] = [await newTab(t, options), await newTab(t, newOptions())];
  await call(other, "save", "quick", "level 1");
  await call(other, "flush");
  await call(page, "close");
  await page.evaluate(async (name) => {
    const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle(`saveslot-${encodeURIComponent(name)}`);
    for await (const file of folder.values()) {
      if ((await file.getFile()).size <= 8192) continue;
      let writer;
      // Until the Worker has let go of it.
      while (!(writer = await file.createWritable({ keepExistingData: true }).catch(() => null)));
      await writer.write({ type: "write", position: 4096, data: new Uint8Array(4096).fill(7) });
      await writer.close();
    }
  }, options.folder);
  await openStore(page, options);
  await pair(other, page);
  await call(page, "refresh");
  await call(page, "close");
  await openStore(page, options);
  assert.equal(await load(page), "level 1");
});
