// Who gets a person's art: Device links, leaving a library, replacing its key, and links that were meant to end.
import assert from "node:assert/strict";
import { scenario } from "./support/app.js";
import { comesToHold, together } from "./support/company.js";
import { arrange, banner, eventually, holds, keys, paint } from "./support/editor.js";
import { cards, click, deleteForGood, deviceLink, turnOnSync, withDocuments } from "./support/library.js";
import { openShare, share, synced } from "./support/relay.js";
import { downloadFrom, stored } from "./support/storage.js";

const rooms = async (relay) => Number((await (await fetch(`${relay.url}metrics`)).text()).match(/^pixel_duet_rooms (\d+)/m)[1]);
const isDead = (arrive, link) => arrive({ link, waits: false }).then((tab) => banner(tab, "stopped sharing"));

async function join(tab, link) {
  await tab.page.goto(tab.proxy.url + link);
  await click(tab, "Join");
  await tab.page.getByText("Your library is synced.").waitFor();
}

/** A library with one document, Hero, on two devices that both show it. */
async function pair(arrive) {
  const [first, second] = [await withDocuments(await arrive(), "Hero"), await arrive()];
  await turnOnSync(first);
  const link = await deviceLink(first);
  await keys(first, "Escape");
  await join(second, link);
  await click(second, "Open Hero");
  await synced(second);
  return [first, second, link];
}

together("Sync explains before it turns on, and a Device link asks even a new visitor", async (arrive, relay) => {
  const maker = await withDocuments(await arrive(), "Bait");
  await click(maker, "Library", "Sync");
  for (const name of ["Turn on", "Open a recovery file"]) await maker.button(name).waitFor();
  assert.equal(await rooms(relay), 0);
  await click(maker, "Turn on");
  await eventually(() => rooms(relay), 2);
  const visitor = await arrive({ link: await deviceLink(maker), waits: false });
  await visitor.page.getByText("Whoever made the link can then see and change every document").waitFor();
  await click(visitor, "Cancel", "Close");
  await withDocuments(visitor, "Secret");
  await visitor.reload();
  await click(visitor, "Library");
  await eventually(() => cards(visitor), ["Secret"]);
  assert.deepEqual([await rooms(relay), await visitor.page.evaluate(() => localStorage.getItem("pixel-duet:library:v1"))], [2, null]);
});

together("a device that joins another library leaves the first, whose devices see nothing more", async (arrive) => {
  const [left, mover] = await pair(arrive);
  const host = await arrive();
  await turnOnSync(host);
  await join(mover, await deviceLink(host));
  await keys(host, "Escape");
  await click(host, "Library", "Open Hero");
  await click(mover, "Close");
  await paint(mover, ".g");
  await comesToHold(host, "rg");
  await host.drag([[2, 0]]);
  await comesToHold(mover, "rg#");
  await paint(left, "...b");
  await synced(left);
  await holds(left, "r..b");
  await holds(mover, "rg#.");
});

together("replacing the key shuts out the other devices, their links and their rooms, until they are added again", async (arrive) => {
  const [owner, lost, oldLink] = await pair(arrive);
  const { edit } = await share(owner);
  await withDocuments(lost, "Only there");
  await synced(lost);
  await click(owner, "Library");
  await eventually(() => cards(owner), ["Hero", "Only there"]);
  await click(owner, "Sync", "Replace the key", "Replace the key");
  const newLink = await deviceLink(owner);
  assert.notEqual(newLink, oldLink);
  await keys(owner, "Escape");
  await banner(lost, "key was replaced");
  await paint(owner, ".g");
  await synced(owner);
  await arrange(lost, "open", { name: "Hero" });
  await paint(lost, "..b");
  await isDead(arrive, edit);
  await banner(await arrive({ link: oldLink, waits: false }), "key has been replaced");
  await holds(lost, "r.b");
  await holds(owner, "rg.");

  await join(lost, newLink);
  await eventually(() => cards(lost), ["Hero", "Only there"]);
  for (const tab of [owner, lost]) await comesToHold(tab, "rgb");
});

together("a shared document that is deleted offline loses its links on reconnecting, after a reload too", async (arrive, relay) => {
  const owner = await withDocuments(await arrive(), "Hero");
  const { edit } = await share(owner);
  await synced(owner);
  owner.proxy.cut();
  await deleteForGood(owner, "Hero");
  await owner.reload();
  assert.equal(await rooms(relay), 1);
  owner.proxy.mend();
  await eventually(() => rooms(relay), 0);
  await isDead(arrive, edit);
});

