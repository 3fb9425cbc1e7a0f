// What the page reads of the JSON that HtmlData.h writes.

interface Place {
  file: string;
  line: number;
}

interface Drawing {
  caption: string;
  cells: string;
  banks: boolean;
  group: number;
  rows: string[]; // "label:marks"
  sharing: string[]; // the lanes behind each *
}

type SampledRequest = [iterations: number[], copy: number, drawing: number, lowestOffset: number];

interface Access {
  place: Place;
  own: Place;
  title: string;
  cost: string;
  transactions: number;
  ideal: number;
  figures: [term: string, value: string, isCode: boolean][];
  explanation?: string[];
  drawings?: Drawing[]; // the typical request first
  /** It is local memory, where a lane's offset is not its place in the drawing. */
  is_interleaved?: boolean;
  loop_names?: string[];
  warps?: { block: number[]; warp: number; requests: SampledRequest[] }[];
}

type Volume = [bytes: number, text: string];

interface Doubt {
  mark: string;
  cause: string;
}

interface Launch {
  kernel: string;
  name: string;
  place: string;
  site?: Place;
  shape: string;
  sizes: string;
  gpu: string;
  gpu_description: string;
  time: string;
  /** This and the next are empty if it is no part of the run. */
  runs: string;
  time_in_run: string;
  weight: number;
  doubts: Doubt[];
  bottleneck: string;
  account?: string[];
  /** DRAM's GB/s and its peak; then billions of operations a second, and their peak. */
  rates?: number[];
  basis: string;
  assumptions: string[];
  saves?: string;
  hits: string[];
  flows: { reads: Volume; writes: Volume }[];
  flow_gaps: string[];
  source: { file: string; lines: number[] }[];
  accesses: Access[];
  findings: {
    severity: string;
    place: string;
    message: string;
    problem: string;
    notes: string[];
    other_lines: string;
    access: number;
  }[];
}

interface Step {
  lane: "kernels" | "copies" | "host" | "unpriced";
  name: string;
  place: string;
  size: string;
  nanoseconds: number;
  time: string;
  share: string;
  runs: string;
  is_counted: boolean;
  each: string;
  doubts: Doubt[];
  run_findings: { severity: string; message: string }[];
  launch?: number;
}

interface Track {
  title: string;
  time: string;
  is_ordered: boolean;
  interleaved: [first: number, last: number][];
  steps: Step[];
}

interface Overview {
  headline: string;
  advice: string;
  accounts: string[];
  coverage: string;
  gaps: { text: string; names: string[] }[];
  open_count: string;
  calls: { name: string; figures: string[] }[];
  changes: {
    saves: string;
    share: string;
    severity: string;
    place: string;
    problem: string;
    remedy: string;
    other_lines: string;
    doubts: Doubt[];
    launch?: number;
    access?: number;
    step?: number;
  }[];
  tracks: Track[];
  absent: number[];
  calls_known: boolean;
  kernels: { name: string; figures: string[]; launch: number }[];
}

interface WholeReport {
  overviews: Overview[];
  left_out: string[];
  launches: Launch[];
  sources: { file: string; lines: [number, string][] }[];
}

// All but the filter are indices. What is missing or below 0 is not chosen.
interface Route {
  launch?: number;
  access?: number;
  warp?: number;
  request?: number;
  gpu?: number;
  /** Among those of all the GPU's tracks. */
  step?: number;
  filter?: string;
}
