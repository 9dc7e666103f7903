import { startServer } from "../browser/support.js";
import { exportGame, importProject, run } from "./project.js";

await importProject();
const game = await exportGame();
const server = await startServer();
process.stdout.write(await run([...game, "--headless"], { SERVER: server.url, GODOT_TEST: "frames" }));
await server.stop();
