// People in separate profiles on one document, through the real relay.
import assert from "node:assert/strict";
import jsQR from "jsqr";
import { PNG } from "pngjs";
import { PHONE, range, scenario } from "./support/app.js";
import { violationsIn } from "./support/axe.js";
import { allAgree, comesToHold, together } from "./support/company.js";
import { arrange, banner, documentName, entry, eventually, holds, info, keys, notice, onScreen, paint, refusal } from "./support/editor.js";
import { click } from "./support/library.js";
import { openShare, roomState, share, synced } from "./support/relay.js";
import { seeded } from "./support/seeded.js";
import { retrying } from "./support/storage.js";

async function owner(arrive, options) {
  const tab = await arrive(options);
  await tab.newDocument(16, 16, "Hero");
  await paint(tab, "r");
  return [tab, await share(tab)];
}

async function callSelf(tab, name) {
  await openShare(tab);
  await tab.page.getByLabel("Your name").fill(name);
  await keys(tab, "Enter");
  await tab.button("Close").click();
}

together("a link shows the art at once, joins the library and leaves the address bar, and its QR code is the link", async (arrive) => {
  const [ada, { edit, view }] = await owner(arrive);
  const guest = await arrive({ link: edit });
  await holds(guest, "r.");
  await eventually(() => new URL(guest.page.url()).hash, "");
  await guest.reload();
  assert.deepEqual((await arrange(guest, "list")).documents.map(({ name }) => name), ["Hero"]);
  await openShare(ada);
  await ada.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  for (const [index, link] of [edit, view].entries()) {
    await ada.button("Copy").nth(index).click();
    await eventually(() => ada.page.evaluate(() => navigator.clipboard.readText()), link);
    const { data, width, height } = PNG.sync.read(await ada.page.getByRole("img", { name: "QR code" }).screenshot());
    assert.equal(jsQR(data, width, height).data, link);
  }
});

together("others' cursors, strokes, selections, layers and names are live, and stay text", async (arrive) => {
  const [ada, { edit }] = await owner(arrive);
  const guest = await arrive({ link: edit });
  await callSelf(ada, "<b>Ada</b>");
  await ada.setColor("#0000ff");
  await ada.press([[2, 4], [10, 4]]);
  await eventually(() => onScreen(guest, [[3, 4], [8, 4]]), ["#0000ff", "#0000ff"]);
  assert.equal((await guest.pixels()).size, 1, "a stroke in progress is not in the document");
  assert.equal(await guest.page.locator(".peer-cursor").textContent(), "<b>Ada</b>");
  await ada.page.mouse.up();
  await guest.page.getByText("<b>Ada</b>'s pencil stroke").waitFor();
  await ada.button("Add layer").click();
  await guest.page.locator(".layer", { hasText: "Layer 2" }).locator(".peer-marks i").waitFor();
  assert.equal(await guest.page.locator('.layer [aria-current="true"]').textContent(), "Layer 1");
  await keys(ada, "Control+a");
  await guest.page.locator(".guides .peer[d]").waitFor({ state: "attached" });

  await guest.button("Follow <b>Ada</b>").click();
  await ada.button("Add frame").click();
  await guest.page.locator('[aria-label="Frame 2"][aria-current="true"]').waitFor();
  await guest.drag([[1, 1], [2, 1]]);
  await guest.page.locator(".following").waitFor({ state: "detached" });
  await ada.page.close();
  await guest.page.locator(".avatars .avatar").waitFor({ state: "detached" });
});

together("each has their own undo and agent, anyone reverts any step, and Pause stops all agents", async (arrive) => {
  const [ada, { edit }] = await owner(arrive);
  const ben = await arrive({ link: edit });
  await callSelf(ben, "Ben");
  await ada.setColor("#000000");
  await ada.drag([[0, 1], [3, 1]]);
  await comesToHold(ben, "r... ####");
  await paint(ben, ".g .g");
  await comesToHold(ada, "rg.. #g##");
  await keys(ada, "Control+z");
  await comesToHold(ben, "rg.. .g..");
  await entry(ada, "Ben's agent").getByRole("button", { name: "Revert" }).click();
  await comesToHold(ben, "r... ....");
  await ada.button("Pause agent").click();
  await eventually(() => refusal(ben, "draw_pixel_art", { ops: "c #f00;px 0 0" }), "locked");
  await ada.button("Pause agent").click();
  await eventually(() => refusal(ben, "draw_pixel_art", { ops: "c #f00;px 0 0" }), undefined);
});

