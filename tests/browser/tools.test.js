// The Studio's tools through native WebMCP.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { test } from "node:test";
import { PNG } from "pngjs";
import { bytesOf, dataUrlOf, pixelsOf, range, scenario, sharedFiles } from "./support/app.js";
import { serveSite } from "./support/browser.js";
import { downloadFrom, launchPlain } from "./support/storage.js";

const TOOLS = ["document", "draw_pixel_art", "edit", "export_pixel_art", "import_image", "read_canvas", "selection", "view"];
const KEYS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/** One call for each batch of colours that the keys can name. */
function* drawingsOf(picture) {
  const pixels = pixelsOf(picture);
  const colors = [...new Set(pixels.values())];
  while (colors.length) {
    const keys = new Map(colors.splice(0, KEYS.length).map((color, index) => [color, KEYS[index]]));
    const rows = range(0, picture.height - 1).map((y) => range(0, picture.width - 1).map((x) => keys.get(pixels.get(`${x},${y}`)) ?? ".").join(""));
    yield { rows, palette: Object.fromEntries([...keys].map(([color, key]) => [key, color])) };
  }
}

/** Names the first wrong pixel, since a diff of two whole pictures is unreadable. */
function assertSamePixels(actual, expected, what) {
  assert.equal([...expected].find(([at, color]) => actual.get(at) !== color), undefined, what);
  assert.equal(actual.size, expected.size, what);
}

scenario("real art comes back identical from an exact read, after a reload and from the exported PNG", async (tab, { test }) => {
  const pictures = (sharedFiles(test, "art", ".png") ?? []).map((path, index) => ({ file: basename(path), name: `Picture ${index}`, picture: PNG.sync.read(readFileSync(path)) }));
  for (const { file, name, picture } of pictures) {
    await tab.newDocument(picture.width, picture.height, name);
    for (const drawing of drawingsOf(picture)) await tab.ok("draw_pixel_art", drawing);
    assertSamePixels(await tab.pixels(), pixelsOf(picture), `${file} as read`);
  }
  await tab.reload();
  for (const { file, name, picture } of pictures) {
    await tab.ok("document", { op: "open", name });
    assertSamePixels(await tab.pixels(), pixelsOf(picture), `${file} after a reload`);
    const exported = PNG.sync.read(bytesOf((await tab.ok("export_pixel_art", { scale: 1, deliver: "data" })).dataUrl));
    assert.deepEqual([exported.width, exported.height], [picture.width, picture.height], file);
    assertSamePixels(pixelsOf(exported), pixelsOf(picture), `${file} as exported`);
  }
});

scenario("eight tools are registered, and their annotations say which only reads and which may quote a file", async (tab) => {
  const tools = await tab.page.evaluate(async () => (await document.modelContext.getTools()).map(({ name, annotations }) => ({ name, ...annotations })));
  assert.deepEqual(tools.map(({ name }) => name).sort(), TOOLS);
  assert.deepEqual(tools.filter((tool) => tool.readOnlyHint).map(({ name }) => name), ["read_canvas"]);
  for (const name of ["document", "import_image", "read_canvas"]) assert.equal(tools.find((tool) => tool.name === name).untrustedContentHint, true, name);
});

scenario("view puts a region on screen, never zooms in, and is busy during a stroke", async (tab) => {
  const { scale } = await tab.view();
  await tab.draw("c #f00;rect 415 415 425 425 f");
  const { view } = await tab.ok("view", { region: [415, 415, 425, 425] });
  assert.equal((await tab.view()).scale, scale);
  const [left, top, right, bottom] = view.region;
  assert.ok(left <= 415 && top <= 415 && right >= 425 && bottom >= 425, JSON.stringify(view));
  const [middle] = await tab.locate([[420, 420]]);
  const { data } = await tab.screenshot({ clip: { ...middle, width: 1, height: 1 } });
  assert.ok(data[0] > 200 && data[1] < 80, `red is on screen, not ${[...data]}`);
  await tab.press([[420, 420]]);
  assert.equal((await tab.call("view")).error.code, "busy");
});

scenario("a person's stroke is reported once in meanwhile, and blocks only a call that would draw over it", async (tab) => {
  await tab.newDocument(8, 4);
  const { revision } = await tab.draw("c #f00;px 0 0");
  await tab.drag([[2, 1], [5, 1]]);
  const refused = await tab.call("draw_pixel_art", { ops: "c #f00;line 3 0 3 3", expectedRevision: revision });
  assert.equal(refused.error.code, "conflict");
  assert.deepEqual(refused.meanwhile, { since: revision, bounds: [2, 1, 5, 1] });
  assert.equal((await tab.draw("c #f00;px 7 1", { expectedRevision: revision })).meanwhile, undefined);
  assert.deepEqual(await tab.grid([0, 0, 7, 1]), ["r.......", "..####.r"]);
});

scenario("an agent draws during a stroke, sees none of it, and both are kept", async (tab) => {
  await tab.newDocument(4, 2);
  await tab.press([[0, 0], [3, 0]]);
  await tab.draw("c #f00;line 1 0 1 1");
  assert.deepEqual(await tab.grid([0, 0, 3, 1]), [".r..", ".r.."]);
  await tab.page.mouse.up();
  assert.deepEqual(await tab.grid([0, 0, 3, 1]), ["####", ".r.."]);
});

