// `pixel-duet mcp` behind the official MCP client, in a folder of its own.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { PROGRAM } from "./relay.js";
import { Tab } from "./tab.js";

/** It calls and reads as a tab does. */
export class Terminal extends Tab {
  /** With `blocks`, no file can grow past that many, as on a full disk. */
  static async start(folder, { program = PROGRAM, data = "data", flags = [], blocks = "unlimited" } = {}) {
    const args = ["-c", `trap '' XFSZ; ulimit -f ${blocks}; exec "$@"`, "sh", program, "mcp", "--data", resolve(folder.path, "..", data), ...flags];
    const terminal = Object.assign(new Terminal(), { client: new Client({ name: "pixel-duet-tests", version: "1" }) });
    terminal.transport = new StdioClientTransport({ command: "sh", args, cwd: folder.path });
    terminal.client.onerror = (error) => terminal.problems.push(error);
    folder.terminals.push(terminal);
    await terminal.client.connect(terminal.transport);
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
