import assert from "node:assert/strict";
import { PHONE, PHONE_ON_ITS_SIDE, range, scenario } from "./support/app.js";
import { arrange, devices, eventually, info, keys, paint } from "./support/editor.js";

const stageOf = (tab) => tab.page.locator(".stage").boundingBox();

/** The names of buttons that lie outside the window, or are cut off by what holds them. */
const outOfSight = (tab, selector) =>
  tab.page.locator(selector).evaluateAll((controls) =>
    controls.filter((control) => {
      const { left, top, right, bottom } = control.getBoundingClientRect();
      const middle = (top + bottom) / 2;
      return control.checkVisibility() && ![left + 4, right - 4].every((x) => control.contains(document.elementFromPoint(x, middle)));
    }).map((control) => control.ariaLabel ?? control.textContent),
  );

scenario("the tap right after a quick stroke is not swallowed", PHONE, async (tab) => {
  await (await devices(tab)).stroke([[-4, -4], [4, 4]]);
  await tab.button("Colour").tap();
  await tab.page.getByLabel("Hex colour").waitFor();
  assert.equal((await tab.pixels()).size, 9);
});

scenario("a long layer list opens on the person's layer", PHONE, async (tab) => {
  for (const number of range(2, 12)) await tab.ok("document", { op: "add-layer", name: `Layer ${number}` });
  await tab.button("Layers").tap();
  await tab.page.waitForFunction(() => document.querySelector(".layer-list").scrollTop > 0);
  const [row, list] = await Promise.all([tab.button("Layer 1").boundingBox(), tab.page.locator(".layer-list").boundingBox()]);
  assert.ok(row.y >= list.y && row.y + row.height <= list.y + list.height + 1);
});

scenario("a phone on its side leaves the canvas most of the height, and turning it fits the sprite again", PHONE, async (tab) => {
  await tab.newDocument(32, 32);
  for (const [width, height] of [[844, 390], [844, 290], [390, 844]]) {
    await tab.page.setViewportSize({ width, height });
    await eventually(() => tab.page.evaluate(() => [innerWidth, innerHeight]), [width, height]);
    await tab.painted();
    const [stage, { scale, left, top }] = [await stageOf(tab), await tab.view()];
    assert.ok(stage.height > height * 0.6, `${stage.height} of ${height}`);
    assert.ok(left >= stage.x && top >= stage.y && scale * 32 > 0.8 * Math.min(stage.width, stage.height), `at ${width}×${height}`);
  }
});

scenario("at 1024×768 every option and command of the bars is in sight, with any tool and a selection", { viewport: { width: 1024, height: 768 } }, async (tab) => {
  await paint(tab, "rg");
  await keys(tab, "Control+a");
  const stage = await stageOf(tab);
  const check = async () =>
    assert.deepEqual([await outOfSight(tab, ".options :is(button, input, select, textarea), header button, .controls button"), await stageOf(tab)], [[], stage]);
  for (const family of await tab.page.locator(".rail .tools button").all()) {
    await family.click();
    await check();
    for (const tool of await tab.page.locator(".relatives button").all()) await tool.click().then(check);
  }
});

scenario("layers take the room that the feed does not need, and a new swatch is brought into sight", async (tab) => {
  await tab.button("Add layer").click({ clickCount: 19 });
  const rows = (await tab.page.locator(".layer-list").boundingBox()).height / (await tab.page.locator(".layer").first().boundingBox()).height;
  assert.ok(rows >= 5, `${rows} rows`);
  await tab.setColor("#123456");
  await tab.button("Add this colour to the palette").click();
  await eventually(() => outOfSight(tab, '.swatch[aria-label="#123456"]'), []);
});

scenario("the wheel scrolls the frames, and a tagged animation plays whole or by its tag", async (tab) => {
  await arrange(tab, "add-frame", { count: 40 });
  await tab.button("Frame 1").hover();
  await tab.page.mouse.wheel(0, 2000);
  await eventually(() => outOfSight(tab, '[aria-label="Frame 40"]').then(async (hidden) => [hidden, await tab.button("Frame 40").count()]), [[], 1]);
  await arrange(tab, "tag", { name: "Walk", frame: "1-2" });
  await arrange(tab, "set-frame", { frame: "all", duration: 20 });
  await tab.button("Play").click();
  await tab.page.locator('.preview[data-frame="2"]').waitFor();
  await tab.button("Play only this tag").click();
  await tab.page.waitForFunction(() => document.querySelector(".preview").dataset.frame > 2);
});

scenario("a device that is set to dark opens dark, until the person chooses", { colorScheme: "dark" }, async (tab, { open }) => {
  const theme = ({ page }) => page.locator("html").getAttribute("data-theme");
  assert.deepEqual([await theme(tab), await theme(await open("?mode=generator"))], ["dark", "dark"]);
  await tab.button("Theme").click();
  await tab.reload();
  assert.notEqual(await theme(tab), "dark");
});

scenario("swatches, layers and frames are reordered by touch, and swatches by key", PHONE, async (tab) => {
  const { touch } = await devices(tab);
  const carry = async (sheet, ...names) => {
    await tab.button(sheet).tap();
    const boxes = await Promise.all(names.map((name) => tab.button(name).first().boundingBox()));
    const [from, to] = boxes.map(({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 }));
    await touch("touchStart", [from]);
    await tab.page.waitForTimeout(400);
    for (const share of [0.5, 1]) await touch("touchMove", [{ x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share }]);
    await touch("touchEnd");
  };
  await arrange(tab, "set-palette", { colors: ["#ff0000", "#00ff00", "#0000ff"] });
  await arrange(tab, "add-layer", { name: "Top" });
  await arrange(tab, "add-frame", { duration: 200 });
  await carry("Layers", "Top", "Layer 1");
  await carry("Frames", "Frame 1", "Frame 2");
  await carry("Colour", "#ff0000", "#0000ff");
  await tab.button("#00ff00").press("Shift+ArrowRight");
  const { palette, layers, durations } = await info(tab);
  assert.deepEqual([palette, layers.map(({ name }) => name), durations], [["#0000ff", "#00ff00", "#ff0000"], ["Top", "Layer 1"], [200, 100]]);
});

for (const [way, device] of Object.entries({ upright: PHONE, "on its side": PHONE_ON_ITS_SIDE })) {
  scenario(`on a phone held ${way}, no notice covers a dialog's buttons or breaks a word`, device, async (tab) => {
    await tab.newDocument(8, 8, "Knight of the forty-letter long name now");
    await tab.button("Library").tap();
    await tab.button(/^Duplicate Knight/).tap();
    // The dialog grows with the copy's card, which comes after the notice.
    await eventually(() => tab.page.locator(".card").count(), 2);
    const toast = tab.page.locator("dialog .toast");
    const [notice, buttons] = [await toast.boundingBox(), await tab.button("New").boundingBox()];
    assert.ok(notice.y + notice.height <= buttons.y || notice.y >= buttons.y + buttons.height);
    const brokenWords = await toast.evaluate((toast) => {
      const text = [...toast.childNodes].find((node) => node.nodeType === Node.TEXT_NODE);
      return [...text.data.matchAll(/\w+/g)].filter(({ index, 0: word }) => {
        const range = new Range();
        range.setStart(text, index);
        range.setEnd(text, index + word.length);
        return range.getClientRects().length > 1;
      }).map(([word]) => word);
    });
    assert.deepEqual(brokenWords, []);
  });
}
