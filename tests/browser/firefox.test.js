import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { PNG } from "pngjs";
import puppeteer from "puppeteer-core";
import { DESKTOP, Tab, pixelsOf, range } from "./support/app.js";
import { findProgram, serveSite } from "./support/browser.js";

const QUIET = {
  "app.normandy.enabled": false,
  "app.update.enabled": false,
  "browser.region.network.url": "",
  "browser.safebrowsing.downloads.enabled": false,
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  // Whatever has no switch still finds no host but this one.
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
};

test("in Firefox a stroke is drawn, survives a reload and is exported", { timeout: 300_000 }, async (context) => {
  const folder = mkdtempSync(join(tmpdir(), "pixel-duet-downloads-"));
  const site = await serveSite();
  context.after(() => {
    site.close();
    rmSync(folder, { recursive: true });
  });
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: findProgram("FIREFOX", ["firefox-esr", "firefox"]),
    defaultViewport: DESKTOP.viewport,
    timeout: 120_000,
    extraPrefsFirefox: { ...QUIET, "browser.download.folderList": 2, "browser.download.dir": folder },
  });
  context.after(() => browser.close());
  const page = await browser.newPage();
  const tab = Object.assign(new Tab(), { page });
  page.on("pageerror", (error) => tab.problems.push(String(error)));
  page.on("console", (message) => message.type() === "error" && tab.problems.push(message.text()));
  await page.goto(site.url);
  await tab.ready();

  await tab.drag([[0, 0], [5, 0], [5, 2]]);
  await page.waitForSelector('button[aria-label^="Undo"]:enabled');
  await page.waitForSelector('.save-state[data-state="Saved"]');
  await tab.reload();
  await page.locator('button[aria-label^="Export"]').click();
  await page.locator("dialog input[type=number]").fill("1");
  await page.locator('button[aria-label="Download"]').click();

  // Firefox makes an empty file first, and moves the whole one over it.
  const finished = () => readdirSync(folder).map((name) => join(folder, name)).find((path) => path.endsWith(".png") && statSync(path, { throwIfNoEntry: false })?.size);
  while (!finished()) await pause(50, undefined, { signal: context.signal });
  const stroke = [...range(0, 5).map((x) => `${x},0`), "5,1", "5,2"];
  assert.deepEqual(pixelsOf(PNG.sync.read(readFileSync(finished()))), new Map(stroke.map((point) => [point, "#000000"])));
  assert.deepEqual(tab.problems, []);
});
