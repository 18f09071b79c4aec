// The Generator, with native WebMCP, real pointer events and real storage.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { range, scenario } from "./support/app.js";
import { openAsDocument, pick } from "./support/files.js";
import { downloadFrom, retrying, quotaOf } from "./support/storage.js";

const GENERATOR = { path: "?mode=generator" };
const ART_KEY = "pixel-generator:v1";
const RED_AND_BLUE = { groups: [{ color: "#F00", coordinates: [[10, 20]] }, { color: "#00F", coordinates: [[-10, -20]] }] };

const inspect = (tab, input) => tab.ok("inspect_pixels", input);
const storedArt = (tab) => tab.page.evaluate((key) => localStorage.getItem(key), ART_KEY);
const storeArt = (tab, text) => tab.page.evaluate(([key, text]) => localStorage.setItem(key, text), [ART_KEY, text]);
const hasPixels = (tab, count) => retrying(async () => assert.equal((await inspect(tab)).pixelCount, count));
const acquire = async (tab) => tab.call("manage_edit_session", { action: "acquire", expectedRevision: (await inspect(tab)).revision });

/** Acquires the lease, and returns a caller that carries the token and the revision forward. */
async function session(tab) {
  const acquired = await acquire(tab);
  assert.equal(acquired.ok, true, JSON.stringify(acquired));
  let expectedRevision = acquired.revision;
  return async (name, input) => {
    const result = await tab.call(name, { sessionToken: acquired.sessionToken, ...(name === "manage_edit_session" ? {} : { expectedRevision }), ...input });
    expectedRevision = result.revision;
    return result;
  };
}

/** Page positions of the middles of some pixels. The art is centred and fills up to 92% of the stage, at a whole zoom. */
async function locate(tab, points, size = 51) {
  const { x: left, y: top, width, height } = await tab.page.locator(".stage > canvas").boundingBox();
  const zoom = Math.floor((Math.min(width, height) / size) * 0.96);
  return points.map(([x, y]) => ({ x: left + width / 2 + x * zoom, y: top + height / 2 - y * zoom }));
}

async function press(tab, points, size) {
  const [first, ...rest] = await locate(tab, points, size);
  await tab.page.mouse.move(first.x, first.y);
  await tab.page.mouse.down();
  for (const { x, y } of rest) await tab.page.mouse.move(x, y);
}

async function drag(tab, points, size) {
  await press(tab, points, size);
  await tab.page.mouse.up();
}

async function colorOnScreen(tab, point) {
  const [at] = await locate(tab, [point]);
  return (await tab.screenshot({ clip: { ...at, width: 1, height: 1 } })).data.toString("hex", 0, 3);
}

scenario("an agent inspects, acquires, draws, grows, clears, undoes and releases", GENERATOR, async (tab) => {
  const names = await tab.page.evaluate(async () => (await document.modelContext.getTools()).map(({ name }) => name).sort());
  assert.deepEqual(names, ["clear_pixels", "generate_pixels", "increase_canvas_size", "inspect_pixels", "manage_edit_session", "undo_last_change"]);
  assert.equal((await tab.call("generate_pixels", { ...RED_AND_BLUE, expectedRevision: 0 })).error.code, "session_required");
  const call = await session(tab);
  assert.deepEqual(await call("generate_pixels", RED_AND_BLUE), { ok: true, tool: "generate_pixels", revision: 1, canvasSize: 51, affectedPixels: 2, undoAvailable: true });
  assert.equal((await call("increase_canvas_size", { size: 61 })).canvasSize, 61);
  await tab.page.getByText("61×61").waitFor();
  assert.equal((await call("clear_pixels", { all: true })).affectedPixels, 2);
  assert.equal((await call("undo_last_change")).undoAvailable, false);
  for (const action of ["refresh", "release"]) assert.equal((await call("manage_edit_session", { action })).ok, true);
  const { revision, pixelCount, occupiedBounds, editSession } = await inspect(tab);
  assert.deepEqual([revision, pixelCount, occupiedBounds, editSession], [4, 2, { xMin: -10, yMin: -20, xMax: 10, yMax: 20 }, undefined]);
});

