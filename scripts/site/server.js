// A static host for the tests and the benchmark. It applies `_headers`, as Cloudflare Pages and Netlify do.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";
import { gzipSync } from "node:zlib";

/** @type {Record<string, string>} */
export const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".md": "text/markdown; charset=utf-8",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".txt": "text/plain; charset=utf-8",
  ".wasm": "application/wasm",
  ".webmanifest": "application/manifest+json",
};

/**
 * @param {string} rules the text of `_headers`
 * @param {string} path
 * @returns {Record<string, string>}
 */
function headersFor(rules, path) {
  /** @type {Record<string, string>} */
  const headers = {};
  let applies = false;
  for (const line of rules.split("\n")) {
    const header = line.match(/^\s+([\w-]+): (.*)/);
    if (line.startsWith("/")) {
      applies = new RegExp(`^${line.replaceAll(".", "\\.").replace("*", ".*")}$`).test(path);
    } else if (header && applies) {
      headers[header[1].toLowerCase()] = header[2];
    }
  }
  return headers;
}

/**
 * @param {{folder: string, port?: number, base?: string, gzip?: boolean}} options `base` is a sub-path such as "/art/"
 * @returns {Promise<{url: string, close: () => void}>}
 */
export async function serve({ folder, port = 0, base = "/", gzip = false }) {
  /** @type {Record<string, Buffer>} */
  const compressed = {};
  const server = createServer(async (request, response) => {
    try {
      const { pathname } = new URL(request.url ?? "", "http://localhost");
      if (!pathname.startsWith(base)) throw new Error("outside the site");
      const path = normalize(decodeURIComponent(pathname.slice(base.length - 1)));
      const file = join(folder, path.endsWith("/") ? `${path}index.html` : path);
      const [body, rules] = await Promise.all([readFile(file), readFile(join(folder, "_headers"), "utf8")]);
      // Hosts compress the wasm, and a private window's cache has no room for it otherwise.
      const level = gzip ? 9 : extname(file) === ".wasm" ? 1 : 0;
      if (level) response.setHeader("content-encoding", "gzip");
      response.writeHead(200, { "content-type": TYPES[extname(file)] ?? "application/octet-stream", ...headersFor(rules, path) });
      response.end(level ? (compressed[file] ??= gzipSync(body, { level })) : body);
    } catch {
      const page = await readFile(join(folder, "404.html")).catch(() => "Not found");
      response.writeHead(404, { "content-type": TYPES[".html"], "cache-control": "no-store" }).end(page);
    }
  });
  await new Promise((resolve, reject) => server.once("error", reject).listen(port, "127.0.0.1", () => resolve(undefined)));
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { url: `http://localhost:${address.port}${base}`, close: () => server.close().closeAllConnections() };
}


