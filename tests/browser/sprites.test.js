// Whole sprites in the page: made by pointer and keys, opened from games, and handled by an agent.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { bytesOf, dataUrlOf, range, scenario, sharedFiles } from "./support/app.js";
import { arrange, eventually, holding, holds, info, keys, onScreen, paint, swatch, undoSteps } from "./support/editor.js";
import { fillDialog } from "./support/files.js";

async function newSprite(tab, Width, Height) {
  await tab.button("New sprite…").click();
  await fillDialog(tab, { Width, Height });
  await tab.button("Create").click();
  await tab.button(`Canvas ${Width}×${Height}`).waitFor();
}

/** Filled rectangles in one colour of the palette. */
async function boxes(tab, color, ...regions) {
  await swatch(tab, color).click();
  await keys(tab, "u");
  if ((await tab.button("Filled").getAttribute("aria-pressed")) === "false") await tab.button("Filled").click();
  for (const [left, top, right, bottom] of regions) await tab.drag([[left, top], [right, bottom]]);
}

async function renameLayer(tab, name) {
  await tab.button("Rename layer").click();
  await tab.page.getByLabel("Layer name").fill(name);
  await keys(tab, "Enter");
}

const savedFile = async (tab) => bytesOf((await tab.ok("export_pixel_art", { format: "aseprite", deliver: "data" })).dataUrl);

async function assertSurvivesReload(tab) {
  const before = await savedFile(tab);
  await tab.reload();
  assert.deepEqual(await savedFile(tab), before);
}

/** `SHOTS=folder` keeps a picture of each thing that is made here. */
const keepPicture = (tab, name) => process.env.SHOTS && tab.page.screenshot({ path: `${process.env.SHOTS}/${name}.png` });

scenario("a 16-colour indexed character with a group, linked cels and a ping-pong walk is made by hand", async (tab) => {
  await newSprite(tab, 16, 16);
  await tab.choose("Presets and files", "PICO-8");
  await tab.choose("Presets and files", "Indexed colour");
  await renameLayer(tab, "Legs");
  await tab.button("Add layer").click();
  await renameLayer(tab, "Body");
  await boxes(tab, "#ff004d", [5, 7, 10, 11]);
  await boxes(tab, "#ffccaa", [5, 3, 10, 6], [4, 8, 4, 10], [11, 8, 11, 10]);
  await boxes(tab, "#ab5236", [5, 1, 10, 2], [4, 2, 5, 4]);
  await boxes(tab, "#000000", [7, 4, 7, 5], [9, 4, 9, 5]);
  await tab.button("Legs").click({ modifiers: ["Shift"] });
  await keys(tab, "Control+g");
  for (const [index, [back, front]] of [[4, 10], [5, 9], [7, 8]].entries()) {
    if (index > 0) await tab.button("Add frame").click();
    await tab.button("Legs").click();
    await boxes(tab, "#1d2b53", [back, 12, back + 1, 15]);
    await boxes(tab, "#29adff", [front, 12, front + 1, 15]);
  }
  await tab.button("Body").click();
  await keys(tab, "<", "<", "Shift+K");
  await tab.button("Tags").click();
  await tab.page.getByLabel("Tag name").fill("walk");
  await keys(tab, "Enter");
  await tab.page.getByLabel("Direction").selectOption({ label: "Ping-pong" });
  await tab.button("Close").click();

  // A belt drawn in one frame is in all, and the shirt follows its swatch.
  await tab.button("Frame 2").click();
  await boxes(tab, "#000000", [5, 11, 10, 11]);
  await swatch(tab, "#ff004d").click();
  await tab.button("Edit this swatch").click();
  await tab.setColor("#00ff00");
  assert.deepEqual(await onScreen(tab, [[7, 9]]), ["#00ff00"]);
  for (const frame of range(1, 3)) assert.deepEqual(await tab.grid([5, 10, 6, 11], { frame }), ["gg", "##"]);
  const { mode, palette, layers, tags } = await info(tab);
  assert.deepEqual([mode, palette.length, tags], ["indexed", 17, [{ name: "walk", frame: "1-3", direction: "pingpong" }]]);
  assert.deepEqual(layers, [{ name: "Group", kind: "group" }, { name: "Legs", parent: "Group" }, { name: "Body", parent: "Group", linked: ["1-3"] }]);
  await keepPicture(tab, "character");
  await assertSurvivesReload(tab);
});

