// One library on several devices, and a static site that uses a relay elsewhere.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { PHONE, Tab } from "./support/app.js";
import { launch, serveSite } from "./support/browser.js";
import { comesToHold, together } from "./support/company.js";
import { banner, eventually, keys, paint } from "./support/editor.js";
import { cards, click, turnOnSync, withDocuments } from "./support/library.js";
import { Relay, share } from "./support/relay.js";
import { downloadFrom } from "./support/storage.js";

together("a phone joins by Device link, both libraries become one, and a rename, an edit and a deletion each arrive", async (arrive) => {
  const [desktop, phone] = [await withDocuments(await arrive(), "Tree", "Hero"), await withDocuments(await arrive(PHONE), "Cat")];
  await click(desktop, "Library", "Sync", "Turn on", "Add a device");
  await phone.page.goto(phone.proxy.url + new URL(await desktop.page.getByLabel("Device link").inputValue()).hash);
  await click(phone, "Join");
  await keys(desktop, "Escape");
  await click(desktop, "Library");
  for (const tab of [desktop, phone]) await eventually(() => cards(tab), ["Cat", "Hero", "Tree"]);
  await eventually(() => new URL(phone.page.url()).hash, "");

  const tree = desktop.page.locator(".card", { has: desktop.button("Open Tree") });
  await tree.getByLabel("Rename").fill("Oak");
  await keys(desktop, "Enter");
  await eventually(() => cards(phone), ["Cat", "Hero", "Oak"]);

  const thumbnail = () => phone.button("Open Hero").locator("canvas").evaluate((canvas) => canvas.toDataURL());
  const before = await thumbnail();
  await click(desktop, "Close");
  await paint(desktop, ".ggg");
  await eventually(async () => (await thumbnail()) !== before, true);

  await click(phone, "Delete Oak");
  await click(desktop, "Library");
  await eventually(() => cards(desktop), ["Cat", "Hero"]);
  await desktop.page.getByText("Bin (1)").click();
  await desktop.page.getByText("Oak · 30 days left").waitFor();
  await click(desktop, "Restore");
  await eventually(() => cards(phone), ["Cat", "Hero", "Oak"]);
  await click(phone, "Open Hero");
  await comesToHold(phone, "rggg");
});

together("a recovery file brings the library back, and a wrong device link joins nothing", async (arrive) => {
  const lost = await withDocuments(await arrive(), "Hero");
  await turnOnSync(lost);
  const file = await downloadFrom(lost, lost.button("Save a recovery file"));
  await lost.page.close();
  const wrong = await arrive({ link: `#library=${"A".repeat(43)}`, waits: false });
  await banner(wrong, "no library for that link");
  await click(wrong, "Dismiss", "Library", "Sync");
  const buffer = Buffer.from(`\ufeff${String(file).replaceAll("\n", "\r\n")}`);
  await wrong.page.locator("#recovery-picker").setInputFiles({ name: "recovery.TXT", mimeType: "text/plain", buffer });
  await click(wrong, "Join");
  await eventually(() => cards(wrong), ["Hero"]);
  const fresh = await arrive({ link: String(file).match(/#library=\S+/)[0], waits: false });
  await click(fresh, "Join");
  await eventually(() => cards(fresh), ["Hero"]);
});

test("a static site that was built with RELAY_URL shares through that relay, under its own policy", async (test) => {
  const folder = mkdtempSync(join(tmpdir(), "pixel-duet-"));
  const [site, browser] = await Promise.all([serveSite({ folder }), launch()]);
  const relay = await Relay.start("--allow-origin", site.url);
  test.after(() => Promise.all([site.close(), browser.close(), relay.close(), rmSync(folder, { recursive: true })]));
  const built = process.env.SITE ?? "dist";
  cpSync(built, folder, { recursive: true, filter: (path) => !path.endsWith(".well-known") });
  execFileSync("node", ["scripts/site/finish.js", folder], { env: { ...process.env, RELAY_URL: relay.url } });
  assert.match(readFileSync(join(folder, "_headers"), "utf8"), new RegExp(`connect-src 'self' ws://localhost:${relay.port};`));
  const owner = await withDocuments(await Tab.open(await browser.newContext(), site.url), "Hero");
  const guest = await Tab.open(await browser.newContext(), (await share(owner)).edit);
  await comesToHold(guest, "r.");
  assert.deepEqual([...owner.problems, ...guest.problems], []);
});
