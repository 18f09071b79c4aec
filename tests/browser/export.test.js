import assert from "node:assert/strict";
import { PNG } from "pngjs";
import { bytesOf, dataUrlOf, pixelsOf, range, scenario } from "./support/app.js";
import { downloaded, exportByDialog, fillDialog, openAsDocument, pick, pngOf, shows } from "./support/files.js";

const DURATIONS = [50, 120, 300];
const FRAMES = [new Map([["0,0", "#ff0000"]]), new Map([["1,1", "#00ff00"]]), new Map([["3,2", "#0000ff"]])];

/** One dot that moves over transparency, with the last two frames tagged. */
async function animate(tab) {
  await tab.newDocument(4, 3, "Dot");
  await tab.ok("document", { op: "add-frame", count: 2 });
  for (const [index, [[point, color]]] of FRAMES.entries()) {
    await tab.draw(`c ${color};px ${point.replace(",", " ")}`, { frame: index + 1 });
    await tab.ok("document", { op: "set-frame", frame: index + 1, duration: DURATIONS[index] });
  }
  await tab.ok("document", { op: "tag", name: "hop", frame: "2-3" });
}

/** An animation as the browser plays it. */
async function play(tab, bytes, type) {
  const { frames, loops } = await tab.page.evaluate(async ([bytes, type]) => {
    const decoder = new ImageDecoder({ data: new Uint8Array(bytes), type });
    await Promise.all([decoder.tracks.ready, decoder.completed]);
    const frames = [];
    for (let frameIndex = 0; frameIndex < decoder.tracks.selectedTrack.frameCount; frameIndex++) {
      const { image } = await decoder.decode({ frameIndex });
      const [width, height] = [image.displayWidth, image.displayHeight];
      const context = new OffscreenCanvas(width, height).getContext("2d");
      context.drawImage(image, 0, 0);
      frames.push({ width, data: [...context.getImageData(0, 0, width, height).data], duration: image.duration / 1000 });
      image.close();
    }
    return { frames, loops: decoder.tracks.selectedTrack.repetitionCount === Infinity };
  }, [[...bytes], type]);
  return { frames: frames.map(pixelsOf), durations: frames.map((frame) => frame.duration), loops };
}

for (const [label, format, type, fileName] of [["Animated GIF", "gif", "image/gif", "Dot.gif"], ["Animated PNG", "apng", "image/png", "Dot.png"]]) {
  scenario(`an ${label} from the dialog or the tool shows each frame and duration, with no trail`, async (tab) => {
    await animate(tab);
    const whole = await exportByDialog(tab, { Format: label, Scale: 1 });
    assert.equal(whole.name, fileName);
    assert.deepEqual(await play(tab, whole.bytes, type), { frames: FRAMES, durations: DURATIONS, loops: true });
    const tagged = await exportByDialog(tab, { Format: label, Scale: 1, Frames: "Tag: hop" });
    const { dataUrl } = await tab.ok("export_pixel_art", { format, scale: 1, frame: "hop", deliver: "data" });
    for (const bytes of [tagged.bytes, bytesOf(dataUrl)]) {
      assert.deepEqual(await play(tab, bytes, type), { frames: FRAMES.slice(1), durations: DURATIONS.slice(1), loops: true });
    }
  });
}

scenario("a 10 ms frame becomes 20 ms in a GIF, with a warning to the person and the agent", async (tab) => {
  await animate(tab);
  await tab.ok("document", { op: "set-frame", frame: 1, duration: 10 });
  const { bytes } = await exportByDialog(tab, { Format: "Animated GIF" });
  await shows(tab, ".toast", "20 ms");
  assert.deepEqual((await play(tab, bytes, "image/gif")).durations, [20, 120, 300]);
  assert.match(String((await tab.ok("export_pixel_art", { format: "gif", deliver: "data" })).warnings), /20 ms/);
});

scenario("the dialog exports a PNG of the canvas, the art or the selection, by scale or exact size", async (tab) => {
  await tab.newDocument(4, 4);
  await tab.draw("c #f00;px 1 1;c #00f;px 2 1");
  const exports = async (fields, rows, scale) => {
    const [actual, expected] = [(await exportByDialog(tab, fields)).bytes, pngOf(rows, scale)].map((bytes) => PNG.sync.read(bytes));
    assert.deepEqual([actual.width, actual.height, pixelsOf(actual)], [expected.width, expected.height, pixelsOf(expected)]);
  };
  await exports({}, ["....", ".rb.", "....", "...."], 8);
  await exports({ Area: "Around the art", Scale: 3 }, ["rb"], 3);
  await tab.ok("selection", { op: "set", region: [2, 0, 2, 1] });
  await exports({ Height: 10 }, [".", "b"], 5);
});

scenario("an exact width keeps the picture's shape when the area changes", async (tab) => {
  await tab.newDocument(8, 8);
  await tab.draw("rect 0 0 3 1 f");
  const { width, height } = PNG.sync.read((await exportByDialog(tab, { Width: 80, Area: "Around the art" })).bytes);
  assert.equal(width / height, 2, `the 4×2 art came out ${width}×${height}`);
});

