// Files made for a test, and the ways they go into and out of a tab.
import { readFile } from "node:fs/promises";
import { PNG } from "pngjs";

const KEYS = { ".": [0, 0, 0, 0], "#": [0, 0, 0, 255], r: [255, 0, 0, 255], g: [0, 255, 0, 255], b: [0, 0, 255, 255] };

/** A PNG whose pixel at x, y is `color(x, y)`, as four channels. */
export function pngFrom(width, height, color) {
  const png = new PNG({ width, height });
  for (let index = 0; index < width * height; index++) png.data.set(color(index % width, Math.floor(index / width)), index * 4);
  return PNG.sync.write(png, { filterType: 0, deflateLevel: 1 });
}

/** A PNG of rows in the form of `Tab.grid`. */
export const pngOf = (rows, scale = 1) =>
  pngFrom(rows[0].length * scale, rows.length * scale, (x, y) => KEYS[rows[Math.floor(y / scale)][Math.floor(x / scale)]]);

export async function pick(tab, buffer, name = "art.png") {
  await tab.linger();
  await tab.page.setInputFiles("#file-picker", { name, mimeType: "application/octet-stream", buffer });
}

/** Drops files on the canvas. `files` maps each name to its bytes. */
export const drop = (tab, files) =>
  tab.page.evaluate((files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.querySelector(".stage").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, Object.entries(files).map(([name, bytes]) => [name, [...bytes]]));

/** Accepts the import dialog as a new document, and waits until that is the open one. */
export async function openAsDocument(tab) {
  const before = await tab.page.getByLabel("Document name").inputValue();
  await tab.button("Open as a new document").click();
  await tab.page.waitForFunction((before) => document.querySelector('[aria-label="Document name"]').value !== before, before);
  await tab.saved();
  return tab.ok("document", { op: "info" });
}

/** The file that `action` downloads. */
export async function downloaded(tab, action) {
  const [download] = await Promise.all([tab.page.waitForEvent("download"), action()]);
  return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
}

/** Fills in the dialog's fields by label: a string chooses an option, and a number is typed. */
export async function fillDialog(tab, fields) {
  const dialog = tab.page.getByRole("dialog");
  for (const [name, value] of Object.entries(fields)) {
    if (typeof value === "string") await dialog.getByRole("combobox", { name, exact: true }).selectOption({ label: value });
    else {
      const field = dialog.getByRole("spinbutton", { name, exact: true });
      await field.fill(String(value));
      // A person's next click leaves the field, which `selectOption` does not.
      await field.blur();
    }
  }
}

export async function exportByDialog(tab, fields) {
  await tab.button(/^Export/).click();
  await fillDialog(tab, fields);
  return downloaded(tab, () => tab.button("Download").click());
}

/** Waits for an element to hold a text, and says what it held instead. */
export async function shows(tab, selector, text) {
  const elements = tab.page.locator(selector);
  await elements.filter({ hasText: text }).first().waitFor().catch(async (cause) => {
    throw new Error(`${selector} should show ${text}, but shows ${JSON.stringify(await elements.allTextContents())}`, { cause });
  });
}

/** The files of a ZIP that stores them uncompressed. */
export function unzip(bytes) {
  const files = {};
  for (let at = 0; bytes.readUInt32LE(at) === 0x04034b50; ) {
    const nameEnd = at + 30 + bytes.readUInt16LE(at + 26);
    const start = nameEnd + bytes.readUInt16LE(at + 28);
    const end = start + bytes.readUInt32LE(at + 18);
    files[bytes.toString("utf8", at + 30, nameEnd)] = bytes.subarray(start, end);
    at = end;
  }
  return files;
}
