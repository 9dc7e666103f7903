// A service worker, so that the game starts with no network. It keeps the game's files, and never touches saves.
const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const PACKAGE = ["index", "connection", "journal", "messages", "worker", "tabs", "interrupted", "engine", "disk", "http", "compiled"];
const FILES = ["./", "index.html", "game.js", "saveslot/compiled.wasm", ...PACKAGE.map((name) => `saveslot/${name}.js`)]
  .map((file) => new URL(file, location.href).href);

worker.addEventListener("install", (event) => event.waitUntil(caches.open("lanterns").then((cache) => cache.addAll(FILES))));

/** @param {Request} request @param {string} file */
async function latestOrKept(request, file) {
  const cache = await caches.open("lanterns");
  try {
    const response = await fetch(request);
    if (response.ok) await cache.put(file, response.clone());
    return response;
  } catch {
    return (await cache.match(file)) ?? Response.error();
  }
}

worker.addEventListener("fetch", (event) => {
  const file = event.request.url.split("?")[0];
  if (FILES.includes(file)) event.respondWith(latestOrKept(event.request, file));
});
