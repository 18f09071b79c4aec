import assert from "node:assert/strict";
import { PNG } from "pngjs";
import { DESKTOP, PHONE, scenario } from "./support/app.js";
import { violationsIn } from "./support/axe.js";
import { activeTool, arrange, command, dialogShown, documentName, eventually, focused, holding, holds, info, keys, paint, penColor, tabTo } from "./support/editor.js";

const inTheme = (dark) => (context) => context.addInitScript((dark) => localStorage.setItem("pixel-duet:preferences:v1", JSON.stringify({ dark })), dark);

for (const [screen, device] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
  for (const theme of ["light", "dark"]) {
    // Without transitions, contrast is never measured halfway through one.
    const options = { ...device, reducedMotion: "reduce", prepare: inTheme(theme === "dark") };
    scenario(`axe-core finds no violation on a ${screen} in the ${theme} theme, with any dialog or sheet, or in the Generator`, options, async (tab, { open }) => {
      const found = [];
      const check = async (state, shown = tab) => found.push(...(await violationsIn(shown)).map((violation) => `${state}: ${violation}`));
      const click = (name) => tab.button(name).click();
      const dialog = async (title, opening) => {
        await opening();
        await dialogShown(tab, title);
        await check(title);
        await keys(tab, "Escape");
        await tab.page.getByRole("dialog").waitFor({ state: "hidden" });
      };
      assert.equal((await tab.page.locator("html").getAttribute("data-theme")) ?? "light", theme);
      await check("first visit");
      await dialog("New document", () => click("New sprite…"));
      await tab.newDocument(16, 16);
      await arrange(tab, "add-frame");
      await arrange(tab, "tag", { name: "Walk", frame: "1-2" });
      await paint(tab, "rg");
      await tab.call("draw_pixel_art", { ops: "nonsense" });
      await tab.ok("read_canvas");
      await click("Mirror left-right");
      await keys(tab, "Control+a");
      await check("at work");
      await dialog("Library", async () => {
        await click("Library");
        const { name } = await info(tab);
        await click(`Duplicate ${name}`);
        await click(`Delete ${name} 2`);
        await tab.page.getByText("Bin (1)").click();
        await click("Delete");
      });
      await dialog("Canvas size", () => (screen === "phone" ? tab.choose("More", "Canvas 16×16") : click("Canvas 16×16")));
      await dialog("Versions", async () => {
        await (screen === "phone" ? tab.choose("More", "Versions") : click("Versions"));
        await click("Save a version");
        await tab.button("Restore").waitFor();
      });
      await dialog("Draw with an agent", () => click(/^Agent: /));
      await dialog("Keys", () => keys(tab, "?"));
      await dialog("Commands", () => keys(tab, "Control+k"));
      for (const title of ["Outline", "Drop shadow", "Hue", "Scale the sprite", "Make a ramp"]) await dialog(title, () => command(tab, title));
      await dialog("Onion skin", () => command(tab, "onion settings"));
      for (const key of ["Shift+T", "Shift+G", "t", "b"]) await keys(tab, key).then(() => check(key));
      await dialog("Export", () => keys(tab, "Control+e"));
      const buffer = PNG.sync.write({ width: 2, height: 2, data: Buffer.alloc(16, 255) });
      await dialog("Import", () => tab.page.locator("#file-picker").setInputFiles({ name: "white.png", mimeType: "image/png", buffer }));
      for (const sheet of screen === "phone" ? ["Colour", "Layers", "Activity", "Frames"] : []) {
        await click(sheet);
        await check(sheet);
      }
      await click(screen === "phone" ? "More" : "Presets and files");
      await check("a menu");
      await keys(tab, "Escape");
      await dialog("Tags", () => click("Tags"));
      await click("Duplicate frame");
      await arrange(tab, "set-layer", { locked: true });
      await dialog("Go ahead?", () => click("Delete frame"));
      await check("Generator", await open("?mode=generator"));
      assert.deepEqual(found, []);
    });
  }
}

/** Tabs through the page, and returns the enabled controls that were never reached or showed no focus. */
async function missedByTab(tab) {
  await tab.painted();
  const count = await tab.page.evaluate(() => {
    const controls = [...(document.querySelector("dialog[open]") ?? document).querySelectorAll("button, input, select, a[href], [role=slider], .stage > canvas[tabindex]")];
    // A grid of swatches is one stop.
    window.missed = new Set(controls.filter((control) => control.checkVisibility({ visibilityProperty: true }) && !control.matches(':disabled, .swatch[tabindex="-1"]')));
    window.onkeyup = () => getComputedStyle(document.activeElement).outlineStyle !== "none" && window.missed.delete(document.activeElement);
    [...window.missed][0].focus();
    return window.missed.size;
  });
  // From the first control to the last, since past either end the focus is in the browser's own controls.
  await keys(tab, "Tab", "Shift+Tab");
  for (let presses = 0; presses < count + 4 && (await tab.page.evaluate(() => window.missed.size)); presses++) await keys(tab, "Tab");
  return tab.page.evaluate(() => [...window.missed].map((control) => control.ariaLabel ?? control.outerHTML));
}

