// Inlined in the page. A page load is one workspace, so it downloads only that one's code.
const studio = /** @type {HTMLMetaElement} */ (document.querySelector("meta[name=studio]")).dataset;
const isGenerator = new URLSearchParams(location.search).get("mode") === "generator";
const [script, wasm] = isGenerator ? ["./generator.js", "./generator_bg.wasm"] : [studio.script, studio.wasm];
/** @param {string} [file] */
const compile = (file) => WebAssembly.compileStreaming(fetch(String(file)));
// Compiled while the bindings download.
const compiled = compile(wasm);
const showCrash = () => document.getElementById("crashed")?.removeAttribute("hidden");

/** One with nothing stored and no link to follow, which the Studio's first part is enough to begin. */
function isFirstVisit() {
  try {
    return localStorage.length === 0 && !location.hash && !navigator.serviceWorker?.controller;
  } catch {
    return false;
  }
}

/** The download begins now, but the controls have the processor first, for up to a second. @param {string} file */
async function compileWhenStarted(file) {
  const response = fetch(file);
  const started = new Promise((resolve) => {
    addEventListener("started", resolve);
    setTimeout(resolve, 1000);
  });
  await Promise.all([response, started]);
  return WebAssembly.compileStreaming(response);
}

/** For a call that cannot wait. On a page, only text can be had so. @param {string} file */
function compileNow(file) {
  const request = new XMLHttpRequest();
  request.open("GET", file, false);
  request.overrideMimeType("text/plain; charset=x-user-defined");
  request.send();
  return new WebAssembly.Module(Uint8Array.from(request.response, (/** @type {string} */ byte) => byte.charCodeAt(0)));
}

/** The Studio comes in two parts, cut by scripts/site/split.js. Instantiating the rest fills the first's table. @param {string} file */
function expectRest(file) {
  const early = isFirstVisit() ? undefined : compile(file);
  /** @param {WebAssembly.Module} module @param {WebAssembly.Imports} imports */
  async function instantiateParts(module, imports) {
    /** @type {WebAssembly.Instance | undefined} */
    let rest;
    /** @param {() => WebAssembly.Module} compiledRest */
    const join = (compiledRest) => (rest ??= new WebAssembly.Instance(compiledRest(), { first: first.exports }));
    /** @param {unknown} _ @param {string} slot */
    const placeholder = (_, slot) => (/** @type {unknown[]} */ ...given) => {
      try {
        join(() => compileNow(file));
      } catch (error) {
        showCrash();
        throw error;
      }
      // The split adds its own table, after the program's.
      return Object.values(first.exports).findLast((value) => value instanceof WebAssembly.Table)?.get(Number(slot))(...given);
    };
    const placeholders = /** @type {WebAssembly.ModuleImports} */ (new Proxy({}, { get: placeholder }));
    const first = await WebAssembly.instantiate(module, { ...imports, rest: placeholders });
    // If this fails, the first call that needs the rest tries again.
    const loadedWhole = (early ?? compileWhenStarted(file)).then((compiledRest) => void join(() => compiledRest)).catch(() => {});
    Object.assign(globalThis, { loadedWhole });
    if (early) await loadedWhole;
    return first;
  }
  Object.assign(globalThis, { instantiateParts });
}
if (studio.rest && !isGenerator) expectRest(studio.rest);

// Wakes the storage backend meanwhile.
Promise.resolve().then(() => indexedDB.databases()).catch(() => {});

import(String(script))
  .then((bindings) => bindings.default({ module_or_path: compiled }))
  .then(() => Reflect.get(globalThis, "loadedWhole"))
  .then(
    // A little later, so that filling the offline cache does not compete with starting.
    () => setTimeout(() => navigator.serviceWorker?.register("service-worker.js").catch(() => {}), 500),
    showCrash,
  );

// So that the theme is right from the first paint: the person's choice, or else the device's.
let dark = matchMedia("(prefers-color-scheme: dark)").matches;
try {
  dark = JSON.parse(localStorage.getItem("pixel-duet:preferences:v1") ?? "{}").dark ?? dark;
} catch {
  // Storage is blocked; the app says so.
}
document.documentElement.dataset.theme = dark ? "dark" : "light";
