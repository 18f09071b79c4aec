// WebKitGTK's own browser, over classic WebDriver, on a display of its own.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { findProgram, freePort } from "./browser.js";
import { retrying } from "./storage.js";

export async function startWebKit(folder) {
  const port = await freePort();
  // GLib finds the downloads folder here.
  writeFileSync(join(folder, "user-dirs.dirs"), `XDG_DOWNLOAD_DIR="${folder}"\n`);
  const driver = spawn(findProgram("XVFB_RUN", ["xvfb-run"]), ["-a", "-s", "-screen 0 1400x1000x24", findProgram("WEBKIT_DRIVER", ["WebKitWebDriver"]), `--port=${port}`], {
    env: { ...process.env, XDG_CONFIG_HOME: folder, XDG_DATA_HOME: folder, XDG_CACHE_HOME: folder },
    stdio: "ignore",
    detached: true,
  });
  async function send(path, body, method = "POST") {
    const response = await fetch(`http://127.0.0.1:${port}/session${path}`, { method, body: body && JSON.stringify(body) });
    const { value } = await response.json();
    assert.ok(response.ok, `${path}: ${JSON.stringify(value)}`);
    return value;
  }
  const stop = () => process.kill(-driver.pid);
  const { sessionId } = await retrying(() => send("", { capabilities: {} })).catch((error) => {
    stop();
    throw error;
  });
  const command = (path, body) => send(`/${sessionId}/${path}`, body);
  const act = (type, actions) => command("actions", { actions: [{ type, id: type, actions }] });
  await command("window/rect", { width: 1280, height: 900 });
  return {
    visit: (url) => command("url", { url }),
    evaluate: (script, ...args) => command("execute/sync", { script: `return (${script})(...arguments)`, args }),
    drag(points) {
      const [first, ...rest] = points.map(({ x, y }) => ({ type: "pointerMove", x: Math.round(x), y: Math.round(y) }));
      return act("pointer", [first, { type: "pointerDown", button: 0 }, ...rest, { type: "pointerUp", button: 0 }]);
    },
    type: (text) => act("key", [...text].flatMap((value) => [{ type: "keyDown", value }, { type: "keyUp", value }])),
    async pick(text) {
      const [element] = Object.values(await command("element", { using: "css selector", value: "#file-picker" }));
      await command(`element/${element}/value`, { text });
    },
    close: () => send(`/${sessionId}`, undefined, "DELETE").finally(stop),
  };
}
