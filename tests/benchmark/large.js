// Large art, beside plain JavaScript that does the same to the same number of pixels.
import { heapBytes } from "../browser/support/heap.js";
import { COMPARED, busyPicture, clickOn, compared, inFrames, longestTask, mebibytes, median, pause, repeat, table, timeCall } from "./measure.js";

/** Runs in the page: each loop on typed arrays, with its `putImageData`. */
function floors() {
  const timed = (side, work) => {
    const context = Object.assign(document.createElement("canvas"), { width: side, height: side }).getContext("2d");
    const image = context.createImageData(side, side);
    const times = Array.from({ length: 5 }, () => {
      const began = performance.now();
      work(image.data, new Uint32Array(image.data.buffer));
      context.putImageData(image, 0, 0);
      return performance.now() - began;
    });
    return times.sort((first, second) => first - second)[2];
  };
  const layers = Array.from({ length: 8 }, (_, layer) => new Uint8Array(2048 * 2048 * 4).map((_, index) => (index % 4 === 3 ? 128 : (index >> 5) * (layer + 1))));
  const blend = (bytes) => {
    bytes.fill(0);
    for (const layer of layers) {
      for (let index = 0; index < bytes.length; index += 4) {
        const [cover, old] = [layer[index + 3], bytes[index + 3]];
        const alpha = cover + old - (old * cover) / 255;
        for (let channel = index; channel < index + 3; channel++) bytes[channel] += ((layer[channel] - bytes[channel]) * cover) / alpha;
        bytes[index + 3] = alpha;
      }
    }
  };
  const flip = (_, pixels) => {
    for (let row = 0; row < pixels.length; row += 1024) pixels.subarray(row, row + 1024).reverse();
  };
  const recolor = (_, pixels) => {
    for (let index = 0; index < pixels.length; index++) if (pixels[index] === 0) pixels[index] = 0xff332211;
  };
  return [timed(2048, blend), timed(1024, flip), timed(1024, recolor)];
}

/** The time from the first long task of an action until the last has ended. */
async function busyFor(tab, action) {
  await tab.page.evaluate(() => {
    window.gaps = [];
    const channel = new MessageChannel();
    let last = performance.now();
    // Only other work delays a message.
    channel.port1.onmessage = () => {
      const now = performance.now();
      if (now - last > 8) window.gaps?.push([last, now]);
      last = now;
      if (window.gaps) channel.port2.postMessage(0);
    };
    channel.port2.postMessage(0);
  });
  await action();
  return tab.page.evaluate(async () => {
    do await new Promise((resolve) => setTimeout(resolve, 500));
    while (performance.now() - (window.gaps.at(-1)?.[1] ?? 0) < 1000);
    const { gaps } = window;
    window.gaps = null;
    // What comes after a pause, such as thumbnails, is not the action's own time.
    const end = gaps.find(([, ended], index) => !(gaps[index + 1]?.[0] - ended < 100));
    return end ? end[1] - gaps[0][0] : 0;
  });
}

/** Translucent layers. `distinct` of them are drawn, and the rest are copies, as the limit on memory requires. */
async function layered(open, side, layers, distinct) {
  const tab = await open();
  await tab.newDocument(side, side);
  for (let layer = 1; layer <= layers; layer++) {
    if (layer > 1) await tab.ok("document", { op: "add-layer", name: `Layer ${layer}`, copy: layer > distinct });
    if (layer <= distinct) await tab.ok("import_image", { dataUrl: busyPicture(side, layer, 128), layer: `Layer ${layer}` });
  }
  await busyFor(tab, () => tab.ok("view"));
  return tab;
}

export async function large({ open }) {
  let tab = await layered(open, 2048, 9, 9);
  const [blendFloor, flipFloor, recolorFloor] = await tab.page.evaluate(floors);
  const toggle = async (verb) => busyFor(tab, await clickOn(tab, `${verb} Layer 9`));
  const blend = median(await repeat(3, () => toggle("Hide").finally(() => toggle("Show"))));
  // Opened anew, so that the peak is without the imports and their history.
  await tab.reload();
  await toggle("Hide");
  const heap = await heapBytes(tab.page);
  await tab.page.context().close();

  tab = await open();
  await tab.ok("import_image", { dataUrl: busyPicture(1024), as: "document" });
  const call = async (name, input) => median(await repeat(5, () => timeCall(tab.page, name, input).finally(() => tab.ok("edit", { op: "undo" }).then(() => pause(300)))));
  const [flip, recolor] = [await call("selection", { op: "flip-left-right", region: [0, 0, 1023, 1023] }), await call("draw_pixel_art", { ops: "recolor #00ff28 #123" })];
  await tab.page.context().close();

  table("Large art", COMPARED, [
    compared("blending 8 translucent 2048² layers, painting included", blendFloor, blend, 0.5),
    compared("flipping a full 1024² cel, saving included", flipFloor, flip, 3),
    compared("recolouring it, saving included", recolorFloor, recolor, 3),
    compared("peak wasm heap in opening 9 such layers and hiding one", 9 * 2048 * 2048 * 4, heap, 1.5, mebibytes),
  ]);

  tab = await layered(open, 4096, 16, 2);
  const { x, y, width, height } = await tab.page.getByLabel("Opacity").boundingBox();
  const dragOpacity = async () => {
    await tab.page.mouse.move(x + width - 8, y + height / 2);
    await tab.page.mouse.down();
    await tab.page.mouse.move(x + width / 2, y + height / 2, { steps: 20 });
    await tab.page.mouse.up();
  };
  const actions = {
    "hiding a layer": await clickOn(tab, "Hide Layer 16"),
    "dragging opacity": dragOpacity,
    "reading an overview": () => tab.ok("read_canvas"),
    "saving a file": () => Promise.all([tab.page.waitForEvent("download", { timeout: 300_000 }), tab.page.keyboard.press("Control+s")]),
  };
  const rows = [];
  for (const [name, action] of Object.entries(actions)) rows.push([name, inFrames(await longestTask(tab, action))]);
  table("The longest task", ["at 4096² with 16 layers", "target: 3 frames"], rows);
}
