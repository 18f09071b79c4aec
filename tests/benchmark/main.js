// Prints the tables behind docs/performance.md. Arguments name the tables to print.
// With BASELINE at the folder of another build, each table is followed by that build's.
import { existsSync, readdirSync } from "node:fs";
import { cpus } from "node:os";
import { launch, serveSite } from "../browser/support/browser.js";
import { drawLines, watchHeap } from "../browser/support/heap.js";
import { stored } from "../browser/support/storage.js";
import { DESKTOP, Tab } from "../browser/support/tab.js";
import { exactReadTokens, spriteReadOverhead, toolListTokens } from "../browser/support/tokens.js";
import { artist, strokes } from "./artist.js";
import { growth } from "./growth.js";
import { history } from "./history.js";
import { large } from "./large.js";
import { busyPicture, heapSize, median, milliseconds, pause, ratio, repeat, stroke, table, timeCall } from "./measure.js";
import { project } from "./project.js";
import { sharing } from "./sharing.js";
import { speed } from "./speed.js";
import { sprites } from "./sprites.js";
import { starting } from "./starting.js";
import { steps } from "./steps.js";

const ART = "../shared/data/art";

async function tokens({ open }) {
  const tab = await open();
  const files = existsSync(ART) ? readdirSync(ART).filter((name) => name.endsWith(".png")).map((name) => `${ART}/${name}`) : undefined;
  table("Tokens", ["measure", "Pixel Duet", "target"], [
    ["names, descriptions and schemas of the 8 Studio tools", await toolListTokens(tab), 2000],
    ["a read of a 16×16 sprite, less `palette` and `rows`", await spriteReadOverhead(tab), 90],
    ["exact reads, all pages, of 30 public pictures", files ? await exactReadTokens(tab, files) : "skipped: no pictures", 68700],
  ]);
}

/** Each tool on a full canvas in which no two tiles are equal. A changing call is undone after each round. */
async function toolTimes(tab, side) {
  const [last, dataUrl] = [side - 1, busyPicture(side, 2)];
  await tab.newDocument(side, side);
  await tab.ok("import_image", { dataUrl: busyPicture(side) });
  await tab.ok("view");
  const calls = [
    ["`draw_pixel_art`, a 16×16 sprite", "draw_pixel_art", { palette: { k: "#222" }, rows: Array(16).fill("k".repeat(16)) }, true],
    ["`draw_pixel_art`, a rectangle over all of it", "draw_pixel_art", { ops: `c #123;rect 0 0 ${last} ${last} f` }, true],
    ["`draw_pixel_art`, `recolor` in every tile", "draw_pixel_art", { ops: "recolor #00ff28 #123" }, true],
    ["`read_canvas`, an overview", "read_canvas", {}],
    ["`read_canvas`, a first exact page", "read_canvas", { exact: true }],
    ["`selection`, flipping all of it", "selection", { op: "flip-left-right", region: [0, 0, last, last] }, true],
    ["`edit`, clearing it", "edit", { op: "clear-canvas" }, true],
    ["`view`", "view", {}],
    ["`export_pixel_art`, PNG", "export_pixel_art", { scale: 1 }],
    ["`document`, copying the frame", "document", { op: "add-frame", copy: true }, true],
    ["`import_image`, a PNG over all of it", "import_image", { dataUrl }, true],
  ];
  const times = [];
  for (const [label, name, input, changes] of calls) {
    const once = async () => {
      const time = await timeCall(tab.page, name, input);
      if (changes) await tab.ok("edit", { op: "undo" });
      await pause(250);
      return time;
    };
    times.push([label, median(await repeat(3, once))]);
  }
  const heap = await heapSize(tab.page);
  await tab.page.context().close();
  return { times, heap };
}

async function tools({ open }) {
  const [small, large] = [await toolTimes(await open(), 1024), await toolTimes(await open(), 3238)];
  table("Tools", ["call", "1024²", "3238², ten times the pixels", "growth"], [
    ...small.times.map(([label, time], index) => [label, milliseconds(time), milliseconds(large.times[index][1]), ratio(large.times[index][1], time)]),
    ["peak wasm heap", small.heap, large.heap, ratio(parseFloat(large.heap), parseFloat(small.heap))],
  ]);
}

