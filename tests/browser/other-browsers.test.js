// Drawing, reloading, importing and exporting in Firefox and in WebKit, which have no WebMCP.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { PNG } from "pngjs";
import { serveSite } from "./support/browser.js";
import { pngOf } from "./support/files.js";
import { startFirefox } from "./support/firefox.js";
import { pointingIn } from "./support/pointing.js";
import { retrying } from "./support/storage.js";
import { bytesOf, pixelsOf } from "./support/tab.js";
import { startWebKit } from "./support/webkit.js";

/** The editor, in a browser that offers only `visit`, `evaluate`, `drag`, `type` and `pick`. */
function editorIn(browser, folder) {
  const { click, drag, middleOf } = pointingIn(browser);
  const press = (name) => click(`button[aria-label^="${name}"]:enabled`);
  return {
    async draw(points) {
      await drag(...points);
      await middleOf('button[aria-label^="Undo"]:enabled');
      await middleOf('.save-state[data-state="Saved"]');
    },
    async open(name, bytes) {
      writeFileSync(join(folder, name), bytes);
      await browser.pick(join(folder, name));
      await press("Open as a new document");
      await retrying(async () => assert.equal(await browser.evaluate(() => document.querySelector(".top .name").value), name.split(".")[0]));
      await middleOf('.save-state[data-state="Saved"]');
    },
    async exported(name) {
      await press("Export");
      await retrying(async () => assert.equal(await browser.evaluate(() => document.activeElement.ariaLabel), "Download"));
      await browser.evaluate(() => document.querySelector('[aria-label="Scale"]').focus() ?? document.activeElement.select());
      await browser.type("1");
      await press("Download");
      return retrying(() => pixelsOf(PNG.sync.read(readFileSync(join(folder, `${name}.png`)))));
    },
  };
}

const pixels = (rows) => pixelsOf(PNG.sync.read(pngOf(rows)));

for (const [name, start] of Object.entries({ Firefox: startFirefox, WebKit: startWebKit })) {
  test(`in ${name}, art is drawn, reloaded, imported and exported`, { timeout: 300_000 }, async (context) => {
    const [folder, site] = [mkdtempSync(join(tmpdir(), "pixel-duet-browser-")), await serveSite()];
    context.after(site.close);
    const browser = await start(folder);
    context.after(async () => {
      await browser.close();
      rmSync(folder, { recursive: true, maxRetries: 5 });
    });
    const editor = editorIn(browser, folder);
    await browser.visit(site.url);
    await editor.draw([[0, 0], [3, 0], [3, 2]]);
    await browser.visit(site.url);
    assert.deepEqual(await editor.exported("Untitled"), pixels(["####", "...#", "...#"]));

    await editor.open("sprite.bin", pngOf(["r.g.", ".b.."]));
    await browser.type("l");
    await editor.draw([[2, 1], [3, 1]]);
    await browser.visit(site.url);
    assert.deepEqual(await editor.exported("sprite"), pixels(["r.g.", ".b##"]));

    // A JPEG is the one kind that the browser itself decodes, in the worker.
    const jpeg = await browser.evaluate(() => {
      const canvas = Object.assign(document.createElement("canvas"), { width: 8, height: 8 });
      canvas.getContext("2d").fillRect(0, 0, 8, 8);
      return canvas.toDataURL("image/jpeg");
    });
    await editor.open("photo.jpg", bytesOf(jpeg));
    assert.deepEqual(await editor.exported("photo"), pixels(Array(8).fill("########")));
  });
}
