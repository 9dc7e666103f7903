// Players who save and load at a steady rate, whether or not the server keeps up.
import { randomBytes } from "node:crypto";
import { Agent, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

export const CALLS_PER_SECOND = 100;
export const SAVE_BYTES = 4096;

const agent = new Agent({ keepAlive: true });

/** Lighter than fetch(), whose own pauses would show in a p99. Resolves to the status. */
function send(server, token, method, body) {
  return new Promise((resolve, reject) => {
    const url = `${server.url}/v1/slots/auto${body ? "?on_conflict=overwrite" : ""}`;
    request(url, { method, agent, headers: { Authorization: `Bearer ${token}` } },
      (response) => response.resume().on("end", () => resolve(response.statusCode))).on("error", reject).end(body);
  });
}

/** Runs until `work` settles. Saves and loads alternate, and each player needs a slot `auto`. */
export async function underLoad(server, tokens, work) {
  const result = { saves: [], loads: [], errors: 0 };
  const start = performance.now();
  const pending = new Set();
  let isOver = false;
  const outcome = work.finally(() => (isOver = true));

  const timedCall = async (token, body) => {
    const sent = performance.now();
    const status = await send(server, token, body ? "PUT" : "GET", body).catch(() => 0);
    if (status === 200) result[body ? "saves" : "loads"].push(performance.now() - sent);
    else result.errors++;
  };
  const pace = async () => {
    for (let n = 0; !isOver; n++) {
      const call = timedCall(tokens[(n >> 1) % tokens.length], n % 2 ? randomBytes(SAVE_BYTES) : undefined);
      pending.add(call);
      call.then(() => pending.delete(call));
      await sleep(Math.max(0, start + ((n + 1) * 1000) / CALLS_PER_SECOND - performance.now()));
    }
    await Promise.all(pending);
  };
  await Promise.all([outcome, pace()]);
  return { ...result, seconds: (performance.now() - start) / 1000 };
}
