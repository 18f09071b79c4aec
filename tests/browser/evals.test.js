import assert from "node:assert/strict";
import { test } from "node:test";
import { scenario } from "./support/app.js";
import { WORKSPACES, play, read, toolsOf } from "./support/evals.js";
import { matches } from "./support/replay.js";
import { Terminal, folderFor } from "./support/terminal.js";
import { registeredTools } from "./support/tokens.js";


test("there are 30 cases or more, and each workspace has multi-step, recovery and no-call ones", () => {
  const lists = [...Object.keys(WORKSPACES), "terminal"].map((workspace) => read(workspace, "evals"));
  assert.ok(lists.flat().length >= 30);
  for (const cases of lists) {
    assert.ok(cases.some(({ expectedCall }) => expectedCall === null));
    assert.ok(cases.some(({ expectedCall }) => expectedCall?.length > 1));
    assert.ok(cases.some(({ messages }) => messages.at(-1).response?.ok === false));
  }
});

test("a Generator case that takes the lease goes on to release it, since webmcp-evals fails any call that is not listed", () => {
  for (const { name, messages, expectedCall } of read("generator", "evals").filter(({ messages }) => /^(Draw|Fill|Put|Wipe|Make|Undo)/.test(messages[0].content))) {
    const actions = [...messages, ...expectedCall].map((step) => step.arguments?.action).filter(Boolean);
    assert.deepEqual(actions.slice(-2), ["acquire", "release"], name);
  }
});

test("the matcher refuses what differs", () => {
  const near = [[{ a: 1 }, { a: 2 }], [[1], [1, 2]], [{ $pattern: "^a" }, "ba"], [{ $type: "array" }, {}], [{ a: { $any: true } }, {}]];
  assert.deepEqual(near.map(([expected, value]) => matches(expected, value)), Array(5).fill(false));
});

for (const [workspace, path] of Object.entries(WORKSPACES)) {
  scenario(`the ${workspace} tool list in evals is current (scripts/redraw remakes it)`, { path }, async (tab) => {
    assert.deepEqual(read(workspace, "tools"), { tools: await registeredTools(tab) });
  });

  for (const evaluation of read(workspace, "evals").filter(({ expectedCall }) => expectedCall)) {
    scenario(`${workspace} eval: ${evaluation.name}`, { path }, async (tab) => {
      assert.deepEqual(evaluation.expectedCall.map(({ mockOutput }) => mockOutput), await play(tab, workspace, evaluation));
    });
  }
}

test("the program's tool list in evals is current, and its cases are true of it (scripts/redraw remakes both)", async (test) => {
  assert.deepEqual(read("terminal", "tools"), { tools: await toolsOf(await Terminal.start(folderFor(test))) });
  for (const evaluation of read("terminal", "evals").filter(({ expectedCall }) => expectedCall)) {
    assert.deepEqual(evaluation.expectedCall.map(({ mockOutput }) => mockOutput), await play(await Terminal.start(folderFor(test)), "terminal", evaluation));
  }
});
