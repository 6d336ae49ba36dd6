import type { Settings } from "../../base/settings/settings.js";

const SAMPLES_MAX = 160;

interface Sample {
  readonly atSeconds: number;
  ms: number;
}

interface Series {
  /** The samples are ordered from oldest to newest, and there is at most one for each second. */
  readonly samples: Sample[];
  maxMs: number;
}

/** The stalls that reached `latency-monitor-threshold`, by cause. */
export class LatencyEvents {
  readonly series = new Map<string, Series>();

  constructor(private readonly settings: Settings) {}

  record(event: string, ms: number, nowMs: number): void {
    const thresholdMs = this.settings.values["latency-monitor-threshold"];
    if (thresholdMs === 0 || ms < thresholdMs) return;
    const series = this.series.get(event) ?? { samples: [], maxMs: 0 };
    this.series.set(event, series);
    series.maxMs = Math.max(series.maxMs, ms);
    const atSeconds = Math.floor(nowMs / 1000);
    const latest = series.samples.at(-1);
    if (latest?.atSeconds === atSeconds) latest.ms = Math.max(latest.ms, ms);
    else if (series.samples.push({ atSeconds, ms }) > SAMPLES_MAX) series.samples.shift();
  }
}
