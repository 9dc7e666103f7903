// A version's picture. Players supply it, so only a bitmap of modest size is ever shown.
import { get, path, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { filePath } from "./download.js";

const MAX_BYTES = 8 * 2 ** 20;
const MAX_PIXELS = 4096 * 4096;

/** @param {SaveFile[]} files */
function coverFile(files) {
  const images = files.filter((file) => /\.(png|jpe?g|webp|gif)$/i.test(file.path) && file.size <= MAX_BYTES);
  return images.find((file) => /cover|thumb|screenshot|preview/i.test(file.path)) ?? images[0];
}

/**
 * @param {Place} place
 * @param {Summary | Version} summary
 */
async function coverImage(place, summary) {
  const options = { player: place.player };
  const { files } = "files" in summary ? summary : await get(place.path + path`/versions/${summary.rev}`, options);
  const file = coverFile(files);
  if (!file) return null;

  // A browser tells bitmaps apart by their bytes, but takes SVG only under its own type.
  const blob = await (await send("GET", filePath(place, summary, file), options)).blob();
  const image = h("img", { alt: "Cover", src: URL.createObjectURL(new Blob([blob], { type: "image/png" })) });
  await new Promise((resolve) => (image.onload = image.onerror = resolve));
  URL.revokeObjectURL(image.src);
  // The size comes from the header. Pixels are decoded only once the image is on the page.
  const pixels = image.naturalWidth * image.naturalHeight;
  return pixels > 0 && pixels <= MAX_PIXELS ? image : null;
}

/**
 * A frame that fetches its picture when it scrolls into view. Without one, it stays a placeholder.
 * @param {Place} place
 * @param {Summary | Version} version
 */
export function cover(place, version) {
  const frame = h("div", "cover");
  if (version.deleted) return frame;
  const observer = new IntersectionObserver(async (entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    frame.ariaBusy = "true";
    fill(frame, await coverImage(place, version).catch(() => null)).ariaBusy = null;
  });
  observer.observe(frame);
  return frame;
}
