// requests.js URL ADMIN_TOKEN SEED COUNT
//
// Makes requests from openapi.yaml: first valid ones, until every operation has succeeded, and then
// COUNT more, most of them spoilt in a place or two. Prints each kind of fault, and exits 1 if any.
import { once } from "node:events";
import { Agent, request as httpRequest } from "node:http";
import { buffer } from "node:stream/consumers";
import { operations, replyFaults, spec } from "../api/spec.js";
import { Raw, awkward, chance, fitting, hex, json, pick, plain, seed } from "./values.js";
import { CONTENT, World } from "./world.js";

const [url, adminToken, firstSeed, count] = process.argv.slice(2);
const MAX_ATTEMPTS = 400;
const REQUESTS_PER_WORLD = 500;
// The HTTP library answers by itself, with no problem document, once a request's head passes its buffer.
const MAX_PARAMETER_BYTES = 3000;

const agent = new Agent({ keepAlive: true });

async function send({ method, target, headers, body }) {
  const bytes = Buffer.from(body ?? "", "latin1");
  const sent = httpRequest(url, { agent, method, path: target, headers: { ...headers, "Content-Length": bytes.length } });
  const [reply] = await once(sent.end(bytes), "response");
  return { status: reply.statusCode, headers: reply.headers, text: (await buffer(reply)).toString() };
}

const text = (value) => (Array.isArray(value) ? value.map(plain).join() : plain(value)).slice(0, MAX_PARAMETER_BYTES);
const escape = (value) => text(value).replace(/[^\w.-]/g, (byte) => `%${byte.charCodeAt(0).toString(16).padStart(2, "0")}`);
const pathOf = ({ name }, { path }) =>
  name.split(" ")[1].replace(/\{(\w+)\}/g, (_, key) => escape(path[key]).replaceAll("%2f", key === "path" ? "/" : "%2f"));

/** An {id} or a {name} is of whatever the folder before it holds. */
function poolOf({ name: path }, parameter) {
  const folder = new RegExp(`(\\w+)/\\{${parameter.name}\\}`).exec(path)?.[1];
  const isGeneral = ["id", "name"].includes(parameter.name) || ["templates", "console"].includes(folder);
  return parameter.in === "path" && isGeneral ? folder : parameter.name;
}

/** A request's values, before they are written out. */
function draft(operation, world) {
  const values = { path: {}, query: {}, header: {} };
  const share = pick([0.05, 0.2, 0.5]);
  for (const parameter of operation.parameters.filter(({ required }) => required || chance(share))) {
    const schema = parameter.schema ?? parameter.content["application/json"].schema;
    values[parameter.in][parameter.name] = fitting(schema, poolOf(operation, parameter), world.known);
  }
  if (operation.parameters.some(({ name }) => name === "cursor")) {
    delete values.query.cursor;
    const cursor = world.known(`cursor ${pathOf(operation, values)}`);
    if (cursor ?? chance(0.1)) values.query.cursor = cursor ?? "";
  }
  const content = operation.requestBody?.content;
  const type = content && pick(Object.keys(content));
  const schema = content?.["application/json"]?.schema;
  if (schema) values.body = fitting(schema, "", world.known);
  if (schema?.allOf && chance(0.8)) values.body.game = world.game;

  const security = operation.security ?? spec.security;
  const isPlayers = security.some((scheme) => scheme.playerToken) && !values.header["Save-Player"];
  if (security.length) values.header.Authorization = `Bearer ${isPlayers ? world.token : pick([adminToken, adminToken, world.serverKey])}`;
  return { values, type };
}

function* places(holder) {
  for (const [key, value] of Object.entries(holder)) {
    yield [holder, key];
    if (value instanceof Object && !(value instanceof Raw)) yield* places(value);
  }
}

function spoil(values) {
  const outside = [values.path, values.query, values.header].flatMap((holder) => [...places(holder)]);
  const inside = values.body === undefined ? [] : [[values, "body"], ...[...places({ body: values.body })].slice(1)];
  const choices = [...outside.filter(([, key]) => key !== "Authorization" || chance(0.1)), ...inside];
  const place = choices.length && chance(0.97) ? pick(choices) : [values.query, hex(2)];
  const [holder, key] = place;
  const isField = inside.includes(place) && holder !== values && !Array.isArray(holder);
  const old = holder[key];
  if ((isField || holder === values.header) && chance(0.15)) {
    delete holder[key];
    if (isField && chance(0.7)) holder[plain(awkward("")).slice(0, MAX_PARAMETER_BYTES)] = old;
  } else {
    // Written out at once, so that a second spoiling can't reach into the lists of awkward values.
    const value = awkward(old, key, inside.includes(place));
    holder[key] = value instanceof Object ? new Raw(json(value)) : value;
  }
}

