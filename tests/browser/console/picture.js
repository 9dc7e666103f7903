// Small PNG files, for covers.
import { deflateSync, gzipSync } from "node:zlib";

function chunk(type, data) {
  const body = Buffer.concat([Buffer.from(type), data]);
  const framed = Buffer.alloc(body.length + 8);
  framed.writeUInt32BE(data.length);
  body.copy(framed, 4);
  // PNG's checksum is the one in gzip's trailer. Node.js 18 has no function for it.
  framed.writeUInt32BE(gzipSync(body).subarray(-8).readUInt32LE(), body.length + 4);
  return framed;
}

/** A picture with a palette of RGB triples. `paint(x, y)` gives each pixel's index in it. */
export function png(width, height, palette, paint) {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 3, 0, 0, 0]);
  header.writeUInt32BE(width, 0);
  header.writeUInt32BE(height, 4);
  const rows = Buffer.alloc((width + 1) * height);
  for (let y = 0; paint && y < height; y++) {
    for (let x = 0; x < width; x++) rows[y * (width + 1) + 1 + x] = paint(x, y);
  }
  return Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), chunk("IHDR", header),
    chunk("PLTE", Buffer.from(palette.flat())), chunk("IDAT", deflateSync(rows)), chunk("IEND", Buffer.alloc(0))]);
}

/** Three ridges under a sun. The seed picks the shapes and the colours. */
export function landscape(seed) {
  const schemes = [
    ["f6c58e", "fff4d6", "d9825f", "8f4a54", "43284a"],
    ["a9dcd6", "fdfbe3", "5aa79b", "2f7474", "17414f"],
    ["28315e", "f1ecc9", "48508c", "343a70", "191c3d"],
    ["e9a3a0", "ffe9c7", "a8688f", "684a80", "2f2b57"],
  ];
  const palette = schemes[seed % schemes.length].map((colour) => [...Buffer.from(colour, "hex")]);
  const ridge = (x, n) => 50 + n * 24 + 14 * Math.sin(x / (38 - n * 6) + seed * (n + 2)) + 6 * Math.sin(x / 13 + seed + n * 2);
  return png(240, 150, palette, (x, y) =>
    [3, 2, 1].find((n) => y > ridge(x, n)) + 1 || Number(Math.hypot(x - 50 - ((seed * 53) % 150), y - 38) < 17));
}
