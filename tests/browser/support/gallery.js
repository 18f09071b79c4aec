// Draws a recording from docs/reference/gallery in the Generator, and returns the canvas as a picture.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { replayer } from "./replay.js";
import { bytesOf } from "./tab.js";

export const GALLERY = ["boat", "hello", "grid"];

export async function drawRecording(tab, name) {
  const replay = replayer(tab);
  for (const [tool, input] of JSON.parse(readFileSync(`docs/reference/gallery/${name}.json`, "utf8"))) assert.equal((await replay(tool, input)).ok, true);
  await tab.button("Open in Studio").click();
  await tab.page.getByLabel("Document name").waitFor();
  await tab.ready();
  return bytesOf((await tab.ok("export_pixel_art", { region: [-25, -25, 25, 25], scale: 5, deliver: "data" })).dataUrl);
}
