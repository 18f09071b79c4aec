import assert from "node:assert/strict";
import { scenario } from "./support/app.js";
import { drawLines, heapBytes, watchHeap } from "./support/heap.js";

scenario("the heap stops growing once history and the feed are full", { prepare: watchHeap }, async ({ page }) => {
  await drawLines(page, 0, 1200, 20);
  const full = await heapBytes(page);
  await drawLines(page, 1200, 2000, 20);
  const growth = (await heapBytes(page)) - full;
  // The allocator takes 64 KiB at a time, so a little is no leak.
  assert.ok(growth <= 256 * 1024, `800 edits added ${growth} bytes`);
});
