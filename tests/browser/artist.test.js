// Each of the artist's tools, by real input.
import assert from "node:assert/strict";
import { PNG } from "pngjs";
import { PHONE, PHONE_ON_ITS_SIDE, bytesOf, pixelsOf, scenario } from "./support/app.js";
import { allAgree, comesToHold, together } from "./support/company.js";
import { share } from "./support/relay.js";
import { activeTool, arrange, command, devices, dialogShown, eventually, holds, info, keys, notice, onScreen, oneStep, option, paint, penColor, pull, swatch, typeInto, undoSteps } from "./support/editor.js";

const PALETTE = ["#000000", "#ff0000", "#00ff00", "#0000ff"];
const kind = (tab, name) => tab.page.getByRole("radio", { name, exact: true });

async function sprite(tab, picture, side = 12) {
  await tab.newDocument(side, side);
  await arrange(tab, "set-palette", { colors: PALETTE });
  if (picture) await paint(tab, picture);
}

async function chooseRamp(tab) {
  await swatch(tab, PALETTE[0]).click();
  await swatch(tab, PALETTE[2]).click({ modifiers: ["Shift"] });
}

scenario("handles scale, turn and skew a selection from its original, and so do typed values", async (tab) => {
  await sprite(tab, "...... ...... ..rg.. ..b#..");
  await keys(tab, "m");
  await tab.drag([[2, 2], [3, 3]]);
  await tab.choose("Select", "Transform");
  await oneStep(tab, () => pull(tab, [4, 4], [6, 6]), "...... ...... ..rrgg ..rrgg ..bb## ..bb##");
  await oneStep(tab, () => pull(tab, [3, 0.5], [5.5, 3]), "...... ...... ..br.. ..#g..");
  await typeInto(tab, option(tab, "Angle"), "37");
  await typeInto(tab, option(tab, "Width"), "0");
  await notice(tab, "Width is a whole number from 1");
  await typeInto(tab, option(tab, "Angle"), "180");
  await holds(tab, "...... ...... ..#b.. ..gr..");
  await typeInto(tab, option(tab, "Angle"), "0");
  await tab.button("Skew").click();
  await oneStep(tab, () => pull(tab, [3, 2], [5.2, 2]), "...... ...... ....rg ...b#.");
});

scenario("a finger works the handles, a polygon and its Done button", PHONE, async (tab) => {
  await sprite(tab, "rg b#");
  const { stroke } = await devices(tab);
  await tab.button("Move").tap();
  await kind(tab, "Transform").tap();
  await stroke([[1.8, 1.8], [3.8, 3.8]]);
  await holds(tab, "rrgg. rrgg. bb##. bb##. .....");
  await tab.button("Deselect").tap();
  await tab.button("Rectangle").tap();
  await kind(tab, "Polygon").tap();
  for (const corner of [[5, 0], [8, 0], [8, 3]]) await stroke([corner]);
  await tab.button("Done").tap();
  await holds(tab, "rrgg.#### rrgg..#.# bb##...## bb##....#");
});

scenario("the sprite scales by a factor or to a size, and is trimmed", async (tab) => {
  await sprite(tab, "... .rg", 4);
  await tab.choose("Effects", "Scale the sprite…");
  await tab.page.getByLabel("Width").fill("5000");
  await keys(tab, "Enter");
  await tab.page.getByRole("dialog").getByText("1 to 4096").first().waitFor();
  await tab.button("2×").click();
  await tab.button("Scale").click();
  await holds(tab, "...... ...... ..rrgg ..rrgg");
  await command(tab, "trim");
  assert.deepEqual((await info(tab)).canvas, [2, 2, 5, 3]);
});

scenario("the shading ink and a gradient follow a ramp from the palette", async (tab) => {
  await sprite(tab, "#rgb");
  await option(tab, "Ink").selectOption("Shade");
  await tab.drag([[0, 0]]);
  await notice(tab, "needs a ramp");
  await chooseRamp(tab);
  await oneStep(tab, () => tab.drag([[0, 0], [3, 0], [0, 0]]), "rggb");
  await oneStep(tab, () => tab.drag([[0, 0], [3, 0]], { button: "right" }), "##rb");
  await keys(tab, "Shift+G");
  await oneStep(tab, () => tab.drag([[0, 1], [2, 1]]), "#rgb #rgg #rgg");
  await tab.button("Clear the ramp").click();
  await tab.button("Choose a ramp").click();
  for (const color of [PALETTE[3], PALETTE[1]]) await swatch(tab, color).click();
  await tab.button("Radial").click();
  await oneStep(tab, () => tab.drag([[1, 2], [2, 2]]), "#rgb rrrr rbrr rrrr");
});

