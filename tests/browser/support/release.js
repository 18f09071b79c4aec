// What a release answers and what it stores. Run with SITE at that release's build, this records both:
//   SITE=/path/to/its/dist node tests/browser/support/release.js 05ea580
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync, gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import { launch, launchOptions, serveSite } from "./browser.js";
import { seeded } from "./seeded.js";
import { DESKTOP, Tab, range } from "./tab.js";

/** A profile belongs to one origin, whichever port the site is on. */
const ORIGIN = "http://profile.localhost";
export const PROFILE_PARTS = ["IndexedDB", "Local Storage", "WebStorage"].map((part) => `Default/${part}`);
export const fixture = (release, name) => join(process.env.FIXTURES ?? "tests/fixtures", `release-${release}-${name}`);

export const recording = (release) => JSON.parse(gunzipSync(readFileSync(fixture(release, "results.json.gz"))));

/** Starts a browser on a profile in a folder of its own: a release's, or else an empty one. */
export async function openProfile(site, release) {
  const folder = mkdtempSync(join(tmpdir(), "pixel-duet-profile-"));
  if (release) execFileSync("tar", ["-xzf", fixture(release, "profile.tar.gz"), "-C", folder]);
  const { executablePath, args } = launchOptions();
  const rule = `--host-resolver-rules=MAP ${new URL(ORIGIN).host}:80 127.0.0.1:${new URL(site.url).port}`;
  const context = await chromium.launchPersistentContext(folder, { executablePath, args: [...args, rule], serviceWorkers: "block", ...DESKTOP });
  return { folder, context, origin: ORIGIN, open: (path = "") => Tab.open(context, `${ORIGIN}/${path}`) };
}

/** All that can be read of each document in the library, by name. */
export async function libraryOf(tab) {
  const library = {};
  for (const name of (await tab.ok("document", { op: "list" })).documents.map(({ name }) => name).sort()) {
    await tab.ok("document", { op: "open", name });
    const info = await tab.ok("document", { op: "info" });
    const cels = [];
    for (const frame of range(1, info.frames)) for (const layer of info.layers) cels.push([...(await tab.pixels({ frame, layer: layer.name }))]);
    library[name] = { info, cels };
  }
  return library;
}

function randomCall({ below, oneOf }) {
  const [point, frame, layer] = [() => [below(20) - 2, below(20) - 2], () => oneOf(["1", "2", "1-2", "all"]), () => oneOf(["Layer 1", "Layer 2", "Ink", "*"])];
  const region = () => [...point(), ...point()];
  const some = (fields) => Object.fromEntries(Object.entries(fields).filter(() => below(3) === 0));
  const color = () => oneOf(["#f00", "#00f", "#0a08", "#00aa0080", "-"]);
  const shape = () => oneOf([`rect ${region().join(" ")} f`, `ellipse ${region().join(" ")}`, `line ${region().join(" ")}`, `recolor #f00 ${color()}`, "outline", `text ${point().join(" ")} "A"`, `fill ${region().join(" ")} dither #f00 #00f`]);
  const draw = () => ["draw_pixel_art", { ops: `c ${color()};${shape()}`, ...some({ frame: frame(), layer: layer(), mirror: "both", wrap: true, within: region() }) }];
  const arrange = (op, fields) => () => ["document", { op, ...fields() }];
  return oneOf([
    draw, draw, draw,
    () => ["draw_pixel_art", { ops: `c ${color()};bucket ${point().join(" ")}`, ...some({ dryRun: true, expectedRevision: below(4) }) }],
    () => ["draw_pixel_art", { palette: { k: color() }, rows: ["kk.", "-k-"], origin: point(), ...some({ replace: true }) }],
    () => ["read_canvas", some({ region: region(), since: below(6), frame: "2", layer: layer() })],
    () => ["selection", { op: oneOf(["move", "duplicate"]), to: point(), ...some({ region: region(), toFrame: frame(), wrap: true }) }],
    () => ["selection", { op: oneOf(["set", "erase", "copy", "cut", "flip-left-right", "flip-top-bottom", "rotate"]), region: region() }],
    () => ["selection", { op: oneOf(["paste", "dismiss", "rotate"]) }],
    () => ["edit", { op: oneOf(["undo", "undo", "redo"]), ...some({ steps: 1 + below(4) }) }],
    () => ["edit", { op: oneOf(["revert", "clear-canvas"]) }],
    () => ["export_pixel_art", { deliver: "data", scale: 1, region: [0, 0, 15, 15], format: oneOf(["png", "apng"]) }],
    arrange("add-layer", () => some({ name: "Ink", copy: true, to: 1, opacity: 50, blend: "multiply" })),
    arrange("add-frame", () => some({ copy: true, count: 2, to: 1, duration: 40 })),
    oneOf([arrange("set-layer", () => ({ layer: layer(), opacity: below(101) })), arrange("move-layer", () => ({ layer: layer(), to: 1 })), arrange("merge-layer", () => ({ layer: layer() })), arrange("remove-layer", () => ({ layer: layer() }))]),
    oneOf([arrange("set-frame", () => ({ frame: frame(), duration: 70 })), arrange("move-frame", () => ({ frame: frame(), to: 2 })), arrange("remove-frame", () => ({ frame: frame() })), arrange("tag", () => ({ name: "Walk", ...(below(4) ? { frame: frame() } : {}) }))]),
    oneOf([arrange("resize", () => ({ region: region() })), arrange("set-palette", () => ({ colors: ["#123"] })), arrange("info", () => ({}))]),
  ])();
}