together("links that a relay's old backup brings back are stopped again by their owner's device", async (arrive, relay) => {
  const owner = await withDocuments(await arrive({ hasServiceWorker: true }), "Hero");
  const { view } = await share(owner);
  await synced(owner);
  await owner.page.evaluate(() => navigator.serviceWorker.ready);
  const restore = await relay.backup();
  await openShare(owner);
  await click(owner, "Stop sharing", "Stop sharing");
  await owner.button("Share it").waitFor();
  await restore();
  await eventually(() => rooms(relay), 0);
  await isDead(arrive, view);
});

together("a link does not carry a layer that was removed before sharing, and undo still brings it back", async (arrive) => {
  const owner = await withDocuments(await arrive(), "Hero");
  await arrange(owner, "add-layer", { name: "Sketch" });
  await paint(owner, ".g", { layer: "Sketch" });
  await arrange(owner, "remove-layer", { layer: "Sketch" });
  const guest = await arrive({ link: (await share(owner)).view });
  const tiles = Object.keys((await stored(guest)).records).filter((key) => key.includes("/pixels/"));
  assert.equal(tiles.length, 1);
  await owner.ok("edit", { op: "undo" });
  for (const tab of [owner, guest]) await comesToHold(tab, "rg");
});

scenario("without sync a deleted document goes to the bin, for 30 days", async (tab) => {
  await withDocuments(tab, "Tree", "Hero");
  await click(tab, "Library", "Delete Hero", "Delete Tree");
  await tab.page.getByText("Bin (2)").click();
  await tab.linger();
  await tab.page.locator(".bin .row", { hasText: "Hero · 30 days left" }).getByRole("button", { name: "Restore" }).click();
  await click(tab, "Open Hero");
  await comesToHold(tab, "r");
  await tab.page.clock.setFixedTime(Date.now() + 31 * 24 * 3_600_000);
  await tab.reload();
  await eventually(async () => Object.values((await stored(tab)).heads).filter(({ head }) => head).length, 1);
});

scenario("a backup keeps folders and named versions, and a second restore adds nothing", async (tab, { context, url }) => {
  await withDocuments(tab, "Hero");
  await arrange(tab, "save-version", { name: "Red" });
  await paint(tab, ".g");
  await click(tab, "Library", "Put Hero in a folder");
  await tab.page.getByLabel("Folder", { exact: true }).fill("Cast");
  await keys(tab, "Enter");
  await tab.button("Cast").waitFor();
  const buffer = await downloadFrom(tab, tab.button("Back up"));

  const elsewhere = await tab.constructor.open(await context.browser().newContext(), url);
  await elsewhere.newDocument(4, 4, "Hero");
  for (const summary of ["Restored 1 document.", "Restored 0 documents. The library had 1 already."]) {
    await elsewhere.page.locator("#file-picker").setInputFiles({ name: "backup.zip", mimeType: "application/zip", buffer });
    await elsewhere.page.getByRole("dialog").getByText(summary).waitFor();
    await click(elsewhere, "Cast");
    await eventually(() => cards(elsewhere), ["Hero 2"]);
    await click(elsewhere, "Close");
  }
  await arrange(elsewhere, "open", { name: "Hero 2" });
  assert.deepEqual((await arrange(elsewhere, "versions")).versions.map(({ name }) => name), ["Red"]);
  await arrange(elsewhere, "restore-version", { name: "Red" });
  await holds(elsewhere, "r.");
  await elsewhere.page.context().close();
});

const notingDurability = (context) =>
  context.addInitScript(() => {
    const { delete: remove } = IDBObjectStore.prototype;
    window.durabilities = new Set();
    IDBObjectStore.prototype.delete = function (key) {
      window.durabilities.add(this.transaction.durability);
      return remove.call(this, key);
    };
  });

scenario("a write that drops records waits for the disk", { prepare: notingDurability }, async (tab) => {
  await withDocuments(tab, "Tree", "Hero");
  await arrange(tab, "save-version", { name: "Red" });
  await eventually(() => tab.page.evaluate(() => [...window.durabilities]), ["strict"]);
});
