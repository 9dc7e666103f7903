import { test } from "node:test";
import { startServer } from "../browser/support.js";
import { c, tellStory } from "./story.js";

test("the story, in C", async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  await tellStory(t, server, c);
});
