// Looks into the browser's storage, makes it fail, and launches browsers that Playwright cannot provide.
import { setTimeout as pause } from "node:timers/promises";
import puppeteer from "puppeteer-core";
import { launchOptions } from "./browser.js";
import { downloaded } from "./files.js";
import { PATIENCE_MS, Tab } from "./tab.js";

/** Repeats `check` until it stops throwing, and returns its value. */
export async function retrying(check) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await pause(25)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Writes `{store: {key: value}}` into IndexedDB, arrays as bytes, and returns all that it then holds, bytes in base64. */
export function stored(tab, writes = {}) {
  return tab.page.evaluate(async (writes) => {
    const result = (request) => new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: () => reject(request.error) }));
    const database = await result(indexedDB.open("pixel-duet"));
    const transaction = database.transaction([...database.objectStoreNames].filter((name) => name !== "generator"), "readwrite");
    const finished = new Promise((resolve, reject) => Object.assign(transaction, { oncomplete: resolve, onabort: reject }));
    const contents = {};
    for (const name of transaction.objectStoreNames) {
      const store = transaction.objectStore(name);
      for (const [key, value] of Object.entries(writes[name] ?? {})) store.put(Array.isArray(value) ? Uint8Array.from(value) : value, key);
      const [keys, values] = await Promise.all([result(store.getAllKeys()), result(store.getAll())]);
      contents[name] = Object.fromEntries(keys.map((key, index) => [key, JSON.parse(JSON.stringify(values[index], (_, value) => value?.toBase64?.() ?? value))]));
    }
    await finished;
    database.close();
    return contents;
  }, writes);
}

/** Whether an entry of the log writes pixels, or removes or brings back something that may hold some. */
export function changesArt(base64) {
  const bytes = Buffer.from(base64, "base64");
  let at = 1;
  const number = () => {
    let [value, scale] = [0, 1];
    for (; bytes[at] >= 0x80; scale *= 0x80) value += (bytes[at++] - 0x80) * scale;
    return value + bytes[at++] * scale;
  };
  // Its id, seat, time, revision and actor come before the length of its JSON.
  const length = Array.from({ length: 7 }, number).at(-1);
  const records = JSON.parse(bytes.subarray(at, (at += length))).at(-1);
  // Its legend and recipe come between that and its writes.
  for (let field = 0; field < 2; field++) {
    const length = number();
    at += length;
  }
  return number() > 0 || records.some(({ Set: [id, fields] = [] }) => fields && "removed" in fields && !id.Tag && !id.Swatch && !id.Variant);
}

/** Chromium remembers for a while that there was room, so a quota must be set before any write. A known device starts with none. */
export const UNWRITTEN = { prepare: (context) => context.addInitScript(() => origin !== "null" && localStorage.setItem("pixel-duet:device:v1", "1")) };

/** Sets the site's quota in bytes, or without a size lifts it. */
export async function quotaOf(tab) {
  const session = await tab.page.context().newCDPSession(tab.page);
  return (quotaSize) => session.send("Storage.overrideQuotaForOrigin", { origin: new URL(tab.page.url()).origin, quotaSize });
}

/** Clicks a button or link, and returns the bytes of the download that it starts. */
export const downloadFrom = async (tab, control) => (await downloaded(tab, () => control.click())).bytes;

/** Whether the page would ask before it closes. */
export const guardsUnload = (tab) =>
  tab.page.evaluate(() => {
    const event = document.createEvent("BeforeUnloadEvent");
    event.initEvent("beforeunload", false, true);
    return !dispatchEvent(event);
  });

/** Puppeteer gives the browser's process, and lets a tab be hidden, where Playwright keeps every tab visible. */
export async function launchPlain(options) {
  const { executablePath, args } = launchOptions();
  const browser = await puppeteer.launch({ executablePath, args: [...args, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])], pipe: true, ...options });
  return { browser, open: (url) => Tab.open(browser, url) };
}
