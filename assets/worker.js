/* global wasm_bindgen */
// Loads the file codecs and runs one job for each message. See src/platform/codecs.rs.
importScripts("pixel-duet-codecs.js");
const ready = wasm_bindgen({ module_or_path: "pixel-duet-codecs_bg.wasm" });
const PROGRESS_INTERVAL_MS = 50;

self.onmessage = async ({ data }) => {
  let reported = performance.now();
  /** @param {number} share */
  const progress = (share) => {
    if (performance.now() - reported > PROGRESS_INTERVAL_MS) {
      reported = performance.now();
      self.postMessage(share);
    }
  };
  try {
    await ready;
    const result = await wasm_bindgen.runJob(data.job, data.bytes, progress);
    self.postMessage(result, [result.bytes.buffer]);
  } catch (error) {
    self.postMessage({ message: String(error) });
  }
};
