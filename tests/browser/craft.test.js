// Variants, in-betweens, Check, grid recovery, the list of layers, and an artist's habits, by pointer and key.
import assert from "node:assert/strict";
import { PNG } from "pngjs";
import { PHONE, pixelsOf, range, scenario } from "./support/app.js";
import { activeTool, arrange, command, devices, eventually, holding, holds, info, keys, onScreen, paint, penColor, undoSteps } from "./support/editor.js";
import { downloaded, exportByDialog, fillDialog, openAsDocument, pick, pngFrom, shows } from "./support/files.js";

scenario("a variant is made in its dialog, shows on the canvas, and is exported", async (tab) => {
  await tab.newDocument(4, 1);
  await paint(tab, "gg#.");
  await tab.choose("Presets and files", "Variants");
  await tab.page.getByLabel("New variant").fill("red");
  await tab.button("Add").click();
  await tab.page.getByLabel("In place of #00ff00").fill("#ff0000");
  await tab.button("Done").click();
  await eventually(() => onScreen(tab, [[0, 0]]), ["#ff0000"]);
  await holds(tab, "gg#.");
  const { bytes } = await exportByDialog(tab, { Format: "PNG", Scale: 1 });
  assert.deepEqual([...pixelsOf(PNG.sync.read(bytes)).values()], ["#ff0000", "#ff0000", "#000000"]);
  await tab.page.getByRole("combobox", { name: "Variant" }).selectOption("Original");
  await eventually(() => onScreen(tab, [[0, 0]]), ["#00ff00"]);
});

scenario("in-betweens fill the range in one step", async (tab) => {
  await tab.newDocument(5, 1);
  await arrange(tab, "add-frame", { count: 2 });
  await paint(tab, "r", { frame: 1 });
  await paint(tab, "....r", { frame: 3 });
  await holding(tab, "Shift", () => tab.button("Frame 3").click());
  const steps = await undoSteps(tab);
  await tab.choose("More for frames", "In-betweens");
  await fillDialog(tab, { Easing: "Slow start" });
  await tab.button("Fill the frames").click();
  await holds(tab, ".r...", { frame: 2 });
  assert.equal(await undoSteps(tab), steps + 1);
});

scenario("Check lists what an agent's check does, goes to a finding, and mends a colour", async (tab) => {
  await tab.newDocument(16, 16);
  await arrange(tab, "add-frame");
  await tab.draw("c #ff0000;rect 1 1 6 6 f;c #fe0101;px 3 3", { frame: 1 });
  await tab.draw("c #ff0000;rect 1 2 6 7 f;px 14 14", { frame: 2 });
  await tab.button("Check").click();
  await eventually(() => tab.page.locator(".finding-row").count(), 2);
  assert.deepEqual((await arrange(tab, "check")).findings.map(({ rule }) => rule), ["palette", "strays"]);
  await tab.button(/A lone pixel/).click();
  assert.equal(await tab.button("Frame 2").getAttribute("aria-current"), "true");
  await tab.button("Use #ff0000").click();
  await eventually(() => tab.page.locator(".finding-row").count(), 1);
  assert.deepEqual(await tab.grid([3, 3, 3, 3], { frame: 1 }), ["r"]);
});

scenario("the Import dialog recovers enlarged art unasked, shows its grid, and lets it be corrected", async (tab) => {
  const art = (x, y) => [((x * 7 + y * y) % 4) * 80, ((x * x + y) % 3) * 120, 60, 255];
  await pick(tab, pngFrom(90, 90, (x, y) => art(Math.floor((x * 16) / 90), Math.floor((y * 16) / 90))));
  await shows(tab, ".summary", "16×16");
  assert.equal((await tab.page.locator(".found-grid path").getAttribute("d")).split("M").length - 1, 34);
  await fillDialog(tab, { Columns: 15 });
  await shows(tab, ".summary", "15×16");
  await tab.button("Recover its pixels").click();
  await shows(tab, ".summary", "90×90");
  await tab.linger();
  await tab.button("Recover its pixels").click();
  await fillDialog(tab, { Columns: 16 });
  await shows(tab, ".summary", "16×16");
  await openAsDocument(tab);
  assert.deepEqual(await tab.pixels(), pixelsOf(PNG.sync.read(pngFrom(16, 16, art))));
});

