// An installed program, used from outside the checkout. None of this needs a Unix shell.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { PNG } from "pngjs";
import { launch } from "../browser/support/browser.js";
import { DESKTOP, Tab, pixelsOf } from "../browser/support/tab.js";

/** An empty folder with a game's folder in it. `closing` takes what must end before they are removed. */
export function sandbox(test) {
  const path = realpathSync.native(mkdtempSync(join(tmpdir(), "pixel-duet-")));
  const box = { path, game: join(path, "My game"), data: join(path, "data #1 %3F"), closing: [] };
  mkdirSync(box.game);
  test.after(async () => {
    await Promise.all(box.closing.map((close) => close()));
    rmSync(path, { recursive: true, maxRetries: 10 });
  });
  return box;
}

/** An MCP client on a server, which calls as a tab does. */
export async function connect(box, [command, ...args], env = process.env) {
  const client = new Client({ name: "pixel-duet-tests", version: "1" });
  await client.connect(new StdioClientTransport({ command, args: [...args, "--data", box.data], cwd: box.game, env }));
  box.closing.push(() => client.close());
  const call = async (name, input) => JSON.parse((await client.callTool({ name, arguments: input })).content[0].text);
  return Object.assign(new Tab(), { call, client });
}

export const pixelsIn = (path) => Object.fromEntries(pixelsOf(PNG.sync.read(readFileSync(path))));

/** Node and the system's own programs, and no Rust. */
export const BARE = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: tmpdir() };

/** Draws a sprite through a server, and sees it in the page that the server holds. */
export async function assertWorks(box, command) {
  const agent = await connect(box, command, BARE);
  await agent.ok("document", { op: "new", path: "hero.png", size: [2, 1] });
  await agent.draw("c #ff0000;px 1 0");
  assert.deepEqual(pixelsIn(join(box.game, "hero.png")), { "1,0": "#ff0000" });
  const browser = await launch();
  box.closing.push(() => browser.close());
  const tab = await Tab.open(await browser.newContext(DESKTOP), (await agent.ok("document", { op: "link" })).link);
  await tab.page.waitForFunction(() => document.querySelector('[aria-label="Document name"]').value === "hero");
  assert.deepEqual([...(await tab.pixels())], [["1,0", "#ff0000"]]);
}
