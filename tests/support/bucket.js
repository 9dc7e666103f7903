// A stand-in for an S3 bucket, on loopback. It keeps its objects in memory, or with a port as its
// argument passes each request on to a real server there. Tests steer it with:
//
//   GET /test/MODE?SEED   honest, down, hanging, or unreliable: failing and lying at random
//   GET /test/losing      acknowledges every PUT of an object, and stores nothing
//   GET /test/damage      changes every byte of each object; /test/empty deletes them
//   GET /test/contents    all the objects, end to end
//
// Each of the others answers {objects, requests, faults}.
import http from "node:http";

const upstreamPort = Number(process.argv[2]);
const objects = new Map();
const counts = { requests: 0, faults: 0 };
let mode = "honest";
let seed = 1;

function below(bound) {
  seed = (seed * 48271) % 2147483647;
  return seed % bound;
}

const isData = (path) => !path.endsWith("/live");
const reply = (status, body = "") => ({ status, body: Buffer.from(body) });

// Two names to a page, so that any listing takes several.
function list(url) {
  const keys = [...objects.keys()]
    .map((path) => path.slice(url.pathname.length))
    .filter((key) => key.startsWith(url.searchParams.get("prefix")))
    .filter((key) => key > url.searchParams.get("start-after"))
    .sort();
  const page = keys.slice(0, 2).map((key) => `<Contents><Key>${key}</Key></Contents>`);
  return reply(200, `<List><IsTruncated>${keys.length > 2}</IsTruncated>${page.join("")}</List>`);
}

function serveFromMemory(request, url, body) {
  const stored = objects.get(url.pathname);
  const range = /bytes=(\d+)-(\d+)/.exec(request.headers.range ?? "");
  if (url.search) return list(url);
  if (request.method === "PUT") objects.set(url.pathname, body);
  if (request.method === "DELETE") objects.delete(url.pathname);
  if (request.method !== "GET") return reply(200);
  if (!stored) return reply(404, "<Error><Code>NoSuchKey</Code></Error>");
  return range ? reply(206, stored.subarray(+range[1], +range[2] + 1)) : reply(200, stored);
}

async function bodyOf(stream) {
  const chunks = [];
  for await (const chunk of stream) chunks.push(chunk);
  return Buffer.concat(chunks);
}

function serve(request, url, body) {
  if (!upstreamPort) return serveFromMemory(request, url, body);
  const { method, headers } = request;
  const options = { host: "127.0.0.1", port: upstreamPort, path: request.url, method, headers };
  return new Promise((resolve, reject) =>
    http.request(options, resolve).on("error", reject).end(body),
  ).then(async (answer) => reply(answer.statusCode, await bodyOf(answer)));
}

function flipped(bytes) {
  const copy = Buffer.from(bytes);
  if (copy.length > 0) copy[below(copy.length)] ^= 0x10;
  return copy;
}

// Each gives a reply, or null to cut the connection.
const faults = [
  () => reply(500, "<Error><Code>InternalError</Code></Error>"),
  () => reply(404, "<Error><Code>NoSuchKey</Code></Error>"),
  () => reply(200),
  () => null,
  async (request, url, body) => (await serve(request, url, body)) && null,
  async (request, url, body) => {
    const answer = await serve(request, url, isData(url.pathname) ? flipped(body) : body);
    return { ...answer, body: flipped(answer.body) };
  },
  async (request, url, body) => {
    const answer = await serve(request, url, body);
    return { ...answer, body: answer.body.subarray(0, answer.body.length >> 1) };
  },
];

function steer(url) {
  const order = url.pathname.slice("/test/".length);
  const paths = [...objects.keys()].filter(isData);
  if (order === "contents") return reply(200, Buffer.concat(paths.map((path) => objects.get(path))));
  if (order === "empty") paths.forEach((path) => objects.delete(path));
  else if (order === "damage") paths.forEach((path) => objects.set(path, objects.get(path).map((byte) => ~byte)));
  else if (order !== "counts") mode = order;
  if (url.search) seed = Number(url.search.slice(1));
  return reply(200, JSON.stringify({ objects: [...objects.keys()].filter(isData).length, ...counts }));
}

async function answer(request) {
  const url = new URL(request.url, "http://bucket");
  const body = await bodyOf(request);
  if (url.pathname.startsWith("/test/")) return steer(url);
  counts.requests++;
  if (mode === "down") return null;
  if (mode === "hanging") return new Promise(() => {});
  if (mode === "losing" && request.method === "PUT" && isData(url.pathname)) return reply(200);
  if (mode !== "unreliable" || below(6) > 0) return serve(request, url, body);
  counts.faults++;
  return faults[below(faults.length)](request, url, body);
}

const server = http.createServer(async (request, response) => {
  const result = await answer(request).catch(() => null);
  if (!result) return request.socket.destroy();
  response.writeHead(result.status, { "Content-Length": result.body.length }).end(result.body);
});
server.listen(0, "127.0.0.1", () => console.log(`listening on ${server.address().port}`));
