// The timeline: a row for each depth of each thread, drawn on a canvas.
//
// A row's slices are disjoint and in order, so the visible ones are found by binary search, and those that share a
// pixel are drawn once. Drawing costs the same for a hundred slices as for a hundred thousand.

const ROW = 19;
const AXIS = 22;
const MEMORY = 34;
const LANE_GAP = 8;
const GUTTER = 96;
const TALLEST = 520;

class Timeline {
  constructor(drawing) {
    this.drawing = drawing;
    this.hues = new Map();
    this.matching = null;
    this.found = [];
    this.layOut();
    this.view = { start: this.start, end: this.end };

    this.canvas = element("canvas", { tabIndex: 0, role: "img", ariaLabel: "Timeline of slices by thread" });
    this.canvas.style.height = `${Math.min(this.height, TALLEST)}px`;
    const extent = element("div", {}, this.canvas);
    extent.style.height = `${this.height}px`;
    this.scroller = element("div", { id: "timeline", onscroll: () => this.redraw() }, extent);
    this.scroller.style.maxHeight = `${TALLEST}px`;
    this.range = faint("", { id: "range" });
    this.count = faint("", { id: "matches", ariaLive: "polite" });
    this.listen();
  }

  card() {
    const search = element("input", { id: "search", type: "search", placeholder: "Search names and files", ariaLabel: "Search" });
    search.oninput = () => this.search(search.value);
    search.onkeydown = (event) => event.key === "Enter" && this.showNextMatch();
    const controls = [
      this.count,
      search,
      button("+", () => this.zoom(0.5), { ariaLabel: "Zoom in" }),
      button("−", () => this.zoom(2), { ariaLabel: "Zoom out" }),
      button("Reset", () => this.show(this.start, this.end), { id: "reset" }),
    ];
    const omitted = this.drawing.omitted ? faint(`The ${this.drawing.omitted} shortest slices are left out.`) : null;
    return card("Timeline", controls, this.scroller, this.range, omitted);
  }

  layOut() {
    this.rows = [];
    this.lanes = [];
    [this.start, this.end] = [Infinity, 1];
    let top = AXIS + (this.drawing.memory.length ? MEMORY + LANE_GAP : 0);
    for (const lane of this.drawing.lanes.filter((lane) => lane.slices.length)) {
      const rows = [];
      for (let at = 0; at < lane.slices.length; at += 6) {
        const [start, duration, depth, name, detail, args] = lane.slices.slice(at, at + 6);
        rows[depth] ??= { top: top + depth * ROW, slices: [] };
        rows[depth].slices.push({ start, end: start + duration, name, detail, args });
        this.start = Math.min(this.start, start);
        this.end = Math.max(this.end, start + duration);
      }
      rows.forEach((row) => this.rows.push(row));
      this.lanes.push({ name: lane.name, top });
      top += rows.length * ROW + LANE_GAP;
    }
    this.start = Math.min(this.start, this.end - 1);
    this.height = top;
  }

  listen() {
    const canvas = this.canvas;
    new ResizeObserver(() => this.draw()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.redraw();
    const onWheel = (event) => {
      event.preventDefault();
      const pixels = event.deltaMode ? 20 : 1;
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX * pixels);
      else this.zoom(Math.exp(event.deltaY * pixels * 0.002), this.timeAt(event.offsetX));
    };
    canvas.addEventListener("wheel", onWheel, { passive: false });
    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.onpointerleave = () => tooltip.hide();
    canvas.onpointermove = (event) => {
      if (!event.buttons) return this.hover(event);
      this.scroller.scrollTop -= event.movementY;
      this.pan(-event.movementX);
    };
    canvas.ondblclick = (event) => this.focusOn(this.sliceAt(event));
    const keys = { "+": () => this.zoom(0.5), "-": () => this.zoom(2), ArrowLeft: () => this.pan(-80), ArrowRight: () => this.pan(80) };
    canvas.onkeydown = (event) => keys[event.key]?.();
  }

  // Microseconds in a pixel.
  get scale() {
    return (this.view.end - this.view.start) / Math.max(1, this.canvas.clientWidth - GUTTER);
  }

