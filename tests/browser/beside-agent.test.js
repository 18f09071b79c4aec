import assert from "node:assert/strict";
import { scenario } from "./support/app.js";
import { activeTool, arrange, documentName, eventually, holds, keys, notice, onScreen, paint, penColor, refusal, release, undoSteps } from "./support/editor.js";

// With no easing the view has moved, or not, by the time a call returns.
const AT_ONCE = { reducedMotion: "reduce" };
const entries = (tab) => tab.page.getByRole("log").locator(".entry");

async function inSight(tab, point) {
  const [[{ x, y }], stage] = [await tab.locate([point]), await tab.page.locator(".stage").boundingBox()];
  return x > stage.x && x < stage.x + stage.width && y > stage.y && y < stage.y + stage.height;
}

scenario("an agent's draw in the middle of a stroke, a shape drag and a selection move loses nothing and moves no view", AT_ONCE, async (tab) => {
  const view = await tab.view();
  const interrupt = async (ops) => {
    await tab.draw(`${ops}; px 400 400`);
    assert.deepEqual(await tab.view(), view);
  };
  await tab.press([[0, 0], [2, 0]]);
  await interrupt("c #f00; px 5 0");
  assert.deepEqual(await onScreen(tab, [[1, 0], [5, 0]]), ["#000000", "#ff0000"]);
  await release(tab, [[3, 0]]);
  await keys(tab, "u");
  await tab.press([[0, 1], [5, 4]]);
  await interrupt("c #0f0; px 1 2 5 3");
  await release(tab, [[2, 3]]);
  await holds(tab, "####.r ###... #g#... ###..g");
  await keys(tab, "m");
  await tab.drag([[0, 0], [3, 0]]);
  await tab.press([[0, 0], [1, 2]]);
  await interrupt("c #00f; px 0 0 4 2");
  await release(tab, [[0, 4]]);
  await holds(tab, "b....r ###... #g#.b. ###..g ####..");
  assert.deepEqual([await tab.view(), await undoSteps(tab), (await tab.pixels()).get("400,400")], [view, 6, "#0000ff"]);
});

scenario("an agent's marquee does not cut a stroke that is under way", async (tab) => {
  await tab.press([[0, 0], [2, 0]]);
  // Refusing the call would be as right as letting the stroke be.
  await tab.call("selection", { op: "set", region: [4, 4, 6, 6] });
  await release(tab, [[3, 0]]);
  await holds(tab, "####.");
});

scenario("whatever would pull the ground from under a gesture is busy until it ends", async (tab) => {
  await tab.newDocument(12, 12, "Other");
  await tab.newDocument(12, 12, "Here");
  await arrange(tab, "add-layer", { name: "Top" });
  await arrange(tab, "add-frame");
  await tab.press([[0, 0], [2, 0]]);
  for (const input of [
    { op: "remove-layer", layer: "Layer 1" },
    { op: "remove-frame", frame: "1" },
    { op: "set-layer", layer: "Layer 1", locked: true },
    { op: "resize", region: [0, 0, 1, 1] },
    { op: "open", name: "Other" },
    { op: "new", size: [4, 4] },
  ]) {
    assert.equal(await refusal(tab, "document", input), "busy", input.op);
  }
  assert.equal(await refusal(tab, "view", { region: [0, 0, 1, 1] }), "busy");
  await release(tab, [[3, 0]]);
  await holds(tab, "####.");
  await arrange(tab, "remove-layer", { layer: "Top" });
});

scenario("Follow moves the view only for an edit out of sight, never zooms in, and stays off once switched off", AT_ONCE, async (tab) => {
  const first = await tab.view();
  await tab.draw("px 9 9");
  assert.deepEqual(await tab.view(), first);
  await tab.draw("px 200 200");
  assert.deepEqual([await inSight(tab, [200, 200]), (await tab.view()).scale], [true, 16]);
  await tab.draw("line -100 -100 0 0");
  const { scale } = await tab.view();
  assert.deepEqual([await inSight(tab, [-100, -100]), await inSight(tab, [0, 0]), scale < 16], [true, true, true]);
  await tab.draw("px 400 400");
  const last = await tab.view();
  assert.deepEqual([await inSight(tab, [400, 400]), last.scale], [true, scale]);
  await tab.button("Follow agent").click();
  await tab.draw("px -400 -400");
  assert.deepEqual(await tab.view(), last);
  await tab.reload();
  await tab.draw("px -401 -400");
  assert.deepEqual(await tab.view(), last);
});

scenario("Follow waits while a dialog is open and just after the person moved the view", AT_ONCE, async (tab) => {
  await tab.page.clock.setFixedTime("2030-01-01T00:00:00Z");
  await tab.button("Help").click();
  await tab.draw("px 200 200");
  await keys(tab, "Escape");
  await tab.button("Zoom out").click();
  await tab.draw("px 201 200");
  assert.equal(await inSight(tab, [0, 0]), true);
  await tab.page.clock.setFixedTime("2030-01-01T00:01:00Z");
  await tab.draw("px 202 200");
  assert.equal(await inSight(tab, [202, 200]), true);
});

