// How soon the page can be used, beside the floor page and on a slow phone.
import { serveSite } from "../browser/support/browser.js";
import { firstStroke, goToCanvas, hasControls, isDrawn } from "./first-visit.js";
import { DESKTOP, PHONE } from "../browser/support/tab.js";
import { COMPARED, compared, median, milliseconds, pause, repeat, serveFloor, table } from "./measure.js";

/** The "Slow 4G" of Chrome's developer tools, in milliseconds and bytes a second. */
const SLOW_4G = { offline: false, latency: 562.5, downloadThroughput: 180_000, uploadThroughput: 84_375 };
const isParsed = () => document.readyState !== "loading";

/** From navigation to the task after the first frame in which `isReady` holds and, for the app, its tools are registered. */
export async function start(context, url, isReady = isDrawn) {
  const [page, isApp] = [await context.newPage(), isReady !== isParsed];
  const watch = (isReady, isApp) => {
    const registered = new Promise((resolve) => {
      const { registerTool } = ModelContext.prototype;
      const tools = [];
      ModelContext.prototype.registerTool = function (...given) {
        if (tools.push(registerTool.apply(this, given)) === 8) Promise.all(tools).then(() => resolve(performance.now()));
        return tools.at(-1);
      };
    });
    const drawn = async () => {
      do await new Promise(requestAnimationFrame);
      while (!isReady());
      return new Promise((resolve) => setTimeout(() => resolve(performance.now())));
    };
    window.started = Promise.all([drawn(), isApp ? registered : 0]).then((times) => Math.max(...times));
  };
  await page.addInitScript(`(${watch})(${isReady}, ${isApp})`);
  await page.goto(url);
  const time = await page.evaluate(() => window.started);
  await pause(isApp ? 1200 : 200);
  await page.close();
  return time;
}

/** The time from navigation to the frame after a first stroke. */
async function onSlowPhone(browser, url) {
  const page = await browser.newPage(PHONE);
  const session = await page.context().newCDPSession(page);
  await session.send("Network.enable");
  await session.send("Network.emulateNetworkConditions", SLOW_4G);
  await session.send("Emulation.setCPUThrottlingRate", { rate: 4 });
  await page.addInitScript(() => {
    const afterFrame = (resolve) => requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    window.stroked = new Promise((resolve) => addEventListener("pointerup", () => afterFrame(resolve)));
  });
  await goToCanvas(page, url);
  await firstStroke(page, true);
  const stroked = await page.evaluate(() => window.stroked);
  await page.getByRole("button", { name: /^Undo your/ }).click();
  await page.close();
  return stroked;
}

/** What is transferred until a first stroke is saved. */
async function bytesToStroke(browser, url) {
  const page = await browser.newPage({ ...PHONE, serviceWorkers: "block" });
  await page.goto(url);
  await page.waitForFunction(hasControls);
  await firstStroke(page, true);
  await page.getByRole("button", { name: /^Undo your/ }).waitFor();
  const sizes = await page.evaluate(() => performance.getEntries().map(({ encodedBodySize = 0 }) => encodedBodySize));
  await page.close();
  return sizes.reduce((sum, size) => sum + size);
}

export async function starting({ browser, url, folder }) {
  const floorSite = await serveFloor();
  const visits = async (fresh) => {
    const kept = await browser.newContext(DESKTOP);
    const once = async (url, isReady) => {
      const context = fresh ? await browser.newContext(DESKTOP) : kept;
      const time = await start(context, url, isReady);
      if (fresh) await context.close();
      return time;
    };
    const rounds = await repeat(9, async () => [await once(floorSite.url, isParsed), await once(url, hasControls)]);
    await kept.close();
    return [0, 1].map((index) => median(rounds.map((pair) => pair[index])));
  };
  const [first, later] = [await visits(true), await visits(false)];
  floorSite.close();

  const site = await serveSite({ folder, gzip: true });
  const bytes = await bytesToStroke(browser, site.url);
  const phone = await repeat(7, () => onSlowPhone(browser, site.url));
  site.close();
  table("Starting", COMPARED, [
    compared("first visit, until the controls work", ...first, 2.5),
    compared("a later visit", ...later),
    ["gzipped bytes until a first stroke", "", `${Math.round(bytes / 1000)} KB`, "", "", ""],
    ["a first stroke on a slow phone", "", milliseconds(median(phone)), "", "", ""],
  ]);
}
