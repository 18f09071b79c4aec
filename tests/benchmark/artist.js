// Frames dropped while a transform's handle or an effect's slider is dragged.
import { command, keys } from "../browser/support/editor.js";
import { busyPicture, pause, repeat, table, watchFrames } from "./measure.js";

const MOVES = 100;

/** Three drags, each from a place on the page through `at(share)`. */
async function drops(tab, from, at, after) {
  const counts = await repeat(3, async () => {
    await tab.page.mouse.move(from.x, from.y);
    await tab.page.mouse.down();
    await tab.page.mouse.move(...at(0));
    await pause(300);
    const dropped = await watchFrames(tab.page);
    for (let move = 1; move <= MOVES; move++) await tab.page.mouse.move(...at(move / MOVES));
    const count = await dropped();
    await after();
    await tab.page.mouse.up();
    await pause(500);
    return count;
  });
  return counts.join(", ");
}

async function row(open, side) {
  const tab = await open();
  await tab.ok("import_image", { dataUrl: busyPicture(side), as: "document" });
  await keys(tab, "Control+a", "Shift+T", "-");
  const [corner, outside] = await tab.locate([[side - 0.5, side - 0.5], [side * 1.2, side / 2]]);
  const cancel = () => keys(tab, "Escape");
  const cells = [
    await drops(tab, corner, (share) => [corner.x - 10 - share * 60, corner.y - 10 - share * 40], cancel),
    await drops(tab, outside, (share) => [outside.x, outside.y + 20 + share * 150], cancel),
  ];
  await keys(tab, "Escape", "0");
  await command(tab, "hue and");
  const { x, y, width, height } = await tab.page.getByRole("dialog").getByRole("slider").first().boundingBox();
  cells.push(await drops(tab, { x: x + 8, y: y + height / 2 }, (share) => [x + 8 + share * (width - 16), y + height / 2], () => {}));
  await tab.page.context().close();
  return [`${side}²`, ...cells];
}

export async function artist({ open }) {
  table("An artist's tools", ["cel", "scaling", "turning", "the hue slider"], [await row(open, 256), await row(open, 1024)]);
}
