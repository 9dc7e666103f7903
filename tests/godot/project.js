// Unpacks the built sample, which holds the add-on, and adds the tests' scripts to it.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { appendFileSync, copyFileSync, cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const tools = process.env.GODOT_FOLDER;
const folder = mkdtempSync(join(tmpdir(), "saveslot-godot-"));
process.once("exit", () => rmSync(folder, { recursive: true }));
const project = join(folder, "project");
export const newHome = () => mkdtempSync(join(folder, "home-"));

// Godot's own checker, with each of these as an error. The server is set by each test.
const warnings = ["untyped_declaration", "unsafe_property_access", "unsafe_method_access", "unsafe_call_argument", "unused_variable",
  "unused_parameter", "unused_signal", "shadowed_variable", "shadowed_variable_base_class", "shadowed_global_identifier",
  "narrowing_conversion", "integer_division", "incompatible_ternary", "unreachable_code", "int_as_enum_without_cast"];
const settings = `config/server=""
[autoload]
Tests="*res://tests/start.gd"
[application]
run/flush_stdout_on_print=true
run/max_fps=100
[debug]
gdscript/warnings/directory_rules={}
${warnings.map((warning) => `gdscript/warnings/${warning}=2`).join("\n")}
`;
const preset = `[preset.0]
name="Linux"
platform="Linux"
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
custom_template/release="${tools}/root/usr/bin/godot-template-release"
`;

/** Runs a command to its end, and fails if Godot reports an error. Returns what it printed. */
export async function run([program, ...command], env = {}) {
  const running = promisify(execFile)(program, command, { env: { PATH: process.env.PATH, HOME: newHome(), ...env }, timeout: 400_000 });
  // A script that has failed never gets as far as quitting.
  running.child.stderr.on("data", (text) => text.includes("SCRIPT ERROR") && setTimeout(() => running.child.kill(), 1000));
  const { stdout, stderr } = await running;
  assert.doesNotMatch(stderr, /SCRIPT ERROR|ERROR: saveslot|^wanted|leaked/m);
  return stdout;
}

export const inEditor = [join(tools, "godot"), "--path", project];

export async function importProject() {
  const packages = process.env.PACKAGES;
  await run(["unzip", "-q", join(packages, readdirSync(packages).find((name) => name.includes("sample"))), "-d", project]);
  cpSync("tests/godot/game", join(project, "tests"), { recursive: true });
  writeFileSync(join(project, "tests/page.gd"), /```gdscript\n(.*?)```/s.exec(readFileSync("docs/godot.md", "utf8"))[1]);
  appendFileSync(join(project, "project.godot"), settings);
  writeFileSync(join(project, "export_presets.cfg"), preset);
  // Godot 4.6 can abort at the end of a headless import that has just found an extension.
  mkdirSync(join(project, ".godot"));
  writeFileSync(join(project, ".godot/extension_list.cfg"), "res://addons/saveslot/saveslot.gdextension\n");
  await run([...inEditor, "--headless", "--import"]);
}

/** Returns the command that starts the exported game. It finds its data by the name of the loader. */
export async function exportGame() {
  const game = join(folder, "out/game.x86_64");
  mkdirSync(join(folder, "out"));
  await run([...inEditor, "--headless", "--export-release", "Linux", game]);
  renameSync(game, `${game}.real`);
  copyFileSync(join(tools, "root/usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2"), game);
  return [game, "--library-path", readFileSync(join(tools, "libraries.txt"), "utf8").trim(), `${game}.real`];
}
