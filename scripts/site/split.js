// Cuts the Studio's wasm in two: what a first visit runs up to its first stroke, and the rest. assets/boot.js joins them.
// `first-functions.txt` names the first part. A list that is out of date costs time, and nothing else.
// Usage: node split.js FOLDER
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const LIST = "scripts/site/first-functions.txt";
const WORK = "target/split";
/** The whole program with its functions' names, which scripts/redraw makes the list from. */
export const NAMED = `${WORK}/named.wasm`;
const FEATURES = ["bulk-memory", "multivalue", "mutable-globals", "nontrapping-float-to-int", "reference-types", "sign-ext", "simd"];

/** @param {string | Buffer} content @param {number} length */
const digest = (content, length) => createHash("sha256").update(content).digest("hex").slice(0, length);

/** @param {Buffer} bytes */
function reader(bytes, at = 0) {
  const number = () => {
    let value = 0;
    for (let scale = 1; ; scale *= 0x80) {
      value += (bytes[at] & 0x7f) * scale;
      if (bytes[at++] < 0x80) return value;
    }
  };
  const sized = () => {
    const length = number();
    return bytes.subarray(at, (at += length));
  };
  return { number, sized, position: () => at };
}

/** A module without its names, and a short key for each function that it defines, in order. @param {Buffer} bytes */
export function takeNames(bytes) {
  const [sections, kept] = [reader(bytes, 8), [bytes.subarray(0, 8)]];
  /** @type {string[]} */
  const names = [];
  let defined = 0;
  for (let start = 8; start < bytes.length; start = sections.position()) {
    const [kind, section] = [sections.number(), reader(sections.sized())];
    if (kind === 3) defined = section.number();
    if (kind !== 0 || String(section.sized()) !== "name") {
      kept.push(bytes.subarray(start, sections.position()));
      continue;
    }
    while (section.number() !== 1) section.sized();
    const functions = reader(section.sized());
    for (let count = functions.number(); count > 0; count--) names[functions.number()] = String(functions.sized());
  }
  // Hashes and numbers that the tools add differ from build to build.
  const key = (name = "") => digest(name.replace(/(\[|\\5b)[0-9a-f]{8,}(\]|\\5d)|[h_][0-9a-f]{16}|[._]\d+$/g, ""), 7);
  return { bare: Buffer.concat(kept), keys: Array.from(names.slice(-defined), key) };
}

/** False if there is no such program. @param {string[]} options */
export function wasmSplit(options) {
  const { error, status, stderr } = spawnSync("wasm-split", [...FEATURES.map((feature) => `--enable-${feature}`), ...options]);
  if (!error && status !== 0) throw new Error(`wasm-split failed: ${stderr}`);
  return !error;
}

/** @param {string} path @param {RegExp} old @param {string} replacement */
function replaceIn(path, old, replacement) {
  const text = readFileSync(path, "utf8");
  if (!old.test(text)) throw new Error(`${path} no longer has ${old}.`);
  writeFileSync(path, text.replace(old, replacement));
}

/** The hashes in the names of imports are 5 KB that gzip cannot shrink. Numbers as long take their place. @param {string} script */
function numberImports(script) {
  const hashed = /(?<=__wbg_\w+_)[0-9a-f]{16}/g;
  const hashes = [...new Set(readFileSync(script, "latin1").match(hashed))];
  const number = (/** @type {string} */ hash) => (hashes.includes(hash) ? String(hashes.indexOf(hash)).padStart(16, "0") : hash);
  for (const path of [script, NAMED]) writeFileSync(path, readFileSync(path, "latin1").replace(hashed, number), "latin1");
}

/** @param {string} folder */
function split(folder) {
  const [script, whole] = [".js", ".wasm"].map((ending) => String(readdirSync(folder).find((name) => name.startsWith("pixel-duet-") && name.endsWith(ending))));
  mkdirSync(WORK, { recursive: true });
  renameSync(join(folder, whole), NAMED);
  numberImports(join(folder, script));
  const { bare, keys } = takeNames(readFileSync(NAMED));
  const listed = new Set(readFileSync(LIST, "utf8").split(/\s+/));
  // Binaryen calls a nameless function by its position.
  writeFileSync(`${WORK}/kept.txt`, keys.flatMap((key, position) => (listed.has(key) ? `${position}\n` : [])).join(""));
  writeFileSync(`${WORK}/bare.wasm`, bare);
  const outputs = ["-o1", `${WORK}/first.wasm`, "-o2", `${WORK}/rest.wasm`];
  const naming = ["--import-namespace=first", "--placeholder-namespace=rest"];
  if (!wasmSplit([`${WORK}/bare.wasm`, `--keep-funcs=@${WORK}/kept.txt`, ...naming, ...outputs])) {
    console.warn("pixel-duet: without binaryen's wasm-split, a first visit loads the whole program before it starts");
    return writeFileSync(join(folder, whole), bare);
  }
  const [first, rest] = ["first", "rest"].map((part) => {
    const name = `pixel-duet-${digest(readFileSync(`${WORK}/${part}.wasm`), 16)}_${part}.wasm`;
    renameSync(`${WORK}/${part}.wasm`, join(folder, name));
    return name;
  });
  replaceIn(join(folder, script), /await WebAssembly\.instantiate\(module, imports\)/, "await (globalThis.instantiateParts ?? WebAssembly.instantiate)(module, imports)");
  replaceIn(join(folder, "index.html"), /data-wasm=("?)[^\s">]+\1/, `data-wasm="./${first}" data-rest="./${rest}"`);
}

if (process.argv[1] === import.meta.filename) split(process.argv[2]);
