// A first visit starts on a part of the program, and the rest follows.
import assert from "node:assert/strict";
import { DESKTOP, PATIENCE_MS, PHONE, Tab, scenario } from "./support/app.js";
import { REST, firstStroke, goToCanvas, hasControls, lookAround } from "./support/first-visit.js";

/** A first visit in a profile of its own. `answer` gets each request for the rest. */
async function visit({ context, url, test }, device, answer, isEager = false) {
  const fresh = await context.browser().newContext(device);
  test.after(() => fresh.close());
  fresh.setDefaultTimeout(PATIENCE_MS);
  const tab = Object.assign(new Tab(), { page: await fresh.newPage() });
  await tab.page.route(REST, answer);
  if (isEager) await (await fresh.newCDPSession(tab.page)).send("Emulation.setCPUThrottlingRate", { rate: 4 });
  await goToCanvas(tab.page, url);
  if (!isEager) await tab.page.waitForFunction(hasControls);
  return tab;
}

const isWaitedFor = (route) => route.request().resourceType() === "xhr";

for (const [name, device, isEager] of [["desktop", DESKTOP], ["phone", PHONE], ["slow phone that is touched at once", PHONE, true]]) {
  // If this fails, the list of first functions is out of date: run scripts/redraw.
  scenario(`on a ${name}, a first stroke is drawn and saved before the rest of the program has come`, async (_, setting) => {
    const [held, waitedFor] = [[], []];
    const tab = await visit(setting, device, (route) => (isWaitedFor(route) ? waitedFor.push(route.continue()) : held.push(route)), isEager);
    await firstStroke(tab.page, device.hasTouch);
    await tab.page.getByRole("button", { name: /^Undo your/ }).waitFor();
    await tab.saved();
    await lookAround(tab.page);
    assert.equal(waitedFor.length, 0);
    const read = tab.pixels();
    await held[0].continue();
    assert.ok((await read).size > 3);
  });
}

scenario("a control that needs the rest sooner waits for it, and then works", async (_, setting) => {
  const tab = await visit(setting, DESKTOP, (route) => isWaitedFor(route) && route.continue());
  await tab.button("Library").click();
  await tab.page.getByRole("dialog").waitFor();
  assert.equal(await tab.page.locator("#crashed").isVisible(), false);
});

scenario("if the rest cannot be had, the page says so, and a reload has the stroke", async (_, setting) => {
  const tab = await visit(setting, DESKTOP, (route) => route.abort());
  await firstStroke(tab.page);
  await tab.saved();
  await tab.page.keyboard.press("Control+k");
  await tab.page.locator("#crashed").waitFor();
  await tab.page.unroute(REST);
  await tab.reload();
  assert.ok((await tab.pixels()).size > 3);
});