  timeAt(x) {
    return this.view.start + Math.max(0, x - GUTTER) * this.scale;
  }

  show(start, end) {
    const length = Math.min(Math.max(end - start, 4), this.end - this.start);
    start = Math.min(Math.max(start, this.start), this.end - length);
    this.view = { start, end: start + length };
    tooltip.hide();
    this.redraw();
  }

  zoom(factor, centre = (this.view.start + this.view.end) / 2) {
    this.show(centre - (centre - this.view.start) * factor, centre + (this.view.end - centre) * factor);
  }

  pan(pixels) {
    this.show(this.view.start + pixels * this.scale, this.view.end + pixels * this.scale);
  }

  focusOn(slice) {
    if (!slice) return;
    const margin = (slice.end - slice.start) * 0.1;
    this.show(slice.start - margin, slice.end + margin);
  }

  search(query) {
    const needle = query.trim().toLowerCase();
    this.matching = needle ? this.drawing.strings.map((text) => text.toLowerCase().includes(needle)) : null;
    this.found = [];
    for (const row of this.rows) {
      row.matches = needle ? row.slices.filter((slice) => this.matching[slice.name] || this.matching[slice.detail]) : [];
      for (const slice of row.matches) this.found.push({ row, slice });
    }
    this.found.sort((a, b) => b.slice.end - b.slice.start - (a.slice.end - a.slice.start));
    this.nextMatch = 0;
    const hint = this.found.length ? " · Enter goes to each, longest first" : "";
    this.count.textContent = needle ? `${this.found.length} ${this.found.length === 1 ? "match" : "matches"}${hint}` : "";
    this.redraw();
  }

  showNextMatch() {
    if (!this.found.length) return;
    const { row, slice } = this.found[this.nextMatch++ % this.found.length];
    this.scroller.scrollTop = row.top - TALLEST / 2;
    this.focusOn(slice);
  }

  sliceAt(event) {
    const y = event.offsetY + this.scroller.scrollTop;
    const row = this.rows.find((row) => row.top <= y && y < row.top + ROW);
    if (!row || event.offsetX < GUTTER || event.offsetY < AXIS) return null;
    const time = this.timeAt(event.offsetX);
    const slice = row.slices[firstEndingAfter(row.slices, time, 0)];
    return slice && slice.start <= time + this.scale ? slice : null;
  }

