import assert from "node:assert/strict";
import { PNG } from "pngjs";
import { bytesOf, range, scenario } from "./support/app.js";
import { arrange, eventually, holds, info, keys, layerNames, onScreen, paint, undoSteps } from "./support/editor.js";

const previewed = async (tab) => Number(await tab.page.locator(".preview").getAttribute("data-frame"));

/** The top-left pixel of each frame. */
async function corners(tab) {
  let seen = "";
  for (const frame of range(1, (await info(tab)).frames)) seen += await tab.grid([0, 0, 0, 0], { frame });
  return seen;
}

/** Starts the preview with the clock stopped, so that only `runFor` moves it. */
async function playOnStoppedClock(tab) {
  await tab.page.clock.pauseAt("2030-01-02T00:00:00Z");
  await tab.button("Play").click();
  await tab.button("Stop").waitFor();
}
const CLOCK = { prepare: (context) => context.clock.install({ time: "2030-01-01T00:00:00Z" }) };

scenario("layers are added, renamed, hidden, dragged, duplicated, merged and deleted, and all of it undone", async (tab) => {
  await tab.newDocument(8, 8);
  await paint(tab, "rr.");
  await tab.button("Add layer").click();
  await tab.drag([[1, 0], [2, 0]]);
  await tab.button("Layer 2").dblclick();
  await tab.page.getByLabel("Layer name").fill("Ink");
  await keys(tab, "Enter");
  await tab.button("Hide Ink").click();
  await holds(tab, "rr.");
  await tab.button("Show Ink").click();
  await holds(tab, "r##");
  await tab.button("Ink").dragTo(tab.button("Layer 1"));
  assert.deepEqual(await layerNames(tab), ["Ink", "Layer 1"]);
  await holds(tab, "rr#");
  await tab.button("Duplicate layer").click();
  await tab.button("Move layer up").click();
  await tab.button("Merge down").click();
  await holds(tab, "r##", { layer: "Layer 1" });
  await tab.button("Delete layer").click();
  assert.deepEqual([await layerNames(tab), await undoSteps(tab)], [["Ink"], 11]);
  await keys(tab, ...Array(10).fill("Control+z"));
  assert.deepEqual(await layerNames(tab), ["Layer 1"]);
  await holds(tab, "rr.");
});

scenario("blend mode and opacity change the picture, a slider drag is one step, and a drag back to its start leaves nothing behind", async (tab) => {
  await tab.newDocument(8, 8);
  await paint(tab, "r");
  await tab.button("Add layer").click();
  await paint(tab, "b");
  await tab.page.getByLabel("Blend").selectOption({ label: "screen" });
  assert.deepEqual(await onScreen(tab, [[0, 0]]), ["#ff00ff"]);
  const { x, y, width, height } = await tab.page.getByLabel("Opacity").boundingBox();
  const slide = async (shares) => {
    await tab.page.mouse.move(x + width - 6, y + height / 2);
    await tab.page.mouse.down();
    for (const share of shares) await tab.page.mouse.move(x + width * share, y + height / 2);
    await tab.page.mouse.up();
  };
  await slide([0.7, 0.3, -0.1]);
  assert.deepEqual([await onScreen(tab, [[0, 0]]), await undoSteps(tab)], [["#ff0000"], 5]);
  await keys(tab, "Control+z");
  await slide([0.5, 1.05]);
  await arrange(tab, "set-layer", { opacity: 0 });
  await tab.page.locator(".flash").waitFor({ state: "detached" });
  assert.deepEqual(await onScreen(tab, [[0, 0]]), ["#ff0000"]);
});

scenario("frames are added, duplicated, dragged, timed and deleted, and all of it undone", async (tab) => {
  await tab.newDocument(8, 8);
  await paint(tab, "r");
  await tab.button("Add frame").click();
  await paint(tab, "g");
  await tab.button("Duplicate frame").click();
  assert.equal(await corners(tab), "rgg");
  await tab.drag([[0, 0]]);
  await tab.page.getByLabel("Duration, ms").fill("250");
  await keys(tab, "Enter");
  await tab.button("Frame 3").dragTo(tab.button("Frame 1"));
  assert.deepEqual([await corners(tab), (await info(tab)).durations], ["#rg", [250, 100, 100]]);
  await tab.button("Move frame later").click();
  await tab.button("Apply to all").click();
  await keys(tab, ",");
  await tab.button("Delete frame").click();
  assert.deepEqual([await corners(tab), (await info(tab)).durations], ["#g", 250]);
  await keys(tab, ...Array(9).fill("Control+z"));
  assert.deepEqual([await corners(tab), (await info(tab)).durations], ["r", 100]);
});

scenario("a duration that is typed and then clicked away from goes to the frame that it was typed for", async (tab) => {
  await arrange(tab, "add-frame");
  await tab.page.getByLabel("Duration, ms").fill("250");
  await tab.button("Frame 2").click();
  assert.deepEqual((await info(tab)).durations, [250, 100]);
});