scenario("a tileset and a 20×12 map are made by hand, and painting on a tile changes it everywhere", async (tab) => {
  await newSprite(tab, 160, 96);
  await tab.choose("Presets and files", "PICO-8");
  await tab.choose("More for layers", "Add a tilemap…");
  await fillDialog(tab, { "Tile width": 8, "Tile height": 8 });
  await tab.button("Add tilemap").click();
  await boxes(tab, "#29adff", [0, 0, 7, 7]);
  await boxes(tab, "#ab5236", [8, 0, 15, 7], [16, 0, 23, 7]);
  await boxes(tab, "#00e436", [8, 0, 15, 2], [8, 3, 10, 4]);
  const lay = async (number, way, ...cells) => {
    await tab.button(`Tile ${number}`).click();
    await tab.page.getByLabel("Lay", { exact: true }).selectOption({ label: way });
    await tab.drag(cells.map(([x, y]) => [x * 8 + 4, y * 8 + 4]));
  };
  await lay(1, "Rectangle", [0, 0], [19, 8]);
  await lay(2, "Freehand", [0, 9], [19, 9]);
  await lay(3, "Fill", [4, 11]);
  await tab.button("Flip X").click();
  await lay(2, "Freehand", [6, 6], [9, 6]);
  const { rows, tiles } = await tab.ok("read_canvas", { tiles: true });
  const numbers = rows.map((row) => [...row].map((key) => tiles[key]).join(""));
  assert.deepEqual(numbers.slice(5), ["1".repeat(20), `111111${"2x".repeat(4)}1111111111`, "1".repeat(20), "1".repeat(20), "2".repeat(20), "3".repeat(20), "3".repeat(20)]);

  await boxes(tab, "#000000", [2, 82, 3, 82]);
  assert.deepEqual(await tab.grid([153, 90, 156, 90]), ["?##?"]);
  await keepPicture(tab, "map");
  await assertSurvivesReload(tab);
  await keys(tab, "Control+z");
  assert.deepEqual(await tab.grid([153, 90, 156, 90]), ["????"]);
});

scenario("a 9-slice panel is made by hand, and its preview keeps the corners", async (tab) => {
  await newSprite(tab, 16, 16);
  await tab.choose("Presets and files", "PICO-8");
  await boxes(tab, "#000000", [2, 3, 13, 12], [3, 2, 12, 13]);
  await boxes(tab, "#ffa300", [3, 3, 12, 12]);
  await boxes(tab, "#1d2b53", [4, 5, 11, 10], [5, 4, 10, 11]);
  await keys(tab, "Shift+C");
  await tab.drag([[2, 2], [13, 13]]);
  await tab.page.getByLabel("Slice name").fill("panel");
  await keys(tab, "Enter");
  for (const [label, points] of [["Centre", [[5, 5], [10, 10]]], ["Pivot", [[8, 13]]]]) {
    await tab.page.getByLabel("Set", { exact: true }).selectOption({ label });
    await tab.drag(points);
  }
  assert.deepEqual((await info(tab)).slices, [{ name: "panel", region: [2, 2, 13, 13], center: [5, 5, 10, 10], pivot: [8, 13] }]);
  const topRow = () => tab.page.locator(".stretched canvas, canvas.stretched").evaluate((canvas) => [...canvas.getContext("2d").getImageData(0, 0, canvas.width, 1).data].filter((_, index) => index % 4 === 3));
  await eventually(topRow, [0, ...Array(34).fill(255), 0]);
  await keepPicture(tab, "panel");
  await assertSurvivesReload(tab);
});

scenario("art that the person moves off the canvas comes back, also after a reload", async (tab) => {
  await tab.newDocument(8, 8);
  await paint(tab, "rgb");
  await keys(tab, "v", "ArrowLeft", "ArrowLeft", "Escape");
  await holds(tab, "b..");
  await tab.reload();
  await keys(tab, "v", "ArrowRight", "ArrowRight", "Escape");
  await holds(tab, "rgb");
});

