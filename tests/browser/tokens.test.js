import assert from "node:assert/strict";
import { scenario, sharedFiles } from "./support/app.js";
import { exactReadTokens, registeredTools, spriteReadOverhead, toolListTokens } from "./support/tokens.js";

const atMost = (count, limit) => assert.ok(count > 0 && count <= limit, `${count} is over ${limit}`);

scenario("the Studio's tool list costs under 2,000 tokens", async (tab) => {
  assert.equal((await registeredTools(tab)).length, 8);
  atMost(await toolListTokens(tab), 1999);
});

scenario("a sprite's read costs at most 90 tokens besides its picture", async (tab) => atMost(await spriteReadOverhead(tab), 90));

scenario("exact reads of the public art cost at most 68,700 tokens", async (tab, { test }) => {
  const files = sharedFiles(test, "art", ".png");
  if (!files) return;
  assert.equal(files.length, 30);
  atMost(await exactReadTokens(tab, files), 68_700);
});

scenario("descriptions and schemas keep to what clients accept", async (studio, { open }) => {
  for (const tool of [...(await registeredTools(studio)), ...(await registeredTools(await open("?mode=generator")))]) {
    atMost(tool.description.length, 500);
    assert.equal(tool.inputSchema.type, "object");
    for (const property of Object.values(tool.inputSchema.properties)) {
      assert.equal(typeof property.type, "string");
      assert.equal(property.type === "array", "items" in property);
      if (property.description) atMost(property.description.length, 150);
    }
    assert.doesNotMatch(JSON.stringify(tool.inputSchema), /"(\$ref|\$schema|const|oneOf|anyOf|prefixItems)"/);
  }
});
