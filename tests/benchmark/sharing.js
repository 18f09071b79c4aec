// What sharing costs a person's own stroke, and how soon another sees it.
import { once } from "node:events";
import { WebSocketServer } from "ws";
import { Relay, share, synced, visit } from "../browser/support/relay.js";
import { DESKTOP } from "../browser/support/tab.js";
import { inFrames, median, milliseconds, pause, ratio, repeat, stroke, table } from "./measure.js";

const MOVES = 40;
const FRAME_MS = 1000 / 60;

/** From a move in one page to the task after the frame in which the other page next calls putImageData. */
async function moveToOthersFrame(mover, watcher) {
  await mover.evaluate(() => addEventListener("pointermove", (event) => (window.moved = performance.timeOrigin + event.timeStamp), true));
  await mover.mouse.move(400, 300);
  await mover.mouse.down();
  await pause(500);
  const times = await repeat(MOVES, async (move) => {
    await watcher.evaluate(() => {
      window.shown = new Promise((resolve) => {
        for (const { prototype } of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
          const original = (prototype.original ??= prototype.putImageData);
          prototype.putImageData = function (...input) {
            if (!this.canvas.closest?.(".picture")) setTimeout(() => resolve(performance.timeOrigin + performance.now()));
            return original.apply(this, input);
          };
        }
      });
    });
    await mover.mouse.move(406 + move * 6, 300);
    const time = (await watcher.evaluate(() => window.shown)) - (await mover.evaluate(() => window.moved));
    await pause(60 + Math.random() * FRAME_MS);
    return time;
  });
  await mover.mouse.up();
  return median(times);
}

/** Two blank pages and a server that passes each move on. */
async function bareRelay(browser) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  server.on("connection", (from) => from.on("message", (bytes) => server.clients.forEach((to) => to !== from && to.send(bytes))));
  await once(server, "listening");
  const pages = await repeat(2, async () => {
    const page = await (await browser.newContext(DESKTOP)).newPage();
    await page.route("http://localhost/", (route) => route.fulfill({ contentType: "text/html", body: "<canvas></canvas>" }));
    await page.goto("http://localhost/");
    await page.context().grantPermissions(["local-network-access"]);
    await page.evaluate((port) => {
      const [socket, context] = [new WebSocket(`ws://127.0.0.1:${port}`), document.querySelector("canvas").getContext("2d")];
      addEventListener("pointermove", ({ x, y }) => socket.send(Uint16Array.of(x, y)));
      socket.onmessage = () => requestAnimationFrame(() => context.putImageData(new ImageData(64, 64), 0, 0));
      return new Promise((resolve) => (socket.onopen = () => resolve()));
    }, server.address().port);
    return page;
  });
  const time = await moveToOthersFrame(...pages);
  await Promise.all(pages.map((page) => page.context().close()));
  server.close();
  return time;
}

export async function sharing({ browser }) {
  const [floor, relay] = [await bareRelay(browser), await Relay.start()];
  const [alone, owner] = [await visit(browser, relay), await visit(browser, relay)];
  for (const tab of [alone, owner]) await tab.newDocument(128, 128);
  const guest = await visit(browser, relay, { link: (await share(owner)).edit });
  await synced(guest);
  await owner.page.locator(".avatar").waitFor();
  const seen = await moveToOthersFrame(owner.page, guest.page);
  owner.proxy.delay = () => 100;
  // The guest stays in the room, but its painting would take one of the two cores from what is measured.
  await guest.page.evaluate(() => (window.requestAnimationFrame = () => 0));
  const pairs = await repeat(5, async (round) => [await stroke(alone.page, round), await stroke(owner.page, round)]);
  const [[time, script], [sharedTime, sharedScript]] = [0, 1].map((index) => ["time", "script"].map((key) => median(pairs.map((pair) => pair[index][key]))));
  await relay.close();
  table("Sharing", ["measure", "floor", "Pixel Duet", "against the floor", "target"], [
    ["your own 200-move stroke while shared, at 200 ms round trip", milliseconds(time), milliseconds(sharedTime), ratio(sharedTime, time), "1.05×"],
    ["script time in that stroke", milliseconds(script), milliseconds(sharedScript), ratio(sharedScript, script), ""],
    ["a stroke in progress, from a move to another's screen", milliseconds(floor), milliseconds(seen), `plus ${inFrames(seen - floor)}`, "plus 2 frames"],
  ]);
}