/** Seeded calls in one document after another, with the results of those that worked. */
export async function recordCalls(tab, documents) {
  const [random, calls] = [seeded(1), []];
  for (const number of range(1, documents)) {
    const inputs = range(1, 24).map(() => randomCall(random));
    for (const [tool, input] of [["document", { op: "new", name: `Sprite ${number}`, size: [16, 16] }], ...inputs, ["document", { op: "info" }], ["read_canvas", {}]]) {
      const result = await tab.call(tool, input);
      if (result.ok) calls.push([tool, input, result]);
    }
  }
  return calls;
}

async function recordProfile(site, release) {
  const { folder, context, open } = await openProfile(site);
  const tab = await open();
  await tab.drag([[-3, -3], [4, 2]]);
  await tab.draw("c #8d3f4601;px 500 -500");
  await recordCalls(tab, 5);
  await tab.ok("document", { op: "add-layer", name: "Guide", locked: true, visible: false });
  await tab.newDocument(8, 8, "Deleted");
  for (const name of ["Library", "Delete Deleted", "Delete for good"]) await tab.button(name).click();
  await tab.button("Open Deleted").waitFor({ state: "detached" });
  await tab.button("Close").click();
  // The first change after the person has opened another document is refused.
  await tab.call("selection", { op: "dismiss" });
  const library = await libraryOf(tab);
  await tab.ok("document", { op: "open", name: "Sprite 2" });
  for (const name of ["Theme", "Line"]) await tab.button(name).click();
  const generator = await open("?mode=generator");
  const { sessionToken } = await generator.ok("manage_edit_session", { action: "acquire", expectedRevision: 0 });
  await generator.ok("generate_pixels", { sessionToken, expectedRevision: 0, runPalette: ["#F00"], runs: [[2, -3, 3, 0]] });
  await generator.ok("manage_edit_session", { sessionToken, action: "release" });
  // Chromium writes localStorage out some seconds later.
  await tab.page.waitForTimeout(7000);
  await context.close();
  execFileSync("tar", ["-czf", fixture(release, "profile.tar.gz"), "--owner=0", "--group=0", "--exclude=LOG*", "-C", folder, ...PROFILE_PARTS]);
  rmSync(folder, { recursive: true });
  return library;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [release, documents = 60] = process.argv.slice(2);
  const [site, browser] = [await serveSite(), await launch()];
  const calls = await recordCalls(await Tab.open(await browser.newContext(DESKTOP), site.url), Number(documents));
  await browser.close();
  writeFileSync(fixture(release, "results.json.gz"), gzipSync(JSON.stringify({ calls, library: await recordProfile(site, release) })));
  site.close();
}
