// Seeded values for a schema: ones that fit it, and awkward ones that may not.

let state;
export const seed = (number) => (state = Math.imul(number, 0x9e3779b1) | 1);

/** The next number from 0 up to 1, by xorshift. */
function random() {
  state ^= state << 13;
  state ^= state >>> 17;
  state ^= state << 5;
  return (state >>> 0) / 2 ** 32;
}

export const chance = (share) => random() < share;
export const below = (bound) => Math.floor(random() * bound);
export const pick = (items) => items[below(items.length)];
export const times = (count, make) => Array.from({ length: count }, make);
export const hex = (digits) => times(digits, () => below(16).toString(16)).join("");

/** Bytes, as Latin-1, that go into a request as they are: JSON.stringify could not write them. */
export class Raw {
  constructor(bytes) {
    this.bytes = bytes;
  }
}
const raw = (...texts) => texts.map((text) => new Raw(text));
const utf8 = (text) => Buffer.from(text).toString("latin1");

/** A value as JSON, in Latin-1. */
export function json(value) {
  if (value instanceof Raw) return value.bytes;
  if (Array.isArray(value)) return `[${value.map(json)}]`;
  if (value instanceof Object) return `{${Object.entries(value).map(([key, item]) => `${json(key)}:${json(item)}`)}}`;
  return utf8(JSON.stringify(value));
}

/** A value as a URL or a header holds it, in Latin-1. */
export const plain = (value) => (typeof value === "string" ? utf8(value) : json(value));

const nested = (open, close, depth) => new Raw(`${open.repeat(depth)}1${close.repeat(depth)}`);

const TEXTS = [
  "", " ", " padded\t", "\0", "a\0b", "\x01", "line\r\nbreak", "\x7f", "\x85", "\u00a0", "\u00ad", "\u200b", "\ufeff",
  "\ud800", "\udc00x", "\uffff", "\u{10ffff}", "😀", "İß\ufdfa", "\ufdfa".repeat(42), "e\u0301", "\u202e", ".", "..", "a/b",
  "/", "a//b", "../a", "\\", "\\u0000", "'", '"', "%", "%s%n", "_", "{a,b}", "(,)", "NULL", "null", "*", "~1", "a,b",
  "<b>", "head", "HEAD", "current", "me", "1-", "-a", "1-zzzzzzzz", "0-00000000", "2147483648-00000000", "1.1", "a/0",
  "a/-1", "a/99999999999999999999", "00000000-0000-0000-0000-000000000000", "f".repeat(32), "F".repeat(64),
  ...[64, 65, 127, 128, 129, 255, 256, 512, 513, 1024, 1025, 3000].map((size) => "x".repeat(size)),
  "é".repeat(64), "😀".repeat(129), "a/".repeat(255) + "a",
  ...raw('"\xff"', '"\xc0\x80"', '"\xed\xa0\x80"', '"\xe4\xbf"', '"\\x"', '"\\u12"', '"open'),
];

const NUMBERS = raw(
  "0", "-0", "-0.0", "-1", "1", "0.5", "3.0", "1e2", "1E+2", "1e-7", "0.0000005", "5e-324", "1e-400", "1e308", "-1e308",
  "1e309", "1e400", "0e400", "0e99999999999", "1e-99999999999", "1000", "1001", "32768", "2147483647", "2147483648",
  "-2147483649", "4294967296", "1e15", "9007199254740992", "9007199254740993", "9223372036854775807",
  "9223372036854775808", "-9223372036854775808", "-9223372036854775809", "9223372036854775807.9999999",
  "18446744073709551616", "9".repeat(300), "9".repeat(401), `0.${"3".repeat(390)}`, "01", "+1", "1.", ".5", "0x10", "NaN",
  "Infinity",
);

const TIMES = [
  "0000-01-01T00:00:00Z", "0001-01-01T00:00:00+23:59", "0002-01-01T00:00:00+15:59", "0099-06-01T00:00:00Z",
  "1582-10-10T00:00:00Z", "1969-12-31T23:59:59.999999999Z", "2016-12-31T23:59:60Z", "2016-12-31T23:59:60.5Z",
  "2027-01-01T10:00:61Z", "2023-02-29T00:00:00Z", "2024-02-29T24:00:00Z", "2027-1-2T3:4:5Z", "2027-01-02T03:04:05",
  "2027-01-02 03:04:05z", "2027-01-02T03:04:05.Z", "2027-01-02T03:04:05+16:00", "2027-01-02T03:04:05-23:59",
  "2027-01-02T03:04:05+99", "2038-01-19T03:14:08Z", "9998-12-31T23:59:59.9999999-15:59", "9999-12-31T23:59:59Z",
  "10000-01-01T00:00:00Z", "-0001-01-01T00:00:00Z", "2027-01-02", "0000-00-00", "0001-01-01", "9999-12-31",
  "2027-02-30", "5874897-12-31", "infinity", "-infinity", "now", "epoch", "yesterday",
];

