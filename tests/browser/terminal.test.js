// The installed program as an agent's MCP server: the page's tools, with pictures and files.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { PNG } from "pngjs";
import { bytesOf, pixelsOf, range, scenario } from "./support/app.js";
import { holds, paint } from "./support/editor.js";
import { PROGRAM } from "./support/relay.js";
import { recording } from "./support/release.js";
import { Terminal, editedElsewhere, folderFor, inFile, withHero } from "./support/terminal.js";
import { tokens } from "./support/tokens.js";

const pictureOf = (terminal) => PNG.sync.read(Buffer.from(terminal.raw.content[1].data, "base64"));
const countOf = (picture, color) => [...pixelsOf(picture).values()].filter((own) => own === color).length;

scenario("a recorded set of calls gives the same results here and in the page", async (tab, { test }) => {
  const agent = await Terminal.start(folderFor(test));
  const calls = recording("05ea580").calls.filter(([tool, input]) => tool !== "view" && (tool !== "export_pixel_art" || input.deliver === "data"));
  for (const [tool, input] of [["read_canvas", {}], ...calls.slice(0, 700), ["draw_pixel_art", { ops: "nonsense" }]]) {
    const [here, there] = await Promise.all([agent.call(tool, input), tab.call(tool, input)]);
    assert.deepEqual(here, there, `${tool} ${JSON.stringify(input)}`);
    assert.deepEqual([agent.raw.isError, agent.raw.structuredContent], [!here.ok, undefined]);
  }
  assert.deepEqual(agent.problems, [], "nothing but protocol goes to stdout");
});

test("the tool list and the instructions are within their tokens, and no tool has an output schema", async (test) => {
  const { client } = await Terminal.start(folderFor(test));
  const { tools } = await client.listTools();
  assert.deepEqual([tools.length, tools.filter(({ outputSchema }) => outputSchema)], [8, []]);
  const count = tokens(tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }))) + tokens(client.getInstructions());
  assert.ok(count < 2600, `${count} tokens`);
});

test("link with frames links cels, as in the page", async (test) => {
  const [agent] = await withHero(test);
  await agent.document("add-frame");
  await agent.document("link", { frame: "1-2" });
  await holds(agent, "r.", { frame: 2 });
  assert.match((await agent.ok("read_canvas", { help: true, topic: "files" })).help, /^Here, give path/);
});

test("the first format of the program's data opens whole, and so does its relay's room by the link of then", async (test) => {
  const folder = folderFor(test);
  execFileSync("tar", ["-xzf", "tests/fixtures/program-data-1.tar.gz", "--no-same-owner", "-C", folder.at("..")]);
  const [owner, guest] = [await Terminal.start(folder), await Terminal.start(folder, { data: "other-data" })];
  await owner.document("open", { name: "Shared" });
  const { link } = await owner.document("link");
  assert.equal(new URL(link).hash, "#edit=OytPzDx-2OppBaov-TRhsqlm18suXtsXWJCZuKu1H1g");
  assert.equal((await guest.document("open", { link })).openNotes, 1);
  await holds(guest, "rgb.");
  await owner.ok("edit", { op: "undo" });
  await holds(owner, "rg..");
});

test("view and look return the art, enlarged by a whole factor", async (test) => {
  const [agent] = await withHero(test);
  await agent.document("add-frame", { copy: true, count: 3 });
  for (const [input, copies] of [[{}, 1], [{ tiled: true }, 9], [{ frame: "all" }, 4], [{ region: [0, 0, 2, 2] }, 1]]) {
    const { zoom } = (await agent.ok("view", input)).view;
    const picture = pictureOf(agent);
    assert.equal(countOf(picture, "#ff0000"), copies * zoom * zoom);
    assert.ok(Number.isInteger(zoom) && picture.width >= 512 && picture.width <= 1100, `${picture.width}`);
  }
  await agent.ok("view", { grid: 4 });
  assert.ok(countOf(pictureOf(agent), "#ffffff") > 200, "it has coordinates");
  const { view } = await agent.draw("c #00f;px 5 5", { frame: 3, look: true });
  assert.equal(countOf(pictureOf(agent), "#0000ff"), view.zoom ** 2);
  await agent.draw("c #00f;px 6 5");
  assert.equal(agent.raw.content.length, 1);
  await agent.newDocument(4096, 2048);
  assert.equal((await agent.ok("view")).view.zoom, 0.25);
});

