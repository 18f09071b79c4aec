// A game's folder: `pixel-duet open`, `build`, and an agent among many files.
import { execFileSync } from "node:child_process";
import { readdirSync, watch } from "node:fs";
import { performance } from "node:perf_hooks";
import { SHEETS, openFile, startOpen, visitFolder } from "../browser/support/opened.js";
import { PROGRAM } from "../browser/support/relay.js";
import { DESKTOP, range } from "../browser/support/tab.js";
import { Terminal, folderFor } from "../browser/support/terminal.js";
import { busyPicture, inputToFrame, median, milliseconds, pause, ratio, repeat, table } from "./measure.js";

const verdict = (isMet) => (isMet ? "met" : "missed");

async function timed(action) {
  const began = performance.now();
  await action();
  return performance.now() - began;
}

/** The bytes of a sprite whose frames all differ. */
async function spriteOf(side, frames) {
  const folder = folderFor();
  const [agent, file] = [await Terminal.start(folder), "sprite.aseprite"];
  await agent.document("new", { file, size: [side, side] });
  await agent.document("add-frame", { file, count: frames - 1 });
  for (const frame of range(1, frames)) await agent.ok("import_image", { file, frame, dataUrl: busyPicture(side, frame), colors: 16 });
  const bytes = folder.read(file);
  await folder.close();
  return bytes;
}

async function inFolder(files, measure) {
  const folder = folderFor();
  for (const [path, bytes] of files) folder.write(path, bytes);
  return measure(folder).finally(folder.close);
}

const copies = (count, bytes, pathOf) => range(1, count).map((number) => [pathOf(number), bytes]);

/** From starting the program until a row has its thumbnail. The browser runs already, and has never seen the page. */
const tree = (browser, small, pathOf) =>
  inFolder(copies(5000, small, pathOf), async (folder) => {
    const times = await repeat(5, async () => {
      const context = await browser.newContext(DESKTOP);
      const page = await context.newPage();
      let server;
      const time = await timed(async () => {
        server = await startOpen(folder);
        await page.goto(server.address, { waitUntil: "commit" });
        await page.waitForFunction(() => document.querySelector(".tree-row small")?.dataset.detail);
      });
      const rows = await page.locator(".tree-row").count();
      await Promise.all([context.close(), server.stop("SIGINT")]);
      return [time, rows];
    });
    return [median(times.map(([time]) => time)), times[0][1]];
  });

const stroke = (browser, sprite) =>
  inFolder([["art/a.aseprite", sprite], ["art/b.aseprite", sprite], ["pixel-duet.toml", SHEETS]], async (folder) => {
    const tab = await visitFolder(await browser.newContext(DESKTOP), (await startOpen(folder)).address);
    await openFile(tab, "art/b.aseprite");
    await openFile(tab, "art/a.aseprite");
    const sheets = await repeat(15, async (round) => {
      await pause(400);
      await tab.press([[2, round * 2], [40, round * 2]]);
      let watcher;
      const written = new Promise((resolve) => (watcher = watch(folder.at("assets"), (_, name) => name === "a.png" && resolve())));
      return timed(() => Promise.all([written, tab.page.mouse.up()])).finally(() => watcher.close());
    });
    const switches = await repeat(15, () => pause(300).then(() => inputToFrame(tab.page, "keydown", () => tab.page.keyboard.press("PageDown"))));
    await tab.page.context().close();
    return [median(sheets), median(switches)];
  });

/** The floor is `stat` on each sprite, and then on their outputs too. */
const idleBuild = (small) =>
  inFolder([...copies(1000, small, (number) => `art/${number}.aseprite`), ["pixel-duet.toml", SHEETS]], async (folder) => {
    const run = (...words) => timed(() => execFileSync(words[0], words.slice(1), { cwd: folder.path, stdio: "ignore" }));
    const build = () => run(PROGRAM, "build", "--data", "../data");
    const first = await build();
    const [sprites, outputs] = ["art", "assets"].map((name) => readdirSync(folder.at(name)).map((file) => `${name}/${file}`));
    const rounds = await repeat(21, async () => [await build(), await run("stat", "-c%s", ...sprites), await run("stat", "-c%s", ...sprites, ...outputs)]);
    return [first, ...[0, 1, 2].map((column) => median(rounds.map((round) => round[column])))];
  });

const opening = (small) =>
  inFolder(copies(1550, small, (number) => `art/${number}.aseprite`), async (folder) => {
    const agent = await Terminal.start(folder);
    const times = await repeat(1550, (round) => timed(() => agent.document("open", { path: `art/${round + 1}.aseprite` })));
    return [median(times.slice(0, 50)), median(times.slice(1500))];
  });

export async function project({ browser }) {
  const [small, walker] = [await spriteOf(16, 4), await spriteOf(64, 32)];
  const [listed, rows] = await tree(browser, small, (number) => (number <= 20 ? `${number}.aseprite` : `art/${number % 100}/${number}.aseprite`));
  const [sheet, switching] = await stroke(browser, walker);
  const [cold, idle, ofSprites, ofAll] = await idleBuild(small);
  const [first, later] = await opening(small);
  table("A game's folder", ["measure", "Pixel Duet", "target", "result"], [
    [`from starting \`open\` on 5,000 sprites to the tree with its thumbnails, of which ${rows} rows exist`, milliseconds(listed), "1 s", verdict(listed <= 1000)],
    ["a stroke's release to its rebuilt sheet, for a 64² sprite of 32 frames", milliseconds(sheet), "100 ms", verdict(sheet <= 100)],
    ["switching between two tabs", milliseconds(switching), "", ""],
    ["`build` with nothing to do on 1,000 sprites, to `stat` on them", `${milliseconds(idle)}, ${ratio(idle, ofSprites)}`, "3×", verdict(idle <= 3 * ofSprites)],
    ["the same, to `stat` on their 2,000 outputs too", ratio(idle, ofAll), "", ""],
    ["the first `build` of those", milliseconds(cold), "", ""],
    ["opening a file with 1,500 opened before it, to one of the first", `${milliseconds(later)}, ${ratio(later, first)}`, "1.2×", verdict(later <= 1.2 * first)],
  ]);
}
