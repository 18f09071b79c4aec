// Sprites under version control, in the editor and for an agent, with real git.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { PNG } from "pngjs";
import { scenario } from "./support/app.js";
import { command, eventually, keys } from "./support/editor.js";
import { makeSprites, openFile, startOpen, visitFolder } from "./support/opened.js";
import { PROGRAM } from "./support/relay.js";
import { Terminal, folderFor, painted, repositoryIn } from "./support/terminal.js";

const [HERO, BAT] = ["art/hero.aseprite", "art/bat.aseprite"];
const changes = (tab) => tab.page.getByRole("list", { name: "Changes" }).getByRole("listitem").allInnerTexts();
const marked = (tab, mark = ".changed-mark") =>
  tab.page.locator(`.tree-row:has(${mark}) .choose`).evaluateAll((rows) => rows.map((row) => row.ariaLabel));

/** How many pixels one of Compare's pictures has painted. */
const paintedInView = (tab, name) =>
  tab.page.locator(`.views .${name} canvas`).evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((value, index) => index % 4 === 3 && value === 255).length;
  });

/** `body` gets the person's tab with the hero open, the folder, its git and an agent. Both sprites are committed. */
function inRepository(name, body) {
  scenario(name, {}, async (_, { context, test }) => {
    const folder = folderFor(test);
    await makeSprites(folder, [HERO, BAT]);
    const git = repositoryIn(folder);
    execFileSync(PROGRAM, ["git-setup"], { cwd: folder.path });
    git.commit();
    const tab = await visitFolder(context, (await startOpen(folder)).address);
    await openFile(tab, HERO);
    await body(tab, folder, git, await Terminal.start(folder));
    assert.deepEqual(tab.problems, []);
  });
}

inRepository("Files marks what has changed, and Compare shows it against the last commit, an earlier one or a version", async (tab, folder, git, agent) => {
  await tab.button("Compare").click();
  await eventually(() => changes(tab), ["Nothing has changed."]);
  await keys(tab, "Escape");
  await tab.drag([[2, 2], [4, 2]]);
  await eventually(() => marked(tab), [`Open ${HERO}`]);

  await tab.button("Compare").click();
  await eventually(() => changes(tab), ["Layer 1, frame 1: 3 pixels in 2,2..4,2"]);
  await eventually(() => Promise.all(["before", "now", "difference"].map((name) => paintedInView(tab, name))), [1, 4, 3]);
  assert.equal((await tab.page.locator(".cels .changed").getAttribute("d")).split("M").length - 1, 1);
  await tab.page.locator(".views .now").click();
  assert.equal(painted(folder, HERO).length, 4, "a click on Compare draws nothing");

  git.commit();
  await eventually(() => marked(tab), []);
  await eventually(() => changes(tab), ["Nothing has changed."]);
  await agent.document("add-frame", { file: HERO });
  await eventually(() => changes(tab), ["frame 2 added"]);
  await tab.button("frame 2 added").click();
  await tab.page.getByText("Before, no such frame").waitFor();
  const baseline = tab.page.getByRole("combobox", { name: "Compare with" });
  await baseline.selectOption({ index: 1 });
  await eventually(() => changes(tab), ["frame 2 added", "Layer 1, frame 1: 3 pixels in 2,2..4,2"]);
  await tab.button("Flicker").click();
  await tab.page.locator(".views .now").waitFor({ state: "hidden" });
  await tab.page.locator(".views .now").waitFor();

  await command(tab, "Versions");
  await tab.button("Save a version").click();
  await keys(tab, "Escape");
  await baseline.selectOption(await baseline.locator("option", { hasText: 'version "Version"' }).getAttribute("value"));
  await eventually(() => changes(tab), ["Nothing has changed."]);
  await tab.button("Close Compare").click();
  await eventually(() => tab.page.locator(".cels .changed").getAttribute("d"), "");
});

