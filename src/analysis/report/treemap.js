// The treemap: a tile for each library, sized by time or by bytes. A library opens into its files.

const MOST_TILES = 150;
const MEASURES = [
  { label: "Time", key: "time_us", format: formatTime },
  { label: "Size read", key: "bytes_read", format: formatSize },
  { label: "Size kept", key: "bytes_kept", format: formatSize },
];

// `members` maps a library's path to its files.
function treemapCard(libraries, members) {
  let measure = MEASURES[0];
  let opened = null;
  const area = element("div", { id: "treemap", onpointerleave: () => tooltip.hide() });
  const back = button("", () => open(null), { id: "back" });
  const choices = MEASURES.map((choice) => button(choice.label, () => ((measure = choice), draw())));

  function open(library) {
    opened = library;
    tooltip.hide();
    draw();
  }

  function tile({ item, x, y, width, height }, total) {
    const name = item.name ?? item.path;
    const figure = `${measure.format(item[measure.key])} · ${formatPercent(item[measure.key] / total)}`;
    const hasRoom = width > 44 && height > 20;
    const node = element("div", { className: "tile" }, hasRoom && [element("b", {}, name), height > 38 && element("span", {}, figure)]);
    const background = item.isRest ? "var(--track)" : `hsl(${hueOf(name)} var(--saturation) var(--lightness))`;
    Object.assign(node.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px`, background });
    const facts = item.isRest ? [figure] : [item.path !== name && item.path, ...describeCost(item)];
    node.onpointermove = (event) => tooltip.show(event, name, facts);
    if (!opened && members.has(item.path)) {
      const onkeydown = (event) => event.key === "Enter" && open(item);
      Object.assign(node, { role: "button", tabIndex: 0, onclick: () => open(item), onkeydown });
    }
    return node;
  }

  function draw() {
    const weight = (item) => item[measure.key];
    const items = (opened ? members.get(opened.path) : libraries).filter(weight).sort((a, b) => weight(b) - weight(a));
    const total = opened ? weight(opened) : sumOf(items, weight);
    const shown = items.slice(0, MOST_TILES);
    const rest = total - sumOf(shown, weight);
    if (rest > 0) shown.push({ name: "the rest", isRest: true, [measure.key]: rest });
    area.replaceChildren(...squarify(shown, weight, area.clientWidth, area.clientHeight).map((place) => tile(place, total)));
    Object.assign(back, { hidden: !opened, textContent: `← Out of ${opened?.name}` });
    choices.forEach((choice, index) => (choice.ariaPressed = MEASURES[index] === measure));
  }

  new ResizeObserver(draw).observe(area);
  return card("Inputs", [back, ...choices], area);
}

const describeCost = (item) => [
  `${formatTime(item.time_us)} over all phases`,
  `${formatSize(item.bytes_read)} read, ${formatSize(item.bytes_kept)} kept, ${formatSize(item.debug_bytes)} of debug information`,
];

// Fills a rectangle with strips along its shorter side. A strip grows while that makes its tiles more square.
function squarify(items, weight, width, height) {
  const areaPerWeight = (width * height) / sumOf(items, weight);
  const areas = items.map((item) => weight(item) * areaPerWeight);
  const places = [];
  for (let first = 0, x = 0, y = 0; first < items.length; ) {
    const isColumn = width - x >= height - y;
    const side = isColumn ? height - y : width - x;
    const thicknessUpTo = (end) => sumOf(areas.slice(first, end), (area) => area) / side;
    const worstRatioUpTo = (end) => {
      const square = thicknessUpTo(end) ** 2;
      return Math.max(...areas.slice(first, end).map((area) => Math.max(area / square, square / area)));
    };
    let end = first + 1;
    while (end < items.length && worstRatioUpTo(end + 1) <= worstRatioUpTo(end)) end++;
    const thickness = thicknessUpTo(end);
    for (let along = 0; first < end; along += areas[first++] / thickness) {
      const length = areas[first] / thickness;
      const box = isColumn ? { x, y: y + along, width: thickness, height: length } : { x: x + along, y, width: length, height: thickness };
      places.push({ item: items[first], ...box });
    }
    if (isColumn) x += thickness;
    else y += thickness;
  }
  return places;
}

