import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { crc32 } from "node:zlib";
import { PNG } from "pngjs";
import { PHONE, bytesOf, dataUrlOf, pixelsOf, range, scenario, sharedFiles } from "./support/app.js";
import { documentName, eventually } from "./support/editor.js";
import { downloaded, drop, fillDialog, openAsDocument, pick, pngFrom, pngOf, shows } from "./support/files.js";

const ART = ["r.g#", ".b#.", "#..r"];
const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };
const gradient = (side) => pngFrom(side, side, (x, y) => [(x * 255) / side, (y * 255) / side, (x * y) % 256, 255]);
const summarises = (tab, text) => shows(tab, "dialog .summary", text);
const colorsOf = async (tab) => new Set((await tab.pixels()).values());

const previewOf = async (tab) =>
  pixelsOf(PNG.sync.read(bytesOf(await tab.page.locator("dialog canvas").evaluate((canvas) => canvas.toDataURL()))));

/** A 64×32 picture, red on the left and blue on the right, from the browser's encoder. */
const photo = async (tab, type) =>
  bytesOf(await tab.page.evaluate((type) => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 64, height: 32 });
    const context = canvas.getContext("2d");
    ["red", "blue"].forEach((fillStyle, half) => Object.assign(context, { fillStyle }).fillRect(half * 32, 0, 32, 32));
    return canvas.toDataURL(type, 1);
  }, type));

/** The error that a picked file gets. */
async function refusal(tab, bytes, name) {
  await pick(tab, bytes, name);
  const answer = tab.page.locator(".toast.error, dialog .summary").filter({ hasText: name }).first();
  const text = await answer.textContent();
  assert.equal(await tab.page.getByRole("dialog").count(), 0, `${name} was accepted: ${text}`);
  return text;
}

const withPlainPicker = { prepare: (context) => context.addInitScript(() => delete window.showOpenFilePicker) };

scenario("a picked file is previewed, and opens as a document named after it", withPlainPicker, async (tab) => {
  const chooser = tab.page.waitForEvent("filechooser");
  // The browser must have heard that the picker is intercepted before the key opens it.
  await tab.painted();
  await tab.page.keyboard.press("Control+o");
  await (await chooser).setFiles({ name: "hero.jpg", mimeType: "image/jpeg", buffer: pngOf(ART) });
  await summarises(tab, "hero.jpg · 4×3 · 1 frame · 1 layer · 4 colours");
  await tab.painted();
  assert.deepEqual(await previewOf(tab), pixelsOf(PNG.sync.read(pngOf(ART))));
  const { name, canvas } = await openAsDocument(tab);
  assert.deepEqual([name, canvas], ["hero", [0, 0, 3, 2]]);
  assert.deepEqual(await tab.grid(canvas), ART);
});

scenario("a dropped file is stamped in the middle, over the art, as one undo step", async (tab) => {
  await tab.newDocument(6, 5);
  await tab.draw("c #00f;line 0 1 5 1");
  const before = await tab.pixels();
  await drop(tab, { "art.png": pngOf(ART) });
  await tab.button("Stamp on this layer").click();
  assert.deepEqual(await tab.grid([0, 0, 5, 4]), ["......", "brbg#b", "..b#..", ".#..r.", "......"]);
  await tab.page.keyboard.press("Control+z");
  assert.deepEqual(await tab.pixels(), before);
});

scenario("an image pasted from the system clipboard opens the import dialog", CLIPBOARD, async (tab) => {
  await tab.page.evaluate(
    (bytes) => navigator.clipboard.write([new ClipboardItem({ "image/png": new Blob([new Uint8Array(bytes)], { type: "image/png" }) })]),
    [...pngOf(ART)],
  );
  await tab.page.keyboard.press("Control+v");
  assert.deepEqual(await tab.grid((await openAsDocument(tab)).canvas), ART);
});

