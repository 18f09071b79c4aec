// What the editor remembers, and how it shows the state that it is in.
import assert from "node:assert/strict";
import { PHONE, scenario } from "./support/app.js";
import { together } from "./support/company.js";
import { activeTool, arrange, documentName, eventually, holds, info, keys, notice, paint, penColor, swatch, typeInto } from "./support/editor.js";
import { exportByDialog, shows } from "./support/files.js";
import { cards, click, withDocuments } from "./support/library.js";
import { share } from "./support/relay.js";

async function sprite(tab, picture) {
  await tab.newDocument(8, 8, "Sprite");
  await arrange(tab, "set-palette", { colors: ["#000000", "#ff0000", "#00ff00", "#0000ff"] });
  if (picture) await paint(tab, picture);
}

scenario("the ramp, the mirror's axis and the export settings are each document's own, and outlast a reload", async (tab) => {
  await tab.newDocument(8, 8, "Other");
  await paint(tab, "r");
  await sprite(tab, "##");
  await tab.page.locator(".of-tool").getByLabel("Ink").selectOption("Shade");
  await swatch(tab, "#000000").click();
  await swatch(tab, "#00ff00").click({ modifiers: ["Shift"] });
  await tab.button("Mirror left-right").click();
  const axis = tab.page.getByRole("slider", { name: "Left-right mirror axis" });
  for (let presses = 0; presses < 6; presses++) await axis.press("ArrowLeft");
  await exportByDialog(tab, { Format: "Animated GIF", Scale: 3 });
  await arrange(tab, "open", { name: "Other" });
  assert.equal((await exportByDialog(tab, {})).name, "Other.png");
  await tab.reload();
  await arrange(tab, "open", { name: "Sprite" });
  await tab.drag([[0, 0]]);
  await holds(tab, "rr");
  const { name, bytes } = await exportByDialog(tab, {});
  assert.deepEqual([name, bytes.readUInt16LE(6)], ["Sprite.gif", 24]);
});

scenario("choosing a ramp and a custom brush each show while they are on, and end from there", async (tab) => {
  await sprite(tab, "rg");
  await keys(tab, "Shift+G");
  await tab.button("Choose a ramp").click();
  await swatch(tab, "#0000ff").click();
  await tab.page.locator(".choosing").getByRole("button", { name: "Done" }).click();
  await swatch(tab, "#ff0000").click();
  assert.equal(await penColor(tab), "#ff0000");
  await keys(tab, "Control+a", "Control+b");
  await tab.button("Custom brush").waitFor();
  assert.equal(await tab.page.locator(".of-tool").getByLabel("Size", { exact: true }).count(), 0);
  await tab.button("Custom brush").click();
  await tab.drag([[2, 0]]);
  await holds(tab, "rgr.");
});

scenario("a text goes on after a click on a swatch, and a second one keeps it", async (tab) => {
  await sprite(tab);
  await arrange(tab, "resize", { region: [0, 0, 31, 31] });
  await keys(tab, "t");
  await tab.page.locator(".of-tool").getByLabel("Font").selectOption("Tiny");
  await tab.drag([[0, 0]]);
  await keys(tab, "L");
  await swatch(tab, "#ff0000").click();
  await tab.page.keyboard.type("e’");
  assert.deepEqual([await activeTool(tab), await tab.page.locator(".words").inputValue()], ["Text", "Le’"]);
  await tab.drag([[20, 20]]);
  await keys(tab, "T", "Enter");
  await holds(tab, "r.. r.. r.. r.. rrr");
  assert.deepEqual(await tab.grid([20, 20, 23, 21]), ["rrr.", ".r.."]);
});

scenario("a swatch that goes with its art is offered back", async (tab) => {
  await sprite(tab, "rg");
  await arrange(tab, "set-mode", { mode: "indexed" });
  await swatch(tab, "#ff0000").click();
  await tab.button(/^Remove .*colour/).click();
  assert.notDeepEqual(await tab.grid([0, 0, 1, 0]), ["rg"]);
  await tab.draw("c #00f;px 2 0");
  await tab.button("Undo that").click();
  await holds(tab, "rgb");
});

scenario("a double click saves one version, and another tab's shows in the open list", async (tab, { open }) => {
  await tab.drag([[0, 0]]);
  await tab.saved();
  const listed = () => tab.page.locator(".version-list span").allTextContents();
  await tab.button("Versions").click();
  await tab.page.getByLabel("Name", { exact: true }).fill("Mine");
  await tab.button("Save a version").dblclick();
  await arrange(await open(), "save-version", { name: "Theirs" });
  await eventually(listed, ["Theirs", "Mine"]);
});

