import assert from "node:assert/strict";
import { scenario } from "./support/app.js";
import { activeTool, eventually, holding, holds, info, keys, onScreen, oneStep, paint, penColor, release, swatch, undoSteps } from "./support/editor.js";

const RIGHT = { button: "right" };

scenario("a first visit opens on (0,0) with a black pencil and a hint that goes at the first stroke", async (tab) => {
  const [{ scale, left, top }, stage] = [await tab.view(), await tab.page.getByLabel("Canvas", { exact: true }).boundingBox()];
  assert.deepEqual([scale, left, top], [16, stage.x + stage.width / 2, stage.y + stage.height / 2]);
  await tab.button("Open a sample").waitFor();
  await tab.drag([[0, 0], [2, 0]]);
  await holds(tab, "###. ....");
  assert.equal(await tab.page.locator(".hint").count(), 0);
});

scenario("the pencil and eraser leave no gaps, at any size, square, round or pixel-perfect", async (tab) => {
  await tab.newDocument(12, 12);
  await oneStep(tab, () => tab.drag([[0, 0], [4, 0], [2, 2]]), "##### ...#. ..#..");
  const stairs = () => tab.drag([[0, 0], [1, 0], [1, 1], [2, 1], [2, 2]]);
  await oneStep(tab, stairs, "##. .## ..#");
  await tab.button("Pixel-perfect").click();
  await oneStep(tab, stairs, "#.. .#. ..#");
  await keys(tab, "]", "]");
  await oneStep(tab, () => tab.drag([[1, 1], [2, 1]]), "####. ####. ####. .....");
  await tab.button("Round").click();
  await tab.page.getByLabel("Size").fill("5");
  await oneStep(tab, () => tab.drag([[2, 2]]), ".###.. #####. #####. #####. .###.. ......");
  await paint(tab, "rrrrr rrrrr rrrrr");
  await keys(tab, "e", "[", "[", "[", "[", "[");
  await oneStep(tab, () => tab.drag([[1, 1], [3, 1]]), "rrrrr r...r rrrrr");
});

scenario("a line, a rectangle and an ellipse are outlined or filled, and Shift constrains them", async (tab) => {
  await tab.newDocument(12, 12);
  const shifted = (points) => () => holding(tab, "Shift", () => tab.drag(points));
  await keys(tab, "l");
  await oneStep(tab, () => tab.drag([[0, 0], [0, 4], [5, 2]]), "##.... ..##.. ....## ......");
  await oneStep(tab, shifted([[0, 0], [5, 1]]), "###### ......");
  await oneStep(tab, shifted([[0, 0], [4, 3]]), "#.... .#... ..#.. ...#. ....#");
  await keys(tab, "u");
  await oneStep(tab, () => tab.drag([[3, 2], [6, 6], [0, 0]]), "####. #..#. ####. .....");
  await oneStep(tab, shifted([[0, 0], [2, 1]]), "###. #.#. ###. ....");
  await keys(tab, "Shift+U");
  await oneStep(tab, () => tab.drag([[0, 0], [4, 4]]), ".###. #...# #...# #...# .###.");
  await tab.button("Filled").click();
  await oneStep(tab, shifted([[0, 0], [4, 1]]), ".###. ##### ##### ##### .###.");
  await keys(tab, "u");
  await oneStep(tab, () => tab.drag([[0, 0], [2, 2]]), "###. ###. ###. ....");
});

scenario("a gesture shows before it is released, and Escape leaves no pixel and no step", async (tab) => {
  await tab.newDocument(12, 12);
  const blank = await onScreen(tab, [[3, 1]]);
  for (const tool of ["b", "l", "u", "Shift+U", "g"]) {
    await keys(tab, tool);
    await tab.press([[1, 1], [5, 1]]);
    assert.deepEqual(await onScreen(tab, [[3, 1]]), ["#000000"], tool);
    await keys(tab, "Escape");
    await release(tab, [[6, 3]]);
    assert.deepEqual([(await tab.pixels()).size, await undoSteps(tab)], [0, 0], tool);
  }
  assert.deepEqual(await onScreen(tab, [[3, 1]]), blank);
});

scenario("fill takes the touching pixels, or every pixel of that colour", async (tab) => {
  await tab.newDocument(5, 3);
  await paint(tab, "rr.rr r.r.. ..r.r");
  await keys(tab, "g");
  await oneStep(tab, () => tab.drag([[0, 0]]), "##.rr #.r.. ..r.r");
  await tab.button("Contiguous").click();
  await oneStep(tab, () => tab.drag([[0, 0]]), "##.## #.#.. ..#.#");
});

scenario("the inks dither, scatter colours and keep to painted pixels", async (tab) => {
  await tab.newDocument(12, 12);
  const ink = (label) => tab.page.getByLabel("Ink", { exact: true }).selectOption({ label });
  const stroke = () => tab.drag([[0, 0], [5, 0], [5, 1], [0, 1]]);
  await ink("Dither");
  await oneStep(tab, stroke, "#.#.#. .#.#.#");
  await paint(tab, ".rr... ...r..");
  await ink("Alpha lock");
  await oneStep(tab, stroke, ".##... ...#..");
  await ink("Random");
  await stroke();
  const pixels = await tab.pixels();
  assert.equal(pixels.size, 12);
  assert.ok(new Set(pixels.values()).size > 1);
});

