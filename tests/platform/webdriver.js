// Prints the capabilities with which wasm-bindgen-test starts Chromium.
import { launchOptions } from "../browser/support/browser.js";

const { executablePath, args } = launchOptions();
const sandbox = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
console.log(JSON.stringify({ "goog:chromeOptions": { binary: executablePath, args: [...args, ...sandbox] } }));
