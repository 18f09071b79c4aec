// Short ways through the Library and its Sync dialog.
import { paint } from "./editor.js";

/** The names in the open Library dialog. */
export const cards = async (tab) => (await tab.page.locator(".card .name").evaluateAll((names) => names.map(({ value }) => value))).filter((name) => name !== "Untitled").sort();

export async function withDocuments(tab, ...names) {
  for (const name of names) {
    await tab.newDocument(8, 8, name);
    await paint(tab, "r");
  }
  return tab;
}

export async function click(tab, ...names) {
  for (const name of names) {
    await tab.linger();
    await tab.button(name).click();
  }
}

export async function turnOnSync(tab) {
  await click(tab, "Library", "Sync", "Turn on");
  await tab.page.getByText("Your library is synced.").waitFor();
}

/** From the open Sync dialog, as a fragment. */
export async function deviceLink(tab) {
  await click(tab, "Add a device");
  return new URL(await tab.page.getByLabel("Device link").inputValue()).hash;
}

/** From the closed Library, through the bin. */
export async function deleteForGood(tab, name) {
  await click(tab, "Library", `Delete ${name}`);
  await tab.page.getByText("Bin (1)").click();
  await click(tab, "Delete", "Delete for good");
  await tab.page.getByText("Bin (1)").waitFor({ state: "detached" });
}
