// Records all that a release stores once sharing, sync and the program have been used. PROGRAM is that release's:
//   PROGRAM=/path/to/its/pixel-duet node tests/browser/support/release-stores.js f0d5171
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { paint } from "./editor.js";
import { click } from "./library.js";
import { Relay, share, synced } from "./relay.js";
import { PROFILE_PARTS, fixture, libraryOf, openProfile, recordCalls } from "./release.js";
import { downloadFrom } from "./storage.js";
import { Terminal } from "./terminal.js";

/** The program's library knows its files by their whole paths, so the fixture is always unpacked in one place. */
export const placeOf = (release) => `/tmp/pixel-duet-${release}`;

const pack = (archive, folder, parts) => execFileSync("tar", ["-czf", archive, "--owner=0", "--group=0", "--exclude=LOG*", "--exclude=*.lock", "-C", folder, ...parts]);

async function recordPage(release, place) {
  const relay = await Relay.start();
  const { folder, context, open } = await openProfile(relay);
  const tab = await open();
  await recordCalls(tab, 3);
  for (const name of ["Binned", "Filed", "Shared"]) {
    await tab.newDocument(4, 1, name);
    await paint(tab, "r");
    await tab.ok("document", { op: "save-version", name: "Red" });
    await paint(tab, ".g");
  }
  const links = await share(tab);
  await synced(tab);
  await click(tab, "Library", "Put Filed in a folder");
  await tab.page.getByLabel("Folder", { exact: true }).fill("Props");
  await tab.page.keyboard.press("Enter");
  await click(tab, "Sync", "Add a device");
  links.device = await tab.page.getByLabel("Device link").inputValue();
  await tab.page.getByText("Your library is synced.").waitFor();
  writeFileSync(join(place, "recovery.txt"), await downloadFrom(tab, tab.button("Save a recovery file")));
  await tab.page.keyboard.press("Escape");
  await click(tab, "Library", "Delete Binned");
  await tab.page.getByText("Bin (1)").waitFor();
  writeFileSync(join(place, "backup.zip"), await downloadFrom(tab, tab.button("Back up")));
  await click(tab, "Close");
  const library = await libraryOf(tab);
  await tab.ok("document", { op: "open", name: "Shared" });
  // Chromium writes localStorage out some seconds later.
  await tab.page.waitForTimeout(7000);
  await context.close();
  pack(fixture(release, "profile.tar.gz"), folder, PROFILE_PARTS);
  rmSync(folder, { recursive: true });
  relay.process.kill("SIGTERM");
  await new Promise((resolve) => relay.process.once("exit", resolve));
  cpSync(relay.data, join(place, "relay"), { recursive: true });
  await relay.close();
  return { links, library };
}

async function recordProgram(place) {
  const agent = await Terminal.start({ path: join(place, "game"), terminals: [] });
  await agent.document("new", { name: "No file", size: [4, 1] });
  await paint(agent, "b");
  for (const path of ["tile.png", "hero.aseprite"]) {
    await agent.document("new", { path, size: [4, 1] });
    await paint(agent, "r");
    await paint(agent, ".g");
  }
  await agent.ok("export_pixel_art", { path: "build/hero.png", format: "sheet" });
  const { link } = await agent.document("link");
  await agent.client.close();
  return new URL(link).hash;
}

if (process.argv[1] === import.meta.filename) {
  const [release] = process.argv.slice(2);
  const place = placeOf(release);
  mkdirSync(join(place, "game"), { recursive: true });
  const results = { ...(await recordPage(release, place)), programLink: await recordProgram(place) };
  writeFileSync(fixture(release, "results.json.gz"), gzipSync(JSON.stringify(results)));
  pack(fixture(release, "stores.tar.gz"), place, ["."]);
  rmSync(place, { recursive: true });
}
