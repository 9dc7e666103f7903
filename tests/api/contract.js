// Holds the server to openapi.yaml. Prints each disagreement, and exits 1 if there is any.
//
//   contract.js routes    < the output of `saveslotd routes`
//   contract.js problems  < the output of `saveslotd problems`
//   contract.js replies   < recorded exchanges, one JSON object a line
//   contract.js coverage  < the same
import { readFileSync } from "node:fs";
import { document, namedCodes, operationOf, operations, replyFaults, spec } from "./spec.js";

function* differences(served, documented) {
  for (const line of served) if (!documented.includes(line)) yield `only in the server: ${line}`;
  for (const line of documented) if (!served.includes(line)) yield `only in openapi.yaml: ${line}`;
}

const checks = {
  *routes(lines) {
    const sortQuery = (line) => line.split("\t")[0].replace(/\S+$/, (query) => query.split(",").sort().join(","));
    const documented = operations.map(({ name, parameters, security = spec.security }) => {
      const access = security.some((scheme) => scheme.playerToken) ? "player" : security.length ? "admin" : "open";
      const query = parameters.filter((parameter) => parameter.in === "query").map((parameter) => parameter.name);
      return `${name} ${access} ${query.join(",") || "-"}`;
    });
    yield* differences(lines.map(sortQuery), documented.map(sortQuery));
  },

  // A description also puts the names of fields and options in backticks; those aren't codes.
  *problems(lines) {
    const text = JSON.stringify(document);
    const isField = (word) => text.includes(`"${word}":`) || text.includes(`"name":"${word}"`);
    const named = [...new Set(operations.flatMap(namedCodes))];
    yield* differences(lines, named.filter((line) => lines.includes(line) || !isField(line.split(" ")[0])));
  },

  *replies(lines) {
    const noRoute = { name: "(no route)", responses: { default: spec.components.responses.CommonProblem } };
    for (const exchange of lines.map((line) => JSON.parse(line))) {
      const isPreflight = exchange.request.startsWith("OPTIONS ") && exchange.status === 204;
      const operation = operationOf(exchange) ?? (isPreflight ? null : noRoute);
      if (!operation) continue;
      for (const fault of replyFaults(exchange, operation)) yield `${operation.name}: ${exchange.status} ${fault}`;
    }
  },

  *coverage(lines) {
    const successes = lines.map((line) => JSON.parse(line)).filter(({ status }) => status < 400);
    const exercised = new Set(successes.map(operationOf));
    for (const operation of operations) if (!exercised.has(operation)) yield `no test succeeds at ${operation.name}`;
  },
};

const input = readFileSync(0, "utf8").split("\n").filter(Boolean);
const faults = new Set(checks[process.argv[2]](input));
for (const fault of faults) console.log(fault);
process.exitCode = faults.size ? 1 : 0;