scenario("text is typed where it was clicked, and moves until it is kept", async (tab) => {
  await sprite(tab);
  await keys(tab, "t");
  await option(tab, "Font").selectOption("Tiny");
  await tab.drag([[3, 3]]);
  await keys(tab, "L", "Shift+Enter", "T");
  assert.deepEqual([await onScreen(tab, [[3, 5]]), (await tab.pixels()).size], [["#000000"], 0]);
  await tab.drag([[3, 3], [0, 0]]);
  await oneStep(tab, () => keys(tab, "Enter"), "#.. #.. #.. #.. ### ... ### .#.");
  await tab.drag([[3, 3]]);
  await keys(tab, "Escape", "b");
  assert.deepEqual([await activeTool(tab), (await tab.pixels()).size], ["Pencil", 0]);
});

scenario("each effect shows on the canvas first, and Escape leaves the art alone", async (tab) => {
  await sprite(tab, ".... .rg. ....");
  const apply = () => tab.button("Apply").click();
  const color = (group, name) => tab.page.getByRole("radiogroup", { name: group }).getByLabel(name).check();
  await keys(tab, "Shift+O");
  await eventually(() => onScreen(tab, [[0, 1]]), ["#000000"]);
  await keys(tab, "Escape");
  await eventually(async () => (await onScreen(tab, [[0, 1]]))[0] === "#000000", false);
  const effects = [
    ["Outline…", () => tab.button("Corners").click(), "#### #rg# ####"],
    ["Drop shadow…", () => color("Colour", PALETTE[3]), ".... .rg. ..bb"],
    ["Bevel…", () => color("Light", PALETTE[3]), ".... .bb. ...."],
    ["Replace colour…", () => color("Replace", PALETTE[1]).then(() => color("With", PALETTE[3])), ".... .bg. ...."],
    ["Hue and brightness…", () => tab.page.getByRole("slider", { name: "Hue" }).last().fill("120"), ".... .gb. ...."],
  ];
  for (const [name, tune, picture] of effects) await oneStep(tab, () => tab.choose("Effects", name).then(tune).then(apply), picture);
  await arrange(tab, "add-frame", { copy: true });
  await tab.draw("c #e11;px 0 0", { frame: "all" });
  await command(tab, "reduce");
  await tab.page.getByLabel("On", { exact: true }).selectOption("Everything");
  await apply();
  await holds(tab, "r", { frame: 2 });
});

scenario("a brush from a selection, spray, dither levels, the stabiliser and pen pressure", async (tab) => {
  await sprite(tab, "rg", 64);
  await keys(tab, "Control+a", "Control+b");
  await oneStep(tab, () => tab.drag([[3, 0], [3, 1]]), "rgrg ..rg");
  await tab.choose("Brush", "Plain brush");
  await keys(tab, "g");
  await option(tab, "Ink").selectOption("Dither");
  await typeInto(tab, option(tab, "Level"), "4");
  await oneStep(tab, () => tab.drag([[5, 5]]), "rg#.# ..... #.#.#");
  await option(tab, "Ink").selectOption("Solid");
  await keys(tab, "Shift+B");
  await tab.drag([[20, 20], [40, 20]]);
  const drops = (await tab.pixels()).size - 2;
  assert.ok(drops > 20 && drops < 150, `${drops} drops`);
  await keys(tab, "Control+z", "b");
  await tab.choose("Brush", "Stabiliser");
  await tab.drag([[10, 10], [11, 10], [10, 11], [9, 10]]);
  assert.equal((await tab.pixels()).size, 3);
  await tab.choose("Brush", "Stabiliser");
  await tab.choose("Brush", "Pen pressure sets size");
  await typeInto(tab, option(tab, "Size"), "8");
  const { pen } = await devices(tab);
  const [light, hard] = await tab.locate([[20, 30], [40, 30]]);
  for (const [type, place, force] of [["mousePressed", light, 0.1], ["mouseMoved", { ...light, x: light.x + 50 }, 0.1], ["mouseMoved", hard, 1], ["mouseReleased", hard, 0]]) await pen(type, { ...place, force });
  const heightAt = async (x) => (await tab.pixels({ region: [x, 20, x, 40] })).size;
  assert.deepEqual([await heightAt(20), await heightAt(40)], [1, 8]);
});

