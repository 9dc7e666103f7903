// Saves a reply to the operator's disk. A plain link can't, as it carries no token.
import { path, send } from "../lib/api.js";
import { fill, h, theirs } from "../lib/dom.js";
import { bytes } from "../lib/format.js";
import { lastingToast } from "./toast.js";
import { button } from "./widgets.js";

const KEEP_URL_MS = 60_000;

/**
 * @param {Place} place
 * @param {Summary} version
 * @param {SaveFile} file
 */
export function filePath(place, version, file) {
  return place.path + path`/versions/${version.rev}/files` + file.path.split("/").map((name) => path`/${name}`).join("");
}

/**
 * The body streams into a blob, which the browser keeps outside the page's memory. A reply that is
 * cut short fails, and leaves no file.
 * @param {string} name
 * @param {string} target
 * @param {string} [player]
 */
export async function download(name, target, player) {
  const stop = new AbortController();
  const amount = h("span", { "aria-hidden": "true" });
  const message = lastingToast(h("p", {}, "Downloading ", theirs(name), " ", amount), button("Cancel", () => stop.abort()));
  let received = 0;
  const meter = new TransformStream({
    transform(chunk, output) {
      fill(amount, bytes((received += chunk.length)));
      output.enqueue(chunk);
    },
  });
  try {
    const { body } = await send("GET", target, { player, signal: stop.signal });
    // With this type, a player's file is never rendered as a page of our origin.
    const headers = { "Content-Type": "application/octet-stream" };
    const blob = await new Response(body?.pipeThrough(meter), { headers }).blob().catch(() => {
      stop.signal.throwIfAborted();
      throw new Error(`The download stopped after ${bytes(received)}, so nothing was saved. Try again.`);
    });
    const href = URL.createObjectURL(blob);
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_URL_MS);
  } finally {
    message.remove();
  }
}

/**
 * @param {Place} place
 * @param {Version} version
 * @param {SaveFile} file
 */
export function downloadFile(place, version, file) {
  const name = `${version.slot}-v${version.version}-${file.path.split("/").pop()}`;
  return download(name, filePath(place, version, file), place.player);
}
