// The agent keeps out of the person's way.
import assert from "node:assert/strict";
import { PHONE, scenario } from "./support/app.js";
import { arrange, documentName, entry, eventually, holds, info, keys, notice, paint, refusal } from "./support/editor.js";
import { pick, pngOf } from "./support/files.js";

scenario("the agent cannot open another document under a dialog, a menu or a name that is being typed", async (tab) => {
  await tab.newDocument(8, 8, "Other");
  await tab.newDocument(8, 8, "Mine");
  await tab.ok("read_canvas");
  const occupations = [
    () => tab.button("Canvas 8×8").click(),
    () => keys(tab, "Control+e"),
    () => tab.button("Tags").click(),
    () => tab.button("Versions").click(),
    () => tab.button("Library").click(),
    () => pick(tab, pngOf(["r"])).then(() => tab.button("Stamp on this layer").waitFor()),
    () => tab.button("Presets and files").click(),
    () => tab.page.getByLabel("Document name").fill("Half a na"),
    () => tab.page.getByLabel("Duration, ms").fill("2"),
    () => tab.button("Rename layer").click().then(() => tab.page.getByLabel("Layer name").fill("Sk")),
  ];
  const leavings = [["document", { op: "open", name: "Other" }], ["document", { op: "new" }], ["import_image", { as: "document", dataUrl: `data:image/png;base64,${pngOf(["r"]).toString("base64")}` }]];
  for (const occupy of occupations) {
    await occupy();
    await tab.painted();
    for (const [tool, input] of leavings) assert.equal(await refusal(tab, tool, input), "busy", `${occupy} ${input.op}`);
    await keys(tab, "Escape");
  }
  await arrange(tab, "open", { name: "Other" });
  assert.equal(await documentName(tab), "Other");
});

scenario("what a dragged selection covers comes back, whatever the agent tried meanwhile", async (tab) => {
  await tab.newDocument(4, 1);
  await paint(tab, "r.g.");
  await tab.ok("selection", { op: "set", region: [0, 0, 0, 0] });
  await keys(tab, "v");
  await tab.drag([[0, 0], [2, 0]]);
  assert.equal(await refusal(tab, "document", { op: "new" }), "busy");
  assert.equal(await refusal(tab, "selection", { op: "set", region: [3, 0, 3, 0] }), "busy");
  await entry(tab, "Could not change the selection").getByText("Escape puts it down").waitFor();
  await tab.drag([[2, 0], [3, 0]]);
  await holds(tab, "..gr");
});

scenario("a frame with locked art is refused to the agent, and the person is asked", async (tab) => {
  await tab.newDocument(2, 1);
  await paint(tab, "r");
  await arrange(tab, "add-frame");
  await tab.button("Lock Layer 1").click();
  for (const input of [{ op: "remove-frame", frame: "1" }, { op: "set-layer", visible: false }]) assert.equal(await refusal(tab, "document", input), "locked");
  for (const [answer, frames] of [["Cancel", 2], ["Go ahead", 1]]) {
    await tab.button("Delete frame").click();
    await tab.page.getByRole("dialog").getByText('art on the locked layer "Layer 1"').waitFor();
    await tab.button(answer).click();
    assert.equal((await info(tab)).frames, frames);
  }
});

scenario("Pause holds across a reload and in other tabs until it is resumed, and shows on a phone", PHONE, async (first, { open }) => {
  const earlier = await open();
  const drawing = (tab) => refusal(tab, "draw_pixel_art", { ops: "px 0 0" });
  await first.button("Activity").tap();
  await first.button("Pause agent").tap();
  await first.reload();
  for (const tab of [first, earlier, await open()]) {
    await tab.button("Agent: paused").getByText("paused").waitFor();
    assert.equal(await drawing(tab), "locked");
  }
  await earlier.button("Activity").tap();
  await earlier.button("Pause agent").tap();
  await eventually(() => drawing(first), undefined);
});

for (const [control, cause] of [["Follow agent", /Follow off/], ["Pause agent", /paused/]]) {
  scenario(`after ${control} is switched, view and play warn and move nothing, and the feed offers them`, { reducedMotion: "reduce" }, async (tab) => {
    await arrange(tab, "add-frame");
    await tab.button(control).click();
    const view = await tab.view();
    assert.match((await tab.ok("view", { region: [300, 300, 310, 310] })).warnings[0], cause);
    assert.match((await arrange(tab, "play")).warnings[0], cause);
    assert.deepEqual([await tab.view(), await tab.button("Stop").count()], [view, 0]);
    await tab.page.locator(".entry .choose").nth(1).click();
    assert.notDeepEqual(await tab.view(), view);
    await tab.page.locator(".entry .choose").first().click();
    await tab.button("Stop").waitFor();
  });
}

scenario("the view stays just after a stroke, and a frame that the agent changes is marked until it is seen", { reducedMotion: "reduce" }, async (tab) => {
  await arrange(tab, "add-frame");
  // The clock stands still, so that "just after" does not depend on the machine.
  await tab.page.clock.setFixedTime(Date.now());
  await tab.drag([[0, 0], [1, 0]]);
  const view = await tab.view();
  await tab.draw("px 400 400");
  assert.deepEqual(await tab.view(), view);
  await tab.draw("px 0 0", { frame: "2" });
  await eventually(() => tab.page.locator(".frame .marked").allTextContents(), ["2"]);
  await tab.button("Frame 2").click();
  await tab.button("Frame 1").click();
  assert.equal(await tab.page.locator(".frame .marked").count(), 0);
});

scenario("a stroke outside the agent's selection says why it drew nothing", async (tab) => {
  await tab.ok("selection", { op: "set", region: [0, 0, 1, 1] });
  await tab.drag([[4, 4], [6, 4]]);
  await notice(tab, "outside the selection");
});

scenario("the feed speaks to the person, keeps different refusals apart, and shows what was taken back", async (tab) => {
  await paint(tab, "r");
  for (const input of [{ ops: "dot" }, { ops: "dash" }, { ops: "px 0 0", layer: "Gone" }]) await tab.call("draw_pixel_art", input);
  // An entry has no inner text until a frame has shown it.
  await eventually(() => tab.page.locator(".entry.refusal").allInnerTexts(), [
    "Could not draw\nWhat it asked for is not there.",
    "Could not draw (+1 more)\nIt made a mistake in its request.",
  ]);
  await tab.button("Revert").press("Enter");
  await entry(tab, "Painted 1 pixel").and(tab.page.locator(".taken-back")).waitFor();
  assert.equal(await tab.page.evaluate(() => document.activeElement.textContent), "Bring back");
  await keys(tab, "Control+z");
  await tab.button("Revert").waitFor();
});

scenario("an agent that has read the document that the person opened may draw on it", async (tab) => {
  await tab.newDocument(2, 1, "First");
  await tab.newDocument(2, 1, "Second");
  await tab.button("Library").click();
  await tab.button("Open First").click();
  await eventually(() => documentName(tab), "First");
  await tab.ok("read_canvas");
  await tab.draw("px 0 0");
});

scenario("each of an agent's downloads has a link, and the result does not claim that it has arrived", async (tab) => {
  await paint(tab, "r");
  for (const name of ["one", "two"]) assert.match(JSON.stringify(await tab.ok("export_pixel_art", { name })), /link/);
  assert.deepEqual(await tab.page.locator(".entry .file span").allTextContents(), ["two.png", "one.png"]);
});
