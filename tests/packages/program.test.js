// What differs between systems, under the official MCP client. It needs no browser, so every system's build runs it.
// RUNNER names a program that starts ours, such as wine.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PROGRAM } from "../browser/support/relay.js";
import { connect, pixelsIn, sandbox } from "./support.js";

const COMMAND = process.env.RUNNER ? [process.env.RUNNER, PROGRAM] : [PROGRAM];
const IS_WINDOWS = PROGRAM.endsWith(".exe");

async function withHero(test) {
  const box = sandbox(test);
  const agent = await connect(box, [...COMMAND, "mcp"]);
  await agent.ok("document", { op: "new", file: "art/Hero.png", size: [4, 1] });
  return { box, agent, inFile: () => Object.keys(pixelsIn(join(box.game, "art/Hero.png"))) };
}

test("a path can be absolute or have backslashes, and results have slashes", async (test) => {
  const { agent, inFile } = await withHero(test);
  const { root } = await agent.ok("document", { op: "list" });
  assert.match(root, IS_WINDOWS ? /^[A-Z]:\\.*My game$/ : /^\/.*My game$/);
  for (const [x, file] of ["art\\Hero.png", `${root}/art/Hero.png`, "./art/../art/Hero.png"].entries()) {
    assert.equal((await agent.draw(`px ${x} 0`, { file })).file, "art/Hero.png");
  }
  assert.deepEqual(inFile(), ["0,0", "1,0", "2,0"]);
  assert.equal((await agent.draw("px 3 0", { file: "art\\*.png" })).files.length, 1);
  const { file, beside } = await agent.ok("export_pixel_art", { file: "art/Hero.png", path: "out\\sheets\\hero.png", format: "sheet" });
  assert.deepEqual([file, beside], ["out/sheets/hero.png", ["out/sheets/hero.json"]]);
});

test("no spelling of a path leaves the root", async (test) => {
  const { box, agent } = await withHero(test);
  const { root } = await agent.ok("document", { op: "list" });
  for (const path of ["..\\out.png", `${root}/../out.png`, `${root} 2/out.png`, "C:\\out.png", "/out.png"]) {
    assert.equal((await agent.call("export_pixel_art", { file: "art/Hero.png", path })).error?.code, "invalid_input", path);
  }
  assert.deepEqual(readdirSync(box.path).sort(), ["My game", "data #1 %3F"]);
});

test("an absolute path may reach the root through a link", { skip: IS_WINDOWS && "making a link needs a privilege" }, async (test) => {
  const { box, agent, inFile } = await withHero(test);
  symlinkSync(box.game, join(box.path, "link"));
  assert.equal((await agent.draw("px 0 0", { file: join(box.path, "link/art/Hero.png") })).file, "art/Hero.png");
  assert.deepEqual(inFile(), ["0,0"]);
});

test("on Windows a device's name is refused, and letter case makes no second document", { skip: !IS_WINDOWS && "for Windows" }, async (test) => {
  const { agent, inFile } = await withHero(test);
  for (const file of ["con.png", "art/AUX/hero.png", "hero.png:stream.png", ".git./hero.png"]) {
    assert.match((await agent.call("document", { op: "new", file, size: [1, 1] })).error?.message ?? "made", /on Windows/, file);
  }
  await agent.draw("px 0 0", { file: "art/Hero.png" });
  await agent.draw("px 1 0", { file: "ART/hero.PNG" });
  assert.deepEqual(inFile(), ["0,0", "1,0"]);
});

test("two programs that draw in one file at once lose nothing", async (test) => {
  const box = sandbox(test);
  const agents = [await connect(box, [...COMMAND, "mcp"]), await connect(box, [...COMMAND, "mcp"])];
  await agents[0].ok("document", { op: "new", file: "both.png", size: [10, 2] });
  await Promise.all(agents.map(async (agent, y) => {
    for (let x = 0; x < 10; x++) await agent.draw(`px ${x} ${y}`, { file: "both.png" });
  }));
  await Promise.all(agents.map(({ client }) => client.close()));
  assert.equal(Object.keys(pixelsIn(join(box.game, "both.png"))).length, 20);
  assert.deepEqual(readdirSync(box.game), ["both.png"]);
});

test("a save runs export rules that were written on Windows", async (test) => {
  const { box, agent } = await withHero(test);
  writeFileSync(join(box.game, "pixel-duet.toml"), "[[export]]\r\nfrom = 'art\\*.png'\r\nto = 'out\\{name}.gif'\r\n");
  assert.deepEqual((await agent.draw("px 0 0", { file: "art/Hero.png" })).exported, ["out/Hero.gif"]);
  assert.ok(existsSync(join(box.game, "out/Hero.gif")));
});

test("link serves the page", async (test) => {
  const { agent } = await withHero(test);
  await agent.ok("document", { op: "open", path: "art/Hero.png" });
  const { link } = await agent.ok("document", { op: "link" });
  assert.match(await (await fetch(link)).text(), /<title>Pixel Duet/);
});

for (const words of [["serve", "--port", "0"], ["open", "--no-browser"]]) {
  test(`${words[0]} serves the page`, async (test) => {
    const box = sandbox(test);
    const server = spawn(COMMAND[0], [...COMMAND.slice(1), ...words, "--data", box.data], { cwd: box.game, stdio: ["ignore", "pipe", "ignore"] });
    const ended = once(server, "exit");
    box.closing.push(() => server.kill() && ended);
    const [said] = await Promise.race([once(server.stdout, "data"), ended]);
    assert.match(await (await fetch(/http\S+/.exec(said)[0])).text(), /<title>Pixel Duet/);
  });
}
