import assert from "node:assert/strict";
import { PHONE, range, scenario } from "./support/app.js";

scenario("the tap right after a quick stroke is not swallowed", PHONE, async (tab) => {
  const session = await tab.page.context().newCDPSession(tab.page);
  const [from, to] = await tab.locate([[-4, -4], [4, 4]]);
  for (const [type, touchPoints] of [["touchStart", [from]], ["touchMove", [to]], ["touchEnd", []]]) {
    await session.send("Input.dispatchTouchEvent", { type, touchPoints });
  }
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
