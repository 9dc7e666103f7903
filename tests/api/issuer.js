// npm's oidc-provider on loopback, with routes under /test/ that steer it. Prints its address.
import { createHmac, createPublicKey, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const ALGORITHMS = ["RS256", "RS384", "RS512", "ES256", "ES384"];
const REDIRECT = "http://127.0.0.1/signed-in";

const newKey = (type, options) => ({ id: randomUUID(), key: generateKeyPairSync(type, options).privateKey });
const newKeys = (rsaBits = 2048) => ({
  RS: newKey("rsa", { modulusLength: rsaBits }), ES256: newKey("ec", { namedCurve: "P-256" }), ES384: newKey("ec", { namedCurve: "P-384" }),
});
const jwk = (key, id) => ({ ...key.export({ format: "jwk" }), kid: id });

const server = createServer();
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
const issuer = `http://127.0.0.1:${server.address().port}`;

/** `replies` stand in for the provider's own, by path: {status, headers, body}. */
const state = { fetches: 0, replies: {} };
let keys, provider;

// Each algorithm has a client, whose id is its name.
function rotate() {
  keys = newKeys();
  provider = new Provider(issuer, {
    jwks: { keys: Object.values(keys).map(({ key, id }) => jwk(key, id)) },
    enabledJWA: { idTokenSigningAlgValues: ALGORITHMS },
    clients: ALGORITHMS.map((name) =>
      ({ client_id: name, client_secret: "secret", redirect_uris: [REDIRECT], id_token_signed_response_alg: name })),
    cookies: { keys: ["only for tests"] },
    pkce: { required: () => false },
    findAccount: (_, id) => ({ accountId: id, claims: () => ({ sub: id }) }),
  }).callback();
}

/** The authorization code flow, through the provider's own sign-in and consent forms. */
async function signIn({ client, player }) {
  const cookies = new Map();
  async function visit(address, form) {
    const reply = await fetch(new URL(address, issuer), {
      redirect: "manual", headers: { cookie: [...cookies.values()].join("; ") }, ...(form && { method: "POST", body: new URLSearchParams(form) }),
    });
    // Debian 12's Node.js has no working getSetCookie().
    for (const cookie of reply.headers.get("set-cookie")?.split(/, (?=[\w.]+=)/) ?? []) cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    return reply.headers.get("location");
  }
  let next = await visit(`/auth?${new URLSearchParams({ client_id: client, response_type: "code", scope: "openid", redirect_uri: REDIRECT })}`);
  next = await visit(await visit(next, { prompt: "login", login: player, password: "any" }));
  next = await visit(await visit(next, { prompt: "consent" }));
  const reply = await fetch(`${issuer}/token`, {
    method: "POST",
    headers: { authorization: `Basic ${btoa(`${client}:secret`)}` },
    body: new URLSearchParams({ grant_type: "authorization_code", code: new URL(next).searchParams.get("code"), redirect_uri: REDIRECT }),
  });
  return { token: (await reply.json()).id_token };
}

const encode = (value) => Buffer.from(typeof value === "string" ? value : JSON.stringify(value)).toString("base64url");
const now = () => Math.floor(Date.now() / 1000);
const signer = (key, dsaEncoding = "ieee-p1363") => (input) => sign("sha256", Buffer.from(input), { key, dsaEncoding });

/** A sound RS256 token for "ann", but for the changes. Claims that are a string are used as they are. */
function token(claims = {}, header = {}, signWith = signer(keys.RS.key)) {
  const payload = typeof claims === "string" ? claims : { iss: issuer, sub: "ann", aud: "RS256", iat: now(), exp: now() + 3600, ...claims };
  const input = `${encode({ alg: "RS256", kid: keys.RS.id, ...header })}.${encode(payload)}`;
  return `${input}.${signWith(input).toString("base64url")}`;
}

/** Each is [what is wrong, words that its refusal must have, the token]. */
function forgeries() {
  const own = newKeys().RS.key;
  const pem = createPublicKey(keys.RS.key).export({ type: "spki", format: "pem" });
  const [header, payload, signature] = token().split(".");
  const json = Buffer.from(payload, "base64url").toString();
  const elliptic = { alg: "ES256", kid: keys.ES256.id };
  const unsigned = () => Buffer.alloc(0);
  return [
    ["no algorithm", "not signed with", token({}, { alg: "none" }, unsigned)],
    ["no algorithm, in capitals", "not signed with", token({}, { alg: "NONE" }, unsigned)],
    ["an HMAC by the public key", "not signed with", token({}, { alg: "HS256" }, (input) => createHmac("sha256", pem).update(input).digest())],
    ["no signature", "signature", token({}, {}, unsigned)],
    ["another player's claims", "signature", `${header}.${token({ sub: "bob" }).split(".")[1]}.${signature}`],
    ["the forger's key, under the provider's id", "signature", token({}, {}, signer(own))],
    ["the forger's key in the header", "keys", token({}, { kid: undefined, jwk: jwk(createPublicKey(own)) }, signer(own))],
    ["addresses in the header", "keys", token({}, { kid: "mine", jku: `${issuer}/trap`, x5u: `${issuer}/trap` }, signer(own))],
    ["an RSA key for an elliptic algorithm", "signature", token({}, { alg: "ES256" })],
    ["an elliptic key for RSA", "signature", token({}, { kid: keys.ES256.id }, signer(keys.ES256.key, "der"))],
    ["a key of another curve", "signature", token({}, { alg: "ES256", kid: keys.ES384.id }, signer(keys.ES384.key))],
    ["an elliptic signature in DER", "signature", token({}, elliptic, signer(keys.ES256.key, "der"))],
    ["an elliptic signature of zeros", "signature", token({}, elliptic, () => Buffer.alloc(64))],
    ["a critical extension", "extension", token({}, { crit: ["exp"], exp: 1 })],
    ["an access token", "type", token({}, { typ: "at+jwt" })],
    ["an issuer with a slash", "issuer", token({ iss: `${issuer}/` })],
    ["an issuer that only starts alike", "issuer", token({ iss: `${issuer}0` })],
    ["an issuer in a list", "issuer", token({ iss: [issuer] })],
    ["no issuer", "issuer", token({ iss: undefined })],
    ["another audience", "audiences", token({ aud: "another game" })],
    ["another audience in a list", "audiences", token({ aud: ["another game"], azp: "RS256" })],
    ["no audience", "audiences", token({ aud: undefined, azp: "RS256" })],
    ["an empty list of audiences", "audiences", token({ aud: [], azp: "RS256" })],
    ["several audiences and no azp", "audiences", token({ aud: ["RS256", "another game"] })],
    ["several audiences, for the other", "audiences", token({ aud: ["RS256", "another game"], azp: "another game" })],
    ["expired", "expired", token({ exp: now() - 61 })],
    ["no expiry", "when it is valid", token({ exp: undefined })],
    ["an expiry as text", "when it is valid", token({ exp: "9999999999" })],
    ["early", "not valid yet", token({ nbf: now() + 600 })],
    ["no subject", "no player", token({ sub: undefined })],
    ["an empty subject", "no player", token({ sub: "" })],
    ["a subject that is a number", "no player", token({ sub: 7 })],
    ["a long subject", "no player", token({ sub: "s".repeat(256) })],
    ["a subject with a NUL", "three parts", token({ sub: "ann\0" })],
    ["two subjects", "three parts", token(json.replace("{", '{"sub":"bob",'))],
    ["a vast exponent", "three parts", token(json.replace("{", '{"nbf":1e999999,'))],
    ["two parts", "three parts", `${header}.${payload}`],
    ["five parts", "three parts", `${header}.${payload}.${signature}.a.b`],
  ];
}

const steering = {
  "/test/sign-in": signIn,
  "/test/sign": ({ claims, header }) => ({ token: token(claims, header) }),
  "/test/forgeries": () => ({ forgeries: forgeries() }),
  "/test/rotate": () => rotate() ?? {},
  "/test/state": (change) => Object.assign(state, change),
  // Publishes only keys that are unfit: one too short, and the present one marked for encryption.
  "/test/weaken": () => {
    const [fit, short] = [keys.RS, newKeys(1024).RS];
    keys.RS = short;
    state.replies["/jwks"] = { body: { keys: [jwk(createPublicKey(short.key), short.id), { ...jwk(createPublicKey(fit.key), fit.id), use: "enc" }] } };
    return {};
  },
};

server.on("request", async (request, response) => {
  const send = ({ status = 200, headers, body = {} }) =>
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  if (steering[request.url]) return send({ body: await steering[request.url](JSON.parse(await text(request))) });
  if (request.url === "/trap") throw new Error("the server followed an address in a token");
  if (request.url === "/jwks") state.fetches++;
  const reply = state.replies[request.url];
  if (reply?.status || reply?.body) return send(reply);
  for (const header of Object.entries(reply?.headers ?? {})) response.setHeader(...header);
  return provider(request, response);
});

rotate();
console.log(`listening on ${issuer}`);
