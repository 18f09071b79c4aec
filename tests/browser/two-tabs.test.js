// Two Studio tabs on one document.
import assert from "node:assert/strict";
import { range, scenario } from "./support/app.js";
import { comesToHold } from "./support/company.js";
import { entry, eventually, notice } from "./support/editor.js";
import { deleteForGood } from "./support/library.js";

/** No tab hears of another's saves, as if each had been frozen meanwhile. */
const DEAF = { prepare: (context) => context.addInitScript(() => (BroadcastChannel.prototype.postMessage = () => {})) };

const names = async (tab) => (await tab.ok("document", { op: "list" })).documents.map(({ name }) => name).sort();

async function drawRow(tab, color, y, width) {
  for (const x of range(0, width - 1)) assert.equal((await tab.draw(`c ${color};px ${x} ${y}`)).warnings, undefined);
}

scenario("agents that race from two tabs on a first visit lose no edit, and each tab shows the other's", async (first, { open }) => {
  const second = await open();
  await Promise.all([drawRow(first, "#f00", 0, 25), drawRow(second, "#00f", 1, 25)]);
  for (const tab of [first, second, await open()]) await comesToHold(tab, ["r".repeat(25), "b".repeat(25)].join(" "));
  assert.deepEqual(await names(first), ["Untitled"]);
});

scenario("strokes that race with agents in both tabs are all kept", async (first, { open }) => {
  await first.newDocument(16, 3, "Shared");
  const second = await open();
  async function dot() {
    for (const x of range(0, 15)) await first.drag([[x, 2]]);
  }
  await Promise.all([drawRow(first, "#f00", 0, 16), drawRow(second, "#00f", 1, 16), dot()]);
  await first.saved();
  for (const tab of [first, second, await open()]) await comesToHold(tab, ["r".repeat(16), "b".repeat(16), "#".repeat(16)].join(" "));
  assert.deepEqual(await names(first), ["Shared"]);
});

scenario("a stale tab adds its call or its stroke to the newer document, however many saves it missed", DEAF, async (first, { open }) => {
  await first.newDocument(12, 3);
  const stale = await open();
  await drawRow(first, "#f00", 0, 12);
  assert.equal((await stale.draw("c #00f;px 0 1")).painted, 1);
  await first.drag([[0, 2], [3, 2]]);
  await first.saved();
  await comesToHold(await open(), "rrrrrrrrrrrr b........... ####........");
});

scenario("a stale tab catches up on becoming visible", DEAF, async (first, { open }) => {
  const stale = await open();
  await first.draw("px 0 0");
  await stale.page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  await comesToHold(stale, "#.");
});

scenario("expectedRevision in a stale tab protects the other tab's pixels", DEAF, async (first, { open }) => {
  const { revision } = await first.draw("px 0 0");
  const stale = await open();
  await first.draw("c #f00;px 1 0");
  assert.equal((await stale.call("draw_pixel_art", { ops: "c #00f;px 1 0", expectedRevision: revision })).error?.code, "conflict");
  await comesToHold(await open(), "#r");
});

scenario("an agent's undo in a stale tab takes back its latest step, and no other", DEAF, async (stale, { open }) => {
  await stale.draw("c #f00;px 0 0");
  await stale.draw("c #0f0;px 1 0");
  await (await open()).draw("c #00f;px 2 0");
  await stale.ok("edit", { op: "undo" });
  assert.deepEqual(await stale.grid([0, 0, 2, 0]), ["r.b"]);
});

scenario("an agent's move of the selection in a stale tab moves it once", DEAF, async (stale, { open }) => {
  await stale.draw("c #f00;px 0 0");
  await stale.ok("selection", { op: "set", region: [0, 0, 0, 0] });
  await (await open()).draw("c #00f;px 3 0");
  await stale.ok("selection", { op: "move", to: [1, 0] });
  assert.deepEqual(await stale.grid([0, 0, 3, 0]), [".r.b"]);
});

scenario("a revision that a stale tab reported does not go back on a reload", DEAF, async (first, { open }) => {
  const stale = await open();
  await first.draw("px 0 0");
  const { revision } = await stale.draw("px 0 0");
  await stale.reload();
  const reloaded = (await stale.ok("read_canvas")).revision;
  assert.ok(reloaded >= revision, `revision ${revision} became ${reloaded}`);
});

