// Runs a test with a relay of its own, and as many people as it asks for.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch } from "./browser.js";
import { eventually, info } from "./editor.js";
import { Relay, synced, visit } from "./relay.js";

let browser;
after(async () => (await browser)?.close());

/** `body` gets `arrive(options)`, which gives a new person's tab, and the relay. A guest has arrived once they are synced. */
export function together(name, ...rest) {
  const body = rest.pop();
  test(name, { timeout: 300_000 }, async () => {
    const [relay, tabs] = [await Relay.start(...(rest[0] ?? [])), []];
    const arrive = async ({ waits = true, ...options } = {}) => {
      const tab = tabs[tabs.push(await visit(await (browser ??= launch()), relay, options)) - 1];
      if (options.link && waits) await synced(tab);
      return tab;
    };
    try {
      await body(arrive, relay);
      // The browser itself reports each connection that fails.
      assert.deepEqual(tabs.flatMap((tab) => tab.problems).filter((problem) => !/^WebSocket connection to|net::ERR_/.test(problem)), []);
      assert.doesNotMatch(relay.log, /panicked/);
    } finally {
      await Promise.all(tabs.map((tab) => tab.page.context().close()));
      await relay.close();
    }
  });
}

/** The structure, and each frame's pixels. */
export async function everything(tab) {
  const { name, canvas, layers, frames } = await info(tab);
  const pictures = [];
  for (let frame = 1; frame <= frames; frame++) pictures.push(await tab.pixels({ frame }).catch(() => "changing"));
  return { name, canvas, layers, pictures };
}

export async function allAgree(...tabs) {
  await Promise.all(tabs.map(synced));
  const differences = async () => new Set((await Promise.all(tabs.map(everything))).map((all) => JSON.stringify({ ...all, pictures: all.pictures.map((pixels) => [...pixels]) })));
  await eventually(async () => (await differences()).size, 1);
}

/** Waits for the pixels from (0,0) on, in the form that `paint` takes. */
export function comesToHold(tab, picture) {
  const rows = picture.split(" ");
  return eventually(() => tab.grid([0, 0, rows[0].length - 1, rows.length - 1]), rows);
}
