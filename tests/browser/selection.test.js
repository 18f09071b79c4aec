import assert from "node:assert/strict";
import { scenario } from "./support/app.js";
import { eventually, holding, holds, keys, oneStep, paint, release, undoSteps } from "./support/editor.js";

async function marquee(tab, from, to) {
  await keys(tab, "Control+d", "m");
  await tab.drag([from, to]);
}

scenario("Shift adds to a marquee, Alt subtracts, and strokes and fills stay inside it", async (tab) => {
  await tab.newDocument(12, 12);
  await marquee(tab, [0, 0], [2, 2]);
  await holding(tab, "Shift", () => tab.drag([[2, 1], [4, 2]]));
  await holding(tab, "Alt", () => tab.drag([[1, 1]]));
  await tab.page.getByText("Selection 5×3").waitFor();
  assert.equal(await undoSteps(tab), 0);
  await keys(tab, "b");
  await oneStep(tab, () => tab.drag([[6, 1], [0, 1]]), "....... #.###.. .......");
  await keys(tab, "g");
  await oneStep(tab, () => tab.drag([[0, 0]]), "###... #.###. #####. ......");
  await keys(tab, "Escape");
  await oneStep(tab, () => tab.drag([[0, 0]]), "###### ###### ###### ######");
});

scenario("a fill inside a selection does not get round a wall by way of the outside", async (tab) => {
  await tab.newDocument(12, 12);
  await paint(tab, "..r.. ..r..");
  await marquee(tab, [0, 0], [4, 1]);
  await keys(tab, "g");
  await oneStep(tab, () => tab.drag([[0, 0]]), "##r... ##r... ......");
});

scenario("a fill inside a selection of the whole 1024×1024 canvas paints all of it", async (tab) => {
  await keys(tab, "Control+a", "g");
  await tab.drag([[0, 0]]);
  const { painted, history } = await tab.ok("read_canvas");
  assert.deepEqual([painted, history.undo], [1024 * 1024, 1]);
});

scenario("a selection moved over other art and on again leaves that art whole", async (tab) => {
  await tab.newDocument(12, 12);
  await paint(tab, "rr.gb... r..bg...");
  await marquee(tab, [0, 0], [1, 1]);
  await tab.drag([[0, 0], [3, 0]]);
  await holds(tab, "...rr... ...rg...");
  await keys(tab, "ArrowRight");
  await holds(tab, "...grr.. ...br...");
  await tab.press([[4, 0], [4, 3]]);
  await keys(tab, "Escape");
  await release(tab);
  await tab.drag([[4, 0], [6, 0]]);
  await holds(tab, "...gb.rr ...bg.r.");
  assert.equal(await undoSteps(tab), 4);
  await keys(tab, "Control+z", "ArrowDown", "ArrowDown");
  await holds(tab, "...gb... ...bg... ....rr.. ....r...");
});

scenario("a selection pushed past the edge and back loses nothing", async (tab) => {
  await tab.newDocument(12, 12);
  await paint(tab, "rgb");
  await marquee(tab, [0, 0], [2, 1]);
  await keys(tab, "ArrowLeft", "ArrowLeft");
  await holds(tab, "b..");
  await keys(tab, "ArrowRight", "ArrowRight");
  await holds(tab, "rgb");
});

scenario("the move tool shifts a layer with nothing selected, and leaves the pencil free to draw anywhere", async (tab) => {
  await tab.newDocument(12, 12);
  await paint(tab, "rg");
  await keys(tab, "v");
  await holding(tab, "Shift", () => tab.drag([[4, 4], [6, 5]]));
  await holds(tab, "..rg ....");
  await keys(tab, "b");
  await tab.drag([[0, 1], [3, 1]]);
  await holds(tab, "..rg ####");
});

scenario("lasso and wand selections work for the agent's selection tool in their exact shape", async (tab) => {
  await tab.newDocument(12, 12);
  await paint(tab, "rrrr rrrr rrrr rrrr");
  await keys(tab, "q");
  await tab.drag([[0, 0], [3, 0], [0, 3]]);
  assert.equal((await tab.ok("selection", { op: "erase" })).pixels, 10);
  await holds(tab, ".... ...r ..rr .rrr");
  await paint(tab, "gg.g g");
  await keys(tab, "Control+d", "w");
  await tab.drag([[0, 0]]);
  await tab.ok("selection", { op: "move", to: [4, 0] });
  await holds(tab, "...ggg ...rg. ..rr.. .rrr..");
  await tab.button("Contiguous").click();
  await tab.drag([[1, 3]]);
  await paint(tab, "b");
  await holding(tab, "Shift", () => tab.drag([[0, 0]]));
  await tab.ok("selection", { op: "erase" });
  await holds(tab, "...ggg ....g. ...... ......");
});

scenario("a selection is flipped, rotated, duplicated and erased, each as one step", async (tab) => {
  await tab.newDocument(12, 12);
  await paint(tab, "rgb #..");
  await marquee(tab, [0, 0], [2, 1]);
  for (const [name, picture] of [
    ["Flip left-right", "bgr ..#"],
    ["Flip top-bottom", "#.. rgb"],
    ["Rotate", "#r. .g. .b."],
    ["Duplicate selection", "rgbrgb #..#.."],
    ["Erase selection", "... ..."],
  ]) {
    await oneStep(tab, () => tab.button(name).click(), picture);
  }
});

scenario("copy, cut and paste carry exact pixels, also as a PNG on the system clipboard", { permissions: ["clipboard-read", "clipboard-write"] }, async (tab) => {
  const copiedSize = () =>
    tab.page.evaluate(async () => {
      // A read fails while a write is still on its way.
      const image = await navigator.clipboard.read().then(([item]) => item.getType("image/png")).then(createImageBitmap).catch(() => ({}));
      return [image.width, image.height];
    });
  await tab.newDocument(12, 12);
  await paint(tab, "rg. b..");
  await marquee(tab, [0, 0], [1, 1]);
  await keys(tab, "Control+c");
  await eventually(copiedSize, [2, 2]);
  // The paste lands where it came from, so its marquee is the only sign of it.
  await keys(tab, "Control+d", "Control+v");
  await eventually(async () => (await tab.ok("read_canvas")).selection, [0, 0, 1, 1]);
  await tab.drag([[0, 0], [3, 0]]);
  await holds(tab, "rg.rg b..b.");
  await tab.draw("c #8d3f4601; px 2 0");
  const before = await tab.pixels();
  await marquee(tab, [0, 0], [4, 1]);
  await keys(tab, "Control+x");
  await holds(tab, "..... .....");
  await eventually(copiedSize, [5, 2]);
  await tab.newDocument(12, 12, "Other");
  await keys(tab, "Control+v");
  await eventually(() => tab.pixels(), before);
});
