// Agents that name their files, through the official MCP client.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { test } from "node:test";
import { range, scenario, sharedFiles } from "./support/app.js";
import { makeSprites, openFile, startOpen, visitFolder } from "./support/opened.js";
import { retrying } from "./support/storage.js";
import { Terminal, folderFor, inFile } from "./support/terminal.js";

scenario("eight agents on eight files through one server, with a person in one, lose and misplace no step across kill -9", async (_, { context, test }) => {
  const folder = folderFor(test);
  const files = range(1, 8).map((number) => `art/${number}.aseprite`);
  await makeSprites(folder, files);
  const tab = await visitFolder(context, (await startOpen(folder)).address);
  await openFile(tab, files[0]);
  const colorOf = (file) => `#0${files.indexOf(file) + 1}0000`;
  const answered = new Map(files.map((file) => [file, []]));
  for (const row of [1, 3, 5]) {
    const server = await Terminal.start(folder);
    let count = 0;
    let killed;
    const work = async (file) => {
      for (const step of range(0, 15)) {
        const at = [step % 8, row + (step >> 3)];
        const result = await server.call("draw_pixel_art", { file, ops: `c ${colorOf(file)};px ${at.join(" ")}` }).catch(() => undefined);
        if (!result) return;
        assert.deepEqual([result.ok, result.file, result.warnings], [true, file, undefined]);
        answered.get(file).push(String(at));
        if (++count === 60 + row) killed = server.kill();
      }
    };
    await Promise.all([...files.map(work), tab.drag([[row, 7]])]);
    await killed;
    assert.ok(count < 128, "it was killed in the middle");
    for (const file of files) {
      const pixels = inFile(folder, file);
      assert.deepEqual(answered.get(file).filter((at) => pixels.get(at) !== colorOf(file)), [], `${file} lacks steps`);
      assert.deepEqual([...pixels].filter(([at, color]) => color !== colorOf(file) && at !== "0,0" && !(file === files[0] && at.endsWith(",7"))), []);
    }
  }
  await tab.saved();
  await retrying(async () => assert.deepEqual(await tab.pixels(), inFile(folder, files[0])));
  assert.deepEqual([1, 3, 5].map((x) => inFile(folder, files[0]).get(`${x},7`)), Array(3).fill("#000000"));
});

test("two calls change a colour in the public games' sprites and rebuild their sheets, and one gives back every byte", async (test) => {
  const sources = sharedFiles(test, "games", "")?.filter((path) => /\.ase(prite)?$/.test(path));
  if (!sources) return;
  const folder = folderFor(test);
  for (const source of sources) folder.write(`art/${basename(source)}`, readFileSync(source));
  const agent = await Terminal.start(folder);
  const { filesByColor, files } = await agent.ok("view", { file: "art/*" });
  assert.deepEqual([files.length, agent.raw.content[1].mimeType], [sources.length, "image/png"]);
  const [[color, count]] = Object.entries(filesByColor);
  const change = await agent.draw(`recolor ${color} #123456`, { file: "art/*", layer: "*", frame: "all" });
  assert.ok(change.files.length >= count && count > 1 && change.unchanged > 0 && !change.failed, JSON.stringify(change));
  const sheets = await agent.ok("export_pixel_art", { file: "art/*", path: "assets/{name}.png", format: "sheet" });
  assert.equal(sheets.files.length, sources.length);
  const has = (wanted) => sheets.files.filter((sheet) => [...inFile(folder, sheet).values()].includes(wanted)).length;
  assert.deepEqual([has(color), has("#123456") >= count], [0, true]);

  await agent.ok("edit", { op: "undo", file: "art/*" });
  for (const source of sources) assert.ok(folder.read(`art/${basename(source)}`).equals(readFileSync(source)), source);
});