scenario("a selection is copied as a PNG, and pastes back exactly with no dialog", CLIPBOARD, async (tab) => {
  await tab.newDocument(8, 8);
  await tab.draw("c #f00;px 2 2;c #8d3f4680;px 3 3");
  const before = await tab.pixels();
  await tab.page.evaluate(() => navigator.clipboard.writeText("older"));
  await tab.ok("selection", { op: "set", region: [2, 2, 4, 3] });
  await tab.page.keyboard.press("Control+x");
  const bytes = await tab.page.evaluate(async () => {
    for (;;) {
      const picture = await navigator.clipboard.read().then(([item]) => item.getType("image/png")).catch(() => null);
      if (picture) return [...new Uint8Array(await picture.arrayBuffer())];
      await new Promise(requestAnimationFrame);
    }
  });
  const copy = PNG.sync.read(Buffer.from(bytes));
  assert.deepEqual([copy.width, copy.height, pixelsOf(copy).get("0,0"), pixelsOf(copy).size], [3, 2, "#ff0000", 2]);
  assert.equal((await tab.pixels()).size, 0);
  await tab.page.keyboard.press("Control+v");
  await tab.button(/^Undo.*paste/).waitFor();
  assert.deepEqual(await tab.pixels(), before);
  assert.equal(await tab.page.getByRole("dialog").count(), 0);
});

scenario("art that was scaled up comes back at its native size, on a phone too", PHONE, async (tab) => {
  await pick(tab, pngOf(ART, 7));
  await shows(tab, "dialog .offer", "scaled up 7×");
  await tab.button("Use its native size, 4×3").tap();
  await summarises(tab, "· 4×3 ·");
  assert.deepEqual(await tab.grid((await openAsDocument(tab)).canvas), ART);
});

scenario("a photo takes a size that keeps its shape, and a colour count", async (tab) => {
  await pick(tab, pngFrom(120, 80, (x, y) => [x * 2, y * 3, 128, 255]));
  await tab.page.getByRole("spinbutton", { name: "Width" }).selectText();
  await tab.page.keyboard.type("30");
  await fillDialog(tab, { Colours: "Reduce to a count", Count: 5 });
  await summarises(tab, "30×20 · 1 frame · 1 layer · 5 colours");
  assert.deepEqual((await openAsDocument(tab)).canvas, [0, 0, 29, 19]);
  assert.equal((await colorsOf(tab)).size, 5);
});

scenario("a picture maps to the document's palette, and dithering mixes its colours", async (tab) => {
  await tab.ok("document", { op: "set-palette", colors: ["#000", "#fff"] });
  await pick(tab, pngFrom(16, 16, () => [150, 150, 150, 255]));
  await fillDialog(tab, { Colours: "This document's palette" });
  await eventually(async () => new Set((await previewOf(tab)).values()), new Set(["#ffffff"]));
  await tab.button("Dither").click();
  await summarises(tab, "2 colours");
  await openAsDocument(tab);
  assert.deepEqual(await colorsOf(tab), new Set(["#000000", "#ffffff"]));
});

scenario("a sheet with 1 px gaps is cut into frames, and a notice counts what is left out", async (tab) => {
  await pick(tab, pngOf(["#......", ".rr.g..", ".r..gg.", ".......", ".b..##.", "..b.##.", "......."]));
  await tab.button("Cut a sprite sheet into frames").click();
  await fillDialog(tab, { "Cell width": 2, "Cell height": 2, "Offset x": 1, "Offset y": 1, "Spacing x": 1, "Spacing y": 1 });
  await summarises(tab, "2×2 · 4 frames");
  const notice = await tab.page.locator("dialog .notices").textContent();
  await openAsDocument(tab);
  const frames = [];
  for (const frame of range(1, 4)) frames.push(await tab.grid([0, 0, 1, 1], { frame }));
  assert.deepEqual(frames, [["rr", "r."], ["g.", "gg"], ["b.", ".b"], ["##", "##"]]);
  assert.match(notice, /\b1 painted pixel\b/);
});

scenario("the colour count and the new palette cover every frame", async (tab) => {
  await pick(tab, pngOf(["rgb"]));
  await tab.button("Cut a sprite sheet into frames").click();
  await summarises(tab, "3 frames");
  const summary = await tab.page.locator("dialog .summary").textContent();
  assert.deepEqual((await openAsDocument(tab)).palette.sort(), ["#0000ff", "#00ff00", "#ff0000"]);
  assert.match(summary, /3 colours/);
});

