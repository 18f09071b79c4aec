// One open tab, driven as a person and as an agent would drive it.
import assert from "node:assert/strict";
import { PNG } from "pngjs";

export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 30_000);

export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = { viewport: { width: 390, height: 844 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true };

export const PHONE_ON_ITS_SIDE = { ...PHONE, viewport: { width: 844, height: 390 } };

export class Tab {
  /** Console errors and exceptions. A test ends with none. */
  problems = [];

  static async open(context, url) {
    const tab = Object.assign(new Tab(), { page: await context.newPage() });
    tab.page.on("pageerror", (error) => tab.problems.push(String(error)));
    tab.page.on("console", (message) => ["error", "warning"].includes(message.type()) && tab.problems.push(message.text()));
    await tab.page.goto(url);
    await tab.ready();
    return tab;
  }

  /** The Studio builds its controls after the canvas, with the dialog last, and then loads its second module. */
  async ready() {
    await this.page.waitForFunction(() => document.querySelector(".stage > canvas")?.style.width && document.querySelector(".studio dialog, .generator header button"));
    await this.page.waitForFunction(() => document.querySelector("html:not([data-loading])"));
    await this.page.evaluate(async () => {
      while (document.modelContext && (await document.modelContext.getTools()).length < 6) await new Promise(setTimeout);
    });
  }

  async reload() {
    await this.page.reload();
    await this.ready();
  }

  /** Calls a tool through native WebMCP. */
  async call(name, input = {}) {
    const execute = async ([name, input]) => {
      const tool = (await document.modelContext.getTools()).find((tool) => tool.name === name);
      return document.modelContext.executeTool(tool, JSON.parse(input));
    };
    return JSON.parse(await this.page.evaluate(execute, [name, JSON.stringify(input)]));
  }

  async ok(name, input) {
    const result = await this.call(name, input);
    assert.equal(result.ok, true, JSON.stringify(result));
    return result;
  }

  draw = (ops, rest) => this.ok("draw_pixel_art", { ops, ...rest });
  newDocument = (width, height, name) => this.ok("document", { op: "new", size: [width, height], name });
  button = (name) => this.page.getByRole("button", { name, exact: typeof name === "string" });
  painted = () => this.page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  saved = () => this.page.locator('.save-state[data-state="Saved"]').waitFor({ state: "attached" });

  async choose(menu, item) {
    await this.button(menu).click();
    await this.page.locator('[role^="menuitem"]').and(this.page.getByLabel(item, { exact: true })).click();
  }

  /** A test is quicker than a hand, so two of its clicks in one place make a double click. A key parts them. */
  linger = () => this.page.keyboard.press("Shift");

  /** Every painted pixel of an exact read, as a map from "x,y" to its colour. */
  async pixels(options) {
    const pixels = new Map();
    for (let input = { exact: true, ...options }; input; ) {
      const page = await this.ok("read_canvas", input);
      decodeRows(page).forEach((row, y) => [...row].forEach((key, x) => key !== "." && pixels.set(`${page.origin[0] + x},${page.origin[1] + y}`, page.palette[key])));
      input = page.cursor && { cursor: page.cursor };
    }
    return pixels;
  }

  /** A region as rows: `#` is black, `r`, `g` and `b` are pure red, green and blue, and `?` is anything else. */
  async grid([left, top, right, bottom], options) {
    const pixels = await this.pixels({ region: [left, top, right, bottom], ...options });
    const keys = { undefined: ".", "#000000": "#", "#ff0000": "r", "#00ff00": "g", "#0000ff": "b" };
    return range(top, bottom).map((y) => range(left, right).map((x) => keys[pixels.get(`${x},${y}`)] ?? "?").join(""));
  }

  /** The Studio's view: where pixel (0,0) starts on the page, and CSS pixels per pixel. */
  async view() {
    await this.painted();
    return this.page.evaluate(() => {
      const { a, e, f } = document.querySelector(".guides g").getScreenCTM();
      return { scale: a, left: e, top: f };
    });
  }

  /** Page positions of the middles of some pixels. */
  async locate(points) {
    const { scale, left, top } = await this.view();
    return points.map(([x, y]) => ({ x: left + (x + 0.5) * scale, y: top + (y + 0.5) * scale }));
  }

  /** Presses on the first pixel and moves through the rest, without releasing. */
  async press(points, options) {
    const [first, ...rest] = await this.locate(points);
    await this.page.mouse.move(first.x, first.y);
    await this.page.mouse.down(options);
    for (const { x, y } of rest) await this.page.mouse.move(x, y);
  }

  async drag(points, options) {
    await this.press(points, options);
    await this.page.mouse.up(options);
  }

  async setColor(color) {
    await this.page.getByLabel("Hex colour").fill(color);
    await this.page.keyboard.press("Enter");
  }

  async screenshot(options) {
    return PNG.sync.read(await this.page.screenshot(options));
  }
}

export const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

/** A read's rows, written out in full. */
function decodeRows({ rows, format }) {
  const decoded = [];
  for (const row of rows) {
    if (format === "rle" && /^=\d+$/.test(row)) decoded.push(...Array(Number(row.slice(1))).fill(decoded.at(-1)));
    else decoded.push(format === "rle" ? row.replace(/(\d+)(\D)/g, (_, count, key) => key.repeat(Number(count))) : row);
  }
  return decoded;
}

/** The painted pixels of RGBA data, in the form of `Tab.pixels`. */
export function pixelsOf({ width, data }) {
  const pixels = new Map();
  for (let index = 0; index < data.length / 4; index++) {
    const hex = Buffer.from(data.slice(index * 4, index * 4 + 4)).toString("hex");
    if (!hex.endsWith("00")) pixels.set(`${index % width},${Math.floor(index / width)}`, `#${hex.replace(/ff$/, "")}`);
  }
  return pixels;
}

export const bytesOf = (dataUrl) => Buffer.from(dataUrl.split(",")[1], "base64");
export const dataUrlOf = (bytes) => `data:application/octet-stream;base64,${Buffer.from(bytes).toString("base64")}`;
