// A folder or a file that the browser itself opens, on a static host. No test can press the system's picker, so the
// pickers give handles in the browser's private file system. Those are real handles, with the same API.
import assert from "node:assert/strict";
import { PNG } from "pngjs";
import { scenario } from "./support/app.js";
import { eventually, holds, keys, notice } from "./support/editor.js";
import { openFile, paintedIn, tabNames } from "./support/opened.js";

const png = (...bytes) => PNG.sync.write(Object.assign(new PNG({ width: 4, height: 4 }), { data: Buffer.concat([Buffer.from(bytes), Buffer.alloc(64 - bytes.length)]) }));
const [RED, BLUE] = [png(255, 0, 0, 255), png(0, 0, 255, 255)];

const prepare = (context) =>
  context.addInitScript(() => {
    const folderAt = async (names, create) => {
      let folder = await navigator.storage.getDirectory();
      for (const name of names) folder = await folder.getDirectoryHandle(name, { create });
      return folder;
    };
    window.handleAt = async (path, create) => (await folderAt(["game", ...path.split("/").slice(0, -1)], create)).getFileHandle(path.split("/").at(-1), { create });
    window.showDirectoryPicker = () => folderAt(["game"], true);
    window.showOpenFilePicker = async () => [await window.handleAt("hero.png")];
    Object.defineProperty(window, "launchQueue", { value: { setConsumer: (consumer) => (window.launch = consumer) } });
  });

const write = (tab, path, bytes) =>
  tab.page.evaluate(async ([path, bytes]) => {
    const stream = await (await window.handleAt(path, true)).createWritable();
    await stream.write(new Uint8Array(bytes));
    await stream.close();
  }, [path, [...Buffer.from(bytes)]]);

async function read(tab, path) {
  const bytes = await tab.page.evaluate((path) => window.handleAt(path).then(async (handle) => [...new Uint8Array(await (await handle.getFile()).arrayBuffer())]).catch(() => undefined), path);
  return bytes?.length ? Buffer.from(bytes) : undefined;
}

const painted = (tab, path) => read(tab, path).then((bytes) => bytes && paintedIn(bytes));

scenario("Open a folder gives the Files panel, saves each step in place, runs the rules, and outlasts a reload", { prepare }, async (tab, { open }) => {
  for (const [path, bytes] of Object.entries({ "art/hero.png": RED, "art/bat.png": BLUE, "out/old.png": RED, ".gitignore": "out/", "pixel-duet.toml": '[[export]]\nfrom = "art/*.png"\nto = "out/{name}.png"\nscale = 2' })) await write(tab, path, bytes);
  await tab.button("Open a folder").click();
  await openFile(tab, "art/hero.png");
  assert.equal(await tab.button("Open out/old.png").count(), 0);
  assert.deepEqual(await read(tab, "art/hero.png"), RED);
  await tab.drag([[2, 0]]);
  await tab.saved();
  assert.deepEqual([await painted(tab, "art/hero.png"), (await painted(tab, "out/hero.png")).length], [["0,0", "2,0"], 8]);

  await tab.draw("c #f00;px 3 3", { file: "art/bat.png" });
  assert.deepEqual([await painted(tab, "art/bat.png"), await tabNames(tab)], [["0,0", "3,3"], "[hero.png]"]);
  assert.deepEqual((await tab.ok("document", { op: "list" })).documents.map(({ name }) => name), ["hero"]);

  const other = await open();
  await other.button("Open a folder").click();
  await notice(other, "That folder is open in another tab");
  await other.page.close();

  await tab.reload();
  await eventually(() => tabNames(tab), "[hero.png]");
  await keys(tab, "Control+z");
  await eventually(() => read(tab, "art/hero.png"), RED);
  await write(tab, "art/hero.png", BLUE);
  await eventually(() => tab.grid([0, 0, 1, 0]), ["b."]);
  await write(tab, "art/new.png", RED);
  await tab.button("More for art/new.png").click();
  await tab.page.getByLabel("Path").fill("ui/icon.png");
  await keys(tab, "Enter");
  await tab.button("More for ui/icon.png").click();
  await tab.button("Delete").click();
  await notice(tab, "ui/icon.png is in the folder .pixel-duet-bin");
  assert.deepEqual([await read(tab, "art/new.png"), await read(tab, "ui/icon.png")], [undefined, undefined]);
});

const WAYS_IN = {
  "Ctrl+O": async (tab) => {
    await keys(tab, "Control+o");
    await tab.page.locator("dialog .primary").click();
  },
  "a drop": async (tab) => {
    await tab.page.evaluate(async () => {
      const handle = await window.handleAt("hero.png");
      DataTransferItem.prototype.getAsFileSystemHandle = async () => handle;
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(await handle.getFile());
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    });
    await tab.page.locator("dialog .primary").click();
  },
  "the desktop": async (tab) => {
    await tab.page.waitForFunction(() => window.launch !== undefined);
    await tab.page.evaluate(async () => window.launch({ files: [await window.handleAt("hero.png")] }));
  },
};

for (const [way, bringIn] of Object.entries(WAYS_IN)) {
  scenario(`Ctrl+S saves a file from ${way} in place, and downloads a copy once another program has changed it`, { prepare }, async (tab) => {
    await write(tab, "hero.png", RED);
    await bringIn(tab);
    await eventually(() => tab.page.getByLabel("Document name").inputValue(), "hero");
    await tab.page.getByRole("dialog").waitFor({ state: "hidden" });
    await tab.linger();
    await tab.drag([[1, 0]]);
    await holds(tab, "r#");
    await tab.page.getByText("Not in the file").waitFor();
    await keys(tab, "Control+s");
    await notice(tab, "Saved to hero.png");
    assert.deepEqual(await painted(tab, "hero.png"), ["0,0", "1,0"]);

    await write(tab, "hero.png", BLUE);
    const [download] = await Promise.all([tab.page.waitForEvent("download"), keys(tab, "Control+s")]);
    await notice(tab, "Another program has changed it");
    assert.deepEqual([download.suggestedFilename(), await read(tab, "hero.png")], ["hero.aseprite", BLUE]);
  });
}

scenario("a browser that cannot open a folder says how to get the program", { prepare: (context) => context.addInitScript(() => delete window.showDirectoryPicker) }, async (tab, { url }) => {
  await tab.button("Open a folder").click();
  await notice(tab, "pixel-duet open");
  const { file_handlers: [{ accept }] } = await (await fetch(`${url}manifest.webmanifest`)).json();
  assert.deepEqual(Object.values(accept).flat(), [".aseprite", ".ase"]);
});
