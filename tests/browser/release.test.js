// The two promises, against what release 05ea580 really answered and stored.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { PNG } from "pngjs";
import { bytesOf, scenario } from "./support/app.js";
import { serveSite } from "./support/browser.js";
import { activeTool, documentName } from "./support/editor.js";
import { libraryOf, openProfile, recording } from "./support/release.js";
import { retrying, stored } from "./support/storage.js";

const RELEASE = "05ea580";

function chunk(type, body) {
  const length = Buffer.alloc(4);
  length.writeUInt32BE(body.length);
  return Buffer.concat([length, Buffer.from(type), body, Buffer.alloc(4)]);
}

/** With a PNG as its chunks, and each frame as its pixels. How those are filtered and compressed is no promise. */
function uncompressed({ dataUrl, ...result }) {
  if (!dataUrl) return result;
  const [bytes, chunks, latest] = [bytesOf(dataUrl), [], {}];
  const pixels = (data) => {
    const header = Buffer.concat([latest.fcTL?.subarray(4, 12) ?? latest.IHDR.subarray(0, 8), latest.IHDR.subarray(8)]);
    const colors = ["PLTE", "tRNS"].filter((type) => latest[type]).map((type) => chunk(type, latest[type]));
    return PNG.sync.read(Buffer.concat([bytes.subarray(0, 8), chunk("IHDR", header), ...colors, chunk("IDAT", data), chunk("IEND", Buffer.alloc(0))]), { checkCRC: false }).data;
  };
  for (let at = 8; at < bytes.length; at += 12 + bytes.readUInt32BE(at)) {
    const [type, body] = [bytes.toString("latin1", at + 4, at + 8), bytes.subarray(at + 8, at + 8 + bytes.readUInt32BE(at))];
    const start = { IDAT: 0, fdAT: 4 }[type];
    latest[type] = body;
    chunks.push([type, (start === undefined ? body : pixels(body.subarray(start))).toString("base64")]);
  }
  return { ...result, mediaType: dataUrl.split(",")[0], chunks };
}

/** With a read's rows as colours. Which key a read makes up for a colour is no promise. */
function inColors({ palette, ...result }) {
  if (!result.rows || !palette) return { ...result, palette };
  return { ...result, rows: result.rows.map((row) => [...row].map((key) => palette[key] ?? key).join(" ")), palette: Object.values(palette).sort() };
}

const meaning = (result) => inColors(uncompressed(result));

scenario(`calls that worked in ${RELEASE} give the same results`, async (tab) => {
  const [differences, counts] = [[], { same: 0, corrected: 0 }];
  let [hasReverted, hasDiverged] = [false, false];
  for (const [tool, input, { warnings: oldWarnings = [], ...expected }] of recording(RELEASE).calls) {
    // The changelog has the upgrade step for this one.
    if (input.op === "new") delete expected.palette;
    if (input.op === "new") [hasReverted, hasDiverged] = [false, false];
    hasReverted ||= input.op === "revert";
    const { warnings = [], ...result } = await tab.call(tool, input);
    if (hasDiverged) continue;
    hasDiverged = !isDeepStrictEqual(meaning(result), meaning(expected)) || !oldWarnings.every((warning) => warnings.includes(warning));
    // That release's revert went by colour, and not by who wrote a pixel. The rest of such a document cannot be compared.
    if (hasDiverged && !hasReverted) differences.push({ tool, input, expected, result });
    counts[hasDiverged ? "corrected" : "same"]++;
  }
  assert.deepEqual(differences.slice(0, 3), []);
  assert.ok(counts.same > 100 * counts.corrected, JSON.stringify(counts));
});

async function onOldProfile(test) {
  const site = await serveSite();
  const profile = await openProfile(site, RELEASE);
  test.after(async () => {
    site.close();
    await profile.context.close();
    rmSync(profile.folder, { recursive: true, force: true, maxRetries: 5 });
  });
  return profile;
}

const formats = async (tab) => Object.values((await stored(tab)).heads).filter(({ head }) => head).map(({ head }) => JSON.parse(head).version);

test(`a browser profile that ${RELEASE} wrote opens whole, and again once it is migrated`, { timeout: 300_000 }, async (test) => {
  const { open } = await onOldProfile(test);
  const [tab, { library }] = [await open(), recording(RELEASE)];
  assert.deepEqual([await documentName(tab), await activeTool(tab), await tab.page.locator("html").getAttribute("data-theme")], ["Sprite 2", "Line", "dark"]);
  assert.ok((await formats(tab)).includes(1), "a document is migrated only when it is opened");
  assert.deepEqual(await libraryOf(tab), library);
  await retrying(async () => assert.deepEqual(await formats(tab), Object.keys(library).map(() => 3)));
  await tab.reload();
  assert.deepEqual(await libraryOf(tab), library);
  assert.equal((await (await open("?mode=generator")).ok("inspect_pixels")).pixelCount, 7);
});

test("that profile opens whole on a full disk too, and is left in its old format", { timeout: 300_000 }, async (test) => {
  const { context, origin, open } = await onOldProfile(test);
  await (await context.newCDPSession(await context.newPage())).send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 1 });
  const [tab, { library }] = [await open(), recording(RELEASE)];
  assert.deepEqual(await libraryOf(tab), library);
  assert.deepEqual(await formats(tab), Object.keys(library).map(() => 1));
});