together("a person points with a note, and another's agent hears of it and finishes it", async (arrive) => {
  const [ada, { edit }] = await owner(arrive);
  const ben = await arrive({ link: edit });
  await info(ben);
  await ada.button("Note").click();
  await ada.drag([[2, 2], [5, 4]]);
  await ada.page.getByRole("textbox", { name: "Note" }).fill("make <i>this</i> red");
  await keys(ada, "Enter");
  await ben.page.locator(".pinned", { hasText: "make <i>this</i> red" }).waitFor();
  const [{ id, text, region }] = (await info(ben)).meanwhile.notes;
  assert.deepEqual([text, region], ["make <i>this</i> red", [2, 2, 5, 4]]);
  await arrange(ben, "note", { id, done: true });
  await ada.page.locator(".pin").waitFor({ state: "detached" });
});

together("three people draw, undo and rearrange at once through delays and cuts, one goes offline and reloads, and all end the same", async (arrive) => {
  const [ada, { edit }] = await owner(arrive);
  const people = [ada, await arrive({ link: edit }), await arrive({ link: edit })];
  const work = async (tab, { below, oneOf }, steps, cuts) => {
    const [at, press] = [() => [below(16), below(16)], (name) => tab.page.getByRole("button", { name, exact: true }).dispatchEvent("click")];
    const draw = () => tab.drag([at(), at(), at()]);
    const moves = [draw, draw, draw, () => keys(tab, "Control+z"), () => tab.call("draw_pixel_art", { ops: `c #${below(9)}f${below(9)};line ${[...at(), ...at()].join(" ")}` }),
      () => press(oneOf(["Add layer", "Duplicate frame", "Delete layer", "Delete frame", "Move layer down"])), () => cuts && tab.proxy.cut(false)];
    for (let step = 0; step < steps; step++) await oneOf(moves)();
  };
  const randoms = people.map((_, index) => seeded(index + 1));
  for (const tab of people) tab.proxy.delay = () => Math.random() * 150;
  await Promise.all(people.map((tab, index) => work(tab, randoms[index], 25, true)));
  await allAgree(...people);

  const away = people[2];
  away.proxy.cut();
  await Promise.all(people.map((tab, index) => work(tab, randoms[index], 8, false)));
  await arrange(away, "add-layer", { name: "Offline" });
  await arrange(away, "add-frame");
  await paint(away, "bbbb", { layer: "Offline", frame: "all" });
  await away.reload();
  await away.page.getByText(/^Offline, \d+ changes waiting$/).waitFor();
  away.proxy.mend();
  await allAgree(...people);
  await holds(ada, "bbbb", { layer: "Offline" });
  assert.ok((await ada.ok("read_canvas")).revision > 40);
});

together("no stroke is lost when the relay is killed in mid-stroke over and over, goes back to a backup, or fills its disk", async (arrive, relay) => {
  const [ada, { edit, view }] = await owner(arrive);
  const ben = await arrive({ link: edit });
  const goBack = await relay.backup();
  for (const row of range(1, 8)) {
    await Promise.all([ada.press([[0, row], [7, row]]), ben.press([[8, row], [15, row]])]);
    await ada.page.mouse.up();
    await (row === 6 ? goBack() : relay.restart());
    await ben.page.mouse.up();
    if (row % 2) await Promise.all([ada, ben].map(synced));
  }
  await allAgree(ada, ben);
  await relay.restart({ blocks: 400 });
  for (let step = 0; !(await ada.page.locator('.save-state[title*="cannot store"]').count()); step++) {
    assert.ok(step < 2000, "the disk never fills");
    await ada.draw(`c #${100 + (step % 899)};px 0 0`);
  }
  await ada.drag([[0, 9], [15, 9]]);
  // Each attempt to reconnect reads "Saved here" while it lasts.
  await retrying(async () => assert.match(await roomState(ada), /^Offline, \d+ changes? waiting$/));
  await relay.restart();
  await allAgree(ada, ben);
  assert.equal((await (await arrive({ link: view })).pixels()).size, 1 + 9 * 16);
});

together("a viewer watches and copies, and neither they nor their agent can change it", async (arrive) => {
  const [ada, { view }] = await owner(arrive);
  const viewer = await arrive({ link: view });
  await viewer.drag([[1, 0], [3, 0]]);
  await notice(viewer, "view link");
  assert.equal(await refusal(viewer, "document", { op: "add-layer" }), "locked");
  await paint(ada, ".g");
  await comesToHold(viewer, "rg..");
  await viewer.page.locator(".revert").first().waitFor();
  assert.equal(await viewer.page.locator(".revert:enabled").count(), 0);
  await viewer.ok("export_pixel_art", { deliver: "data" });
  await openShare(viewer);
  await viewer.page.getByLabel("View link").waitFor();
  assert.equal(await viewer.page.getByLabel("Edit link").count(), 0);
  await keys(viewer, "Escape");
  await viewer.button("Make a copy").click();
  await eventually(() => documentName(viewer), "Hero 2");
  await viewer.setColor("#0000ff");
  await viewer.drag([[2, 0], [3, 0]]);
  await holds(viewer, "rgbb");
  await holds(ada, "rg..");
});

