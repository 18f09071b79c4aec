// What we export, in the programs that games use.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PNG } from "pngjs";
import { bytesOf, dataUrlOf, pixelsOf, scenario, sharedFiles } from "./support/app.js";
import { findProgram } from "./support/browser.js";
import { arrange, info, paint } from "./support/editor.js";
import { downloaded, exportByDialog, fillDialog, unzip } from "./support/files.js";
import { PROGRAM } from "./support/relay.js";
import { folderFor } from "./support/terminal.js";

/** The first and last are equal, so that they can share a rectangle. */
const POSES = ["r... rg..", ".... .gb. ..b.", "...# ...r", "r... rg.."];
const DURATIONS = [50, 120, 300, 80];

/** Returns each frame's pixels. */
async function animate(tab, { tagged = true } = {}) {
  await tab.newDocument(4, 3, "Dot");
  await arrange(tab, "add-frame", { count: POSES.length - 1 });
  const frames = [];
  for (const [index, pose] of POSES.entries()) {
    await paint(tab, pose, { frame: index + 1 });
    await arrange(tab, "set-frame", { frame: index + 1, duration: DURATIONS[index] });
    frames.push(await tab.pixels({ frame: index + 1 }));
  }
  if (tagged) await arrange(tab, "batch", { steps: [{ op: "tag", name: "hop", frame: "1-3", direction: "pingpong" }, { op: "tag", name: "back", frame: "3-4", direction: "reverse" }] });
  return frames;
}

const exported = async (tab, input) => unzip((await downloaded(tab, () => tab.ok("export_pixel_art", input))).bytes);

/** A page that has an engine, and finds `files` beside itself. */
async function gamePage(context, script, files) {
  const page = await context.newPage();
  await page.route("http://game.localhost/*", (route) => {
    const body = files[new URL(route.request().url()).pathname.slice(1)];
    return route.fulfill(body ? { body } : { contentType: "text/html", body: "" });
  });
  await page.goto("http://game.localhost/");
  await page.addScriptTag({ path: `node_modules/${script}` });
  return page;
}

/** Each plays an animation on a clock of the test's own, and gives what it draws at the times asked for. */
const ENGINES = {
  Phaser: {
    script: "phaser/dist/phaser.min.js",
    play: ([name, times]) => new Promise((resolve) => {
      const scene = {
        preload() {
          this.load.aseprite("dot", "Dot.png", "Dot.json");
        },
        create() {
          const { game } = this;
          this.anims.createFromAseprite("dot");
          const sprite = this.add.sprite(0, 0, "dot").setOrigin(0).play({ key: name, repeat: -1 });
          game.loop.stop();
          let now = 0;
          setTimeout(() => resolve(times.map((time) => {
            for (; now < time; now++) sprite.anims.update(now, 1);
            game.step(0, 0);
            return [...game.context.getImageData(0, 0, 4, 3).data];
          })));
        },
      };
      new window.Phaser.Game({ type: window.Phaser.CANVAS, width: 4, height: 3, transparent: true, antialias: false, audio: { noAudio: true }, scene });
    }),
  },
  PixiJS: {
    script: "pixi.js/dist/pixi.min.js",
    async play([name, times]) {
      const { AnimatedSprite, Application, Assets, Rectangle } = window.PIXI;
      const app = new Application();
      await app.init({ width: 4, height: 3, backgroundAlpha: 0, autoStart: false });
      Assets.setPreferences({ preferWorkers: false });
      const { animations, data } = await Assets.load("Dot.json");
      const textures = animations[name].map((texture, index) => ({ texture, time: data.frames[data.animations[name][index]].duration }));
      const sprite = app.stage.addChild(new AnimatedSprite({ textures, autoUpdate: false, autoPlay: true }));
      let now = 0;
      return times.map((time) => {
        for (; now < time; now++) sprite.update({ deltaTime: 0.06 });
        return [...app.renderer.extract.pixels({ target: app.stage, frame: new Rectangle(0, 0, 4, 3) }).pixels];
      });
    },
  },
};

/** Asserts that an engine shows these frames in turn, each in the middle of its time. */
async function assertPlays(context, engine, files, name, order, frames) {
  const durations = order.map((index) => DURATIONS[index]);
  const times = durations.map((duration, turn) => durations.slice(0, turn).reduce((sum, each) => sum + each, duration / 2));
  const page = await gamePage(context, engine.script, files);
  const shown = await page.evaluate(engine.play, [name, times]);
  assert.deepEqual(shown.map((data) => pixelsOf({ width: 4, data })), order.map((index) => frames[index]), name);
}

