// make bench-web: what the package costs a game's thread, and how long a warm start takes.
/* global Store */
import { statSync } from "node:fs";
import { startServer } from "../browser/support.js";
import { launch, newProject } from "./project.js";

const STARTS = 20;

/** Runs in the page. Gives milliseconds. */
async function play(options) {
  const store = await Store.open(options);
  const nextFrame = () => new Promise((resolve) => setTimeout(resolve, 4));
  const times = { updates: [], saves: [], stored: [] };
  for (let frame = 0; frame < 1000; frame++) {
    for (let update = 0; update < 10; update++) {
      const start = performance.now();
      store.updateStat("kills", 1);
      times.updates.push(performance.now() - start);
    }
    await nextFrame();
  }
  await store.flush();
  const bytes = Uint8Array.from({ length: 1 << 20 }, () => Math.random() * 16);
  for (let save = 0; save < 100; save++) {
    bytes[save]++;
    const start = performance.now();
    const saving = store.save("quick", bytes);
    times.saves.push(performance.now() - start);
    await saving;
    times.stored.push(performance.now() - start);
    await nextFrame();
  }
  await store.flush();
  return times;
}

async function start(options) {
  const begun = performance.now();
  const save = await (await Store.open(options)).load("quick");
  if (save.data.length !== 1 << 20) throw new Error("That is not the save.");
  return performance.now() - begun;
}

function report(name, times, unit) {
  const sorted = times.map((ms) => (unit === "µs" ? ms * 1000 : ms)).sort((a, b) => a - b);
  const at = (share) => sorted[Math.ceil(share * sorted.length) - 1].toFixed(unit === "µs" ? 0 : 2).padStart(8);
  console.log(`${name.padEnd(42)} p50 ${at(0.5)} ${unit}   p99 ${at(0.99)} ${unit}`);
}

const project = await newProject();
// Only for the clock, which otherwise counts in steps of 100 µs, and with these in steps of 5.
project.headers = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };
const server = await startServer();
const browser = await launch(project.newProfile());
try {
  const options = { folder: "bench", server: server.url };
  const [page] = browser.pages();
  await page.goto(project.url);
  const { updates, saves, stored } = await page.evaluate(play, options);
  const starts = [];
  while (starts.length < STARTS) {
    await page.reload();
    starts.push(await page.evaluate(start, options));
  }
  report("A stat update, on the game's thread", updates, "µs");
  report("A 1 MiB save, on the game's thread", saves, "ms");
  report("The same, until it is on disk", stored, "ms");
  report("Open, and load 1 MiB, after a reload", starts, "ms");
  console.log(`There is no poll. The package is ${Math.round(statSync(process.env.PACKAGE).size / 1000)} KB gzipped.`);
} finally {
  await browser.close();
  await server.stop().finally(project.remove);
}