test("a document follows to its file after each step, keeps its history, and opening alone writes nothing", async (test) => {
  const [agent, folder] = await withHero(test);
  await paint(agent, ".g");
  assert.deepEqual(inFile(folder, "art/hero.aseprite"), await agent.pixels());
  await agent.client.close();
  const written = statSync(folder.at("art/hero.aseprite")).mtimeMs;
  const later = await Terminal.start(folder);
  assert.deepEqual((await later.document("list")).files, ["art/hero.aseprite"]);
  assert.equal((await later.document("open", { path: folder.at("art/../art/hero.aseprite") })).path, "art/hero.aseprite");
  await pause(500);
  assert.equal(statSync(folder.at("art/hero.aseprite")).mtimeMs, written);
  await later.ok("edit", { op: "undo" });
  assert.deepEqual([...inFile(folder, "art/hero.aseprite")], [["0,0", "#ff0000"]]);
});

test("a PNG is saved back flat and says what it cannot hold, and its original is a version", async (test) => {
  const folder = folderFor(test);
  folder.write("Tile.PNG", PNG.sync.write({ width: 2, height: 1, data: Buffer.from([255, 0, 0, 255, 0, 0, 0, 0]) }));
  const agent = await Terminal.start(folder);
  await agent.document("open", { path: "Tile.PNG" });
  assert.match((await agent.document("add-layer", { name: "Top" })).warnings[0], /Tile.PNG .* holds no layers/);
  await paint(agent, ".b", { layer: "Top" });
  assert.deepEqual([...pixelsOf(PNG.sync.read(folder.read("Tile.PNG"))).values()], ["#ff0000", "#0000ff"]);
  folder.write("Tile.PNG", PNG.sync.write({ width: 2, height: 1, data: Buffer.from([0, 0, 0, 0, 0, 255, 0, 255]) }));
  await holds(agent, ".g");
  assert.equal((await agent.document("info")).layers.length, 2);
  await agent.document("restore-version", { name: "The original file" });
  await holds(agent, "r.");
});

test("exports are written with what belongs beside them, replace only their own, and import reads them", async (test) => {
  const [agent, folder] = await withHero(test);
  await agent.document("add-frame", { copy: true });
  const sheet = { path: "build/hero.png", format: "sheet" };
  assert.deepEqual((await agent.ok("export_pixel_art", sheet)).beside, ["build/hero.json"]);
  assert.deepEqual([PNG.sync.read(folder.read("build/hero.png")).width, JSON.parse(folder.read("build/hero.json")).meta.image], [32, "hero.png"]);
  await agent.ok("export_pixel_art", { ...sheet, columns: 1 });
  const edited = String(folder.read("build/hero.json")).replace("100", "150");
  folder.write("build/hero.json", edited);
  assert.match((await agent.call("export_pixel_art", sheet)).error.message, /build\/hero.json: the file exists.*overwrite/);
  assert.deepEqual([PNG.sync.read(folder.read("build/hero.png")).width, String(folder.read("build/hero.json"))], [16, edited]);
  await agent.ok("export_pixel_art", { ...sheet, overwrite: true });
  await agent.ok("export_pixel_art", { path: "hero.gif" });
  await agent.ok("import_image", { path: "hero.gif", origin: [2, 0] });
  await holds(agent, "r.r.");
});

