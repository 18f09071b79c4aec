// Starts Chromium and the built site.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { serve } from "../../../scripts/site/server.js";

export const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"];
// Each new window would load the address bar's popups as pages, which costs more than starting the app. This flag replaces
// Playwright's own, so the rest are those of its list that bear on these tests.
const UNWANTED_FEATURES = [
  "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "AimEnabled", "AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "HttpsFirstBalancedModeAutoEnable",
  "HttpsUpgrades", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "PaintHolding", "PreconnectToSearch",
];
export const WEBMCP = "--enable-features=WebMCP";

export function findProgram(setting, names) {
  const candidates = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const found = process.env[setting] ?? candidates.find((path) => existsSync(path));
  if (!found) throw new Error(`Install ${names[0]}, or set ${setting} to its path.`);
  return found;
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export const chromiumPath = () => findProgram("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
export const launchOptions = ({ webmcp = true } = {}) => ({ executablePath: chromiumPath(), args: [...QUIET, `--disable-features=${UNWANTED_FEATURES}`, ...(webmcp ? [WEBMCP] : [])] });
export const launch = (options) => chromium.launch(launchOptions(options));
export const serveSite = (options) => serve({ folder: process.env.SITE ?? "dist", ...options });

/** Filling the offline cache is a fifth of a short test's work, so a profile has a service worker only if it asks. */
export async function newProfile(browser, { hasServiceWorker = false, ...options }) {
  const context = await browser.newContext(options);
  if (!hasServiceWorker) await context.addInitScript(() => globalThis.ServiceWorkerContainer && (ServiceWorkerContainer.prototype.register = async () => {}));
  return context;
}
