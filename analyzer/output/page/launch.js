// The page of one launch: its findings, its traffic, and its source with each line's cost.

/**
 * A helper's accesses stand at its call, and at their own line too.
 * @param {Launch} launch
 * @param {Place} where
 */
function accessesAt(launch, where) {
  return launch.accesses.flatMap(({ place, own }, index) =>
    [place, own].some(({ file, line }) => file === where.file && line === where.line) ? index : [],
  );
}

/**
 * @param {Launch} launch
 * @param {number[]} indices
 */
function costliestOf({ accesses }, indices) {
  /** @param {number} index */
  const weight = (index) => accesses[index].transactions * (1 + 1e-6) - accesses[index].ideal;
  return indices.reduce((worst, index) => (weight(index) > weight(worst) ? index : worst));
}

/**
 * @param {Launch} launch
 * @param {number} launchIndex
 * @param {Place} place
 * @param {string | undefined} text
 */
function lineOf(launch, launchIndex, place, text) {
  const indices = accessesAt(launch, place);
  const shown = text ?? indices.map((index) => launch.accesses[index].title).join("; ");
  const rest = [element("span.number", String(place.line)), element("span.text", shown)];
  if (indices.length === 0) return element("div.line", element("span.cost"), ...rest);
  const costliest = costliestOf(launch, indices);
  const { cost, transactions, ideal } = launch.accesses[costliest];
  const margin =
    transactions > 1.1 * ideal ? element("span.cost.waste", `\u25b2 ${cost}`) : element("span.cost", cost);
  const node = link("a.line", { launch: launchIndex, access: costliest }, margin, ...rest);
  node.dataset.place = `${place.file}:${place.line}`;
  return node;
}

/**
 * @param {WholeReport} report
 * @param {number} index
 */
function showLaunch(report, index) {
  const launch = report.launches[index];
  const sources = launch.source.flatMap(({ file, lines }) => {
    const texts = new Map(report.sources.find((source) => source.file === file)?.lines);
    return [
      element(
        "h3",
        file,
        element("span.quiet", texts.size > 0 ? " \u00b7 cost per request" : " \u00b7 not found"),
      ),
      element("div.source", ...lines.map((line) => lineOf(launch, index, { file, line }, texts.get(line)))),
    ];
  });
  const findings = launch.findings
    .toSorted((a, b) => Number(a.severity === "remark") - Number(b.severity === "remark"))
    .map(({ severity, place, message, notes, other_lines, access }) =>
      link(
        `a.note.${severity}`,
        { launch: index, access },
        element("strong", `${severity}, ${place}: `),
        message,
        ...[other_lines, ...notes].map((note) => note && element("div.quiet", ...sentence(note))),
      ),
    );
  const name = element("h2", launch.name);
  name.title = launch.kernel;
  byId("launch").replaceChildren(
    element("header", link("a", homeRoute, "\u2190 Summary"), name),
    launch.kernel === launch.name
      ? ""
      : element("details", element("summary", "Full name"), element("p", element("code", launch.kernel))),
    element("p.quiet", `${launch.place} \u00b7 ${launch.sizes} \u00b7 ${launch.gpu_description}`),
    element("p", element("strong", launch.time), `, bound by ${launch.bottleneck} (${launch.basis})`),
    doubtsOf(launch.doubts.filter(({ mark }) => mark !== launch.basis)) || "",
    element("p.quiet", (launch.account ?? []).join(" \u00b7 ")),
    ...flowOf(launch),
    ...findings,
    rooflineOf(launch),
    launch.assumptions.length > 0
      ? element("div.note", element("strong", "assumed: "), launch.assumptions.join("; "))
      : "",
    launch.accesses.length > 0
      ? element("p.quiet", "\u2191 and \u2193 choose a line, and Tab goes on to its figures.")
      : "",
    ...sources,
  );
}

/**
 * Only the chosen line is a stop for Tab, so the next stop is the panel of its access.
 * @param {Access} access
 */
function markLineOf({ place, own }) {
  const lines = /** @type {HTMLElement[]} */ ([...byId("launch").querySelectorAll("a.line")]);
  /** @param {Place} where */
  const lineAt = ({ file, line }) => lines.find((node) => node.dataset.place === `${file}:${line}`);
  // In a helper, the reader stays on the helper's line.
  const chosen = lineAt(own) === document.activeElement ? lineAt(own) : lineAt(place);
  for (const node of lines) {
    node.ariaCurrent = String(node === chosen);
    node.tabIndex = node === chosen ? 0 : -1;
  }
  return chosen;
}
