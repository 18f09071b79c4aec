// Firefox, over WebDriver BiDi.
import puppeteer from "puppeteer-core";
import { findProgram } from "./browser.js";
import { DESKTOP } from "./tab.js";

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

export async function startFirefox(folder) {
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: findProgram("FIREFOX", ["firefox-esr", "firefox"]),
    defaultViewport: DESKTOP.viewport,
    timeout: 120_000,
    extraPrefsFirefox: { ...QUIET, "browser.download.folderList": 2, "browser.download.dir": folder },
  });
  const page = await browser.newPage();
  return {
    visit: (url) => page.goto(url),
    evaluate: (script, ...input) => page.evaluate(script, ...input),
    async drag([first, ...rest]) {
      await page.mouse.move(first.x, first.y);
      await page.mouse.down();
      for (const { x, y } of rest) await page.mouse.move(x, y);
      await page.mouse.up();
    },
    type: (text) => page.keyboard.type(text),
    pick: async (path) => (await page.$("#file-picker")).uploadFile(path),
    close: () => browser.close(),
  };
}
