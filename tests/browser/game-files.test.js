// The program among a game's files: it changes only what a step changed, keeps out of git's way, and replaces no stranger.
import assert from "node:assert/strict";
import { execFile, execFileSync, spawnSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { promisify } from "node:util";
import { PNG } from "pngjs";
import { range, sharedFiles } from "./support/app.js";
import { eventually, holds, paint } from "./support/editor.js";
import { PROGRAM } from "./support/relay.js";
import { HERO, Terminal, editedElsewhere, folderFor, inFile, painted, repositoryIn, withHero } from "./support/terminal.js";

/** Each chunk but the pixels, as its name and its content. */
function chunksOf(file) {
  const chunks = [];
  for (let at = 8; at < file.length; at += 12 + file.readUInt32BE(at)) chunks.push([file.toString("latin1", at + 4, at + 8), file.toString("hex", at + 8, at + 8 + file.readUInt32BE(at))]);
  return chunks.filter(([name]) => name !== "IDAT");
}

/** The pixels that differ, with every channel at the file's own depth. */
function differences(before, after) {
  const [old, now] = [before, after].map((file) => PNG.sync.read(file, { skipRescale: true }).data);
  return range(0, old.length / 4 - 1).filter((pixel) => [0, 1, 2, 3].some((channel) => old[pixel * 4 + channel] !== now[pixel * 4 + channel]));
}

test("one pixel in any public PNG changes that pixel alone, or is refused with the file untouched", { timeout: 300_000 }, async (test) => {
  const paths = ["pngsuite", "art"].flatMap((name) => sharedFiles(test, name, ".png") ?? []);
  if (paths.length === 0) return;
  const folder = folderFor(test);
  const agent = await Terminal.start(folder);
  const refused = [];
  for (const [name, before] of paths.map((path) => [basename(path), readFileSync(path)])) {
    folder.write(name, before);
    await agent.document("open", { path: name });
    const first = (await agent.pixels({ region: [0, 0, 0, 0] })).get("0,0");
    const result = await agent.call("draw_pixel_art", { ops: `c ${first === "#000000" ? "#fff" : "#000"};px 0 0` });
    if (!result.ok) {
      assert.match(result.error.message, /export a copy/, name);
      assert.deepEqual(folder.read(name), before, name);
      refused.push(name);
      continue;
    }
    // A palette that is full gives the nearest colour, which may be the one that the pixel has.
    assert.deepEqual(differences(before, folder.read(name)), result.painted ? [0] : [], name);
    const gained = result.warnings?.some((warning) => /palette gained/.test(warning));
    const [old, now] = [before, folder.read(name)].map((file) => chunksOf(file).filter(([kind]) => !gained || !["PLTE", "tRNS", "hIST"].includes(kind)));
    assert.deepEqual(now, old, name);
    if (result.painted) await agent.ok("edit", { op: "undo" });
    assert.deepEqual(folder.read(name), before, `undo gives back the very bytes of ${name}`);
  }
  assert.ok(paths.length >= 191 && refused.length < paths.length / 3, `${refused.length} of ${paths.length} are refused`);
  test.diagnostic(`${refused.length} of ${paths.length} are refused: ${refused.join(" ")}`);
});

test("the files that have more than a document holds lose nothing", async (test) => {
  const paths = sharedFiles(test, "faults", "");
  if (!paths) return;
  const folder = folderFor(test);
  for (const path of paths) folder.write(basename(path), readFileSync(path));
  const agent = await Terminal.start(folder);

  const png = folder.read("two-palettes.png");
  await agent.document("open", { path: "two-palettes.png" });
  const { mode, palette } = await agent.document("info");
  assert.deepEqual([mode, palette.length], ["indexed", 9]);
  await agent.draw("c #205020;px 0 0");
  assert.deepEqual([chunksOf(folder.read("two-palettes.png")), differences(png, folder.read("two-palettes.png"))], [chunksOf(png), [0]]);

  const cycling = folder.read("palette-per-frame.aseprite");
  assert.match((await agent.document("open", { path: "palette-per-frame.aseprite" })).warnings.join(" "), /takes no steps/);
  assert.match((await agent.call("draw_pixel_art", { ops: "c #123;px 0 0" })).error.message, /palette changes between frames.*export a copy/);
  assert.deepEqual(folder.read("palette-per-frame.aseprite"), cycling);
  await agent.ok("export_pixel_art", { path: "copy.aseprite" });
  await agent.document("open", { path: "copy.aseprite" });
  await agent.draw("c #123;px 0 0");

  const long = folder.read("long-palette.aseprite");
  const swatches = long.subarray(long.indexOf("\x19\x20", 0, "latin1")).subarray(0, 22 + 2000 * 6);
  await agent.document("open", { path: "long-palette.aseprite" });
  await agent.draw("c #123;px 0 0");
  assert.deepEqual([folder.read("long-palette.aseprite").includes(swatches), inFile(folder, "long-palette.aseprite").get("0,0")], [true, "#112233"]);
});

test("a second frame is refused in a PNG, with the way to a sprite", async (test) => {
  const folder = folderFor(test);
  const agent = await Terminal.start(folder);
  await agent.document("new", { path: "sheet.png", size: [4, 1] });
  await paint(agent, "r");
  const before = folder.read("sheet.png");
  for (const input of [{ op: "add-frame", to: 1 }, { op: "batch", steps: [{ op: "add-frame" }] }]) {
    const { error } = await agent.call("document", input);
    assert.match(error.message, /sheet.png: This PNG holds one frame.*\.aseprite/);
  }
  assert.deepEqual([folder.read("sheet.png"), (await agent.document("info")).frames], [before, 1]);
});

test("an export replaces no side file that is not an export, names every conflict, and takes no placeholder", async (test) => {
  const [agent, folder] = await withHero(test);
  const manifest = '{"name":"game"}';
  folder.write("package.json", manifest);
  folder.write("package.png", "mine");
  const sheet = { path: "package.png", format: "sheet" };
  assert.match((await agent.call("export_pixel_art", sheet)).error.message, /package\.png.*package\.json/);
  const { error } = await agent.call("export_pixel_art", { ...sheet, overwrite: true });
  assert.deepEqual([error.code, String(folder.read("package.json")), String(folder.read("package.png"))], ["conflict", manifest, "mine"]);

  const drawn = PNG.sync.write({ width: 1, height: 1, data: Buffer.from([1, 2, 3, 255]) });
  folder.write("walk-1.png", drawn);
  assert.match((await agent.call("export_pixel_art", { path: "walk.png", format: "frames", overwrite: true })).error.message, /walk-1\.png/);
  assert.deepEqual(folder.read("walk-1.png"), drawn);

  assert.match((await agent.call("export_pixel_art", { path: "{nmae}.png" })).error.message, /\{nmae\}\.png: .*placeholders/);
  assert.match((await agent.call("export_pixel_art", { path: HERO, overwrite: true, scale: 2 })).error.message, /own file/);
  assert.deepEqual(readdirSync(folder.path).sort(), ["art", "package.json", "package.png", "walk-1.png"]);
});

for (const [how, words] of [["moved", ["mv", HERO, "art/knight.aseprite"]], ["removed", ["rm", "--quiet", HERO]], ["left on another branch", ["checkout", "--quiet", "bare"]]]) {
  test(`a file that git has ${how} is not written back, and the work is kept`, async (test) => {
    const [agent, folder] = await withHero(test);
    const git = repositoryIn(folder);
    git("commit", "--quiet", "--allow-empty", "--message=Nothing");
    git("branch", "bare");
    git.commit();
    git(...words);
    const status = git("status", "--porcelain");
    assert.match((await paint(agent, ".g")).warnings[0], /art\/hero.aseprite: the file is gone/);
    await holds(agent, "rg");
    await agent.client.close();
    assert.deepEqual([existsSync(folder.at(HERO)), git("status", "--porcelain"), await agent.exitCode], [false, status, 1]);
    const later = await Terminal.start(folder);
    await later.document("open", { name: "hero" });
    await holds(later, "rg");
    assert.equal(existsSync(folder.at(HERO)), false);
  });
}

test("git never fails for a save, and no step lands on the other branch's art", { timeout: 300_000 }, async (test) => {
  const [agent, folder] = await withHero(test);
  const git = repositoryIn(folder);
  git.commit();
  git("checkout", "--quiet", "-b", "other");
  await paint(agent, "b");
  git.commit();
  // Each step is drawn in the colour of the corner that it saw, so a step on the wrong art shows.
  let isDone = false;
  const drawing = async () => {
    for (let step = 0; !isDone; step++) await agent.ok("selection", { op: "duplicate", region: [0, 0, 0, 0], to: [step % 16, 1 + ((step >> 4) % 15)] });
  };
  const switching = async () => {
    for (const round of range(1, 300)) {
      await promisify(execFile)("git", ["checkout", "--quiet", "--force", round % 2 ? "main" : "other"], { cwd: folder.path });
      if (round % 10 === 0) await pause(20).then(() => assert.equal(new Set(inFile(folder, HERO).values()).size, 1));
    }
  };
  await Promise.all([drawing(), switching().finally(() => (isDone = true))]);
  assert.deepEqual(readdirSync(folder.at("art")), ["hero.aseprite"]);
});

const OBSTACLES = {
  "read-only": (folder) => chmodSync(folder.at(HERO), 0o444),
  unreadable: (folder) => folder.write(HERO, folder.read(HERO).subarray(0, 200)),
};
for (const [state, spoil] of Object.entries(OBSTACLES)) {
  test(`a step that missed a file that was ${state} is kept as a version, and is not put on other art`, async (test) => {
    const [agent, folder] = await withHero(test);
    const git = repositoryIn(folder);
    const [ours, theirs] = [folder.read(HERO), await editedElsewhere(folder, HERO, (other) => paint(other, "b"))];
    folder.write(HERO, theirs);
    git.commit();
    folder.write(HERO, ours);
    await holds(agent, "r");
    spoil(folder);
    assert.match((await paint(agent, ".g")).warnings[0], /Not saved to art\/hero.aseprite/);
    git("checkout", "--quiet", "--force", "HEAD", "--", HERO);
    await pause(600);
    assert.match((await agent.ok("read_canvas")).warnings.join(" "), /Before the file changed/);
    await holds(agent, "b.");
    assert.equal(git("status", "--porcelain"), "");
    await agent.document("restore-version", { name: "Before the file changed" });
    await holds(agent, "rg");
  });
}

/** A file system of 256 KiB at the game's `art`, or nothing where the machine allows none. */
function smallDisk(test, folder) {
  mkdirSync(folder.at("art"));
  if (spawnSync("mount", ["-t", "tmpfs", "-o", "size=256k", "tmpfs", folder.at("art")]).status !== 0) return void test.skip("a file system cannot be mounted here");
  return {
    fill: () => assert.throws(() => writeFileSync(folder.at("art/filler"), Buffer.alloc(1 << 20)), /ENOSPC/),
    makeRoom: () => rmSync(folder.at("art/filler")),
    unmount: () => execFileSync("umount", ["--lazy", folder.at("art")]),
  };
}

for (const [outcome, hasRoom] of [["saves if there is room by then", true], ["fails if there is still none", false]]) {
  test(`after a save on a full disk, the program's end ${outcome}`, async (test) => {
    const folder = folderFor(test);
    const disk = smallDisk(test, folder);
    if (!disk) return;
    try {
      const agent = await Terminal.start(folder);
      await agent.document("new", { path: HERO, size: [4, 1] });
      await paint(agent, "r");
      disk.fill();
      assert.match((await paint(agent, ".g")).warnings[0], /Not saved to art\/hero.aseprite: No space left/);
      assert.equal((await agent.call("export_pixel_art", { path: "art/hero.png" })).error.code, "storage_failed");
      // It goes on trying for a file that the agent has left.
      assert.match((await agent.document("new")).warnings[0], /Not saved to art\/hero.aseprite/);
      if (hasRoom) disk.makeRoom();
      await agent.client.close();
      assert.deepEqual([await agent.exitCode, painted(folder)], hasRoom ? [0, ["0,0", "1,0"]] : [1, ["0,0"]]);
    } finally {
      disk.unmount();
    }
  });
}

test("after a kill, reopening says nothing of a change, and no temporary file stays", { timeout: 300_000 }, async (test) => {
  const [first, folder] = await withHero(test);
  await first.client.close();
  folder.write("art/.hero.aseprite.saving", "left by a kill");
  for (let round = 0, step = 0; round < 40; round++) {
    const agent = await Terminal.start(folder);
    const { warnings = [] } = await agent.document("open", { path: HERO });
    assert.deepEqual([warnings.filter((warning) => !/lacks the latest steps/.test(warning)), readdirSync(folder.at("art"))], [[], ["hero.aseprite"]]);
    const drawing = async () => {
      for (;;) await agent.draw(`c #${String(100_000 + step++)};px 1 1`);
    };
    await Promise.all([drawing().catch(() => {}), pause(30 + round).then(() => agent.kill())]);
  }
});

test("a file that becomes writable again gets its steps with no call", async (test) => {
  const [agent, folder] = await withHero(test);
  chmodSync(folder.at(HERO), 0o444);
  await paint(agent, ".g");
  chmodSync(folder.at(HERO), 0o644);
  await eventually(() => painted(folder), ["0,0", "1,0"]);
});

test("undo gives back a file's very bytes in a later run too, with what a document cannot hold", async (test) => {
  const deep = sharedFiles(test, "pngsuite", "basn2c16.png");
  if (!deep) return;
  const [folder, before] = [folderFor(test), readFileSync(deep[0])];
  folder.write("deep.png", before);
  const first = await Terminal.start(folder);
  await first.document("open", { path: "deep.png" });
  await first.ok("draw_pixel_art", { ops: "c #123456;rect 3 3 12 12 f" });
  await first.client.close();
  const second = await Terminal.start(folder);
  await second.document("open", { path: "deep.png" });
  await second.ok("draw_pixel_art", { ops: "c #123456;px 20 20" });
  assert.equal(differences(before, folder.read("deep.png")).length, 101);
  await second.ok("edit", { op: "undo", steps: 2 });
  assert.deepEqual(folder.read("deep.png"), before);
});

test("after a checkout that the layers cannot show, a step still changes only its own pixel", async (test) => {
  const folder = folderFor(test);
  const before = PNG.sync.write(Object.assign(new PNG({ width: 8, height: 8 }), { data: Buffer.alloc(256, 255) }));
  folder.write("a.png", before);
  const agent = await Terminal.start(folder);
  await agent.document("open", { path: "a.png" });
  await agent.document("add-layer", { name: "shade", opacity: 50 });
  await agent.ok("draw_pixel_art", { ops: "c #00f;rect 0 0 7 3 f", layer: "shade" });
  folder.write("a.png", before);
  const { warnings } = await agent.ok("draw_pixel_art", { ops: "c #f00;px 7 7" });
  assert.match(warnings.join(), /Before the layers were flattened/);
  assert.deepEqual(differences(before, folder.read("a.png")), [63]);
});

test("an exported frame that someone has drawn on is no export any more, and an ending in capitals is refused", async (test) => {
  const [agent, folder] = await withHero(test);
  const exporting = (name, format) => spawnSync(PROGRAM, ["export", HERO, "-o", name, "--format", format], { cwd: folder.path, encoding: "utf8" });
  await agent.document("add-frame");
  assert.deepEqual([exporting("w.png", "frames").status, exporting("w.png", "frames").status], [0, 0]);
  await agent.document("open", { path: "w-1.png" });
  await agent.ok("draw_pixel_art", { ops: "c #0f0;px 9 9" });
  const drawn = folder.read("w-1.png");
  assert.match(exporting("w.png", "frames").stderr, /w-1\.png.*no such export/);
  assert.match(exporting("w-1.PNG", "sheet").stderr, /small letters/);
  assert.deepEqual(folder.read("w-1.png"), drawn);
});

test("once the work of a file that is gone has been exported, nothing is unsaved", async (test) => {
  const [agent, folder] = await withHero(test);
  rmSync(folder.at(HERO));
  assert.match((await agent.ok("draw_pixel_art", { ops: "px 5 5" })).warnings.join(), /is gone/);
  await agent.ok("export_pixel_art", { path: "kept.aseprite" });
  assert.equal((await agent.document("open", { path: "kept.aseprite" })).warnings, undefined);
  await agent.client.close();
  assert.equal(await agent.exitCode, 0);
});

test("every call that was sent before stdin closed is carried out", { timeout: 300_000 }, (test) => {
  const folder = folderFor(test);
  const call = (name, input) => ({ method: "tools/call", params: { name, arguments: input } });
  const hello = { method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "pipe", version: "1" } } };
  const draws = range(0, 39).map((x) => call("draw_pixel_art", { ops: `c #f00;px ${x} 0` }));
  const lines = [hello, { method: "notifications/initialized" }, call("document", { op: "new", path: "a.png", size: [512, 512] }), ...draws];
  const input = lines.map((line, id) => `${JSON.stringify({ jsonrpc: "2.0", ...(line.params && { id }), ...line })}\n`).join("");
  const { status, stdout } = spawnSync(PROGRAM, ["mcp", "--data", folder.at("../data")], { cwd: folder.path, input, encoding: "utf8" });
  assert.deepEqual([status, stdout.trim().split("\n").length, painted(folder, "a.png").length], [0, 42, 40]);
});
