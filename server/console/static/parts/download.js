// Saves a reply to the operator's disk. A plain link can't, as it carries no token.
import { path, send } from "../lib/api.js";
import { fill, h, userText } from "../lib/dom.js";
import { bytes } from "../lib/format.js";
import { zip } from "../lib/zip.js";
import { lastingToast } from "./toast.js";
import { button } from "./widgets.js";

const KEEP_URL_MS = 60_000;
const FILES_AT_ONCE = 4;

/**
 * @param {Place} place
 * @param {Summary} version
 * @param {SaveFile} file
 */
export function filePath(place, version, file) {
  return place.path + path`/versions/${version.rev}/files` + file.path.split("/").map((name) => path`/${name}`).join("");
}

/**
 * Shows the progress of a download, and saves the blob that `make` builds from replies. Each reply
 * streams into a blob, which the browser keeps outside the page's memory. One that is cut short
 * fails, and leaves no file.
 * @param {string} name
 * @param {string | undefined} player
 * @param {(fetchBlob: (target: string) => Promise<Blob>) => Promise<Blob>} make
 */
async function save(name, player, make) {
  const stop = new AbortController();
  const amount = h("span", { "aria-hidden": "true" });
  const message = lastingToast(h("p", {}, "Downloading ", userText(name), " ", amount), button("Cancel", () => stop.abort()));
  let received = 0;
  const fetchBlob = async (/** @type {string} */ target) => {
    const { body } = await send("GET", target, { player, signal: stop.signal, mayBeSlow: true });
    const meter = new TransformStream({
      transform(chunk, output) {
        fill(amount, bytes((received += chunk.length)));
        output.enqueue(chunk);
      },
    });
    return new Response(body?.pipeThrough(meter)).blob().catch(() => {
      stop.signal.throwIfAborted();
      throw new Error(`The download stopped after ${bytes(received)}, so nothing was saved. Try again.`);
    });
  };
  try {
    // With this type, a player's file is never rendered as a page of our origin.
    const href = URL.createObjectURL(new Blob([await make(fetchBlob)], { type: "application/octet-stream" }));
    stop.signal.throwIfAborted();
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_URL_MS);
  } finally {
    stop.abort();
    message.remove();
  }
}

/**
 * @param {string} name
 * @param {string} target
 * @param {string} [player]
 */
export const download = (name, target, player) => save(name, player, (fetchBlob) => fetchBlob(target));

/**
 * @param {Place} place
 * @param {Version} version
 * @param {SaveFile} file
 */
export function downloadFile(place, version, file) {
  const name = `${version.slot}-v${version.version}-${file.path.split("/").pop()}`;
  return download(name, filePath(place, version, file), place.player);
}

/**
 * Downloads a version: its only file, or else a zip of its files under their paths.
 * @param {Place} place
 * @param {Version} version
 */
export function downloadVersion(place, version) {
  const { files } = version;
  if (files.length === 1) return downloadFile(place, version, files[0]);
  return save(`${version.slot}-v${version.version}.zip`, place.player, async (fetchBlob) => {
    /** @type {Parameters<typeof zip>[0]} */
    const entries = [];
    const waiting = files.entries();
    await Promise.all(Array.from({ length: FILES_AT_ONCE }, async () => {
      for (const [i, file] of waiting) {
        const time = new Date(file.modified_us ? file.modified_us / 1000 : version.saved_at);
        entries[i] = { path: file.path, time, content: await fetchBlob(filePath(place, version, file)) };
      }
    }));
    return zip(entries);
  });
}
