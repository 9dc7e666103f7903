// Writes that a hidden or closing page has no answer to yet. Its Worker may be stopped at any moment,
// but the browser completes an IndexedDB transaction that was committed. Pages add, and the Worker replays.

/** @typedef {{tab: string, format?: number, build?: string, calls: import("./messages.js").Call[]}} Entry */

const TABLE = "writes";

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

export class Journal {
  #database;

  /** @param {IDBDatabase} database */
  constructor(database) {
    this.#database = database;
    database.onversionchange = () => database.close();
  }

  /** Gives nothing if the browser refuses storage. @param {string} folder */
  static async open(folder) {
    try {
      const request = indexedDB.open(`saveslot ${folder}`);
      request.onupgradeneeded = () => request.result.createObjectStore(TABLE);
      return new Journal(await resultOf(request));
    } catch {
      return undefined;
    }
  }

  /** @param {(table: IDBObjectStore) => void} change */
  #commit(change) {
    try {
      const transaction = this.#database.transaction(TABLE, "readwrite");
      change(transaction.objectStore(TABLE));
      transaction.commit();
    } catch (error) {
      // As when the player clears the site's data. The Worker is sent the same writes regardless.
      console.warn("saveslot:", error);
    }
  }

  /** @param {Entry} entry */
  add(entry) {
    this.#commit((table) => table.put(entry, [entry.tab, entry.calls[entry.calls.length - 1].id]));
  }

  /** @param {string} tab @param {number} lastId */
  remove(tab, lastId) {
    this.#commit((table) => table.delete(IDBKeyRange.bound([tab, 0], [tab, lastId])));
  }

  /** Each tab's come in the order of its calls. @returns {Promise<Entry[]>} */
  async entries() {
    try {
      return await resultOf(this.#database.transaction(TABLE).objectStore(TABLE).getAll());
    } catch (error) {
      console.warn("saveslot:", error);
      return [];
    }
  }

  close() {
    this.#database.close();
  }
}
