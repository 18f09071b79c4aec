/* global RELEASE */
// Serves one release, whole, from a cache. The build puts RELEASE = {version, files} above this.
// A new release waits until every tab of the old one has closed, so no page is swapped under its work
// and no page meets another release's codecs.
const scope = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const prefix = `pixel-duet ${scope.registration.scope} `;
const cacheName = prefix + RELEASE.version;
const PATIENCE_MS = 3000;

async function install() {
  const cache = await caches.open(cacheName);
  // The hashes refuse a mix of two releases, as during a deployment.
  const requests = Object.entries(RELEASE.files).map(([file, integrity]) => new Request(file, { cache: "no-cache", integrity }));
  await cache.addAll(requests);
}

/** @param {string} [kept] */
async function removeReleases(kept) {
  const others = (await caches.keys()).filter((key) => key.startsWith(prefix) && key !== kept);
  await Promise.all(others.map((key) => caches.delete(key)));
}

/** On loopback one address serves one project after another. With no server there, it is still ours. */
async function isServingAnotherSite() {
  if (!/^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/.test(scope.location.hostname)) return false;
  try {
    const response = await fetch(scope.registration.scope, { cache: "no-store", redirect: "manual", signal: AbortSignal.timeout(PATIENCE_MS) });
    return !/<meta [^>]*name="?studio\b/.test(await response.text());
  } catch {
    return false;
  }
}

/** @param {Request} request */
async function respond(request) {
  if (request.mode === "navigate" && (await isServingAnotherSite())) {
    await Promise.all([removeReleases(), scope.registration.unregister()]);
  }
  const address = request.url.replace(/[?#].*/, "").replace(/\/index\.html$/, "/");
  return (await caches.match(address, { cacheName, ignoreVary: true })) ?? fetch(request);
}

scope.addEventListener("install", (event) => event.waitUntil(install()));
scope.addEventListener("activate", (event) => event.waitUntil(removeReleases(cacheName).then(() => scope.clients.claim())));
scope.addEventListener("fetch", (event) => event.respondWith(respond(event.request)));
