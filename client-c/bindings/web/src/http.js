// The library's HTTP function, on fetch. The Worker. The C that called it is suspended until it ends.

/** As saveslot_http_result. fetch never says whether a request that failed was sent. */
const [DONE, CUT, NO_MEMORY] = [0, 1, 5];
/** These offer codings that the library can decode. Here the browser decodes, and makes its own offer. */
const FOR_OWN_DECODER = ["Accept-Encoding", "Available-Dictionary", "Save-Frames"];
const TICK_MS = 50;
/** fetch shows no progress of an upload, so one has stalled only if it is slower than this. */
const SLOWEST_UPLOAD_BYTES_PER_MS = 4;

/**
 * @param {any} c The compiled module.
 * @param {() => void} onTick Called now and then while it waits.
 * @param {number[]} request The arguments of web_fetch() in host.c.
 */
export async function runRequest(c, onTick, [http, method, url, headerList, headerCount, bodySize, stallMs]) {
  const stop = new AbortController();
  let deadline = performance.now() + stallMs + bodySize / SLOWEST_UPLOAD_BYTES_PER_MS;
  const ticker = setInterval(() => {
    onTick();
    if (!c._web_may_continue(http)) stop.abort(new Error("The request was stopped"));
    else if (performance.now() > deadline) stop.abort(new Error("The server has stopped answering"));
  }, TICK_MS);

  /** @template T @param {number} size @param {(address: number) => T} use */
  function withMemory(size, use) {
    const address = c._malloc(size);
    if (!address) throw new RangeError("There is not enough memory");
    try {
      return use(address);
    } finally {
      c._free(address);
    }
  }

  /** @param {number} isAccepted */
  function goOn(isAccepted) {
    if (!isAccepted) throw new Error("The request was stopped");
    deadline = performance.now() + stallMs;
  }

  try {
    const text = (/** @type {number} */ index) => c.UTF8ToString(c.HEAPU32[headerList / 4 + index]);
    /** @type {[string, string][]} */
    const headers = Array.from({ length: headerCount }, (_, index) => [text(2 * index), text(2 * index + 1)]);
    const response = await fetch(c.UTF8ToString(url), {
      method: c.UTF8ToString(method),
      headers: headers.filter(([name]) => !FOR_OWN_DECODER.includes(name)),
      body: bodySize === 0 ? null : withMemory(bodySize, (address) => {
        if (!c._web_read_body(http, address, bodySize)) throw new Error("The request's body can't be read");
        return c.HEAPU8.slice(address, address + bodySize);
      }),
      cache: "no-store",
      credentials: "omit",
      redirect: "error",
      signal: stop.signal,
    });
    goOn(c._web_reply_status(http, response.status));
    // The browser has decoded the body, so these two no longer describe it.
    const stale = response.headers.has("content-encoding") ? ["content-encoding", "content-length"] : [];
    for (const [name, value] of response.headers) {
      if (!stale.includes(name)) goOn(c.ccall("web_reply_header", "number", ["number", "string", "string"], [http, name, value]));
    }
    const reader = response.body?.getReader();
    for (let part; (part = (await reader?.read())?.value); ) {
      const bytes = part;
      goOn(withMemory(bytes.length, (address) => {
        c.HEAPU8.set(bytes, address);
        return c._web_reply_body(http, address, bytes.length);
      }));
    }
    return DONE;
  } catch (/** @type {any} */ error) {
    c.ccall("web_set_error", null, ["number", "string"], [http, error.message.replace(/\.$/, "")]);
    return error instanceof RangeError ? NO_MEMORY : CUT;
  } finally {
    clearInterval(ticker);
    stop.abort();
  }
}