scenario("onion skin ghosts the neighbouring frames on screen only, and thumbnails show the art", async (tab) => {
  await tab.newDocument(8, 8);
  await arrange(tab, "add-frame", { count: 3 });
  for (const frame of range(1, 4)) await tab.draw(`px ${frame} 1`, { frame: `${frame}` });
  await tab.button("Frame 2").click();
  const points = range(1, 4).map((x) => [x, 1]);
  const plain = await onScreen(tab, points);
  await tab.button("Onion skin").click();
  assert.deepEqual((await onScreen(tab, points)).map((color, index) => color !== plain[index]), [true, false, true, false]);
  await holds(tab, "..... ..#..");
  const isPainted = async (holder) => {
    const { data } = PNG.sync.read(bytesOf(await holder.locator("canvas").evaluate((canvas) => canvas.toDataURL())));
    return data.some(Boolean);
  };
  for (const holder of [tab.button("Frame 4"), tab.button("Layer 1"), tab.page.locator(".preview")]) await eventually(() => isPainted(holder), true);
});

scenario("a tag names a run of frames, the preview loops it, and it can be removed", CLOCK, async (tab) => {
  await arrange(tab, "add-frame", { count: 3 });
  await tab.button("Frame 2").click();
  await tab.button("Tags").click();
  await tab.page.getByLabel("Tag name").fill("Blink");
  await tab.page.getByLabel("To", { exact: true }).fill("3");
  await tab.button("Set tag").click();
  await tab.button("Close").click();
  await paint(tab, "r", { frame: "Blink" });
  assert.equal(await corners(tab), ".rr.");
  await playOnStoppedClock(tab);
  for (const frame of [2, 3, 2, 3]) {
    assert.equal(await previewed(tab), frame);
    await tab.page.clock.runFor(100);
  }
  await tab.button("Tags").click();
  await tab.button("Remove Blink").click();
  await eventually(() => tab.page.locator(".tag").count(), 0);
});

scenario("an agent makes a ten-frame walk cycle on two layers, sending the body once, and the preview plays it at its durations", CLOCK, async (tab) => {
  await tab.newDocument(8, 8);
  await paint(tab, ".rr. .rr.");
  await arrange(tab, "add-layer", { name: "Legs" });
  await arrange(tab, "add-frame", { frame: "1", copy: true, count: 9 });
  await tab.draw("px 1 2 2 2 0 3 3 3", { layer: "Legs", frame: "1,3,5,7,9" });
  await tab.draw("rect 1 2 2 3 f", { layer: "Legs", frame: "2,4,6,8,10" });
  await arrange(tab, "set-frame", { frame: "2,4,6,8,10", duration: 240 });
  for (const frame of range(1, 10)) await holds(tab, `.rr. .rr. .##. ${frame % 2 ? "#..#" : ".##."}`, { frame });
  await playOnStoppedClock(tab);
  for (const frame of [...range(1, 10), 1]) {
    assert.equal(await previewed(tab), frame);
    await tab.page.clock.runFor((frame % 2 ? 100 : 240) - 1);
    assert.equal(await previewed(tab), frame);
    await tab.page.clock.runFor(1);
  }
});

scenario("a face fixed in frame 1 reaches every other frame with one since read and one draw", async (tab) => {
  await tab.newDocument(8, 8);
  await paint(tab, "rrrr rbbr");
  await arrange(tab, "add-frame", { frame: "1", copy: true, count: 3 });
  const { revision } = await tab.draw("c #0f0; px 1 0", { frame: "3" });
  await tab.drag([[1, 1]]);
  await tab.drag([[3, 0]], { button: "right" });
  await tab.ok("draw_pixel_art", { ...(await tab.ok("read_canvas", { since: revision })), frame: "2-4" });
  for (const frame of range(1, 4)) await holds(tab, frame === 3 ? "rgr. r#br" : "rrr. r#br", { frame });
});

scenario("a palette swap over all layers and frames is one call and one undo step", async (tab) => {
  await tab.newDocument(8, 8);
  await paint(tab, "rg#");
  await arrange(tab, "add-layer", { name: "Top" });
  await paint(tab, "... gr.", { layer: "Top" });
  await arrange(tab, "add-frame", { frame: "1", copy: true, count: 2 });
  await tab.draw("recolor #f00 #0f0 #0f0 #f00", { layer: "*", frame: "all" });
  for (const frame of range(1, 3)) await holds(tab, "gr# rg.", { frame });
  await keys(tab, "Control+z");
  for (const frame of range(1, 3)) await holds(tab, "rg# gr.", { frame });
});

scenario("markup in the names of documents, layers and tags stays text", async (tab) => {
  const name = '<b id="x">"a"&amp;</b>';
  await tab.newDocument(8, 8, name);
  await arrange(tab, "add-layer", { name });
  await arrange(tab, "tag", { name, frame: "1" });
  await tab.button(`Hide ${name}`).waitFor();
  assert.equal(await tab.page.locator(".tag").textContent(), name);
  for (const [opener, control] of [["Library", `Open ${name}`], ["Tags", `Remove ${name}`]]) {
    await tab.button(opener).click();
    await tab.button(control).waitFor();
    assert.equal(await tab.page.locator("b").count(), 0);
    await keys(tab, "Escape");
  }
});
