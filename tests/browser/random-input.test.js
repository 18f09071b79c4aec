// A seeded mix of clicks, double clicks, drags, keys and agent calls. Art may change only through a press that
// began on the canvas, a command, or a tool call, and only in the document that it was meant for.
import assert from "node:assert/strict";
import { DESKTOP, PHONE, range, scenario } from "./support/app.js";
import { eventually } from "./support/editor.js";
import { seeded } from "./support/seeded.js";
import { changesArt, stored } from "./support/storage.js";

const STEPS = Number(process.env.RANDOM_STEPS ?? 250);
const KEYS = ["Escape", "Escape", "Escape", "Enter", "Tab", "Space", "ArrowDown", "ArrowRight", "g", "b", "e", "m", "v", "7", "?", "Delete", "Shift+H", "Shift+R", "Control+a", "Control+c", "Control+v", "Control+z", "Control+e"];
/** Keys and buttons that are commands on the art. */
const EDITING_KEYS = /^(Enter|Arrow\w+|Delete|Shift\+[HR]|Control\+[vz])$/;
const EDITING_BUTTONS = /^(Undo|Redo|Ungroup|Revert|Bring back|Restore|Paste|Stamp|Use as reference|Flip|Rotate|Duplicate (selection|layer|frame|tile)|Cut|Crop|Erase selection|Merge|Delete (layer|frame|tile)|Move (layer|frame)|Resize|Go ahead|Grey|Indexed colour|RGB colour|Link cels|Unlink|Apply$|Scale$|Trim|Clear (\d+ )?cel|Remove this colour|Use #|Draw a plain|Make terrain|Fill the frames|Sort by|The art's)/;
/** These leave the page, or take the agent out of the test. */
const AVOIDED = "a, [aria-label='Pause agent'], [aria-label='Delete for good']";

/** What is in front of the person, and every control that a pointer can reach. */
const survey = (tab) =>
  tab.page.evaluate((avoided) => {
    const nameOf = (control) => control?.closest("button")?.ariaLabel ?? control?.closest("button")?.textContent ?? "";
    const controls = [...document.querySelectorAll("button:enabled, input[type=text], input[type=number]")].filter((control) => !control.matches(avoided)).flatMap((control) => {
      const { x, y, width, height } = control.getBoundingClientRect();
      const at = [x + width / 2, y + height / 2];
      return width && control.contains(document.elementFromPoint(...at)) ? [{ at, name: nameOf(control), overCanvas: Boolean(control.closest("dialog, .popup")) }] : [];
    });
    const active = document.activeElement;
    const command = active.matches("[aria-controls=commands], #commands") ? document.querySelector("#commands [aria-selected=true] .grow") : null;
    return {
      controls,
      stage: document.querySelector(".stage > canvas").getBoundingClientRect().toJSON(),
      isCovered: Boolean(document.querySelector("dialog[open], .popup")),
      isTyping: active.matches("input[type=text], input[type=number]"),
      // Enter in a dialog's field presses its main button, or runs the command that has been found.
      focused: command?.textContent ?? nameOf(active.matches("dialog .fields input") ? document.querySelector("dialog .primary") : active),
      isOnAvoided: active.matches(avoided),
      // Whatever comes next may keep a shape that waits, or apply a typed transform.
      isUnfinished: Boolean(document.querySelector(".confirming")) || active.matches(".of-tool [data-of-document]"),
    };
  }, AVOIDED);

/** Lets the test see the page's latest read of a file, and its transactions that have yet to end. */
const watchWork = (context) =>
  context.addInitScript(() => {
    const [{ arrayBuffer }, { transaction }] = [Blob.prototype, IDBDatabase.prototype];
    Blob.prototype.arrayBuffer = function () {
      return (globalThis.latestRead = arrayBuffer.call(this));
    };
    globalThis.transactions = new Set();
    IDBDatabase.prototype.transaction = function (...input) {
      const begun = transaction.apply(this, input);
      globalThis.transactions.add(begun);
      for (const ending of ["complete", "abort"]) begun.addEventListener(ending, () => globalThis.transactions.delete(begun));
      return begun;
    };
  });

/** A paste comes once the clipboard's picture has been read and decoded. */
async function pasted(tab) {
  await tab.page.evaluate(() => globalThis.latestRead?.then(() => {}));
  await tab.painted();
  await eventually(() => tab.page.locator(".job").count(), 0);
}

/** Opening a document or listing the library is a chain of transactions, and the next move must not overtake it. */
async function settled(tab) {
  await tab.painted();
  await eventually(() => tab.page.evaluate(() => globalThis.transactions.size), 0);
  await tab.saved();
}

/** By document id: the position in the log of the latest change to its art. */
async function artByDocument(tab) {
  await settled(tab);
  const entries = Object.entries((await stored(tab)).log).filter(([, { bytes }]) => changesArt(bytes));
  return Object.fromEntries(entries.map(([position, { document }]) => [document, position]));
}

const openDocument = (tab) => tab.page.evaluate(() => JSON.parse(sessionStorage.getItem("pixel-duet:last:v1") ?? localStorage.getItem("pixel-duet:last:v1")).document);

/** Each does one thing, and says what it was and whether that may change the open document's art. */
function moves(tab, { below, oneOf }) {
  const { mouse, keyboard } = tab.page;
  const onStage = ({ stage }) => [stage.x + stage.width * (0.3 + below(40) / 100), stage.y + stage.height * (0.3 + below(40) / 100)];
  const click = async (scene, twice) => {
    const covering = scene.controls.filter(({ overCanvas }) => overCanvas);
    const openers = scene.controls.filter(({ name }) => /^(Library|Export|Canvas \d|Tags|Versions|More|Presets)/.test(name));
    const { at, name } = oneOf([covering, below(3) ? [] : openers, scene.controls].find((list) => list.length));
    await mouse.click(...at);
    if (twice) {
      await tab.painted();
      await mouse.down({ clickCount: 2 });
      await mouse.up({ clickCount: 2 });
    }
    return [`${twice ? "double " : ""}click ${name}`, EDITING_BUTTONS.test(name)];
  };
  const drag = async (scene) => {
    const from = onStage(scene);
    const target = await tab.page.evaluate((at) => document.elementFromPoint(...at).closest("canvas[tabindex], button, a, select")?.localName, from);
    if (target && target !== "canvas") return ["nothing", false];
    await mouse.move(...from);
    await mouse.down();
    await mouse.move(...onStage(scene));
    await mouse.up();
    return [`drag on ${target}`, target === "canvas"];
  };
  const key = async (scene) => {
    const chord = oneOf(KEYS);
    const presses = chord === "Enter" || chord === "Space";
    if (presses && scene.isOnAvoided) return ["nothing", false];
    await keyboard.press(chord);
    if (chord === "Control+v") await pasted(tab);
    const isCommand = EDITING_KEYS.test(chord) && !scene.isCovered && !scene.isTyping && !(presses && scene.focused);
    return [`key ${chord} on ${scene.focused}`, isCommand || (presses && EDITING_BUTTONS.test(scene.focused))];
  };
  const call = async () => {
    const [tool, input, edits] = oneOf([
      ["draw_pixel_art", { ops: `c #${below(9)}${below(9)}f;rect ${below(16)} ${below(16)} ${below(16)} ${below(16)}` }, true],
      ["document", { op: "open", name: oneOf(["One", "Two", "Three"]) }],
      ["document", { op: "open", name: oneOf(["One", "Two", "Three"]) }],
      ["selection", { op: "set", region: [0, 0, below(16), below(16)] }],
      ["read_canvas", {}],
    ]);
    const { ok, error } = await tab.call(tool, input);
    return [`${tool} ${JSON.stringify(input)} ${error?.code ?? ""}`, Boolean(ok && edits), ok && input.op === "open"];
  };
  return [(scene) => click(scene, false), (scene) => click(scene, true), (scene) => click(scene, true), drag, key, key, key, call, call];
}

for (const [seed, device] of [[1, DESKTOP], [2, DESKTOP], [3, PHONE]]) {
  scenario(`random input changes art only where it was meant to (seed ${seed})`, { ...device, prepare: watchWork }, async (tab) => {
    const random = seeded(seed + Number(process.env.RANDOM_SEED ?? 0));
    const [choices, log, counts] = [moves(tab, random), [], { changes: 0, covered: 0 }];
    tab.page.on("filechooser", () => {});
    for (const name of ["One", "Two", "Three"]) {
      await tab.newDocument(16, 16, name);
      await tab.draw(`c #f00;text 1 1 "${name}"`);
    }
    await tab.page.keyboard.press("g");
    let art = await artByDocument(tab);
    for (const step of range(1, STEPS)) {
      await tab.linger();
      const [scene, meant] = [await survey(tab), await openDocument(tab)];
      const [what, mayEdit, opened] = await random.oneOf(choices)(scene);
      log.push(`${step}: ${what}`);
      const after = await artByDocument(tab);
      const changed = Object.keys(after).filter((id) => art[id] !== after[id]);
      const stray = changed.filter((id) => !(mayEdit || scene.isUnfinished) || id !== meant);
      assert.deepEqual(stray, [], log.slice(-12).join("\n"));
      const isHarmless = await tab.page.getByRole("dialog", { name: /^(Keys|Draw with an agent)$/ }).count();
      assert.ok(!opened || !scene.isCovered || isHarmless || meant === (await openDocument(tab)), log.slice(-12).join("\n"));
      art = after;
      counts.changes += changed.length;
      counts.covered += scene.isCovered;
    }
    assert.ok(counts.changes > STEPS / 50 && counts.covered > STEPS / 10, `the mix is too tame: ${JSON.stringify(counts)}`);
  });
}