scenario("a strip wider than a canvas is cut at its own size, not shrunk first", async (tab) => {
  await pick(tab, pngFrom(64 * 80, 64, (x, y) => [(x + y) % 2 ? 255 : 0, 0, 0, 255]));
  await shows(tab, "dialog .notices", "shrunk");
  await tab.button("Cut a sprite sheet into frames").click();
  await fillDialog(tab, { "Cell width": 64, "Cell height": 64 });
  await summarises(tab, /frames|cell/);
  assert.match(await tab.page.locator("dialog .summary").textContent(), /64×64 · 80 frames/);
  assert.doesNotMatch(await tab.page.locator("dialog .notices").textContent(), /shrunk/);
});

scenario("a second file replaces the first in an open dialog, with fresh options", async (tab) => {
  await pick(tab, gradient(32));
  await fillDialog(tab, { Width: 8, Colours: "Reduce to a count", Count: 2 });
  await summarises(tab, "8×8 · 1 frame · 1 layer · 2 colours");
  await drop(tab, { "second.png": pngOf(ART) });
  await summarises(tab, "second.png · 4×3");
  assert.equal(await tab.page.getByRole("spinbutton", { name: "Width" }).inputValue(), "4");
  assert.deepEqual(await tab.grid((await openAsDocument(tab)).canvas), ART);
});

scenario("palettes come in as .gpl, .pal and hex, and go out as those and PNG", async (tab) => {
  const opens = async (text, colors) => {
    await pick(tab, Buffer.from(text), "colours");
    await shows(tab, ".toast", `has ${colors.length} colour`);
    assert.deepEqual((await tab.ok("document", { op: "info" })).palette, colors);
  };
  const save = (label) => downloaded(tab, () => tab.choose("Presets and files", label));
  const colors = ["#550055", "#010203", "#ffffff"];
  await opens("\ufeff550055\r\n\r\n010203\r\nFFFFFF\r\n", colors);
  const [gpl, hex] = [await save("Save as .gpl"), await save("Save as .hex")];
  assert.deepEqual([gpl.name.slice(-4), hex.name.slice(-4), String(hex.bytes)], [".gpl", ".hex", "550055\n010203\nffffff\n"]);
  await opens("JASC-PAL\r\n0100\r\n2\r\n1 2 3\r\n4 5 6\r\n", ["#010203", "#040506"]);
  await opens(gpl.bytes, colors);
  const [pal, strip] = [await save("Save as .pal"), await save("Save as PNG")];
  await opens("1 2 3 A GIMP palette without its header\n", ["#010203"]);
  await opens(pal.bytes, colors);
  await tab.choose("Presets and files", "Game Boy");
  const [chooser] = await Promise.all([tab.page.waitForEvent("filechooser"), tab.choose("Presets and files", "Open a palette file…")]);
  await chooser.setFiles({ name: strip.name, mimeType: "image/png", buffer: strip.bytes });
  await eventually(async () => (await tab.ok("document", { op: "info" })).palette, colors);
});

