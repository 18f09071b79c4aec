// Clicks and keys reach what the person meant, and nothing else.
import assert from "node:assert/strict";
import { PHONE, bytesOf, dataUrlOf, range, scenario } from "./support/app.js";
import { activeTool, arrange, documentName, entry, eventually, focused, holds, info, keys, notice, paint, undoSteps } from "./support/editor.js";
import { downloaded, fillDialog, pick, pngOf } from "./support/files.js";

const dialogIsGone = (tab) => tab.page.getByRole("dialog").waitFor({ state: "hidden" });

async function middleOf(control) {
  const { x, y, width, height } = await control.boundingBox();
  return [x + width / 2, y + height / 2];
}

/** With the gap that a hand leaves, in which the first click has its effect. */
async function doubleClick(tab, control) {
  await control.click();
  await tab.page.waitForTimeout(150);
  await tab.page.mouse.down({ clickCount: 2 });
  await tab.page.mouse.up({ clickCount: 2 });
}

scenario("a double click on anything that closes a dialog or a menu never paints", async (tab) => {
  await tab.newDocument(64, 40, "Other");
  await tab.newDocument(64, 40, "Art");
  await keys(tab, "g", "=", "=");
  const closers = [
    [() => tab.button("Library").click(), () => tab.button("Open Other"), "leaves"],
    [() => tab.button("Library").click().then(() => tab.button("New").click()), () => tab.button("Create"), "leaves"],
    [() => keys(tab, "Control+e"), () => tab.button("Download")],
    [() => tab.button(/^Canvas \d/).click(), () => tab.button("Resize")],
    [() => tab.button("Tags").click(), () => tab.button("Close")],
    [() => keys(tab, "?"), () => tab.button("Close")],
    [() => tab.button(/^Agent:/).click(), () => tab.button("Close")],
    [() => pick(tab, pngOf(["..", ".."])), () => tab.button("Open as a new document"), "leaves"],
  ];
  for (const [open, closer, leaves] of closers) {
    const name = await documentName(tab);
    await tab.linger();
    await open();
    await doubleClick(tab, closer());
    await dialogIsGone(tab);
    if (leaves) await eventually(async () => (await documentName(tab)) === name, false);
    await tab.saved();
    assert.equal((await tab.pixels()).size, 0, String(closer));
  }
  await tab.linger();
  await tab.drag([[0, 0]]);
  assert.equal((await tab.pixels()).size, 4, "a click of its own fills");
});

scenario("a double tap on a menu item or beside a sheet never paints", PHONE, async (tab) => {
  await tab.newDocument(16, 32);
  await keys(tab, "g");
  await tab.button("More").tap();
  const item = await middleOf(tab.page.getByRole("menuitemcheckbox", { name: "Grid", exact: true }));
  for (const place of [item, item]) await tab.page.touchscreen.tap(...place);
  await tab.button("Layers").tap();
  const [{ x, y }] = await tab.locate([[8, 2]]);
  for (const place of [[x, y], [x + 5, y + 5]]) await tab.page.touchscreen.tap(...place);
  assert.equal((await tab.pixels()).size, 0);
});

scenario("a double click on Delete in the library does not reach Delete for good", async (tab) => {
  await tab.newDocument(4, 4, "Kept");
  await tab.newDocument(4, 4, "Binned");
  await tab.button("Library").click();
  await doubleClick(tab, tab.button("Delete Binned"));
  await tab.page.getByText("Bin (1)").click();
  await doubleClick(tab, tab.button("Delete"));
  await tab.button("Keep").waitFor();
  await tab.button("Open Kept").waitFor();
});

scenario("dialogs and fields keep their keys and their paste", { permissions: ["clipboard-read", "clipboard-write"] }, async (tab) => {
  await tab.newDocument(4, 1);
  await paint(tab, "r");
  await keys(tab, "Control+a", "Control+c", "Delete", "b");
  const steps = await undoSteps(tab);
  const places = [
    () => keys(tab, "Control+e").then(() => tab.page.getByLabel("File name").focus()),
    () => keys(tab, "Control+e").then(() => tab.button("Download").focus()),
    () => tab.button("Tags").click(),
    () => tab.button("Presets and files").click(),
    () => tab.page.getByLabel("Hex colour").focus(),
    () => tab.page.getByLabel("Document name").focus(),
  ];
  for (const enter of places) {
    await enter();
    await tab.painted();
    await keys(tab, "Control+v", "e", "Control+z", "Shift+H", "Escape");
    await dialogIsGone(tab);
    assert.deepEqual([await undoSteps(tab), await activeTool(tab)], [steps, "Pencil"], String(enter));
  }
  // In the Library, a pasted picture is a file to import.
  await tab.button("Library").click();
  await keys(tab, "Control+v", "e", "Control+z", "Shift+H");
  await tab.page.getByRole("dialog", { name: "Import" }).waitFor();
  await keys(tab, "Escape");
  await dialogIsGone(tab);
  assert.deepEqual([await undoSteps(tab), await activeTool(tab)], [steps, "Pencil"]);
  await keys(tab, "Control+v");
  await eventually(() => tab.grid([0, 0, 3, 0]), ["r..."]);
});

