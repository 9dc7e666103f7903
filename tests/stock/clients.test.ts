// Each client is used as its own README shows, with no option that is particular to saveslot.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { after, test } from "node:test";
import got from "got";
import { Agent, interceptors, request } from "undici";
import { startServer } from "../browser/support.js";
import { createClient } from "./generated/client";
import * as api from "./generated/sdk.gen";
import type { components } from "./generated/types";

const server = await startServer();
after(() => server.stop());

// This generator takes a property that has a default for a required one.
const guest = (): components["schemas"]["SignIn"] => ({ device_key: randomBytes(32).toString("hex") });

type Bytes = Buffer<ArrayBuffer>;
type Headers = Record<string, string>;
type Send = (method: "GET" | "PUT" | "POST", url: string, headers: Headers, body?: Bytes) => Promise<Uint8Array>;

const decompressing = new Agent().compose(interceptors.decompress());
const clients: Record<string, Send> = {
  fetch: async (method, url, headers, body) => (await fetch(url, { method, headers, body })).bytes(),
  got: (method, url, headers, body) => got(url, { method, headers, body }).buffer(),
  undici: async (method, url, headers, body) =>
    (await request(url, { method, headers, body, dispatcher: decompressing })).body.bytes(),
};

const text = (size: number) => Buffer.from(randomBytes(size / 2).toString("hex"));
const saves = [Buffer.alloc(0), text(1024), text(2_548_576), Buffer.alloc(5 << 20, "flat"), randomBytes(3 << 20)];

for (const [name, send] of Object.entries(clients)) {
  test(`${name} loads what it saved, with and without zstd`, async () => {
    const session = await send("POST", `${server.url}/v1/sessions`, {}, Buffer.from(JSON.stringify(guest())));
    const headers = { authorization: `Bearer ${JSON.parse(new TextDecoder().decode(session)).token}` };
    for (const [index, save] of saves.entries()) {
      const url = `${server.url}/v1/slots/${index}`;
      await send("PUT", url, headers, save);
      for (const asked of [headers, { ...headers, "accept-encoding": "zstd" }]) {
        const loaded = await send("GET", url, asked);
        assert(save.equals(loaded), `${loaded.length} bytes came back for ${save.length}`);
      }
    }
  });
}

test("a generated client signs in, saves, meets a conflict, settles it and loads", async () => {
  const client = createClient({ baseUrl: server.url });
  const session = await api.signIn({ client, body: guest(), throwOnError: true });
  client.setConfig({ auth: session.data.token });
  const options = { client, path: { slot: "quick" }, throwOnError: true } as const;
  const mine = randomBytes(2 << 20);

  const first = await api.putSlot({ ...options, body: new Blob([text(64)]), query: { label: "Harbour" } });
  const side = await api.putSlot({ ...options, body: new Blob([mine]), query: { on_conflict: "keep" } });
  assert(side.data.conflict);
  await api.writeVersion({
    ...options,
    body: { base: first.data.rev, from: { version: side.data.rev }, resolves: [side.data.rev] },
  });

  const loaded = await api.getSlot(options);
  assert(mine.equals(await loaded.data.bytes()));
  const { data } = await api.listSlots({ client, throwOnError: true });
  assert.deepEqual(data.slots.map(({ size, conflicts }) => [size, conflicts]), [[mine.length, 0]]);
});
