// A first visit up to its first stroke.
export const hasControls = () => Boolean(document.querySelector(".stage > canvas")?.style.width && document.querySelector("footer button"));

export const isDrawn = () => Boolean(document.querySelector(".stage > canvas")?.style.width);

/** A short line near the middle of the screen, by finger on a phone and otherwise by mouse. It asks the page nothing. */
export async function firstStroke(page, hasTouch) {
  const { width, height } = page.viewportSize();
  const points = [0, 1, 2, 3].map((step) => ({ x: width / 2 - 30 + step * 20, y: height / 2 - 20 + step * 14 }));
  if (hasTouch) {
    const session = await page.context().newCDPSession(page);
    for (const [step, at] of points.entries()) await session.send("Input.dispatchTouchEvent", { type: step ? "touchMove" : "touchStart", touchPoints: [at] });
    return session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  }
  await Promise.all([page.mouse.move(points[0].x, points[0].y), page.mouse.down()]);
  for (const at of points.slice(1)) await page.mouse.move(at.x, at.y, { steps: 3 });
  await page.mouse.up();
}

/** Returns when a person would see the canvas. A question to the page would wait for the page's thread. */
export async function goToCanvas(page, url) {
  const watch = async (isDrawn) => {
    while (!isDrawn()) await new Promise(requestAnimationFrame);
    console.log("drawn");
  };
  await page.addInitScript(`(${watch})(${isDrawn})`);
  await Promise.all([page.waitForEvent("console", (message) => message.text() === "drawn"), page.goto(url, { waitUntil: "commit" })]);
}
