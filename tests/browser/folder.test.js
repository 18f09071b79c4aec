// A person in a game's folder through `pixel-duet open`, with real files, git and agents.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, readdirSync, statSync } from "node:fs";
import { request } from "node:http";
import { PHONE, range, scenario, sharedFiles } from "./support/app.js";
import { violationsIn } from "./support/axe.js";
import { command, dialogShown, eventually, holds, keys, notice } from "./support/editor.js";
import { SHEETS, makeSprites, openFile, paintedIn, startOpen, tabNames, visitFolder } from "./support/opened.js";
import { PROGRAM } from "./support/relay.js";
import { Terminal, folderFor, painted, repositoryIn } from "./support/terminal.js";

const [HERO, BAT, COIN, DOOR] = ["hero", "bat", "coin", "door"].map((name) => `art/${name}.aseprite`);
const sheetOf = (path) => path.replace("art/", "assets/").replace(".aseprite", ".png");
const rows = (tab) => tab.page.locator(".tree-row .grow").evaluateAll((names) => names.map((name) => name.firstChild.textContent));

/** `body` gets the person's tab, the folder and its server. */
function inFolder(name, { sprites = [HERO, BAT], words = [], before, ...options }, body) {
  scenario(name, options, async (site, { context, test }) => {
    const folder = folderFor(test);
    await makeSprites(folder, sprites);
    await before?.(folder, test);
    const server = await startOpen(folder, ...words);
    const tab = await visitFolder(context, server.address);
    await body(tab, folder, server, { site, context, test });
    // The browser logs each attempt to reach a server that is down.
    assert.deepEqual(tab.problems.filter((problem) => !problem.startsWith("WebSocket connection")), []);
  });
}

function withRules(folder) {
  folder.write("pixel-duet.toml", SHEETS);
  folder.write(".gitignore", "assets/\n");
}

inFolder("a person draws in two tabs while two agents work, and switches branch: files and sheets are right throughout, and after kill -9", { sprites: [HERO, BAT, COIN, DOOR], before: withRules }, async (tab, folder, server) => {
  const git = repositoryIn(folder);
  git.commit();
  git("switch", "--quiet", "--create", "work");
  const agents = [await Terminal.start(folder), await Terminal.start(folder)];
  const wanted = Object.fromEntries([HERO, BAT, COIN, DOOR].map((path) => [path, ["0,0"]]));
  const both = (path) => [painted(folder, path).sort(), paintedIn(folder.read(sheetOf(path)))];
  const isRight = (path) => assert.deepEqual(both(path), [wanted[path].toSorted(), wanted[path].toSorted()], path);
  await eventually(() => existsSync(folder.at("assets")) && readdirSync(folder.at("assets")).length, 8);
  await openFile(tab, HERO);
  await openFile(tab, BAT);
  assert.equal(git("status", "--porcelain"), "", "looking writes nothing");

  const personDraws = async (path, at) => {
    await tab.button(`Tab of ${path.slice(4)}`).click();
    await tab.page.locator(".tab.active", { hasText: path.slice(4) }).waitFor();
    await tab.linger();
    await tab.drag([at]);
    wanted[path].push(String(at));
  };
  const agentDraws = async (agent, file, at) => {
    await agent.draw(`c #00f;px ${at.join(" ")}`, { file });
    wanted[file].push(String(at));
    isRight(file);
  };
  for (const step of range(1, 3)) {
    for (const path of [HERO, BAT]) {
      await Promise.all([personDraws(path, [step, 1]), agentDraws(agents[path === HERO ? 0 : 1], path === HERO ? COIN : DOOR, [step, 2])]);
      await tab.saved();
      isRight(path);
    }
  }
  await eventually(() => tab.page.locator(".tree-row:has(.agent-mark) .choose").evaluateAll((marked) => marked.map((row) => row.ariaLabel)), [`Open ${COIN}`, `Open ${DOOR}`]);

  git.commit();
  git("switch", "--quiet", "main");
  for (const path of Object.keys(wanted)) await eventually(() => both(path), [["0,0"], ["0,0"]]);
  await eventually(() => tab.grid([0, 0, 3, 1]), ["r...", "...."]);
  assert.equal(git("status", "--porcelain"), "");
  git("switch", "--quiet", "work");
  await eventually(() => tab.grid([0, 0, 3, 1]), ["r...", ".###"]);
  for (const path of Object.keys(wanted)) await eventually(() => both(path)[1], wanted[path].toSorted());

  // One stroke is on its way when all three programs are killed, and one is made while none runs.
  await personDraws(HERO, [5, 5]);
  await Promise.all([server.stop("SIGKILL"), ...agents.map((agent) => agent.kill())]);
  [COIN, DOOR, BAT].forEach(isRight);
  assert.ok(painted(folder, HERO).length >= 4);
  await personDraws(BAT, [6, 6]);
  await tab.page.getByRole("alert").filter({ hasText: "Start pixel-duet open there again" }).waitFor();
  assert.equal((await startOpen(folder)).address, server.address);
  for (const path of Object.keys(wanted)) await eventually(() => both(path), [wanted[path].toSorted(), wanted[path].toSorted()]);
  await tab.saved();
  assert.equal(git("status", "--porcelain"), ` M ${BAT}\n M ${HERO}\n`);
  assert.equal(spawnSync(PROGRAM, ["build", "--check"], { cwd: folder.path }).status, 0);

  await tab.reload();
  await eventually(() => tabNames(tab), "hero.aseprite [bat.aseprite]");
  await keys(tab, "Control+z");
  await eventually(() => painted(folder, BAT).includes("6,6"), false);
});