scenario("the palette's menu is a menu, and tool keys work after any control", async (tab) => {
  const { palette } = await info(tab);
  const uses = [
    () => tab.button("Presets and files").click().then(() => keys(tab, "Escape")),
    () => tab.button("Presets and files").press("ArrowDown").then(() => tab.painted()).then(() => keys(tab, "ArrowDown", "Escape")),
    () => tab.page.getByLabel("Ink", { exact: true }).focus(),
    () => tab.page.getByLabel("Blend").focus(),
    () => tab.page.getByLabel("Size").fill("3"),
    () => tab.page.getByLabel("Duration, ms").fill("50"),
    () => tab.page.getByLabel("Opacity").focus(),
    () => tab.button("Grid").focus(),
  ];
  for (const use of uses) {
    await use();
    await keys(tab, "g");
    assert.equal(await activeTool(tab), "Fill", String(use));
    await keys(tab, "b");
  }
  const after = await info(tab);
  assert.deepEqual([after.palette, after.layers, after.durations], [palette, [{ name: "Layer 1" }], 50]);
  assert.deepEqual([await tab.page.getByLabel("Size").inputValue(), await tab.page.getByLabel("Ink", { exact: true }).inputValue()], ["3", "0"]);
  await tab.button("Presets and files").press("ArrowDown");
  await eventually(() => focused(tab), "DawnBringer 32");
  await keys(tab, "ArrowDown", "Enter");
  assert.notDeepEqual((await info(tab)).palette, palette);
  assert.equal(await focused(tab), "Presets and files");
});

for (const [screen, device] of Object.entries({ desktop: {}, phone: PHONE })) {
  scenario(`on a ${screen}, nothing that shows over the canvas takes a press`, device, async (tab) => {
    const takers = () =>
      tab.page.evaluate(() => {
        const canvas = document.querySelector(".stage > canvas");
        const { left, top, right, bottom } = canvas.getBoundingClientRect();
        const found = new Set();
        for (let x = left + 1; x < right; x += 7) for (let y = top + 1; y < bottom; y += 7) found.add(document.elementFromPoint(x, y));
        return [...found].filter((element) => element !== canvas).map((element) => element.outerHTML.slice(0, 80));
      });
    await tab.newDocument(32, 32, "A name of forty letters, to fill a line.");
    await tab.page.locator(".hint").waitFor();
    assert.deepEqual(await takers(), []);
    await paint(tab, "rg");
    await keys(tab, "Control+a", "Control+s");
    await notice(tab, "The file is ready");
    assert.deepEqual(await takers(), []);
  });
}

scenario("keys do not edit a hidden layer unseen", async (tab) => {
  await tab.newDocument(3, 1);
  await paint(tab, "r");
  await tab.button("Hide Layer 1").click();
  await keys(tab, "Control+a", "Delete", "v", "ArrowRight");
  await notice(tab, "is hidden");
  await holds(tab, "r..", { layer: "Layer 1" });
});

scenario("Ctrl+S saves what is being typed, once however long it is held", async (tab) => {
  let downloads = 0;
  tab.page.on("download", () => downloads++);
  await tab.newDocument(2, 2, "Old");
  await tab.page.getByLabel("Duration, ms").fill("250");
  const timed = await downloaded(tab, () => keys(tab, "Control+s"));
  await tab.page.getByLabel("Document name").fill("Typed");
  const named = await downloaded(tab, async () => {
    for (const key of ["Control", "s", "s", "s"]) await tab.page.keyboard.down(key);
    for (const key of ["s", "Control"]) await tab.page.keyboard.up(key);
  });
  await keys(tab, "Escape");
  await tab.ok("import_image", { dataUrl: dataUrlOf(timed.bytes), as: "document" });
  assert.equal((await info(tab)).durations, 250);
  assert.deepEqual([named.name, downloads], ["Typed.aseprite", 2]);
});

