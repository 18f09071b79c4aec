// The Studio's documents in real IndexedDB, when things go well and when they do not.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { Tab, dataUrlOf, range, scenario } from "./support/app.js";
import { serveSite } from "./support/browser.js";
import { pick, pngFrom } from "./support/files.js";
import { deleteForGood } from "./support/library.js";
import { UNWRITTEN, downloadFrom, retrying, guardsUnload, launchPlain, quotaOf, stored } from "./support/storage.js";

const alert = (tab, text) => tab.page.getByRole("alert").filter({ hasText: text });
const tilesIn = async (tab) => Object.keys((await stored(tab)).records).filter((key) => key.includes("/pixels/"));

/** The fixture as IndexedDB holds it. In the file a JSON record is its text, and a binary one is runs of `[count, byte]`. */
function lantern() {
  const { head, records } = JSON.parse(readFileSync("tests/fixtures/studio-v1.json", "utf8"));
  const bytes = (record) => (typeof record === "string" ? [...Buffer.from(record)] : record.flatMap(([count, byte]) => Array(count).fill(byte)));
  return {
    heads: { token: { document: "lantern", token: "token", head: JSON.stringify(head) } },
    records: Object.fromEntries(Object.entries(records).map(([key, record]) => [`lantern/${key}`, bytes(record)])),
  };
}

scenario("a stroke survives a reload or closing the tab right after pointer up", async (first, { open }) => {
  let tab = first;
  await tab.newDocument(4, 6);
  for (const y of range(0, 5)) {
    await tab.drag([[0, y], [3, y]]);
    if (y % 2) await tab.reload();
    else tab = await tab.page.close().then(() => open());
  }
  assert.deepEqual(await tab.grid([0, 0, 3, 5]), Array(6).fill("####"));
  assert.equal((await tab.ok("read_canvas")).revision, 6);
});

scenario("a full store is shown and warned of, editing goes on, and the next save catches up", UNWRITTEN, async (tab) => {
  const setQuota = await quotaOf(tab);
  await setQuota(1);
  assert.match((await tab.newDocument(4, 3)).warnings[0], /Not saved/);
  assert.match((await tab.draw("c #f00;line 0 0 3 0")).warnings[0], /Not saved/);
  await alert(tab, "storage is full").waitFor();
  await tab.drag([[0, 1], [3, 1]]);
  assert.equal(await guardsUnload(tab), true);
  const file = await downloadFrom(tab, tab.button("Save a file"));
  await setQuota();
  assert.equal((await tab.draw("c #00f;line 0 2 3 2")).warnings, undefined);
  await tab.saved();
  assert.equal(await alert(tab, "Not saved").count(), 0);
  assert.equal(await guardsUnload(tab), false);
  await tab.reload();
  assert.deepEqual(await tab.grid([0, 0, 3, 2]), ["rrrr", "####", "bbbb"]);
  await tab.ok("import_image", { dataUrl: dataUrlOf(file), as: "document" });
  assert.deepEqual(await tab.grid([0, 0, 3, 2]), ["rrrr", "####", "...."]);
});

scenario("a document that was left while the store was full is saved once there is room", UNWRITTEN, async (tab) => {
  const setQuota = await quotaOf(tab);
  await setQuota(1);
  await tab.newDocument(2, 1, "Left");
  await tab.draw("px 0 0");
  await tab.newDocument(2, 1, "Current");
  await alert(tab, '"Left"').waitFor();
  await setQuota();
  await tab.draw("px 1 0");
  await tab.saved();
  await retrying(async () => assert.equal(Object.keys((await stored(tab)).heads).length, 2, "both documents are stored when the page says Saved"));
  await tab.reload();
  await tab.ok("document", { op: "open", name: "Left" });
  assert.deepEqual(await tab.grid([0, 0, 1, 0]), ["#."]);
});

scenario("with storage over its quota a document can still be deleted", UNWRITTEN, async (tab) => {
  const addNoise = () => tab.ok("import_image", { dataUrl: dataUrlOf(pngFrom(256, 256, () => [...randomBytes(3), 255])) });
  const setQuota = await quotaOf(tab);
  await setQuota(1_000_000);
  await tab.newDocument(256, 256, "Old");
  await addNoise();
  await tab.newDocument(256, 256, "New");
  await setQuota(1);
  // Chromium goes on writing until the room that it last saw is used up.
  await retrying(async () => assert.match(String((await addNoise()).warnings), /Not saved/));
  for (const name of ["Library", "Delete Old", "Delete for good"]) await tab.button(name).click();
  await tab.button("Open Old").waitFor({ state: "detached" });
  assert.equal(Object.keys((await stored(tab)).heads).length, 1);
});

scenario("with two documents unsaved, the banner names both and its file has both", UNWRITTEN, async (tab) => {
  const setQuota = await quotaOf(tab);
  await setQuota(1);
  for (const [name, x] of [["Left", 0], ["Right", 1]]) {
    await tab.newDocument(2, 1, name);
    await tab.draw(`px ${x} 0`);
  }
  await alert(tab, '"Left"').filter({ hasText: '"Right"' }).waitFor();
  const file = await downloadFrom(tab, tab.button("Save a file"));
  assert.ok(file.includes("Left.aseprite") && file.includes("Right.aseprite"));
});

