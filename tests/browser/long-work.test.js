// A long step shows its progress and can be cancelled, whether it is the person's or the agent's.
import assert from "node:assert/strict";
import { scenario } from "./support/app.js";
import { eventually, keys, option, typeInto, undoSteps } from "./support/editor.js";

/** A large square. Work on it stops after each slice, until the function that this returns is called. */
async function stalling(tab) {
  await tab.newDocument(1800, 1800);
  await tab.draw("c #f00;rect 300 300 1499 1499 f");
  await tab.page.evaluate(() => {
    const [{ postMessage }, held] = [MessagePort.prototype, []];
    MessagePort.prototype.postMessage = function (...given) {
      held.push(() => postMessage.apply(this, given));
    };
    window.goOn = () => {
      MessagePort.prototype.postMessage = postMessage;
      for (const send of held) send();
    };
  });
  return () => tab.page.evaluate(() => window.goOn());
}

async function startTurning(tab) {
  await keys(tab, "Shift+T");
  await typeInto(tab, option(tab, "Angle"), "30");
  const progress = tab.page.getByRole("dialog").getByRole("progressbar", { name: "Working" });
  await eventually(() => progress.evaluate(({ value }) => value > 0 && value < 1), true);
}

const isTurned = async (tab) => (await tab.pixels({ region: [300, 300, 300, 300] })).size === 0;

scenario("the person's long turn shows its progress, and ends as one step", async (tab) => {
  const goOn = await stalling(tab);
  await startTurning(tab);
  await goOn();
  await tab.page.getByRole("dialog").waitFor({ state: "hidden" });
  assert.deepEqual([await undoSteps(tab), await isTurned(tab)], [2, true]);
});

scenario("Escape cancels it, and nothing has changed", async (tab) => {
  const goOn = await stalling(tab);
  await startTurning(tab);
  await keys(tab, "Escape");
  await goOn();
  assert.deepEqual([await undoSteps(tab), await isTurned(tab)], [1, false]);
});

for (const cancels of [false, true]) {
  scenario(`the person draws during the agent's long turn, which ${cancels ? "they cancel" : "then ends"}`, async (tab) => {
    const goOn = await stalling(tab);
    const call = tab.call("selection", { op: "rotate", angle: 30, region: [300, 300, 1499, 1499] });
    await tab.page.getByRole("progressbar", { name: "The agent is drawing" }).waitFor();
    await tab.drag([[20, 20], [60, 20]]);
    if (cancels) await tab.button("Cancel").click();
    await goOn();
    assert.equal((await call).error?.code, cancels ? "aborted" : undefined);
    assert.equal(await isTurned(tab), !cancels);
    assert.ok((await tab.pixels({ region: [0, 0, 99, 99] })).size > 30);
  });
}