scenario("Duplicate and New inside a folder land in it", async (tab) => {
  await withDocuments(tab, "Hero", "Loose");
  await click(tab, "Library", "Put Hero in a folder");
  await typeInto(tab, tab.page.getByLabel("Folder", { exact: true }), "Cast");
  await click(tab, "Cast", "Duplicate Hero");
  await eventually(() => cards(tab), ["Hero", "Hero 2"]);
  await click(tab, "New");
  await typeInto(tab, tab.page.getByLabel("Name", { exact: true }), "Witch");
  await eventually(() => documentName(tab), "Witch");
  await click(tab, "Library", "Cast");
  await eventually(() => cards(tab), ["Hero", "Hero 2", "Witch"]);
});

scenario("undoing a rename leaves no two documents with one name", async (tab) => {
  await withDocuments(tab, "Hero");
  await arrange(tab, "rename", { name: "Knight" });
  await withDocuments(tab, "Hero");
  await arrange(tab, "open", { name: "Knight" });
  await click(tab, /^Undo.*rename/, "Library");
  await eventually(() => cards(tab), ["Hero", "Hero 2"]);
});

together("a link to a document with the name of one's own renames one's own, and not the owner's", async (arrive) => {
  const [owner, guest] = [await withDocuments(await arrive(), "Hero"), await withDocuments(await arrive(), "Hero")];
  const link = await share(owner);
  await guest.page.evaluate((link) => (location.hash = new URL(link).hash), link.edit);
  await guest.page.locator(".save-state[data-room]").waitFor({ state: "attached" });
  await click(guest, "Library");
  await eventually(() => cards(guest), ["Hero", "Hero 2"]);
  assert.deepEqual([await documentName(guest), await documentName(owner)], ["Hero", "Hero"]);
});

scenario("the readout counts from a sized canvas's corner, and a marquee across the seam has its own size", async (tab) => {
  await tab.newDocument(8, 8);
  await arrange(tab, "resize", { region: [-4, -4, 11, 11] });
  await keys(tab, "0");
  const [corner] = await tab.locate([[-4, -4]]);
  await tab.page.mouse.move(corner.x, corner.y);
  await eventually(() => tab.page.locator(".position").textContent(), "0, 0");
  await tab.button("Tiled mode").click();
  await keys(tab, "m");
  await tab.drag([[10, 0], [13, 1]]);
  await shows(tab, ".status", "Selection 4×2");
});

scenario("Open in Studio with nothing drawn adds no document", { path: "?mode=generator" }, async (tab) => {
  await tab.button("Open in Studio").click();
  await tab.page.getByLabel("Document name").waitFor();
  await tab.ready();
  assert.deepEqual((await arrange(tab, "list")).documents.map(({ name }) => name), ["Untitled"]);
});

scenario("a group is ungrouped with its layers in their order", async (tab) => {
  await sprite(tab, "r");
  await tab.button("Add layer").click();
  await paint(tab, "b");
  const { layers } = await info(tab);
  await keys(tab, "Control+g");
  assert.notDeepEqual((await info(tab)).layers, layers);
  await keys(tab, "Control+Shift+G");
  assert.deepEqual((await info(tab)).layers, layers);
  await keys(tab, "Control+Shift+G");
  await notice(tab, "group");
});

scenario("on a phone, a long note near the edge stays on the screen", PHONE, async (tab) => {
  await tab.newDocument(16, 16);
  await arrange(tab, "note", { text: "Make this corner much darker, and give it a rim of light", region: [14, 8, 15, 9] });
  const { x, width } = await tab.page.locator(".pin p").boundingBox();
  assert.ok(x >= 0 && x + width <= PHONE.viewport.width, `${x} and ${width} wide`);
});

together("on a phone, being offline leaves room for the name", async (arrive, relay) => {
  const owner = await withDocuments(await arrive(), "Knight");
  const phone = await arrive({ ...PHONE, link: (await share(owner)).edit });
  await relay.kill();
  await shows(phone, ".save-state", "Offline");
  assert.equal(await phone.page.getByLabel("Document name").evaluate((field) => field.scrollWidth <= field.clientWidth), true);
});

scenario("on a phone, a notice shows above an open sheet", PHONE, async (tab) => {
  await sprite(tab, "r");
  await arrange(tab, "set-mode", { mode: "indexed" });
  await tab.button("Colour").tap();
  await swatch(tab, "#ff0000").tap();
  await tab.button(/^Remove .*colour/).tap();
  const [toast, sheet] = await Promise.all([".stage .toast", ".panel"].map((selector) => tab.page.locator(selector).boundingBox()));
  assert.ok(toast.y + toast.height <= sheet.y);
});