scenario("a stroke on a layer that another tab removed is there when Activity brings the layer back", DEAF, async (first, { open }) => {
  await first.newDocument(4, 1, "Sprite");
  const stale = await open();
  await first.ok("document", { op: "add-layer", name: "Ink" });
  await first.ok("document", { op: "remove-layer", layer: "Layer 1" });
  await stale.drag([[0, 0], [3, 0]]);
  await notice(stale, "removed the layer that you drew on");
  await entry(stale, "Removed the layer").getByRole("button", { name: "Revert" }).click();
  await stale.saved();
  await comesToHold(await open(), "####");
  assert.deepEqual(await names(stale), ["Sprite"]);
});

scenario("a stroke lands in its own frame when another tab removes that before pointer up, and the person is told", async (first, { open }) => {
  await first.newDocument(4, 1);
  await first.ok("document", { op: "add-frame" });
  const second = await open();
  await first.press([[0, 0], [3, 0]]);
  await second.button("Delete frame").click();
  await second.saved();
  await first.page.mouse.up();
  await notice(first, "removed the frame that you drew on");
  await comesToHold(first, "....");
  await second.page.keyboard.press("Control+z");
  await eventually(() => first.grid([0, 0, 3, 0], { frame: "1" }), ["####"]);
});

scenario("undoing a new layer that another tab has drawn on keeps their strokes, and says so", async (first, { open }) => {
  await first.newDocument(4, 1);
  await first.button("Add layer").click();
  await first.saved();
  const second = await open();
  await second.button("Layer 2").click();
  await second.drag([[0, 0], [3, 0]]);
  await comesToHold(first, "####");
  await first.page.keyboard.press("Control+z");
  await notice(first, 'Layer "Layer 2" stays');
  await first.saved();
  await comesToHold(await open(), "####");
});

scenario("a crop can be undone after another tab has renamed a layer", async (first, { open }) => {
  await first.newDocument(4, 1);
  await first.draw("line 0 0 3 0");
  await first.ok("document", { op: "resize", region: [0, 0, 1, 0] });
  const second = await open();
  await second.ok("document", { op: "set-layer", name: "Ink" });
  await first.button("Hide Ink").waitFor();
  await first.page.keyboard.press("Control+z");
  await comesToHold(second, "####");
  await first.button("Hide Ink").waitFor();
});

scenario("Ctrl+Z while two other tabs draw is an undo of this tab's own, in one document", async (first, { open }) => {
  await first.newDocument(40, 3, "Shared");
  for (const x of range(0, 9)) await first.drag([[x, 2]]);
  const others = [await open(), await open()];
  async function undo() {
    for (let presses = 0; presses < 9; presses++) await first.page.keyboard.press("Control+z", { delay: 20 });
  }
  await Promise.all([drawRow(others[0], "#f00", 0, 40), drawRow(others[1], "#00f", 1, 40), undo()]);
  for (const tab of [first, ...others]) await comesToHold(tab, ["r".repeat(40), "b".repeat(40), "#".padEnd(40, ".")].join(" "));
  assert.deepEqual(await names(first), ["Shared"]);
});

scenario("work on a document that another tab deleted is kept as a copy", async (first, { open }) => {
  await first.newDocument(2, 1, "Sprite");
  await first.draw("c #f00;px 0 0");
  const second = await open();
  await deleteForGood(first, "Sprite");
  await first.button("Open Sprite").waitFor({ state: "detached" });
  await second.draw("c #00f;px 1 0");
  await second.reload();
  await comesToHold(second, "rb");
});

scenario("a document that another tab deleted no longer reads Saved, and can be kept", async (first, { open }) => {
  await first.newDocument(2, 1, "Sprite");
  await first.draw("c #f00;px 0 0");
  const second = await open();
  await deleteForGood(first, "Sprite");
  await second.page.locator('.save-state[data-state="Not saved"]').waitFor();
  await second.button("Keep it").click();
  await second.saved();
  await second.reload();
  await comesToHold(second, "r.");
});
