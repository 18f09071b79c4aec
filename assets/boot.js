// Inlined in the page. A page load is one workspace, so it downloads only that one's code.
const studio = /** @type {HTMLMetaElement} */ (document.querySelector("meta[name=studio]")).dataset;
const isGenerator = new URLSearchParams(location.search).get("mode") === "generator";
const [script, wasm] = isGenerator ? ["./pixel-duet-generator.js", "./pixel-duet-generator_bg.wasm"] : [studio.script, studio.wasm];
/** @param {RequestCache} cache */
const compile = async (cache) => WebAssembly.compileStreaming(fetch(String(wasm), { cache }));
// Compiled while the bindings download. Uncompressed, the file is too large for the cache of Chrome's private windows,
// which then fails a request that meets another for it, such as the service worker's.
const compiled = compile("default").catch(() => compile("no-store"));
/** @param {unknown} error */
function showFailure(error) {
  const isTooOld = typeof WebAssembly === "undefined" || error instanceof WebAssembly.CompileError;
  document.getElementById(isTooOld ? "outdated" : "crashed")?.removeAttribute("hidden");
}

// Wakes the storage backend meanwhile.
Promise.resolve().then(() => indexedDB.databases()).catch(() => {});

import(String(script))
  .then(async (bindings) => {
    await bindings.default({ module_or_path: compiled });
    await bindings.start();
    delete document.documentElement.dataset.loading;
    // Only now, so that filling the offline cache does not compete with starting. A folder's page must be of its
    // program's release, so that one is never cached.
    if (!document.querySelector("meta[name=folder]")) setTimeout(() => navigator.serviceWorker?.register("service-worker.js").catch(() => {}), 500);
  })
  .catch(showFailure);

// So that the theme is right from the first paint: the person's choice, or else the device's.
let dark = matchMedia("(prefers-color-scheme: dark)").matches;
try {
  dark = JSON.parse(localStorage.getItem("pixel-duet:preferences:v1") ?? "{}").dark ?? dark;
} catch {
  // Storage is blocked; the app says so.
}
document.documentElement.dataset.theme = dark ? "dark" : "light";
