// The run: each launch, copy and wait as a block, in the program's order and as wide as its time.

const LaneNames = {
  kernels: "kernels",
  copies: "copies, fills",
  host: "waits, other",
  unpriced: "not priced",
};

/**
 * For each GPU and each of its steps, what shows that step and gives it the focus.
 * @type {(() => void)[][]}
 */
const stepOpeners = [];

/**
 * @param {number} gpu
 * @param {number} step
 */
function routeToStep(gpu, step) {
  return { gpu: gpu > 0 ? gpu : -1, step };
}

/**
 * @param {Step} step
 * @param {Launch[]} launches
 */
function findingsOf({ launch, run_findings }, launches) {
  const own =
    launch === undefined ? [] : launches[launch].findings.filter(({ severity }) => severity !== "remark");
  return [
    ...run_findings.map(({ severity, message }) =>
      element(`div.note.${severity}`, element("strong", `${severity}: `), message),
    ),
    ...own.map(({ severity, place, problem, access }) =>
      link(`a.note.${severity}`, { launch, access }, element("strong", `${severity}, ${place}: `), problem),
    ),
  ];
}

/**
 * @param {Step} step
 * @param {Launch[]} launches
 * @param {Child} figures
 */
function descriptionOf(step, launches, figures) {
  const facts = [step.place, step.size].filter(Boolean).map((fact) => ` \u00b7 ${fact}`);
  return element(
    "div.step",
    step.launch === undefined ? element("strong", step.name) : link("a", { launch: step.launch }, step.name),
    element("span.quiet", ...facts),
    figures,
    doubtsOf(step.doubts),
    ...findingsOf(step, launches),
  );
}

/** @param {Step} step */
function isOpen({ is_counted, lane }) {
  return !is_counted || lane === "unpriced";
}

/** @param {Step} step */
function figuresOf({ lane, time, share, runs, each }) {
  if (lane === "unpriced") return `runs: ${runs}`;
  return `${time}, ${share} of the run` + (each ? `: ${runs} runs of ${each}` : "");
}

/**
 * @param {Track} track
 * @param {Launch[]} launches
 */
function stepListOf({ steps, interleaved }, launches) {
  const list = table(
    "table.steps",
    ["time", "share", "runs", "step"],
    steps.map((step) => [step.time, step.share, step.runs, descriptionOf(step, launches, false)]),
  );
  const rows = /** @type {HTMLElement[]} */ ([...list.querySelectorAll("tbody tr")]);
  for (const row of rows) row.tabIndex = -1;
  for (const [first, last] of interleaved) {
    for (const row of rows.slice(first, last + 1)) row.classList.add("in-group");
    const heading = element("th", `\u21bb these ${last - first + 1} are interleaved`);
    heading.setAttribute("colspan", "4");
    rows[first].before(element("tr.in-group", heading));
  }
  return { list, rows };
}

/**
 * @param {Step} step
 * @param {Launch[]} launches
 */
function blockOf(step, launches) {
  const warns = findingsOf(step, launches).some((note) => !note.matches(".remark"));
  const count = step.runs === "1" ? "" : `\u00d7${step.runs} `;
  const block = element(
    `button.block.${step.lane}${isOpen(step) ? ".open" : ""}${warns ? ".warns" : ""}`,
    element("span", step.lane === "unpriced" ? "?" : `${warns ? "\u25b2 " : ""}${count}${step.name}`),
  );
  block.title = block.ariaLabel = `${step.name}, ${figuresOf(step)}${warns ? "; it has a warning" : ""}`;
  return block;
}

/**
 * The blocks lie end to end, also across the lanes, as nothing is known of what overlaps.
 * @param {Track} track
 * @param {HTMLElement[]} blocks
 */
function stripOf({ steps, interleaved, time }, blocks) {
  const starts = [0];
  for (const { nanoseconds } of steps) starts.push(starts[starts.length - 1] + nanoseconds);
  const total = starts[steps.length] || 1;
  /** @type {(node: HTMLElement, first: number, last: number, row: number) => HTMLElement} */
  const placed = (node, first, last, row) => {
    node.style.left = `${(100 * starts[first]) / total}%`;
    node.style.width = `${(100 * (starts[last + 1] - starts[first])) / total}%`;
    node.style.setProperty("--row", String(row));
    return node;
  };
  const lanes = Object.entries(LaneNames).filter(([name]) => steps.some(({ lane }) => lane === name));
  const above = interleaved.length > 0 ? [""] : [];
  /** @param {Step} step */
  const rowOf = ({ lane }) => above.length + lanes.findIndex(([name]) => name === lane);
  const chart = element(
    "div.chart",
    ...interleaved.map(([first, last]) =>
      placed(element("div.group", element("span", "\u21bb interleaved")), first, last, 0),
    ),
    ...steps.map((step, index) => placed(blocks[index], index, index, rowOf(step))),
  );
  chart.role = "toolbar";
  chart.ariaLabel = "The steps, in order";
  const names = [...above, ...lanes.map(([, name]) => name)].map((name) => element("div", name));
  return element(
    "div.strip",
    element("div.lane-names.quiet", ...names),
    chart,
    element("div.axis.quiet", element("span", "0 s"), element("span", `${time}, added up`)),
  );
}

