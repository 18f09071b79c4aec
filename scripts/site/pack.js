// Packs a built site for the program, as one Brotli stream: its wasm files have much code in common.
// The stream has a line of JSON, with each file's path and length, and then their bytes. crates/cli/src/site.rs reads it.
// Usage: node pack.js FOLDER OUTPUT QUALITY
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, constants } from "node:zlib";
import { filesIn } from "./files.js";

const [folder, output, quality] = process.argv.slice(2);
// The largest comes first, since the smaller wasm files mostly repeat its code.
const names = filesIn(folder).sort((one, other) => statSync(join(folder, other)).size - statSync(join(folder, one)).size);
const contents = names.map((name) => readFileSync(join(folder, name)));
const index = names.map((name, position) => [`/${name}`, contents[position].length]);
const params = { [constants.BROTLI_PARAM_QUALITY]: Number(quality), [constants.BROTLI_PARAM_LGWIN]: constants.BROTLI_MAX_WINDOW_BITS };
writeFileSync(output, brotliCompressSync(Buffer.concat([Buffer.from(`${JSON.stringify(index)}\n`), ...contents]), { params }));
