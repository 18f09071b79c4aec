// What whole sprites cost: a swatch that recolours many frames, a large timeline, and a large map.
import { busyPicture, heapSize, inFrames, inputToFrame, median, pause, repeat, table, watchFrames } from "./measure.js";

async function swatchTime(tab) {
  await tab.ok("import_image", { dataUrl: busyPicture(256), as: "document" });
  await tab.ok("document", { op: "add-frame", copy: true, count: 99 });
  for (let frame = 1; frame <= 100; frame++) await tab.draw(`c #00ff28;line 0 ${frame} 255 ${frame + 150};line ${frame} 0 ${frame + 150} 255`, { frame });
  await tab.ok("document", { op: "set-palette", fromArt: true });
  await tab.ok("document", { op: "set-mode", mode: "indexed" });
  await tab.page.getByRole("group", { name: "Palette colours" }).getByLabel("#00ff28", { exact: true }).click();
  await tab.button("Edit this swatch").click();
  await pause(2000);
  return median(await repeat(15, async (round) => {
    await tab.page.getByLabel("Hex colour").fill(`#ff00${10 + round}`);
    await pause(300 + ((round * 7) % 17));
    return inputToFrame(tab.page, "keydown", () => tab.page.keyboard.press("Enter"));
  }));
}

/** Dropped frames in 200 turns of the wheel, along the frames and then down the layers. */
async function timelineDrops(tab) {
  await tab.newDocument(32, 32);
  await tab.ok("document", { op: "batch", steps: Array(63).fill({ op: "add-layer" }) });
  await tab.draw("c #ff000088;rect 4 4 20 20 f", { layer: "*" });
  await tab.ok("document", { op: "add-frame", copy: true, count: 1023 });
  for (let frame = 1; frame <= 250; frame++) await tab.draw(`text 2 22 "${frame}"`, { frame, layer: "Layer 64" });
  await tab.page.locator(".strip").hover({ position: { x: 200, y: 100 } });
  await pause(3000);
  return repeat(4, async (round) => {
    const dropped = await watchFrames(tab.page);
    for (let turn = 0; turn < 200; turn++) await tab.page.mouse.wheel(...[[48, 0], [0, -6], [-48, 0], [0, 6]][round]);
    return dropped();
  });
}

/** The same 4096² picture, as a map of 26 tiles or as one painted layer. */
async function mapHeap(tab, isPainted) {
  await tab.newDocument(4096, 4096);
  await tab.ok("import_image", { dataUrl: busyPicture(128) });
  await tab.ok("document", { op: "add-layer", name: "Map", kind: "tilemap", cell: [16, 16], region: [0, 0, 127, 127] });
  const keys = [..."abcdefghijklmnopqrstuvwxyz"];
  let state = 1;
  const key = () => keys[((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 16) % keys.length];
  const rows = Array.from({ length: 256 }, () => Array.from({ length: 256 }, key).join(""));
  await tab.ok("draw_pixel_art", { layer: "Map", tiles: Object.fromEntries(keys.map((key, index) => [key, index + 1])), rows });
  if (isPainted) {
    await tab.ok("document", { op: "merge-layer", layer: "Map" });
    await pause(3000);
  }
  await tab.ok("view", { region: [0, 0, 300, 300] });
  await pause(2000);
  return heapSize(tab.page);
}

export async function sprites({ open }) {
  const inTab = async (measure, ...rest) => {
    const tab = await open();
    return measure(tab, ...rest).finally(() => tab.page.context().close());
  };
  table("Sprites", ["measure", "Pixel Duet"], [
    ["editing a swatch of an indexed 256² document of 100 frames", inFrames(await inTab(swatchTime))],
    ["frames dropped in each of four scrolls of a timeline of 64 layers by 1,024 frames", (await inTab(timelineDrops)).join(", ")],
    ["peak wasm heap with a 256×256 map of 16×16 tiles", await inTab(mapHeap, false)],
    ["the same, once it is merged into a painted layer", await inTab(mapHeap, true)],
  ]);
}