scenario("the dialog shows the scale that it will use", async (tab) => {
  await tab.newDocument(1024, 1024);
  await tab.draw("px 0 0");
  await tab.button(/^Export/).click();
  await shows(tab, "dialog .actions", "4096×4096");
  assert.equal(await tab.page.getByRole("spinbutton", { name: "Scale" }).inputValue(), "4");
});

scenario("the tool offers one download, and leaves its link in the feed", async (tab) => {
  await animate(tab);
  let result;
  const offered = await downloaded(tab, async () => (result = await tab.ok("export_pixel_art", { name: "dot" })));
  assert.deepEqual([result.file, result.size, result.scale, offered.name], ["dot.png", [32, 24], 8, "dot.png"]);
  assert.match(result.download, /offered, not saved/);
  assert.deepEqual(await downloaded(tab, () => tab.page.getByRole("link", { name: "dot.png" }).first().click()), offered);
});

scenario("the file from Ctrl+S opens again with nothing lost", async (tab) => {
  await animate(tab);
  await tab.ok("document", { op: "resize", region: [-3, -2, 5, 4] });
  await tab.ok("document", { op: "add-layer", name: "Тень" });
  await tab.draw("c #8d3f4601;px -3 -2;c #12345680;px 5 4", { layer: "Тень", frame: "1,3" });
  await tab.ok("document", { op: "set-layer", layer: "Тень", opacity: 37, blend: "multiply", visible: false, locked: true });
  await tab.ok("document", { op: "set-palette", colors: ["#550055", "#01020380"] });
  const everything = async () => {
    const { canvas, layers, frames, durations, tags, palette } = await tab.ok("document", { op: "info" });
    const cels = [];
    for (const { name } of layers) for (const frame of range(1, frames)) cels.push(await tab.pixels({ region: canvas, layer: name, frame }));
    return { canvas, layers, durations, tags, palette, cels };
  };
  const before = await everything();
  const { name, bytes } = await downloaded(tab, () => tab.page.keyboard.press("Control+s"));
  assert.equal(name, "Dot.aseprite");
  await pick(tab, bytes, name);
  await shows(tab, "dialog .summary", "9×7 · 3 frames · 2 layers");
  assert.equal(await tab.page.locator("dialog .notices").textContent(), "");
  assert.match((await openAsDocument(tab)).name, /^Dot/);
  assert.deepEqual(await everything(), before);
});

scenario("Ctrl+S saves the document from a text field too", async (tab) => {
  await tab.page.getByLabel("Hex colour").focus();
  await tab.page.evaluate(() => addEventListener("keydown", (event) => (window.claimed = event.defaultPrevented)));
  await tab.page.keyboard.press("Control+s");
  assert.equal(await tab.page.evaluate(() => window.claimed), true, "the browser would offer to save the web page");
  await shows(tab, ".offered", ".aseprite");
});

/** As a browser that resists fingerprinting does. */
const addCanvasNoise = (context) =>
  context.addInitScript(() => {
    for (const { prototype } of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
      const { getImageData } = prototype;
      prototype.getImageData = function (...region) {
        const image = getImageData.apply(this, region);
        image.data.forEach((value, index) => (image.data[index] = value ^ 1));
        return image;
      };
    }
    HTMLCanvasElement.prototype.toDataURL = HTMLCanvasElement.prototype.toBlob = OffscreenCanvas.prototype.convertToBlob = () => {
      throw new Error("A canvas would encode noise.");
    };
  });

for (const [condition, prepare] of [["exact", undefined], ["noisy", addCanvasNoise]]) {
  scenario(`#550055, and a colour at alpha 1, survive save, reload, export and import with ${condition} canvas reads`, { prepare }, async (tab) => {
    const expected = new Map([["0,0", "#550055"], ["1,0", "#8d3f4601"]]);
    await tab.newDocument(2, 1, "Exact");
    await tab.setColor("#550055");
    await tab.drag([[0, 0]]);
    await tab.draw("c #8d3f4601;px 1 0");
    await tab.reload();
    assert.deepEqual(await tab.pixels(), expected);
    const png = await exportByDialog(tab, { Scale: 1 });
    assert.deepEqual(pixelsOf(PNG.sync.read(png.bytes)), expected);
    const saved = await downloaded(tab, () => tab.page.keyboard.press("Control+s"));
    await tab.newDocument(2, 1);
    await tab.ok("import_image", { dataUrl: dataUrlOf(png.bytes) });
    assert.deepEqual(await tab.pixels(), expected);
    for (const { name, bytes } of [png, saved]) {
      await pick(tab, bytes, name);
      await openAsDocument(tab);
      assert.deepEqual(await tab.pixels(), expected);
    }
  });
}

scenario("undo after a change of size brings every pixel back", async (tab) => {
  await tab.newDocument(12, 12);
  await tab.ok("document", { op: "add-frame" });
  await tab.draw("fill 0 0 11 11 gradient #f00 #00f", { frame: "all" });
  const frames = async () => [await tab.pixels({ frame: 1 }), await tab.pixels({ frame: 2 })];
  const before = await frames();
  await tab.button("Canvas 12×12").click();
  await fillDialog(tab, { Width: 4, Height: 2 });
  await tab.button("Resize").click();
  assert.deepEqual((await frames()).map((pixels) => pixels.size), [8, 8]);
  await tab.page.keyboard.press("Control+z");
  await tab.button("Canvas 12×12").waitFor();
  assert.deepEqual(await frames(), before);
});
