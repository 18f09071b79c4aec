/* global RELEASE */
// Serves one release, whole, from a cache. The build puts RELEASE = {version, files} above this.
// A new release waits until every tab of the old one has closed, so no page is swapped under its work
// and no page meets another release's codecs.
const scope = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const prefix = `pixel-duet ${scope.registration.scope} `;
const cacheName = prefix + RELEASE.version;

async function install() {
  const cache = await caches.open(cacheName);
  // The hashes refuse a mix of two releases, as during a deployment.
  const requests = Object.entries(RELEASE.files).map(([file, integrity]) => new Request(file, { cache: "no-cache", integrity }));
  await cache.addAll(requests);
}

async function removeOldReleases() {
  const old = (await caches.keys()).filter((key) => key.startsWith(prefix) && key !== cacheName);
  await Promise.all(old.map((key) => caches.delete(key)));
  await scope.clients.claim();
}

/** @param {Request} request */
async function respond(request) {
  const address = request.url.replace(/[?#].*/, "").replace(/\/index\.html$/, "/");
  return (await caches.match(address, { cacheName, ignoreVary: true })) ?? fetch(request);
}

scope.addEventListener("install", (event) => event.waitUntil(install()));
scope.addEventListener("activate", (event) => event.waitUntil(removeOldReleases()));
scope.addEventListener("fetch", (event) => event.respondWith(respond(event.request)));
