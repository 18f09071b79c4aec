import assert from "node:assert/strict";
import { PHONE, range, scenario } from "./support/app.js";
import { activeTool, devices, eventually, holding, holds, info, keys, paint, penColor, undoSteps } from "./support/editor.js";

const CONTROL = 2;
const SHIFT = 8;

scenario("one finger draws, and two pan and zoom and leave no mark", PHONE, async (tab) => {
  await tab.newDocument(16, 16);
  const { stroke, touch } = await devices(tab);
  await stroke([[0, 0], [3, 0]]);
  await eventually(() => undoSteps(tab), 1);
  await holds(tab, "####. .....");
  const before = await tab.view();
  const fingers = (spread, y) => [{ x: 195 - spread, y }, { x: 195 + spread, y }];
  await Promise.all([1, 2].map((count) => touch("touchStart", fingers(40, 400).slice(0, count))));
  await touch("touchMove", fingers(40, 450));
  await eventually(async () => Math.abs((await tab.view()).top - before.top - 50) <= 1, true);
  await touch("touchMove", fingers(80, 450));
  await eventually(async () => (await tab.view()).scale, before.scale * 2);
  await touch("touchEnd", fingers(80, 450).slice(0, 1));
  await touch("touchEnd");
  assert.deepEqual([(await tab.pixels()).size, await undoSteps(tab)], [4, 1]);
});

scenario("a pinch with the picker in hand leaves the colour alone", PHONE, async (tab) => {
  await tab.newDocument(16, 16);
  await tab.button("Picker").tap();
  const { touch } = await devices(tab);
  const fingers = await tab.locate([[4, 8], [12, 8]]);
  await touch("touchStart", fingers.slice(0, 1));
  await touch("touchStart", fingers);
  await touch("touchEnd");
  assert.equal(await penColor(tab), "#000000");
});

scenario("a pen tap that does not move is one pixel, and the palm under the pen leaves none", { hasTouch: true }, async (tab) => {
  await tab.newDocument(12, 12);
  const { pen, touch } = await devices(tab);
  const [tap, start, end, palm] = await tab.locate([[1, 0], [0, 2], [3, 2], [4, 3]]);
  await pen("mousePressed", tap);
  await pen("mouseReleased", tap);
  await holds(tab, ".#. ...");
  await touch("touchStart", [palm]);
  await pen("mousePressed", start);
  await pen("mouseMoved", end);
  await pen("mouseReleased", end);
  await touch("touchEnd");
  await holds(tab, ".#... ..... ####. .....");
  assert.equal(await undoSteps(tab), 2);
});

scenario("a stroke survives leaving the window and coming back", async (tab) => {
  await tab.newDocument(4, 3);
  const [first, last] = await tab.locate([[1, 0], [1, 2]]);
  await tab.press([[1, 0]]);
  for (const { x, y } of [{ ...first, x: -40 }, { ...last, x: -40 }, last]) await tab.page.mouse.move(x, y);
  await tab.page.mouse.up();
  await holds(tab, "##.. .... ##..");
  assert.equal(await undoSteps(tab), 1);
});

scenario("Space, the middle button and the hand pan, and the wheel and keys zoom, leaving no mark", async (tab) => {
  await tab.newDocument(32, 32);
  const fitted = await tab.view();
  await holding(tab, "Space", () => tab.drag([[4, 4], [6, 4]]));
  await tab.drag([[4, 4], [4, 5]], { button: "middle" });
  await tab.button("Pan").click();
  await tab.drag([[4, 4], [5, 5]]);
  assert.deepEqual(await tab.view(), { scale: fitted.scale, left: fitted.left + 3 * fitted.scale, top: fitted.top + 2 * fitted.scale });
  await keys(tab, "+");
  assert.equal((await tab.view()).scale, 16);
  const [aim] = await tab.locate([[5, 7]]);
  await tab.page.mouse.move(aim.x, aim.y);
  await tab.page.mouse.wheel(0, -100);
  await eventually(async () => (await tab.view()).scale, 20);
  const [after] = await tab.locate([[5, 7]]);
  assert.ok(Math.hypot(after.x - aim.x, after.y - aim.y) < 2, "the pixel under the pointer stays there");
  await keys(tab, "+", "+", "-");
  assert.equal((await tab.view()).scale, 24);
  await keys(tab, "0");
  assert.deepEqual([await tab.view(), await undoSteps(tab)], [fitted, 0]);
});

