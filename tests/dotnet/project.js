// Installs the built packages into a new project, as a game's developer would.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

/** The first sample of docs/csharp.md, as a method. */
function pageSample() {
  const sample = /```csharp\n(.*?)```/s.exec(readFileSync("docs/csharp.md", "utf8"))[1];
  const lines = sample.split("\n");
  const usings = lines.filter((line) => /^using [\w.]+;/.test(line));
  const body = lines.filter((line) => !usings.includes(line)).join("\n").replace('"saves"', "folder").replace(/"http[^"]*"/, "server");
  return `using System;\n${usings.join("\n")}\nstatic class Page { public static void FiveLines(string folder, string server) {\n${body}\n} }`;
}

/** Returns a scratch folder, and for each runtime the command that starts the game. */
export function buildGame() {
  const packages = resolve(process.env.PACKAGES);
  const folder = mkdtempSync(join(tmpdir(), "saveslot-dotnet-"));
  process.once("exit", () => rmSync(folder, { recursive: true }));
  const game = join(folder, "game");
  cpSync("tests/dotnet/Game", game, { recursive: true });
  writeFileSync(join(game, "Page.cs"), pageSample());
  writeFileSync(join(game, "nuget.config"), `<configuration><packageSources><clear/><add key="here" value="${packages}"/></packageSources></configuration>`);
  const unity = join(packages, readdirSync(packages).find((name) => name.endsWith(".tgz")));
  execFileSync("tar", ["-xzf", unity, "-C", folder]);
  cpSync(join(folder, "package/Runtime/SaveslotBehaviour.cs"), join(game, "SaveslotBehaviour.cs"));
  const env = { ...process.env, NUGET_PACKAGES: join(folder, "installed") };
  execFileSync("dotnet", ["build", "--configuration", "Release", "--verbosity", "quiet"], { cwd: game, env, stdio: "inherit" });
  const runtimes = {
    ".NET 8": ["dotnet", join(game, "bin/Release/net8.0/Game.dll")],
    Mono: ["mono", join(game, "bin/Release/netstandard2.1/Game.dll")],
  };
  return { folder, runtimes };
}
