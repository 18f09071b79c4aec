// ZIP and gzip through libdeflate. npm and the bundle allow no better method than deflate, and this is 4 % smaller than their own.
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32, gunzipSync } from "node:zlib";
import { Zip } from "fflate";
import { deflate, gzip } from "libdeflate";
import { filesIn } from "../site/files.js";

const LEVEL = Number(process.env.DEFLATE_LEVEL ?? 12);
const [DEFLATED, UNIX] = [8, 3];

/** @param {string} path of a gzip file */
export const recompress = (path) => writeFileSync(path, gzip(gunzipSync(readFileSync(path)), LEVEL));

/** It keeps which files can be run. @param {string} folder @param {string} archive */
export function zipFolder(folder, archive) {
  /** @type {Uint8Array[]} */
  const chunks = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk);
  });
  for (const name of filesIn(folder)) {
    const stats = statSync(join(folder, name));
    const bytes = readFileSync(join(folder, name));
    /** @type {import("fflate").ZipInputFile} */
    const file = { filename: name, size: bytes.length, crc: crc32(bytes), compression: DEFLATED, os: UNIX, attrs: stats.mode << 16 };
    zip.add(file);
    file.ondata?.(null, new Uint8Array(deflate(bytes, LEVEL)), true);
  }
  zip.end();
  writeFileSync(archive, Buffer.concat(chunks));
}
