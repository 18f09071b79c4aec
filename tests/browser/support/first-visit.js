// A first visit up to its first stroke. Run by itself, this lists the functions that such visits run, for the build.
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { LIST, NAMED, takeNames, wasmSplit } from "../../../scripts/site/split.js";
import { launch, serveSite } from "./browser.js";
import { DESKTOP, PHONE } from "./tab.js";

export const REST = "**/*_rest.wasm";
export const hasControls = () => Boolean(document.querySelector(".stage > canvas")?.style.width && document.querySelector("footer button"));

export const isDrawn = () => Boolean(document.querySelector(".stage > canvas")?.style.width);

/** A short line near the middle of the screen, by finger on a phone and otherwise by mouse. It asks the page nothing. */
export async function firstStroke(page, hasTouch, restMs = 0) {
  const { width, height } = page.viewportSize();
  const points = [0, 1, 2, 3].map((step) => ({ x: width / 2 - 30 + step * 20, y: height / 2 - 20 + step * 14 }));
  if (hasTouch) {
    const session = await page.context().newCDPSession(page);
    for (const [step, at] of points.entries()) await session.send("Input.dispatchTouchEvent", { type: step ? "touchMove" : "touchStart", touchPoints: [at] });
    await pause(restMs);
    return session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  }
  await Promise.all([page.mouse.move(points[0].x, points[0].y), page.mouse.down()]);
  for (const at of points.slice(1)) await page.mouse.move(at.x, at.y, { steps: 3 });
  await pause(restMs);
  await page.mouse.up();
}

/** Returns when a person would see the canvas. A question to the page would wait for the page's thread. */
export async function goToCanvas(page, url) {
  const watch = async (isDrawn) => {
    while (!isDrawn()) await new Promise(requestAnimationFrame);
    console.log("drawn");
  };
  await page.addInitScript(`(${watch})(${isDrawn})`);
  await Promise.all([page.waitForEvent("console", (message) => message.text() === "drawn"), page.goto(url, { waitUntil: "commit" })]);
}

export async function lookAround(page) {
  const middles = await page.locator("button").evaluateAll((buttons) => buttons.map((button) => button.getBoundingClientRect()).map(({ x, y, width, height }) => [x + width / 2, y + height / 2]));
  for (const middle of middles) await page.mouse.move(...middle);
}

/** For each function, whether it has run. The profile is a hash of 8 bytes, then a time for each. */
function readProfile(count) {
  const { memory, __write_profile } = window.instrumented;
  const start = memory.grow(4) * 65536;
  __write_profile(start, 4 * 65536);
  return Array.from(new Uint32Array(memory.buffer, start + 8, count), Boolean);
}

async function listFunctions() {
  const { bare, keys } = takeNames(readFileSync(NAMED));
  const [whole, instrumented] = ["bare", "instrumented"].map((name) => NAMED.replace("named", name));
  writeFileSync(whole, bare);
  if (!wasmSplit(["--instrument", whole, "-o", instrumented])) throw new Error("This needs binaryen's wasm-split.");
  const [site, listed] = [await serveSite(), new Set()];
  // On a slow processor things overlap that otherwise follow each other, which runs other code.
  const visits = [[DESKTOP, true], [{ ...DESKTOP, colorScheme: "dark" }, false], [PHONE, false], [DESKTOP, true, 3], [DESKTOP, true, 8], [PHONE, true, 6]];
  visits.push([DESKTOP, true, 6, 0], [DESKTOP, true, 6, 2000], [PHONE, true, 4, 0], [PHONE, false, 6, 2000]);
  for (const [device, webmcp, slowness, earlyStrokeMs] of visits) {
    const browser = await launch({ webmcp });
    const page = await browser.newPage(device);
    await page.route("**/*_first.wasm", (route) => route.fulfill({ path: instrumented, contentType: "application/wasm" }));
    await page.route(REST, () => {});
    await (await page.context().newCDPSession(page)).send("Emulation.setCPUThrottlingRate", { rate: slowness ?? 1 });
    await page.addInitScript(() => {
      const { instantiate } = WebAssembly;
      WebAssembly.instantiate = (...given) => instantiate(...given).then((instance) => ((window.instrumented = instance.exports), instance));
    });
    await goToCanvas(page, site.url);
    if (earlyStrokeMs !== undefined) await firstStroke(page, device.hasTouch, earlyStrokeMs);
    await page.waitForFunction(hasControls);
    if (slowness) await firstStroke(page, device.hasTouch).then(() => lookAround(page));
    // An agent's call, up to where it waits for the rest.
    if (webmcp) await page.evaluate(async () => void document.modelContext.executeTool((await document.modelContext.getTools())[0], { ops: "px 0 0" }));
    // Long enough for what follows a start or a step by a timer.
    for (const wait of earlyStrokeMs === undefined ? [1500, 100, 5000] : []) await page.waitForTimeout(wait).then(() => firstStroke(page, device.hasTouch));
    // Nor should looking around, or choosing a colour, wait for the rest.
    await lookAround(page);
    if (!device.hasTouch) await page.locator(".swatches .swatch").nth(3).click();
    await firstStroke(page, device.hasTouch);
    await page.waitForTimeout(500);
    // A page that is being left cannot load anything.
    await page.evaluate(() => {
      Object.defineProperties(document, { hidden: { value: true }, visibilityState: { value: "hidden" } });
      for (const type of ["blur", "beforeunload", "pagehide"]) dispatchEvent(new Event(type));
      document.dispatchEvent(new Event("visibilitychange"));
    });
    for (const [position, hasRun] of (await page.evaluate(readProfile, keys.length)).entries()) if (hasRun) listed.add(keys[position]);
    await browser.close();
  }
  site.close();
  writeFileSync(LIST, `${[...listed].sort().join("\n")}\n`);
}

if (process.argv[1] === import.meta.filename) await listFunctions();
