// What the person is in the middle of outlasts an agent's calls.
import assert from "node:assert/strict";
import { scenario } from "./support/app.js";
import { activeTool, arrange, documentName, entry, eventually, holds, info, keys, layerNames, notice, paint, refusal, typeInto } from "./support/editor.js";
import { fillDialog, shows } from "./support/files.js";

scenario("a drag of the Opacity slider keeps its document and its layer", async (tab) => {
  await tab.newDocument(8, 8, "Other");
  await tab.newDocument(8, 8, "Here");
  await tab.button("Add layer").click();
  const { x, y, width, height } = await tab.page.getByLabel("Opacity").boundingBox();
  await tab.page.mouse.move(x + width - 6, y + height / 2);
  await tab.page.mouse.down();
  await tab.page.mouse.move(x + width / 2, y + height / 2);
  assert.equal(await refusal(tab, "document", { op: "open", name: "Other" }), "busy");
  assert.equal(await refusal(tab, "document", { op: "remove-layer", layer: "Layer 2" }), "busy");
  await tab.page.mouse.move(x - 20, y + height / 2);
  await tab.page.mouse.up();
  const opacities = Object.fromEntries((await info(tab)).layers.map(({ name, opacity }) => [name, opacity]));
  assert.deepEqual(opacities, { "Layer 1": undefined, "Layer 2": 0 });
  await arrange(tab, "open", { name: "Other" });
});

scenario("a selection is still there after the agent's visit to another document, whose way back outlasts a reload", async (tab) => {
  await tab.newDocument(8, 8, "Other");
  await tab.newDocument(8, 8, "Here");
  await paint(tab, "rrr");
  await keys(tab, "m");
  await tab.drag([[1, 0], [2, 2]]);
  await arrange(tab, "open", { name: "Other" });
  assert.equal((await tab.ok("read_canvas")).selection, undefined);
  await tab.button("Back to Here").click();
  await shows(tab, ".status", "Selection 2×3");
  await keys(tab, "Delete");
  await holds(tab, "r..");
  await arrange(tab, "open", { name: "Other" });
  await tab.reload();
  await tab.button("Back to Here").click();
  await eventually(() => documentName(tab), "Here");
});

scenario("a name that is being typed is left alone when the agent moves a layer or renames", async (tab) => {
  await tab.newDocument(8, 8, "Old");
  await tab.button("Add layer").click();
  await tab.button("Rename layer").click();
  await tab.page.getByLabel("Layer name").fill("Sk");
  await arrange(tab, "move-layer", { layer: "Layer 2", to: 1 });
  await arrange(tab, "set-layer", { layer: "Layer 2", name: "Theirs" });
  await keys(tab, "e", "l", "Enter");
  assert.deepEqual((await layerNames(tab)).sort(), ["Layer 1", "Skel"]);
  await tab.page.getByLabel("Document name").fill("Hed");
  await arrange(tab, "rename", { name: "Theirs" });
  await keys(tab, "g", "e", "Enter");
  assert.deepEqual([(await info(tab)).name, await activeTool(tab)], ["Hedge", "Pencil"]);
});

scenario("Canvas size and Tags apply only what was typed", async (tab) => {
  await tab.newDocument(8, 8);
  await tab.button(/^Canvas \d/).click();
  await fillDialog(tab, { Height: 10, Anchor: "Top left" });
  await arrange(tab, "resize", { region: [0, 0, 11, 7] });
  await tab.draw("px 11 0");
  await tab.button("Resize").click();
  assert.deepEqual([(await info(tab)).canvas, [...(await tab.pixels()).keys()]], [[0, 0, 11, 9], ["11,0"]]);
  await arrange(tab, "add-frame", { count: 3 });
  await arrange(tab, "tag", { name: "walk", frame: "1-2" });
  await tab.button("Tags").click();
  await tab.page.getByLabel("Tag name").fill("walk");
  await fillDialog(tab, { From: 2 });
  await arrange(tab, "tag", { name: "walk", frame: "1-4" });
  await tab.page.getByRole("dialog").locator(".primary").click();
  assert.equal((await info(tab)).tags[0].frame, "2-4");
});

scenario("the person pastes what they cut, whatever the agent has copied since", async (tab) => {
  await tab.newDocument(4, 1);
  await paint(tab, "r..b");
  await keys(tab, "m");
  await tab.drag([[0, 0], [1, 0]]);
  await keys(tab, "Control+x", "Escape");
  await tab.ok("selection", { op: "copy", region: [3, 0, 3, 0] });
  await keys(tab, "Control+v");
  await eventually(() => tab.grid([0, 0, 3, 0]), ["r..b"]);
});

scenario("Pause holds in the Generator too", async (tab, { open }) => {
  await tab.draw("px 0 0");
  await tab.button("Pause agent").click();
  const generator = await open("?mode=generator");
  const { sessionToken, revision } = await generator.ok("manage_edit_session", { action: "acquire", expectedRevision: 0 });
  const clear = () => generator.call("clear_pixels", { all: true, sessionToken, expectedRevision: revision });
  const { error } = await clear();
  assert.deepEqual([error.code, /paused/.test(error.message)], ["locked", true]);
  await tab.button("Pause agent").click();
  await eventually(async () => (await clear()).ok, true);
});

scenario("a revert that a later step blocks offers the earlier picture as a copy", async (tab) => {
  await tab.newDocument(4, 4, "Art");
  await paint(tab, "r");
  await arrange(tab, "scale", { factor: 2 });
  await tab.drag([[7, 7]]);
  await entry(tab, "Scaled").getByRole("button", { name: "Revert" }).click();
  await notice(tab, "came later");
  assert.equal((await tab.pixels()).size, 5);
  await tab.button("Open a copy").click();
  await eventually(async () => (await info(tab)).canvas, [0, 0, 3, 3]);
  await holds(tab, "r. ..");
  await arrange(tab, "open", { name: "Art" });
  assert.equal((await tab.pixels()).size, 5);
});

scenario("a duration or an opacity that the current frame has already goes to the rest of the range", async (tab) => {
  await tab.newDocument(4, 4);
  await arrange(tab, "add-frame");
  await paint(tab, "r", { frame: "all" });
  await arrange(tab, "set-frame", { frame: "1", duration: 300 });
  await arrange(tab, "set-cel", { frame: "1", opacity: 50 });
  await tab.button("Frame 1").click();
  await tab.button("Frame 2").click({ modifiers: ["Shift"] });
  const duration = tab.page.getByLabel("Duration, ms");
  const shown = await duration.inputValue();
  await typeInto(tab, duration, shown);
  assert.equal((await info(tab)).durations, Number(shown));
  await tab.button(/^Cel settings/).click();
  await typeInto(tab, tab.page.getByLabel("Opacity, %"), await tab.page.getByLabel("Opacity, %").inputValue());
  assert.deepEqual(await tab.pixels({ frame: 1 }), await tab.pixels({ frame: 2 }));
});

scenario("a size that has become a crop since Canvas size opened is asked about", async (tab) => {
  await tab.newDocument(8, 8);
  await tab.button(/^Canvas \d/).click();
  await fillDialog(tab, { Width: 10 });
  await arrange(tab, "resize", { region: [0, 0, 15, 15] });
  await tab.button("Resize").click();
  await shows(tab, "dialog", "grown to 16×16");
  assert.deepEqual((await info(tab)).canvas, [0, 0, 15, 15]);
});