scenario("a mutation is painted when it returns, with y up", GENERATOR, async (tab) => {
  const call = await session(tab);
  // With no frame callback, only a paint made before the return can show.
  await tab.page.evaluate(() => void (globalThis.requestAnimationFrame = () => 0));
  await call("generate_pixels", RED_AND_BLUE);
  assert.deepEqual([await colorOnScreen(tab, [10, 20]), await colorOnScreen(tab, [-10, -20])], ["ff0000", "0000ff"]);
});

scenario("a fast drag shows at once, leaves no gaps, and reaches tools as one change on release", GENERATOR, async (tab) => {
  const empty = await colorOnScreen(tab, [0, 5]);
  await press(tab, [[-20, 5], [20, 5]]);
  await tab.painted();
  const drafted = await colorOnScreen(tab, [0, 5]);
  assert.notEqual(drafted, empty);
  const during = await inspect(tab);
  assert.deepEqual([during.revision, during.pixelCount], [0, 0]);
  const [back] = await locate(tab, [[-20, 5]]);
  await tab.page.mouse.move(back.x, back.y);
  await tab.page.mouse.up();
  const { revision, pixelCount, colorCount, occupiedBounds } = await inspect(tab);
  assert.deepEqual([revision, pixelCount, occupiedBounds], [1, 41, { xMin: -20, yMin: 5, xMax: 20, yMax: 5 }]);
  assert.ok(colorCount > 30, `${colorCount} colours`);
  assert.equal(await colorOnScreen(tab, [0, 5]), drafted);
  await tab.button("Clear").click();
  await hasPixels(tab, 0);
  await tab.button("Undo").click();
  await hasPixels(tab, 41);
});

scenario("a stroke ends on pointer cancel and on blur, and moving on paints nothing", GENERATOR, async (tab) => {
  const endings = [() => document.querySelector(".stage > canvas").dispatchEvent(new PointerEvent("pointercancel", { pointerId: 1, bubbles: true })), () => dispatchEvent(new Event("blur"))];
  for (const [y, ending] of endings.entries()) {
    await press(tab, [[0, y], [4, y]]);
    await tab.page.evaluate(ending);
    await hasPixels(tab, 5 * (y + 1));
    const [further] = await locate(tab, [[9, y]]);
    await tab.page.mouse.move(further.x, further.y);
    await tab.page.mouse.up();
  }
  const { revision, pixelCount, editSession } = await inspect(tab);
  assert.deepEqual([revision, pixelCount, editSession], [2, 10, undefined]);
});

scenario("a stroke ends at 4,096 pixels, and painting on needs a new drag", GENERATOR, async (tab) => {
  const call = await session(tab);
  await call("increase_canvas_size", { size: 111 });
  await call("manage_edit_session", { action: "release" });
  await press(tab, range(0, 39).flatMap((y) => (y % 2 ? [[55, y], [-55, y]] : [[-55, y], [55, y]])), 111);
  await hasPixels(tab, 4096);
  await tab.page.mouse.up();
  await drag(tab, [[0, -10]], 111);
  await hasPixels(tab, 4097);
});