scenario("calls made at once run in order, each seeing the one before", async (tab) => {
  const calls = [["document", { op: "new", size: [20, 1] }], ...range(0, 19).flatMap((x) => [["draw_pixel_art", { ops: `px ${x} 0` }], ["export_pixel_art", { scale: 1, deliver: "data" }]])];
  const results = await tab.page.evaluate(async (calls) => {
    const tools = await document.modelContext.getTools();
    return Promise.all(calls.map(async ([name, input]) => JSON.parse(await document.modelContext.executeTool(tools.find((tool) => tool.name === name), input))));
  }, calls);
  assert.deepEqual(results.map(({ revision }) => revision), [0, ...range(1, 20).flatMap((revision) => [revision, revision])]);
  assert.deepEqual(results.filter(({ dataUrl }) => dataUrl).map(({ dataUrl }) => pixelsOf(PNG.sync.read(bytesOf(dataUrl))).size), range(1, 20));
});

scenario("a call that is aborted while it waits its turn changes nothing", async (tab) => {
  await tab.newDocument(2, 1);
  await tab.page.evaluate(async () => {
    const draw = (await document.modelContext.getTools()).find((tool) => tool.name === "draw_pixel_art");
    // A transaction that stays open keeps the first call saving, and so the second one queued.
    const database = await new Promise((resolve) => (indexedDB.open("pixel-duet").onsuccess = (event) => resolve(event.target.result)));
    const heads = database.transaction("heads", "readwrite").objectStore("heads");
    let blocking = true;
    const block = () => blocking && (heads.count().onsuccess = block);
    block();
    const controller = new AbortController();
    const first = document.modelContext.executeTool(draw, { ops: "px 0 0" });
    const second = document.modelContext.executeTool(draw, { ops: "px 1 0" }, { signal: controller.signal }).catch(() => {});
    // A round trip through the browser, so that what was sent before it has arrived.
    await document.modelContext.getTools();
    controller.abort();
    await second;
    await document.modelContext.getTools();
    blocking = false;
    await first;
  });
  assert.deepEqual(await tab.grid([0, 0, 1, 0]), ["#."]);
});

test("calls in a hidden tab return, in both workspaces", { timeout: 120_000 }, async (test) => {
  const [site, { browser, open }] = await Promise.all([serveSite(), launchPlain()]);
  test.after(() => browser.close().finally(site.close));
  const studio = await open(site.url);
  const generator = await open(`${site.url}?mode=generator`);
  await browser.newPage();
  for (const { page } of [studio, generator]) await page.waitForFunction(() => document.hidden, { polling: 50 });
  await studio.newDocument(4, 4);
  assert.equal((await studio.draw("px 1 1")).painted, 1);
  await studio.ok("view");
  const { dataUrl } = await studio.ok("export_pixel_art", { deliver: "data" });
  assert.deepEqual((await studio.ok("import_image", { dataUrl, as: "document" })).size, [32, 32]);
  const { sessionToken } = await generator.ok("manage_edit_session", { action: "acquire", expectedRevision: 0 });
  assert.equal((await generator.ok("increase_canvas_size", { sessionToken, expectedRevision: 0, size: 53 })).canvasSize, 53);
  assert.deepEqual([...studio.problems, ...generator.problems], []);
});

scenario("an export by download starts one, and leaves a link in the feed that gives the same file", async (tab) => {
  await tab.newDocument(2, 1, "Flag");
  await tab.draw("c #f00;px 1 0");
  const [download, result] = await Promise.all([tab.page.waitForEvent("download"), tab.ok("export_pixel_art", { scale: 1 })]);
  assert.equal(download.suggestedFilename(), result.file);
  assert.match(JSON.stringify(result), /offered/i);
  const linked = await downloadFrom(tab, tab.page.getByRole("log").getByRole("link", { name: result.file }));
  assert.deepEqual(linked, readFileSync(await download.path()));
  assert.deepEqual(pixelsOf(PNG.sync.read(linked)), new Map([["1,0", "#ff0000"]]));
});

scenario("odd input to any tool gets a short answer, and the page goes on working", async (tab) => {
  const deep = range(1, 200).reduce((inner) => [inner], []);
  const values = [null, -1, 2 ** 31, 1e308, "", "\ud800", "é".repeat(20_000), [], [2 ** 31, -(2 ** 31), 0, 0], {}, deep];
  const failures = await tab.page.evaluate(async (json) => {
    const valid = { draw_pixel_art: { ops: "px 0 0" }, selection: { op: "move", region: [0, 0, 1, 1], to: [2, 2] }, edit: { op: "undo" }, document: { op: "add-frame" }, export_pixel_art: { deliver: "data" } };
    const failures = [];
    for (const tool of await document.modelContext.getTools()) {
      const schema = typeof tool.inputSchema === "string" ? JSON.parse(tool.inputSchema) : tool.inputSchema;
      for (const field of Object.keys(schema.properties)) {
        for (const value of JSON.parse(json)) {
          const text = await document.modelContext.executeTool(tool, { ...valid[tool.name], [field]: value });
          const { ok, error, dataUrl = "" } = JSON.parse(text);
          if (text.length - dataUrl.length > 8000 || !(ok || (error.code && error.message))) failures.push(`${tool.name}.${field}: ${text.slice(0, 200)}`);
        }
      }
    }
    return failures;
  }, JSON.stringify(values));
  assert.deepEqual(failures, []);
  assert.equal((await tab.call("import_image", { dataUrl: dataUrlOf("not a picture") })).error.code, "unsupported_file");
  assert.equal((await tab.draw("c #123;px 9 9")).painted, 1);
});

scenario("without WebMCP a person draws, and a reload keeps it", { webmcp: false }, async (tab) => {
  await tab.button("Agent: no WebMCP").waitFor();
  await tab.drag([[-10, -10], [10, -10]]);
  await tab.button(/^Undo your/).waitFor();
  await tab.saved();
  await tab.reload();
  const [middle] = await tab.locate([[0, -10]]);
  const { data } = await tab.screenshot({ clip: { ...middle, width: 1, height: 1 } });
  assert.deepEqual([...data], [0, 0, 0, 255]);
});