scenario("the right button paints the second colour, X swaps, and the picker or Alt takes a colour", async (tab) => {
  await tab.newDocument(12, 12);
  await paint(tab, "rgbb");
  await oneStep(tab, () => tab.drag([[1, 0], [2, 0]], RIGHT), "r..b");
  await holding(tab, "Alt", () => tab.drag([[0, 0]]));
  assert.deepEqual([await penColor(tab), await activeTool(tab), await undoSteps(tab)], ["#ff0000", "Pencil", 1]);
  await keys(tab, "i");
  await tab.drag([[1, 0]], RIGHT);
  await keys(tab, "p");
  await tab.drag([[0, 1]]);
  await tab.drag([[1, 1]], RIGHT);
  await keys(tab, "x");
  await tab.drag([[2, 1]]);
  await tab.drag([[3, 1]], RIGHT);
  await holds(tab, "rgbb rggr");
});

scenario("Shift-click draws a line from the last point drawn, also after picking a colour", async (tab) => {
  await tab.newDocument(12, 12);
  await tab.drag([[0, 0]]);
  await holding(tab, "Shift", () => tab.drag([[3, 0]]));
  await holds(tab, "#### ....");
  await paint(tab, ". . r");
  await holding(tab, "Alt", () => tab.drag([[0, 2]]));
  await holding(tab, "Shift", () => tab.drag([[3, 2]]));
  await holds(tab, "###r ...r r..r");
});

scenario("mirror drawing reflects either way or both, about an axis that can be dragged or keyed", async (tab) => {
  await tab.newDocument(6, 4);
  const stroke = () => tab.drag([[0, 0], [1, 1]]);
  await tab.button("Mirror top-bottom").click();
  await oneStep(tab, stroke, "#..... .#.... .#.... #.....");
  await tab.button("Mirror left-right").click();
  await oneStep(tab, stroke, "#....# .#..#. .#..#. #....#");
  await tab.button("Mirror top-bottom").click();
  const handle = tab.page.getByRole("slider", { name: "Left-right mirror axis" });
  await handle.hover();
  await tab.page.mouse.down();
  await release(tab, [[2, 0]]);
  await oneStep(tab, stroke, "#...#. .#.#.. ...... ......");
  await handle.press("ArrowLeft");
  await oneStep(tab, stroke, "#..#.. .##... ...... ......");
});

scenario("tiled mode repeats the canvas around itself and wraps strokes and fills", async (tab) => {
  await tab.newDocument(4, 3);
  await tab.button("Tiled mode").click();
  await keys(tab, "-", "-");
  await tab.drag([[3, 1], [5, 1]]);
  await holds(tab, ".... ##.# ....");
  const [repeated] = await onScreen(tab, [[-1, -2]]);
  assert.ok(repeated < "#800000", repeated);
  await tab.setColor("#f00");
  await keys(tab, "g");
  await oneStep(tab, () => tab.drag([[-2, 0]]), "rrrr ##r# rrrr");
});

scenario("the same drawing by pointer and by draw_pixel_art gives the same document", async (tab) => {
  await tab.newDocument(24, 24, "By pointer");
  await tab.button("Mirror left-right").click();
  for (const [tool, points] of [["b", [[1, 1], [9, 4], [3, 7]]], ["l", [[0, 22], [10, 19]]], ["u", [[1, 9], [5, 16]]], ["Shift+U", [[7, 7], [11, 17]]]]) {
    await keys(tab, tool);
    await tab.drag(points);
  }
  await tab.setColor("#3a7bd580");
  await keys(tab, "g");
  await tab.drag([[3, 12]]);
  const byPointer = await tab.pixels();
  await tab.newDocument(24, 24, "By agent");
  await tab.draw("path 1 1 9 4 3 7; line 0 22 10 19; rect 1 9 5 16; ellipse 7 7 11 17; c #3a7bd580; bucket 3 12", { mirror: "left-right" });
  assert.equal(byPointer.get("20,12"), "#3a7bd580");
  assert.deepEqual(await tab.pixels(), byPointer);
});

scenario("the colour picker sets hue, shade and alpha, and the hex field refuses what is no colour", async (tab) => {
  await tab.page.getByLabel("Hue").fill("120");
  const square = await tab.page.getByLabel("Saturation and brightness").boundingBox();
  await tab.page.mouse.move(square.x + 20, square.y + 20);
  await tab.page.mouse.down();
  await tab.page.mouse.move(square.x + square.width + 5, square.y - 5);
  await tab.page.mouse.up();
  assert.equal(await penColor(tab), "#00ff00");
  await tab.page.getByLabel("Alpha", { exact: true }).fill("128");
  await tab.setColor("teal-ish");
  await tab.page.getByText("is not a colour").waitFor();
  await tab.drag([[0, 0]]);
  // Typed, and never confirmed with Enter.
  await tab.page.getByLabel("Hex colour").fill("ABC");
  await tab.drag([[1, 0]]);
  assert.deepEqual([...(await tab.pixels()).values()], ["#00ff0080", "#aabbcc"]);
  await tab.page.getByRole("group", { name: "Recent colours" }).getByLabel("#00ff0080").click();
  assert.equal(await penColor(tab), "#00ff0080");
});

scenario("the palette takes a preset, gains, loses and reorders colours, and is saved with the document", async (tab) => {
  await tab.choose("Presets and files", "Game Boy");
  await tab.setColor("#f00");
  await tab.button("Add this colour to the palette").click();
  await swatch(tab, "#306230").click();
  await tab.button("Remove this colour from the palette").click();
  await swatch(tab, "#ff0000").dragTo(swatch(tab, "#0f380f"));
  await swatch(tab, "#ff0000").click(RIGHT);
  await tab.drag([[0, 0]], RIGHT);
  await tab.saved();
  await tab.reload();
  await eventually(async () => (await info(tab)).palette, ["#ff0000", "#0f380f", "#8bac0f", "#9bbc0f"]);
  await holds(tab, "r.");
});