for (const where of ["the same tab", "another tab"]) {
  scenario(`a stroke and an agent in ${where} exclude each other, until the person takes over`, GENERATOR, async (person, { open }) => {
    const agent = where === "the same tab" ? person : await open();
    await press(person, [[0, 0], [4, 0]]);
    await retrying(async () => assert.ok((await inspect(agent)).editSession));
    assert.equal((await acquire(agent)).error?.code, "locked");
    await person.page.mouse.up();
    await hasPixels(agent, 5);
    const call = await retrying(() => session(agent));
    await person.page.getByText(/for up to [45]:\d\d/).waitFor();
    assert.equal(await person.button("Clear").isDisabled(), true);
    await drag(person, [[0, 1], [4, 1]]);
    await person.page.getByText("Wait for it, or take over").waitFor();
    assert.equal((await call("generate_pixels", RED_AND_BLUE)).revision, 2);
    await retrying(async () => assert.equal(await colorOnScreen(person, [10, 20]), "ff0000"));
    await person.button("Take over").click();
    await person.button("Take over").waitFor({ state: "detached" });
    assert.equal((await call("clear_pixels", { all: true })).error?.code, "session_expired");
    assert.equal((await acquire(agent)).error?.code, "locked");
    await drag(person, [[0, 2], [4, 2]]);
    await hasPixels(agent, 12);
    await person.linger();
    await person.button("Hand back").click();
    await retrying(() => session(agent));
  });
}

scenario("of two tabs that acquire at once, one gets the lease", GENERATOR, async (first, { open }) => {
  const tabs = [first, await open()];
  for (let round = 0; round < 10; round++) {
    const results = await Promise.all(tabs.map(acquire));
    assert.deepEqual(results.map(({ error }) => error?.code).sort(), ["locked", undefined]);
    await first.ok("manage_edit_session", { action: "release", sessionToken: results.find(({ ok }) => ok).sessionToken });
  }
});

scenario("a tab that dies in mid-stroke frees the lease", GENERATOR, async (dying, { open }) => {
  const other = await open();
  await press(dying, [[0, 0], [4, 0]]);
  await retrying(async () => assert.ok((await inspect(other)).editSession));
  // Its writes fail from here on, so closing cannot release the lease politely.
  await dying.page.evaluate(() => void (IDBObjectStore.prototype.put = () => {}));
  await dying.page.close();
  await retrying(() => session(other));
});

scenario("art, revision, snapshot, grid and theme survive a reload", GENERATOR, async (tab) => {
  const call = await session(tab);
  await call("generate_pixels", RED_AND_BLUE);
  await call("manage_edit_session", { action: "release" });
  const light = await colorOnScreen(tab, [0, 9]);
  assert.equal(await tab.button("Grid").getAttribute("aria-pressed"), "true");
  for (const name of ["Grid", "Theme"]) await tab.button(name).click();
  const dark = await colorOnScreen(tab, [0, 9]);
  assert.notEqual(dark, light);
  await press(tab, [[0, 0], [4, 0]]);
  // A stroke is saved as it ends, once it holds the lease.
  await retrying(async () => assert.ok((await inspect(tab)).editSession));
  await tab.page.mouse.up();
  await tab.reload();
  const { revision, pixelCount } = await inspect(tab);
  assert.deepEqual([revision, pixelCount, await tab.button("Grid").getAttribute("aria-pressed"), await colorOnScreen(tab, [0, 9])], [2, 7, "false", dark]);
  assert.equal((await tab.call("inspect_pixels", { sinceRevision: 0 })).error.code, "history_unavailable");
  assert.equal((await (await retrying(() => session(tab)))("undo_last_change")).affectedPixels, 5);
});

scenario("art stored in format 1 opens", GENERATOR, async (tab) => {
  await storeArt(tab, readFileSync("tests/fixtures/generator-v1.json", "utf8"));
  await tab.reload();
  assert.deepEqual([(await inspect(tab)).revision, await colorOnScreen(tab, [3, -2])], [12, "0000ff"]);
});

scenario("unreadable art is kept and offered as a download, until the person replaces it", GENERATOR, async (tab) => {
  const damaged = '{"version":1,"revision":3,"canvas":';
  await storeArt(tab, damaged);
  await tab.reload();
  await drag(tab, [[0, 0], [4, 0]]);
  await hasPixels(tab, 5);
  assert.match((await (await session(tab))("generate_pixels", RED_AND_BLUE)).warnings[0], /Not saved/);
  assert.equal(await storedArt(tab), damaged);
  assert.equal(String(await downloadFrom(tab, tab.button("Download the stored data"))), damaged);
  await tab.button("Replace it").click();
  await tab.reload();
  await hasPixels(tab, 7);
});