scenario("a curve and a polygon are adjusted until Enter or a double click, also by keys", async (tab) => {
  await sprite(tab);
  const curve = async () => {
    await keys(tab, "Shift+L");
    await tab.drag([[0, 2], [4, 2]]);
    await tab.drag([[2, 1], [2, 0]]);
    await keys(tab, "Enter");
  };
  await oneStep(tab, curve, "..#.. .#.#. #...#");
  const polygon = async () => {
    await keys(tab, "d");
    for (const corner of [[0, 0], [2, 0]]) await tab.drag([corner]);
    await tab.drag([[2, 0], [3, 0]]);
    await tab.button("Filled").click();
    const [last] = await tab.locate([[0, 3]]);
    await tab.page.mouse.dblclick(last.x, last.y);
  };
  await oneStep(tab, polygon, "#### ###. ##.. #...");
  await tab.drag([[0, 0]]);
  await keys(tab, "Escape");
  await oneStep(tab, () => keys(tab, "Enter", "ArrowRight", "ArrowRight", "Enter", "ArrowDown", "ArrowDown", "Enter", "Enter"), "### .## ..#");
});

scenario("selections invert, grow, shrink, go by colour or an ellipse, and come back with undo", async (tab) => {
  await sprite(tab, "..... ..#.. .....", 5);
  const selected = async () => (await tab.ok("read_canvas")).selection;
  await keys(tab, "m");
  await tab.choose("Select", "Select this colour");
  await tab.choose("Select", "Grow selection");
  assert.deepEqual(await selected(), [1, 0, 3, 2]);
  await keys(tab, "{", "Shift+I", "g");
  await oneStep(tab, () => tab.drag([[0, 0]]), "##### #####");
  await keys(tab, "Escape", "Shift+M");
  await tab.drag([[0, 2], [2, 4]]);
  await keys(tab, "Escape", "Control+z", "g");
  await oneStep(tab, () => tab.drag([[1, 3]]), "..... ..#.. .#... ###.. .#...");
});

scenario("a range is drawn on, reversed and its cels are moved", async (tab) => {
  await sprite(tab, "r");
  await arrange(tab, "add-frame", { count: 2 });
  await tab.button("Frame 2").click({ modifiers: ["Shift"] });
  await tab.button("Draw on all these cels").click();
  await tab.drag([[1, 0]]);
  await tab.choose("More for frames", "Reverse frames");
  await tab.choose("More for frames", "Cut cels");
  await tab.button("Frame 2").click();
  await tab.choose("More for frames", "Paste cels");
  for (const [index, picture] of ["..", ".#", "r#"].entries()) await holds(tab, picture, { frame: index + 1 });
});

scenario("a clipped layer and an isometric grid show, and are there after a reload", async (tab) => {
  await sprite(tab, ".rr.");
  await tab.button("Add layer").click();
  await tab.choose("More for layers", "Clip to the layer below");
  await tab.drag([[0, 0], [1, 0]]);
  await tab.button("Grid spacing").click();
  await tab.page.getByLabel("Width").fill("8");
  await tab.page.getByLabel("Height").fill("8");
  await tab.button("Isometric").click();
  await tab.button("Set grid").click();
  await tab.saved();
  await tab.reload();
  await holds(tab, ".#r.");
  assert.deepEqual(await onScreen(tab, [[1, 0], [2, 0]]), ["#000000", "#ff0000"]);
  assert.match(await tab.page.locator(".guides .grid").getAttribute("d"), /M4 0L12 4/);
});

