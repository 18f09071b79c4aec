// The Studio while its second wasm module is on its way, or cannot be had.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { filesIn } from "../../scripts/site/files.js";
import { scenario } from "./support/app.js";
import { comesToHold, together } from "./support/company.js";
import { arrange, banner, dialogShown, eventually, holds, info, keys, onScreen, paint } from "./support/editor.js";
import { openAsDocument, pngOf } from "./support/files.js";
import { share, synced } from "./support/relay.js";

const SECOND = "**/split_lazy.wasm";

/** Reloads the tab up to its controls. Requests for the second module then go to `answer`. */
async function reloadWith(tab, answer) {
  await tab.page.route(SECOND, answer);
  await tab.page.reload();
  await tab.page.locator(".studio dialog").waitFor({ state: "attached" });
}

/** Returns the function that lets the second module arrive. */
async function reloadWithout(tab) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await reloadWith(tab, (route) => released.then(() => route.continue()));
  return release;
}

async function draws(tab, points) {
  await tab.drag(points);
  await tab.painted();
  await tab.saved();
}

test("the second module has over a third of the Studio's code", () => {
  const site = process.env.SITE ?? "dist";
  const [first, second] = ["studio_bg.wasm", "split_lazy.wasm"].map((ending) => statSync(join(site, filesIn(site).find((name) => name.endsWith(ending)))).size);
  assert.ok(second > (first + second) / 3, `${first} and ${second} bytes. Is a lazy feature called directly? See docs/architecture.md.`);
});

scenario("without the second module a person draws and undoes, and a dialog and a call go on once it is there", async (tab) => {
  await tab.newDocument(4, 2, "Early");
  const release = await reloadWithout(tab);
  await draws(tab, [[0, 0], [1, 0]]);
  await draws(tab, [[0, 1], [3, 1]]);
  await tab.button(/^Undo your/).click();
  await tab.button("Export").click();
  await dialogShown(tab, "Loading");
  const read = tab.grid([0, 0, 3, 1]);
  release();
  await tab.page.getByRole("dialog", { name: "Export" }).getByRole("button", { name: "Download" }).waitFor();
  assert.deepEqual(await read, ["##..", "...."]);
});

scenario("a dialog that is closed before the second module comes stays closed, and a picked file opens then", async (tab) => {
  const release = await reloadWithout(tab);
  await tab.button("Export").click();
  await dialogShown(tab, "Loading");
  await keys(tab, "Escape");
  await tab.page.getByRole("dialog").waitFor({ state: "hidden" });
  await tab.page.locator("#file-picker").setInputFiles({ name: "early.png", mimeType: "image/png", buffer: pngOf(["rg"]) });
  release();
  await dialogShown(tab, "Import");
  assert.deepEqual(await tab.grid((await openAsDocument(tab)).canvas), ["rg"]);
});

scenario("if the second module cannot be had, the person and the agent are told, strokes are kept, and it is tried again", async (tab) => {
  await tab.newDocument(4, 1, "Offline");
  await reloadWith(tab, (route) => route.abort());
  await banner(tab, "could not be downloaded");
  await draws(tab, [[0, 0], [1, 0]]);
  const { ok, error } = await tab.call("draw_pixel_art", { ops: "px 3 0" });
  assert.deepEqual([ok, error.code], [false, "busy"]);
  assert.match(error.message, /could not be downloaded/);
  await tab.page.unroute(SECOND);
  await tab.page.locator(".banner", { hasText: "could not be downloaded" }).waitFor({ state: "detached" });
  await holds(tab, "##..");
  await tab.reload();
  await holds(tab, "##..");
  // The browser and the loader report each attempt.
  assert.deepEqual(tab.problems.splice(0).filter((problem) => !/net::ERR_FAILED|Failed to fetch/.test(problem)), []);
});

scenario("without the second module a person pastes their own copy, and answers a question", { permissions: ["clipboard-read", "clipboard-write"] }, async (tab) => {
  await tab.newDocument(2, 1, "Own");
  await paint(tab, "r");
  await arrange(tab, "add-frame");
  await paint(tab, ".g", { frame: "2" });
  const release = await reloadWithout(tab);
  await keys(tab, "Control+a", "Control+c");
  await eventually(() => tab.page.evaluate(async () => (await navigator.clipboard.read()).some(({ types }) => types.includes("image/png"))), true);
  const shown = await onScreen(tab, [[0, 0], [1, 0]]);
  await keys(tab, "Delete");
  await eventually(async () => isDeepStrictEqual(await onScreen(tab, [[0, 0], [1, 0]]), shown), false);
  await keys(tab, "Control+v");
  await eventually(() => onScreen(tab, [[0, 0], [1, 0]]), shown);
  await keys(tab, "Escape");
  await tab.button("Lock Layer 1").click();
  await tab.button("Delete frame").click();
  await tab.button("Go ahead").click();
  release();
  assert.equal((await info(tab)).frames, 1);
});

together("a link that needs the missing second module leaves the editor free, and opens at another try", async (arrive) => {
  const ada = await arrive();
  await ada.newDocument(4, 1, "Shared");
  await paint(ada, "r");
  const { edit } = await share(ada);
  const ben = await arrive();
  await ben.newDocument(4, 1, "Own");
  await reloadWith(ben, (route) => route.abort());
  await ben.page.goto(ben.proxy.url + new URL(edit).hash);
  await ben.button("Try again").waitFor();
  await draws(ben, [[0, 0], [1, 0]]);
  await ben.page.unroute(SECOND);
  await ben.button("Reload").waitFor({ state: "detached" });
  await holds(ben, "##..");
  await ben.button("Try again").click();
  await comesToHold(ben, "r...");
  ben.problems = ben.problems.filter((problem) => !problem.includes("Failed to fetch"));
});

together("a stroke in a shared document before the second module has come reaches the others", async (arrive) => {
  const ada = await arrive();
  await ada.newDocument(4, 1, "Shared");
  await paint(ada, "r");
  const ben = await arrive({ link: (await share(ada)).edit });
  const release = await reloadWithout(ben);
  await draws(ben, [[2, 0], [3, 0]]);
  await paint(ada, ".g");
  release();
  await synced(ben);
  await Promise.all([ada, ben].map((tab) => comesToHold(tab, "rg##")));
});
