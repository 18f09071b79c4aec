// Makes the manual's pictures and the README's animation, by doing what the guides say.
import { execFileSync, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { keys, swatch } from "./editor.js";
import { openFile, startOpen, visitFolder } from "./opened.js";
import { PROGRAM, Relay, openShare, visit } from "./relay.js";
import { Terminal, folderFor, repositoryIn } from "./terminal.js";

const WINDOW = { viewport: { width: 1280, height: 760 } };
const [GREEN, BLUE, INK, RED, GOLD] = ["#6abe30", "#5b6ee1", "#222034", "#ac3232", "#fbf236"];
const [SLIME, COIN] = ["art/slime.aseprite", "art/coin.aseprite"];

const image = (name) => resolve(`docs/images/${name}`);
const run = (folder, ...words) => execFileSync(PROGRAM, words, { cwd: folder.path });

/** Once flashes and notices have gone. */
async function shoot(tab, name, part = tab.page) {
  await tab.page.mouse.move(WINDOW.viewport.width / 3, 1);
  for (const passing of [".flash", ".toast"]) await tab.page.locator(passing).first().waitFor({ state: "detached" });
  await tab.page.waitForTimeout(500);
  await part.screenshot({ path: image(name) });
}

async function chooseEllipse(tab) {
  await swatch(tab, GREEN).click();
  await keys(tab, "Shift+U");
  await tab.button("Filled").click();
}

async function firstSprite(browser) {
  const relay = await Relay.start();
  const tab = await visit(browser, relay, WINDOW);
  await tab.button("New sprite…").click();
  await tab.page.getByRole("dialog").getByLabel("Name").fill("Slime");
  await tab.button("16×16").click();
  await tab.button("Create").click();
  await tab.button("Canvas 16×16").waitFor();
  await chooseEllipse(tab);
  await tab.drag([[2, 6], [13, 14]]);
  await keys(tab, "b");
  await swatch(tab, INK).click();
  for (const x of [5, 10]) await tab.drag([[x, 9]]);
  await tab.choose("Effects", "Outline…");
  await tab.button("Apply").click();
  await tab.button("Duplicate frame").click();
  await keys(tab, "v", "ArrowUp", "ArrowUp", "b", ",");
  await shoot(tab, "first-sprite.png");
  await tab.button("Export").click();
  await tab.page.getByRole("dialog").getByLabel("Format").selectOption("Animated GIF");
  await shoot(tab, "export.png", tab.page.getByRole("dialog"));
  await keys(tab, "Escape");
  await openShare(tab);
  await tab.page.getByLabel("Edit link").waitFor();
  await shoot(tab, "share.png", tab.page.getByRole("dialog"));
  await tab.page.context().close();
  await relay.close();
}

async function stockFolder(folder) {
  const maker = await Terminal.start(folder, { data: "maker" });
  const make = async (file, ops) => maker.document("new", { file, size: [16, 16] }).then(() => ops && maker.draw(`${ops};c ${INK};outline`, { file }));
  await make(SLIME);
  await make("art/heart.aseprite", `c ${RED};ellipse 2 3 7 8 f;ellipse 8 3 13 8 f;poly 2 7 13 7 8 13 7 13 f;c #fff;px 4 5`);
  await make("art/key.aseprite", `c ${GOLD};ellipse 1 5 6 10;line 6 7 14 7;line 14 7 14 10;line 11 7 11 9`);
  await make(COIN);
  await maker.document("add-frame", { file: COIN, count: 3 });
  for (const [index, half] of [5, 3, 1, 3].entries()) {
    await maker.draw(`c ${GOLD};ellipse ${8 - half} 2 ${7 + half} 13 f;c #df7126;line 8 5 8 10;c ${INK};outline`, { file: COIN, frame: index + 1 });
  }
  await maker.client.close();
}

/** Screenshots with how long each shows, as a GIF. */
async function writeAnimation(shots, name) {
  const folder = folderFor();
  const editor = await Terminal.start(folder);
  await editor.document("new", { name: "Demo", size: Object.values(WINDOW.viewport) });
  await editor.document("add-frame", { count: shots.length - 1 });
  for (const [index, [bytes, duration]] of shots.entries()) {
    folder.write("shot.png", bytes);
    await editor.ok("import_image", { path: "shot.png", frame: index + 1, recover: false });
    await editor.document("set-frame", { frame: index + 1, duration });
  }
  await editor.ok("export_pixel_art", { path: name });
  writeFileSync(image(name), folder.read(name));
  await folder.close();
}

/** A person and an agent draw one sprite, and the person reverts a step of the agent's. */
async function duet(tab, agent) {
  const shots = [];
  const record = async (duration, wait = 0) => shots.push([await tab.page.waitForTimeout(wait).then(() => tab.page.screenshot()), duration]);
  const agentDraws = (ops) => agent.draw(ops, { file: SLIME }).then(() => record(1300, 400));
  await chooseEllipse(tab);
  await tab.press([[2, 6], [6, 9]]);
  await record(300);
  for (const corner of await tab.locate([[10, 12], [13, 14]])) await tab.page.mouse.move(corner.x, corner.y).then(() => record(300));
  await tab.page.mouse.up();
  await tab.saved();
  await agentDraws(`c #99e550;line 4 8 6 7;c ${INK};outline;line 5 10 5 11;line 10 10 10 11;line 7 12 8 12`);
  await agentDraws(`recolor ${GREEN} ${BLUE} #99e550 #639bff`);
  await swatch(tab, RED).click();
  await keys(tab, "b");
  for (const [left, right, y] of [[4, 11, 5], [6, 9, 4], [6, 9, 3]]) await tab.drag([[left, y], [right, y]]).then(() => record(350));
  const revert = tab.button(/^Revert/).first();
  await revert.hover();
  await record(1000);
  await revert.click();
  await record(2500, 400);
  await writeAnimation(shots, "demo.gif");
}

async function gameFolder(browser) {
  const folder = folderFor();
  await stockFolder(folder);
  run(folder, "export", COIN, "-o", folder.at("../sheet.png"), "--format", "sheet", "--columns", "4", "--scale", "8");
  writeFileSync(image("sheet.png"), folder.read("../sheet.png"));
  const context = await browser.newContext(WINDOW);
  const tab = await visitFolder(context, (await startOpen(folder)).address);
  const agent = await Terminal.start(folder);
  await openFile(tab, COIN);
  await shoot(tab, "game-folder.png");
  await openFile(tab, SLIME);
  await duet(tab, agent);
  await shoot(tab, "agent.png");

  const git = repositoryIn(folder);
  run(folder, "git-setup");
  git.commit();
  folder.write("../old.aseprite", folder.read(SLIME));
  const onBranch = async (name, ops) => {
    git("switch", "--quiet", "--create", name, "main");
    await agent.draw(ops, { file: SLIME });
    git.commit();
  };
  await onBranch("crown", `c -;rect 4 3 11 4 f;c ${GOLD};rect 5 4 10 5 f;px 5 3 7 3 8 3 10 3;c -;px 4 5 11 5`);
  spawnSync(PROGRAM, ["diff", "../old.aseprite", SLIME, "-o", image("diff.png")], { cwd: folder.path });
  await onBranch("blue-hat", `recolor ${RED} ${BLUE}`);
  try {
    git("merge", "crown");
  } catch {
    // The conflict is what is to be shown.
  }
  await tab.button("Take theirs").first().waitFor();
  await tab.page.locator(".conflict-mark").waitFor();
  await shoot(tab, "conflict.png");
  await context.close();
  await folder.close();
}

export async function drawManualPictures(browser) {
  await firstSprite(browser);
  await gameFolder(browser);
}
