// Drives headless Chromium through its DevTools pipe: just enough to load a page, use the mouse and run scripts.
const { spawn } = require("child_process");
const fs = require("fs"), os = require("os"), path = require("path"), url = require("url");

// Calls `visit` with the loaded page. Fails if the page logs an error or asks the network for anything.
async function withPage(file, visit, { width = 1280, height = 1100, scheme = "light" } = {}) {
  const profile = fs.mkdtempSync(path.join(os.tmpdir(), "rld-browser-"));
  const flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--remote-debugging-pipe"];
  const stdio = ["ignore", "ignore", "ignore", "pipe", "pipe"];
  const browser = spawn("chromium", [...flags, "--host-resolver-rules=MAP * ~NOTFOUND", `--user-data-dir=${profile}`, "about:blank"], { stdio });
  const closed = new Promise((resolve) => browser.on("close", resolve));
  const waiting = new Map(), problems = [];
  let received = "", serial = 0, sessionId;

  browser.stdio[4].setEncoding("utf8").on("data", (text) => {
    const messages = (received + text).split("\0");
    received = messages.pop();
    for (const { id, method, params, result, error } of messages.map((message) => JSON.parse(message))) {
      if (error) problems.push(error);
      if (/exceptionThrown|consoleAPICalled|entryAdded|javascriptDialogOpening/.test(method)) problems.push(params);
      if (method === "Network.requestWillBeSent" && !/^(file|data):/.test(params.request.url)) problems.push(params);
      waiting.get(id ?? method)?.(result);
    }
  });
  const died = closed.then(() => Promise.reject(new Error("Chromium ended early")));
  died.catch(() => {});
  const reply = (key) => Promise.race([new Promise((resolve) => waiting.set(key, resolve)), died]);
  const send = (method, params) => {
    browser.stdio[3].write(JSON.stringify({ id: ++serial, sessionId, method, params }) + "\0");
    return reply(serial);
  };
  const run = async (expression) => {
    const { result, exceptionDetails } = await send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true });
    if (exceptionDetails) throw new Error(`${expression}: ${exceptionDetails.exception.description}`);
    return result.value;
  };
  const settle = () => run("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
  const act = (method) => (params) => send(method, params).then(settle);

  try {
    const { targetId } = await send("Target.createTarget", { url: "about:blank" });
    ({ sessionId } = await send("Target.attachToTarget", { targetId, flatten: true }));
    for (const domain of ["Page", "Runtime", "Log", "Network"]) await send(`${domain}.enable`);
    await send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
    await send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: scheme }] });
    await Promise.all([reply("Page.loadEventFired"), send("Page.navigate", { url: url.pathToFileURL(file).href })]);
    await settle();
    await visit({ send, run, settle, mouse: act("Input.dispatchMouseEvent"), type: act("Input.insertText") });
  } finally {
    sessionId = undefined;
    send("Browser.close").catch(() => {});
    await closed;
    fs.rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
  }
  if (problems.length) throw new Error(JSON.stringify(problems));
}

module.exports = { withPage };
