// The console's suites run in one process, so that they share a server, a browser and a tab.
import { after, before, describe } from "node:test";
import { finish, start } from "./console/harness.js";
import accounts from "./console/accounts.js";
import frame from "./console/frame.js";
import games from "./console/games.js";
import hostile from "./console/hostile.js";
import json from "./console/json.js";
import saves from "./console/saves.js";
import uploads from "./console/uploads.js";

describe("console", () => {
  before(start);
  after(finish);
  for (const suite of [json, frame, saves, uploads, accounts, games, hostile]) suite();
});
