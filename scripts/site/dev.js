// The server behind scripts/dev. Styles are served as they are, so a change to one needs no build. Each of the three wasm
// programs is built when the page asks for it and a Rust file has changed, so a reload builds only what it runs.
// Usage: node dev.js PORT
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, watch } from "node:fs";
import { createServer } from "node:http";
import { basename, extname } from "node:path";
import { TYPES } from "./server.js";

const TARGET = process.env.CARGO_TARGET_DIR ?? "target";
const OUTPUT = `${TARGET}/dev`;
/** The worker loads its program with `importScripts`, which takes no module. */
const BINDINGS = { studio: "web", generator: "web", codecs: "no-modules" };
const LIVE_RELOAD = `new EventSource("changes").onmessage = ({ data }) => {
  const style = document.querySelector(\`link[href^="\${data}"]\`);
  if (style) style.href = \`\${data}?\${Date.now()}\`;
  else location.reload();
};`;

/** The builds since the last change of a Rust file, by program. @type {Map<string, Promise<void>>} */
const builds = new Map();
/** @type {Set<import("node:http").ServerResponse>} */
const pages = new Set();

/** @param {string} command @param {string[]} options */
async function run(command, options) {
  const [code] = await once(spawn(command, options, { stdio: "inherit" }), "exit");
  if (code !== 0) throw new Error(`${command} failed. Its messages are in the terminal.`);
}

/** @param {keyof BINDINGS} program */
async function build(program) {
  const name = `pixel-duet-${program}`;
  const wasm = `${TARGET}/wasm32-unknown-unknown/quick/${name.replaceAll("-", "_")}.wasm`;
  await run("cargo", ["build", "--profile", "quick", "--target", "wasm32-unknown-unknown", "--package", name]);
  await run("wasm-bindgen", ["--target", BINDINGS[program], "--no-typescript", "--out-dir", OUTPUT, "--out-name", name, wasm]);
}

/** @param {keyof BINDINGS} program */
function built(program) {
  if (!builds.has(program)) builds.set(program, build(program));
  return builds.get(program);
}

/** What Trunk makes of index.html, but with the styles and the script linked. */
const page = () =>
  readFileSync("index.html", "utf8")
    .replace(/<link data-trunk rel="rust"[^>]*>/, '<meta name="studio" data-script="./pixel-duet-studio.js" data-wasm="./pixel-duet-studio_bg.wasm">')
    .replace(/<link data-trunk rel="inline" href="(.*\.css)" \/>/g, '<link rel="stylesheet" href="$1">')
    .replace(/<link data-trunk rel="inline" href="assets\/(.*\.js)" \/>/, `<script src="$1"></script><script>${LIVE_RELOAD}</script>`)
    .replace(/<link data-trunk[^>]*>/g, "");

/** @param {string} path */
async function contentOf(path) {
  const name = basename(path);
  const program = /** @type {keyof BINDINGS | undefined} */ (name.match(/^pixel-duet-(studio|generator|codecs)/)?.[1]);
  if (path === "/") return page();
  // A cache would hide changes.
  if (name === "service-worker.js") return "";
  if (!program) return readFileSync(`${extname(name) === ".css" ? "style" : "assets"}/${name}`);
  await built(program);
  return readFileSync(`${OUTPUT}/${name}`);
}

const server = createServer(async (request, response) => {
  const { pathname } = new URL(request.url ?? "", "http://localhost");
  if (pathname === "/changes") {
    response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
    pages.add(response.on("close", () => pages.delete(response)));
    return;
  }
  try {
    const content = await contentOf(pathname);
    response.writeHead(200, { "content-type": TYPES[extname(pathname) || ".html"] ?? TYPES[".txt"], "cache-control": "no-store" }).end(content);
  } catch (error) {
    response.writeHead(404, { "content-type": TYPES[".txt"] }).end(String(error));
  }
});

/** @type {Map<string, NodeJS.Timeout>} */
const pending = new Map();

/** An editor may write a file several times in saving it. @param {string} path */
function changed(path) {
  if (!/\.(rs|toml|txt|json|js|css|html)$/.test(path) || path.includes("/tests/")) return;
  clearTimeout(pending.get(path));
  const tell = () => {
    if (!/\.(js|css|html)$/.test(path)) builds.clear();
    for (const response of pages) response.write(`data: ${path}\n\n`);
  };
  pending.set(path, setTimeout(tell, 50));
}

for (const folder of ["src", "crates", "style", "assets"]) watch(folder, { recursive: true }, (_, name) => changed(`${folder}/${name}`));
watch(".", (_, name) => changed(String(name)));
// If this fails, the next change tries again.
await built("studio")?.catch(() => {});
server.listen(Number(process.argv[2]), "127.0.0.1", () => console.log(`pixel-duet: the page is at http://localhost:${process.argv[2]}`));
