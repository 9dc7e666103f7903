import { after, before, test } from "node:test";
import { c, tellStory } from "../bindings/story.js";
import { startServer } from "../browser/support.js";
import { webBinding } from "./player.js";
import { newProject } from "./project.js";

let server, project;
before(async () => ([project, server] = [await newProject(), await startServer()]));
after(() => server.stop().finally(project.remove));

test("the story, in a browser, with C on the phone", (t) => tellStory(t, server, webBinding(project), c));
