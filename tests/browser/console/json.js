// The console's JSON helpers. They run in the browser, as older Node.js has no JSON.rawJSON.
import assert from "node:assert/strict";
import { page, test } from "./harness.js";

const run = (name, cases) => page.evaluate(async ([called, rows]) => {
  const module = await import("./lib/json.js");
  return rows.map((row) => {
    try {
      return JSON.stringify(module[called](...row));
    } catch {
      return "refused";
    }
  });
}, [name, cases]);

export default function () {
  test("numbers are read as people type them, or refused", async () => {
    const cases = { " 12 ": "12", "+007": "7", "0": "0", "-0.5": "-0.5", "1,234,567": "1234567", "-9223372036854775808": "-9223372036854775808",
      "1,5": "refused", "0,500": "refused", "1e3": "refused", "": "refused", '1,"x":2': "refused" };
    assert.deepEqual(await run("typedNumber", Object.keys(cases).map((text) => [text])), Object.values(cases));
  });

  test("a pointer leads to its member, or to the nearest parent", async () => {
    const text = '{"a": "{[,\\"", "b": {"a": [], "x/~": [1, {"k": 2}, [3]], "\\u00e9": {}}, "k": 0}';
    const cases = { "/a": '"a": "{', "/b/a": '"a": []', "/b/x~1~0/1/k": '"k": 2', "/b/x~1~0/2": "[3]", "/b/é": '"\\u00e9"', "/b/absent": '"b"', "/k": '"k": 0', "": "{" };
    assert.deepEqual(await run("offsetOfPointer", Object.keys(cases).map((pointer) => [text, pointer])),
      Object.values(cases).map((start) => String(text.indexOf(start))));
  });
}