scenario("a drag over the timeline's cels chooses a range, and a command acts on all of it", async (tab) => {
  await tab.newDocument(8, 8);
  await arrange(tab, "batch", { steps: [{ op: "add-layer" }, { op: "add-frame", count: 3 }] });
  await paint(tab, "r", { layer: "*", frame: "all" });
  const cels = await tab.page.locator(".cels").boundingBox();
  const columnOf = async (frame) => (await tab.button(`Frame ${frame}`).boundingBox()).x + 10;
  await tab.page.mouse.move(await columnOf(2), cels.y + 5);
  await tab.page.mouse.down();
  await tab.page.mouse.move(await columnOf(3), cels.y + 30);
  await tab.page.mouse.up();
  await tab.button("Link cels").click();
  assert.deepEqual((await info(tab)).layers.map((layer) => layer.linked), [["2-3"], ["2-3"]]);
  await holding(tab, "Shift", () => tab.button("Frame 4").click());
  await tab.button("Delete frame").click();
  assert.equal((await info(tab)).frames, 1);
});

for (const folder of ["games", "aseprite"]) {
  scenario(`each sprite in ${folder} opens with no notice, and saves the same bytes after a reload`, async (tab, { test }) => {
    for (const path of sharedFiles(test, folder, "")?.filter((path) => /\.ase(prite)?$/.test(path)) ?? []) {
      const { warnings } = await tab.ok("import_image", { dataUrl: dataUrlOf(readFileSync(path)), as: "document" });
      assert.equal(warnings, undefined, path);
      await assertSurvivesReload(tab);
    }
  });
}

scenario("an agent keeps a version, duplicates a document and borrows from the library", async (tab) => {
  await tab.newDocument(4, 4, "Hero");
  await paint(tab, "rg");
  await arrange(tab, "save-version", { name: "First" });
  await arrange(tab, "duplicate", { name: "Villain" });
  await tab.ok("draw_pixel_art", { rows: ["gr"] });
  await tab.ok("import_image", { document: "Hero", region: [0, 0, 1, 0], origin: [2, 1] });
  await holds(tab, "gr.. ..rg");
  await tab.ok("import_image", { document: "Hero", as: "palette" });
  const borrowed = (await info(tab)).palette;
  await arrange(tab, "open", { name: "Hero" });
  assert.deepEqual(borrowed, (await info(tab)).palette);
  await paint(tab, "bb");
  assert.ok((await arrange(tab, "versions")).versions.some(({ name }) => name === "First"));
  const steps = await undoSteps(tab);
  await arrange(tab, "restore-version", { name: "First" });
  await holds(tab, "rg");
  assert.equal(await undoSteps(tab), steps + 1);
});

scenario("an agent shows a range of frames side by side, until the person moves", async (tab) => {
  await tab.newDocument(4, 4);
  await arrange(tab, "add-frame", { count: 2 });
  for (const [index, color] of ["#f00", "#0f0", "#00f"].entries()) await tab.draw(`c ${color};rect 0 0 3 3 f`, { frame: index + 1 });
  const colorsAcross = async () => {
    const { width, height, data } = await tab.screenshot({ clip: await tab.page.locator(".stage").boundingBox() });
    // Off the middle, where a line of the grid is.
    const start = ((height >> 1) + 8) * width;
    const row = range(start, start + width - 1).map((index) => data.toString("hex", index * 4, index * 4 + 3));
    return [...new Set(row)].filter((color) => ["ff0000", "00ff00", "0000ff"].includes(color));
  };
  await tab.ok("view", { frame: "all" });
  await eventually(colorsAcross, ["ff0000", "00ff00", "0000ff"]);
  await keepPicture(tab, "range");
  await tab.page.locator(".stage").hover();
  await tab.page.locator(".stage").hover({ position: { x: 20, y: 20 } });
  await eventually(colorsAcross, ["ff0000"]);
});