test("a path outside the root, a missing file and a wrong format each get an error with the path and the cause", async (test) => {
  const [agent, folder] = await withHero(test);
  folder.write("../outside/secret.png", bytesOf((await agent.ok("export_pixel_art", { deliver: "data" })).dataUrl));
  folder.write("words.png", "These are words, and no picture.");
  symlinkSync("../outside", folder.at("door"));
  symlinkSync(folder.at("../outside/secret.png"), folder.at("window.png"));
  const open = (path) => ["document", { op: "open", path }];
  const write = (path, rest) => ["export_pixel_art", { path, overwrite: true, ...rest }];
  for (const [[tool, input], cause] of [
    ...["../outside/secret.png", folder.at("../outside/secret.png"), "door/secret.png", "window.png"].flatMap((path) => [open(path), write(path), ["import_image", { path }]]).map((call) => [call, /outside the root/]),
    [write("door/new/a.png"), /outside the root/],
    [write("nowhere/../../a.png"), /"\.\."/],
    [open("art/villain.aseprite"), /no such file/],
    [open("art"), /no file/],
    [open("words.png"), /of no kind that is known/],
    [write("run.sh"), /only \.png/],
    [write("a.png", { format: "gif" }), /not the format/],
    [["document", { op: "new", path: "art/hero.aseprite", size: [4, 4] }], /exists/],
    [["document", { op: "new", path: "a.gif", size: [4, 4] }], /\.aseprite or a \.png/],
  ]) {
    const { error } = await agent.call(tool, input);
    assert.ok(error?.message.includes(input.path) && cause.test(error.message), `${JSON.stringify(input)}: ${error?.message}`);
  }
  assert.deepEqual(readdirSync(folder.at("../outside")), ["secret.png"]);
  await holds(agent, "r.");
});

test("a change on disk arrives as someone else's step, and a file that is read-only or half written is left alone", async (test) => {
  const [agent, folder] = await withHero(test);
  const name = "art/hero.aseprite";
  const theirs = await editedElsewhere(folder, name, (other) => other.document("add-layer", { name: "Sky", to: 1 }).then(() => paint(other, ".g", { layer: "Sky" })));
  const waiting = agent.document("wait");
  folder.write(name, theirs);
  assert.deepEqual((await waiting).meanwhile.layers, ["Sky"]);
  assert.deepEqual(folder.read(name), theirs, "their file is not written again");

  const later = await editedElsewhere(folder, name, (other) => paint(other, "...g"));
  chmodSync(folder.at(name), 0o444);
  assert.match((await paint(agent, "..b")).warnings[0], /Not saved to art\/hero.aseprite: the file is read-only/);
  assert.deepEqual(folder.read(name), theirs);
  chmodSync(folder.at(name), 0o644);
  folder.write(name, later.subarray(0, 200));
  assert.match((await agent.ok("read_canvas")).warnings[0], /cut short/);
  assert.equal(folder.read(name).length, 200, "a file that is half written is left alone");
  folder.write(name, later);
  await holds(agent, "rg.g");
  assert.deepEqual(folder.read(name), later);
});

test("steps that a file lacks outlast a restart, and a change on disk as a version", async (test) => {
  const [[first, folder], name] = [await withHero(test), "art/hero.aseprite"];
  const theirs = await editedElsewhere(folder, name, (other) => paint(other, "..b"));
  chmodSync(folder.at(name), 0o444);
  await paint(first, ".g");
  await first.client.close();
  chmodSync(folder.at(name), 0o644);
  const agent = await Terminal.start(folder);
  assert.match((await agent.document("open", { path: name })).warnings[0], /lacks the latest steps/);
  folder.write(name, theirs);
  await holds(agent, "r.b.");
  assert.deepEqual(folder.read(name), theirs);
  await agent.document("restore-version", { name: "Before the file changed" });
  await holds(agent, "rg..");
});

test("a change to a PNG that its layers cannot show flattens them, and a version keeps them", async (test) => {
  const folder = folderFor(test);
  const agent = await Terminal.start(folder);
  await agent.document("new", { path: "a.png", size: [1, 1] });
  await agent.document("set-layer", { opacity: 50 });
  folder.write("a.png", PNG.sync.write({ width: 1, height: 1, data: Buffer.from([255, 0, 0, 255]) }));
  assert.match((await agent.ok("read_canvas")).warnings[0], /layers cannot show/);
  await holds(agent, "r");
  await agent.document("restore-version", { name: "Before the layers were flattened" });
  assert.equal((await agent.document("info")).layers[0].opacity, 50);
});

