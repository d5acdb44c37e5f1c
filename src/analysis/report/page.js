// The two views: one trace, and the overview that leads to each. The address's fragment is the trace's number.

const { overview, summaries, drawings } = JSON.parse(document.getElementById("data").textContent);
const MOST_ROWS = 200;

const columns = (...cards) => cards.some(Boolean) && element("div", { className: "columns" }, cards);
const timeRows = (items, whole) =>
  items.slice(0, MOST_ROWS).map(({ name, time_us }) => ({ name, figures: [formatTime(time_us)], share: time_us / whole }));

function headline(title, subtitle, figures) {
  document.title = `${title} · rld trace`;
  const figure = ([label, value]) => value && element("div", {}, element("b", {}, value), faint(label));
  return element("header", {}, element("h1", {}, title), subtitle, element("div", { className: "figures" }, figures.map(figure)));
}

function traceView(summary, drawing) {
  const ending = { error: "The link failed", interrupted: "The link was interrupted" }[summary.outcome];
  const subtitle = [
    faint([summary.program, summary.output].filter(Boolean).join(" · ")),
    ending && element("p", { className: "failed" }, ending + optional(summary.stopped_in, (phase) => ` in “${phase}”`) + "."),
  ];
  const finding = ({ text, advice }) => element("p", { className: "finding" }, element("b", {}, text), ` ${advice}`);
  return [
    overview && element("a", { href: "#" }, "← All traces"),
    headline(summary.output.split("/").pop(), subtitle, [
      ["wall time", formatTime(summary.wall_us)],
      ["processor time", optional(summary.cpu_us, formatTime)],
      ["threads", optional(summary.threads, String)],
      ["parallel efficiency", optional(summary.efficiency?.parallel_efficiency, formatPercent)],
      ["peak memory", optional(summary.peak_rss_bytes, formatSize)],
      ["output", optional(summary.output_bytes, formatSize)],
    ]),
    summary.findings.length > 0 && card("Findings", [], summary.findings.map(finding)),
    new Timeline(drawing).card(),
    summary.inputs && treemapCard(summary.inputs, new Map(Object.entries(drawing.members))),
    columns(phasesCard(summary), summary.efficiency ? efficiencyCard(summary.efficiency) : selfTimeCard(summary)),
    summary.lto && ltoCards(summary.lto),
  ];
}

function phasesCard({ phases, wall_us, efficiency }) {
  // Of a compiler's thousands of scopes, the longest.
  const shortest = phases.map((phase) => phase.wall_us).sort((a, b) => b - a)[MOST_ROWS] ?? -1;
  const row = (phase) => {
    const own = [optional(phase.cpu_us, formatTime), optional(phase.efficiency?.parallel_efficiency, formatPercent)];
    const figures = [formatTime(phase.wall_us), formatTime(phase.self_us), ...(efficiency ? own : [])];
    return { name: phase.name, depth: phase.depth, figures, share: phase.wall_us / wall_us };
  };
  const headings = ["", "time", "self", ...(efficiency ? ["processor", "efficiency"] : [])];
  return card("Phases", [], table(headings, phases.filter((phase) => phase.wall_us > shortest).map(row)));
}

function selfTimeCard({ totals, wall_us }) {
  const timed = totals.filter((total) => total.self_us).sort((a, b) => b.self_us - a.self_us);
  const row = ({ name, self_us, total_us, count }) => ({
    name,
    figures: [formatTime(self_us), formatTime(total_us), String(count)],
    share: self_us / wall_us,
  });
  return card("Self time", [], table(["", "self", "total", "count"], timed.slice(0, MOST_ROWS).map(row)));
}

function efficiencyCard(efficiency) {
  const terms = [
    ["Parallel efficiency", 0, efficiency.parallel_efficiency, "The share of all the threads' time that was work: the product of the next three."],
    ["Serialization", 1, efficiency.serialization, "Falls while only the main thread has work."],
    ["Load balance", 1, efficiency.load_balance, "Falls while threads wait for the busiest one."],
    ["Scheduling", 1, efficiency.scheduling, "Falls while work is being handed out."],
    ["Serial share", 0, efficiency.serial_share, "The share of the work that more cores cannot speed up."],
    ["Offload share", 0, efficiency.offload_share || undefined, "The share of the threads' time spent waiting for the LTO plugin."],
  ].filter(([, , share]) => share !== undefined);
  const rows = terms.map(([name, depth, share]) => ({ name, depth, share, figures: [formatPercent(share)] }));
  return card("Efficiency", [], table(["", ""], rows), element("div", {}, terms.map(([name, , , meaning]) => faint(`${name}. ${meaning}`))));
}

function ltoCards({ wall_us, back_ends, balance, modules, passes }) {
  const load = faint(optional(balance, () => `${back_ends} back ends, balance ${formatPercent(balance)}`));
  return columns(
    modules.length > 0 && card("Slowest LTO modules", load, table(["", "time"], timeRows(modules, wall_us))),
    passes.length > 0 && card("Slowest LTO passes", [], table(["", "self"], timeRows(passes, wall_us))),
  );
}

function overviewView() {
  const linkTraces = new Set(overview.links.map((link) => link.trace));
  const numbered = summaries.map((summary, index) => ({ ...summary, index })).sort((a, b) => b.wall_us - a.wall_us);
  const row = ({ index, output, trace, outcome, wall_us, peak_rss_bytes, output_bytes }) => ({
    name: element("a", { href: `#${index + 1}` }, output.split("/").pop(), outcome && outcome !== "ok" && ` (${outcome})`),
    title: `${output}\n${trace}`,
    figures: [formatTime(wall_us), optional(peak_rss_bytes, formatSize), optional(output_bytes, formatSize)],
    share: wall_us / numbered[0].wall_us,
  });
  const list = (title, isLink) => {
    const rows = numbered.filter((summary) => linkTraces.has(summary.trace) === isLink).map(row);
    return rows.length > 0 && card(title, [], table(["", "time", ...(isLink ? ["memory", "size"] : ["", ""])], rows));
  };
  const repeated = overview.repeated.slice(0, MOST_ROWS).map(({ name, path, links, time_us, bytes_kept }) => ({
    name,
    title: path,
    figures: [String(links), formatTime(time_us), formatSize(bytes_kept)],
    share: time_us / overview.repeated[0].time_us,
  }));
  return [
    headline("Build overview", [], [["links", String(overview.links.length)], ["in all", formatTime(overview.wall_us)]]),
    list("Links", true),
    overview.inputs.length > 0 && treemapCard(overview.inputs, new Map()),
    columns(
      card("Phases", [], table(["", "time"], timeRows(overview.phases, overview.wall_us))),
      repeated.length > 0 && card("Linked again and again", [], table(["", "links", "time", "kept"], repeated)),
    ),
    list("Other traces", false),
  ];
}

function render() {
  const index = overview ? Number(location.hash.slice(1)) - 1 : 0;
  const view = summaries[index] ? traceView(summaries[index], drawings[index]) : overviewView();
  tooltip.hide();
  document.getElementById("page").replaceChildren(...view.filter(Boolean));
  scrollTo(0, 0);
}

addEventListener("hashchange", render);
render();