/**
 * @param {Track} track
 * @param {Launch[]} launches
 * @param {(step: number) => void} onChoice
 */
function orderedTrackOf(track, launches, onChoice) {
  const { steps } = track;
  const blocks = steps.map((step) => blockOf(step, launches));
  const detail = element("div.detail");
  detail.ariaLive = "polite";
  let chosen = 0;
  /** @param {number} index */
  const show = (index) => {
    chosen = index;
    for (const [at, block] of blocks.entries()) {
      block.ariaCurrent = String(at === index);
      block.tabIndex = at === index ? 0 : -1;
    }
    const figures = element("div", `Step ${index + 1} of ${steps.length}: ${figuresOf(steps[index])}`);
    detail.replaceChildren(descriptionOf(steps[index], launches, figures));
  };
  const openers = blocks.map((block, index) => () => {
    show(index);
    block.focus();
    detail.scrollIntoView({ block: "nearest" });
    onChoice(index);
  });
  blocks.forEach((block, index) => block.addEventListener("click", openers[index]));
  const strip = stripOf(track, blocks);
  strip.addEventListener("keydown", (event) => {
    const next = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: steps.length - 1 }[event.key];
    if (next === undefined || event.altKey) return;
    openers[next]?.();
    event.preventDefault();
  });
  show(
    steps.reduce(
      (slowest, step, index) => (step.nanoseconds > steps[slowest].nanoseconds ? index : slowest),
      0,
    ),
  );
  const list = element(
    "details",
    element("summary", `All ${steps.length} steps, as a list`),
    stepListOf(track, launches).list,
  );
  return {
    node: element("div.track", element("h4", track.title), strip, detail, steps.length > 1 && list),
    openers,
  };
}

/**
 * @param {Track} track
 * @param {Launch[]} launches
 * @param {boolean} startsOpen
 */
function unorderedTrackOf(track, launches, startsOpen) {
  const { list, rows } = stepListOf(track, launches);
  const title = `${track.title}: ${counted(track.steps.length, "step", "steps")}, ${track.time}`;
  const node = element(
    "details.unordered",
    element("summary", title),
    element("p.quiet", "The report does not say when these happen, so the slowest is first."),
    list,
  );
  node.toggleAttribute("open", startsOpen);
  return { node, openers: rows.map((row) => () => row.focus()) };
}

/**
 * @param {number[]} absent
 * @param {Launch[]} launches
 */
function absentOf(absent, launches) {
  const rows = absent.map((index) => {
    const { name, place, doubts } = launches[index];
    return [link("a", { launch: index }, name), place, doubts[0].mark];
  });
  return element(
    "details.absent",
    element("summary", `No part of this run: ${counted(absent.length, "launch", "launches")}`),
    table("table", ["kernel", "launched at", "why"], rows),
  );
}

/**
 * @param {WholeReport} report
 * @param {number} gpu
 */
function timelineOf({ overviews, launches }, gpu) {
  const MostTracks = 3;
  const FewSteps = 10;
  const { tracks, absent, calls_known } = overviews[gpu];
  /** @type {(() => void)[]} */
  const openers = (stepOpeners[gpu] = []);
  const nodes = tracks.map((track) => {
    const first = openers.length;
    const shown = track.is_ordered
      ? orderedTrackOf(track, launches, (step) => noteInAddress(routeToStep(gpu, first + step)))
      : unorderedTrackOf(track, launches, tracks.length === 1 && track.steps.length <= FewSteps);
    for (const open of shown.openers)
      openers.push(() => {
        for (
          let around = shown.node.closest("details");
          around;
          around = around.parentElement?.closest("details") ?? null
        )
          around.open = true;
        open();
      });
    return shown.node;
  });
  const ordered = nodes.filter((_, index) => tracks[index].is_ordered);
  return (
    tracks.length + absent.length > 0 &&
    element(
      "section.timeline",
      element("h3", "The run"),
      ordered.length > 0 &&
        element(
          "p.quiet",
          "A block stands where the host first makes it, and is as wide as all its runs. " +
            (tracks.some(({ interleaved }) => interleaved.length > 0)
              ? "Under \u21bb, some blocks run again between the others, as in a loop. "
              : "") +
            (tracks.some(({ steps }) => steps.some(isOpen))
              ? "A dashed block has no count or no price. "
              : "") +
            "Streams, threads and the host's own time are not modelled, so nothing overlaps here. " +
            "\u2190 and \u2192 choose a block." +
            (ordered.length > 1 ? " Each line has its own scale, and no order against the others." : ""),
        ),
      !calls_known && element("p.quiet", "This report has the launches alone, without copies and waits."),
      ...firstFew(ordered, MostTracks, "time line", (some) => element("div", ...some)),
      ...nodes.slice(ordered.length),
      absent.length > 0 && absentOf(absent, launches),
    )
  );
}
