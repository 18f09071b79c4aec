// `pixel-duet mcp` behind the official MCP client, in a folder of its own.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { PNG } from "pngjs";
import { paint } from "./editor.js";
import { PROGRAM } from "./relay.js";
import { Tab, pixelsOf } from "./tab.js";

export const HERO = "art/hero.aseprite";

/** It calls and reads as a tab does. */
export class Terminal extends Tab {
  /** With `blocks`, no file can grow past that many, as on a full disk. */
  static async start(folder, { program = PROGRAM, data = "data", flags = [], blocks = "unlimited", cwd = folder.path, env } = {}) {
    const args = ["-c", `trap '' XFSZ; ulimit -f ${blocks}; exec "$@"`, "sh", program, "mcp", "--data", resolve(folder.path, "..", data), ...flags];
    const terminal = Object.assign(new Terminal(), { client: new Client({ name: "pixel-duet-tests", version: "1" }) });
    terminal.transport = new StdioClientTransport({ command: "sh", args, cwd, env });
    terminal.client.onerror = (error) => terminal.problems.push(error);
    folder.terminals.push(terminal);
    await terminal.client.connect(terminal.transport);
    // The client does not pass on how its server ended.
    terminal.exitCode = once(terminal.transport._process, "exit").then(([code]) => code);
    return terminal;
  }

  async call(name, input = {}, options) {
    this.raw = await this.client.callTool({ name, arguments: input }, undefined, options);
    return JSON.parse(this.raw.content[0].text);
  }

  document = (op, input) => this.ok("document", { op, ...input });

  async kill() {
    const closed = new Promise((resolve) => (this.client.onclose = resolve));
    process.kill(this.transport.pid, "SIGKILL");
    await closed;
  }
}

/** A game's folder outside the checkout, with room beside it. */
export function folderFor(test) {
  const path = join(mkdtempSync(join(tmpdir(), "pixel-duet-")), "game");
  mkdirSync(path);
  const folder = {
    path,
    terminals: [],
    at: (name) => join(path, name),
    read: (name) => readFileSync(join(path, name)),
    write(name, bytes) {
      mkdirSync(dirname(join(path, name)), { recursive: true });
      writeFileSync(join(path, name), bytes);
    },
    async close() {
      await Promise.all(folder.terminals.map(({ client }) => client.close()));
      rmSync(dirname(path), { recursive: true });
    },
  };
  test?.after(folder.close);
  return folder;
}

/** The first frame of a file, as the command line exports it. */
export function inFile(folder, name) {
  execFileSync(PROGRAM, ["export", folder.at(name), "-o", folder.at("../seen.png")]);
  return pixelsOf(PNG.sync.read(folder.read("../seen.png")));
}

export const painted = (folder, name = HERO) => [...inFile(folder, name).keys()];

export async function withHero(test, options) {
  const folder = folderFor(test);
  const agent = await Terminal.start(folder, options);
  await agent.document("new", { path: HERO, size: [16, 16] });
  await paint(agent, "r");
  return [agent, folder];
}

/** The file as another editor would save it after these calls. */
export async function editedElsewhere(folder, name, edit) {
  folder.write(`../other/${name}`, folder.read(name));
  const other = await Terminal.start(folder, { data: `data-${folder.terminals.length}`, flags: ["--root", "../other"] });
  await other.document("open", { path: name });
  await edit(other);
  return folder.read(`../other/${name}`);
}

export function repositoryIn(folder) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
  const git = (...words) => execFileSync("git", [...identity, ...words], { cwd: folder.path, encoding: "utf8" });
  git("init", "--quiet", "--initial-branch=main");
  return Object.assign(git, { commit: () => git("add", "--all") + git("commit", "--quiet", "--message=Art") });
}