scenario("a JPEG is turned the right way up by its EXIF orientation, and a WebP opens", async (tab) => {
  const jpeg = await photo(tab, "image/jpeg");
  // An APP1 segment with one entry: orientation 6, a quarter turn clockwise.
  const exif = Buffer.from("ffe100224578696600004d4d002a00000008000101120003000000010006000000000000", "hex");
  await pick(tab, Buffer.concat([jpeg.subarray(0, 2), exif, jpeg.subarray(2)]), "turned.jpg");
  assert.deepEqual((await openAsDocument(tab)).canvas, [0, 0, 31, 63]);
  const pixels = await tab.pixels();
  assert.match(pixels.get("16,8"), /^#f.0.0.$/);
  assert.match(pixels.get("16,56"), /^#0.0.f.$/);
  await pick(tab, await photo(tab, "image/webp"), "flat.webp");
  assert.deepEqual((await openAsDocument(tab)).canvas, [0, 0, 63, 31]);
  assert.deepEqual(await tab.grid([30, 0, 33, 0]), ["rrbb"]);
});

scenario("import_image stamps, resamples, reduces, cuts and opens documents", async (tab) => {
  await tab.newDocument(8, 8);
  const stamped = await tab.ok("import_image", { dataUrl: dataUrlOf(pngOf(ART, 3)), origin: [2, 1], size: [4, 3] });
  assert.deepEqual([stamped.bounds, stamped.size, stamped.colors], [[2, 1, 5, 3], [4, 3], 4]);
  assert.deepEqual(await tab.grid(stamped.bounds), ART);
  await tab.ok("edit", { op: "undo" });
  assert.equal((await tab.pixels()).size, 0);
  await tab.ok("import_image", { dataUrl: dataUrlOf(gradient(64)), size: [8, 8], colors: 3 });
  assert.equal((await colorsOf(tab)).size, 3);
  const opened = await tab.ok("import_image", { dataUrl: dataUrlOf(pngOf(ART)), as: "document", cell: [2, 3], name: "Cut" });
  const { name, frames } = await tab.ok("document", { op: "info" });
  assert.deepEqual([name, opened.size, frames], ["Cut", [2, 3], 2]);
  assert.deepEqual(await tab.grid([0, 0, 1, 2], { frame: 2 }), ["g#", "#.", ".r"]);
});

scenario("import_image takes only data: URLs, and fetches nothing", async (tab, { context, url }) => {
  const requests = [];
  context.on("request", (request) => request.url().includes("wanted") && requests.push(request.url()));
  for (const dataUrl of [`${url}wanted.png`, "wanted.png", `blob:${url}wanted`]) {
    const { error } = await tab.call("import_image", { dataUrl });
    assert.equal(error.code, "invalid_input");
    assert.match(error.message, /data:/);
  }
  assert.deepEqual(requests, []);
});

scenario("every public Aseprite, GIF and Piskel file opens in 32-bit wasm", async (tab, { test }) => {
  const folders = [["aseprite/asefile", ".aseprite"], ["aseprite/official", ".aseprite"], ["aseprite/artist", ".aseprite"], ["aseprite/artist", ".ase"], ["gif/artist", ".gif"], ["gif/conformance", ".gif"], ["piskel", ".piskel"]];
  const paths = folders.flatMap(([folder, ending]) => sharedFiles(test, folder, ending) ?? []);
  const refused = [];
  for (const [index, path] of paths.entries()) {
    const { error } = await tab.call("import_image", { dataUrl: dataUrlOf(readFileSync(path)), as: "document", name: `File ${index}` });
    if (error) refused.push(`${basename(path)}: ${error.message}`);
  }
  assert.deepEqual(refused, []);
  const grouped = paths.find((path) => path.endsWith("groups3abc.aseprite"));
  if (!grouped) return;
  await pick(tab, readFileSync(grouped), "groups.aseprite");
  await shows(tab, "dialog", /\d+ layers/);
  assert.doesNotMatch(await tab.page.locator("dialog").innerText(), /\bgroups?\b(?!\.aseprite)/i, "groups are kept, so there is nothing to say of them");
});

const piskelOf = (layer, rest) =>
  Buffer.from(JSON.stringify({ modelVersion: 2, piskel: { width: 4, height: 3, layers: [JSON.stringify({ frameCount: 1, base64PNG: `data:image/png;base64,${pngOf(ART).toString("base64")}`, ...layer })], ...rest } }));

/** A good file of each kind, with two frames where it can have them. */
async function goodFiles(tab) {
  await tab.newDocument(16, 16);
  await tab.draw("fill 0 0 15 15 gradient #f00 #00f");
  await tab.ok("document", { op: "add-frame" });
  await tab.draw("ellipse 1 1 14 14", { frame: 2 });
  const files = { piskel: piskelOf(), jpeg: await photo(tab, "image/jpeg"), webp: await photo(tab, "image/webp") };
  for (const format of ["png", "apng", "gif", "aseprite"]) files[format] = bytesOf((await tab.ok("export_pixel_art", { format, scale: 1, deliver: "data" })).dataUrl);
  return files;
}

scenario("truncated and corrupted files are refused with a cause, or open, and never stop the codecs", async (tab) => {
  let seed = 2026;
  const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
  const files = await goodFiles(tab);
  const faults = [];
  let { revision } = await tab.ok("document", { op: "info" });
  for (const [kind, good] of Object.entries(files)) {
    for (const round of range(0, 19)) {
      const truncated = round < 8;
      // The last bytes of a file are only its end mark.
      const bytes = Buffer.from(truncated ? good.subarray(0, 12 + random(good.length - 32)) : good);
      if (!truncated) range(0, 2).forEach(() => (bytes[random(bytes.length)] = [255, 128, random(256)][random(3)]));
      const result = await tab.call("import_image", { dataUrl: dataUrlOf(bytes) });
      const named = result.ok ? !truncated || result.warnings?.some((warning) => /cut short|damaged/.test(warning)) : /damaged|cut short|declares|limit|over|no kind|JSON|Piskel|frame/.test(result.error.message);
      if (!named || /codecs stopped/.test(result.error?.message)) faults.push(`${kind} ${round} (${bytes.length} of ${good.length} bytes): ${JSON.stringify(result)}`);
      if (result.ok) revision = result.revision;
      else assert.equal((await tab.ok("document", { op: "info" })).revision, revision);
    }
  }
  assert.deepEqual(faults, []);
});

scenario("files of another kind and files that declare huge sizes get a message, and nothing changes", async (tab) => {
  const { png, gif, aseprite, jpeg } = await goodFiles(tab);
  const before = await tab.ok("document", { op: "info" });
  // 65,536 squared is 0 in 32 bits.
  [16, 20].forEach((offset) => png.writeUInt32BE(65536, offset));
  png.writeUInt32BE(crc32(png.subarray(12, 29)), 29);
  const jpegSize = jpeg.indexOf("ffc0", 0, "hex") + 5;
  const cases = [
    ["empty.png", Buffer.alloc(0), /empty/],
    ["paper.png", Buffer.from("%PDF-1.7\n"), /PDF/],
    ["vector.gif", Buffer.from("<svg/>"), /SVG/],
    ["atlas.json", Buffer.from('{"frames":{}}'), /not a Piskel/],
    ["letter.txt", Buffer.from("Dear reader,\n"), /no kind/],
    ["huge.png", png, /65536×65536/],
    ["huge.gif", gif.fill(255, 6, 10), /65535×65535/],
    ["huge.aseprite", aseprite.fill(255, 8, 12), /65535×65535/],
    ["huge.jpg", jpeg.fill(127, jpegSize, jpegSize + 4), /32639×32639/],
    ["wide.piskel", piskelOf({}, { width: 2 ** 32 + 4 }), /4294967300×3/],
    ["long.piskel", piskelOf({ frameCount: 2 ** 30 }), /1073741824 frames/],
  ];
  for (const [name, bytes, cause] of cases) assert.match(await refusal(tab, bytes, name), cause);
  assert.deepEqual(await tab.ok("document", { op: "info" }), before);
});

scenario("markup in a file or layer name stays text", async (tab) => {
  const markup = "<img id=planted src=x>";
  assert.match(await refusal(tab, Buffer.from("%PDF"), markup), /PDF/);
  await pick(tab, piskelOf({ name: markup }, { name: markup }), `${markup}.piskel`);
  await summarises(tab, markup);
  assert.equal(await tab.page.locator("#planted").count(), 0);
  const { name, layers } = await openAsDocument(tab);
  assert.deepEqual([name, layers[0].name], [markup, markup]);
  await tab.button("Library").click();
  await tab.button(`Open ${markup}`).waitFor();
  assert.equal(await tab.page.locator("#planted").count(), 0);
});

/** While `window.holding` is set, jobs never reach the codec worker, so the work lasts on any machine. */
const holdJobs = (context) =>
  context.addInitScript(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (...message) {
      if (!window.holding) postMessage.apply(this, message);
    };
  });
const hold = (tab, holding) => tab.page.evaluate((holding) => Object.assign(window, { holding }).holding, holding);

scenario("long reading and writing show progress, leave the page live, and can be cancelled", { prepare: holdJobs }, async (tab) => {
  await tab.newDocument(8, 8);
  await hold(tab, true);
  for (const [name, start] of [["Reading the file", () => pick(tab, pngOf(ART))], ["Writing the file", () => tab.page.keyboard.press("Control+s")]]) {
    const progress = tab.page.getByRole("progressbar", { name });
    await start();
    await progress.waitFor();
    await tab.draw("px 1 1");
    await tab.button("Cancel").click();
    await progress.waitFor({ state: "detached" });
  }
  await hold(tab, false);
  await pick(tab, pngOf(ART), "next.png");
  await summarises(tab, "next.png · 4×3");
});

scenario("cancelling a conversion leaves the import dialog usable, or closes it", { prepare: holdJobs }, async (tab) => {
  await pick(tab, gradient(32));
  await summarises(tab, "32×32");
  await hold(tab, true);
  await fillDialog(tab, { Width: 16 });
  const dialog = tab.page.getByRole("dialog");
  await dialog.getByRole("progressbar").waitFor();
  await hold(tab, false);
  await dialog.getByRole("button", { name: "Cancel" }).click();
  await dialog.getByRole("progressbar").waitFor({ state: "detached" });
  const stuck = dialog.getByRole("button", { name: "Open as a new document", disabled: true });
  assert.equal(await stuck.count(), 0, "nothing is running, yet nothing can be accepted");
});

scenario("Enter while a file converts accepts it once it has, and a refused stamp or Help loses nothing", async (tab) => {
  await tab.newDocument(8, 8);
  await tab.button("Lock Layer 1").click();
  await pick(tab, gradient(1024), "photo.png");
  await tab.button("Stamp on this layer").click();
  await shows(tab, "dialog .toast", "is locked");
  await tab.page.keyboard.press("?");
  await tab.page.getByRole("spinbutton", { name: "Width" }).fill("16");
  await tab.page.keyboard.press("Enter");
  await tab.button("Canvas 16×16").waitFor();
});

scenario("a file that arrives while another dialog is open waits for it", async (tab) => {
  await tab.page.keyboard.press("?");
  await drop(tab, { "late.png": pngOf(ART) });
  await shows(tab, "dialog .toast", "when you close this");
  await tab.page.keyboard.press("Escape");
  await summarises(tab, "late.png");
});

scenario("a saved open canvas is previewed around its art, and opens under the name of its file", async (tab) => {
  await tab.draw("rect 0 0 3 1 f");
  const { bytes } = await downloaded(tab, () => tab.page.keyboard.press("Control+s"));
  await pick(tab, bytes, "enemy.aseprite");
  await summarises(tab, "1024×1024");
  const share = await tab.page.locator("dialog canvas").evaluate((canvas) => canvas.width * canvas.height);
  assert.ok((await previewOf(tab)).size / share > 0.1);
  assert.equal((await openAsDocument(tab)).name, "enemy");
});

scenario("a Display P3 JPEG opens in the colours that the browser shows", async (tab) => {
  const { jpeg, shown, raw } = await tab.page.evaluate(async () => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 16, height: 16 });
    Object.assign(canvas.getContext("2d", { colorSpace: "display-p3" }), { fillStyle: "color(display-p3 0.8 0.3 0.2)" }).fillRect(0, 0, 16, 16);
    const blob = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 1));
    const read = async (colorSpaceConversion) => {
      const context = new OffscreenCanvas(1, 1).getContext("2d");
      context.drawImage(await createImageBitmap(blob, { colorSpaceConversion }), 0, 0);
      return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)];
    };
    return { jpeg: [...new Uint8Array(await blob.arrayBuffer())], shown: await read("default"), raw: await read("none") };
  });
  assert.ok(shown[0] - raw[0] > 10, "the profile makes a difference");
  await tab.ok("import_image", { dataUrl: dataUrlOf(jpeg) });
  assert.equal((await tab.pixels()).get("0,0"), `#${Buffer.from(shown).toString("hex")}`);
});

