// Holds the server to openapi.yaml. Prints each disagreement, and exits 1 if there is any.
//
//   contract.js routes    < the output of `saveslotd routes`
//   contract.js problems  < the output of `saveslotd problems`
//   contract.js replies   < recorded exchanges, one JSON object a line
//   contract.js coverage  < the same
import { readFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import YAML from "yaml";

const METHODS = ["get", "head", "put", "post", "patch", "delete", "options"];
// Headers about the message or its caching, which the document doesn't repeat on every response.
const GENERAL_HEADERS =
  /^(date|connection|content-(length|type)|transfer-encoding|cache-control|vary|x-content-type-options|x-request-id|access-control-.*|tus-resumable)$/;

const document = YAML.parse(readFileSync("openapi.yaml", "utf8"));
const ajv = addFormats(new Ajv({ strict: false }));
const targets = new Map();
const spec = resolve(document);

const operations = Object.entries(spec.paths).flatMap(([path, item]) =>
  METHODS.filter((method) => item[method]).map((method) => ({
    ...item[method],
    name: `${method.toUpperCase()} ${path}`,
    parameters: [...(item.parameters ?? []), ...(item[method].parameters ?? [])],
    pattern: new RegExp(
      `^${method.toUpperCase()} ${path.replace("{path}", "[^?]*").replace(/\{\w+\}/g, "[^/?]*")}(\\?|$)`,
    ),
  })),
);

/** A copy with each $ref replaced by its target. Uses share a target, so it is compiled once. */
function resolve(node) {
  if (Array.isArray(node)) return node.map(resolve);
  if (node === null || typeof node !== "object") return node;
  const { $ref, ...own } = node;
  if ($ref && !targets.has($ref)) {
    targets.set($ref, resolve($ref.split("/").slice(1).reduce((parent, key) => parent[key], document)));
  }
  const entries = Object.entries(own).map(([key, value]) => [key, resolve(value)]);
  return $ref && !entries.length ? targets.get($ref) : { ...targets.get($ref), ...Object.fromEntries(entries) };
}

/** A copy of a schema that refuses fields it doesn't describe. The published one may grow. */
function close(schema, isPart = false) {
  const closed = { ...schema };
  if (schema.properties) {
    const entries = Object.entries(schema.properties).map(([name, value]) => [name, close(value)]);
    closed.properties = Object.fromEntries(entries);
  }
  if (schema.items) closed.items = close(schema.items);
  if (schema.additionalProperties instanceof Object) closed.additionalProperties = close(schema.additionalProperties);
  if (schema.oneOf) closed.oneOf = schema.oneOf.map((choice) => close(choice));
  if (schema.allOf) closed.allOf = schema.allOf.map((part) => close(part, true));
  if (!isPart && (schema.properties || schema.allOf)) closed.unevaluatedProperties = false;
  return closed;
}

const validators = new Map();
function* schemaFaults(what, schema, value) {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(close(schema)));
  const validate = validators.get(schema);
  if (validate(value)) return;
  const [{ instancePath, message, params }] = validate.errors;
  yield `${what}${instancePath} ${message} ${JSON.stringify(params)}`;
}

/** The [code, status] pairs that an operation's responses name. */
function namedCodes(operation) {
  return Object.entries(operation.responses).flatMap(([status, { description }]) => {
    const groups = status === "default" ? description.split(/^- (?=\d{3} )/m).slice(1) : [`${status} ${description}`];
    return groups
      .filter((group) => parseInt(group) >= 400)
      .flatMap((group) => [...group.matchAll(/`([a-z_]+)`/g)].map(([, code]) => `${code} ${parseInt(group)}`));
  });
}

function* headerFaults(response, headers) {
  const documented = new Map(Object.entries(response.headers ?? {}).map(([name, header]) => [name.toLowerCase(), header]));
  for (const [name, { required }] of documented) {
    if (required && !(name in headers)) yield `lacks the header ${name}`;
  }
  for (const [name, text] of Object.entries(headers)) {
    const schema = documented.get(name)?.schema;
    if (schema) yield* schemaFaults(name, schema, schema.type === "integer" ? Number(text) : text);
    else if (!GENERAL_HEADERS.test(name)) yield `has the undocumented header ${name}`;
  }
}

