// Sharing through Caddy with TLS, set up with the command and the Caddyfile of the manual.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { Tab } from "./support/app.js";
import { findProgram, freePort, launchOptions } from "./support/browser.js";
import { comesToHold } from "./support/company.js";
import { withDocuments } from "./support/library.js";
import { Relay, share, synced } from "./support/relay.js";

const MANUAL = readFileSync("docs/reference/deployment.md", "utf8");
const NAME = "art.example.com";

/** It listens on loopback alone, and signs its own certificate without telling the system. */
async function startCaddy(test, relay) {
  const [folder, port] = [mkdtempSync(join(tmpdir(), "pixel-duet-")), await freePort()];
  const site = MANUAL.match(/```text\n(art\.example\.com \{[^`]*)```/)[1].replace(":8080", `:${relay.port}`);
  const local = ["admin off", "local_certs", "skip_install_trust", "auto_https disable_redirects", "default_bind 127.0.0.1", `https_port ${port}`];
  writeFileSync(join(folder, "Caddyfile"), `{\n${local.join("\n")}\n}\n${site}`);
  const caddy = spawn(findProgram("CADDY", ["caddy"]), ["run"], { cwd: folder, env: { HOME: folder } });
  test.after(async () => {
    if (caddy.kill("SIGKILL")) await once(caddy, "exit");
    rmSync(folder, { recursive: true });
  });
  await new Promise((resolve, reject) => {
    let log = "";
    caddy.stderr.on("data", (text) => (log += text).includes("certificate obtained successfully") && resolve());
    caddy.once("close", () => reject(new Error(log)));
  });
  return port;
}

test("two people draw together through a TLS proxy, which keeps the metrics to itself", { timeout: 120_000 }, async (test) => {
  const relay = await Relay.start(...MANUAL.match(/^pixel-duet serve (--allow-host .*)$/m)[1].split(" "));
  test.after(() => relay.close());
  const { executablePath, args } = launchOptions();
  const rule = `--host-resolver-rules=MAP ${NAME}:443 127.0.0.1:${await startCaddy(test, relay)}`;
  const browser = await chromium.launch({ executablePath, args: [...args, rule, "--ignore-certificate-errors", "--no-proxy-server", "--disable-quic"] });
  test.after(() => browser.close());
  const owner = await withDocuments(await Tab.open(await browser.newContext(), `https://${NAME}/`), "Hero");
  const { edit } = await share(owner);
  assert.equal(new URL(edit).origin, `https://${NAME}`);
  const guest = await Tab.open(await browser.newContext(), edit);
  await synced(guest);
  await guest.drag([[1, 0]]);
  await comesToHold(owner, "r#");
  assert.deepEqual([...owner.problems, ...guest.problems], []);
  assert.equal(await owner.page.evaluate(async () => (await fetch("/metrics")).status), 404);
});