test("a kill at any moment leaves a whole file, and the library has every step that was answered", async (test) => {
  const [first, folder] = await withHero(test);
  await first.document("resize", { region: [0, 0, 255, 255] });
  await first.client.close();
  let answered = 1;
  for (const round of range(0, 11)) {
    const agent = await Terminal.start(folder);
    await agent.document("open", { path: "art/hero.aseprite" });
    assert.ok((await agent.pixels()).size >= answered);
    const step = () => agent.draw(`c #00f;px ${answered % 256} ${answered >> 8}`).then(() => answered++);
    const drawing = async () => {
      for (;;) await step();
    };
    // On a slow disk, a step takes longer than the time until the kill.
    await step();
    await Promise.all([drawing().catch(() => {}), pause(40 + round * 7).then(() => agent.kill())]);
    assert.ok(inFile(folder, "art/hero.aseprite").size >= answered);
  }
  assert.ok(answered > 12);
});

test("on a full disk the file stays whole, the result says so, and the work is kept until there is room", async (test) => {
  const [agent, folder] = await withHero(test, { blocks: 1000 });
  const before = folder.read("art/hero.aseprite");
  await agent.document("resize", { region: [0, 0, 599, 599] });
  const noise = PNG.sync.write({ width: 600, height: 600, data: randomBytes(600 * 600 * 4) });
  folder.write("noise.png", noise);
  const { warnings } = await agent.ok("import_image", { path: "noise.png" });
  assert.match(warnings.join(" "), /Not saved to art\/hero.aseprite: File too large.*Not in the library/);
  assert.deepEqual([inFile(folder, "art/hero.aseprite").size, readdirSync(folder.at("art"))], [1, ["hero.aseprite"]]);
  assert.ok(folder.read("art/hero.aseprite").length < before.length + 100);
  assert.equal((await agent.call("document", { op: "new" })).error.code, "busy");
  assert.ok((await agent.ok("read_canvas")).painted > 300_000);
  await agent.ok("edit", { op: "undo" });
  await paint(agent, ".g");
  assert.equal(inFile(folder, "art/hero.aseprite").size, 2);
});

for (const [how, data] of [["one library", "data"], ["a library each", "other-data"]]) {
  test(`two programs on one file, with ${how}, lose nothing`, async (test) => {
    const [first, folder] = await withHero(test);
    const second = await Terminal.start(folder, { data });
    await second.document("open", { path: "art/hero.aseprite" });
    const work = async (agent, row) => {
      await agent.document("add-layer", { name: `Row ${row}` });
      for (const x of range(0, 15)) await agent.draw(`c #00f;px ${x} ${row}`, { layer: x % 2 ? `Row ${row}` : "Layer 1" });
    };
    await Promise.all([work(first, 1), work(second, 2)]);
    for (const agent of [first, second, first]) assert.deepEqual([(await agent.pixels()).size, (await agent.document("info")).layers.length], [33, 3]);
    assert.equal(inFile(folder, "art/hero.aseprite").size, 33);
  });
}

test("wait times out, a cancelled one frees the next call, and the program stops when stdin closes", async (test) => {
  const [agent, folder] = await withHero(test);
  assert.equal((await agent.document("wait", { seconds: 0 })).timedOut, true);
  await assert.rejects(agent.call("document", { op: "wait", seconds: 50 }, { signal: AbortSignal.timeout(200) }));
  assert.equal((await agent.call("read_canvas", {}, { timeout: 20_000 })).ok, true);
  const program = spawn(PROGRAM, ["mcp", "--data", folder.at("../data")], { cwd: folder.path, timeout: 30_000 });
  const send = (message) => program.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  send({ id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } } });
  await once(program.stdout, "data");
  send({ method: "notifications/initialized" });
  send({ id: 2, method: "tools/call", params: { name: "document", arguments: { op: "wait", seconds: 50 } } });
  program.stdin.end();
  assert.deepEqual(await once(program, "exit"), [0, null]);
});
