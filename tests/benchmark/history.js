// What saving, opening and following another tab cost, against the size of a document and of its history.
import { drawLines } from "../browser/support/heap.js";
import { Tab } from "../browser/support/tab.js";
import { busyPicture, inFrames, median, milliseconds, pause, ratio, repeat, table, timeCall } from "./measure.js";
import { start } from "./starting.js";

async function busyDocument(open, side) {
  const tab = await open();
  await tab.ok("import_image", { dataUrl: busyPicture(side), as: "document" });
  await tab.ok("document", { op: "resize", region: [-8, -8, side - 9, side - 9] });
  await pause(3000);
  await tab.page.evaluate(() => {
    const size = (value) => value?.byteLength ?? (typeof value === "string" ? value.length : Object.values(value ?? {}).reduce((sum, part) => sum + size(part), 0));
    for (const name of ["add", "put"]) {
      const write = IDBObjectStore.prototype[name];
      IDBObjectStore.prototype[name] = function (value, ...rest) {
        window.written += size(value);
        return write.call(this, value, ...rest);
      };
    }
  });
  return tab;
}

async function bytesPerLine(tab, first, count) {
  await tab.page.evaluate(() => (window.written = 0));
  await drawLines(tab.page, first, first + count, 8);
  await pause(300);
  return Math.round((await tab.page.evaluate(() => window.written)) / count);
}

/** With a pause before each call, or about half of them would wait for the frame that shows the last. */
const callTime = async (tab, salt) =>
  median(await repeat(41, (round) => pause(150).then(() => timeCall(tab.page, "draw_pixel_art", { ops: `c #${salt}${10 + round};line 0 0 9 5` }))));

/** From the release of a stroke in one tab to the task after the frame that shows it in another. */
async function followTime(tab, url) {
  const other = await Tab.open(tab.page.context(), url);
  for (const each of [tab, other]) await each.ok("view", { region: [0, 0, 20, 20] });
  await pause(2000);
  await tab.page.evaluate(() => addEventListener("pointerup", (event) => (window.released = performance.timeOrigin + event.timeStamp)));
  const times = await repeat(9, async (round) => {
    await tab.setColor(`#ff00${round}0`);
    await tab.press([[2, round], [18, round]]);
    await other.page.evaluate(() => {
      window.shown = new Promise((resolve) => {
        for (const { prototype } of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
          const original = prototype.putImageData;
          prototype.putImageData = function (...input) {
            prototype.putImageData = original;
            setTimeout(() => resolve(performance.timeOrigin + performance.now()));
            return original.apply(this, input);
          };
        }
      });
    });
    await tab.page.mouse.up();
    const time = (await other.page.evaluate(() => window.shown)) - (await tab.page.evaluate(() => window.released));
    await pause(500);
    return time;
  });
  await other.page.close();
  return inFrames(median(times));
}

export async function history({ open, url }) {
  const rows = [];
  for (const side of [64, 2048]) {
    const tab = await busyDocument(open, side);
    rows.push([`bytes written for a 10-pixel line, on ${side}²`, await bytesPerLine(tab, 0, 1)]);
    rows.push([`a stroke shown in another tab, on ${side}²`, await followTime(tab, url)]);
    await tab.page.context().close();
  }
  const tab = await busyDocument(open, 256);
  await drawLines(tab.page, 0, 200, 8);
  await tab.ok("document", { op: "new", size: [256, 256] });
  await tab.ok("import_image", { dataUrl: busyPicture(256) });
  const fresh = await callTime(tab, "1234");
  await drawLines(tab.page, 0, 10_000, 120);
  const full = await callTime(tab, "4321");
  rows.push(["a small call, with under 50 steps of history", milliseconds(fresh)], ["the same, with history full", `${milliseconds(full)}, ${ratio(full, fresh)}`]);
  rows.push(["bytes for each of 1,000 more lines, snapshots included", await bytesPerLine(tab, 10_000, 1000)]);

  const copy = await open();
  await copy.ok("import_image", { dataUrl: (await tab.ok("export_pixel_art", { format: "aseprite", deliver: "data" })).dataUrl, as: "document" });
  await pause(1000);
  const contexts = [copy, tab].map(({ page }) => page.context());
  await Promise.all([copy.page.close(), tab.page.close()]);
  const starts = await repeat(11, async () => [await start(contexts[0], url), await start(contexts[1], url)]);
  const [bare, long] = [0, 1].map((index) => median(starts.map((pair) => pair[index])));
  rows.push(["opening a 256² picture with no history", milliseconds(bare)], ["the same picture, with 11,000 steps behind it", `${milliseconds(long)}, ${ratio(long, bare)}`]);
  table("History", ["measure", "Pixel Duet"], rows);
}
