// Zip files of up to 4 GiB and 65,534 entries. It writes them uncompressed, and reads deflate too.

/** @typedef {{ path: string, content: Blob }} Entry */

const [FILE_HEADER, DIRECTORY_ENTRY, DIRECTORY_END] = [0x04034b50, 0x02014b50, 0x06054b50];
const [STORED, DEFLATED] = [0, 8];
const [IS_ENCRYPTED, IS_UTF8] = [1, 0x800];
const [MAX_ENTRIES, MAX_BYTES] = [0xfffe, 0xfffffffe];
const [FILE_TYPE_BITS, LINK_TYPE] = [0o170000, 0o120000];
const END_BYTES = 22;

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

/** @param {Blob} blob */
async function crc32(blob) {
  let crc = -1;
  const reader = blob.stream().getReader();
  for (let chunk; (chunk = (await reader.read()).value);) {
    for (let i = 0; i < chunk.length; i++) crc = CRC_TABLE[(crc ^ chunk[i]) & 0xff] ^ (crc >>> 8);
  }
  return ~crc >>> 0;
}

/** Splits a 32-bit field into two 16-bit ones. @param {number} value */
const wide = (value) => [value & 0xffff, value >>> 16];

/** @param {number[]} fields of 16 bits */
const littleEndian = (...fields) => Uint8Array.from(fields.flatMap((field) => [field & 0xff, field >>> 8]));

/** A zip's times are local, and run from 1980 to 2107. @param {Date} time */
const dosTime = (time) => [(time.getHours() << 11) | (time.getMinutes() << 5) | (time.getSeconds() >> 1),
  (Math.min(Math.max(time.getFullYear() - 1980, 0), 127) << 9) | ((time.getMonth() + 1) << 5) | time.getDate()];

/** @param {(Entry & { time: Date })[]} entries */
export async function zip(entries) {
  const files = [];
  const listing = [];
  let offset = 0;
  for (const { path, content, time } of entries) {
    const name = new TextEncoder().encode(path);
    const common = [20, IS_UTF8, STORED, ...dosTime(time), ...wide(await crc32(content)), ...wide(content.size), ...wide(content.size), name.length, 0];
    const header = littleEndian(...wide(FILE_HEADER), ...common);
    files.push(header, name, content);
    // Made on Unix, as a plain file that all may read: some tools heed IS_UTF8 only then.
    listing.push(littleEndian(...wide(DIRECTORY_ENTRY), 0x314, ...common, 0, 0, 0, 0, 0o100644, ...wide(offset)), name);
    offset += header.length + name.length + content.size;
  }
  const directory = new Blob(listing);
  if (entries.length > MAX_ENTRIES || offset + directory.size > MAX_BYTES) {
    throw new Error("This is too large for the console to zip. The player's export has it, and so does the saveslot tool.");
  }
  const end = littleEndian(...wide(DIRECTORY_END), 0, 0, entries.length, entries.length, ...wide(directory.size), ...wide(offset), 0);
  return new Blob([...files, directory, end]);
}

/** @param {Blob} blob */
const viewOf = async (blob) => new DataView(await blob.arrayBuffer());

/**
 * @param {Blob} packed
 * @param {number} size the stated size, past which it fails at once
 */
function inflate(packed, size) {
  const limit = new TransformStream({
    transform: (chunk, output) => ((size -= chunk.length) < 0 ? output.error() : output.enqueue(chunk)),
  });
  return new Response(packed.stream().pipeThrough(new DecompressionStream("deflate-raw")).pipeThrough(limit)).blob();
}

/** @param {Blob} archive */
async function readEntries(archive) {
  // A comment of up to 64 KiB may follow the end record.
  const tail = await viewOf(archive.slice(-(END_BYTES + 0xffff)));
  let end = tail.byteLength - END_BYTES;
  while (tail.getUint32(end, true) !== DIRECTORY_END) end--;
  const directory = await viewOf(archive.slice(tail.getUint32(end + 16, true)));

  /** @type {Entry[]} */
  const entries = [];
  for (let left = tail.getUint16(end + 10, true), at = 0, total = 0; left > 0; left--) {
    const [flags, method, nameBytes, extraBytes, commentBytes, mode] = [8, 10, 28, 30, 32, 40].map((field) => directory.getUint16(at + field, true));
    const [signature, crc, packedSize, size, offset] = [0, 16, 20, 24, 42].map((field) => directory.getUint32(at + field, true));
    const path = new TextDecoder("utf-8", { fatal: true }).decode(new Uint8Array(directory.buffer, at + 46, nameBytes))
      .replaceAll("\\", "/").replace(/^\.?\//, "");
    at += 46 + nameBytes + extraBytes + commentBytes;
    if (signature !== DIRECTORY_ENTRY || flags & IS_ENCRYPTED || (total += size) > MAX_BYTES) throw new RangeError();
    // A link's content is only the name of its target.
    if ((mode & FILE_TYPE_BITS) === LINK_TYPE) throw new RangeError();
    if (path === "" || path.endsWith("/")) continue;

    const header = await viewOf(archive.slice(offset, offset + 30));
    const start = offset + 30 + header.getUint16(26, true) + header.getUint16(28, true);
    const packed = archive.slice(start, start + packedSize);
    const content = method === DEFLATED ? await inflate(packed, size) : packed;
    if (content.size !== size || await crc32(content) !== crc) throw new RangeError();
    entries.push({ path, content });
  }
  return entries;
}

/**
 * Every file, checked against its checksum.
 * @param {Blob} archive
 */
export function unzip(archive) {
  return readEntries(archive).catch(() => {
    throw new Error("This zip is damaged, encrypted or over 4 GiB, or holds a link or something else that the console can't read. Unpack it, and choose the folder.");
  });
}