scenario("a reference shows at its own resolution, over or under, gives its colours and is not exported", async (tab) => {
  await sprite(tab, "#", 2);
  const photo = new PNG({ width: 4, height: 4 });
  for (let index = 0; index < 16; index++) photo.data.set([index * 16, 200, 100, 255], index * 4);
  const chooser = tab.page.waitForEvent("filechooser");
  await tab.choose("More for layers", "Add a reference…");
  await (await chooser).setFiles({ name: "Photo.png", mimeType: "image/png", buffer: PNG.sync.write(photo) });
  await tab.button("Photo").click();
  await tab.page.getByLabel("Opacity").fill("100");
  await eventually(() => onScreen(tab, [[-0.25, -0.25], [0.25, -0.25]]), ["#00c864", "#10c864"]);
  await tab.choose("More for layers", "Place the reference…");
  await tab.button("Under the art").click();
  await tab.button("Apply").click();
  await tab.saved();
  await tab.reload();
  await eventually(() => onScreen(tab, [[0, 0], [0.75, -0.25]]), ["#000000", "#20c864"]);
  await keys(tab, "i");
  await tab.drag([[1.25, 0.75]]);
  assert.equal(await penColor(tab), "#b0c864");
  const { dataUrl } = await tab.ok("export_pixel_art", { format: "png", scale: 1, deliver: "data" });
  assert.deepEqual([...pixelsOf(PNG.sync.read(bytesOf(dataUrl)))], [["0,0", "#000000"]]);
});

scenario("onion skin reaches as far as it is set to, and the palette sorts and gains a ramp", async (tab) => {
  await sprite(tab, "#");
  await arrange(tab, "add-frame", { count: 2 });
  await tab.button("Frame 3").click();
  const [paper] = await onScreen(tab, [[0, 0]]);
  await command(tab, "onion sett");
  assert.deepEqual(await onScreen(tab, [[0, 0]]), [paper]);
  await tab.page.getByLabel("Frames before").fill("2");
  await eventually(async () => (await onScreen(tab, [[0, 0]]))[0] === paper, false);
  await tab.button("Done").click();
  await tab.choose("Presets and files", "Sort by lightness");
  await swatch(tab, PALETTE[1]).click();
  await tab.choose("Presets and files", "Make a ramp…");
  await tab.page.getByLabel("Colours", { exact: true }).fill("3");
  await keys(tab, "Enter");
  const { palette } = await info(tab);
  assert.deepEqual([palette.slice(0, 4), palette.length], [["#000000", "#0000ff", "#ff0000", "#00ff00"], 7]);
});

scenario("Ctrl+K lists every key of the help, runs a command, and says why one does not apply", async (tab) => {
  await keys(tab, "?");
  await dialogShown(tab, "Keys");
  const keyed = await tab.page.locator(".keys dt").allTextContents();
  await keys(tab, "Control+k");
  await tab.page.locator("dialog .toast", { hasText: "Close this dialog first" }).waitFor();
  await keys(tab, "Escape", "Control+k");
  await tab.page.getByRole("combobox", { name: "Search commands" }).waitFor();
  const listed = await tab.page.locator(".commands .grow").allTextContents();
  assert.deepEqual(keyed.slice(0, keyed.indexOf("Pan the view")).filter((name) => !listed.includes(name)), []);
  await keys(tab, "Escape");
  await command(tab, "lasso");
  assert.equal(await activeTool(tab), "Lasso");
  await command(tab, "invert");
  await notice(tab, "Nothing is selected");
});

scenario("the library is searched, and documents go into folders that last", async (tab) => {
  for (const name of ["Hero", "Tree", "Hero's sword"]) await tab.newDocument(4, 4, name);
  const shown = () => tab.page.locator(".card .name").evaluateAll((fields) => fields.map((field) => field.value).sort());
  await tab.button("Library").click();
  await tab.page.getByLabel("Search the library").fill("HERO");
  await eventually(shown, ["Hero", "Hero's sword"]);
  for (const name of ["Hero", "Hero's sword"]) {
    await tab.button(`Put ${name} in a folder`).click();
    await typeInto(tab, tab.page.getByLabel("Folder", { exact: true }), "Cast");
    await tab.button("Cast").waitFor();
  }
  await tab.page.getByLabel("Search the library").fill("cast");
  await eventually(shown, ["Hero", "Hero's sword"]);
  await tab.reload();
  await tab.button("Library").click();
  await tab.button("Cast").click();
  await eventually(shown, ["Hero", "Hero's sword"]);
  await tab.button("All").click();
  await eventually(async () => (await shown()).length, 3);
});

