// Uploads a file with tus-js-client in chunks of 512 KiB, giving up halfway and then resuming
// with POST in place of PATCH.
// Usage: tus_upload.js SERVER_URL TOKEN FILE
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Upload } from "tus-js-client";

const [server, token, path] = process.argv.slice(2);
const bytes = readFileSync(path);
const options = {
  chunkSize: 512 * 1024,
  headers: { Authorization: `Bearer ${token}` },
  metadata: { filename: "save.dat" },
  retryDelays: null,
};

const uploadUrl = await new Promise((resolve, reject) => {
  const upload = new Upload(bytes, {
    ...options,
    endpoint: `${server}/v1/uploads`,
    onChunkComplete: (_, accepted) => accepted > bytes.length / 2 && upload.abort().then(() => resolve(upload.url)),
    onError: reject,
  });
  upload.start();
});

let resent = 0;
await new Promise((onSuccess, onError) => {
  const onChunkComplete = (size) => (resent += size);
  new Upload(bytes, { ...options, uploadUrl, overridePatchMethod: true, onChunkComplete, onSuccess, onError }).start();
});
assert(resent > 0 && resent < bytes.length / 2, `the second half took ${resent} bytes`);