for (const deviceScaleFactor of [1.25, 1.5]) {
  scenario(`pixels are square and equal at a device pixel ratio of ${deviceScaleFactor}`, { deviceScaleFactor, viewport: { width: 1101, height: 703 } }, async (tab) => {
    await tab.newDocument(24, 24);
    await tab.button("Grid").click();
    await tab.draw("fill 0 0 23 23 checker #f00 #00f");
    await tab.page.locator(".flash").waitFor({ state: "detached" });
    for (const zoomOuts of [0, 6]) {
      await keys(tab, ...Array(zoomOuts).fill("-"));
      const side = Math.round((await tab.view()).scale * deviceScaleFactor);
      const [middle] = await tab.locate([[12, 12]]);
      const { width, height, data } = await tab.screenshot();
      const [column, row] = [middle.x, middle.y].map((along) => Math.floor(along * deviceScaleFactor));
      const keyAt = (x, y) => ({ ff0000: "r", "0000ff": "b" })[data.toString("hex", (y * width + x) * 4, (y * width + x) * 4 + 3)] ?? " ";
      for (const line of [range(0, width - 1).map((x) => keyAt(x, row)), range(0, height - 1).map((y) => keyAt(column, y))]) {
        assert.deepEqual(line.join("").match(/r{2,}|b{2,}/g).map((run) => run.length), Array(24).fill(side));
      }
    }
    await tab.drag([[23, 23]]);
    assert.deepEqual(await tab.grid([22, 22, 23, 23]), ["rb", "b#"]);
  });
}

scenario("a Russian layout has the same shortcuts", async (tab) => {
  const { key } = await devices(tab);
  for (const [letter, code, tool, modifiers] of [["у", "KeyE", "Eraser"], ["п", "KeyG", "Fill"], ["Г", "KeyU", "Ellipse", SHIFT], ["ь", "KeyM", "Marquee"], ["и", "KeyB", "Pencil"]]) {
    await key(letter, code, modifiers);
    assert.equal(await activeTool(tab), tool);
  }
  await key("ъ", "BracketRight");
  await tab.drag([[4, 4]]);
  await key("я", "KeyZ", CONTROL);
  assert.equal((await tab.pixels()).size, 0);
  await key("Я", "KeyZ", CONTROL | SHIFT);
  assert.equal((await tab.pixels()).size, 4);
  await key("?", "Digit7", SHIFT);
  await tab.page.getByRole("dialog", { name: "Keys" }).waitFor();
});

scenario("shortcuts never fire in a text field", async (tab) => {
  await tab.newDocument(12, 12);
  await paint(tab, "rg");
  await keys(tab, "Control+a");
  const view = await tab.view();
  // Undo comes before any typing, since the browser's own undo would move the focus to the field last typed in.
  await tab.page.getByLabel("Hex colour").press("Control+z");
  for (const label of ["Hex colour", "Size", "Duration, ms", "Document name"]) {
    await tab.page.getByLabel(label).click();
    await keys(tab, "Control+a", "Delete", "ArrowRight");
    await tab.page.keyboard.type("mug x-?");
  }
  await keys(tab, "Enter");
  await eventually(async () => (await info(tab)).name, "mug x-?");
  await holds(tab, "rg.");
  assert.deepEqual([await activeTool(tab), await penColor(tab), await tab.view()], ["Pencil", "#000000", view]);
});

scenario("Ctrl+Z takes back a blend mode that was just chosen from its list", async (tab) => {
  await tab.page.getByLabel("Blend").press("ArrowDown");
  await eventually(async () => (await info(tab)).layers[0].blend, "multiply");
  await keys(tab, "Control+z");
  assert.deepEqual((await info(tab)).layers, [{ name: "Layer 1" }]);
});

scenario("Space pans after a slider was dragged with the mouse", async (tab) => {
  const { left } = await tab.view();
  await tab.page.getByLabel("Hue").click();
  await holding(tab, "Space", () => tab.drag([[0, 0], [2, 0]]));
  assert.deepEqual([(await tab.view()).left, await undoSteps(tab)], [left + 32, 0]);
});
