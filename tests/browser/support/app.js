// Runs a test against the built site, in a fresh profile.
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch, newProfile, serveSite } from "./browser.js";
import { DESKTOP, PATIENCE_MS, Tab } from "./tab.js";

export * from "./tab.js";

/** Public test files. Without them the test is skipped, except in CI, where it fails. */
export function sharedFiles(context, folder, ending) {
  const root = join("..", "shared", "data", folder);
  if (existsSync(root)) return readdirSync(root).filter((name) => name.endsWith(ending)).map((name) => join(root, name));
  assert.notEqual(process.env.CI, "true", `${root} is missing`);
  context.skip(`${root} is missing`);
}

const browsers = new Map();
let site;
after(async () => {
  (await site)?.close();
  for (const browser of browsers.values()) await (await browser).close();
});

/**
 * A test in a fresh profile. `body` gets the first tab and `{open, context, url, test}`.
 * Options are Playwright's context options, plus `path`, `webmcp`, `hasServiceWorker`, and `prepare(context)`, which runs first.
 */
export function scenario(name, ...rest) {
  const body = rest.pop();
  const { path = "", webmcp = true, prepare, ...options } = rest[0] ?? {};
  test(name, { timeout: 10 * PATIENCE_MS }, async (test) => {
    if (!browsers.has(webmcp)) browsers.set(webmcp, launch({ webmcp }));
    const { url } = await (site ??= serveSite());
    const context = await newProfile(await browsers.get(webmcp), { ...DESKTOP, ...options });
    const tabs = [];
    const open = async (other = path) => tabs[tabs.push(await Tab.open(context, url + other)) - 1];
    try {
      context.setDefaultTimeout(PATIENCE_MS);
      await prepare?.(context);
      await body(await open(), { open, context, url, test });
      assert.deepEqual(tabs.flatMap((tab) => tab.problems), []);
    } finally {
      await context.close();
    }
  });
}
