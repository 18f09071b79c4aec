// The installed program, serving the site and a relay, behind a proxy that can delay and cut its WebSockets.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { newProfile } from "./browser.js";
import { DESKTOP, PATIENCE_MS, Tab } from "./tab.js";

export const PROGRAM = resolve(process.env.PROGRAM ?? "target/installed/bin/pixel-duet");

export class Relay {
  data = mkdtempSync(join(tmpdir(), "pixel-duet-"));
  log = "";

  static async start(...flags) {
    const relay = Object.assign(new Relay(), { flags: [...flags, ...(process.env.SITE ? ["--site", resolve(process.env.SITE)] : [])] });
    await relay.restart();
    return relay;
  }

  /** It runs outside the checkout. With `blocks`, no file can grow past that many, as on a full disk. */
  async restart({ blocks = "unlimited" } = {}) {
    await this.kill();
    const command = ["-c", `trap '' XFSZ; ulimit -f ${blocks}; exec "$@"`, "sh", PROGRAM, "serve", "--port", "0", "--data", this.data, ...this.flags];
    this.process = spawn("sh", command, { cwd: tmpdir() });
    this.process.stderr.on("data", (text) => (this.log += text));
    const line = await new Promise((resolve, reject) => {
      this.process.stdout.once("data", resolve);
      this.process.once("close", () => reject(new Error(`The program did not start. Run scripts/install --prefix target/installed.\n${this.log}`)));
    });
    this.url = String(line).match(/http:\S+/)[0];
    this.port = new URL(this.url).port;
  }

  async kill() {
    const { process } = this;
    [this.process, this.port] = [];
    if (process?.kill("SIGKILL")) await once(process, "exit");
  }

  /** Returns a function that goes back to it. */
  async backup() {
    await this.kill();
    cpSync(this.data, `${this.data}-backup`, { recursive: true });
    await this.restart();
    return async () => {
      await this.kill();
      rmSync(this.data, { recursive: true });
      cpSync(`${this.data}-backup`, this.data, { recursive: true });
      await this.restart();
    };
  }

  async close() {
    await this.kill();
    for (const folder of [this.data, `${this.data}-backup`]) rmSync(folder, { recursive: true, force: true });
  }
}

/** One person's way to a relay. Its address stays the same when the relay restarts. */
class Proxy {
  delay = () => 0;
  isCut = false;
  sockets = new Set();

  static async to(relay) {
    const proxy = new Proxy();
    proxy.server = createServer({ noDelay: true }, (near) => near.on("error", () => {}).once("data", (first) => proxy.forward(near, first, relay.port)));
    await once(proxy.server.listen(0, "127.0.0.1"), "listening");
    proxy.url = `http://localhost:${proxy.server.address().port}/`;
    return proxy;
  }

  forward(near, first, port) {
    const isSocket = first.includes("GET /relay ");
    if (!port || (isSocket && this.isCut)) return near.destroy();
    const far = connect({ port, host: "127.0.0.1", noDelay: true }).on("error", () => {});
    if (isSocket) this.sockets.add(near.on("close", () => this.sockets.delete(near)));
    for (const [from, to] of [[near, far], [far, near]]) {
      let queue = Promise.resolve();
      const inOrder = (action) => {
        const wait = isSocket && this.delay();
        queue = Promise.all([queue, wait && new Promise((resolve) => setTimeout(resolve, wait))]).then(action);
      };
      from.on("data", (bytes) => inOrder(() => to.write(bytes))).on("close", () => inOrder(() => to.destroySoon()));
      if (from === near) inOrder(() => to.write(first));
    }
  }

  /** With `stays`, until `mend`. */
  cut(stays = true) {
    this.isCut = stays;
    for (const socket of this.sockets) socket.destroy();
  }

  mend() {
    this.isCut = false;
  }
}

/** A new profile, with a proxy of its own, at the site or at a link. */
export async function visit(browser, relay, { link = "", ...options } = {}) {
  const [proxy, context] = await Promise.all([Proxy.to(relay), newProfile(browser, { ...DESKTOP, ...options })]);
  context.on("close", () => proxy.server.close());
  context.setDefaultTimeout(PATIENCE_MS);
  const tab = await Tab.open(context, proxy.url + link.replace(/^[^#]*/, ""));
  return Object.assign(tab, { proxy });
}

export const roomState = (tab) => tab.page.locator(".save-state").getAttribute("data-room");
export const synced = (tab) => tab.page.locator('.save-state[data-state="Saved"][data-room="Synced"]').waitFor({ state: "attached" });

export async function openShare(tab) {
  await ((await tab.button("Share").isVisible()) ? tab.button("Share").click() : tab.choose("More", "Share"));
}

/** Shares the open document, and returns its links. */
export async function share(tab) {
  await openShare(tab);
  const [edit, view] = await Promise.all(["Edit link", "View link"].map((name) => tab.page.getByLabel(name).inputValue()));
  await tab.page.keyboard.press("Escape");
  return { edit, view };
}
