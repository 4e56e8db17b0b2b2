// The shape of what json_report.cpp writes, for the checker.
type Scope = "young" | "mixed" | "full" | "other";
type Sizes = [before: number, after: number, capacity: number];

interface Durations {
  count: number;
  total_ms: number;
  mean_ms: number;
  p50_ms: number;
  p90_ms: number;
  p99_ms: number;
  p999_ms: number;
  max_ms: number;
}

interface GcSlice {
  start: number;
  end: number;
  paused_ms: number;
  longest_ms: Partial<Record<Scope, number>>;
  allocated: number;
  promoted: number;
  heap: Sizes | null;
  young: Sizes | null;
  old: Sizes | null;
}

interface Flow {
  bytes: number | null;
  bytes_per_second: number | null;
}

interface GcReport {
  files: string[];
  collector: string | null;
  first_date: number | null;
  start_seconds: number | null;
  seconds: number | null;
  throughput_percent: number | null;
  allocation: Flow;
  promotion: Flow;
  heap: { peak_bytes: number; peak_capacity_bytes: number } | null;
  pauses: Durations & {
    by_kind: (Durations & { kind: string })[];
    by_cause: (Durations & { kind: string; cause: string })[];
    histogram: (Record<Scope, number> & { from_ms: number; below_ms: number })[];
  };
  concurrent_phases: (Durations & { name: string })[];
  findings: { title: string; serious: boolean; explanation: string; option: string }[];
  warnings: string[];
  lines: { total: number; not_understood: number; first_not_understood: { file: string; line: number; text: string }[] };
  timeline: {
    events_per_slice: number;
    slices: GcSlice[];
    phases: { name: string; phases_per_span: number; spans: [number, number][] }[];
  };
}

declare const Chart: typeof import("chart.js").Chart;
