// Draws a GcReport. The charts over time share one axis, and zoom together.
"use strict";
{
  /** @typedef {import("chart.js").ChartDataset<"scatter">} Dataset */

  /** @type {GcReport} */
  const report = pageData();
  const { pauses, timeline } = report;
  const MEGABYTE = 1 << 20;
  /** @type {[Scope, string, string][]} Each with its name and hue. */
  const SCOPES = [["young", "Young", "green"], ["mixed", "Mixed", "orange"], ["full", "Full", "red"], ["other", "Other", "purple"]];

  const hasTime = report.seconds !== null;
  const start = report.start_seconds ?? 0;
  const end = start + (report.seconds ?? (timeline.slices.at(-1)?.end ?? 0) + 1);
  const [timeUnit, secondsPerUnit] = end - start > 36000 ? ["h", 3600] : end - start > 1200 ? ["min", 60] : ["s", 1];
  // Stamps are rounded, so neighbours can seem to overlap, and a filled line must never step back.
  timeline.slices.reduce((latest, slice) => {
    slice.start = Math.max(slice.start, latest + 1e-7);
    return (slice.end = Math.max(slice.end, slice.start + 1e-7));
  }, start);
  /** @type {import("chart.js").Chart[]} */
  const chartsOverTime = [];

  /** @param {number} value With three digits, or all of a larger whole number. */
  const digits = (value) => value.toLocaleString("en", value < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
  /** @param {number} milliseconds */
  const duration = (milliseconds) =>
    milliseconds < 1000 ? `${digits(milliseconds)} ms` : milliseconds < 7.2e6 ? `${digits(milliseconds / 1e3)} s` : `${digits(milliseconds / 3.6e6)} h`;
  /** @param {number} bytes */
  function size(bytes) {
    const power = Math.min(4, Math.max(0, Math.floor(Math.log2(bytes * 1.024) / 10)));
    return `${digits(bytes / 1024 ** power)} ${["B", "KB", "MB", "GB", "TB"][power]}`;
  }
  /** @param {number} seconds */
  const onAxis = (seconds) => (hasTime ? seconds / secondsPerUnit : seconds);
  /** @param {number} position */
  const describePosition = (position) => (hasTime ? `${+position.toFixed(4)} ${timeUnit}` : `#${+position.toFixed(1)}`);

  function showFigures() {
    const date = report.first_date === null ? null : `from ${new Date(report.first_date * 1000).toUTCString()}`;
    const subject = [report.files.join(", "), report.collector, report.seconds && duration(report.seconds * 1000), date];
    byId("subject").append(subject.filter(Boolean).join(" · "));

    /** @type {(name: string, value: string, note: string) => void} */
    const add = (name, value, note) =>
      byId("figures").append(element("div", { class: "card" }, name, element("strong", {}, value), element("small", { class: "faint" }, note)));
    /** @type {(name: string, flow: Flow) => void} */
    const addFlow = (name, { bytes, bytes_per_second: rate }) => {
      if (bytes !== null) add(name, rate === null ? size(bytes) : `${size(rate)}/s`, rate === null ? "in all" : `${size(bytes)} in all`);
    };
    if (report.throughput_percent !== null) add("Throughput", `${report.throughput_percent.toFixed(2)}%`, "outside pauses");
    add("Pauses", digits(pauses.count), `${duration(pauses.total_ms)} in all`);
    if (pauses.count > 0) add("Longest pause", duration(pauses.max_ms), `median ${duration(pauses.p50_ms)}`);
    addFlow("Allocation", report.allocation);
    addFlow("Promotion", report.promotion);
    const capacity = report.heap?.peak_capacity_bytes;
    if (report.heap) add("Peak heap", size(report.heap.peak_bytes), capacity ? `of ${size(capacity)}` : "");
  }

  function showFindings() {
    const section = byId("findings");
    for (const { title, serious, explanation, option } of report.findings) {
      const parts = explanation.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
      section.append(element("div", { class: serious ? "finding serious" : "finding" },
        element("strong", {}, `${title}. `), ...parts, " Try ", element("code", {}, option)));
    }
    if (report.findings.length === 0) section.append(pauses.count > 0 ? "Nothing stands out." : "The log has no pause.");
    const notes = [...report.warnings];
    if (report.lines.not_understood > 0) notes.push("Some lines are not understood; the end of this page shows them.");
    if (timeline.slices.length > 0 && !timeline.slices.some((slice) => slice.young)) {
      notes.push("This log does not give the generations; -Xlog:gc* or -XX:+PrintGCDetails would, if the collector has them.");
    }
    if (notes.length > 0) section.append(element("p", { class: "faint", style: "margin-bottom: 0" }, notes.join(" ")));
  }

  /** @type {(section: string, title: string, height: number) => HTMLCanvasElement} */
  const addCanvas = (section, title, height) => {
    const canvas = element("canvas", { role: "img", "aria-label": title });
    byId(section).append(element("div", { class: "chart", style: `height: ${height}px` }, canvas));
    return canvas;
  };

  /** @type {(from: number, to: number) => void} */
  const zoom = (from, to) => {
    for (const chart of chartsOverTime) {
      Object.assign(chart.options.scales?.x ?? {}, { min: from, max: to });
      chart.update();
    }
    byId("unzoom").toggleAttribute("disabled", from <= onAxis(start) && to >= onAxis(end));
  };

  /** @param {import("chart.js").Chart} chart */
  function zoomOnDrag(chart) {
    const { canvas } = chart;
    const selection = element("div", { class: "selection", hidden: "" });
    canvas.after(selection);
    let anchor = 0;
    /** @param {PointerEvent} event */
    const extent = ({ offsetX }) =>
      [anchor, offsetX].map((x) => Math.min(Math.max(x, chart.chartArea.left), chart.chartArea.right)).sort((a, b) => a - b);
    canvas.onpointerdown = (event) => {
      anchor = event.offsetX;
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      const [left, right] = extent(event);
      selection.hidden = !canvas.hasPointerCapture(event.pointerId);
      Object.assign(selection.style, { left: `${left}px`, width: `${right - left}px` });
    };
    canvas.onpointerup = (event) => {
      const [left, right] = extent(event);
      selection.hidden = true;
      if (right - left > 5) zoom(chart.scales.x.getValueForPixel(left) ?? 0, chart.scales.x.getValueForPixel(right) ?? 0);
    };
  }

  /**
   * @param {string} title
   * @param {number} height
   * @param {Dataset[]} datasets
   * @param {(value: number) => string} describe Names a value of the vertical axis.
   * @param {object} axis More options for that axis.
   */
  function addChartOverTime(title, height, datasets, describe, axis = {}) {
    const shown = datasets.filter((dataset) => dataset.data.length > 0);
    if (shown.length === 0) return;
    byId("over-time").append(element("h3", {}, title));
    const chart = new Chart(addCanvas("over-time", title, height), {
      type: "scatter",
      data: { datasets: shown },
      options: {
        interaction: { mode: "nearest", intersect: false },
        scales: {
          x: {
            min: onAxis(start),
            max: onAxis(end),
            ticks: { includeBounds: false, maxRotation: 0, callback: (value) => describePosition(+value) },
            afterFit: (scale) => void (scale.paddingRight = 24),
          },
          // Of one width, so that a moment is at the same place in every chart.
          y: {
            beginAtZero: true,
            ticks: { maxTicksLimit: 6, callback: (value) => describe(+value) },
            afterFit: (scale) => void (scale.width = timeline.phases.length > 0 && hasTime ? 150 : 80),
            ...axis,
          },
        },
        plugins: {
          legend: { display: shown.some((dataset) => dataset.label) },
          tooltip: {
            callbacks: { label: ({ dataset, parsed }) => `${dataset.label ?? ""} ${describe(parsed.y)} at ${describePosition(parsed.x)}` },
          },
        },
      },
    });
    chartsOverTime.push(chart);
    zoomOnDrag(chart);
  }

  /** @type {(label: string | undefined, hue: string, points: number[][], style?: Partial<Dataset>) => Dataset} */
  const line = (label, hue, points, style = {}) => ({
    label,
    data: points.map(([seconds, y]) => ({ x: onAxis(seconds), y })),
    borderColor: themeColour(hue),
    backgroundColor: themeColour(hue),
    showLine: true,
    borderWidth: 1.5,
    pointRadius: 0,
    ...style,
  });

  /** @type {(title: string, space: "heap" | "young" | "old", hue: string, height: number) => void} */
  const showOccupancy = (title, space, hue, height) => {
    const known = timeline.slices.flatMap((slice) => {
      const sizes = slice[space]?.map((bytes) => bytes / MEGABYTE);
      return sizes ? [{ start: slice.start, end: slice.end, before: sizes[0], after: sizes[1], capacity: sizes[2] }] : [];
    });
    // Saw teeth that are closer than the pixels would be a solid block, so they become a band.
    const isDense = known.length > 300;
    const tint = { backgroundColor: `${themeColour(hue)}30` };
    const after = known.map((each) => [each.end, each.after]);
    const used = isDense
      ? [line("Before a collection", hue, known.map((each) => [each.start, each.before]), { ...tint, borderWidth: 0.5, fill: "+1" }),
         line("After", hue, after)]
      : [line("Used", hue, known.flatMap((each) => [[each.start, each.before], [each.end, each.after]]), { ...tint, fill: "origin" })];
    const capacity = known.filter((each) => each.capacity > 0).map((each) => [each.end, each.capacity]);
    addChartOverTime(title, height, [...used, line("Capacity", "faint", capacity, { borderDash: [4, 3], borderWidth: 1, backgroundColor: "transparent" })],
      (value) => `${digits(value)} MB`);
  };

  // Over windows of several collections, since stamps are too coarse for the time between two.
  function showRates() {
    const shortest = Math.max((end - start) / 150, 0.01);
    const windows = [];
    let open = { from: start, to: start, allocated: 0, promoted: 0, paused: 0 };
    for (const slice of timeline.slices) {
      open = { from: open.from, to: slice.end, allocated: open.allocated + slice.allocated, promoted: open.promoted + slice.promoted,
               paused: open.paused + slice.paused_ms / 1000 };
      if (open.to - open.from < shortest) continue;
      windows.push(open);
      open = { from: open.to, to: open.to, allocated: 0, promoted: 0, paused: 0 };
    }
    const closed = windows;
    /** @type {(key: "allocated" | "promoted" | "paused", scale: (rate: number) => number) => number[][]} */
    const steps = (key, scale) => closed.flatMap((each) => [each.from, each.to].map((time) => [time, scale(each[key] / (each.to - each.from))]));
    /** @type {(label: string, hue: string, key: "allocated" | "promoted", flow: Flow) => Dataset} */
    const rate = (label, hue, key, flow) => line(label, hue, flow.bytes === null ? [] : steps(key, (bytes) => bytes / MEGABYTE));
    addChartOverTime("Allocation and promotion", 160,
      [rate("Allocation", "blue", "allocated", report.allocation), rate("Promotion", "orange", "promoted", report.promotion)],
      (value) => `${digits(value)} MB/s`);
    if (report.throughput_percent === null) return;
    addChartOverTime("Throughput", 120, [line(undefined, "green", steps("paused", (share) => 100 * Math.max(0, 1 - share)))],
      (value) => `${+value.toFixed(2)}%`, { beginAtZero: false, max: 100 });
  }

  function showPhasesOverTime() {
    const rows = timeline.phases.filter((phase) => phase.spans.length > 0);
    const bars = rows.map(({ spans, phases_per_span: joined }, row) =>
      line(undefined, "purple", spans.flatMap(([from, to]) => [[from, row], [to, row], [to, NaN]]),
        { borderWidth: joined > 1 ? 3 : 8, pointRadius: joined > 1 ? 0 : 4, pointStyle: "line", pointRotation: 90, pointBorderWidth: 1 }));
    /** @param {number} row */
    const name = (row) => rows[row]?.name ?? "";
    addChartOverTime("Concurrent phases", 45 + 18 * rows.length, bars, name, {
      reverse: true,
      min: -1,
      max: rows.length,
      ticks: { stepSize: 1, autoSkip: false, callback: (/** @type {number} */ row) => name(row).replace(/^(.{19})..+/, "$1…") },
    });
  }

  function showOverTime() {
    byId("over-time").hidden = timeline.slices.length === 0;
    byId("unzoom").onclick = () => zoom(onAxis(start), onAxis(end));
    if (timeline.events_per_slice > 1) {
      byId("hint").append(` Each point stands for ${digits(timeline.events_per_slice)} collections, and shows their extreme.`);
    }
    showOccupancy("Whole heap", "heap", "blue", 190);
    showOccupancy("Young generation", "young", "green", 150);
    showOccupancy("Old generation", "old", "orange", 150);
    const dots = SCOPES.map(([scope, name, hue]) =>
      line(name, hue, timeline.slices.flatMap(({ start, longest_ms: { [scope]: longest } }) => (longest === undefined ? [] : [[start, longest]])),
        { showLine: false, pointRadius: timeline.slices.length > 300 && scope !== "full" ? 1.5 : 3, borderWidth: 0 }));
    addChartOverTime("Pauses", 180, dots, duration);
    if (!hasTime) return;
    showPhasesOverTime();
    showRates();
  }

  function showHistogram() {
    const bars = pauses.histogram;
    byId("histogram").hidden = bars.length === 0;
    new Chart(addCanvas("histogram", "Pauses by length", 220), {
      type: "bar",
      data: {
        labels: bars.map((bar) => `${digits(bar.from_ms)}–${digits(bar.below_ms)}`),
        datasets: SCOPES.filter(([scope]) => bars.some((bar) => bar[scope] > 0)).map(([scope, label, hue]) => ({
          label,
          data: bars.map((bar) => bar[scope] || NaN),
          backgroundColor: themeColour(hue),
          minBarLength: 2, // One long pause among thousands must show.
        })),
      },
      options: {
        interaction: { mode: "index", intersect: false },
        scales: { x: { stacked: true, title: { display: true, text: "milliseconds" } }, y: { stacked: true, ticks: { precision: 0 } } },
      },
    });
  }

  /** @type {(section: string, headings: string[], rows: [string[], Durations][]) => void} */
  const showDurations = (section, headings, rows) => {
    byId(section).hidden = rows.length === 0 || rows[0][1].count === 0;
    if (byId(section).hidden) return;
    /** @type {(tag: "th" | "td", names: string[], numbers: string[]) => HTMLElement} */
    const row = (tag, names, numbers) =>
      element("tr", {}, ...names.map((name) => element(tag, {}, name)), ...numbers.map((number) => element(tag, { class: "number" }, number)));
    byId(section).append(element("table", {},
      row("th", headings, ["Count", "Total", "Median", "90%", "99%", "99.9%", "Longest"]),
      ...rows.map(([names, each]) => row("td", names,
        [digits(each.count), ...[each.total_ms, each.p50_ms, each.p90_ms, each.p99_ms, each.p999_ms, each.max_ms].map(duration)]))));
  };

  function showTables() {
    /** @type {<Row extends Durations>(rows: Row[], names: (row: Row) => string[]) => [string[], Durations][]} */
    const costliestFirst = (rows, names) => [...rows].sort((a, b) => b.total_ms - a.total_ms).map((row) => [names(row), row]);
    showDurations("kinds", ["Kind"], [...costliestFirst(pauses.by_kind, (row) => [row.kind]), [["All"], pauses]]);
    showDurations("causes", ["Kind", "Cause"], costliestFirst(pauses.by_cause, (row) => [row.kind, row.cause]));
    showDurations("phases", ["Phase"], costliestFirst(report.concurrent_phases, (row) => [row.name]));

    const { total, not_understood: count, first_not_understood: first } = report.lines;
    byId("lines").hidden = count === 0;
    byId("lines").append(
      element("h2", {}, `Not understood: ${digits(count)} of ${digits(total)} lines${count > first.length ? `; the first ${first.length}` : ""}`),
      element("table", {}, ...first.map(({ file, line, text }) =>
        element("tr", {}, element("td", { class: "faint" }, `${file}:${line}`), element("td", {}, text)))));
  }

  Object.assign(Chart.defaults, { animation: false, maintainAspectRatio: false, color: themeColour("faint"), borderColor: themeColour("rule") });
  Chart.defaults.font.family = "system-ui, sans-serif";
  Chart.defaults.font.size = 11;
  Object.assign(Chart.defaults.plugins.legend, { align: "end" });
  Object.assign(Chart.defaults.plugins.legend.labels, { boxWidth: 10, boxHeight: 10, padding: 6 });
  showFigures();
  showFindings();
  showOverTime();
  showHistogram();
  showTables();
}
