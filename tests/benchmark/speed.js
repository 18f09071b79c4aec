// Response times as ratios to the floor page, measured in turns in one run.
import { cpSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { serveSite } from "../browser/support/browser.js";
import { DESKTOP } from "../browser/support/tab.js";
import { busyPicture, inputToFrame, inputToPresented, median, milliseconds, pause, ratio, repeat, stroke, table } from "./measure.js";

const ROUNDS = 15;

/** Medians for a fill and its undo. `types` name their events for `measure`. */
async function fillAndUndo(page, measure, types) {
  await page.mouse.move(500, 300);
  const rounds = await repeat(ROUNDS, async (round) => {
    // An uneven pause, so that inputs fall at every phase of the frame clock.
    await pause(300 + ((round * 7) % 17));
    const fill = await measure(page, types[0], () => page.mouse.down());
    await page.mouse.up();
    await page.keyboard.down("Control");
    await pause(300 + ((round * 5) % 17));
    const undo = await measure(page, types[1], () => page.keyboard.down("z"));
    await page.keyboard.up("z");
    await page.keyboard.up("Control");
    return [fill, undo];
  });
  return [0, 1].map((index) => median(rounds.map((times) => times[index]).filter(Boolean)) ?? NaN);
}

const presented = (page) => fillAndUndo(page, inputToPresented, ["MOUSE_PRESSED", "KEY_PRESSED"]);

async function responses(page) {
  return [...(await presented(page)), ...(await fillAndUndo(page, inputToFrame, ["pointerdown", "keydown"]))];
}

/** From navigation to the task after the first frame with the canvas drawn and, for the app, its tools registered. */
export async function start(context, url, isApp) {
  const page = await context.newPage();
  await page.addInitScript((isApp) => {
    const registered = new Promise((resolve) => {
      const { registerTool } = ModelContext.prototype;
      const tools = [];
      ModelContext.prototype.registerTool = function (...given) {
        if (tools.push(registerTool.apply(this, given)) === 8) Promise.all(tools).then(() => resolve(performance.now()));
        return tools.at(-1);
      };
    });
    const drawn = async () => {
      const isDrawn = () => (isApp ? document.querySelector(".stage > canvas")?.style.width : document.readyState !== "loading");
      do await new Promise(requestAnimationFrame);
      while (!isDrawn());
      return new Promise((resolve) => setTimeout(() => resolve(performance.now())));
    };
    window.started = Promise.all([drawn(), isApp ? registered : 0]).then((times) => Math.max(...times));
  }, isApp);
  await page.goto(url);
  const time = await page.evaluate(() => window.started);
  await pause(isApp ? 900 : 200);
  await page.close();
  return time;
}

export async function speed({ browser, url, open, folder: site }) {
  const folder = mkdtempSync(join(tmpdir(), "pixel-duet-floor-"));
  cpSync("tests/benchmark/floor.html", join(folder, "index.html"));
  writeFileSync(join(folder, "_headers"), "");
  const floorSite = await serveSite({ folder });
  const floor = await browser.newPage(DESKTOP);
  await floor.goto(floorSite.url);
  const floorFill = await responses(floor);

  const tab = await open();
  await tab.draw("c #369;bucket 0 0");
  await tab.ok("view", { region: [-512, -512, 511, 511] });
  await tab.page.keyboard.press("g");
  const appFill = await responses(tab.page);
  // A plain canvas needs no scaling. With art in opposite corners, all of it does.
  await tab.draw("c #fff;ellipse -512 -512 -400 -400 f;ellipse 400 400 511 511 f");
  await pause(2000);
  const aroundArt = await presented(tab.page);

  for (let layer = 1; layer <= 8; layer++) {
    if (layer > 1) await tab.ok("document", { op: "add-layer" });
    await tab.ok("import_image", { dataUrl: busyPicture(1024, layer, layer > 1 ? 128 : 255), origin: [-512, -512], layer: `Layer ${layer}` });
  }
  await tab.page.keyboard.press("b");
  await floor.goto(`${floorSite.url}?stroke`);
  await pause(2000);
  const strokes = await repeat(5, async (round) => [await stroke(floor, round), await stroke(tab.page, round)]);
  const [floorStroke, appStroke] = [0, 1].map((index) => median(strokes.map((pair) => pair[index].time)));
  const dropped = [0, 1].map((index) => strokes.map((pair) => pair[index].dropped).join(", "));
  await Promise.all([floor.close(), tab.page.context().close()]);

  const starts = async (fresh) => {
    const kept = await browser.newContext(DESKTOP);
    const once = async (url, isApp) => {
      const context = fresh ? await browser.newContext(DESKTOP) : kept;
      const time = await start(context, url, isApp);
      if (fresh) await context.close();
      return time;
    };
    const rounds = await repeat(9, async () => [await once(floorSite.url, false), await once(url, true)]);
    await kept.close();
    return [0, 1].map((index) => median(rounds.map((pair) => pair[index])));
  };
  const [first, later] = [await starts(true), await starts(false)];
  floorSite.close();
  rmSync(folder, { recursive: true });

  const needed = readdirSync(site).filter((name) => /^(index\.html|pixel-duet-|icon\.svg|manifest)/.test(name));
  const bytes = needed.reduce((sum, name) => sum + gzipSync(readFileSync(join(site, name)), { level: 9 }).length, 0);
  const row = (name, floorTime, time, target) => [name, milliseconds(floorTime), milliseconds(time), ratio(time, floorTime), ...(target ? [`${target}×`, time / floorTime <= target ? "met" : "missed"] : ["", ""])];
  table("Speed", ["measure", "floor", "Pixel Duet", "ratio", "target", "result"], [
    row("1024² fill, pointer down to presented", floorFill[0], appFill[0], 1.5),
    row("its undo", floorFill[1], appFill[1], 2),
    ...["the fill", "the undo"].map((name, index) => row(`${name}, around art in opposite corners`, floorFill[index], aroundArt[index])),
    ...["the fill", "the undo"].map((name, index) => row(`${name}, main thread only`, floorFill[index + 2], appFill[index + 2])),
    row("first visit, to tools registered and canvas drawn", ...first, 3),
    row("a later visit", ...later, 3),
    row("a 200-move stroke on 8 full 1024² layers", floorStroke, appStroke, 1.1),
    ["frames dropped in each of those strokes", ...dropped, "", "none", /[1-9]/.test(dropped[1]) ? "missed" : "met"],
    ["gzipped bytes to start", "", `${Math.round(bytes / 1000)} KB`, "", "500 KB", bytes <= 500_000 ? "met" : "missed"],
  ]);
}