inRepository("a merge arrives in the open file as one step, and its conflicts are settled by the person and by an agent", async (tab, folder, git, agent) => {
  await agent.document("add-frame", { file: HERO });
  git.commit();
  for (const [words, ops] of [[["--create", "theirs"], "c #00f;px 1 0;px 3 0"], [["main"], "c #000;px 1 0;px 2 0"]]) {
    git("switch", "--quiet", ...words);
    await agent.draw(ops, { file: HERO, frame: "all" });
    git.commit();
  }
  await eventually(() => tab.grid([0, 0, 3, 0]), ["r##."]);
  const steps = async () => (await agent.document("info", { file: HERO })).revision;
  const before = await steps();
  assert.throws(() => git("merge", "--quiet", "theirs"), /both changed 1 pixel/);
  await eventually(() => tab.grid([0, 0, 3, 0]), ["r##b"]);
  assert.equal(await steps(), before + 1);
  await tab.page.getByText("A merge has left 2 conflicts").waitFor();
  await eventually(() => marked(tab, ".conflict-mark"), [`Open ${HERO}`]);
  const conflicts = tab.page.locator(".pinned.conflict");
  assert.deepEqual(await conflicts.locator(".choose span").allInnerTexts(), [1, 2].map((frame) => `Layer 1, frame ${frame}: both changed 1 pixel in 1,0..1,0`));

  await conflicts.first().getByRole("button", { name: "Take theirs" }).click();
  await eventually(() => tab.grid([0, 0, 3, 0]), ["rb#b"]);
  await keys(tab, "Control+z");
  await eventually(() => conflicts.count(), 2);
  await conflicts.first().getByRole("button", { name: "Keep ours" }).click();
  await tab.saved();
  const { notes } = await agent.document("notes", { file: HERO });
  await agent.document("note", { file: HERO, id: notes[0].id, keep: "theirs" });
  await eventually(() => conflicts.count(), 0);
  const { changes } = await agent.document("diff", { file: HERO });
  assert.deepEqual(changes, ["Layer 1, frames 1-2: 3 pixels in 1,0..3,0"]);
  git("add", HERO);
  await eventually(() => Promise.all([marked(tab, ".conflict-mark"), marked(tab)]), [[], [`Open ${HERO}`]]);
});

inRepository("an agent gets the text and the picture of a diff, in the program and in the page", async (tab, folder, git, agent) => {
  await agent.draw("c #00f;px 1 1", { file: BAT });
  git.commit();
  await agent.document("save-version", { file: BAT, name: "Calm" });
  await agent.draw("c #00f;px 5 5", { file: BAT });
  const last = ["Layer 1, frame 1: 1 pixel in 5,5..5,5"];
  const diff = await agent.document("diff", { file: BAT });
  assert.deepEqual(diff.changes, last);
  assert.match(diff.against, /^commit \w{7} Art$/);
  assert.ok(PNG.sync.read(Buffer.from(agent.raw.content[1].data, "base64")).width > 300);
  assert.deepEqual((await agent.document("diff", { file: BAT, name: "Calm" })).changes, last);
  assert.deepEqual((await agent.document("diff", { file: BAT, commit: "HEAD~1" })).changes, ["Layer 1, frame 1: 2 pixels in 1,1..5,5"]);
  assert.deepEqual((await tab.ok("document", { op: "diff", file: BAT })).changes, last);
  for (const commit of ["nowhere", "--output=stolen", `HEAD:${HERO}`]) {
    assert.equal((await agent.call("document", { op: "diff", file: BAT, commit })).error.code, "not_found");
  }
  await agent.document("new", { file: "art/icon.png", size: [4, 4] });
  await agent.draw("c #f00;px 0 0", { file: "art/icon.png" });
  git.commit();
  await agent.document("add-layer", { file: "art/icon.png", name: "Top" });
  await agent.draw("c #00f;px 1 1", { file: "art/icon.png", layer: "Top" });
  assert.deepEqual((await agent.document("diff", { file: "art/icon.png" })).changes, ["Layer 1, frame 1: 1 pixel in 1,1..1,1"]);
});
