// Packs a built program and dist/. Usage: node scripts/packaging/main.js PROGRAM OUTPUT_FOLDER
import { execFileSync, execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { validateManifest } from "@anthropic-ai/mcpb";
import { recompress, zipFolder } from "./archives.js";
import { EXECUTABLE, SYSTEM, VERSION, bundleManifest, launcherPackage, registryEntry, systemPackage } from "./manifests.js";

const program = existsSync(`${process.argv[2]}.exe`) ? `${process.argv[2]}.exe` : process.argv[2];
const output = resolve(process.argv[3]);
const staging = join(output, "staging");
const name = `pixel-duet-${VERSION}-${SYSTEM}`;

/** @param {string} path @param {object} value */
const writeJson = (path, value) => writeFileSync(path, `${JSON.stringify(value, null, 2)}\n`);

/**
 * A new folder with the licence and these files. Each is a path to copy, or JSON to write.
 * @param {string} folder
 * @param {Record<string, string | object>} files
 */
function stage(folder, files) {
  const path = join(staging, folder);
  mkdirSync(path, { recursive: true });
  for (const [file, source] of Object.entries({ LICENSE: "LICENSE", ...files })) {
    if (typeof source === "string") copyFileSync(source, join(path, file));
    else writeJson(join(path, file), source);
  }
  return path;
}

function writeArchive() {
  const folder = stage(name, { [EXECUTABLE]: program, "README.md": "README.md" });
  const archive = process.platform === "win32" ? `${name}.zip` : `${name}.tar.xz`;
  if (archive.endsWith(".zip")) zipFolder(folder, join(output, archive));
  else execFileSync("tar", ["-cJf", join(output, archive), "-C", staging, name]);
  writeFileSync(join(output, `${archive}.sha256`), `${createHash("sha256").update(readFileSync(join(output, archive))).digest("hex")}  ${archive}\n`);
}

function writeNpmPackages() {
  const folders = [
    stage("launcher", { "package.json": launcherPackage, "launcher.cjs": "scripts/packaging/launcher.cjs", "README.md": "README.md" }),
    stage("system", { "package.json": systemPackage, [EXECUTABLE]: program }),
  ];
  // Through a shell, since on Windows npm is a batch file.
  for (const cwd of folders) execSync("npm pack --silent --pack-destination ../..", { cwd });
  recompress(join(output, `pixel-duet-${SYSTEM}-${VERSION}.tgz`));
}

/** A bundle is a ZIP with a manifest. */
function writeBundle() {
  const folder = stage("bundle", { "manifest.json": bundleManifest, [EXECUTABLE]: program, "icon.png": "assets/icon-512.png" });
  if (!validateManifest(join(folder, "manifest.json"))) throw new Error("The .mcpb bundle is not valid.");
  zipFolder(folder, join(output, `${name}.mcpb`));
}

rmSync(output, { recursive: true, force: true });
writeArchive();
writeNpmPackages();
writeBundle();
writeJson(join(output, "server.json"), registryEntry);
zipFolder("dist", join(output, `pixel-duet-${VERSION}-site.zip`));
rmSync(staging, { recursive: true });