scenario("a cut-off JPEG and codecs that will not download are explained in plain words", async (tab, { context }) => {
  const jpeg = await photo(tab, "image/jpeg");
  await context.route("**/pixel-duet-codecs_bg.wasm", (route) => route.abort());
  const offline = await refusal(tab, pngOf(ART), "first.png");
  await context.unrouteAll();
  const cut = await refusal(tab, jpeg.subarray(0, 200), "cut.jpg");
  assert.match(offline, /connection/);
  assert.match(cut, /damaged|cut off|cut short/);
  assert.doesNotMatch(offline + cut, /Error|fetch|decod/);
  tab.problems.length = 0;
});

scenario("a right-to-left override in a name reverses none of the page's text and reaches no file name", async (tab) => {
  await tab.newDocument(2, 1, "evil\u202egnp.exe");
  await tab.ok("document", { op: "set-layer", name: "ink\u202e", locked: true });
  await tab.drag([[0, 0]]);
  await shows(tab, ".toast", "is locked");
  assert.doesNotMatch(await tab.page.locator("body").innerText(), /\u202e/);
  await tab.button("Library").click();
  const { bytes } = await downloaded(tab, () => tab.button("Back up").click());
  assert.ok(bytes.includes("evilgnp.exe.aseprite"));
});

scenario("files that are dropped together each open, and one that cannot is named", async (tab) => {
  await drop(tab, { "one.png": pngOf(["r"]), "notes.json": Buffer.from("{ broken"), "two.png": pngOf(["gb"]) });
  await shows(tab, ".toast", 'Opened 2 of 3 files. "notes.json"');
  await eventually(() => documentName(tab), "two");
  for (const [name, rows] of [["one", ["r"]], ["two", ["gb"]]]) {
    await tab.ok("document", { op: "open", name });
    assert.deepEqual(await tab.grid([0, 0, rows[0].length - 1, 0]), rows);
  }
});