scenario("the feed, the layers and the frames hold still under the pointer while the agent works", async (tab) => {
  await tab.newDocument(8, 1);
  await paint(tab, "r");
  await arrange(tab, "add-frame");
  const lists = [
    [entry(tab, "Painted 1 pixel").getByRole("button", { name: "Revert" }), () => paint(tab, ".gg", { frame: "1" })],
    [tab.button("Hide Layer 1"), () => arrange(tab, "add-layer")],
    [tab.page.locator(".frame [aria-current=true]"), () => arrange(tab, "add-frame", { to: 1 })],
  ];
  for (const [control, work] of lists) {
    await control.hover();
    const before = await middleOf(control);
    for (const round of range(1, 3)) {
      await work();
      await tab.painted();
      const now = await middleOf(control);
      assert.ok(Math.hypot(now[0] - before[0], now[1] - before[1]) <= 1, `${work}, round ${round}`);
    }
  }
});

scenario("a copy comes beside its original with a notice, and no card before it moves", async (tab) => {
  for (const name of ["Ant", "Bee", "Cat"]) await tab.newDocument(4, 4, name);
  await tab.button("Library").click();
  const before = await middleOf(tab.button("Duplicate Bee"));
  await tab.button("Duplicate Bee").click();
  await tab.page.getByRole("dialog").getByText('Made the copy "Bee 2"').waitFor();
  await eventually(() => tab.page.locator(".card input").evaluateAll((fields) => fields.map((field) => field.value)), ["Cat", "Bee", "Bee 2", "Ant"]);
  assert.deepEqual(await middleOf(tab.button("Duplicate Bee")), before);
});

scenario("two ranges set without retyping the name are two tags, and a name that reads as frames is refused", async (tab) => {
  await arrange(tab, "add-frame", { count: 5 });
  await tab.button("Tags").click();
  for (const [From, To] of [[1, 3], [4, 6]]) {
    await fillDialog(tab, { From, To });
    await tab.button("Set tag").click();
  }
  for (const name of ["2", "all"]) {
    await tab.page.getByLabel("Tag name").fill(name);
    await keys(tab, "Enter");
    await tab.page.locator("dialog .toast.error", { hasText: `"${name}"` }).waitFor();
  }
  assert.deepEqual((await info(tab)).tags, [{ name: "Loop", frame: "1-3" }, { name: "Loop 2", frame: "4-6" }]);
});

scenario("no value is changed silently", async (tab) => {
  await tab.newDocument(16, 16, "Art");
  await paint(tab, "r");
  const holdsUp = async (label, value, range) => {
    const field = tab.page.getByRole("spinbutton", { name: label, exact: true });
    await field.fill(value);
    await keys(tab, "Enter");
    await tab.page.getByRole("dialog").getByText(range).locator("visible=true").waitFor();
    assert.equal(await field.inputValue(), value);
  };
  await tab.button("Canvas 16×16").click();
  for (const value of ["0", "5000"]) await holdsUp("Width", value, "1 to 4096");
  await keys(tab, "Escape", "Control+e");
  await holdsUp("Scale", "100", "1 to 64");
  await fillDialog(tab, { Scale: 3, Format: "Animated GIF" });
  assert.equal(await tab.page.getByRole("spinbutton", { name: "Scale" }).inputValue(), "3");
  await keys(tab, "Escape");
  await tab.page.getByLabel("Size").fill("500");
  await keys(tab, "Enter");
  await notice(tab, "It stays 1");
  assert.deepEqual([(await info(tab)).canvas, await documentName(tab)], [[0, 0, 15, 15], "Art"]);
});

scenario("a sprite that is resized about its centre exports whole, by dialog and by tool, also after a reload", async (tab) => {
  await tab.newDocument(16, 16);
  await tab.draw("rect 4 4 7 9 f");
  await tab.button("Canvas 16×16").click();
  await fillDialog(tab, { Width: 32, Height: 32 });
  await tab.button("Resize").click();
  await tab.saved();
  await tab.reload();
  const size = (png) => [png.readUInt32BE(16), png.readUInt32BE(20)];
  assert.deepEqual(size(bytesOf((await tab.ok("export_pixel_art", { scale: 1, deliver: "data" })).dataUrl)), [32, 32]);
  await keys(tab, "Control+e");
  assert.deepEqual(size((await downloaded(tab, () => tab.button("Download").click())).bytes), [256, 256]);
});
