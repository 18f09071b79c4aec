// Remakes the gallery, the README's screenshot and the tool lists and mock outputs in evals, all from the built site.
import { writeFileSync } from "node:fs";
import { launch, serveSite } from "./browser.js";
import { WORKSPACES, play, read, toolsOf, writeCases } from "./evals.js";
import { GALLERY, drawRecording } from "./gallery.js";
import { DESKTOP, Tab } from "./tab.js";
import { Terminal, folderFor } from "./terminal.js";
import { registeredTools } from "./tokens.js";

const [browser, site] = [await launch(), await serveSite()];
const open = async (path = "") => Tab.open(await browser.newContext(DESKTOP), site.url + path);

for (const name of GALLERY) writeFileSync(`docs/gallery/${name}.png`, await drawRecording(await open("?mode=generator"), name));
/** `start` gives a fresh tab or terminal, and the way to close it. */
async function recordEvals(workspace, toolsIn, start) {
  const cases = read(workspace, "evals");
  for (const evaluation of cases.filter(({ expectedCall }) => expectedCall)) {
    const [tab, close] = await start();
    writeFileSync(`evals/${workspace}/tools.json`, `${JSON.stringify({ tools: await toolsIn(tab) }, null, 2)}\n`);
    for (const [index, result] of (await play(tab, workspace, evaluation)).entries()) evaluation.expectedCall[index].mockOutput = result;
    await close();
  }
  writeCases(workspace, cases);
}

for (const [workspace, path] of Object.entries(WORKSPACES)) await recordEvals(workspace, registeredTools, () => open(path).then((tab) => [tab, () => tab.page.context().close()]));
await recordEvals("terminal", toolsOf, async () => {
  const folder = folderFor();
  return [await Terminal.start(folder), folder.close];
});

const tab = await open();
await tab.button("Open a sample").click();
await tab.button("Frame 4").waitFor();
await tab.ok("document", { op: "stop" });
await tab.button("Grid").click();
await tab.button("#ffab3d").click();
await tab.ok("read_canvas");
await tab.draw('c #1a1528;text 4 4 "REST";c #fff7e6;text 3 3 "REST"', { layer: "Dusk", frame: "all" });
await tab.draw("c #ffe9a8;px 16 38 48 33 51 37", { layer: "Fire", frame: "flicker" });
await tab.ok("document", { op: "set-frame", frame: "all", duration: 120 });
await tab.page.locator(".flash").waitFor({ state: "detached" });
await tab.button("Agent: ready").waitFor();
await tab.page.mouse.move(600, 24);
await tab.page.screenshot({ path: "docs/screenshot.png" });

await browser.close();
site.close();
