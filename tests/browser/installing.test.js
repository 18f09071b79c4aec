// The other two ways to get the program. Every other test runs the one that scripts/install put in place.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { paint } from "./support/editor.js";
import { PROGRAM } from "./support/relay.js";
import { Terminal, folderFor } from "./support/terminal.js";

/** Returns its answer to `link`. */
async function doesItsJob(folder, program) {
  const agent = await Terminal.start(folder, { program });
  await agent.document("new", { path: "hero.aseprite", size: [4, 2] });
  await paint(agent, "rg");
  assert.deepEqual(JSON.parse(execFileSync(program, ["info", "hero.aseprite", "--json"], { cwd: folder.path })).size, [4, 2]);
  return agent.call("document", { op: "link" });
}

test("the program from the archive of scripts/package runs, and has the site", async (test) => {
  const folder = folderFor(test);
  const archive = String(execFileSync("scripts/package", { env: { ...process.env, PROGRAM } })).trim();
  execFileSync("tar", ["-xzf", archive, "--strip-components=1", "-C", folder.at("..")]);
  const { link } = await doesItsJob(folder, folder.at("../pixel-duet"));
  assert.match(await (await fetch(link)).text(), /<title>Pixel Duet/);
});

test("cargo install --git gives the program alone, which says so when a page is wanted", async (test) => {
  const folder = folderFor(test);
  // Beside the tests' own build, so that it compiles little more than our own crates, and those unoptimised.
  const flags = ["--locked", "--debug", "--quiet", "--target-dir", resolve("target"), "--root", folder.at("..")];
  flags.push(...["pixel-duet", "pixel-duet-core"].flatMap((name) => ["--config", `profile.dev.package.${name}.opt-level=0`]));
  execFileSync("cargo", ["install", "--git", pathToFileURL(".").href, ...flags], { cwd: folder.path });
  assert.deepEqual(readdirSync(folder.at("../bin")), ["pixel-duet"]);
  assert.match((await doesItsJob(folder, folder.at("../bin/pixel-duet"))).error.message, /built without its site/);
});