for (const [name, engine] of Object.entries(ENGINES)) {
  for (const options of [{ columns: 2, padding: 1 }, { layout: "tags" }, { layout: "packed", trim: true, extrude: 1 }]) {
    scenario(`${name} plays a sheet's tags in their directions, with ${JSON.stringify(options)}`, async (tab, { context }) => {
      const frames = await animate(tab);
      const files = await exported(tab, { format: "sheet", ...options });
      await assertPlays(context, engine, files, "hop", [0, 1, 2, 1, 0, 1], frames);
      await assertPlays(context, engine, files, "back", [3, 2, 3], frames);
    });
  }

  scenario(`${name} plays a sheet from the dialog that has no tags`, async (tab, { context }) => {
    const frames = await animate(tab, { tagged: false });
    const files = unzip((await exportByDialog(tab, { Format: "Sprite sheet (PNG and JSON)", Columns: 2, Padding: 1 })).bytes);
    const corners = Object.values(JSON.parse(files["Dot.json"]).frames).map(({ frame }) => [frame.x, frame.y]);
    assert.deepEqual(corners, [[0, 0], [5, 0], [0, 4], [5, 4]]);
    await assertPlays(context, engine, files, "all", [0, 1, 2, 3, 0], frames);
  });
}

/** What Aseprite's command line makes of the open document. */
async function byCommandLine(tab, test, options) {
  const folder = folderFor(test);
  folder.write("Dot.aseprite", bytesOf((await tab.ok("export_pixel_art", { format: "aseprite", deliver: "data" })).dataUrl));
  execFileSync(PROGRAM, ["-b", "Dot.aseprite", "--sheet", "Dot.png", "--data", "Dot.json", "--list-tags", ...options], { cwd: folder.path });
  return { "Dot.png": folder.read("Dot.png"), "Dot.json": folder.read("Dot.json") };
}

const PACKED = ["--sheet-pack", "--trim", "--extrude", "--border-padding", "1", "--shape-padding", "1"];

for (const format of ["json-hash", "json-array"]) {
  scenario(`Phaser plays what Aseprite's command line writes as ${format}`, async (tab, { context, test }) => {
    const frames = await animate(tab);
    const files = await byCommandLine(tab, test, [...PACKED, "--format", format, "--filename-format", "{frame}"]);
    await assertPlays(context, ENGINES.Phaser, files, "hop", [0, 1, 2, 1, 0, 1], frames);
  });
}

scenario("PixiJS shows each frame of what Aseprite's command line writes", async (tab, { context, test }) => {
  const frames = await animate(tab);
  const page = await gamePage(context, ENGINES.PixiJS.script, await byCommandLine(tab, test, PACKED));
  const shown = await page.evaluate(async () => {
    const { Application, Assets, Rectangle, Sprite } = window.PIXI;
    const app = new Application();
    await app.init({ width: 4, height: 3, backgroundAlpha: 0, autoStart: false });
    Assets.setPreferences({ preferWorkers: false });
    const { textures } = await Assets.load("Dot.json");
    const sprite = app.stage.addChild(new Sprite());
    return [0, 1, 2, 3].map((number) => {
      sprite.texture = textures[`Dot ${number}.aseprite`];
      return [...app.renderer.extract.pixels({ target: app.stage, frame: new Rectangle(0, 0, 4, 3) }).pixels];
    });
  });
  assert.deepEqual(shown.map((data) => pixelsOf({ width: 4, data })), frames);
});

scenario("the dialog writes the array form with named frames, layers apart and each tag trimmed as one", async (tab) => {
  await animate(tab);
  await tab.button(/^Export/).click();
  await tab.page.getByLabel("Format").selectOption("Sprite sheet (PNG and JSON)");
  await tab.page.getByLabel("JSON", { exact: true }).selectOption("Array");
  await tab.page.getByLabel("Frame name").fill("{layer} {tag} {frame}");
  for (const name of ["Layers apart", "Trim"]) await tab.page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
  await tab.page.getByLabel("Trim to").selectOption("Each tag");
  const { frames, meta } = JSON.parse(unzip((await downloaded(tab, () => tab.button("Download").click())).bytes)["Dot.json"]);
  assert.deepEqual(frames.map(({ filename, spriteSourceSize }) => [filename, spriteSourceSize.w]), [["Layer 1 hop 0", 4], ["Layer 1 hop 1", 4], ["Layer 1 back 2", 4], ["Layer 1 back 3", 2]]);
  assert.deepEqual(meta.frameTags.map(({ name }) => name), ["Layer 1/hop", "Layer 1/back"]);
});