scenario("art that a newer version stores while this tab is open is not overwritten", GENERATOR, async (tab) => {
  const newer = '{"version":2,"revision":40}';
  await storeArt(tab, newer);
  await drag(tab, [[0, 0], [4, 0]]);
  await hasPixels(tab, 5);
  assert.equal(await storedArt(tab), newer);
});

scenario("an agent can still draw when IndexedDB is full", GENERATOR, async (tab) => {
  await (await quotaOf(tab))(1);
  const result = await (await session(tab))("generate_pixels", RED_AND_BLUE);
  assert.equal(result.affectedPixels, 2, JSON.stringify(result));
});

scenario("Open in Studio makes a copy the same way up, and each workspace links to the other", GENERATOR, async (tab) => {
  async function follow(control, address) {
    await Promise.all([tab.page.waitForURL(address), control.click()]);
    await tab.ready();
  }
  await (await session(tab))("generate_pixels", RED_AND_BLUE);
  await follow(tab.button("Open in Studio"), /\/$/);
  assert.deepEqual(await tab.pixels(), new Map([["10,-20", "#ff0000"], ["-10,20", "#0000ff"]]));
  await tab.draw("px 0 0");
  await tab.button("Library").click();
  await follow(tab.page.getByRole("link", { name: "Generator", exact: true }), /mode=generator/);
  await hasPixels(tab, 2);
  await follow(tab.page.getByRole("link", { name: "Studio", exact: true }), /\/$/);
  assert.equal((await tab.pixels()).size, 3);
});

scenario("without WebMCP it paints and saves, with a clean console", { ...GENERATOR, webmcp: false }, async (tab) => {
  await tab.page.getByText("no WebMCP").waitFor();
  const empty = await colorOnScreen(tab, [2, 0]);
  await drag(tab, [[0, 0], [4, 0]]);
  await retrying(async () => assert.equal(JSON.parse(await storedArt(tab)).canvas.pixels.length, 5));
  await tab.reload();
  assert.notEqual(await colorOnScreen(tab, [2, 0]), empty);
});

scenario("the lease's notice neither covers the canvas nor moves it", GENERATOR, async (tab) => {
  const before = await tab.page.locator(".stage").boundingBox();
  await session(tab);
  const notice = await tab.page.locator(".turn .agent").boundingBox();
  assert.deepEqual([await tab.page.locator(".stage").boundingBox(), notice.y + notice.height <= before.y], [before, true]);
});

scenario("without WebMCP, the link to help opens the help", { ...GENERATOR, webmcp: false }, async (tab) => {
  await tab.page.getByRole("link", { name: "How to connect an agent" }).click();
  assert.match(await tab.page.getByRole("dialog").getByRole("textbox", { name: "Server command" }).inputValue(), /--autoConnect/);
});

scenario("a double click on Open in Studio makes one copy", GENERATOR, async (tab) => {
  await drag(tab, [[0, 0], [1, 0]]);
  await tab.button("Open in Studio").dblclick();
  await tab.page.getByLabel("Document name").waitFor();
  await tab.ready();
  assert.equal((await tab.ok("document", { op: "list" })).documents.length, 1);
});

scenario("art that cannot be stored is offered as a file that the Studio imports", GENERATOR, async (tab, { open }) => {
  await tab.page.evaluate(() => {
    for (let size = 2 ** 23, count = 0; size >= 1; count++) {
      try {
        localStorage.setItem(count, "x".repeat(size));
      } catch {
        size /= 2;
      }
    }
  });
  await drag(tab, [[0, 0], [4, 0]]);
  const file = await downloadFrom(tab, tab.button("Save a file"));
  const studio = await open("");
  await pick(studio, file, "rescued.json");
  await openAsDocument(studio);
  assert.equal((await studio.pixels()).size, 5);
});