scenario("each layer is listed once, beside its cels, however the list is scrolled", async (tab) => {
  await arrange(tab, "batch", { steps: range(2, 12).map((number) => ({ op: "add-layer", name: `Layer ${number}` })) });
  assert.equal(await tab.page.getByText("Layer 7", { exact: true }).count(), 1);
  const offset = async () => (await tab.page.locator(".layer").first().boundingBox()).y - (await tab.page.locator(".cels").boundingBox()).y;
  for (const [selector, by] of [[".layer-list", -400], [".strip", 60], [".layer-list", 900]]) {
    const { x, y, height } = await tab.page.locator(selector).boundingBox();
    await tab.page.mouse.move(x + 20, y + height - 40);
    await tab.page.mouse.wheel(0, by);
    await tab.painted();
    await eventually(offset, 0);
  }
});

scenario("a key is rebound after a warning, lasts over a reload, and goes to a file and back", async (tab) => {
  await command(tab, "change keys");
  await tab.button("Line: L").click();
  await keys(tab, "e");
  await shows(tab, "dialog [role=alert]", "E is the key for Eraser.");
  await tab.button("Use it for Line").click();
  const { bytes } = await downloaded(tab, () => tab.button("Save as a file").click());
  assert.deepEqual(JSON.parse(bytes), { Eraser: [], Line: ["E"] });
  await tab.button("Usual keys").click();
  await tab.button("Line: L").waitFor();
  const [chooser] = await Promise.all([tab.page.waitForEvent("filechooser"), tab.button("Load a file…").click()]);
  await chooser.setFiles({ name: "keys.json", mimeType: "application/json", buffer: bytes });
  await tab.button("Line: E").waitFor();
  await tab.reload();
  await keys(tab, "e");
  await eventually(() => activeTool(tab), "Line");
  assert.equal(await tab.page.locator('.rail [aria-pressed="true"]').first().getAttribute("title"), "Line (E)");
});

scenario("a person edits the user text that an agent then reads", async (tab) => {
  await arrange(tab, "tag", { name: "hit", frame: 1, text: "damage 2" });
  await tab.choose("More for layers", "User text…");
  assert.equal(await tab.page.getByLabel("Tag hit").inputValue(), "damage 2");
  await tab.page.getByLabel("Layer Layer 1").fill("<b>solid</b>");
  await tab.button("Apply").click();
  assert.equal((await info(tab)).layers[0].text, "<b>solid</b>");
});

scenario("two fingers undo, three redo, and a long press picks a colour", PHONE, async (tab) => {
  await tab.newDocument(8, 8);
  await paint(tab, "r");
  const { touch } = await devices(tab);
  const land = async (points) => touch("touchStart", await tab.locate(points));
  const lift = () => touch("touchEnd");
  // The page's clock stands still, so that a slow machine cannot make a tap a long one.
  await tab.page.clock.setFixedTime(Date.now());
  for (const [points, picture] of [[[[2, 2], [5, 5]], "."], [[[2, 2], [4, 4], [6, 6]], "r"]]) {
    await land(points).then(lift);
    await eventually(async () => (await tab.grid([0, 0, 0, 0]))[0], picture);
  }
  await land([[0, 0]]);
  await eventually(() => penColor(tab), "#ff0000");
  await lift();
  assert.deepEqual([...(await tab.pixels())], [["0,0", "#ff0000"]]);
});

scenario("an agent's keys mean the same after a reload", async (tab) => {
  await tab.newDocument(2, 1);
  await tab.ok("draw_pixel_art", { palette: { q: "#00ff00" }, rows: ["q"] });
  await tab.saved();
  await tab.reload();
  await tab.ok("draw_pixel_art", { rows: [".q"] });
  await holds(tab, "gg");
});
