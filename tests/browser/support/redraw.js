// Remakes the manual's pictures, and the tool lists and mock outputs in evals, all from the built site.
import { writeFileSync } from "node:fs";
import { launch, serveSite } from "./browser.js";
import { WORKSPACES, play, read, toolsOf, writeCases } from "./evals.js";
import { GALLERY, drawRecording } from "./gallery.js";
import { drawManualPictures } from "./manual-pictures.js";
import { drawShowpiece } from "./showpiece.js";
import { DESKTOP, Tab } from "./tab.js";
import { Terminal, folderFor } from "./terminal.js";
import { registeredTools } from "./tokens.js";

const [browser, site] = [await launch(), await serveSite()];
const open = async (path = "") => Tab.open(await browser.newContext(DESKTOP), site.url + path);

for (const name of GALLERY) writeFileSync(`docs/reference/gallery/${name}.png`, await drawRecording(await open("?mode=generator"), name));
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
await drawShowpiece(tab);

await tab.button("Grid").click();
await tab.ok("document", { op: "tag", name: "swing", frame: "1-4", direction: "pingpong" });
await tab.draw("c #222034;path 70 24 72 26 74 24;path 79 29 80 30 81 29", { layer: "Layer 1", frame: "all" });
await tab.page.locator(".flash").waitFor({ state: "detached" });
await tab.button("Agent: ready").waitFor();
await tab.page.mouse.move(600, 24);
await tab.page.screenshot({ path: "docs/images/showpiece.png" });
await drawManualPictures(browser);

await browser.close();
site.close();
