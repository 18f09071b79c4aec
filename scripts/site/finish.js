// Completes a built site: discovery documents, the offline cache's list, and `_headers`.
// Usage: node finish.js FOLDER
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { discoveryDocuments } from "./discovery.js";
import { filesIn } from "./files.js";

const folder = process.argv[2];

/** @param {string} path @param {string} text */
function write(path, text) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), text);
}

/** @param {string | Buffer} content */
const integrity = (content) => `sha256-${createHash("sha256").update(content).digest("base64")}`;

/** Trunk's minifier cannot parse the scripts, much of which is indentation and comments. @param {string} name */
const withoutComments = (name) => readFileSync(join(folder, name), "utf8").replace(/^\s*(\/\/.*)?\n|^ +/gm, "");

/** @param {string} address of a relay, as it prints it, or of its socket */
function socketAddress(address) {
  if (!/^(http|ws)s?:\/\/[\w.:[\]/~-]+$/.test(address)) throw new Error("RELAY_URL is no plain http or https address.");
  return new URL(address.replace(/^http/, "ws").replace(/(\/relay)?\/?$/, "/relay"));
}

const token = process.env.ORIGIN_TRIAL_TOKEN;
if (token && !/^[\w+/=]+$/.test(token)) throw new Error("ORIGIN_TRIAL_TOKEN is not base64.");
const trial = token ? `<meta http-equiv="origin-trial" content="${token}">` : "";
const relay = process.env.RELAY_URL ? socketAddress(process.env.RELAY_URL) : undefined;
const page = withoutComments("index.html").replace("</title>", `</title>${trial}${relay ? `<meta name="relay" content="${relay.href}">` : ""}`);
write("index.html", page);

const names = filesIn(folder);
for (const name of names.filter((name) => name.endsWith(".js"))) write(name, withoutComments(name));

// Hosts may add to a page on its way out, so the page itself is cached without a hash.
// They also redirect 404.html, which is of no use offline.
const hashes = names.filter((name) => name !== "404.html").map((name) => [name, integrity(readFileSync(join(folder, name)))]);
const files = Object.fromEntries(hashes.map(([name, hash]) => (name === "index.html" ? ["./", ""] : [name, hash])));
const release = { version: integrity(JSON.stringify(hashes)), files };
write("service-worker.js", `const RELEASE = ${JSON.stringify(release)};\n${readFileSync("assets/service-worker.js", "utf8")}`);

for (const [path, text] of Object.entries(discoveryDocuments())) write(path, text);

/** @param {string} tag */
const inline = (tag) => [...page.matchAll(new RegExp(`<${tag}[^>]*>(.*?)</${tag}>`, "gs"))].map(([, text]) => `'${integrity(text)}'`).join(" ");
const policy = [
  "default-src 'none'",
  `script-src 'self' 'wasm-unsafe-eval' ${inline("script")}`,
  `style-src ${inline("style")}`,
  "img-src 'self'",
  `connect-src 'self'${relay ? ` ${relay.origin}` : ""}`,
  "worker-src 'self'",
  "manifest-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
];
const links = [
  '<.well-known/api-catalog>; rel="api-catalog"',
  '<.well-known/mcp/server-card.json>; rel="service-desc"; type="application/json"',
  '<.well-known/agent-skills/index.json>; rel="describedby"; type="application/json"',
  '<llms.txt>; rel="service-doc"; type="text/plain"',
];
write("_headers", `/*
  Content-Security-Policy: ${policy.join("; ")}
  X-Content-Type-Options: nosniff
  Referrer-Policy: no-referrer
/
  Link: ${links.join(", ")}
  Cache-Control: no-cache
/service-worker.js
  Cache-Control: no-cache
/pixel-duet-studio-*
  Cache-Control: public, max-age=31536000, immutable
/.well-known/*
  Access-Control-Allow-Origin: *
/.well-known/api-catalog
  Content-Type: application/linkset+json
/.well-known/agent-skills/*.md
  Content-Type: text/markdown; charset=utf-8
`);
