// Starts Chromium and the built site.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { serve } from "../../../scripts/site/server.js";

export const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"];
export const WEBMCP = "--enable-features=WebMCP";

export function findProgram(setting, names) {
  const candidates = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const found = process.env[setting] ?? candidates.find((path) => existsSync(path));
  if (!found) throw new Error(`Install ${names[0]}, or set ${setting} to its path.`);
  return found;
}

export const chromiumPath = () => findProgram("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
export const launchOptions = ({ webmcp = true } = {}) => ({ executablePath: chromiumPath(), args: [...QUIET, ...(webmcp ? [WEBMCP] : [])] });
export const launch = (options) => chromium.launch(launchOptions(options));
export const serveSite = (options) => serve({ folder: process.env.SITE ?? "dist", ...options });