const SHAPES = [
  null, true, false, [], {}, [null], [[]], [1, "a"], { "": 1 }, { "\0": 1 }, { a: "\0" }, { "\ud800": 1 }, { a: { a: null } },
  ...[15, 16, 17, 1000, 2046, 2047, 2048, 5000].flatMap((depth) => [nested('{"a":', "}", depth), nested("[", "]", depth)]),
  ...raw('{"a":1,"a":2}', '{"a":1e400}', '{"a":-1e-400}', `{"a":${"9".repeat(300)}}`, "[1,]", "{", "tru", ""),
];

const HUGE = ["x".repeat(70000), times(1001, () => "1"), { a: "x".repeat(20000) }, "x".repeat(600000)];

/** A cursor is text in hex, which may be a row or an array for SQL to take apart. */
function awkwardCursor(old) {
  const parts = Buffer.from(old, "hex").toString("latin1").split(/([(){},])/);
  parts[below(parts.length)] = plain(pick(pick([TEXTS, NUMBERS, TIMES, ["", "{}", "{{1},{2}}", "[0:1]={1,2}"]])));
  return Buffer.from(parts.join(""), "latin1").toString("hex");
}

/** An awkward value, more often than not of the kind that `old` is. */
export function awkward(old, name, isInBody) {
  if (isInBody && chance(0.02)) return pick(HUGE);
  if (chance(0.35)) return pick(pick([TEXTS, NUMBERS, TIMES, SHAPES]));
  if (name === "cursor") return awkwardCursor(String(old));
  if (name === "period" || /^\d{4}-\d\d-\d\dT/.test(old)) return pick(TIMES);
  if (typeof old === "number") return pick(NUMBERS);
  if (typeof old === "string") return chance(0.2) ? pick([` ${old} `, old.toUpperCase(), old + old, old.slice(0, -1)]) : pick(TEXTS);
  return Array.isArray(old) && chance(0.5) ? [...old, ...old] : pick(SHAPES);
}

function fittingObject(schema, name, known) {
  const parts = schema.allOf ?? [schema];
  const required = parts.flatMap((part) => part.required ?? []);
  const rivals = /Has one of ([^.]*)/.exec(schema.description)?.[1].match(/(?<=`)\w+(?=`)/g) ?? [];
  const winner = pick(rivals);
  const share = pick([0.1, 0.3, 0.7]);
  const entries = parts
    .flatMap((part) => Object.entries(part.properties ?? {}))
    .filter(([key]) => (rivals.includes(key) ? key === winner : required.includes(key) || chance(share)))
    .map(([key, property]) => [key, fitting(property, key, known)]);
  const other = schema.additionalProperties;
  for (let left = other ? below(3) : 0; left > 0; left--) {
    entries.push([known(name) ?? hex(1), fitting(other === true ? { type: ["number", "string", "boolean", "null"] } : other, "", known)]);
  }
  return Object.fromEntries(entries);
}

/** A value that fits the schema. `known` may give one that names something real, for a field's name. */
export function fitting(schema, name, known) {
  if (schema.const ?? schema.enum) return schema.const ?? pick(schema.enum);
  const type = pick([schema.type ?? "object"].flat());
  if (type === "object") return fittingObject(schema, name, known);
  if (type === "array") return times((schema.minItems ?? 0) + below(3), () => fitting(schema.items, name, known));
  if (type === "null") return null;
  if (type === "boolean") return chance(0.5);
  if (type === "integer") return known(name, "number") ?? schema.examples?.[0] ?? 1 + below(4);
  if (type === "number") return below(4000) / pick([1, 8]);
  if (schema.format === "date-time") return `20${10 + below(30)}-0${1 + below(9)}-15T12:30:00${pick(["Z", ".25+05:30"])}`;
  return known(name, "string") ?? (schema.examples ? pick(schema.examples) : hex(Math.max(schema.minLength ?? 0, 8)));
}
