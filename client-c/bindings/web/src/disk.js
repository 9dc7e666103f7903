// Emscripten's files, on the browser's origin private file system. The Worker.
//
// The browser reads, writes and flushes an open file synchronously, as C needs, but opens one only
// asynchronously. So numbered files are opened at the start. Each begins with the path that it stands for.

const HEADER_BYTES = 4096;
const SPARE_FILES = 8;
/** Chromium counts a file that is being written as at least 1 MiB, and a new store has five. */
const MIN_ROOM_BYTES = 8 << 20;
const RELEASE_WAIT_MS = 10_000;
const [EIO, ENOENT, ENOSPC] = [29, 44, 51];
const FOLDER_MODE = 0o40700;

/** @param {FileSystemSyncAccessHandle} file */
function readPath(file) {
  const header = new Uint8Array(HEADER_BYTES);
  file.read(header, { at: 0 });
  return new TextDecoder().decode(header.subarray(0, header.indexOf(0)));
}

/** @param {FileSystemSyncAccessHandle} file @param {Uint8Array | Int8Array} bytes @param {number} at */
function writeAll(file, bytes, at) {
  if (file.write(bytes, { at }) !== bytes.length) throw new DOMException("A write fell short.", "QuotaExceededError");
}

/** @param {FileSystemSyncAccessHandle} file @param {string} path Empty for a file that is not in use. */
function writePath(file, path) {
  const header = new Uint8Array(HEADER_BYTES);
  new TextEncoder().encodeInto(path, header);
  writeAll(file, header, 0);
  file.flush();
}

/** @param {FileSystemDirectoryHandle} folder @param {string} name */
async function openFile(folder, name) {
  const file = await folder.getFileHandle(name, { create: true });
  for (const deadline = performance.now() + RELEASE_WAIT_MS; ; ) {
    try {
      return await file.createSyncAccessHandle();
    } catch (/** @type {any} */ error) {
      // A closed tab's lock can be released before its Worker's files are.
      if (error.name !== "NoModificationAllowedError" || performance.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  }
}

/** Gives nothing if the browser refuses storage. @param {string} name */
export async function openFiles(name) {
  let folder;
  try {
    const root = await navigator.storage.getDirectory();
    folder = await root.getDirectoryHandle(`saveslot-${encodeURIComponent(name)}`, { create: true });
  } catch {
    return undefined;
  }
  const open = (/** @type {number} */ from, /** @type {number} */ count) =>
    Promise.all(Array.from({ length: count }, (_, index) => openFile(folder, String(from + index))));
  let count = 0;
  for await (const key of folder.keys()) count = Math.max(count, Number(key) + 1);
  const files = await open(0, count);
  const spare = files.filter((file) => !readPath(file)).length;
  const isNew = spare === count;
  try {
    if (spare < SPARE_FILES / 2) files.push(...(await open(count, SPARE_FILES)));
    if (isNew) {
      for (const size of [MIN_ROOM_BYTES, 0]) files[0].truncate(size);
      files[0].close(); // Only this gives the room back.
      [files[0]] = await open(0, 1);
    }
  } catch (error) {
    // An empty store in memory would hide the saves of one that exists.
    if (!isNew) throw error;
    for (const file of files) file.close();
    return undefined;
  }
  return files;
}

/** @param {any} FS Emscripten's. @param {string} root @param {FileSystemSyncAccessHandle[]} files */
export function mount(FS, root, files) {
  const spare = files.filter((file) => !readPath(file));
  /** The file that is there already, while its node is being made. @type {FileSystemSyncAccessHandle | undefined} */
  let existing;
  const sizeOf = (/** @type {any} */ node) => Math.max(0, (node.file?.getSize() ?? 0) - HEADER_BYTES);

  /** @param {Record<string, (...given: any[]) => unknown>} operations */
  const withErrno = (operations) =>
    Object.fromEntries(Object.entries(operations).map(([name, operation]) => [name, (/** @type {any[]} */ ...given) => {
      try {
        return operation(...given);
      } catch (error) {
        throw error instanceof DOMException ? new FS.ErrnoError(error.name === "QuotaExceededError" ? ENOSPC : EIO) : error;
      }
    }]));

  /** A file lasts while it has a name or is open. @param {any} node */
  function release(node) {
    if (--node.users > 0 || !node.file) return;
    node.file.truncate(HEADER_BYTES);
    spare.push(node.file);
  }

  /** @param {any} node */
  function unlink(node) {
    writePath(node.file, "");
    release(node);
  }

  /** @param {string} path */
  function create(path) {
    const file = spare.at(-1);
    if (!file) throw new FS.ErrnoError(ENOSPC);
    file.truncate(0);
    file.flush();
    writePath(file, path);
    return spare.pop();
  }

  const node_ops = withErrno({
    getattr(node) {
      const size = sizeOf(node);
      const time = new Date(0);
      return { dev: 1, ino: node.id, mode: node.mode, nlink: 1, uid: 0, gid: 0, rdev: 0, size,
               atime: time, mtime: time, ctime: time, blksize: 4096, blocks: Math.ceil(size / 4096) };
    },
    setattr(node, { size }) {
      if (size !== undefined) node.file.truncate(HEADER_BYTES + size);
    },
    // Emscripten asks only for a name that has no node, and every file has one.
    lookup() {
      throw new FS.ErrnoError(ENOENT);
    },
    mknod: (parent, name, mode) =>
      newNode(parent, name, mode, FS.isDir(mode) ? undefined : (existing ?? create(`${FS.getPath(parent)}/${name}`))),
    unlink: (parent, name) => unlink(FS.lookupNode(parent, name)),
    rename(node, parent, name) {
      const path = `${FS.getPath(parent)}/${name}`;
      const replaced = FS.analyzePath(path).object;
      if (replaced) {
        unlink(replaced);
        FS.destroyNode(replaced);
      }
      writePath(node.file, path);
      node.name = name;
    },
  });

  const stream_ops = withErrno({
    open: ({ node }) => node.users++,
    dup: ({ node }) => node.users++,
    close: ({ node }) => release(node),
    read: ({ node }, heap, offset, size, at) => node.file.read(heap.subarray(offset, offset + size), { at: HEADER_BYTES + at }),
    write({ node }, heap, offset, size, at) {
      writeAll(node.file, heap.subarray(offset, offset + size), HEADER_BYTES + at);
      return size;
    },
    llseek: ({ node, position }, offset, whence) => offset + [0, position, sizeOf(node)][whence],
    fsync: ({ node }) => node.file?.flush(),
  });

  /** @param {any} parent @param {string} name @param {number} mode @param {FileSystemSyncAccessHandle} [file] */
  function newNode(parent, name, mode, file) {
    return Object.assign(FS.createNode(parent, name, mode, 0), { node_ops, stream_ops, file, users: 1 });
  }

  FS.mount({ mount: () => newNode(null, "/", FOLDER_MODE) }, {}, root);
  for (existing of files.filter((file) => !spare.includes(file))) {
    const path = readPath(existing);
    FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    FS.create(path);
  }
  existing = undefined;
}
