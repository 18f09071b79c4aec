// A call reaches the document that it was meant for, in its own project, and the agent is told who else did what.
import assert from "node:assert/strict";
import { chmodSync, mkdirSync, readdirSync, realpathSync, statSync } from "node:fs";
import { test } from "node:test";
import { dataUrlOf, range } from "./support/app.js";
import { comesToHold, together } from "./support/company.js";
import { banner, eventually, holds, paint } from "./support/editor.js";
import { roomState } from "./support/relay.js";
import { HERO, Terminal, editedElsewhere, folderFor, painted, withHero } from "./support/terminal.js";

const names = async (agent) => (await agent.document("list")).documents.map(({ name }) => name);

test("calls that are sent together run in their order, and each result names its file", async (test) => {
  const folder = folderFor(test);
  const agent = await Terminal.start(folder);
  const files = ["a.aseprite", "b.aseprite"];
  for (const path of files) await agent.document("new", { path, size: [50, 2] });
  for (const step of range(0, 99)) {
    const path = files[step % 2];
    const results = await Promise.all([agent.document("open", { path }), agent.draw(`px ${step >> 1} ${step % 2}`)]);
    assert.deepEqual(results.map(({ file }) => file), [path, path]);
  }
  for (const [row, path] of files.entries()) assert.deepEqual(painted(folder, path), range(0, 49).map((x) => `${x},${row}`));
  const [exported, refused] = [await agent.ok("export_pixel_art", { path: "b.png" }), await agent.call("draw_pixel_art", { ops: "nonsense" })];
  assert.deepEqual([exported.file, exported.source, refused.file], ["b.png", "b.aseprite", "b.aseprite"]);
});

test("a call behind a wait is answered, and the wait goes on", async (test) => {
  const [agent, folder] = await withHero(test);
  const theirs = await editedElsewhere(folder, HERO, (other) => paint(other, "..b"));
  let hasEnded = false;
  const waiting = agent.document("wait", { seconds: 50 }).finally(() => (hasEnded = true));
  await paint(agent, ".g");
  assert.equal(hasEnded, false);
  folder.write(HERO, theirs);
  assert.deepEqual((await waiting).meanwhile.by, ["file"]);
});

test("one project can neither list, open nor borrow another's documents", async (test) => {
  const [theirs, folder] = await withHero(test);
  await theirs.newDocument(4, 4, "Sketch");
  await paint(theirs, "r");
  mkdirSync(folder.at("../game-2"));
  const ours = await Terminal.start(folder, { cwd: folder.at("../game-2") });
  assert.deepEqual(await names(ours), ["Untitled"]);
  for (const name of ["hero", "Sketch"]) {
    assert.equal((await ours.call("document", { op: "open", name })).error.code, "not_found");
    assert.equal((await ours.call("import_image", { document: name })).error.code, "not_found");
  }
  await ours.newDocument(4, 4, "Sketch");
  assert.deepEqual((await names(await Terminal.start(folder))).sort(), ["Sketch", "Untitled", "hero"]);
});

test("started in the home folder or in / with no root, it reaches no file and says how to set one", async (test) => {
  const [first, folder] = await withHero(test);
  assert.equal((await first.document("list")).root, realpathSync(folder.path));
  const env = { PATH: process.env.PATH, HOME: folder.path };
  for (const cwd of [folder.path, "/"]) {
    const agent = await Terminal.start(folder, { cwd, env, data: "other-data" });
    const { root, files, warnings } = await agent.document("list");
    assert.deepEqual([root, files, /--root/.test(warnings[0])], [realpathSync(cwd), undefined, true]);
    await paint(agent, "r");
    for (const [tool, input] of [["document", { op: "open" }], ["import_image", {}], ["export_pixel_art", { overwrite: true }]]) {
      assert.match((await agent.call(tool, { ...input, path: folder.at(HERO) })).error.message, /--root/);
    }
  }
  assert.deepEqual(await names(await Terminal.start(folder, { cwd: "/", env })), ["Untitled"]);
  await (await Terminal.start(folder, { env, flags: ["--root", "."] })).document("open", { path: HERO });
});