  hover(event) {
    const slice = this.sliceAt(event);
    const { strings, memory } = this.drawing;
    if (slice) {
      const timing = `${formatTime(slice.end - slice.start, 2)}, from ${formatTime(slice.start, 2)}`;
      return tooltip.show(event, strings[slice.name], [strings[slice.detail], timing, ...describeArguments(strings[slice.args])]);
    }
    const sample = memory.findLast(([time]) => time <= this.timeAt(event.offsetX));
    const isOnMemory = event.offsetY >= AXIS && event.offsetY + this.scroller.scrollTop < AXIS + MEMORY;
    if (sample && isOnMemory) tooltip.show(event, "Resident memory", [formatSize(sample[1])]);
    else tooltip.hide();
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.draw();
    });
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const style = getComputedStyle(this.canvas);
    const pen = Object.assign(this.canvas.getContext("2d"), { font: "12px system-ui, sans-serif", textBaseline: "middle" });
    pen.scale(devicePixelRatio, devicePixelRatio);
    const names = ["text", "faint", "line", "card", "accent", "saturation", "lightness"];
    const theme = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)]));
    const scale = this.scale;
    const paint = { pen, theme, width, xOf: (time) => Math.min(width, Math.max(GUTTER, GUTTER + (time - this.view.start) / scale)) };

    const scrolled = this.scroller.scrollTop;
    pen.translate(0, -scrolled);
    this.drawMemory(paint);
    for (const lane of this.lanes) {
      pen.fillStyle = theme.line;
      pen.fillRect(0, lane.top - LANE_GAP / 2, width, 1);
      pen.fillStyle = theme.faint;
      drawLabel(pen, lane.name, 0, lane.top + ROW / 2, GUTTER - 6);
    }
    for (const row of this.rows.filter((row) => row.top + ROW > scrolled && row.top < scrolled + height)) {
      pen.globalAlpha = this.matching ? 0.22 : 1;
      this.drawSlices(paint, row.slices, row.top);
      pen.globalAlpha = 1;
      if (this.matching) this.drawSlices(paint, row.matches, row.top);
    }
    pen.translate(0, scrolled);
    this.drawAxis(paint);
    const span = `${formatTime(this.view.start, 2)} to ${formatTime(this.view.end, 2)}`;
    this.range.textContent = `${span} · Scroll to zoom, drag to move, double-click a slice to fill the view.`;
  }

  drawSlices({ pen, theme, xOf }, slices, top) {
    const { strings } = this.drawing;
    const scale = this.scale;
    for (let index = firstEndingAfter(slices, this.view.start, 0); slices[index]?.start < this.view.end; ) {
      const slice = slices[index];
      const left = xOf(slice.start);
      const width = Math.max(1, xOf(slice.end) - left);
      if (!this.hues.has(slice.name)) this.hues.set(slice.name, hueOf(strings[slice.name]));
      pen.fillStyle = `hsl(${this.hues.get(slice.name)} ${theme.saturation} ${theme.lightness})`;
      pen.fillRect(left, top, width > 3 ? width - 1 : width, ROW - 1);
      if (width > 28) {
        pen.fillStyle = theme.text;
        const detail = strings[slice.detail].split("/").pop();
        drawLabel(pen, detail ? `${strings[slice.name]}: ${detail}` : strings[slice.name], left + 4, top + ROW / 2, width - 8);
      }
      index = firstEndingAfter(slices, slice.start + scale, index + 1);
    }
  }

  drawMemory({ pen, theme, xOf }) {
    const { memory } = this.drawing;
    if (!memory.length) return;
    const peak = memory.reduce((peak, [, bytes]) => Math.max(peak, bytes), 1);
    pen.beginPath();
    memory.forEach(([time, bytes], index) => {
      const left = xOf(time);
      pen.rect(left, AXIS + MEMORY, xOf(memory[index + 1]?.[0] ?? this.end) - left, (-MEMORY * bytes) / peak);
    });
    Object.assign(pen, { fillStyle: theme.accent, globalAlpha: 0.35 }).fill();
    Object.assign(pen, { fillStyle: theme.faint, globalAlpha: 1 }).fillText("memory", 0, AXIS + MEMORY / 2);
  }

  drawAxis({ pen, theme, width, xOf }) {
    pen.fillStyle = theme.card;
    pen.fillRect(0, 0, width, AXIS - 2);
    const least = Math.max(1, 100 * this.scale);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= least);
    pen.fillStyle = theme.faint;
    for (let time = Math.ceil(this.view.start / step) * step; time < this.view.end; time += step) {
      const digits = Math.max(0, (time < 1e6 ? 3 : 6) - Math.floor(Math.log10(step)));
      pen.fillRect(xOf(time), 3, 1, AXIS - 8);
      pen.fillText(formatTime(time, digits), xOf(time) + 4, AXIS / 2 - 1);
    }
  }
}

// The index, from `low` on, of the first slice that ends after `time`.
function firstEndingAfter(slices, time, low) {
  for (let high = slices.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (slices[middle].end > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

function drawLabel(pen, text, x, y, room) {
  const needed = pen.measureText(text).width;
  pen.fillText(needed <= room ? text : `${text.slice(0, Math.max(0, Math.floor((text.length * room) / needed) - 2))}…`, x, y, room);
}

function describeArguments(members) {
  return Object.entries(JSON.parse(`{${members}}`)).map(([key, value]) => {
    if (key === "thread_us") {
      const all = sumOf(Object.values(value), (time) => time);
      return `parallel efficiency: ${formatPercent((value.useful + value.offloaded) / all)}`;
    }
    const format = key.endsWith("_us") ? formatTime : key.endsWith("_bytes") ? formatSize : JSON.stringify;
    return `${key.replace(/_(us|bytes)$/, "").replaceAll("_", " ")}: ${typeof value === "string" ? value : format(value)}`;
  });
}

