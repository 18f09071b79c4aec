// The manual's one command for installing from a git URL. It builds what is committed.
import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertWorks, sandbox } from "./support.js";

test("cargo install --git gives the program with its page", async (test) => {
  const box = sandbox(test);
  // Beside the tests' own build, so that it compiles little more than our own crates, and those unoptimised.
  const quicker = ["--debug", "--quiet", "--target-dir", resolve("target"), "--root", box.path];
  quicker.push(...["pixel-duet", "pixel-duet-core"].flatMap((name) => ["--config", `profile.dev.package.${name}.opt-level=0`]));
  execFileSync("cargo", ["install", "--git", pathToFileURL(".").href, "--locked", "--features", "build-site", "pixel-duet", ...quicker], { cwd: box.game, stdio: "inherit" });
  await assertWorks(box, [join(box.path, "bin/pixel-duet"), "mcp"]);
});
