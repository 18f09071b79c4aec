// Response times as ratios to the floor page, measured in turns in one run.
import { DESKTOP } from "../browser/support/tab.js";
import { busyPicture, compared, COMPARED, inputToFrame, inputToPresented, median, pause, repeat, serveFloor, stroke, table } from "./measure.js";

const ROUNDS = 15;

/** The time of a fill and of its undo. `types` name their events for `measure`. */
async function fillAndUndo(page, round, measure, types) {
  await page.mouse.move(500, 300);
  // An uneven pause, so that inputs fall at every phase of the frame clock.
  await pause(300 + ((round * 7) % 17));
  const fill = await measure(page, types[0], () => page.mouse.down());
  await page.mouse.up();
  await page.keyboard.down("Control");
  await pause(300 + ((round * 5) % 17));
  const undo = await measure(page, types[1], () => page.keyboard.down("z"));
  await page.keyboard.up("z");
  await page.keyboard.up("Control");
  return [fill, undo];
}

/** For the fill and for its undo, the medians of the floor and the app, which take turns. */
async function inTurns(floor, app, ...how) {
  const rounds = await repeat(ROUNDS, async (round) => [await fillAndUndo(floor, round, ...how), await fillAndUndo(app, round, ...how)]);
  return [0, 1].map((action) => [0, 1].map((page) => median(rounds.map((times) => times[page][action]).filter(Boolean)) ?? NaN));
}

const PRESENTED = [inputToPresented, ["MOUSE_PRESSED", "KEY_PRESSED"]];

export async function speed({ browser, open }) {
  const floorSite = await serveFloor();
  const floor = await browser.newPage(DESKTOP);
  await floor.goto(floorSite.url);

  const tab = await open();
  await tab.draw("c #369;bucket 0 0");
  await tab.ok("view", { region: [-512, -512, 511, 511] });
  await tab.page.keyboard.press("g");
  const plain = await inTurns(floor, tab.page, ...PRESENTED);
  const mainThread = await inTurns(floor, tab.page, inputToFrame, ["pointerdown", "keydown"]);
  // A plain canvas needs no scaling. With art in opposite corners, all of it does.
  await tab.draw("c #fff;ellipse -512 -512 -400 -400 f;ellipse 400 400 511 511 f");
  await pause(2000);
  const aroundArt = await inTurns(floor, tab.page, ...PRESENTED);

  for (let layer = 1; layer <= 8; layer++) {
    if (layer > 1) await tab.ok("document", { op: "add-layer" });
    await tab.ok("import_image", { dataUrl: busyPicture(1024, layer, layer > 1 ? 128 : 255), origin: [-512, -512], layer: `Layer ${layer}` });
  }
  await tab.page.keyboard.press("b");
  await floor.goto(`${floorSite.url}?stroke`);
  await pause(2000);
  const strokes = await repeat(5, async (round) => [await stroke(floor, round), await stroke(tab.page, round)]);
  const [floorStroke, appStroke] = [0, 1].map((index) => median(strokes.map((pair) => pair[index].time)));
  const dropped = [0, 1].map((index) => strokes.map((pair) => pair[index].dropped).join(", "));
  await Promise.all([floor.close(), tab.page.context().close()]);

  floorSite.close();

  table("Speed", COMPARED, [
    compared("1024² fill, pointer down to presented", ...plain[0], 1.5),
    compared("its undo", ...plain[1], 2),
    compared("the fill, around art in opposite corners", ...aroundArt[0], 1.2),
    compared("the undo, around that art", ...aroundArt[1], 1.3),
    ...["the fill", "the undo"].map((name, index) => compared(`${name}, main thread only`, ...mainThread[index])),
    compared("a 200-move stroke on 8 full 1024² layers", floorStroke, appStroke, 1.1),
    ["frames dropped in each of those strokes", ...dropped, "", "none", /[1-9]/.test(dropped[1]) ? "missed" : "met"],
  ]);
}
