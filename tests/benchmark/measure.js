// The clocks that the tables share. The floor and the app are measured by the same code.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { PNG } from "pngjs";
import { serveSite } from "../browser/support/browser.js";
import { heapBytes } from "../browser/support/heap.js";
import { dataUrlOf } from "../browser/support/tab.js";

const FRAME_MS = 1000 / 60;

export const median = (values) => values.toSorted((first, second) => first - second)[values.length >> 1];
export const milliseconds = (value) => `${value.toFixed(1)} ms`;
export const ratio = (value, floor) => `${(value / floor).toFixed(2)}×`;
export const inFrames = (time) => `${milliseconds(time)}, ${(time / FRAME_MS).toFixed(1)} frames`;
export const pause = (duration) => new Promise((resolve) => setTimeout(resolve, duration));

export async function repeat(count, measure) {
  const values = [];
  for (let round = 0; round < count; round++) values.push(await measure(round));
  return values;
}

export function table(title, head, rows) {
  const line = (cells) => `| ${cells.join(" | ")} |`;
  console.log([`\n## ${title}\n`, line(head), line(head.map(() => "---")), ...rows.map(line)].join("\n"));
}

export const COMPARED = ["measure", "floor", "Pixel Duet", "ratio", "target", "result"];

/** A row under `COMPARED`. */
export function compared(name, floor, measured, target, written = milliseconds) {
  const verdict = target ? [`${target}×`, measured / floor <= target ? "met" : "missed"] : ["", ""];
  return [name, written(floor), written(measured), ratio(measured, floor), ...verdict];
}

export function serveFloor() {
  const folder = "target/floor";
  mkdirSync(folder, { recursive: true });
  cpSync("tests/benchmark/floor.html", `${folder}/index.html`);
  writeFileSync(`${folder}/_headers`, "");
  return serveSite({ folder });
}

/** From an input event's timestamp to the task after the frame that shows its effect. */
export async function inputToFrame(page, type, send) {
  await page.evaluate((type) => {
    window.measured = new Promise((resolve) => {
      const listener = (event) =>
        requestAnimationFrame(() => {
          const channel = new MessageChannel();
          channel.port1.onmessage = () => resolve(performance.now() - event.timeStamp);
          channel.port2.postMessage(0);
        });
      addEventListener(type, listener, { once: true });
    });
  }, type);
  await send();
  return page.evaluate(() => window.measured);
}

/** From a mouse or key press to the presentation of its frame, by Chromium's own EventLatency trace. */
export async function inputToPresented(page, type, send) {
  const browser = page.context().browser();
  await browser.startTracing(page, { categories: ["input"] });
  await pause(150);
  await send();
  await pause(150);
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  const events = traceEvents.filter(({ name }) => name === "EventLatency");
  const began = events.findLast(({ args }) => args?.event_latency?.event_type === type);
  const ended = events.find(({ ph, id2, ts }) => ph === "e" && id2.local === began.id2.local && ts > began.ts);
  const presented = traceEvents.some(({ name, id2 }) => name.endsWith("ToPresentationCompositorFrame") && id2.local === began.id2.local);
  // Chromium does not always tie a press to the frame that answers it; then the time is not to presentation.
  return presented ? (ended.ts - began.ts) / 1000 : undefined;
}

/** The page's longest task, by Chromium's trace, during an action and until it has been idle for a second. */
export async function longestTask({ page }, action) {
  const browser = page.context().browser();
  await browser.startTracing(page, { categories: ["disabled-by-default-devtools.timeline"] });
  await action();
  await page.evaluate(async () => {
    // Only other work makes a timer late.
    for (let quietSince = performance.now(); performance.now() - quietSince < 1000; ) {
      const began = performance.now();
      await new Promise((resolve) => setTimeout(resolve, 5));
      if (performance.now() - began > 20) quietSince = performance.now();
    }
  });
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  const threads = traceEvents.filter(({ args }) => args?.name === "CrRendererMain");
  const tasks = traceEvents.filter(({ name, pid, tid }) => name === "RunTask" && threads.some((thread) => thread.pid === pid && thread.tid === tid));
  return tasks.reduce((longest, { dur = 0 }) => Math.max(longest, dur / 1000), -Infinity);
}

/** A click, whose button is looked for beforehand: that takes the page's thread for longer than the click does. */
export async function clickOn(tab, name) {
  await tab.button(name).hover();
  return () => tab.page.mouse.down().then(() => tab.page.mouse.up());
}

/** Starts counting frames. The function that it returns waits for one more, and gives the number dropped. */
export async function watchFrames(page) {
  await page.evaluate(() => {
    window.ticks = [];
    const tick = (time) => window.ticks?.push(time) && requestAnimationFrame(tick);
    requestAnimationFrame(tick);
  });
  return async () => {
    const ticks = await page.evaluate(async () => {
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      const { ticks } = window;
      window.ticks = null;
      return ticks;
    });
    return ticks.slice(1).reduce((sum, tick, index) => sum + Math.max(0, Math.round((tick - ticks[index]) / FRAME_MS) - 1), 0);
  };
}

/** Gives a function that reads how many milliseconds the page has spent in script. */
export async function watchScriptTime(page) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable");
  return async () => (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ScriptDuration").value * 1000;
}

/** A 200-move stroke: its time until the frame after release, its dropped frames, and its script time. */
export async function stroke(page, round = 0) {
  const scriptTime = await watchScriptTime(page);
  const at = (move) => [340 + move * 1.8, 340 + Math.sin(move / 12 + round) * 160];
  await page.mouse.move(...at(0));
  const countDropped = await watchFrames(page);
  const [scriptBefore, began] = [await scriptTime(), performance.now()];
  await page.mouse.down();
  for (let move = 1; move <= 200; move++) await page.mouse.move(...at(move));
  await page.mouse.up();
  const dropped = await countDropped();
  const time = performance.now() - began;
  return { time, dropped, script: (await scriptTime()) - scriptBefore };
}

export const mebibytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MiB`;
export const heapSize = async (page) => mebibytes(await heapBytes(page));

/** A picture in which no two tiles are equal, so that sharing saves nothing. */
export function busyPicture(side, seed = 1, alpha = 255) {
  const picture = new PNG({ width: side, height: side });
  let state = seed;
  for (let index = 0; index < side * side; index++) {
    if (index % 8 === 0) state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    const shade = (state >>> 28) * 16;
    picture.data.set([shade, 255 - shade, (seed * 40) % 256, alpha], index * 4);
  }
  return dataUrlOf(PNG.sync.write(picture));
}

/** A tool call's time inside the page, saving included. */
export function timeCall(page, name, input) {
  return page.evaluate(async ([name, input]) => {
    const tool = (await document.modelContext.getTools()).find((tool) => tool.name === name);
    const began = performance.now();
    const result = await document.modelContext.executeTool(tool, input);
    if (!result.startsWith('{"ok":true')) throw new Error(result);
    return performance.now() - began;
  }, [name, input]);
}
