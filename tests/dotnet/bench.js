import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { startServer } from "../browser/support.js";
import { buildGame } from "./project.js";

const { folder, runtimes } = buildGame();
const server = await startServer();
for (const [runtime, [program, game]] of Object.entries(runtimes)) {
  console.log(runtime);
  execFileSync(program, [game, "frames", join(folder, program), server.url], { stdio: "inherit" });
}
await server.stop();