function multipart(manifest) {
  const names = new Set([manifest?.files].flat().map((file) => file?.part).filter((name) => typeof name === "string"));
  const parts = [["manifest", json(manifest)], ...[...names].map((name) => [plain(name), CONTENT])];
  return `${parts.map(([name, bytes]) => `--b\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${bytes}\r\n`).join("")}--b--\r\n`;
}

/** One zstd frame that holds the bytes as they are. */
function frame(bytes) {
  const blockHeader = [0, 8, 16].map((shift) => (((bytes.length << 3) | 1) >> shift) & 0xff);
  return `\x28\xb5\x2f\xfd\x00\x50${String.fromCharCode(...blockHeader)}${bytes}`;
}

function write(operation, { values, type }) {
  const path = pathOf(operation, values);
  const query = Object.entries(values.query).map(([name, value]) => `${name}=${escape(value)}`).join("&");
  // HTTP has no way to put a control character in a header.
  const headers = Object.fromEntries(Object.entries(values.header).map(([name, value]) => [name, text(value).replace(/[^\t -~\x80-\xff]/g, "")]));
  const isMultipart = type === "multipart/form-data";
  if (type) headers["Content-Type"] = isMultipart ? `${type}; boundary=b` : type;
  const body = isMultipart ? multipart(values.body) : "body" in values ? json(values.body) : type && pick([CONTENT, CONTENT, "", hex(9)]);
  const encoded = headers["Content-Encoding"] === "zstd" ? frame(body) : body;
  return { method: operation.name.split(" ")[0], target: query ? `${path}?${query}` : path, headers, body: encoded };
}

const faults = new Map();
const statuses = new Map();
let world;

function* faultsOf(operation, request, { status, headers, text }) {
  if (status >= 500) yield "is the server's failure";
  if (text.includes("A value can't be stored")) yield "is an error of PostgreSQL's that no check of ours met first";
  const body = headers["content-type"]?.includes("json") ? text : undefined;
  yield* replyFaults({ request: `${request.method} ${request.target}`, status, headers, size: text.length, body }, operation);
}

async function attempt(operation, spoilings) {
  world ??= await World.create(send, adminToken);
  const drafted = draft(operation, world);
  for (let i = 0; i < spoilings; i++) spoil(drafted.values);
  const request = write(operation, drafted);
  const reply = await send(request);
  for (const fault of faultsOf(operation, request, reply)) {
    const kind = `${operation.name}: ${reply.status} ${fault}`;
    if (!faults.has(kind)) faults.set(kind, `  ${JSON.stringify(request).slice(0, 1500)}\n  ${reply.text.slice(0, 400)}`);
  }
  statuses.set(reply.status, (statuses.get(reply.status) ?? 0) + 1);
  world.learn(request.target.split("?")[0], reply);
  // A request may have erased, banned or signed out the player.
  if (!spoilings && /"code":"(unauthorized|banned|player_not_found)"/.test(reply.text)) world = undefined;
  if (operation.operationId === "deleteGame" && reply.status === 202) world = undefined;
  return reply.status < 400;
}

async function succeed(operation) {
  for (let attempts = 1; !(await attempt(operation, 0)); attempts++) {
    if (attempts % 50 === 0) world = undefined;
    if (attempts === MAX_ATTEMPTS) return faults.set(`${operation.name}: never succeeds`, "");
  }
}

seed(Number(firstSeed));
// A generated provider could name any address, which the server would then call. So none is ever set,
// and the operations that need one are only refused.
const NEED_A_PROVIDER = ["removeProvider", "linkIdentity", "unlinkIdentity"];
const tried = operations.filter(({ operationId }) => operationId !== "setProvider");
if (tried.length !== operations.length - 1) throw new Error("setProvider has been renamed");
for (const operation of tried) if (!NEED_A_PROVIDER.includes(operation.operationId)) await succeed(operation);
// An operation has a turn for each input that it takes, so the turns go where there is most to spoil.
const turns = tried.flatMap((operation) => Array(1 + operation.parameters.length + (operation.requestBody ? 12 : 0)).fill(operation));
for (let i = 0; i < Number(count); i++) {
  if (i % REQUESTS_PER_WORLD === 0) world = undefined;
  await attempt(pick(turns), pick([0, 0, 1, 1, 1, 2]));
}
agent.destroy();

for (const [kind, example] of faults) console.log(`${kind}\n${example}`);
console.log(`${tried.length} operations; replies by status: ${[...statuses].sort().map((pair) => pair.join(" × ")).join(", ")}`);
process.exitCode = faults.size ? 1 : 0;
