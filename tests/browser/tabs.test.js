// Several documents of the library, in tabs and side by side.
import assert from "node:assert/strict";
import { pixelsOf, scenario } from "./support/app.js";
import { eventually, holds, keys, paint } from "./support/editor.js";
import { tabNames } from "./support/opened.js";

async function withTwo(tab) {
  await tab.newDocument(8, 8, "One");
  await paint(tab, "rr");
  assert.equal(await tab.page.locator(".tabs").count(), 0, "one document needs no tab");
  await tab.newDocument(8, 8, "Two");
  await paint(tab, ". bb");
}

scenario("tabs keep their own view, selection and undo, paste between them, and outlast a reload", async (tab) => {
  await withTwo(tab);
  await tab.button("Tab of One").click();
  await eventually(() => tabNames(tab), "[One] Two");
  await keys(tab, "Control+a", "Control+c", "-");
  const view = await tab.view();
  await keys(tab, "PageDown", "Control+v");
  await eventually(() => tab.grid([0, 0, 1, 1]), ["rr", "bb"]);
  await keys(tab, "Escape");
  assert.notDeepEqual(await tab.view(), view);
  await keys(tab, "PageUp");
  assert.deepEqual([await tab.view(), (await tab.ok("read_canvas")).selection !== undefined], [view, true]);
  await keys(tab, "Control+z", "PageUp");
  await holds(tab, "rr bb");

  await tab.reload();
  await eventually(() => tabNames(tab), "One [Two]");
  await tab.button("Close the tab of Two").dblclick();
  await eventually(() => tab.page.getByLabel("Document name").inputValue(), "One");
  await holds(tab, ".. ..");
  assert.equal((await tab.ok("document", { op: "list" })).documents.length, 2);
});

scenario("side by side, each document keeps its side, and a double click on the other one only goes there", async (tab) => {
  await withTwo(tab);
  await tab.button("Side by side").click();
  const [beside, stage] = [".beside", ".stage"].map((selector) => tab.page.locator(selector));
  const colorsIn = async (pane) => {
    await tab.painted();
    const shown = new Set(pixelsOf(await tab.screenshot({ clip: await pane.boundingBox() })).values());
    return ["#ff0000", "#0000ff"].filter((color) => shown.has(color));
  };
  await beside.waitFor();
  await eventually(async () => [await colorsIn(beside), await colorsIn(stage)], [["#ff0000"], ["#0000ff"]]);
  const left = await beside.boundingBox();
  await tab.page.mouse.dblclick(left.x + left.width / 2, left.y + left.height / 2);
  await eventually(() => tabNames(tab), "[One] Two");
  assert.deepEqual([await stage.boundingBox(), (await tab.pixels()).size], [left, 2]);
  await eventually(async () => [await colorsIn(stage), await colorsIn(beside)], [["#ff0000"], ["#0000ff"]]);
  await tab.linger();
  await tab.drag([[2, 0]]);
  await holds(tab, "rr#");
  await tab.button("Side by side").click();
  await beside.waitFor({ state: "hidden" });
});

scenario("Export again repeats the last export, also after a reload", async (tab) => {
  await tab.newDocument(8, 8, "One");
  await keys(tab, "Control+Shift+e");
  await tab.page.getByLabel("Format").selectOption("Animated GIF");
  await Promise.all([tab.page.waitForEvent("download"), tab.button("Download").click()]);
  await paint(tab, "r");
  await tab.reload();
  const [download] = await Promise.all([tab.page.waitForEvent("download"), keys(tab, "Control+Shift+e")]);
  assert.deepEqual([download.suggestedFilename(), await tab.page.getByRole("dialog").count()], ["One.gif", 0]);
});
