// Each package of scripts/package, installed outside the checkout with no Rust on the path.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { before, test } from "node:test";
import { getMcpConfigForManifest, unpackExtension } from "@anthropic-ai/mcpb";
import { unzipSync } from "fflate";
import { PROGRAM } from "../browser/support/relay.js";
import { BARE, assertWorks, sandbox } from "./support.js";

const FOLDER = resolve("target/packages");
const packageAt = (pattern) => join(FOLDER, readdirSync(FOLDER).find((name) => pattern.test(name)));
const json = (path) => JSON.parse(readFileSync(path));

before(() => {
  assert.ok(spawnSync("cargo", { env: BARE }).error, "Rust is on the path");
  execFileSync("scripts/package", { env: { ...process.env, PROGRAM, XZ_OPT: "-0", DEFLATE_LEVEL: "1" } });
});

test("the archive has its checksum, and its program works", async (test) => {
  const [box, archive] = [sandbox(test), packageAt(/\.tar\.xz$/)];
  assert.equal(String(readFileSync(`${archive}.sha256`)).split(" ")[0], createHash("sha256").update(readFileSync(archive)).digest("hex"));
  execFileSync("tar", ["-xJf", archive, "--strip-components=1", "-C", box.path]);
  await assertWorks(box, [join(box.path, "pixel-duet"), "mcp"]);
});

function npmInstall(box, ...packages) {
  writeFileSync(join(box.path, "package.json"), "{}");
  execFileSync("npm", ["install", "--offline", "--ignore-scripts", "--no-audit", "--cache", join(box.path, "cache"), ...packages], { cwd: box.path, env: BARE });
  return join(box.path, "node_modules/.bin/pixel-duet");
}

test("npx starts the program as server.json says, with no install script", async (test) => {
  const box = sandbox(test);
  const launcher = npmInstall(box, packageAt(/^pixel-duet-[\d.]+\.tgz$/), packageAt(/^pixel-duet-[a-z].*\.tgz$/));
  const { name, packages: [{ identifier, version, packageArguments: [command, root] }] } = json(join(FOLDER, "server.json"));
  const installed = json(join(box.path, "node_modules", identifier, "package.json"));
  assert.deepEqual([installed.mcpName, installed.version], [name, version]);
  await assertWorks(box, ["npx", "--offline", identifier, command.value, root.name, box.game]);

  const run = (...words) => spawnSync(launcher, words, { cwd: box.game, env: BARE, encoding: "utf8" });
  assert.deepEqual([run("--version").stdout, run("info", "missing.png").status], [`pixel-duet ${version}\n`, 1]);
  run("init", "--yes");
  assert.deepEqual(json(join(box.game, ".mcp.json")).mcpServers["pixel-duet"], { command: "npx", args: ["-y", "pixel-duet", "mcp"] });
});

test("the launcher names the package that it lacks", (test) => {
  const { status, stderr } = spawnSync(npmInstall(sandbox(test), packageAt(/^pixel-duet-[\d.]+\.tgz$/)), { env: BARE, encoding: "utf8" });
  assert.equal(status, 1);
  assert.match(stderr, new RegExp(`pixel-duet-${process.platform}-${process.arch} is not installed`));
});

test("the bundle asks for the game's folder, and works as its makers' library starts it", async (test) => {
  const box = sandbox(test);
  const extensionPath = join(box.path, "bundle");
  assert.ok(await unpackExtension({ mcpbPath: packageAt(/\.mcpb$/), outputDir: extensionPath, silent: true }));
  const configured = (userConfig) => getMcpConfigForManifest({ manifest: json(join(extensionPath, "manifest.json")), extensionPath, systemDirs: {}, userConfig, pathSeparator: "/" });
  assert.equal(await configured({}), undefined);
  const { command, args } = await configured({ folder: box.game });
  await assertWorks(box, [command, ...args]);
});

test("the site's ZIP has every file of the site", () => {
  const files = Object.entries(unzipSync(readFileSync(packageAt(/-site\.zip$/))));
  const built = readdirSync("dist", { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  assert.equal(files.length, built.length);
  for (const [name, bytes] of files) assert.ok(readFileSync(join("dist", name)).equals(bytes), name);
});

test("a release needs its tag to be the version", () => {
  const { status, stderr } = spawnSync("scripts/release", ["notes", "v99.0.0"], { encoding: "utf8" });
  assert.equal(status, 1);
  assert.match(stderr, /The tag is v99.0.0, and Cargo.toml has version \d/);
});