scenario("a picture that is pasted in the Library opens the import dialog", CLIPBOARD, async (tab) => {
  await tab.page.evaluate((bytes) => navigator.clipboard.write([new ClipboardItem({ "image/png": new Blob([new Uint8Array(bytes)], { type: "image/png" }) })]), [...pngOf(ART)]);
  await tab.button("Library").click();
  await tab.page.keyboard.press("Control+v");
  await summarises(tab, "4×3");
});

scenario("a sheet that is wider than a canvas is cut at its own size, and an error leaves no earlier notice", async (tab) => {
  await pick(tab, pngFrom(5000, 100, (x) => (x % 100 ? [255, 0, 0, 255] : [0, 0, 255, 255])));
  await tab.button("Cut a sprite sheet into frames").click();
  await summarises(tab, "100×100 · 50 frames");
  await fillDialog(tab, { "Cell width": 99 });
  const leftOut = tab.page.locator("dialog .notices", { hasText: "painted pixel" });
  await leftOut.waitFor();
  await fillDialog(tab, { "Cell height": 200 });
  await leftOut.waitFor({ state: "detached" });
  await fillDialog(tab, { "Cell width": 100, "Cell height": 100 });
  await summarises(tab, "100×100 · 50 frames");
  await openAsDocument(tab);
  assert.deepEqual(await tab.grid([0, 0, 1, 0], { frame: 50 }), ["br"]);
});

