// What the editor's tests share: short ways to look at the document and the screen, and raw touch and pen input.
import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { PATIENCE_MS } from "./tab.js";

const PALETTE = { k: "#000000", r: "#ff0000", g: "#00ff00", b: "#0000ff" };

/** Reads until the value is the expected one, and fails with the last that it saw. */
export async function eventually(read, expected) {
  const deadline = Date.now() + PATIENCE_MS;
  let actual;
  while (!isDeepStrictEqual((actual = await read()), expected) && Date.now() < deadline) await pause(20);
  assert.deepEqual(actual, expected);
}

/** Draws rows, written as `Tab.grid` gives them with spaces between, from (0,0). */
export const paint = (tab, picture, options) =>
  tab.ok("draw_pixel_art", { palette: PALETTE, rows: picture.replaceAll("#", "k").split(" "), ...options });

/** Asserts the pixels from (0,0) on, in the form that `paint` takes. */
export async function holds(tab, picture, options) {
  const rows = picture.split(" ");
  assert.deepEqual(await tab.grid([0, 0, rows[0].length - 1, rows.length - 1], options), rows);
}

export const undoSteps = async (tab) => (await tab.ok("read_canvas")).history?.undo ?? 0;
export const info = (tab) => tab.ok("document", { op: "info" });
export const arrange = (tab, op, options) => tab.ok("document", { op, ...options });
export const refusal = async (tab, name, input) => (await tab.call(name, input)).error?.code;
export const activeTool = (tab) => tab.page.locator('.rail [aria-pressed="true"]').first().getAttribute("aria-label");
export const penColor = (tab) => tab.page.getByLabel("Hex colour").inputValue();
export const notice = (tab, text) => tab.page.locator(".stage .toast", { hasText: text }).waitFor({ timeout: PATIENCE_MS });
export const banner = (tab, text) => tab.page.locator(".banner", { hasText: text }).waitFor();
/** What is in a dialog may come later than its frame. */
export const dialogShown = (tab, name) => tab.page.getByRole("dialog", { name }).locator(".body > *").first().waitFor({ state: "attached" });
export const documentName = (tab) => tab.page.getByLabel("Document name").inputValue();
export const layerNames = async (tab) => (await info(tab)).layers.map(({ name }) => name);
export const entry = (tab, text) => tab.page.locator(".entry", { hasText: text });
export const swatch = (tab, color) => tab.page.getByRole("group", { name: "Palette colours" }).getByLabel(color, { exact: true });
export const option = (tab, label) => tab.page.locator(".of-tool").getByLabel(label, { exact: true });

export const focused = (tab) =>
  tab.page.evaluate(() => {
    const element = document.activeElement;
    return element.ariaLabel ?? element.labels?.[0]?.textContent ?? (element.matches("button, a") ? element.textContent : element.localName);
  });

export async function keys(tab, ...chords) {
  for (const chord of chords) await tab.page.keyboard.press(chord);
}

export async function tabTo(tab, name) {
  await tab.painted();
  for (let presses = 0; (await focused(tab)) !== name; presses++) {
    assert.ok(presses < 120, `Tab never reaches ${name}`);
    await keys(tab, "Tab");
  }
}

export async function holding(tab, key, action) {
  await tab.page.keyboard.down(key);
  await action();
  await tab.page.keyboard.up(key);
}

/** Runs the first command that Ctrl+K finds. */
export async function command(tab, words) {
  await keys(tab, "Control+k");
  await typeInto(tab, tab.page.getByRole("combobox", { name: "Search commands" }), words);
}

export async function typeInto(tab, field, text) {
  await field.fill(text);
  await keys(tab, "Enter");
}

/** A drag between places that count from the corners of pixels, as handles do. */
export const pull = (tab, ...places) => tab.drag(places.map((place) => place.map((along) => along - 0.5)));

/** Moves the mouse on through some pixels and releases it. */
export async function release(tab, points = []) {
  for (const { x, y } of await tab.locate(points)) await tab.page.mouse.move(x, y);
  await tab.page.mouse.up();
}

/** Runs a gesture, and asserts what it leaves, that it is one step, and that undo takes all of it back. */
export async function oneStep(tab, gesture, picture) {
  const [before, steps] = [await tab.pixels(), await undoSteps(tab)];
  await gesture();
  await holds(tab, picture);
  assert.equal(await undoSteps(tab), steps + 1);
  await keys(tab, "Control+z");
  assert.deepEqual(await tab.pixels(), before);
}

/** The colours on screen in the middles of some pixels. */
export async function onScreen(tab, points) {
  const places = await tab.locate(points);
  const { width, data } = await tab.screenshot({ scale: "css" });
  const offsets = places.map(({ x, y }) => (Math.floor(y) * width + Math.floor(x)) * 4);
  return offsets.map((offset) => `#${data.toString("hex", offset, offset + 3)}`);
}

/** Input that Playwright has no call for. */
export async function devices(tab) {
  const session = await tab.page.context().newCDPSession(tab.page);
  const touch = (type, points = []) => session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map((point, id) => ({ id, ...point })) });
  return {
    touch,
    /** One finger through some pixels. What follows the landing is sent with it, since a finger that rests picks a colour. */
    async stroke(points) {
      const [first, ...rest] = await tab.locate(points);
      const events = [["touchStart", [first]], ...rest.map((point) => ["touchMove", [point]]), ["touchEnd"]];
      await Promise.all(events.splice(0, 2).map((event) => touch(...event)));
      for (const event of events) await touch(...event);
    },
    pen: (type, point) =>
      session.send("Input.dispatchMouseEvent", { type, pointerType: "pen", button: "left", buttons: type === "mouseReleased" ? 0 : 1, clickCount: 1, force: 0.5, ...point }),
    async key(key, code, modifiers = 0) {
      for (const type of ["rawKeyDown", "keyUp"]) await session.send("Input.dispatchKeyEvent", { type, key, code, modifiers });
    },
  };
}
