// What the tools cost a model: o200k_base tokens of compact JSON.
import { readFileSync } from "node:fs";
import { getEncoding } from "js-tiktoken";
import { dataUrlOf } from "./tab.js";

const encoding = getEncoding("o200k_base");
export const tokens = (value) => encoding.encode(JSON.stringify(value)).length;

/** The tools as the page registered them. */
export async function registeredTools(tab) {
  const listed = await tab.page.evaluate(async () => (await document.modelContext.getTools()).map(({ name, description, inputSchema }) => ({ name, description, inputSchema })));
  return listed.map((tool) => ({ ...tool, inputSchema: typeof tool.inputSchema === "string" ? JSON.parse(tool.inputSchema) : tool.inputSchema }));
}

export const toolListTokens = async (tab) => tokens(await registeredTools(tab));

export async function spriteReadOverhead(tab) {
  await tab.draw("c #e43;ellipse 1 1 14 14 f;c #222;outline");
  const read = await tab.ok("read_canvas");
  if (String(read.size) !== "16,16") throw new Error(`The sprite is ${read.size}.`);
  return tokens({ ...read, palette: undefined, rows: undefined });
}

/** Each picture is stamped on the cleared first canvas, and read whole. */
export async function exactReadTokens(tab, files) {
  let total = 0;
  for (const file of files) {
    await tab.ok("edit", { op: "clear-canvas" });
    const { bounds } = await tab.ok("import_image", { dataUrl: dataUrlOf(readFileSync(file)) });
    for (let input = { exact: true, region: bounds }; input; ) {
      const page = await tab.ok("read_canvas", input);
      total += tokens(page);
      input = page.cursor && { cursor: page.cursor };
    }
  }
  return total;
}
