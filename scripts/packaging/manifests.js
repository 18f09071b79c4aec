// What each kind of package says about itself.
import { readFileSync } from "node:fs";

export const VERSION = String(/^version = "(.*)"/m.exec(readFileSync("Cargo.toml", "utf8"))?.[1]);
/** As Node names them. The release workflow builds each. */
const SYSTEMS = ["linux-x64", "linux-arm64", "darwin-arm64", "darwin-x64", "win32-x64"];
export const SYSTEM = `${process.platform}-${process.arch}`;
export const EXECUTABLE = process.platform === "win32" ? "pixel-duet.exe" : "pixel-duet";

const DESCRIPTION = "A pixel-art editor in which people and AI agents work on the same sprites";
const FOLDER = "Your game's folder. The agent can reach no file outside it.";
/** As `owner/name`. GitHub Actions sets it. */
const REPOSITORY = process.env.GITHUB_REPOSITORY;
const repositoryUrl = REPOSITORY && `https://github.com/${REPOSITORY}`;
const registryName = REPOSITORY ? `io.github.${REPOSITORY.split("/")[0]}/pixel-duet` : "local.unpublished/pixel-duet";
const common = { version: VERSION, description: DESCRIPTION, license: "MIT", repository: repositoryUrl && { type: "git", url: repositoryUrl } };

export const launcherPackage = {
  name: "pixel-duet",
  ...common,
  // The MCP registry looks for this, to see that the package is ours.
  mcpName: registryName,
  bin: { "pixel-duet": "launcher.cjs" },
  engines: { node: ">=18" },
  optionalDependencies: Object.fromEntries(SYSTEMS.map((system) => [`pixel-duet-${system}`, VERSION])),
};

export const systemPackage = { name: `pixel-duet-${SYSTEM}`, ...common, os: [process.platform], cpu: [process.arch], preferUnplugged: true };

export const bundleManifest = {
  manifest_version: "0.3",
  name: "pixel-duet",
  display_name: "Pixel Duet",
  ...common,
  author: { name: "Pixel Duet" },
  icon: "icon.png",
  server: {
    type: "binary",
    entry_point: EXECUTABLE,
    mcp_config: { command: `\${__dirname}/${EXECUTABLE}`, args: ["mcp", "--root", "${user_config.folder}"] },
  },
  tools_generated: true,
  compatibility: { platforms: [process.platform] },
  user_config: { folder: { type: "directory", title: "Game folder", description: FOLDER, required: true } },
};

export const registryEntry = {
  $schema: "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
  name: registryName,
  title: "Pixel Duet",
  description: DESCRIPTION,
  version: VERSION,
  repository: repositoryUrl && { url: repositoryUrl, source: "github" },
  packages: [{
    registryType: "npm",
    identifier: "pixel-duet",
    version: VERSION,
    transport: { type: "stdio" },
    packageArguments: [{ type: "positional", value: "mcp" }, { type: "named", name: "--root", description: FOLDER, format: "filepath" }],
  }],
};
