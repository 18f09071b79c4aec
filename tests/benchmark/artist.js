// Frames dropped while a transform's handle or an effect's slider is dragged, and what a move costs late in a long stroke.
import { command, devices, keys, typeInto } from "../browser/support/editor.js";
import { COMPARED, busyPicture, compared, pause, repeat, table, watchFrames, watchScriptTime } from "./measure.js";

const MOVES = 100;

/** Three drags, each from a place on the page through `at(share)`. */
async function drops(tab, from, at, after) {
  const counts = await repeat(3, async () => {
    await tab.page.mouse.move(from.x, from.y);
    await tab.page.mouse.down();
    await tab.page.mouse.move(...at(0));
    await pause(300);
    const dropped = await watchFrames(tab.page);
    for (let move = 1; move <= MOVES; move++) await tab.page.mouse.move(...at(move / MOVES));
    const count = await dropped();
    await after();
    await tab.page.mouse.up();
    await pause(500);
    return count;
  });
  return counts.join(", ");
}

async function row(open, side) {
  const tab = await open();
  await tab.ok("import_image", { dataUrl: busyPicture(side), as: "document" });
  await keys(tab, "Control+a", "Shift+T", "-");
  const [corner, outside] = await tab.locate([[side - 0.5, side - 0.5], [side * 1.2, side / 2]]);
  const cancel = () => keys(tab, "Escape");
  const cells = [
    await drops(tab, corner, (share) => [corner.x - 10 - share * 60, corner.y - 10 - share * 40], cancel),
    await drops(tab, outside, (share) => [outside.x, outside.y + 20 + share * 150], cancel),
  ];
  await keys(tab, "Escape", "0");
  await command(tab, "hue and");
  const { x, y, width, height } = await tab.page.getByRole("dialog").getByRole("slider").first().boundingBox();
  cells.push(await drops(tab, { x: x + 8, y: y + height / 2 }, (share) => [x + 8 + share * (width - 16), y + height / 2], () => {}));
  await tab.page.context().close();
  return [`${side}²`, ...cells];
}

export async function artist({ open }) {
  table("An artist's tools", ["cel", "scaling", "turning", "the hue slider"], [await row(open, 256), await row(open, 1024)]);
}

const [STROKE_MOVES, TIMED_MOVES] = [2000, 200];

const BRUSHES = {
  spray: (tab) => keys(tab, "Shift+B"),
  async pressure(tab) {
    await tab.choose("Brush", "Pen pressure sets size");
    await typeInto(tab, tab.page.locator(".of-tool").getByLabel("Size", { exact: true }), "8");
  },
  async "a custom brush"(tab) {
    await tab.draw("fill 0 0 7 7 checker #f00 #00f");
    await tab.ok("selection", { op: "set", region: [0, 0, 7, 7] });
    await keys(tab, "Control+b");
  },
  async shade(tab) {
    const swatches = tab.page.getByRole("group", { name: "Palette colours" }).getByRole("button");
    await swatches.nth(0).click();
    await swatches.nth(7).click({ modifiers: ["Shift"] });
    await command(tab, "shading ink");
  },
};

/** The script time of each of the first and the last moves of a stroke. Each move has a frame of its own. */
async function longStroke(open, chooseBrush) {
  const tab = await open();
  await tab.newDocument(512, 512);
  await tab.draw("c #000;rect 0 0 511 511 f");
  await chooseBrush(tab);
  await tab.setColor("#5b6ee1");
  const [{ pen }, scriptTime, [middle]] = await Promise.all([devices(tab), watchScriptTime(tab.page), tab.locate([[256, 256]])]);
  const at = (move) => ({ x: middle.x + 200 * Math.sin(move / 31), y: middle.y + 200 * Math.sin(move / 23.7), force: 0.6 + 0.4 * Math.sin(move / 9) });
  const along = async (first, count) => {
    const before = await scriptTime();
    for (let move = first; move < first + count; move++) await pen("mouseMoved", at(move));
    return ((await scriptTime()) - before) / count;
  };
  // The code is compiled and optimised during this one, which would otherwise make the first moves look slow.
  await pen("mousePressed", at(0));
  await along(1, 2 * TIMED_MOVES);
  await keys(tab, "Escape");
  await pen("mouseReleased", at(0));
  const { revision } = await tab.ok("view");
  await pen("mousePressed", at(0));
  const first = await along(1, TIMED_MOVES);
  await along(1 + TIMED_MOVES, STROKE_MOVES - 2 * TIMED_MOVES);
  const last = await along(1 + STROKE_MOVES - TIMED_MOVES, TIMED_MOVES);
  await pen("mouseReleased", at(STROKE_MOVES));
  if ((await tab.ok("view")).revision === revision) throw new Error("The stroke changed nothing.");
  await tab.page.context().close();
  return [first, last];
}

export async function strokes({ open }) {
  const rows = [];
  for (const [name, choose] of Object.entries(BRUSHES)) rows.push(compared(name, ...(await longStroke(open, choose)), 1.2, (time) => `${time.toFixed(2)} ms`));
  table("Long strokes", ["a move with", `the first ${TIMED_MOVES}`, `the last of ${STROKE_MOVES}`, ...COMPARED.slice(3)], rows);
}
