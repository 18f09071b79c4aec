#!/usr/bin/env node
// The npm package's command. It starts the program from the package that npm has installed for this system.
const { spawn } = require("node:child_process");

const name = `pixel-duet-${process.platform}-${process.arch}`;

function findProgram() {
  try {
    return require.resolve(`${name}/pixel-duet${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    console.error(`pixel-duet: the package ${name} is not installed. Either there is none for this system, or npm was told to omit optional packages.`);
    process.exit(1);
  }
}

const program = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit", env: { ...process.env, PIXEL_DUET_LAUNCHER: "npm" } });
// The program saves before it ends, so the launcher passes a signal on and waits. On Windows that would kill it, and the
// console has told it already.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM"])) process.on(signal, () => process.platform === "win32" || program.kill(signal));
program.on("error", (error) => {
  console.error(`pixel-duet: ${error.message}`);
  process.exit(1);
});
program.on("exit", (code) => process.exit(code ?? 1));
