// Pointing at the editor in a browser that offers only `evaluate` and `drag`.
import assert from "node:assert/strict";
import { retrying } from "./storage.js";

export function pointingIn(browser) {
  const middleOf = (selector) =>
    retrying(async () => {
      const box = await browser.evaluate((selector) => document.querySelector(selector)?.getBoundingClientRect().toJSON(), selector);
      assert.ok(box?.width, `no ${selector}`);
      return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    });
  return {
    middleOf,
    click: async (selector) => browser.drag([await middleOf(selector)]),
    /** Through some pixels, once the last of the controls around the canvas is there. */
    async drag(...points) {
      await middleOf(".status");
      const [scale, left, top] = await browser.evaluate(() => ["a", "e", "f"].map((part) => document.querySelector(".guides g").getScreenCTM()[part]));
      await browser.drag(points.map(([x, y]) => ({ x: left + (x + 0.5) * scale, y: top + (y + 0.5) * scale })));
    },
  };
}
