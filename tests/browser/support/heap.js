// The page's wasm heap, and a long run of edits to watch it under.

/** The wasm heap only grows, so its size is its peak. */
export function watchHeap(context) {
  return context.addInitScript(() => {
    const { instantiate } = WebAssembly;
    WebAssembly.instantiate = async (...given) => {
      const instance = await instantiate(...given);
      window.heap ??= instance.exports.memory;
      return instance;
    };
  });
}

export const heapBytes = (page) => page.evaluate(() => window.heap.buffer.byteLength);

/** One short line for each step, each in a colour of its own, within `reach` pixels of the origin. The places repeat after 1,000. */
export function drawLines(page, first, last, reach) {
  return page.evaluate(async ([first, last, reach]) => {
    const tool = (await document.modelContext.getTools()).find((tool) => tool.name === "draw_pixel_art");
    for (let step = first; step < last; step++) {
      const [x, y] = [(((step % 1000) * 37) % (2 * reach)) - reach, (((step % 1000) * 101) % (2 * reach - 3)) - reach];
      const result = await document.modelContext.executeTool(tool, { ops: `c #${(step + 0x100000).toString(16)};line ${x} ${y} ${x + 9} ${y + 5}` });
      if (!result.startsWith('{"ok":true')) throw new Error(result);
    }
  }, [first, last, reach]);
}
