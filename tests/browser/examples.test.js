// Runs every `tool` block in the skills and the docs. Each page runs in order, on a fresh canvas.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { PNG } from "pngjs";
import { scenario } from "./support/app.js";
import { GALLERY, drawRecording } from "./support/gallery.js";
import { matches, replayer } from "./support/replay.js";
import { Terminal, folderFor } from "./support/terminal.js";

const pages = ["README.md", ...["docs", "assets/skills"].flatMap((folder) => readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".md")).map((name) => `${folder}/${name}`))];

function examplesOf(page) {
  const examples = [];
  for (const line of [...readFileSync(page, "utf8").matchAll(/```tool\n(.*?)\n```/gs)].flatMap(([, block]) => block.split("\n"))) {
    const [, name, json] = line.match(/^(\S+) (.*)/);
    if (name === "→") examples.at(-1).result = JSON.parse(json);
    else examples.push({ name, input: JSON.parse(json), result: { ok: true } });
  }
  return examples;
}

test("the skills and both references have examples", () => {
  const withExamples = pages.filter((page) => examplesOf(page).length > 0);
  assert.deepEqual(withExamples.sort(), ["assets/skills/generator.md", "assets/skills/studio.md", "assets/skills/terminal.md", "docs/reference/generator.md", "docs/reference/tools.md"]);
});

test("every link in the manual leads to a file, and to a heading in it", () => {
  const anchorsOf = (page) => [...readFileSync(page, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) => title.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-"));
  const brokenIn = (page) =>
    [...readFileSync(page, "utf8").matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page}: ${link}`;
    });
  assert.deepEqual([...pages, "CONTRIBUTING.md", "CHANGELOG.md", "evals/README.md"].flatMap(brokenIn), []);
});

for (const page of pages.filter((page) => examplesOf(page).length > 0)) {
  scenario(`the examples in ${page} give their results`, { path: page.includes("generator") ? "?mode=generator" : "" }, async (tab, { test }) => {
    const replay = replayer(page.includes("terminal") ? await Terminal.start(folderFor(test)) : tab);
    for (const { name, input, result } of examplesOf(page)) {
      const actual = await replay(name, input);
      assert.ok(matches(result, actual) && !actual.warnings, `${name} ${JSON.stringify(input)} gave ${JSON.stringify(actual)}`);
    }
  });
}

scenario("the examples in read_canvas's help draw", async (tab) => {
  const examples = (await tab.ok("read_canvas", { help: true })).help.split("\n").filter((line) => line.startsWith("{"));
  assert.equal(examples.length, 3);
  for (const [index, example] of examples.entries()) {
    // The scene would cover the sprite that the last example recolours.
    const { painted, warnings } = await tab.ok("draw_pixel_art", { ...JSON.parse(example), dryRun: index === 1 });
    assert.deepEqual([painted > 0, warnings], [true, undefined]);
  }
});

for (const name of GALLERY) {
  scenario(`the gallery's ${name} is what its recording draws`, { path: "?mode=generator" }, async (tab) => {
    const [drawn, shown] = [await drawRecording(tab, name), readFileSync(`docs/reference/gallery/${name}.png`)].map((bytes) => PNG.sync.read(bytes).data);
    assert.ok(drawn.equals(shown));
  });
}
