// use-report.js PAGE QUERY: uses a report as a person would, and prints what it showed as JSON.
const { withPage } = require("./browser.js");
const [file, query] = process.argv.slice(2);

withPage(file, async ({ run, settle, mouse, type }) => {
  const text = (selector) => run(`document.querySelector(${JSON.stringify(selector)})?.innerText`);
  const box = (selector) => run(`document.querySelector(${JSON.stringify(selector)})?.getBoundingClientRect().toJSON()`);
  const pixels = () => run("document.querySelector('canvas').toDataURL()");
  const click = async (selector) => {
    const { x, y } = await box(selector);
    for (const type of ["mousePressed", "mouseReleased"]) await mouse({ type, x: x + 4, y: y + 8, button: "left", clickCount: 1 });
    await settle();
  };
  const seen = {};

  if (!(await box("canvas"))) {
    seen.overview = await text("main");
    await click("td a");
  }
  seen.page = await text("main");

  const canvas = await box("canvas");
  const centre = { x: canvas.x + canvas.width / 2, y: canvas.y + 30 };
  seen.hovered = [];
  for (let y = centre.y; y < Math.min(canvas.bottom, centre.y + 120); y += 19) {
    for (const x of [centre.x, canvas.right - 30]) {
      await mouse({ type: "mouseMoved", x, y });
      seen.hovered.push(await run("tooltip.node.hidden ? '' : tooltip.node.innerText"));
    }
  }

  const whole = await pixels();
  seen.range = await text("#range");
  await mouse({ type: "mouseWheel", ...centre, deltaX: 0, deltaY: -600 });
  await settle();
  seen.zoomedRange = await text("#range");
  seen.zoomRedraws = (await pixels()) !== whole;
  await click("#reset");
  seen.resetRange = await text("#range");

  await click("#search");
  await type({ text: query });
  seen.matches = await text("#matches");
  seen.searchRedraws = (await pixels()) !== whole;

  if (await box(".tile[role=button]")) {
    await run("document.querySelector('.tile[role=button]').click()");
    seen.openedTiles = await text("#treemap");
  }
  seen.images = await run("document.images.length");
  console.log(JSON.stringify(seen));
}).catch((error) => {
  console.error(error);
  process.exit(1);
});
