// An agent in a terminal and a person in a browser, on one document.
import assert from "node:assert/strict";
import { get } from "node:http";
import { test } from "node:test";
import { comesToHold, together } from "./support/company.js";
import { eventually, holds, paint, refusal } from "./support/editor.js";
import { startFirefox } from "./support/firefox.js";
import { pointingIn } from "./support/pointing.js";
import { Terminal, folderFor, painted } from "./support/terminal.js";

test("a person in Firefox joins by link, draws, pins a note and reverts; wait hears each, and the file follows", { timeout: 300_000 }, async (test) => {
  const folder = folderFor(test);
  let agent = await Terminal.start(folder);
  await agent.document("new", { path: "hero.aseprite", size: [16, 16] });
  const { link } = await agent.document("link");
  await paint(agent, "rr");
  const firefox = await startFirefox(folder.path);
  test.after(() => firefox.close());
  const { click, drag, middleOf } = pointingIn(firefox);
  const heard = async (action) => (await Promise.all([agent.document("wait"), action()]))[0].meanwhile;
  const inFile = () => painted(folder, "hero.aseprite");
  await firefox.visit(link);
  await middleOf('.save-state[data-room="Synced"]');
  await middleOf('[aria-label="Follow Terminal agent"]');
  assert.deepEqual((await heard(() => drag([3, 3], [4, 3]))).bounds, [3, 3, 4, 3]);
  assert.deepEqual(inFile(), ["0,0", "1,0", "3,3", "4,3"]);
  assert.deepEqual((await heard(() => click(".entry .revert"))).bounds, [0, 0, 1, 0]);
  assert.deepEqual(inFile(), ["3,3", "4,3"]);

  // The link outlasts the program.
  await agent.client.close();
  await drag([8, 8], [8, 9]);
  agent = await Terminal.start(folder);
  await agent.document("open", { path: "hero.aseprite" });
  await eventually(() => inFile().length, 4);
  assert.equal((await agent.document("link")).link, link);
  await click('[aria-label="Note"]');
  await drag([1, 1], [5, 5]);
  await middleOf("dialog input:focus");
  assert.equal((await heard(() => firefox.type("A hat here\n"))).notes[0].text, "A hat here");
  await click('[aria-label="Pause agent"]');
  await eventually(() => refusal(agent, "draw_pixel_art", { ops: "c #000;px 3 3" }), "locked");

  const statusAs = (host) => new Promise((resolve) => get(link, { headers: { host } }, (response) => resolve(response.resume().statusCode)));
  assert.deepEqual([await statusAs(new URL(link).host), await statusAs("art.example")], [200, 403]);
});

together("the agent joins a document that the person has open, and only on a relay that it may reach", async (arrive) => {
  const [person, folder] = [await arrive(), folderFor()];
  try {
    await person.newDocument(8, 8, "Hero");
    await paint(person, "r");
    await person.button(/^Agent: /).click();
    await person.button("Make a link for an agent").click();
    const link = await person.page.getByLabel("Agent link").inputValue();
    await person.button("Close").click();
    const agent = await Terminal.start(folder);
    const refused = async (link) => (await agent.call("document", { op: "open", link })).error.message;
    assert.match(await refused(`https://art.invalid/${new URL(link).hash}`), /--relay https:\/\/art\.invalid/);
    assert.match(await refused(link.slice(0, -5)), /cut off/);
    assert.equal((await agent.document("open", { link })).name, "Hero");
    await holds(agent, "r.");
    await paint(agent, ".g");
    await comesToHold(person, "rg");
    await person.page.getByText("Terminal's agent").waitFor();
    await person.button("Lock Layer 1").click();
    await eventually(() => refusal(agent, "draw_pixel_art", { ops: "c #f00;px 0 0" }), "locked");
  } finally {
    await folder.close();
  }
});