inFolder("Share says where a folder's sprite can be shared, and offers no copy that could not be", { words: [HERO] }, async (tab) => {
  await eventually(() => tabNames(tab), "[hero.aseprite]");
  await tab.button("Share").click();
  await notice(tab, "pixel-duet serve");
  assert.equal(await tab.button("Open a copy").count(), 0);
});

inFolder("with no WebMCP, the top bar shows an agent that works in the folder", { webmcp: false }, async (tab, folder) => {
  await tab.button("Agent: ready").waitFor();
  const agent = await Terminal.start(folder);
  await agent.draw("c #00f;px 1 0", { file: HERO });
  await tab.button("Agent: working").waitFor();
});

inFolder("an agent in the folder is seen live with no link, and is reverted, paused and told by a note", { words: [HERO] }, async (tab, folder) => {
  const agent = await Terminal.start(folder);
  await eventually(() => tabNames(tab), "[hero.aseprite]");
  assert.equal(new URL(tab.page.url()).hash, "", "the secret leaves the address bar");
  await agent.draw("c #00f;px 1 0", { file: HERO });
  await eventually(() => tab.grid([0, 0, 1, 0]), ["rb"]);
  await tab.button("Revert").click();
  await eventually(() => painted(folder, HERO), ["0,0"]);

  await tab.button("Pause agent").click();
  await eventually(async () => (await agent.call("draw_pixel_art", { file: BAT, ops: "c #00f;px 1 0", dryRun: true })).error?.code, "locked");
  await tab.button("Pause agent").click();
  await eventually(async () => (await agent.call("draw_pixel_art", { file: BAT, ops: "c #00f;px 1 0" })).ok, true);

  await agent.ok("read_canvas", { file: HERO });
  const waiting = agent.document("wait", { file: "art/*" });
  await tab.button("Note").click();
  await tab.drag([[2, 2], [4, 4]]);
  await tab.page.getByRole("dialog").getByRole("textbox").fill("A cape here");
  await keys(tab, "Enter");
  const [{ file, meanwhile }] = (await waiting).files;
  assert.deepEqual([file, meanwhile.notes[0].text], [HERO, "A cape here"]);
});

inFolder("a stroke reaches its file though the tab closes on release", { words: [HERO] }, async (tab, folder, server) => {
  await eventually(() => tabNames(tab), "[hero.aseprite]");
  await tab.drag([[3, 3]]);
  await tab.page.close();
  await eventually(() => painted(folder, HERO), ["0,0", "3,3"]);
  assert.equal(await server.stop("SIGINT"), 0);
});

