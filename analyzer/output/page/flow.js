// The bytes that a launch moves between the SM and DRAM.

/** @param {Launch} launch */
function flowOf(launch) {
  const widest = Math.max(1, ...launch.flows.flatMap(({ reads, writes }) => [reads[0], writes[0]]));
  /** @type {(name: string, hits?: string) => HTMLElement} */
  const level = (name, hits) =>
    element(
      "div.level",
      element("strong", name),
      hits !== undefined && element("span", `${hits || "no"} hits`),
    );
  /** @type {(kind: string, arrow: string, volume: Volume) => HTMLElement} */
  const band = (kind, arrow, [bytes, text]) => {
    const bar = element("div");
    bar.style.height = `${Math.max(1, (12 * bytes) / widest)}px`;
    return element(`div.${kind}`, element("span", `${arrow} ${kind} ${text}`), bar);
  };
  const pipes = launch.flows.map(({ reads, writes }) =>
    element("div.pipe", band("reads", "\u2190", reads), band("writes", "\u2192", writes)),
  );
  const [inL1, inL2] = launch.hits;
  return [
    element(
      "div.flow",
      level("SM"),
      pipes[0],
      level("L1", inL1),
      pipes[1],
      level("L2", inL2),
      pipes[2],
      level("DRAM"),
    ),
    element(
      "p.quiet.basis",
      ...launch.flow_gaps.flatMap((gap) => [element("span.gap", gap), " "]),
      "~ marks an estimate." + (launch.basis === "estimated" ? "" : ` These figures are ${launch.basis}.`),
    ),
  ];
}
