// A real MCP client's path to the tools: chrome-devtools-mcp over stdio.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { chromiumPath, QUIET, serveSite, WEBMCP } from "./support/browser.js";
import { retrying } from "./support/storage.js";

/** Starts the server, and returns a function that calls one of its tools and gives the reply's text. */
async function connect(test) {
  const chromeArguments = [WEBMCP, ...QUIET, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])].map((flag) => `--chromeArg=${flag}`);
  const flags = ["--categoryExperimentalWebmcp", "--headless", "--isolated", `--executablePath=${chromiumPath()}`, "--no-usage-statistics", "--no-performance-crux"];
  const server = spawn(process.execPath, ["node_modules/.bin/chrome-devtools-mcp", ...flags, ...chromeArguments], {
    env: { ...process.env, CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1" },
    stdio: ["pipe", "pipe", "ignore"],
  });
  const exited = once(server, "exit");
  test.after(() => {
    server.kill();
    return exited;
  });
  const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let id = 0;
  async function request(method, params) {
    send({ id: ++id, method, params });
    for (;;) {
      const { value, done } = await lines.next();
      assert.ok(!done, "the server exited");
      const message = JSON.parse(value);
      if (message.id === id && !message.method) return message.result ?? assert.fail(value);
    }
  }
  await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "pixel-duet-tests", version: "1" } });
  send({ method: "notifications/initialized" });
  return async (name, input) => {
    const { content, isError } = await request("tools/call", { name, arguments: input });
    const text = content.map((part) => part.text).join("\n");
    assert.ok(!isError, text);
    return text;
  };
}

test("chrome-devtools-mcp lists the tools, draws and reads back", { timeout: 120_000 }, async (test) => {
  const site = await serveSite();
  test.after(site.close);
  const call = await connect(test);
  const pages = await call("new_page", { url: site.url, timeout: 60_000 });
  const pageId = Number(pages.match(/^(\d+):.*\[selected\]/m)[1]);
  await retrying(async () => {
    const listing = await call("list_webmcp_tools", { pageId });
    for (const name of ["draw_pixel_art", "read_canvas", "selection", "edit", "view", "export_pixel_art", "document", "import_image"]) assert.ok(listing.includes(`"${name}"`), listing);
  });
  async function execute(toolName, input) {
    const text = await call("execute_webmcp_tool", { pageId, toolName, input: JSON.stringify(input) });
    return JSON.parse(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1)).output;
  }
  const drawing = { origin: [0, 0], palette: { k: "#222222", r: "#ee4433" }, rows: [".kk.", "krrk", ".kk."] };
  assert.deepEqual(await execute("draw_pixel_art", drawing), { ok: true, revision: 1, painted: 8, bounds: [0, 0, 3, 2] });
  const { origin, palette, rows } = await execute("read_canvas", { exact: true });
  assert.deepEqual({ origin, palette, rows }, drawing);
  assert.equal((await execute("draw_pixel_art", { ops: "scribble" })).error.code, "invalid_input");
});