scenario("other editors' files open in the page, and an animated WebP has the frames that the browser decodes", async (tab) => {
  const open = (name) => tab.ok("import_image", { dataUrl: dataUrlOf(readFileSync(`tests/fixtures/formats/${name}`)), as: "document" });
  for (const [name, layers] of [["rgb.bmp", 1], ["rgba-rle.tga", 1], ["layers.psd", 7], ["layers.ora", 5]]) {
    await open(name);
    assert.equal((await info(tab)).layers.length, layers, name);
  }
  await open("walk-opaque.webp");
  const theirs = await tab.page.evaluate(async (bytes) => {
    const decoder = new window.ImageDecoder({ data: new Uint8Array(bytes), type: "image/webp" });
    const context = new OffscreenCanvas(6, 4).getContext("2d", { willReadFrequently: true });
    const frames = [];
    for (const frameIndex of [0, 1, 2, 3]) {
      context.drawImage((await decoder.decode({ frameIndex })).image, 0, 0);
      frames.push([...context.getImageData(0, 0, 6, 4).data]);
    }
    return frames;
  }, [...readFileSync("tests/fixtures/formats/walk-opaque.webp")]);
  for (const [index, data] of theirs.entries()) assert.deepEqual(await tab.pixels({ frame: index + 1 }), pixelsOf({ width: 6, data }));
});

async function assertTiledRendersIt(tab, test) {
  for (const [format, file] of [["tiled", "map.tmj"], ["tmx", "map.tmx"]]) await assertTiledRenders(tab, test, format, file);
}

async function assertTiledRenders(tab, test, format, file) {
  const folder = mkdtempSync(join(tmpdir(), "pixel-duet-map-"));
  test.after(() => rmSync(folder, { recursive: true }));
  for (const [name, bytes] of Object.entries(await exported(tab, { format, name: "map" }))) writeFileSync(join(folder, name), bytes);
  const env = { ...process.env, QT_QPA_PLATFORM: "offscreen", XDG_RUNTIME_DIR: folder };
  execFileSync(findProgram("TMXRASTERIZER", ["tmxrasterizer"]), ["--no-smoothing", file, "rendered.png"], { cwd: folder, env });
  const { dataUrl } = await tab.ok("export_pixel_art", { scale: 1, deliver: "data" });
  const [theirs, ours] = [readFileSync(join(folder, "rendered.png")), bytesOf(dataUrl)].map((bytes) => pixelsOf(PNG.sync.read(bytes)));
  assert.ok(ours.size > 0);
  assert.deepEqual(theirs, ours);
}

scenario("tmxrasterizer renders a map with every flip, two tilesets and a painted layer to our pixels", async (tab, { test }) => {
  await tab.newDocument(24, 9);
  await paint(tab, "rg.bb# b..#.. #..rrg");
  for (const [name, region] of [["Ground", [0, 0, 5, 2]], ["Things", [3, 0, 5, 2]]]) await arrange(tab, "add-layer", { name, kind: "tilemap", cell: [3, 3], layer: "Layer 1", region });
  const tiles = Object.fromEntries(["", "x", "y", "xy", "d", "xd", "yd", "xyd"].map((flips, index) => ["abcdefgh"[index], `1${flips}`]));
  await tab.ok("draw_pixel_art", { layer: "Ground", tiles: { ...tiles, t: 2 }, origin: [0, 1], rows: ["abcdefgh", "t.t..t"] });
  await tab.ok("draw_pixel_art", { layer: "Things", tiles: { u: "1y" }, origin: [5, 0], rows: ["u.u", "..u"] });
  await assertTiledRendersIt(tab, test);
});

for (const kind of ["Corners, 16 tiles", "Blob, 47 tiles"]) {
  scenario(`a person paints an island from a template of theirs, and tmxrasterizer renders it to our pixels: ${kind}`, async (tab, { test }) => {
    await tab.newDocument(48, 32);
    await tab.setColor("#00ff00");
    const openDialog = async () => {
      await tab.choose("More for layers", "Make a terrain…");
      await fillDialog(tab, { Kind: kind, "Tile width": 4, "Tile height": 4 });
    };
    await openDialog();
    await tab.button("Draw a plain template").click();
    await tab.button("Close").click();
    await tab.setColor("#ff0000");
    await tab.drag([[5, 5], [6, 6]]);
    await openDialog();
    await tab.button("Make terrain").click();
    await tab.linger();
    await tab.drag([[14, 10], [34, 10], [34, 14], [14, 14], [14, 18], [34, 18]]);
    await tab.drag([[34, 18]], { button: "right" });
    assert.deepEqual(await tab.grid([20, 12, 23, 15]), ["gggg", "grgg", "ggrg", "gggg"]);
    assert.deepEqual((await arrange(tab, "check")).clean, true);
    await assertTiledRendersIt(tab, test);
  });
}

scenario("tmxrasterizer renders a game's own tilemap to our pixels", async (tab, { test }) => {
  for (const path of sharedFiles(test, "games", "tileset_test.aseprite") ?? []) {
    await tab.ok("import_image", { dataUrl: dataUrlOf(readFileSync(path)), as: "document" });
    assert.ok((await info(tab)).layers.some((layer) => layer.kind === "tilemap"));
    await assertTiledRendersIt(tab, test);
  }
});
