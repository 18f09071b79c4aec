// How soon the page can be used, beside the floor page and on a slow phone.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { launchOptions, serveSite } from "../browser/support/browser.js";
import { firstStroke, goToCanvas, hasControls, isDrawn } from "./first-visit.js";
import { DESKTOP, PHONE, Tab } from "../browser/support/tab.js";
import { COMPARED, compared, median, milliseconds, pause, repeat, serveFloor, stroke, table } from "./measure.js";

/** The "Slow 4G" of Chrome's developer tools, in milliseconds and bytes a second. */
const SLOW_4G = { offline: false, latency: 562.5, downloadThroughput: 180_000, uploadThroughput: 84_375 };
const PHONE_LIMITS_MS = { stroke: 5200, whole: 9800 };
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

/** The times from navigation to the frame after a first stroke, and until all of the editor has loaded. */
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
  await page.waitForFunction(() => !("loading" in document.documentElement.dataset), null, { timeout: 60_000 });
  const whole = await page.evaluate(() => performance.now());
  await page.close();
  return { stroke: stroked, whole };
}

/** What is transferred until a first stroke is saved. */
async function bytesToStroke(browser, url) {
  const page = await browser.newPage({ ...PHONE, serviceWorkers: "block" });
  await page.route("**/split_lazy.wasm", () => {});
  await page.goto(url);
  await page.waitForFunction(hasControls);
  await firstStroke(page, true);
  await page.getByRole("button", { name: /^Undo your/ }).waitFor();
  const sizes = await page.evaluate(() => performance.getEntries().map(({ encodedBodySize = 0 }) => encodedBodySize));
  await page.close();
  return sizes.reduce((sum, size) => sum + size);
}

/** A profile on disk that has drawn on the site. Unlike a private window, it lets the browser keep compiled code. */
async function usedProfile(url) {
  const folder = mkdtempSync(join(tmpdir(), "pixel-duet-"));
  const context = await chromium.launchPersistentContext(folder, { ...launchOptions(), ...DESKTOP });
  await repeat(2, async (round) => {
    const { page } = await Tab.open(context, url);
    await repeat(3, (index) => stroke(page, round * 3 + index));
    await pause(3000);
    await page.close();
  });
  return [context, () => context.close().then(() => rmSync(folder, { recursive: true }))];
}

export async function starting({ browser, url, folder }) {
  const floorSite = await serveFloor();
  /** With no `kept` profile, each visit is in a new one. */
  const visits = async (kept) => {
    const once = async (url, isReady) => {
      const context = kept ?? (await browser.newContext(DESKTOP));
      const time = await start(context, url, isReady);
      if (!kept) await context.close();
      return time;
    };
    const rounds = await repeat(9, async () => [await once(floorSite.url, isParsed), await once(url, hasControls)]);
    return [0, 1].map((index) => median(rounds.map((pair) => pair[index])));
  };
  const [first, inPrivate] = [await visits(), await visits(await browser.newContext(DESKTOP))];
  const [profile, removeProfile] = await usedProfile(url);
  const later = await visits(profile).finally(removeProfile);
  floorSite.close();

  const site = await serveSite({ folder, gzip: true });
  const bytes = await bytesToStroke(browser, site.url);
  const phone = await repeat(3, () => onSlowPhone(browser, site.url));
  site.close();
  const onPhone = (name, key) => {
    const time = median(phone.map((times) => times[key]));
    return [name, "", milliseconds(time), "", `${PHONE_LIMITS_MS[key]} ms`, time <= PHONE_LIMITS_MS[key] ? "met" : "missed"];
  };
  table("Starting", COMPARED, [
    compared("first visit, until the controls work", ...first),
    compared("a later visit, in a private window", ...inPrivate, 2.5),
    compared("a later visit, after some drawing", ...later, 2.5),
    ["gzipped bytes until a first stroke", "", `${Math.round(bytes / 1000)} KB`, "", "", ""],
    onPhone("a first stroke on a slow phone", "stroke"),
    onPhone("the whole editor there", "whole"),
  ]);
}
