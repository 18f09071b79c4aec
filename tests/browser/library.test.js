import assert from "node:assert/strict";
import { scenario } from "./support/app.js";
import { arrange, documentName, eventually, holds, info, keys, paint } from "./support/editor.js";
import { click } from "./support/library.js";

const listed = (tab) => tab.page.locator(".card input").evaluateAll((fields) => fields.map((field) => field.value).sort());
const card = (tab, name) => tab.page.locator(".card", { has: tab.button(`Open ${name}`) });

scenario("the library makes documents of a preset, any size or 1024×1024, and opens each with its own art", async (tab) => {
  const { page } = tab;
  const create = async (name, choose, canvas) => {
    await tab.button("Library").click();
    await tab.button("New").click();
    await page.getByLabel("Name", { exact: true }).fill(name);
    await choose();
    await eventually(() => documentName(tab), name);
    assert.deepEqual((await info(tab)).canvas, canvas);
  };
  await create("Tile", () => tab.button("16×16").click().then(() => tab.button("Create").click()), [0, 0, 15, 15]);
  await tab.drag([[0, 0], [1, 0]]);
  await create("Strip", () => page.getByLabel("Width").fill("7").then(() => tab.button("Create").click()), [0, 0, 6, 31]);
  await create("Mural", () => tab.button("Open canvas, 1024×1024").click(), [-512, -512, 511, 511]);
  await holds(tab, "...");
  await tab.button("Library").click();
  await eventually(() => listed(tab), ["Mural", "Strip", "Tile"]);
  await tab.button("Open Tile").click();
  await eventually(() => documentName(tab), "Tile");
  await holds(tab, "##.");
});

scenario("the library renames and duplicates, and deletes for good only after a confirmation", async (tab) => {
  await tab.newDocument(8, 8, "Cat");
  await paint(tab, "rg");
  await tab.button("Library").click();
  await card(tab, "Cat").getByLabel("Rename").fill("Fox");
  await keys(tab, "Enter");
  await tab.button("Duplicate Fox").click();
  await eventually(() => listed(tab), ["Fox", "Fox 2"]);
  await tab.button("Delete Fox 2").click();
  await tab.page.getByText("Bin (1)").click();
  await click(tab, "Delete", "Keep", "Delete", "Delete for good");
  await tab.page.getByText("Bin (1)").waitFor({ state: "detached" });
  await eventually(() => listed(tab), ["Fox"]);
  await tab.reload();
  await holds(tab, "rg.");
  await tab.button("Library").click();
  await tab.button("Delete Fox").click();
  await eventually(() => listed(tab), ["Untitled"]);
  await holds(tab, "...");
});

scenario("the question about one document in the bin stays while another goes in", async (tab) => {
  for (const name of ["Cat", "Dog", "Fox"]) await tab.newDocument(8, 8, name);
  await click(tab, "Library", "Delete Cat");
  await tab.page.getByText("Bin (1)").click();
  await click(tab, "Delete", "Delete Dog");
  await tab.page.getByText("Bin (2)").waitFor();
  await tab.button("Delete for good").click();
  await eventually(() => tab.page.locator("[data-binned] .grow").allInnerTexts(), ["Dog · 30 days left"]);
});

scenario("a library of more cards than come in one frame shows them all, also after a search", async (tab) => {
  const names = Array.from({ length: 60 }, (_, number) => `Sprite ${number}`).sort();
  for (const name of names) await tab.newDocument(8, 8, name);
  await tab.button("Library").click();
  await eventually(() => listed(tab), names);
  await tab.page.getByLabel("Search the library").fill("Sprite 59");
  await eventually(() => listed(tab), ["Sprite 59"]);
  await tab.page.getByLabel("Search the library").fill("");
  await eventually(() => listed(tab), names);
});

scenario("renaming another document in the library leaves the person in theirs, with their undo steps", async (tab) => {
  await tab.newDocument(8, 8, "Cat");
  await tab.newDocument(8, 8, "Dog");
  await tab.drag([[0, 0]]);
  await tab.button("Library").click();
  await card(tab, "Cat").getByLabel("Rename").fill("Fox");
  await keys(tab, "Enter");
  await tab.button("Open Fox").waitFor();
  await tab.button("Close").click();
  assert.equal(await documentName(tab), "Dog");
  await keys(tab, "Control+z");
  await holds(tab, ".");
});

scenario("the canvas is resized about an anchor or cropped to a selection, and undo brings every pixel back", async (tab) => {
  await tab.newDocument(4, 3);
  await paint(tab, "rrrg b##g bbbg");
  await tab.button("Canvas 4×3").click();
  await tab.page.getByLabel("Width").fill("2");
  await tab.page.getByLabel("Height").fill("4");
  await tab.page.getByLabel("Anchor").selectOption({ label: "Top right" });
  await tab.button("Resize").click();
  assert.deepEqual([(await info(tab)).canvas, await tab.grid([2, 0, 3, 3])], [[2, 0, 3, 3], ["rg", "#g", "bg", ".."]]);
  await keys(tab, "Control+z", "m");
  await tab.drag([[0, 0], [2, 1]]);
  await tab.button("Crop to selection").click();
  assert.deepEqual([(await info(tab)).canvas, (await tab.pixels()).size], [[0, 0, 2, 1], 6]);
  await keys(tab, "Control+z");
  await holds(tab, "rrrg b##g bbbg");
});

scenario("a reload returns to the same document, view, layer, frame, theme and grid", async (tab) => {
  await tab.newDocument(8, 8, "First");
  await tab.newDocument(32, 32, "Second");
  await arrange(tab, "add-layer", { name: "Top" });
  await arrange(tab, "add-frame", { count: 2 });
  for (const name of ["Top", "Frame 2", "Zoom out", "Theme", "Grid"]) await tab.button(name).click();
  await tab.drag([[4, 4], [9, 6]], { button: "middle" });
  await tab.drag([[0, 0], [1, 0]]);
  const view = await tab.view();
  await tab.saved();
  await tab.reload();
  const { layer, frame } = await tab.ok("read_canvas");
  assert.deepEqual([await documentName(tab), await tab.view(), layer, frame], ["Second", view, "Top", 2]);
  assert.deepEqual([await tab.page.locator("html").getAttribute("data-theme"), await tab.button("Grid").getAttribute("aria-pressed")], ["dark", "false"]);
  await holds(tab, "##.");
});

scenario("a stroke that starts by leaving the name field is kept, and so is the name", async (tab) => {
  await tab.page.getByLabel("Document name").fill("Named");
  await tab.press([[0, 0], [1, 0]]);
  await tab.button("Undo your rename").waitFor();
  await tab.page.mouse.up();
  assert.deepEqual(await tab.grid([0, 0, 2, 0]), ["##."]);
  assert.equal((await tab.ok("document", { op: "info" })).name, "Named");
});