test("the library is for its user alone, and its failure is named", async (test) => {
  const [agent, folder] = await withHero(test);
  const modes = () => readdirSync(folder.at("../data")).filter((name) => name.startsWith("library")).map((name) => statSync(folder.at(`../data/${name}`)).mode & 0o777);
  assert.deepEqual(modes(), [0o600, 0o600, 0o600]);
  await agent.client.close();
  chmodSync(folder.at("../data/library.sqlite"), 0o644);
  folder.write("art/bat.aseprite", folder.read(HERO));
  const cramped = await Terminal.start(folder, { blocks: 64 });
  await cramped.ok("read_canvas");
  assert.deepEqual(modes(), [0o600, 0o600, 0o600]);
  const { error } = await cramped.call("document", { op: "open", path: "art/bat.aseprite" });
  assert.deepEqual([error.code, /storage failed/.test(error.message)], ["storage_failed", true]);
});

/** A person at the program's link, in a profile of their own. */
async function joining(arrive, link, options) {
  const person = await arrive(options);
  await person.page.goto(link);
  await person.ready();
  await eventually(() => roomState(person), "Synced");
  return person;
}

together("a linked file is saved after the agent has moved on, and the page shows the file's own state", async (arrive) => {
  const [agent, folder] = await withHero();
  try {
    const { link } = await agent.document("link");
    const person = await joining(arrive, link);
    // This one serves the link, and stays when the other ends.
    const other = await Terminal.start(folder);
    await other.document("new", { path: "bat.aseprite", size: [4, 4] });
    await agent.document("new", { path: "tree.aseprite", size: [4, 4] });
    await person.drag([[1, 0]]);
    await eventually(() => painted(folder), ["0,0", "1,0"]);

    chmodSync(folder.at(HERO), 0o444);
    await person.drag([[2, 0]]);
    await banner(person, "Not saved to art/hero.aseprite: the file is read-only");
    assert.equal(await roomState(person), "Not in the file");
    chmodSync(folder.at(HERO), 0o644);
    await eventually(async () => [await roomState(person), painted(folder).length], ["Synced", 3]);

    await agent.client.close();
    await other.document("link");
    await person.reload();
    await eventually(() => roomState(person), "Not in the file");
    await other.document("open", { path: HERO });
    await eventually(() => roomState(person), "Synced");
  } finally {
    await folder.close();
  }
});

together("what a person drew while no program ran is not put on another branch's art", async (arrive) => {
  const [first, folder] = await withHero();
  try {
    const theirs = await editedElsewhere(folder, HERO, (other) => paint(other, "b"));
    const person = await joining(arrive, (await first.document("link")).link, { hasServiceWorker: true });
    await person.page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
    await first.client.close();
    await person.drag([[1, 0]]);
    await person.page.waitForTimeout(2500);
    folder.write(HERO, theirs);
    const agent = await Terminal.start(folder);
    await agent.document("open", { path: HERO });
    await eventually(async () => (await agent.document("versions")).versions[0]?.name, "Before the file changed");
    await comesToHold(person, "b.");
    assert.deepEqual(folder.read(HERO), theirs);
  } finally {
    await folder.close();
  }
});

together("changes and meanwhile say who made each: the file, another agent, or a person by name", async (arrive) => {
  const [agent, folder] = await withHero();
  try {
    const { revision } = await agent.ok("read_canvas");
    const heard = async (action) => (await Promise.all([agent.document("wait"), action()]))[0].meanwhile.by;
    const theirs = await editedElsewhere(folder, HERO, (other) => paint(other, ".g"));
    assert.deepEqual(await heard(() => folder.write(HERO, theirs)), ["file"]);
    const second = await Terminal.start(folder);
    await second.document("open", { path: HERO });
    assert.deepEqual(await heard(() => paint(second, "..b")), ["another agent"]);
    await second.client.close();
    const person = await joining(arrive, (await agent.document("link")).link);
    const { name } = JSON.parse(await person.page.evaluate(() => localStorage.getItem("pixel-duet:identity:v1")));
    assert.deepEqual(await heard(() => person.drag([[3, 0]])), [name]);
    assert.deepEqual(await heard(() => paint(person, "....r")), [`${name}'s agent`]);
    const { changes } = await agent.ok("read_canvas", { since: revision });
    assert.deepEqual(changes.map(({ by, what }) => [by, what]), [["file", "change to the file"], ["another agent", "drawing"], [name, "pencil stroke"], [`${name}'s agent`, "drawing"]]);
  } finally {
    await folder.close();
  }
});

