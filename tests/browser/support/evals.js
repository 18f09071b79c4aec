// Reads the eval cases, plays them on the real page, and writes them back with the page's answers.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { matches, replayer } from "./replay.js";

export const WORKSPACES = { studio: "", generator: "?mode=generator" };
export const toolsOf = async (terminal) => (await terminal.client.listTools()).tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
export const read = (workspace, name) => JSON.parse(readFileSync(`evals/${workspace}/${name}.json`, "utf8"));

/** What stands for the fields that differ from run to run. */
const VARYING = Object.assign(Object.create(null), { expiresAt: undefined, root: "/games/cave" });

/** Returns the result of each expected call. */
export async function play(tab, workspace, { name, messages, expectedCall }) {
  const [replay, { setup = [], answers = [] }] = [replayer(tab), read(workspace, "replays")[name] ?? {}];
  for (const [tool, input] of setup) assert.equal((await replay(tool, input)).ok, true);
  for (const [index, message] of messages.entries()) {
    if (message.type !== "functioncall") continue;
    const result = await replay(message.name, message.arguments);
    assert.ok(matches(messages[index + 1].response, result), `the recorded response is not ${JSON.stringify(result)}`);
  }
  const results = [];
  for (const [index, { functionName, arguments: expected = {} }] of expectedCall.entries()) {
    const input = { ...expected, ...answers[index] };
    assert.ok(matches(expected, input), `${JSON.stringify(input)} would not pass`);
    const result = await replay(functionName, input);
    assert.equal(result.ok, true, JSON.stringify(result));
    results.push(JSON.parse(JSON.stringify(result, (key, value) => (key in VARYING ? VARYING[key] : value))));
  }
  return results;
}

/** A message or a call to a line. */
export function writeCases(workspace, cases) {
  const list = (items) => (items ? `[\n${items.map((item) => `      ${JSON.stringify(item)}`).join(",\n")}\n    ]` : "null");
  const one = ({ name, messages, expectedCall }) => `  {\n    "name": ${JSON.stringify(name)},\n    "messages": ${list(messages)},\n    "expectedCall": ${list(expectedCall)}\n  }`;
  writeFileSync(`evals/${workspace}/evals.json`, `[\n${cases.map(one).join(",\n")}\n]\n`);
}