scenario("Tab reaches every control and shows where it is, in the Studio, its dialogs and the Generator", async (tab, { open }) => {
  await paint(tab, "rg");
  await tab.button("Mirror left-right").click();
  await keys(tab, "Control+a");
  assert.deepEqual(await missedByTab(tab), []);
  for (const [opener, last] of [["Library", "Open Untitled"], ["Export", "Download"], ["Tags", "Set tag"], ["Canvas 1024×1024", "Resize"]]) {
    await tab.button(opener).first().press("Enter");
    await tab.button(last).waitFor();
    assert.deepEqual(await missedByTab(tab), [], opener);
    await tab.button("Close").press("Enter");
    await eventually(() => focused(tab), opener);
  }
  assert.deepEqual(await missedByTab(await open("?mode=generator")), []);
});

scenario("the keyboard alone picks a tool and a colour, draws, and adds a layer and a frame", async (tab) => {
  await tabTo(tab, "Rectangle");
  await keys(tab, "Space");
  assert.equal(await activeTool(tab), "Rectangle");
  await tabTo(tab, "Canvas");
  await holding(tab, "Enter", () => keys(tab, "ArrowRight", "ArrowRight", "ArrowDown", "ArrowDown"));
  await holds(tab, "###. #.#. ###.");
  await tabTo(tab, "Saturation and brightness");
  await keys(tab, ...Array(5).fill("ArrowUp"));
  assert.equal(await penColor(tab), "#1a1a1a");
  await tabTo(tab, "#000000");
  await keys(tab, "ArrowRight", "ArrowDown", "Enter");
  assert.equal(await penColor(tab), "#99e550");
  for (const [name, key] of [["Add layer", "Enter"], ["Opacity", "Home"], ["Add frame", "Space"]]) {
    await tabTo(tab, name);
    await keys(tab, key);
  }
  const { layers, frames } = await info(tab);
  assert.deepEqual([layers, frames], [[{ name: "Layer 1" }, { name: "Layer 2", opacity: 0 }], 2]);
});

scenario("the keyboard's focus stays on a control when the one that was pressed goes away", async (tab) => {
  const lost = [];
  const press = async (name, ...more) => {
    await tab.button(name).press("Enter");
    await tab.painted();
    await keys(tab, ...more);
    await tab.painted();
    if ((await focused(tab)) === "body") lost.push(name);
  };
  await paint(tab, "r");
  await press("Rename layer", "Enter");
  await tab.button("Library").press("Enter");
  await press("Delete Untitled");
  await tab.page.getByText("Bin (1)").press("Enter");
  await press("Delete");
  await press("Keep");
  await press("New");
  assert.deepEqual(lost, []);
});

scenario("renaming a layer starts with its name selected, so that typing replaces it", async (tab) => {
  await tab.button("Rename layer").press("Enter");
  await eventually(() => focused(tab), "Layer name");
  await tab.painted();
  await keys(tab, "A", "Enter");
  assert.deepEqual((await info(tab)).layers, [{ name: "A" }]);
});

scenario("Escape drops a layer's typed name, and either key returns to its row", async (tab) => {
  for (const [key, name] of [["Escape", "Layer 1"], ["Enter", "A"]]) {
    await tab.button("Rename layer").press("Enter");
    await eventually(() => focused(tab), "Layer name");
    await keys(tab, "A", key);
    await tab.page.locator(".layer [aria-current=true]:focus").waitFor();
    assert.deepEqual((await info(tab)).layers, [{ name }]);
  }
});

scenario("Escape closes a dialog from a name field that has not been changed", async (tab) => {
  await tab.button("Tags").press("Enter");
  await tab.page.getByLabel("Tag name").press("Escape");
  await eventually(() => tab.page.getByRole("dialog").count(), 0);
});

scenario("Enter in a field of the new document dialog creates it", async (tab) => {
  await tab.button("New sprite…").press("Enter");
  await tab.page.getByLabel("Name", { exact: true }).fill("Knight");
  await tab.page.getByLabel("Width").fill("24");
  await keys(tab, "Enter");
  await eventually(() => documentName(tab), "Knight");
});

scenario("a key pressed right after Escape has closed a dialog is not lost", async (tab) => {
  for (const [key, tool] of Array(4).fill([["e", "Eraser"], ["b", "Pencil"]]).flat()) {
    await keys(tab, "?");
    await tab.page.getByRole("dialog").waitFor();
    await tab.page.keyboard.press("Escape");
    await tab.page.keyboard.press(key);
    await eventually(() => activeTool(tab), tool);
  }
});