test("the server has instructions, and its tools have the hints and schemas that clients go by", async (test) => {
  const { client } = await Terminal.start(folderFor(test));
  assert.match(client.getInstructions(), /pixel art/);
  const { tools } = await client.listTools();
  assert.deepEqual(tools.map(({ annotations }) => [annotations.destructiveHint, annotations.openWorldHint]), tools.map(({ name }) => [name === "export_pixel_art", false]));
  const objects = [];
  JSON.stringify(tools, (_, value) => (value?.type === "object" && objects.push(value), value));
  assert.deepEqual(objects.filter((schema) => !schema.properties && !schema.additionalProperties), []);
});

test("an error lists the program's own fields and ops too", async (test) => {
  const agent = await Terminal.start(folderFor(test));
  for (const [tool, input, listed] of [
    ["view", { gird: 4 }, /grid/],
    ["export_pixel_art", { deliver: "data", pth: "a.png" }, /path/],
    ["document", { op: "new", to: 1 }, /takes: name, size, path/],
    ["document", { op: "info", seconds: 1 }, /^seconds: info does not take it/],
    ["document", { op: "wait", name: "a" }, /takes: seconds/],
    ["document", { op: "sleep" }, /wait/],
  ]) {
    assert.match((await agent.call(tool, input)).error.message, listed);
  }
});

test("a cursor leads to all tags, versions and files", async (test) => {
  const [agent, folder] = await withHero(test);
  const all = async (op, field) => {
    const items = [];
    for (let page = await agent.document(op); page; page = page.cursor && (await agent.document(op, { cursor: page.cursor }))) {
      assert.ok(agent.raw.content[0].text.length <= 8000);
      items.push(...(page[field] ?? []).map((item) => item.name ?? item));
    }
    return items;
  };
  const long = range(100, 199).map((number) => `A name that is long enough to fill ${number}`);
  await agent.document("batch", { steps: long.map((name) => ({ op: "tag", name, frame: "1" })) });
  assert.deepEqual(await all("info", "tags"), long);
  for (const name of long) await agent.document("save-version", { name });
  assert.deepEqual((await all("versions", "versions")).slice(0, 100), long.toReversed());
  const files = range(1000, 1600).map((number) => `tiles/tile-${number}.png`);
  for (const file of files) folder.write(file, "");
  assert.deepEqual(await all("list", "files"), [HERO, ...files]);
  const { cursor } = await agent.document("info");
  await agent.document("tag", { name: long[0] });
  assert.equal((await agent.call("document", { op: "info", cursor })).error.code, "stale_cursor");
});

test("import_image chooses a frame and a layer of the sprite at a path, and a flat picture still goes where they say", async (test) => {
  const [agent] = await withHero(test);
  await agent.document("batch", { steps: [{ op: "add-frame" }, { op: "add-layer", name: "Hat" }] });
  await paint(agent, "g", { frame: 2, layer: "Layer 1" });
  await paint(agent, ".b", { frame: 2, layer: "Hat" });
  await agent.ok("export_pixel_art", { path: "flat.png" });
  await agent.newDocument(4, 1);
  await agent.document("add-layer", { name: "Top" });
  await agent.ok("import_image", { path: HERO, frame: 2, layer: "Hat", toLayer: "Top" });
  await agent.ok("import_image", { path: "flat.png", layer: "Top" });
  await holds(agent, "rb..", { layer: "Top" });
  assert.match((await agent.call("import_image", { path: HERO, layer: "Top" })).error.message, /toLayer/);
});

test("a large dataUrl is read, and one past the limit is refused by name", async (test) => {
  const [agent, folder] = await withHero(test);
  await agent.ok("export_pixel_art", { path: "hero.png" });
  const padded = (mebibytes) => dataUrlOf(folder.read("hero.png")) + " ".repeat(mebibytes << 20);
  await agent.ok("import_image", { dataUrl: padded(20), origin: [1, 0] });
  await holds(agent, "rr");
  assert.deepEqual((await agent.call("import_image", { dataUrl: padded(70) })).error, { code: "limit_exceeded", message: "dataUrl: at most 64 MiB." });
});

test("a gradient's last colour may have the key h", async (test) => {
  const agent = await Terminal.start(folderFor(test));
  await agent.draw("fill 0 0 0 8 gradient d m h;fill 1 0 9 0 gradient d m h horizontal", { palette: { d: "#f00", m: "#0f0", h: "#00f" } });
  const pixels = await agent.pixels();
  assert.deepEqual(["0,0", "0,8", "1,0", "9,0"].map((at) => pixels.get(at)), ["#ff0000", "#0000ff", "#ff0000", "#0000ff"]);
});
