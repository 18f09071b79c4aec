/** Defined by pixel-duet-codecs.js, which wasm-bindgen writes. */
declare const wasm_bindgen: {
  (options: { module_or_path: string }): Promise<unknown>;
  runJob(job: string, bytes: Uint8Array, progress: (share: number) => void): Promise<{ json: string; bytes: Uint8Array<ArrayBuffer> }>;
};

/** Defined by scripts/site/finish.js. `files` maps each address to its hash. */
declare const RELEASE: { version: string; files: Record<string, string> };
