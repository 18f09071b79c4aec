// Ten times the layers, and ten times the documents. The tools' table has the pixels, and the animation's the frames.
import { hasControls } from "./first-visit.js";
import { busyPicture, clickOn, heapSize, longestTask, median, milliseconds, pause, ratio, repeat, stroke, table, timeCall } from "./measure.js";
import { start } from "./starting.js";

const callTime = async (tab, name, inputAt) => median(await repeat(9, (round) => pause(150).then(() => timeCall(tab.page, name, inputAt(round)))));
const lineTime = (tab) => callTime(tab, "draw_pixel_art", (round) => ({ ops: `c #12${round};line 0 0 9 5` }));
const startTime = async (tab, url) => median(await repeat(3, () => start(tab.page.context(), url, hasControls)));

async function withLayers({ open, url }, count) {
  const tab = await open();
  await tab.newDocument(256, 256);
  for (let layer = 1; layer <= count; layer++) {
    if (layer > 1) await tab.ok("document", { op: "add-layer" });
    await tab.ok("import_image", { dataUrl: busyPicture(256, layer, 128), layer: `Layer ${layer}` });
  }
  await pause(2000);
  const times = {
    "a small call": await lineTime(tab),
    "script time in a 200-move stroke": median(await repeat(3, (round) => stroke(tab.page, round).then(({ script }) => script))),
    "the longest task in hiding a layer": await longestTask(tab, await clickOn(tab, `Hide Layer ${count}`)),
    "a visit, until the controls work": await startTime(tab, url),
  };
  return { times, heap: await heapSize(tab.page) };
}

async function withDocuments({ open, url }, count) {
  const tab = await open();
  for (let number = 1; number <= count; number++) {
    await tab.ok("document", { op: "new", name: `Sprite ${number}`, size: [32, 32] });
    await tab.draw(`c #${100 + (number % 900)};ellipse 0 0 31 ${number % 32} f`);
  }
  await tab.reload();
  await pause(2000);
  const times = {
    "a small call": await lineTime(tab),
    "`document`, listing them": await callTime(tab, "document", () => ({ op: "list" })),
    "a visit, until the controls work": await startTime(tab, url),
    "the longest task in opening the library": await longestTask(tab, await clickOn(tab, "Library")),
  };
  return { times, heap: await heapSize(tab.page) };
}

export async function growth(setting) {
  for (const [title, measure, few] of [["full, translucent 256² layers", withLayers, 25], ["32² documents", withDocuments, 100]]) {
    const [small, large] = [await measure(setting, few), await measure(setting, few * 10)];
    table("Growth", [title, few, few * 10, "growth"], [
      ...Object.entries(small.times).map(([name, time]) => [name, milliseconds(time), milliseconds(large.times[name]), ratio(large.times[name], time)]),
      ["peak wasm heap", small.heap, large.heap, ratio(parseFloat(large.heap), parseFloat(small.heap))],
    ]);
    await Promise.all(setting.browser.contexts().map((context) => context.close()));
  }
}
