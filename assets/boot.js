// Inlined, so that the theme is right from the first paint.
try {
  if (JSON.parse(localStorage.getItem("pixel-duet:preferences:v1") ?? "{}").dark) {
    document.documentElement.dataset.theme = "dark";
  }
} catch {
  // Storage is blocked; the app says so.
}

// Once the app runs, so that filling the offline cache does not compete with starting.
addEventListener("TrunkApplicationStarted", () => {
  setTimeout(() => navigator.serviceWorker?.register("service-worker.js").catch(() => {}), 500);
});