function* replyFaults({ request, sent, status, headers, size, body }, operation) {
  const reply = body && JSON.parse(body);
  const response = operation.responses[status] ?? (status >= 400 && operation.responses.default);
  if (!response) return yield "is an undocumented status";
  if (reply?.code && status >= 400) {
    operation.codes ??= namedCodes(operation);
    if (!operation.codes.includes(`${reply.code} ${status}`)) yield `has the undocumented code ${reply.code}`;
    if (reply.status !== status) yield `says that its status is ${reply.status}`;
  }
  if ([429, 503].includes(status) && !headers["retry-after"]) yield "lacks Retry-After";
  if (!headers["x-request-id"]) yield "lacks X-Request-Id";
  yield* headerFaults(response, headers);

  const type = headers["content-type"]?.split(";")[0];
  const media = response.content?.[type];
  if (response.content ? !media : size > 0) yield `has an undocumented body of type ${type}`;
  if (media?.schema && type.endsWith("json") && !request.startsWith("HEAD ")) yield* schemaFaults("body", media.schema, reply);

  const accepted = operation.requestBody?.content["application/json"]?.schema;
  if (accepted && sent && status < 300) yield* schemaFaults("accepted request", accepted, JSON.parse(sent.replace(/^\uFEFF/, "")));
}

function operationOf({ request }) {
  return operations.find(({ pattern }) => pattern.test(request));
}

function* differences(served, documented) {
  for (const line of served) if (!documented.includes(line)) yield `only in the server: ${line}`;
  for (const line of documented) if (!served.includes(line)) yield `only in openapi.yaml: ${line}`;
}

const checks = {
  *routes(lines) {
    const sortQuery = (line) => line.replace(/\S+$/, (query) => query.split(",").sort().join(","));
    const documented = operations.map(({ name, parameters, security = spec.security }) => {
      const access = security.some((scheme) => scheme.playerToken) ? "player" : security.length ? "admin" : "open";
      const query = parameters.filter((parameter) => parameter.in === "query").map((parameter) => parameter.name);
      return `${name} ${access} ${query.join(",") || "-"}`;
    });
    yield* differences(lines.map(sortQuery), documented.map(sortQuery));
  },

  // A description also puts the names of fields and options in backticks; those aren't codes.
  *problems(lines) {
    const text = JSON.stringify(document);
    const isField = (word) => text.includes(`"${word}":`) || text.includes(`"name":"${word}"`);
    const named = [...new Set(operations.flatMap(namedCodes))];
    yield* differences(lines, named.filter((line) => lines.includes(line) || !isField(line.split(" ")[0])));
  },

  *replies(lines) {
    const noRoute = { name: "(no route)", responses: { default: spec.components.responses.CommonProblem } };
    for (const exchange of lines.map((line) => JSON.parse(line))) {
      const isPreflight = exchange.request.startsWith("OPTIONS ") && exchange.status === 204;
      const operation = operationOf(exchange) ?? (isPreflight ? null : noRoute);
      if (!operation) continue;
      for (const fault of replyFaults(exchange, operation)) yield `${operation.name}: ${exchange.status} ${fault}`;
    }
  },

  *coverage(lines) {
    const successes = lines.map((line) => JSON.parse(line)).filter(({ status }) => status < 400);
    const exercised = new Set(successes.map(operationOf));
    for (const operation of operations) if (!exercised.has(operation)) yield `no test succeeds at ${operation.name}`;
  },
};

const input = readFileSync(0, "utf8").split("\n").filter(Boolean);
const faults = new Set(checks[process.argv[2]](input));
for (const fault of faults) console.log(fault);
process.exitCode = faults.size ? 1 : 0;
