// Draws with the pointer and the keys alone: a shaded knight, his sword's swing, and a title screen.
import { command, holding, keys, option, pull, swatch, typeInto } from "./editor.js";

// DawnBringer's 32, the palette that a document starts with.
const [INK, DUSK, PLUM, ROSE, AMBER, SAND, GOLD, WHITE] = ["#222034", "#3f3f74", "#76428a", "#d95763", "#df7126", "#eec39a", "#fbf236", "#ffffff"];
const [STEEL, SHADE, SHINE, RED, BROWN] = ["#9badb7", "#696a6a", "#cbdbfc", "#ac3232", "#663931"];

async function ramp(tab, colors) {
  await command(tab, "clear the ramp");
  await command(tab, "choose a ramp");
  for (const color of colors) await swatch(tab, color).click();
  await command(tab, "choose a ramp");
}

async function shape(tab, key, color, ...drags) {
  await swatch(tab, color).click();
  await keys(tab, key);
  for (const drag of drags) await tab.drag(drag);
}

async function polygon(tab, color, corners) {
  await shape(tab, "d", color, ...corners.map((corner) => [corner]));
  await keys(tab, "Enter");
}

async function layer(tab, name) {
  await tab.button("Add layer").click();
  await tab.button("Rename layer").click();
  await typeInto(tab, tab.page.getByLabel("Layer name"), name);
}

async function effect(tab, name, color) {
  await swatch(tab, color).click();
  await command(tab, name);
  await tab.button("Apply").click();
}

async function sky(tab) {
  await ramp(tab, [INK, DUSK, PLUM, ROSE, AMBER]);
  await keys(tab, "Shift+G");
  await holding(tab, "Shift", () => tab.drag([[48, 0], [48, 50]]));
  await keys(tab, "Shift+U");
  await tab.button("Filled").click();
  await shape(tab, "Shift+U", WHITE, [[16, 27], [47, 58]]);
  await ramp(tab, [WHITE, GOLD, SAND, AMBER]);
  await keys(tab, "Shift+G");
  await tab.button("Radial").click();
  await tab.drag([[31, 42], [50, 42]]);
  await tab.button("Radial").click();
  await polygon(tab, DUSK, [[50, 63], [62, 46], [68, 50], [80, 37], [95, 49], [95, 63]]);
  await polygon(tab, INK, [[0, 63], [0, 57], [18, 54], [44, 54], [62, 59], [95, 56], [95, 63]]);
  await shape(tab, "b", SHINE, ...[[6, 4], [13, 21], [88, 6], [81, 25], [91, 18]].map((star) => [star]));
}

async function knight(tab) {
  await polygon(tab, RED, [[28, 40], [22, 45], [19, 52], [28, 50]]);
  await shape(tab, "u", STEEL, [[27, 48], [29, 53]], [[33, 48], [35, 53]], [[27, 40], [35, 48]], [[35, 42], [38, 44]]);
  await shape(tab, "Shift+U", STEEL, [[26, 30], [36, 40]]);
  await ramp(tab, [SHINE, STEEL, SHADE]);
  await keys(tab, "b", "]");
  await option(tab, "Ink").selectOption("Shade");
  await tab.drag([[27, 33], [27, 38], [29, 41], [28, 43], [28, 53]]);
  await tab.drag([[32, 32], [35, 33]], { button: "right" });
  await tab.drag([[34, 43], [34, 45]], { button: "right" });
  await option(tab, "Ink").selectOption("Solid");
  await keys(tab, "[");
  await shape(tab, "l", INK, [[31, 35], [36, 35]], [[34, 35], [34, 38]]);
  await shape(tab, "l", BROWN, [[27, 47], [35, 47]]);
  await shape(tab, "Shift+L", ROSE, [[31, 29], [23, 32]], [[26, 27]]);
  await option(tab, "Size").fill("2");
  await keys(tab, "Enter", "Enter", "[");
  await effect(tab, "outline", INK);
}

async function title(tab) {
  await shape(tab, "t", WHITE);
  await option(tab, "Font").selectOption("Large");
  await option(tab, "Align").selectOption("Centre");
  await tab.drag([[48, 4]]);
  await tab.page.keyboard.type("DAWN\n");
  await ramp(tab, [WHITE, GOLD, AMBER]);
  await keys(tab, "Shift+G");
  await option(tab, "Over").selectOption("The art");
  await holding(tab, "Shift", () => tab.drag([[48, 4], [48, 17]]));
  await effect(tab, "outline", INK);
  await effect(tab, "drop shadow", INK);
  await shape(tab, "t", SAND);
  await option(tab, "Font").selectOption("Tiny");
  await tab.drag([[71, 58]]);
  await tab.page.keyboard.type("PRESS START\n");
}

async function swing(tab) {
  await shape(tab, "u", SHINE, [[39, 26], [40, 40]]);
  await shape(tab, "l", GOLD, [[37, 41], [42, 41]]);
  await shape(tab, "u", BROWN, [[39, 42], [40, 45]]);
  await effect(tab, "outline", INK);
  await keys(tab, "Shift+T");
  await pull(tab, [40, 36], [40, 44]);
  for (const angle of [20, 45, 70]) {
    await tab.button("Duplicate frame").click();
    await typeInto(tab, option(tab, "Angle"), String(angle));
  }
}

export async function drawShowpiece(tab) {
  await tab.button("New sprite…").click();
  for (const [label, value] of [["Name", "Dawn"], ["Width", "96"], ["Height", "64"]]) await tab.page.getByRole("dialog").getByLabel(label).fill(value);
  await tab.button("Create").click();
  await tab.button("Canvas 96×64").waitFor();
  await sky(tab);
  for (const [name, draw] of Object.entries({ Title: title, Knight: knight, Sword: swing })) await layer(tab, name).then(() => draw(tab));
}