inFolder("the Files panel follows the disk, searches, and makes, renames, copies and bins sprites", { before: withRules }, async (tab, folder) => {
  const dialog = tab.page.getByRole("dialog");
  await eventually(() => rows(tab), ["art", "bat.aseprite", "hero.aseprite"]);
  await tab.button(`Open ${HERO}`).locator('[data-detail="8×8 · 1 frame"]').waitFor();
  folder.write("art/new/deep/<b>cut.png", "not a picture");
  await tab.button("Open art/new/deep/<b>cut.png").click();
  await notice(tab, "art/new/deep/<b>cut.png: ");
  await tab.page.getByLabel("Search the files").fill("HER art");
  await eventually(() => rows(tab), ["hero.aseprite"]);
  await tab.page.getByLabel("Search the files").fill("");
  await tab.button("art").click();
  await eventually(() => rows(tab), ["art"]);

  await tab.button("New file").click();
  await dialog.getByLabel("Path").fill("art/hero");
  await keys(tab, "Enter");
  await dialog.getByText("the file exists").waitFor();
  await dialog.getByLabel("Path").fill("art/slime");
  await tab.button("Create").dblclick();
  await eventually(() => tabNames(tab), "[slime.aseprite]");
  await tab.linger();
  await tab.drag([[1, 1]]);
  await eventually(() => existsSync(folder.at("assets/slime.png")) && paintedIn(folder.read("assets/slime.png")), ["1,1"]);

  await tab.button("art/slime.aseprite").click();
  await dialog.getByLabel("Path").fill("enemies/blob.aseprite");
  await keys(tab, "Enter");
  await eventually(() => tabNames(tab), "[blob.aseprite]");
  await tab.drag([[2, 2]]);
  await eventually(() => painted(folder, "enemies/blob.aseprite"), ["1,1", "2,2"]);
  assert.equal(existsSync(folder.at("art/slime.aseprite")), false);

  await tab.button("More for enemies/blob.aseprite").click();
  await dialog.getByRole("button", { name: "Duplicate" }).dblclick();
  await eventually(() => tabNames(tab), "blob.aseprite [blob 2.aseprite]");
  const copy = folder.read("enemies/blob 2.aseprite");
  await tab.linger();
  await tab.button("More for enemies/blob 2.aseprite").click();
  await dialog.getByRole("button", { name: "Delete" }).click();
  await eventually(() => tabNames(tab), "[blob.aseprite]");
  assert.deepEqual([readdirSync(folder.at("enemies")), folder.read("../home/Trash/files/blob 2.aseprite")], [["blob.aseprite"], copy]);
});

inFolder("Export on every save writes a rule, and a broken one is shown with its line", { words: [HERO], before: (folder) => folder.write("pixel-duet.toml", "\ufeff# Ours.\r\n") }, async (tab, folder) => {
  await eventually(() => tabNames(tab), "[hero.aseprite]");
  await keys(tab, "Control+e");
  await tab.page.getByLabel("Format").selectOption("Sprite sheet (PNG and JSON)");
  await tab.button("Export on every save").click();
  await notice(tab, "Each save now exports assets/hero.png");
  assert.equal(String(folder.read("pixel-duet.toml")), `\ufeff# Ours.\r\n[[export]]\r\nfrom = "${HERO}"\r\nto = "assets/hero.png"\r\nformat = "sheet"\r\n`);
  await tab.linger();
  await tab.drag([[4, 4]]);
  await tab.saved();
  assert.deepEqual(paintedIn(folder.read("assets/hero.png")), ["0,0", "4,4"]);

  const rules = folder.read("pixel-duet.toml");
  folder.write("pixel-duet.toml", `${rules}trimm = true`);
  const problem = tab.page.getByRole("alert").filter({ hasText: "pixel-duet.toml, line 6: unknown field `trimm`" });
  await problem.waitFor();
  await tab.drag([[5, 5]]);
  await eventually(() => painted(folder, HERO).length, 3);
  folder.write("pixel-duet.toml", rules);
  await problem.waitFor({ state: "detached" });
  await eventually(() => paintedIn(folder.read("assets/hero.png")).length, 3);
});

inFolder("a step that its file cannot hold is refused, and the file is not written", { sprites: ["flat.png"] }, async (tab, folder) => {
  await openFile(tab, "flat.png");
  const before = statSync(folder.at("flat.png")).mtimeMs;
  await command(tab, "Add frame");
  await notice(tab, "flat.png: ");
  assert.deepEqual([(await tab.ok("document", { op: "info" })).frames, statSync(folder.at("flat.png")).mtimeMs], [1, before]);
  const [lossy] = sharedFiles({ skip() {} }, "faults", "palette-per-frame.aseprite") ?? [];
  if (!lossy) return;
  folder.write("lossy.aseprite", readFileSync(lossy));
  await openFile(tab, "lossy.aseprite");
  assert.match((await tab.call("document", { op: "add-layer", file: "lossy.aseprite" })).error.message, /^lossy.aseprite: Saving would lose/);
});

