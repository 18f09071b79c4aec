import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { scenario } from "./support/app.js";
import { matches, replayer } from "./support/replay.js";
import { registeredTools } from "./support/tokens.js";

const read = (workspace, name) => JSON.parse(readFileSync(`evals/${workspace}/${name}.json`, "utf8"));
const WORKSPACES = { studio: "", generator: "?mode=generator" };

test("there are 30 cases or more, and each workspace has multi-step, recovery and no-call ones", () => {
  const lists = Object.keys(WORKSPACES).map((workspace) => read(workspace, "evals"));
  assert.ok(lists.flat().length >= 30);
  for (const cases of lists) {
    assert.ok(cases.some(({ expectedCall }) => expectedCall === null));
    assert.ok(cases.some(({ expectedCall }) => expectedCall?.length > 1));
    assert.ok(cases.some(({ messages }) => messages.at(-1).response?.ok === false));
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

  const replays = read(workspace, "replays");
  for (const { name, messages, expectedCall } of read(workspace, "evals").filter(({ expectedCall }) => expectedCall)) {
    scenario(`${workspace} eval: ${name}`, { path }, async (tab) => {
      const [replay, { setup = [], answers = [] }] = [replayer(tab), replays[name] ?? {}];
      for (const [tool, input] of setup) assert.equal((await replay(tool, input)).ok, true);
      for (const [index, message] of messages.entries()) {
        if (message.type !== "functioncall") continue;
        const result = await replay(message.name, message.arguments);
        assert.ok(matches(messages[index + 1].response, result), `the recorded response is not ${JSON.stringify(result)}`);
      }
      for (const [index, { functionName, arguments: expected = {} }] of expectedCall.entries()) {
        const input = { ...expected, ...answers[index] };
        assert.ok(matches(expected, input), `${JSON.stringify(input)} would not pass`);
        const result = await replay(functionName, input);
        assert.equal(result.ok, true, JSON.stringify(result));
      }
    });
  }
}