scenario("the library warns of eviction, and a backup restores every document once, in a fresh profile", async (tab, { context, url }) => {
  const look = async (tab) => {
    const documents = [];
    for (const name of ["Cat", "Dog/1", "Wide"]) {
      const { canvas, layers, durations } = await tab.ok("document", { op: "open", name });
      documents.push([canvas, layers, durations, await tab.pixels(), (await tab.ok("export_pixel_art", { deliver: "data" })).dataUrl]);
    }
    return documents;
  };
  for (const [name, size] of [["Cat", [4, 4]], ["Dog/1", [3, 2]], ["Wide"]]) {
    await tab.ok("document", { op: "new", name, size });
    await tab.ok("document", { op: "add-frame", duration: 40 });
    await tab.draw(`c #ff000088;line 0 0 ${name.length} 1`);
  }
  await tab.button("Library").click();
  await tab.page.getByText("may delete your documents").waitFor();
  const backup = await downloadFrom(tab, tab.button("Back up"));
  await tab.button("Close").click();
  const elsewhere = await context.browser().newContext();
  const fresh = await Tab.open(elsewhere, url);
  for (const summary of ["Restored 3 documents.", "The library had 3 already."]) {
    await pick(fresh, backup, "backup.zip");
    await fresh.page.getByRole("dialog").getByText(summary).waitFor();
    await fresh.button("Close").click();
  }
  await fresh.ok("read_canvas");
  assert.deepEqual([await look(fresh), (await fresh.ok("document", { op: "list" })).documents.length], [await look(tab), 3]);
  await elsewhere.close();
});

scenario("with storage that is kept, the library does not warn",async (tab, { context, url }) => {
  const session = await context.newCDPSession(tab.page);
  const { browserContextId } = (await session.send("Target.getTargetInfo")).targetInfo;
  await session.send("Browser.grantPermissions", { permissions: ["durableStorage"], origin: new URL(url).origin, browserContextId });
  await tab.draw("px 0 0");
  await tab.button("Library").click();
  await tab.button("Open Untitled").waitFor();
  assert.match(await tab.page.locator(".storage").textContent(), /^Documents are kept/);
});

function blockIndexedDb() {
  const { open } = IDBFactory.prototype;
  IDBFactory.prototype.open = function (...input) {
    if (!sessionStorage.allowed) throw new DOMException("Access is denied.", "SecurityError");
    return open.apply(this, input);
  };
}

scenario("an unavailable store is shown, and Try again saves what was drawn meanwhile", { prepare: (context) => context.addInitScript(blockIndexedDb) }, async (tab) => {
  await alert(tab, "storage is unavailable").waitFor();
  assert.match((await tab.draw("px 0 0")).warnings[0], /Not saved/);
  // Only with the click, or the page's own next attempt could take the button away first.
  await tab.page.evaluate(() => addEventListener("click", () => (sessionStorage.allowed = true), { capture: true }));
  await tab.button("Try again").click();
  await tab.saved();
  await tab.reload();
  assert.deepEqual(await tab.grid([0, 0, 1, 0]), ["#."]);
});

for (const listsFirst of [false, true]) {
  scenario(`after the site's data is cleared under a tab${listsFirst ? " that then lists its documents" : ""}, its next edit stores the whole document`, async (tab, { context, url }) => {
    await tab.newDocument(100, 1);
    await tab.draw("px 0 0");
    await (await context.newCDPSession(tab.page)).send("Storage.clearDataForOrigin", { origin: new URL(url).origin, storageTypes: "indexeddb" });
    if (listsFirst) await tab.ok("document", { op: "list" });
    await tab.draw("px 98 0");
    await tab.draw("px 99 0");
    await tab.saved();
    await tab.reload();
    assert.deepEqual([...(await tab.pixels()).keys()], ["0,0", "98,0", "99,0"]);
  });
}

scenario("a document stored in format 1 opens", async (tab) => {
  await stored(tab, lantern());
  await tab.reload();
  const { name, revision, canvas, layers, durations } = await tab.ok("document", { op: "info" });
  assert.deepEqual([name, revision, canvas, layers.map(({ name }) => name), durations], ["Lantern", 7, [-1, -1, 1, -1], ["Layer 1", "Glow"], [100, 250]]);
  assert.deepEqual(await tab.pixels({ frame: "2" }), new Map([["-1,-1", "#550055"], ["0,-1", "#8d3f4601"]]));
});

