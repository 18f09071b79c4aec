// History that lasts, a revert that is exact, and versions.
import assert from "node:assert/strict";
import { PNG } from "pngjs";
import { PHONE, bytesOf, scenario } from "./support/app.js";
import { arrange, documentName, entry, eventually, holds, info, keys, notice, paint } from "./support/editor.js";
import { click } from "./support/library.js";

async function firstPixelOf(canvas) {
  return [...PNG.sync.read(bytesOf(await canvas.evaluate((canvas) => canvas.toDataURL()))).data.subarray(0, 4)];
}

async function press(tab, text, name) {
  await tab.linger();
  await entry(tab, text).getByRole("button", { name, exact: true }).click();
}

scenario("a line in the colour of the agent's fill is whole when the fill is reverted", async (tab) => {
  await tab.newDocument(6, 2);
  await tab.draw("c #f00;rect 1 0 3 1 f");
  await tab.setColor("#f00");
  await tab.drag([[0, 0], [5, 0]]);
  await tab.drag([[2, 1]]);
  await press(tab, "Painted 6 pixels", "Revert");
  await holds(tab, "rrrrrr ..r...");
});

scenario("red under blue does not come back when both are reverted, and either can be brought back", async (tab) => {
  await tab.newDocument(3, 1);
  await paint(tab, "rr");
  await paint(tab, "bbb");
  await press(tab, "Painted 2 pixels", "Revert");
  await entry(tab, "Painted 3 pixels").getByRole("button", { name: "Revert" }).dblclick();
  await holds(tab, "...");
  await press(tab, "Painted 2 pixels", "Bring back");
  await holds(tab, "rr.");
});

const ABSENCES = {
  "the agent opens another document": async (tab) => {
    await tab.newDocument(1, 1, "Elsewhere");
    await tab.button("Back to Art").click();
    await eventually(() => documentName(tab), "Art");
    return tab;
  },
  "the page reloads": (tab) => tab.reload().then(() => tab),
  "the tab is closed": (tab, open) => tab.page.close().then(() => open()),
};
for (const [absence, goAway] of Object.entries(ABSENCES)) {
  scenario(`undo, redo, Revert and the journal are all there after ${absence}`, async (first, { open }) => {
    await first.newDocument(3, 1, "Art");
    await first.drag([[0, 0], [1, 0]]);
    await first.ok("edit", { op: "clear-canvas" });
    await first.drag([[2, 0]]);
    await keys(first, "Control+z");
    await first.saved();
    const tab = await goAway(first, open);
    await tab.button("Redo your pencil stroke").click();
    await press(tab, "Cleared the frame", "Revert");
    await holds(tab, "###");
    const { changes } = await tab.ok("read_canvas", { since: 0 });
    assert.deepEqual(changes.map(({ by }) => by).slice(0, 2), ["person", "agent"]);
    assert.equal((await tab.ok("edit", { op: "undo", steps: 9 })).applied, 4);
  });
}

scenario("a stroke that the agent undid and drew past can be brought back from Activity", async (tab) => {
  await tab.newDocument(3, 1);
  await tab.drag([[0, 0], [1, 0]]);
  await tab.ok("edit", { op: "undo" });
  await paint(tab, ".rr");
  await press(tab, "Your pencil stroke", "Bring back");
  await holds(tab, "#rr");
});

scenario("a layer that the agent removed returns with its art, whatever followed", async (tab) => {
  await tab.newDocument(3, 1);
  await tab.drag([[0, 0], [1, 0]]);
  await arrange(tab, "add-layer", { name: "Top" });
  await arrange(tab, "remove-layer", { layer: "Layer 1" });
  await paint(tab, ".rr");
  await arrange(tab, "add-frame");
  await press(tab, "Removed the layer", "Revert");
  assert.deepEqual((await info(tab)).layers, [{ name: "Layer 1" }, { name: "Top" }]);
  await holds(tab, "#rr");
});

for (const [screen, device] of Object.entries({ desktop: {}, phone: PHONE })) {
  scenario(`on a ${screen}, versions are listed, named, previewed, restored as one step and deleted`, device, async (tab) => {
    const openVersions = () => (screen === "phone" ? tab.choose("More", "Versions") : tab.button("Versions").click());
    const listed = () => tab.page.locator(".version-list span").allTextContents();
    const previewed = () => firstPixelOf(tab.page.locator(".version-detail canvas"));
    await tab.newDocument(2, 1);
    await tab.drag([[0, 0]]);
    await paint(tab, "rr");
    await openVersions();
    await eventually(listed, ["Before the agent's changes"]);
    await tab.page.getByLabel("Name", { exact: true }).fill("Red");
    await keys(tab, "Enter");
    await eventually(previewed, [255, 0, 0, 255]);
    await tab.button(/^Before the agent's changes/).click();
    await eventually(previewed, [0, 0, 0, 255]);
    await tab.page.getByLabel("Rename this version").fill("My dot");
    await keys(tab, "Enter");
    await eventually(listed, ["Red", "My dot"]);
    await tab.button("Restore").click();
    await notice(tab, 'Restored "My dot"');
    await holds(tab, "#.");
    await keys(tab, "Control+z");
    await holds(tab, "rr");
    await tab.saved();
    await tab.reload();
    await openVersions();
    await click(tab, "Delete this version", "Delete for good");
    await eventually(listed, ["My dot"]);
  });
}

scenario("the library shows the latest thumbnail of a document whose tab closed on it", async (first, { open }) => {
  await first.newDocument(1, 1, "Other");
  const tab = await open();
  await first.newDocument(1, 1, "Closed");
  await paint(first, "r");
  await first.page.close();
  await tab.button("Library").click();
  await eventually(() => firstPixelOf(tab.button("Open Closed").locator("canvas")), [255, 0, 0, 255]);
});
