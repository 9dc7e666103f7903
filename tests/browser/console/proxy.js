// nginx in front of the server, with a certificate of its own and under a path prefix.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}

export async function startProxy(server) {
  const folder = mkdtempSync(join(tmpdir(), "saveslot-proxy-"));
  // Under root, nginx works as another user.
  chmodSync(folder, 0o711);
  const port = await freePort();
  execFileSync("openssl", ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=127.0.0.1",
    "-keyout", "key.pem", "-out", "certificate.pem"], { cwd: folder, stdio: "ignore" });
  writeFileSync(join(folder, "nginx.conf"), `daemon off; pid pid; events {}
    http {
      access_log off;
      ${["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`).join(" ")}
      server {
        listen 127.0.0.1:${port} ssl http2;
        ssl_certificate certificate.pem;
        ssl_certificate_key key.pem;
        client_max_body_size 0;
        # A URI in proxy_pass would decode the %2F in a name.
        location /saves/ { if ($request_uri ~ "^/saves(/.*)") { proxy_pass ${server.url}$1; } }
      }
    }`);
  const child = spawn("nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"],
    { stdio: ["ignore", "ignore", "inherit"], env: { PATH: `${process.env.PATH}:/usr/sbin` } });
  const closed = once(child, "close").finally(() => rmSync(folder, { recursive: true, force: true }));
  process.once("exit", () => child.kill());
  while (!existsSync(join(folder, "pid"))) {
    if (child.exitCode !== null) throw new Error("nginx didn't start");
    await sleep(20);
  }
  return { url: `https://127.0.0.1:${port}/saves`, stop: () => child.kill() && closed };
}