async function animation({ open }) {
  const rows = [];
  for (const [frames, playing] of [[1, false], [100, false], [1000, false], [100, true]]) {
    const tab = await open();
    await tab.newDocument(256, 256);
    for (let layer = 1; layer <= 8; layer++) {
      if (layer > 1) await tab.ok("document", { op: "add-layer" });
      await tab.ok("import_image", { dataUrl: busyPicture(256, layer, layer > 1 ? 128 : 255), layer: `Layer ${layer}` });
    }
    if (frames > 1) await tab.ok("document", { op: "add-frame", copy: true, count: frames - 1 });
    for (let frame = 1; frame <= Math.min(frames, 100); frame++) await tab.draw(`c #fff;text ${frame * 2} 8 "${frame}"`, { frame, layer: "Layer 8" });
    if (playing) await tab.button("Onion skin").click().then(() => tab.ok("document", { op: "play" }));
    await pause(2000);
    const strokes = await repeat(3, (round) => stroke(tab.page, round));
    rows.push([frames, playing ? "on" : "off", milliseconds(median(strokes.map(({ script }) => script))), strokes.map(({ dropped }) => dropped).join(", ")]);
    await tab.page.context().close();
  }
  table("Animation", ["frames of 256×256, 8 layers", "onion skin and preview", "script time in a 200-move stroke", "frames dropped in each"], rows);
}

async function memory({ open }) {
  const tab = await open();
  await tab.ok("import_image", { dataUrl: busyPicture(1024), origin: [-512, -512] });
  const session = await tab.page.context().newCDPSession(tab.page);
  await session.send("Performance.enable");
  const metric = async (wanted) => (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === wanted).value;
  const rows = [];
  for (const range of [[0, 1000], [1000, 2000], [2000, 5000], [5000, 10_000]]) {
    await drawLines(tab.page, ...range, 500);
    await pause(2000);
    await session.send("HeapProfiler.collectGarbage");
    rows.push([range[1], await heapSize(tab.page), `${((await metric("JSHeapUsedSize")) / 2 ** 20).toFixed(1)} MiB`, `${(JSON.stringify(await stored(tab)).length * 0.75 / 2 ** 20).toFixed(1)} MiB`]);
  }
  table("Memory", ["edits on a full 1024² canvas", "wasm heap", "JavaScript heap", "stored"], rows);
  const [script, tasks] = [await metric("ScriptDuration"), await metric("TaskDuration")];
  await pause(5000);
  const spent = async (name, before) => milliseconds(((await metric(name)) - before) * 1000);
  console.log(`\nIdle for 5 s: ${await spent("ScriptDuration", script)} of script, ${await spent("TaskDuration", tasks)} of main-thread tasks.`);
}

const tables = { tokens, speed, starting, large, steps, tools, growth, history, animation, sprites, artist, strokes, memory, sharing, project };
const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(tables);
if (wanted.some((name) => !tables[name])) throw new Error(`The tables are: ${Object.keys(tables).join(", ")}.`);
const browser = await launch();

async function measure(name, folder) {
  const site = await serveSite({ folder });
  const open = async () => {
    const context = await browser.newContext(DESKTOP);
    await watchHeap(context);
    return Tab.open(context, site.url);
  };
  await tables[name]({ browser, url: site.url, open, folder }).finally(site.close);
  await Promise.all(browser.contexts().map((context) => context.close()));
}

try {
  console.log(`Chromium ${browser.version()}, headless, on ${cpus().length} cores of ${cpus()[0].model}`);
  for (const name of wanted) {
    await measure(name, process.env.SITE ?? "dist");
    if (!process.env.BASELINE) continue;
    console.log("\nThe baseline:");
    await measure(name, process.env.BASELINE);
  }
} finally {
  await browser.close();
}