scenario("a phone's photo of 50 million pixels opens", async (tab) => {
  const jpeg = await tab.page.evaluate(() => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 8160, height: 6120 });
    Object.assign(canvas.getContext("2d"), { fillStyle: "#fff" }).fillRect(0, 0, 8160, 6120);
    return canvas.toDataURL("image/jpeg");
  });
  await pick(tab, bytesOf(jpeg), "photo.jpg");
  const { canvas: [, , right, bottom] } = await openAsDocument(tab);
  assert.equal((right + 1) * 3, (bottom + 1) * 4);
  assert.deepEqual([...(await tab.pixels({ region: [0, 0, 0, 0] })).values()], ["#ffffff"]);
});

scenario("a paste right after a cut has that cut, and not what the system clipboard had", CLIPBOARD, async (tab) => {
  await tab.page.evaluate((bytes) => navigator.clipboard.write([new ClipboardItem({ "image/png": new Blob([new Uint8Array(bytes)], { type: "image/png" }) })]), [...pngOf(ART)]);
  await tab.newDocument(2, 1);
  await tab.draw("c #0f0;px 1 0");
  for (const chord of ["Control+a", "Control+x", "Control+v"]) await tab.page.keyboard.press(chord);
  await eventually(() => tab.grid([0, 0, 1, 0]), [".g"]);
});
