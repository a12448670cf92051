// The library's JSON reports, as docs/json.md describes them, and what the modules pass around.

declare module "plotly.js/lib/*";

type Cell = string | number | null;
type Child = Node | string | false | null | undefined | Child[];
/** A trace or a layout, which Plotly checks when it draws. */
type Plot = Record<string, any>;

interface Rows {
  columns: string[];
  rows: Cell[][];
}

interface Figure {
  title: string;
  caption?: string;
  traces: Plot[];
  layout: Plot;
  /** What is drawn in its place in a narrow card. */
  narrow?: () => Figure;
  /** What it downloads as CSV. */
  table: () => Rows;
  height?: number;
}

interface Score {
  rows: number;
  rmse?: number;
  mae?: number;
  r2?: number | null;
  coverage?: number | null;
  targets?: (Score & { name: string })[];
  accuracy?: number;
  log_loss?: number;
  brier?: number;
  auc?: number;
  classes?: string[];
  confusion?: number[][];
}

interface Input {
  name: string;
  type: string;
  importance: number | null;
  min: number;
  max: number;
  typical: number | string;
  levels?: string[];
}

interface Model {
  version: string;
  task: string;
  targets: string[];
  inputs: string[];
  classes?: string[];
  rows: number;
  columns: Input[];
  method: string;
  networks: { count: number; layers: number[]; activation: string; weights: number }[];
  solver?: string;
  epochs?: number;
  stopped?: string;
  train: Score | null;
  control: Score | null;
  held_out_by: string | null;
  level: number;
  options?: Record<string, string>;
  baselines?: { linear?: Score; constant?: Score; persistence?: Score };
  series?: { horizon: number };
  latest?: Score;
  random?: Score;
  blocked?: Score;
  space?: { presences?: number; points_outside?: number };
  train_seconds?: number;
  /** The file that `fit` saved. */
  model?: string;
}

interface Bins {
  start: number;
  width: number;
  rows: number[];
  beyond: number;
}

interface Column {
  name: string;
  type: string;
  unit?: string;
  missing: number;
  correlation: number | null;
  min?: Cell;
  max?: Cell;
  mean?: number | null;
  sd?: number | null;
  histogram?: Bins;
  distinct?: number;
  commonest?: { value: string; count: number }[];
}

interface Summary {
  rows: number;
  targets: string[];
  reading: {
    file: string;
    format: string;
    sheet?: string;
    header_line: number | null;
    separator?: string;
    decimal?: string;
    encoding?: string;
  } | null;
  columns: Column[];
  first_rows: Cell[][];
  findings: { kind: string; column: string | null; message: string }[];
  correlations: { columns: string[]; matrix: (number | null)[][]; rows: number };
}

interface Band {
  predicted: number;
  rows: number;
  hits: number;
}

interface Points {
  of: number;
  row: number[];
  held: number[];
  targets: {
    observed: number[];
    predicted: number[];
    low: number[];
    high: number[];
    fitted: number[];
  }[];
  inputs: { name: string; values: (number | null)[] }[];
  x?: number[];
  y?: number[];
}

interface Network {
  layers: { role: string; activation: string; units: (string | null)[]; biases: number[] }[];
  connections: { from: number; to: number; weights: number[] }[];
  activations: number[][];
}

type Plane = (number | null)[][];

interface MapPicture {
  width: number;
  height: number;
  extent: number[];
  crs: string | null;
  unit: "metre" | "degree" | null;
  prediction: Plane | null;
  doubt: Plane | null;
  outside: Plane | null;
}

/** Of a model. The members from `data` on need a table as well. */
interface Figures {
  version: string;
  model: Model;
  curves: Rows[];
  surfaces: Rows[];
  network: Network | null;
  notes: string[];
  map?: MapPicture;
  data?: Summary;
  kind?: "held-out" | "test" | "training" | "mapped";
  score?: Score | null;
  points?: Points;
  errors?: { residuals: Bins; coverage: Band[]; calibration: Band[] }[];
}

type Checked = Figures & Required<Pick<Figures, "data" | "kind" | "points" | "errors">>;

interface Page {
  title: string;
  subtitle: string;
  /** By their headings. An empty one is left out. */
  chapters: Record<string, Child>;
}

interface Spread {
  mean: number | null;
  sd: number | null;
  quantiles: { level: number; value: number | null }[];
  above: { threshold: number; chance: number | null }[];
  histogram: { min: number; max: number; counts: number[] };
}

interface Simulation {
  draws: number;
  model_error: boolean;
  /** Absent over rasters, which give `bands`. */
  scenarios?: {
    name: string;
    outside: number;
    outputs: (Spread & {
      name: string;
      difference: Spread | null;
      shares: { name: string; kind: string; first: number | null; total: number | null }[];
    })[];
  }[];
  bands?: { name: string; min: number; max: number }[];
}

interface Forecast extends Rows {
  steps: number;
  level: number;
  time: string[];
  targets: string[];
  history: Rows;
}

interface Study {
  targets: string[];
  measure: string;
  repeats: number;
  labels: number;
  test_rows: number;
  curves: {
    method: string;
    sort: string;
    training: string;
    error_ratio: number | null;
    labels_to_match: number | null;
    verdict: string | null;
    points: { labels: number; error: number; error_sd: number | null }[];
  }[];
}

interface Queue {
  labels_file: string;
  targets: string[];
  classes: string[];
  columns: string[];
  shape: number[] | null;
  cases: {
    state: string;
    labels: string[] | null;
    values: (string | null)[];
    predictions: (string | null)[];
    why: string | null;
    picture: number[] | null;
    nearest: {
      row: number;
      values: (string | null)[];
      labels: (string | null)[];
      picture: number[] | null;
    } | null;
  }[];
}

/** Options by name. An empty one is not given. */
type Settings = Record<string, string | string[] | undefined>;

/** A command line, for the workbench's server to run. */
interface Order {
  command: string;
  operands: string[];
  options?: Settings;
  output?: string;
  replace?: boolean;
  /** The server keeps the latest run of each task, and its order, for a page that is reloaded. */
  task?: string;
  /** Of a fit that retrains: the model to compare it with. */
  earlier?: string;
}

/** A line of NETLING_EVENTS=json. */
interface Happening {
  note?: string;
  error?: string;
  history?: Happening[];
  stage?: string;
  seconds: number;
  fraction: number | null;
  epoch: number;
  train: number | null;
  control: number | null;
}

interface Change {
  input: string;
  kind: string;
  values: string[];
}

interface Memory {
  data?: string;
  model?: string;
  /** What has been typed into each form. */
  forms: Record<string, Settings>;
  /** The fit that made each model, where the workbench ran it. */
  fits: Record<string, Order>;
  /** By the model that they are for. */
  scenarios: Record<string, { name: string; changes: Change[] }[]>;
}

interface Session {
  version: string;
  folder: string;
  data: string;
  options: Record<string, { type: string; value: string; fallback: string | null; help: string }>;
  memory: Memory | null;
  runs: { id: number; order: Order }[];
}
