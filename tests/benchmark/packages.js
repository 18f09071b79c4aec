// The size of each download, and how soon the npm launcher answers. It needs scripts/package to have run.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const RUNS = 31;
const packages = readdirSync("target/packages").map((name) => resolve("target/packages", name));
const cwd = mkdtempSync(join(tmpdir(), "pixel-duet-"));
writeFileSync(join(cwd, "package.json"), "{}");
execFileSync("npm", ["install", "--offline", "--no-audit", ...packages.filter((path) => path.endsWith(".tgz"))], { cwd });

const FIRST_CALL = [
  { id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "benchmark", version: "1" } } },
  { method: "notifications/initialized" },
  { id: 2, method: "tools/call", params: { name: "document", arguments: { op: "info" } } },
].map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join("");

/** From starting Node until it has printed the answer to the call. */
async function timed(...words) {
  const start = performance.now();
  const child = spawn(process.execPath, words, { cwd, stdio: ["pipe", "pipe", "inherit"] });
  const ended = once(child, "exit");
  child.stdin.write(FIRST_CALL);
  for await (const chunk of child.stdout) if (String(chunk).includes('"id":2')) break;
  const time = performance.now() - start;
  child.stdin.end();
  await ended;
  return time;
}

writeFileSync(join(cwd, "bare.cjs"), `console.log('"id":2')`);
const runs = [];
for (let run = 0; run < RUNS; run++) runs.push([await timed("bare.cjs"), await timed("node_modules/pixel-duet/launcher.cjs", "mcp", "--data", "data")]);
const [floor, own] = [0, 1].map((column) => runs.map((run) => run[column]).sort((one, other) => one - other)[RUNS >> 1]);
rmSync(cwd, { recursive: true });

console.log(`first MCP result through the launcher: ${own.toFixed(0)} ms; a bare Node start: ${floor.toFixed(0)} ms; ${(own / floor).toFixed(2)}×`);
for (const path of packages) console.log(`${path.split("/").at(-1)}: ${(statSync(path).size / 1e6).toFixed(2)} MB`);
