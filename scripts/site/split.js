// Replaces the Studio in a site that Trunk has built by two modules: what a first stroke needs, and the rest, which is
// all that is reached only through `lazy_module` in crates/wasm/studio. Trunk cannot do this, since the cut comes between
// linking and wasm-bindgen.
// Usage: node split.js FOLDER
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { filesIn } from "./files.js";

const NAME = "pixel-duet-studio";
const linked = join(process.env.CARGO_TARGET_DIR ?? "target", "wasm32-unknown-unknown/release/pixel_duet_studio.wasm");
const site = process.argv[2];
const output = join(site, "split");
const page = readFileSync(join(site, "index.html"), "utf8");
const run = promisify(execFile);

/** Trunk knows where its wasm-opt is, which need not be on PATH. @param {string[]} files */
async function optimise(files) {
  const { stdout } = await run("trunk", ["tools", "show"], { env: { ...process.env, TRUNK_COLOR: "never" } });
  const program = stdout.match(/^wasm-opt$[^]*?Location: (.+)$/m)?.[1];
  const options = readFileSync("index.html", "utf8").match(/data-wasm-opt-params="(.+?)"/)?.[1];
  if (!program || !options) throw new Error("wasm-opt, or its options in index.html, could not be found.");
  await Promise.all(files.map((file) => run(program, ["-Oz", ...options.split(" "), "--output", file, file])));
}

await run("wasm-split-cli", [linked, output, "--out-name", NAME]);
const first = join(output, `${NAME}.wasm`);
// The second module imports the first one's table, memory and stack pointer.
await run("wasm-bindgen", ["--target", "web", "--no-typescript", "--no-demangle", "--keep-lld-exports", "--out-dir", output, first]);
rmSync(first);
await optimise(filesIn(output).filter((name) => name.endsWith(".wasm")).map((name) => join(output, name)));

// The files name each other, so their folder has the hash that lets a browser keep them for good.
const hash = createHash("sha256");
for (const name of filesIn(output)) hash.update(readFileSync(join(output, name)));
const folder = `${NAME}-${hash.digest("hex").slice(0, 16)}`;
for (const name of readdirSync(site).filter((name) => name.startsWith(NAME))) rmSync(join(site, name));
renameSync(output, join(site, folder));
writeFileSync(join(site, "index.html"), page.replace(new RegExp(`${NAME}-[0-9a-f]+`, "g"), `${folder}/${NAME}`));
