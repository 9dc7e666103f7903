// The operations of openapi.yaml, and what is wrong with a reply to one.
import { readFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import YAML from "yaml";

const METHODS = ["get", "head", "put", "post", "patch", "delete", "options"];
// Headers about the message or its caching, which the document doesn't repeat on every response.
const GENERAL_HEADERS =
  /^(date|connection|content-(length|type)|transfer-encoding|cache-control|vary|x-content-type-options|x-request-id|access-control-.*|tus-resumable)$/;

export const document = YAML.parse(readFileSync("openapi.yaml", "utf8"));
const ajv = addFormats(new Ajv({ strict: false }));
const targets = new Map();
export const spec = resolve(document);

export const operations = Object.entries(spec.paths).flatMap(([path, item]) =>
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
export function namedCodes(operation) {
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

export function* replyFaults({ request, sent, status, headers, size, body }, operation) {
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

export function operationOf({ request }) {
  return operations.find(({ pattern }) => pattern.test(request));
}
