// One sprite from a blank page to a file, without a mouse.
import assert from "node:assert/strict";
import { PNG } from "pngjs";
import { PHONE, PHONE_ON_ITS_SIDE, pixelsOf, scenario } from "./support/app.js";
import { devices, dialogShown, eventually, focused, holding, info, keys, tabTo } from "./support/editor.js";
import { downloaded } from "./support/files.js";

const times = (count, key) => Array(count).fill(key);

/** A 3×3 black box with a coloured middle, at 12,9 on a 16×16 canvas. */
function assertSprite(file, middle) {
  const png = PNG.sync.read(file.bytes);
  const expected = new Map([9, 10, 11].flatMap((y) => [12, 13, 14].map((x) => [`${x},${y}`, x === 13 && y === 10 ? middle : "#000000"])));
  assert.deepEqual([png.width, png.height, pixelsOf(png)], [16, 16, expected]);
}

scenario("a sprite is made, drawn, selected, moved and exported by keyboard alone", async (tab) => {
  await tabTo(tab, "New sprite…");
  await keys(tab, "Enter");
  await dialogShown(tab, "New document");
  await tabTo(tab, "16×16");
  await keys(tab, "Space");
  await tabTo(tab, "Create");
  await keys(tab, "Enter");
  await tab.button("Canvas 16×16").waitFor();
  await eventually(() => focused(tab), "Canvas");
  await keys(tab, "u");
  await holding(tab, "Enter", () => keys(tab, ...times(2, "ArrowRight"), ...times(2, "ArrowDown")));
  await tabTo(tab, "#000000");
  await keys(tab, "ArrowRight", "ArrowDown", "Enter");
  await tabTo(tab, "Canvas");
  await keys(tab, "g", "ArrowLeft", "ArrowUp", "Enter", "m", "ArrowLeft", "ArrowUp");
  await holding(tab, "Enter", () => keys(tab, ...times(2, "ArrowRight"), ...times(2, "ArrowDown")));
  await keys(tab, "v", ...times(4, "ArrowRight"), "ArrowDown", "Escape", "Control+e");
  await dialogShown(tab, "Export");
  await tabTo(tab, "Scale");
  await keys(tab, "1");
  assertSprite(await downloaded(tab, () => keys(tab, "Enter")), "#99e550");
});

for (const [way, device] of Object.entries({ upright: PHONE, "on its side": PHONE_ON_ITS_SIDE })) {
  scenario(`a sprite is made, drawn, selected, moved and exported by touch, on a phone held ${way}`, device, async (tab) => {
    const { stroke } = await devices(tab);
    const tap = async (...names) => {
      for (const name of names) await tab.button(name).tap();
    };
    await tap("New sprite…", "16×16", "Create");
    await eventually(async () => (await info(tab)).canvas, [0, 0, 15, 15]);
    await tap("Rectangle");
    await stroke([[2, 2], [4, 4]]);
    await tap("Colour", "#99e550", "Colour", "Fill");
    await stroke([[3, 3]]);
    await tap("Marquee");
    await stroke([[1, 1], [5, 5]]);
    await stroke([[3, 3], [8, 8], [13, 10]]);
    await tap("Deselect", "More");
    await tab.page.getByRole("menuitem", { name: "Export" }).tap();
    await tab.page.getByRole("spinbutton", { name: "Scale" }).fill("1");
    assertSprite(await downloaded(tab, () => tap("Download")), "#99e550");
  });
}
