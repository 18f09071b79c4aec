// Single steps on the largest cel. None should hold the page for longer than the limit.
import { command, keys } from "../browser/support/editor.js";
import { busyPicture, longestTask, milliseconds, table } from "./measure.js";

const LIMIT_MS = 100;
const ALL = [0, 0, 4095, 4095];

/** Each makes one step, and returns once it is under way. */
function stepsIn(tab) {
  const dragged = (tool, setUp) => () => command(tab, tool).then(setUp).then(() => tab.drag([[100, 100], [3900, 3000]]));
  const effect = (name, adjust) => async () => {
    await command(tab, name);
    await adjust?.(tab.page.getByRole("dialog"));
    await tab.page.getByRole("dialog").locator(".primary").click();
  };
  return {
    "flipping it": () => keys(tab, "Shift+H"),
    "a quarter turn": () => keys(tab, "Shift+R"),
    "moving it": dragged("move tool"),
    "a gradient, with its preview": dragged("gradient tool", () => tab.page.getByLabel("Over").selectOption("Everything")),
    "a change of hue, with its preview": effect("hue and", (dialog) => dialog.getByRole("slider").first().fill("40")),
    "an agent's recolouring": () => tab.draw("recolor #00ff28 #123 #10ef28 #456"),
    "an agent's dither": () => tab.draw(`fill ${ALL.join(" ")} dither #123 #456`),
    "an agent's mirrored gradient": () => tab.draw(`fill 0 0 2047 4095 radial #123 #456 #789`, { mirror: "left-right" }),
    "an agent's drawing over one colour": () => tab.draw(`only #00ff28;rect ${ALL.join(" ")} f`),
  };
}

export async function steps({ open }) {
  const tab = await open();
  await tab.ok("import_image", { dataUrl: busyPicture(4096), as: "document" });
  const rows = [];
  for (const [name, step] of Object.entries(stepsIn(tab))) {
    await longestTask(tab, () => keys(tab, "Escape"));
    const { revision } = await tab.ok("view");
    const times = [await longestTask(tab, step)];
    if ((await tab.ok("view")).revision === revision) throw new Error(`${name} changed nothing`);
    times.push(await longestTask(tab, () => keys(tab, "Control+z")));
    rows.push([name, ...times.map(milliseconds), Math.max(...times) <= LIMIT_MS ? "met" : "missed"]);
  }
  table("Single steps", ["the longest task, on a full 4096² cel", "the step", "its undo", `target: ${LIMIT_MS} ms`], rows);
}
