// `pixel-duet open` on a game's folder, and a person in its page.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { PNG } from "pngjs";
import { PROGRAM } from "./relay.js";
import { Tab, pixelsOf } from "./tab.js";
import { Terminal } from "./terminal.js";

export const SHEETS = '# How the art is built.\n[[export]]\nfrom = "art/*.aseprite"\nto = "assets/{name}.png"\nformat = "sheet"\n';

/** It shares its data with the folder's terminals, and has a bin beside the folder. */
export async function startOpen(folder, ...words) {
  const [data, home] = ["data", "home"].map((name) => resolve(folder.path, "..", name));
  const options = { cwd: folder.path, env: { ...process.env, XDG_DATA_HOME: home } };
  const child = spawn(PROGRAM, ["open", "--no-browser", "--data", data, ...words], options);
  const ended = once(child, "exit");
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  const failed = once(child, "close").then(() => Promise.reject(new Error(log)));
  failed.catch(() => {});
  const [address] = await Promise.race([once(createInterface(child.stdout), "line"), failed]);
  const stop = (signal) => (child.kill(signal), ended.then(([code]) => code));
  folder.terminals.push({ client: { close: () => stop("SIGKILL") } });
  return { address, stop };
}

/** Makes 8×8 sprites, each with a red pixel in its corner. Their history is kept apart, so they are new to the others. */
export async function makeSprites(folder, paths) {
  const maker = await Terminal.start(folder, { data: "maker" });
  for (const file of paths) {
    await maker.document("new", { file, size: [8, 8] });
    await maker.draw("c #f00;px 0 0", { file });
  }
  await maker.client.close();
}

export async function visitFolder(context, address) {
  const tab = await Tab.open(context, address);
  await tab.page.getByRole("complementary", { name: "Files" }).waitFor();
  return tab;
}

export async function openFile(tab, path) {
  await tab.button(`Open ${path}`).click();
  await tab.page.locator("header").getByRole("button", { name: path, exact: true }).waitFor();
  await tab.linger();
}

export const tabNames = (tab) => tab.page.locator(".tab").evaluateAll((tabs) => tabs.map((tab) => (tab.matches(".active") ? `[${tab.innerText.trim()}]` : tab.innerText.trim())).join(" "));

/** Where a PNG is painted, as an independent reader sees it. */
export const paintedIn = (bytes) => [...pixelsOf(PNG.sync.read(bytes)).keys()].sort();