scenario("the panel and the timeline are resized by pointer and by key, and stay so", async (tab) => {
  const size = async () => [(await tab.page.locator(".panel").boundingBox()).width, (await tab.page.locator(".bottom").boundingBox()).height];
  const { x, y } = await tab.page.getByRole("separator", { name: "Edge of the panels" }).boundingBox();
  await tab.page.mouse.move(x + 2, y + 300);
  await tab.page.mouse.down();
  await tab.page.mouse.move(880, y + 300);
  await tab.page.mouse.up();
  await tab.page.getByRole("separator", { name: "Edge of the cels" }).press("ArrowUp");
  await tab.reload();
  await eventually(size, [400, 292]);
  assert.equal(await undoSteps(tab), 0);
});

scenario("a key that follows at once goes to the dialog that the last one opened", async (tab) => {
  await sprite(tab, "... .r. ...");
  // As Chromium does until the next frame.
  await tab.page.evaluate(() => (window.setTimeout = () => 0));
  await keys(tab, "Shift+O", "Enter");
  await holds(tab, ".#. #r# .#.");
});

together("in a shared room, on indexed art, others see a shape that waits and get transforms, effects and a scaled sprite", async (arrive) => {
  const ada = await arrive();
  await sprite(ada, ".... .rg.");
  await arrange(ada, "set-mode", { mode: "indexed" });
  const ben = await arrive({ link: (await share(ada)).edit });
  await keys(ada, "Shift+T");
  await pull(ada, [3, 2], [5, 3]);
  await comesToHold(ben, "...... .rrgg. .rrgg. ......");
  await keys(ben, "Shift+O", "Enter");
  await comesToHold(ada, ".####. #rrgg# #rrgg# .####.");
  await keys(ada, "d");
  await ada.drag([[0, 8], [8, 8]]);
  await eventually(() => onScreen(ben, [[3, 8]]), ["#000000"]);
  await keys(ada, "Enter");
  await allAgree(ada, ben);
  await arrange(ben, "scale", { factor: 2 });
  await allAgree(ada, ben);
  assert.deepEqual([(await info(ada)).canvas, (await info(ada)).palette.length], [[0, 0, 23, 23], 5]);
});

for (const [way, device] of Object.entries({ upright: PHONE, "on its side": PHONE_ON_ITS_SIDE })) {
  scenario(`on a phone held ${way}, the canvas has at least 55 % of the screen`, device, async (tab) => {
    const { width, height } = await tab.page.locator(".stage").boundingBox();
    assert.ok((width * height) / (device.viewport.width * device.viewport.height) >= 0.55);
  });
}

scenario("large art shows turned while its handle is dragged, under the layer above it and within the canvas", async (tab) => {
  await tab.newDocument(400, 400);
  await tab.draw("c #f00;rect 0 0 399 199 f;c #00f;rect 0 200 399 399 f");
  await tab.ok("document", { op: "add-layer", name: "Top" });
  await tab.draw("c #0f0;rect 280 180 319 219 f", { layer: "Top" });
  await keys(tab, "Shift+T", "-");
  const points = [[250, 220], [150, 180], [300, 200], [25, 25], [-20, 180]];
  // Large art may take several frames to paint.
  let before, dragged;
  await eventually(async () => (before = await onScreen(tab, points)).slice(0, 4), ["#0000ff", "#ff0000", "#00ff00", "#ff0000"]);
  await tab.press([[480, 200], [400, 400]]);
  await eventually(async () => {
    dragged = await onScreen(tab, points);
    return [...dragged.slice(0, 3), dragged[3] === before[3], dragged[4]];
  }, ["#ff0000", "#0000ff", "#00ff00", false, before[4]]);
  await tab.page.mouse.up();
  await eventually(() => tab.grid([250, 220, 250, 220]), ["r"]);
  await eventually(() => onScreen(tab, points), dragged);
});
