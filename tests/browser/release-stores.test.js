// All that release f0d5171 stored opens whole: a browser's profile, its relay, its links and files, and the program's data.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { comesToHold, together } from "./support/company.js";
import { arrange, eventually, holds, paint } from "./support/editor.js";
import { cards, click } from "./support/library.js";
import { share, synced } from "./support/relay.js";
import { placeOf } from "./support/release-stores.js";
import { fixture, libraryOf, openProfile, recording } from "./support/release.js";
import { Terminal, folderFor, inFile } from "./support/terminal.js";

const RELEASE = "f0d5171";
const PLACE = placeOf(RELEASE);
const { links, library, programLink } = recording(RELEASE);
const NAMES = Object.keys(library);

const clear = () => rmSync(PLACE, { recursive: true, force: true });
before(() => {
  clear();
  mkdirSync(PLACE);
  execFileSync("tar", ["-xzf", fixture(RELEASE, "stores.tar.gz"), "--no-same-owner", "-C", PLACE]);
});
after(clear);

async function withOldDatabase(relay) {
  await relay.kill();
  rmSync(relay.data, { recursive: true });
  cpSync(join(PLACE, "relay"), relay.data, { recursive: true });
  await relay.restart();
}

async function onOldProfile(relay, body) {
  const { context, folder, open } = await openProfile(relay, RELEASE);
  try {
    await body(await open());
  } finally {
    await context.close();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

together("its profile opens with its history, versions, folders and bin, and goes on sharing by the same links", async (arrive, relay) => {
  await withOldDatabase(relay);
  await onOldProfile(relay, async (owner) => {
    assert.deepEqual(await libraryOf(owner), library);
    await click(owner, "Library");
    for (const words of ["Bin (1)", "Props", "Your library is synced."]) await owner.page.getByText(words, { exact: true }).first().waitFor();
    await click(owner, "Close");
    await arrange(owner, "open", { name: "Shared" });
    assert.equal((await arrange(owner, "versions")).versions[0].name, "Red");
    assert.equal((await share(owner)).edit, links.edit);
    const [editor, viewer] = [await arrive({ link: links.edit }), await arrive({ link: links.view })];
    await paint(editor, "..b");
    await owner.ok("edit", { op: "undo" });
    for (const tab of [owner, editor, viewer]) await comesToHold(tab, "r.b");
  });
});

together("its relay's database gives the library to its Device link and to its recovery file", async (arrive, relay) => {
  await withOldDatabase(relay);
  const [added, recovering] = [await arrive({ link: links.device, waits: false }), await arrive()];
  await click(recovering, "Library", "Sync");
  await recovering.page.locator("#recovery-picker").setInputFiles(join(PLACE, "recovery.txt"));
  for (const tab of [added, recovering]) {
    await click(tab, "Join");
    await eventually(() => cards(tab), NAMES);
    await click(tab, "Close");
    await arrange(tab, "open", { name: "Shared" });
    const art = (library) => NAMES.map((name) => library[name].cels);
    assert.deepEqual(art(await libraryOf(tab)), art(library));
  }
});

together("its profile restores its rooms to a relay that has lost them", async (arrive, relay) => {
  await onOldProfile(relay, async (owner) => {
    await synced(owner);
    await holds(await arrive({ link: links.view }), "rg");
  });
});

together("its backup restores", async (arrive) => {
  const tab = await arrive();
  await tab.page.locator("#file-picker").setInputFiles(join(PLACE, "backup.zip"));
  await eventually(() => cards(tab), NAMES);
});

test("its library.sqlite opens with its history, its link and its exports, and only what has no file is listed elsewhere", async (test) => {
  const at = (name) => join(PLACE, "game", name);
  const folder = { path: at(""), terminals: [], at, read: (name) => readFileSync(at(name)) };
  test.after(() => Promise.all(folder.terminals.map(({ client }) => client.close())));
  const agent = await Terminal.start(folder);
  for (const path of ["tile.png", "hero.aseprite"]) {
    assert.equal((await agent.document("open", { path })).warnings, undefined);
    await agent.ok("edit", { op: "undo" });
    await paint(agent, "..b");
    assert.deepEqual([...inFile(folder, path)], [["0,0", "#ff0000"], ["2,0", "#0000ff"]]);
  }
  await agent.ok("export_pixel_art", { path: "build/hero.png", format: "sheet" });
  assert.equal(new URL((await agent.document("link")).link).hash, programLink);
  const elsewhere = await Terminal.start(folder, { cwd: join(PLACE, "relay") });
  assert.deepEqual((await elsewhere.document("list")).documents.map(({ name }) => name), ["Untitled", "No file"]);
  await elsewhere.document("open", { name: "No file" });
  await holds(elsewhere, "b");
});

test("its indexed tilemap sprite, once shared, undoes and redoes through the pictures that it had then", async (test) => {
  const folder = folderFor(test);
  execFileSync("tar", ["-xzf", "tests/fixtures/release-f0d5171-indexed-map.tar.gz", "--no-same-owner", "-C", folder.at("..")]);
  // One from before each step, and one from after the last, which was undone.
  const pictures = JSON.parse(folder.read("../pictures.json")).map((pixels) => new Map(pixels));
  const [owner, guest] = [await Terminal.start(folder), await Terminal.start(folder, { data: "other-data" })];
  await owner.document("open", { name: "Indexed map" });
  await guest.document("open", { link: (await owner.document("link")).link });
  assert.deepEqual(await guest.pixels(), pictures.at(-2));
  for (const [op, expected] of [["undo", pictures.slice(0, -2).reverse()], ["redo", pictures.slice(1)]]) {
    for (const [step, picture] of expected.entries()) {
      await owner.ok("edit", { op });
      assert.deepEqual(await owner.pixels(), picture, `${op} ${step + 1}`);
      await eventually(() => guest.pixels(), picture);
    }
  }
});
