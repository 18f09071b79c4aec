import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { PNG } from "pngjs";
import { Tab, pixelsOf, scenario } from "./support/app.js";
import { serveSite } from "./support/browser.js";
import { dialogShown } from "./support/editor.js";
import { exportByDialog, openAsDocument, pick, pngOf } from "./support/files.js";
import { registeredTools } from "./support/tokens.js";

const DOT = new Map([["1,1", "#000000"]]);
const WITH_WORKER = { hasServiceWorker: true };
const controlled = (tab) => tab.page.waitForFunction(() => navigator.serviceWorker.controller?.state === "activated");

async function fetched(address, type) {
  const response = await fetch(address);
  assert.deepEqual([response.status, response.headers.get("content-type").split(";")[0]], [200, type], String(address));
  return response.text();
}

/** A tab on a server of the test's own, which it may change or stop. */
async function visit(setting, options) {
  const site = await serveSite(options);
  setting.test.after(site.close);
  return { site, tab: await Tab.open(setting.context, site.url) };
}

async function drawDot(tab) {
  await tab.newDocument(4, 4, "Dot");
  await tab.draw("px 1 1");
}

const exportedPixels = async (tab) => pixelsOf(PNG.sync.read((await exportByDialog(tab, { Scale: 1 })).bytes));

for (const base of ["/", "/art/duet/"]) {
  test(`the discovery documents under ${base} have their forms, links, digests and types`, async (context) => {
    const { url, close } = await serveSite({ base });
    context.after(close);
    const follow = (link, from, type) => fetched(new URL(link, new URL(from, url)), type);
    const llms = await follow("llms.txt", "", "text/plain");
    assert.match(llms, /^# Pixel Duet\n\n> \S.*\n[^#]*(## .+\n\n(- \[.+\]\(.+\).*\n)+\n?)+$/);
    for (const [, link] of llms.matchAll(/\]\((.+?)\)/g)) await follow(link, "llms.txt", { md: "text/markdown", json: "application/json" }[link.split(".").at(-1)] ?? "text/html");

    const catalog = ".well-known/api-catalog";
    const { linkset } = JSON.parse(await follow(catalog, "", "application/linkset+json"));
    assert.equal(linkset.length, 2);
    for (const entry of linkset) {
      await follow(entry.anchor, catalog, "text/html");
      for (const { href, type } of [entry["service-desc"][0], entry["service-doc"][0]]) await follow(href, catalog, type);
    }

    const card = JSON.parse(await follow(".well-known/mcp/server-card.json", "", "application/json"));
    assert.ok(card.serverInfo.name && card.serverInfo.version && card.description && card.capabilities.tools);
    assert.match(card.transport.description, /in the page/);

    const index = ".well-known/agent-skills/index.json";
    const { $schema, skills } = JSON.parse(await follow(index, "", "application/json"));
    assert.deepEqual([$schema, skills.length], ["https://schemas.agentskills.io/discovery/0.2.0/schema.json", 2]);
    for (const { name, type, description, url: link, digest } of skills) {
      const skill = await follow(link, index, "text/markdown");
      assert.deepEqual([type, digest], ["skill-md", `sha256:${createHash("sha256").update(skill).digest("hex")}`]);
      assert.ok(skill.startsWith(`---\nname: ${name}\ndescription: ${description}\n---\n`));
    }

    const links = [...(await fetch(url)).headers.get("link").matchAll(/<(.+?)>; rel="(.+?)"(?:; type="(.+?)")?/g)];
    assert.deepEqual(links.map((link) => link[2]), ["api-catalog", "service-desc", "describedby", "service-doc"]);
    for (const [, link, , type = "application/linkset+json"] of links) await follow(link, "", type);
  });
}

scenario("the discovery documents list exactly the tools that each page registers", WITH_WORKER, async (_, { open, url }) => {
  const cardAddress = `${url}.well-known/mcp/server-card.json`;
  const { workspaces } = JSON.parse(await fetched(cardAddress, "application/json"));
  const llms = await fetched(`${url}llms.txt`, "text/plain");
  const byName = (tools) => Object.fromEntries(tools.map(({ name, description, inputSchema }) => [name, { description, inputSchema }]));
  assert.deepEqual(workspaces.map(({ title }) => title), ["Studio", "Generator"]);
  for (const { title, url: link, tools } of workspaces) {
    const registered = byName(await registeredTools(await open(new URL(link, cardAddress).search)));
    assert.deepEqual(byName(tools), registered);
    const skill = await fetched(`${url}.well-known/agent-skills/pixel-duet-${title.toLowerCase()}/SKILL.md`, "text/markdown");
    const inSkill = [...skill.split("## Tools")[1].matchAll(/^- `(\w+)`/gm)].map(([, name]) => name);
    const inLlms = llms.split(`## ${title}`)[1].match(/Tools: (.*)\./)[1].split(", ");
    for (const names of [inSkill, inLlms]) assert.deepEqual(names.sort(), Object.keys(registered).sort());
  }
});

