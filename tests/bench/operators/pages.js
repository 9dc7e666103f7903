// Times each console page in Chromium, from the change of address until its content is laid out.
import { openConsole } from "../../browser/console/page.js";
import { launchBrowser } from "../../browser/support.js";
import { percentile, printTable, whole } from "./figures.js";

const VISITS = 15;

export const PAGE_METHOD = `Each is visited ${VISITS} times in Chromium, with another player each time. "Page" runs from the change of address until the content is laid out. "Call" is the page's slowest request.`;

/** Runs in the page. */
async function timeVisit(hash) {
  const main = document.querySelector("main");
  performance.clearResourceTimings();
  const start = performance.now();
  await new Promise((resolve) => {
    // A search with one result goes on to that player, and stays busy until that page has loaded.
    new MutationObserver((_, observer) => main.ariaBusy === "false" && resolve(observer.disconnect()))
      .observe(main, { attributeFilter: ["aria-busy"] });
    location.hash = hash;
  });
  main.getBoundingClientRect();
  const pageMs = performance.now() - start;
  if (main.querySelector(":scope > [role=alert]")) throw new Error(`${hash}: ${main.textContent}`);
  // An abandoned request has no start time.
  const calls = performance.getEntriesByType("resource").filter((each) => each.requestStart > 0);
  return { pageMs, callMs: Math.max(...calls.map((each) => each.responseEnd - each.requestStart)) };
}

/** `sample` gives a different player each time, so that no page is warm for it. */
export function everydayPages(sample) {
  const search = (text) => `players?q=${encodeURIComponent(text)}`;
  return {
    "Overview": () => "",
    "Players, newest first": () => "players",
    "Search: one letter": () => search(sample().display_name[0]),
    "Search: part of a name": () => search(sample().display_name.slice(0, -2)),
    "Search: an email address": () => search(sample().username),
    "Search: an external id": () => search(sample().external_id),
    "Search: 4 digits of an id": () => search(sample().id.slice(0, 4)),
    "Search: no match": () => search(`${sample().display_name}zzz`),
    "Search: a word that many share": () => search("example"),
    "Player: saves": () => `players/${sample().id}`,
    "Player: one slot": () => `players/${sample().id}/slots/campaign`,
    ...Object.fromEntries(["progress", "devices", "account", "audit"].map((tab) => [`Player: ${tab}`, () => `players/${sample().id}/${tab}`])),
    "Leaderboard, weekly": () => "leaderboards/slayers",
    "Leaderboard, all time": () => "leaderboards/depth",
    "Templates": () => "templates",
    "Template": () => "templates/tutorial",
    "Game document": () => "document",
    "Keys": () => "keys",
    "Audit log": () => "audit",
    "Audit log, whole server": () => "audit?of=server",
  };
}

export const rollbackPages = (id) => ({ "Rollbacks": () => "rollbacks", "This rollback": () => `rollbacks/${id}` });

/** `pages` has a function for each name, which gives the next address to visit. */
export async function measurePages(server, game, pages) {
  const browser = await launchBrowser();
  const visits = new Map(Object.keys(pages).map((name) => [name, []]));
  try {
    const page = await browser.newPage();
    await openConsole(page, server, `${game}/document`);
    for (let round = 0; round < VISITS; round++) {
      for (const [name, address] of Object.entries(pages)) visits.get(name).push(await page.evaluate(timeVisit, `#/${game}/${address()}`));
    }
  } finally {
    await browser.close();
  }

  printTable(["", "Page, median ms", "Page, worst ms", "Call, median ms", "Call, worst ms"], [...visits].map(([name, times]) =>
    [name, ...["pageMs", "callMs"].flatMap((kind) => [0.5, 1].map((fraction) => whole(percentile(times.map((time) => time[kind]), fraction))))]));
}