scenario("the feed says what was done and where, collapses reads, and frames and flashes an entry", async (tab) => {
  await tab.button("Follow agent").click();
  // A flash removes itself, so it is held still to be measured.
  await tab.page.evaluate(() => document.styleSheets[0].insertRule(".flash { animation-play-state: paused !important }"));
  await tab.draw("rect 2 1 5 2 f");
  const { scale, left, top } = await tab.view();
  assert.deepEqual(await tab.page.locator(".flash").boundingBox(), { x: left + 2 * scale, y: top + scale, width: 4 * scale, height: 2 * scale });
  await tab.draw("px 300 -200");
  for (const region of [[0, 0, 1, 1], [0, 0, 2, 2], [0, 0, 3, 3]]) await tab.ok("read_canvas", { region });
  assert.deepEqual(await entries(tab).locator(".choose span").allTextContents(), ["Looked at the canvas (+2 more)", "Painted 1 pixel", "Painted 8 pixels"]);
  assert.equal(await tab.page.getByRole("log").getAttribute("aria-live"), "polite");
  await tab.button(/1×1 at 300, -200/).click();
  await eventually(() => inSight(tab, [300, -200]), true);
});

scenario("Revert takes back one of the agent's edits and keeps later work, and undo names whose step it is", async (tab) => {
  await paint(tab, "rrrr");
  await tab.drag([[1, 0], [1, 1]]);
  await paint(tab, "...g");
  await tab.button("Undo the agent's drawing").click();
  await notice(tab, "Undid the agent's drawing");
  await tab.button("Undo your pencil stroke").waitFor();
  await tab.button("Redo the agent's drawing").click();
  await entries(tab).last().getByRole("button", { name: "Revert" }).click();
  await holds(tab, ".#.g .#..");
  assert.equal(await tab.button("Revert").count(), 1);
  await keys(tab, "Control+z");
  await holds(tab, "r#rg .#..");
});

scenario("Pause makes the agent's changes answer locked, while it can still read and the person can draw", async (tab) => {
  await paint(tab, "r");
  await tab.button("Pause agent").click();
  await tab.button("Agent: paused").waitFor();
  for (const [name, input] of [
    ["draw_pixel_art", { ops: "px 2 0" }],
    ["edit", { op: "undo" }],
    ["selection", { op: "erase", region: [0, 0, 1, 1] }],
    ["document", { op: "add-layer", name: "Top" }],
    ["document", { op: "new" }],
  ]) {
    assert.equal(await refusal(tab, name, input), "locked", name);
  }
  await tab.drag([[1, 0]]);
  await holds(tab, "r#.");
  await tab.button("Pause agent").click();
  await paint(tab, "..g");
  await tab.button("Agent: ready").waitFor();
});

scenario("a locked layer refuses the person and the agent", async (tab) => {
  await paint(tab, "r");
  await tab.button("Lock Layer 1").click();
  await tab.drag([[0, 0], [1, 0]]);
  await notice(tab, "locked");
  await keys(tab, "Control+a", "Delete", "ArrowRight");
  assert.equal(await refusal(tab, "draw_pixel_art", { ops: "px 1 0" }), "locked");
  assert.equal(await refusal(tab, "document", { op: "set-layer", locked: false }), "locked");
  await holds(tab, "r..");
  await tab.button("Unlock Layer 1").click();
  await tab.drag([[1, 0]]);
  await holds(tab, "r#.");
});

scenario("an agent leaves the person's tool, colour, layer and frame alone, and opening a document leaves a way back", async (tab) => {
  await tab.setColor("#0f0");
  await keys(tab, "l");
  await arrange(tab, "add-layer", { name: "Top" });
  await arrange(tab, "add-frame", { to: 1 });
  await paint(tab, "rr", { layer: "Top", frame: "1" });
  await tab.drag([[0, 0], [2, 0]]);
  assert.deepEqual([await activeTool(tab), await penColor(tab)], ["Line", "#00ff00"]);
  await holds(tab, "ggg", { layer: "Layer 1", frame: 2 });
  await tab.newDocument(8, 8, "Elsewhere");
  await tab.button("Back to Untitled").click();
  await eventually(() => documentName(tab), "Untitled");
  assert.equal(await refusal(tab, "draw_pixel_art", { ops: "px 0 0" }), "conflict");
  await holds(tab, "ggg", { frame: 2 });
});

scenario("without WebMCP the status says so and drawing works", { webmcp: false }, async (tab) => {
  await tab.drag([[0, 0], [2, 0]]);
  assert.deepEqual(await onScreen(tab, [[1, 0]]), ["#000000"]);
  await tab.button("Agent: no WebMCP").click();
  await tab.page.getByRole("dialog").getByText("This browser has no WebMCP").waitFor();
});
