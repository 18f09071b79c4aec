// The documents by which an agent finds the tools, all made from the tool definitions.
// Their links are relative, so they hold under any origin and sub-path.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

/** @typedef {{name: string, description: string, inputSchema: {properties: object}}} Tool */

const SUMMARY = "A pixel-art editor in which a person and an AI agent work on one document, in one browser tab.";
const IN_PAGE =
  "There is no MCP endpoint. The tools are in the page: open it in a browser with WebMCP, " +
  "directly or through chrome-devtools-mcp, and call them on document.modelContext.";
const WORKSPACES = /** @type {const} */ ([
  { key: "studio", title: "Studio", query: "", purpose: "Draw, animate and edit pixel art beside a person in the Pixel Duet Studio, in few tokens." },
  { key: "generator", title: "Generator", query: "?mode=generator", purpose: "Set every pixel of a small y-up canvas in the Pixel Duet Generator, taking turns under a lease." },
]);

/** @param {unknown} value */
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** A test holds this list equal to the page's. @param {string} workspace @returns {Tool[]} */
const toolsOf = (workspace) => JSON.parse(readFileSync(`evals/${workspace}/tools.json`, "utf8")).tools;

/** @returns {Record<string, string>} each document's text, by its path */
export function discoveryDocuments() {
  const version = readFileSync("Cargo.toml", "utf8").match(/^version = "(.*)"/m)?.[1];
  const workspaces = WORKSPACES.map((workspace) => {
    const [name, tools] = [`pixel-duet-${workspace.key}`, toolsOf(workspace.key)];
    const reference = tools.map((tool) => `- \`${tool.name}\` (${Object.keys(tool.inputSchema.properties).join(", ")}): ${tool.description}`);
    const guide = [workspace.key, ...(workspace.key === "studio" ? ["terminal"] : [])].map((part) => readFileSync(`assets/skills/${part}.md`, "utf8")).join("\n");
    const skill = `---\nname: ${name}\ndescription: ${workspace.purpose}\n---\n\n${guide}\n## Tools\n\n${reference.join("\n")}\n`;
    return { ...workspace, name, tools, skill };
  });
  const section = (/** @type {(typeof workspaces)[number]} */ { title, query, name, tools, purpose }) => `## ${title}

- [${title}](./${query}): ${purpose} Tools: ${tools.map((tool) => tool.name).join(", ")}.
- [${title} skill](./.well-known/agent-skills/${name}/SKILL.md): how to use them well.
`;
  return {
    "llms.txt": `# Pixel Duet\n\n> ${SUMMARY}\n\n${IN_PAGE}\n\n${workspaces.map(section).join("\n")}
## Schemas

- [Server card](./.well-known/mcp/server-card.json): every tool's description and input schema.
`,
    ".well-known/api-catalog": json({
      linkset: workspaces.map(({ query, name }) => ({
        anchor: `../${query}`,
        "service-desc": [{ href: "mcp/server-card.json", type: "application/json" }],
        "service-doc": [{ href: `agent-skills/${name}/SKILL.md`, type: "text/markdown" }],
      })),
    }),
    ".well-known/mcp/server-card.json": json({
      serverInfo: { name: "pixel-duet", title: "Pixel Duet", version },
      description: SUMMARY,
      capabilities: { tools: { listChanged: false } },
      transport: { type: "webmcp", description: IN_PAGE },
      workspaces: workspaces.map(({ title, query, tools }) => ({ title, url: `../../${query}`, tools })),
    }),
    ".well-known/agent-skills/index.json": json({
      $schema: "https://schemas.agentskills.io/discovery/0.2.0/schema.json",
      skills: workspaces.map(({ name, purpose, skill }) => ({
        name,
        type: "skill-md",
        description: purpose,
        url: `${name}/SKILL.md`,
        digest: `sha256:${createHash("sha256").update(skill).digest("hex")}`,
      })),
    }),
    ...Object.fromEntries(workspaces.map(({ name, skill }) => [`.well-known/agent-skills/${name}/SKILL.md`, skill])),
  };
}