together("after Reset links or Stop sharing everyone keeps their copy, and an old link gets nothing", async (arrive) => {
  const [ada, old] = await owner(arrive);
  let guest = await arrive({ link: old.edit });
  const end = async (action, picture) => {
    await openShare(ada);
    await ada.button(action).click();
    await ada.page.locator("dialog .danger").click();
    await notice(guest, "You keep your copy");
    await keys(ada, "Escape");
    await paint(ada, picture);
    await eventually(() => roomState(guest), null);
  };
  await end("Reset links", "rg");
  await holds(guest, "r.");
  await paint(guest, "b");
  await synced(ada);
  guest = await arrive({ link: (await share(ada)).edit });
  await end("Stop sharing", "bb");
  await holds(guest, "rg");
  await eventually(() => roomState(ada), null);
  await banner(await arrive({ link: old.view, waits: false }), "has stopped sharing");
});

together("a cut-off link, a wrong one and a relay that is away each get a plain message, and the person keeps their art", async (arrive) => {
  const [, { edit }] = await owner(arrive);
  const ben = await arrive();
  await ben.newDocument(8, 8, "Own");
  await paint(ben, "bb");
  const follow = (link) => ben.page.goto(ben.proxy.url + new URL(link).hash);
  await follow(edit.slice(0, -9));
  await banner(ben, "cut off");
  await follow(edit.replace(/=.{6}/, "=AAAAAA"));
  await banner(ben, "has nothing for that link");
  ben.proxy.cut();
  await openShare(ben);
  await ben.page.locator("dialog .trouble", { hasText: "cannot be reached" }).waitFor();
  await keys(ben, "Escape");
  await follow(edit);
  await banner(ben, "cannot be reached");
  await holds(ben, "bb");
  ben.proxy.mend();
  await ben.button("Try again").click();
  await eventually(() => documentName(ben), "Hero");
  assert.deepEqual((await arrange(ben, "list")).documents.map(({ name }) => name), ["Hero", "Own"]);
});

together("a relay's token is asked for once, and a guest needs none", ["--room-token", "sesame"], async (arrive) => {
  const ada = await arrive();
  await openShare(ada);
  await ada.page.getByRole("textbox", { name: "Token" }).fill("sesame");
  await keys(ada, "Enter");
  assert.equal(await documentName(await arrive({ link: await ada.page.getByLabel("Edit link").inputValue() })), "Untitled");
});

together("nothing leaves the device until the person shares", async (arrive, relay) => {
  const ada = await arrive();
  await ada.newDocument(8, 8);
  await paint(ada, "r");
  await ada.drag([[1, 1], [3, 3]]);
  await ada.reload();
  const received = async () => (await (await fetch(`${relay.url}metrics`)).text()).match(/^pixel_duet_received_bytes_total (\d+)/m)[1];
  assert.equal(await received(), "0");
  await share(ada);
  assert.notEqual(await received(), "0");
});

for (const [screen, device] of Object.entries({ desktop: {}, phone: PHONE })) {
  together(`axe-core finds no violation in sharing, notes and sync on a ${screen}`, async (arrive) => {
    const [ada, { edit }] = await owner(arrive, { ...device, reducedMotion: "reduce", colorScheme: screen === "phone" ? "dark" : "light" });
    await (await arrive({ link: edit })).press([[1, 1], [4, 4]]);
    await arrange(ada, "note", { text: "Look", region: [3, 3, 6, 6] });
    await ada.page.locator(".avatar").waitFor();
    const states = [
      () => {},
      () => openShare(ada).then(() => ada.page.getByLabel("Edit link").waitFor()),
      async () => {
        await keys(ada, "Escape");
        await click(ada, "Library", "Sync", "Turn on", "Add a device");
      },
    ];
    for (const reach of states) {
      await reach();
      assert.deepEqual(await violationsIn(ada), []);
    }
  });
}

scenario("a site with no relay says what sharing needs", async (tab) => {
  await openShare(tab);
  await tab.page.getByText("This site has no relay").waitFor();
  await keys(tab, "Escape");
  await tab.page.goto(`${tab.page.url()}#edit=${"A".repeat(43)}`);
  await banner(tab, "no relay");
});