const DAMAGE = {
  "from a newer version": ({ heads }) => (heads.token.head = heads.token.head.replace('"version":1', '"version":3')),
  "whose head is cut short": ({ heads }) => (heads.token.head = heads.token.head.slice(0, 30)),
  "with a changed tile": ({ records }) => (records[Object.keys(records).at(-1)][0] = 9),
};
for (const [what, damage] of Object.entries(DAMAGE)) {
  scenario(`a stored document ${what} is left untouched and offered as a download`, async (tab) => {
    const data = lantern();
    damage(data);
    const before = await stored(tab, data);
    await tab.reload();
    await alert(tab, "would not open").waitFor();
    assert.equal((await tab.draw("px 0 0")).warnings, undefined);
    const file = JSON.parse(await downloadFrom(tab, tab.button("Download the stored data")));
    assert.equal(file.head, before.heads.token.head);
    const after = await stored(tab);
    assert.deepEqual(after.heads.token, before.heads.token);
    for (const [key, bytes] of Object.entries(before.records)) assert.deepEqual([after.records[key], file.records[key.replace("lantern/", "")]], [bytes, bytes], key);
    await tab.reload();
    assert.deepEqual(await tab.grid([0, 0, 1, 0]), ["#."]);
  });
}

scenario("a database that a newer version has upgraded is left untouched", async (tab) => {
  await tab.draw("px 0 0");
  const before = await stored(tab);
  await tab.page.evaluate(() => new Promise((resolve) => (indexedDB.open("pixel-duet", 3).onsuccess = (event) => resolve(event.target.result.close()))));
  assert.match((await tab.draw("px 1 0")).warnings[0], /Not saved/);
  await tab.reload();
  await alert(tab, "newer Pixel Duet").waitFor();
  assert.match((await tab.draw("px 2 0")).warnings[0], /Not saved/);
  assert.deepEqual(await stored(tab), before);
});

scenario("a thousand copies of a frame add no tiles, and deleting the document leaves nothing of it", async (tab) => {
  await tab.newDocument(128, 64, "Film");
  await tab.draw("c #f00;px 0 0;c #00f;px 64 0");
  await tab.ok("document", { op: "add-frame", count: 1000, copy: true });
  await tab.reload();
  assert.equal((await tab.pixels({ frame: "1001" })).size, 2);
  // Leaving a document makes its snapshot.
  await tab.newDocument(1, 1, "Next");
  await retrying(async () => assert.equal((await tilesIn(tab)).length, 2));
  await deleteForGood(tab, "Film");
  await tab.button("Open Film").waitFor({ state: "detached" });
  const { log, cards } = await stored(tab);
  assert.deepEqual([await tilesIn(tab), log, Object.keys(cards).length], [[], {}, 1]);
});

function refuseWrites() {
  const { add } = IDBObjectStore.prototype;
  IDBObjectStore.prototype.add = function (...input) {
    const request = add.apply(this, input);
    if (window.refusals-- > 0) this.transaction.abort();
    return request;
  };
}

scenario("a refused write is said so, and is saved in its place before the next", { prepare: (context) => context.addInitScript(refuseWrites) }, async (tab) => {
  await tab.newDocument(3, 1);
  await tab.page.evaluate(() => (window.refusals = 1));
  assert.match((await tab.draw("c #f00;line 0 0 2 0")).warnings[0], /Not saved/);
  assert.equal((await tab.draw("c #00f;px 1 0")).warnings, undefined);
  await tab.reload();
  assert.deepEqual(await tab.grid([0, 0, 2, 0]), ["rbr"]);
  assert.equal((await tab.ok("edit", { op: "undo", steps: 5 })).applied, 2);
});

test("killing the browser during a run of edits leaves a whole document with every acknowledged edit", { timeout: 180_000 }, async (test) => {
  const [site, userDataDir] = [await serveSite(), mkdtempSync(join(tmpdir(), "pixel-duet-profile-"))];
  let { browser, open } = await launchPlain({ userDataDir });
  test.after(async () => {
    site.close();
    await browser.close();
    rmSync(userDataDir, { recursive: true, force: true, maxRetries: 5 });
  });
  let tab = await open(site.url);
  await tab.newDocument(256, 1024);
  let acknowledged = 0;
  await tab.page.exposeFunction("acknowledge", (revision) => (acknowledged = revision));
  // Each edit is a row across four tiles, so half an edit would show.
  const editing = tab.page.evaluate(async () => {
    const draw = (await document.modelContext.getTools()).find((tool) => tool.name === "draw_pixel_art");
    for (let y = 0; y < 1024; y++) globalThis.acknowledge(JSON.parse(await document.modelContext.executeTool(draw, { ops: `line 0 ${y} 255 ${y}` })).revision);
  }).catch(() => {});
  await retrying(() => assert.ok(acknowledged >= 130));
  // The browser leads its own process group, so this ends its helper processes too.
  process.kill(-browser.process().pid, "SIGKILL");
  await Promise.all([once(browser.process(), "exit"), editing]);
  ({ browser, open } = await launchPlain({ userDataDir }));
  tab = await open(site.url);
  const { revision, painted, art } = await tab.ok("read_canvas");
  assert.ok(revision >= acknowledged, `revision ${revision} of ${acknowledged}`);
  assert.deepEqual([painted, art], [256 * revision, [0, 0, 255, revision - 1]]);
  assert.equal((await tab.ok("edit", { op: "undo" })).history.undo, Math.min(revision, 1000) - 1);
});