for (const base of ["/", "/art/duet/"]) {
  scenario(`after one visit under ${base}, both pages, export and import work with the server gone`, WITH_WORKER, async (_, setting) => {
    const { site, tab } = await visit(setting, { base });
    await drawDot(tab);
    await controlled(tab);
    site.close();
    // Otherwise the HTTP cache could stand in for a file that the service worker lacks.
    await (await setting.context.newCDPSession(tab.page)).send("Network.clearBrowserCache");
    await tab.reload();
    assert.deepEqual(await exportedPixels(tab), DOT);
    await pick(tab, pngOf(["rg"]));
    assert.deepEqual(await tab.grid((await openAsDocument(tab)).canvas), ["rg"]);
    const generator = await Tab.open(setting.context, `${site.url}index.html?mode=generator`);
    await generator.ok("inspect_pixels");
    assert.deepEqual([...tab.problems, ...generator.problems], []);
  });
}

scenario("the site is installable", WITH_WORKER, async (tab, { context, url }) => {
  const session = await context.newCDPSession(tab.page);
  const { errors, data } = await session.send("Page.getAppManifest");
  const { installabilityErrors } = await session.send("Page.getInstallabilityErrors");
  // A test's profile is private, which is no fault of the site's.
  assert.deepEqual([...errors, ...installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")], []);
  const { name, display, start_url: start, icons } = JSON.parse(data);
  assert.deepEqual([name, display, new URL(start, url).href], ["Pixel Duet", "standalone", url]);
  for (const { src, type } of icons) await fetched(url + src, type);
  const { src, sizes } = icons.find(({ type }) => type === "image/png");
  const { width, height } = PNG.sync.read(Buffer.from(await (await fetch(url + src)).arrayBuffer()));
  assert.deepEqual([sizes, width, height], ["512x512", 512, 512]);
});

/** Turns a copy of the site into a later release, whose page and codecs differ. */
function release(folder) {
  for (const name of [".well-known", "_headers", "llms.txt", "service-worker.js"]) rmSync(join(folder, name), { recursive: true });
  const page = join(folder, "index.html");
  writeFileSync(page, readFileSync(page, "utf8").replace("<title>", '<meta name="later-release"><title>'));
  appendFileSync(join(folder, "worker.js"), "\n// A later release.\n");
  execFileSync(process.execPath, ["scripts/site/finish.js", folder]);
}

scenario("a new release waits for the open tab, then takes over with the work intact", WITH_WORKER, async (_, setting) => {
  const folder = mkdtempSync(join(tmpdir(), "pixel-duet-site-"));
  setting.test.after(() => rmSync(folder, { recursive: true }));
  cpSync(process.env.SITE ?? "dist", folder, { recursive: true });
  const { site, tab } = await visit(setting, { folder });
  const isLater = async ({ page }) => (await page.locator('meta[name="later-release"]').count()) === 1;
  await drawDot(tab);
  await controlled(tab);
  release(folder);
  const [worker] = await Promise.all([
    setting.context.waitForEvent("serviceworker"),
    tab.page.evaluate(async () => {
      const registration = await (await navigator.serviceWorker.ready).update();
      while (!registration.waiting) await new Promise((resolve) => setTimeout(resolve, 20));
    }),
  ]);
  assert.equal(await isLater(tab), false);
  assert.deepEqual(await exportedPixels(tab), DOT);
  await tab.page.close();
  await worker.evaluate(async () => {
    while (self.serviceWorker.state !== "activated") await new Promise((resolve) => setTimeout(resolve, 20));
  });
  const next = await Tab.open(setting.context, site.url);
  assert.equal(await isLater(next), true);
  assert.deepEqual(await exportedPixels(next), DOT);
  assert.equal(await next.page.evaluate(async () => (await caches.keys()).length), 1);
  assert.deepEqual([...tab.problems, ...next.problems], []);
});

scenario("on loopback the service worker steps aside for another project at the same address", WITH_WORKER, async (_, setting) => {
  const { site, tab } = await visit(setting);
  await drawDot(tab);
  await controlled(tab);
  const port = Number(new URL(site.url).port);
  site.close();
  const other = createServer((_, response) => response.writeHead(200, { "content-type": "text/html" }).end("<h1>Another project</h1>"));
  await once(other.listen(port, "127.0.0.1"), "listening");
  setting.test.after(() => other.close().closeAllConnections());
  await tab.page.reload();
  assert.equal(await tab.page.locator("h1").textContent(), "Another project");
  assert.deepEqual(await tab.page.evaluate(async () => [(await navigator.serviceWorker.getRegistrations()).length, await caches.keys()]), [0, []]);
  other.close().closeAllConnections();
  assert.deepEqual(await exportedPixels((await visit(setting, { port })).tab), DOT);
});

test("the site has the 404.html without which a host answers a missing file with the page", async (context) => {
  const { url, close } = await serveSite();
  context.after(close);
  const missing = await fetch(`${url}studio-0123456789abcdef_bg.wasm`);
  assert.deepEqual([missing.status, await missing.text()], [404, await fetched(`${url}404.html`, "text/html")]);
});

const [requests, violations] = [[], []];
async function watch(context) {
  context.on("request", (request) => requests.push(request.url()));
  await context.exposeFunction("reportViolation", (directive) => violations.push(directive));
  await context.addInitScript(() => addEventListener("securitypolicyviolation", (event) => window.reportViolation(event.effectiveDirective)));
}

scenario("a tour of the site violates no part of its strict policy, and asks no other origin", { ...WITH_WORKER, prepare: watch }, async (tab, { open, url }) => {
  const policy = (await fetch(url)).headers.get("content-security-policy");
  assert.match(policy, /default-src 'none'/);
  assert.doesNotMatch(policy, /'unsafe-|\*|https?:/);
  await tab.button("Open a sample").click();
  await tab.button("Canvas 1024×1024").waitFor({ state: "detached" });
  for (const name of ["Library", /^Agent:/, /^Canvas \d/, /^(Help|Keys)/]) {
    await tab.button(name).click();
    await dialogShown(tab);
    await tab.button("Close").click();
  }
  await tab.button("Theme").click();
  const { name, bytes } = await exportByDialog(tab, { Format: "Animated GIF", Scale: 1 });
  await pick(tab, bytes, name);
  await openAsDocument(tab);
  await tab.drag([[1, 1], [4, 4]]);
  await controlled(tab);
  await tab.reload();
  await (await open("?mode=generator")).ok("inspect_pixels");
  assert.deepEqual(violations, []);
  assert.ok(requests.includes(`${url}pixel-duet-codecs_bg.wasm`));
  assert.deepEqual(requests.filter((address) => new URL(address).origin !== new URL(url).origin), []);

  // The policy is in force on the page that the service worker serves, too.
  const refusal = tab.page.waitForEvent("console", (message) => message.text().includes("Content Security Policy"));
  await tab.page.evaluate(() => document.head.append(Object.assign(document.createElement("style"), { textContent: "p {}" })));
  await refusal;
  tab.problems.pop();
});

scenario("a browser that cannot compile the wasm is told which versions are needed", WITH_WORKER, async (tab) => {
  await tab.page.addInitScript(() => (WebAssembly.compileStreaming = async () => WebAssembly.compile(new Uint8Array(8))));
  await tab.page.reload();
  await tab.page.getByRole("alert").filter({ hasText: "Safari 16.4" }).waitFor();
  tab.problems.length = 0;
});

scenario("the help has the line to paste for each client", WITH_WORKER, async (tab, { context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await tab.button("Connect an agent").click();
  await tab.page.getByLabel("Client").selectOption("Cursor");
  await tab.page.getByRole("group", { name: "Line to paste" }).getByRole("button", { name: "Copy" }).click();
  await tab.page.getByRole("dialog").getByText("Line to paste copied.").waitFor();
  assert.equal(JSON.parse(await tab.page.evaluate(() => navigator.clipboard.readText())).mcpServers["pixel-duet"].command, "pixel-duet");
});

scenario("the page starts although the browser's cache fails its request for the wasm", WITH_WORKER, async (tab) => {
  await tab.page.addInitScript(() => {
    const { fetch } = window;
    window.fetch = (address, options) => (options?.cache === "default" ? Promise.reject(new TypeError("Failed to fetch")) : fetch(address, options));
  });
  await tab.reload();
  assert.equal((await tab.draw("px 0 0")).painted, 1);
});