/** The status of a WebSocket's handshake. */
async function handshake(address, headers) {
  const upgrade = { Connection: "Upgrade", Upgrade: "websocket", "Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==" };
  const sent = request(new URL("/socket", address), { headers: { ...upgrade, ...headers } }).end();
  const [response] = await Promise.race([once(sent, "upgrade"), once(sent, "response")]);
  response.socket.destroy();
  return response.statusCode;
}

/** In a page: sends these messages, and gives the length of each that comes until the socket closes. */
const conversation = ([url, messages]) =>
  new Promise((resolve) => {
    const [socket, heard] = [new WebSocket(url), []];
    socket.onopen = () => messages.forEach((message) => socket.send(new Uint8Array(message)));
    socket.onmessage = ({ data }) => heard.push(data.size);
    socket.onclose = () => resolve(heard);
  });

inFolder("a request without the secret, and a page of another origin, get nothing of the folder", {}, async (tab, folder, { address, stop }, { site, context }) => {
  const { origin, hash } = new URL(address);
  const secret = new URLSearchParams(hash.slice(1)).get("folder");
  assert.match(secret, /^[0-9a-f]{32}$/);
  assert.equal(await handshake(address, { Origin: origin }), 101);
  for (const other of ["http://localhost:1", "null", origin.replace("http", "https")]) assert.equal(await handshake(address, { Origin: other }), 403, other);
  assert.equal(await handshake(address, {}), 403);
  assert.notEqual(await handshake(address, { Host: "game.example", Origin: "http://game.example" }), 101);
  for (const path of [`/${HERO}`, `/editor/${HERO}`, `/editor/..%2f${HERO}`]) assert.equal((await fetch(origin + path)).status, 404, path);
  const editor = await fetch(origin);
  assert.ok(!(await editor.text()).includes(secret));
  assert.equal(editor.headers.get("content-encoding"), null, "compressing for loopback only delays the start");

  // This page has no policy of its own that could be what stops it.
  const stranger = await context.newPage();
  await stranger.route("**/plain", (route) => route.fulfill({ contentType: "text/html", body: "<title>Another site</title>" }));
  await stranger.goto(new URL("plain", site.page.url()).href);
  const socket = `${origin.replace("http", "ws")}/socket`;
  assert.deepEqual(await stranger.evaluate(conversation, [socket, []]), []);

  // All that a real page sends is of no use to a program that has taken the port, and plays it to the server later.
  const sent = [];
  tab.page.on("websocket", (line) => line.on("framesent", ({ payload }) => sent.push([...payload])));
  await tab.reload();
  await tab.button(`Open ${HERO}`).waitFor();
  assert.ok(sent.length > 3 && !Buffer.from(sent.flat()).includes(secret));
  await stranger.goto(`${origin}/editor/`);
  await stranger.getByRole("button", { name: "Open a folder" }).waitFor();
  for (const messages of [sent, sent.slice(1)]) assert.deepEqual(await stranger.evaluate(conversation, [socket, messages]), [32], "it hears only the challenge");
  await stranger.goto(`${origin}/editor/#folder=${"0".repeat(32)}`);
  await stranger.getByRole("alert").filter({ hasText: "out of reach" }).waitFor();
  assert.equal(await stranger.locator(".tree-row").count(), 0);

  for (const file of ["../data/library.sqlite", "/etc/passwd", ".git/config"]) assert.equal((await tab.call("read_canvas", { file })).error.code, "invalid_input", file);
  await stop("SIGINT");
  assert.notEqual(new URL((await startOpen(folder, "--new-secret")).address).hash, hash);
});

for (const [screen, device] of Object.entries({ desktop: {}, phone: PHONE })) {
  inFolder(`axe-core finds no violation in a folder on a ${screen}`, { ...device, reducedMotion: "reduce", before: withRules }, async (tab) => {
    const check = async () => assert.deepEqual(await violationsIn(tab), []);
    await tab.button(`Open ${HERO}`).waitFor();
    await check();
    await openFile(tab, HERO);
    await tab.ok("document", { op: "open", file: BAT });
    await command(tab, "Side by side");
    await holds(tab, "r");
    await check();
    for (const open of [() => tab.button(BAT).click(), () => keys(tab, "Control+e")]) {
      await open();
      await dialogShown(tab);
      await check();
      await keys(tab, "Escape");
    }
  });
}
