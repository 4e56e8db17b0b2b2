// The controls, the timeline and the sentence that says what a step does.
"use strict";
{
  /** @type {{command: string, sources: Record<string, string>, records: Trace.Entry[]}} */
  const data = pageData();
  const recording = new TraceRecording(data.records);
  const { steps } = recording;
  const last = steps.length - 1;
  const slider = /** @type {HTMLInputElement} */ (byId("slider"));
  const showsAll = /** @type {HTMLInputElement} */ (byId("shows-all"));

  /** @type {Trace.View} */
  const view = {
    recording,
    words: new TraceWording(recording, (object) => view.select(object)),
    selected: 0,
    frame: undefined,
    go(step) {
      recording.seek(step);
      methodArea.chosen = undefined;
      let frame = recording.frames.get(recording.step.thread || (steps[last - 1]?.thread ?? 0));
      while (frame !== undefined && frame.method.code.length === 0) frame = frame.caller;
      view.frame = frame ?? view.frame;
      if (recording.step.collection !== undefined) tab = "collection";
      show();
      byId("threads").scrollTop = 0;
    },
    select(object) {
      view.selected = object;
      tab = "object";
      show();
    },
    showFrame(frame) {
      view.frame = frame;
      show();
    },
  };
  const { words } = view;
  const execution = new TraceExecution(view, data.sources);
  const heap = new TraceHeap(view);
  const methodArea = new TraceMethodArea(view);
  const collection = new TraceCollection(view, heap);
  /** @type {Record<string, () => void>} */
  const panels = {
    "method-area": () => methodArea.show(),
    "memory-model": () => recording.model.show(view, showsAll.checked),
    collection: () => collection.show(),
    object: () => heap.showSelected(),
  };
  let tab = recording.model.shared.size > 0 ? "memory-model" : "method-area";
  showsAll.checked = recording.model.shared.size === 0;

  const ending = recording.limit === "steps" ? `The recording ended at its step limit, after ${TraceWording.count(last, "step")}, and the program went on. Raise it with --steps, or aim with --from and --only.`
    : recording.limit === "size" ? "The recording ended at its size limit, and the program went on. Aim it with --from and --only." : "The program has ended.";

  /** @returns {(Node | string)[]} */
  function narrate() {
    const { thread, frame, repeats, collection: collected } = recording.step;
    if (collected !== undefined) return [element("b", {}, TraceCollection.summary(collected))];
    if (frame === undefined) return [element("b", {}, ending)];
    const [, mnemonic, operands] = TraceRecording.instructionOf(frame) ?? [];
    const doing = frame.method.isNative ? [" enters the native method ", element("code", {}, TraceWording.methodName(frame.method))]
      : [" is about to run ", element("code", {}, `${mnemonic} ${TraceWording.shortConstant(operands ?? "")}`.trim())];
    const type = frame.method.holder;
    const resolved = type.pool.filter(([index]) => recording.resolutions.get(`${type.number} ${index}`)?.step === recording.position);
    const notes = [
      resolved.length > 0 && `Just resolved: ${resolved.slice(0, 3).map(([index, , text]) => `#${index} ${TraceWording.shortConstant(text)}`).join(", ")}.`,
      repeats && `It spun for ${TraceWording.count(repeats, "step")} in which nothing changed; they are left out.`,
    ];
    return [words.thread(thread), ...doing, " ", element("span", { class: "faint" }, notes.filter(Boolean).join(" "))];
  }

  /**
   * The nearest step that way that suits.
   * @param {number} way @param {(step: Trace.Step, index: number) => unknown} suits
   */
  function find(way, suits) {
    for (let index = recording.position + way; index >= 0 && index <= last; index += way) {
      if (suits(steps[index], index)) return index;
    }
    return undefined;
  }

  /**
   * Of this thread, passing over calls.
   * @param {number} way
   */
  function otherLine(way) {
    const { thread, frame } = recording.step;
    if (frame === undefined) return find(way, () => true);
    return find(way, ({ thread: other, frame: there }) => other === thread && there !== undefined &&
      (there.depth < frame.depth || (there.depth === frame.depth && (there.line !== frame.line || there.method !== frame.method))));
  }

  const raceSteps = new Set(recording.model.rows.filter(({ racesWith }) => racesWith).map(({ order }) => Math.ceil(order)));
  /** @type {[id: string, key: string, target: () => number | undefined][]} */
  const moves = [
    ["first", "Home", () => (recording.position > 0 ? 0 : undefined)],
    ["back", "ArrowLeft", () => find(-1, () => true)],
    ["forward", "ArrowRight", () => find(1, () => true)],
    ["last", "End", () => (recording.position < last ? last : undefined)],
    ["previous-line", "ArrowUp", () => otherLine(-1)],
    ["next-line", "ArrowDown", () => otherLine(1)],
    ["out", "o", () => find(1, ({ thread, frame }) => thread === recording.step.thread && frame && frame.depth < (recording.step.frame?.depth ?? 0))],
    ["previous-collection", "C", () => find(-1, (step) => step.collection)],
    ["next-collection", "c", () => find(1, (step) => step.collection)],
    ["next-race", "r", () => find(1, (_, index) => raceSteps.has(index))],
  ];

  /** @param {string} name */
  function openTab(name) {
    tab = name;
    for (const each of Object.keys(panels)) {
      byId(each).hidden = each !== tab;
      byId(`${each}-tab`).setAttribute("aria-selected", `${each === tab}`);
    }
    panels[tab]();
  }

  function show() {
    slider.value = `${recording.position}`;
    byId("position").textContent = recording.position === last ? "End" : `Step ${(recording.position + 1).toLocaleString("en")} of ${last.toLocaleString("en")}`;
    byId("narration").replaceChildren(...narrate());
    for (const [id, , target] of moves) /** @type {HTMLButtonElement} */ (byId(id)).disabled = target() === undefined;
    heap.search();
    execution.show();
    heap.show();
    openTab(tab);
    byId("cursor").style.left = `${timeline.scales.x.getPixelForValue(recording.position)}px`;
  }

  function drawTimeline() {
    const mostPoints = 1500;
    const stride = Math.ceil(steps.length / mostPoints);
    /** @type {Map<string, {x: number, y: number}[]>} Threads of one hue share a series. */ const series = new Map();
    steps.forEach(({ thread, frame }, x) => {
      if (frame === undefined || (x % stride !== 0 && steps[x - 1].thread === thread && steps[x + 1].thread === thread)) return;
      const hue = TraceWording.hueOf(thread);
      const points = series.get(hue) ?? [];
      series.set(hue, points);
      points.push({ x, y: frame.depth });
      if (steps[x + 1].thread !== thread) points.push({ x: x + 1, y: frame.depth }, { x: x + 1, y: NaN });
    });
    const depths = [...series.values()].flat().map(({ y }) => y).filter((y) => y > 0);
    const [low, high] = [depths.reduce((least, y) => Math.min(least, y), Infinity) - 1, depths.reduce((most, y) => Math.max(most, y), 0) + 1];
    /** @type {(marked: number[], pointStyle: "triangle" | "crossRot", hue: string) => import("chart.js").ChartDataset<"scatter">} */
    const marks = (marked, pointStyle, hue) => ({
      data: marked.map((x) => ({ x, y: high })), pointStyle, pointRadius: 4, borderColor: themeColour(hue), backgroundColor: themeColour(hue), clip: 8,
    });
    return new Chart(/** @type {HTMLCanvasElement} */ (byId("timeline")), {
      type: "scatter",
      data: {
        datasets: [
          marks(recording.collections.map(({ step }) => step), "triangle", "ink"),
          marks([...raceSteps], "crossRot", "red"),
          ...[...series].map(([hue, points]) => ({
            data: points, showLine: true, stepped: true, pointRadius: 0, borderWidth: 1.5, fill: "start",
            borderColor: themeColour(hue), backgroundColor: `${themeColour(hue)}40`,
          })),
        ],
      },
      options: {
        animation: false, maintainAspectRatio: false, events: [], layout: { padding: { top: 6, left: 8, right: 8 }, autoPadding: false },
        plugins: { legend: { display: false }, tooltip: { enabled: false } },
        scales: { x: { display: false, min: 0, max: last }, y: { display: false, min: low, max: high } },
      },
    });
  }

  const timeline = drawTimeline();
  byId("command").append(data.command);
  byId("command").title = data.command;
  if (recording.limit !== undefined) byId("limit").append(`Ended at the ${recording.limit === "steps" ? "step" : "size"} limit`);
  byId("limit").title = ending;
  byId("collection-moves").hidden = recording.collections.length === 0;
  byId("next-race").hidden = raceSteps.size === 0;
  slider.max = `${last}`;
  slider.oninput = () => view.go(Number(slider.value));
  showsAll.onchange = () => openTab(tab);
  for (const name of Object.keys(panels)) byId(`${name}-tab`).onclick = () => openTab(name);
  for (const [id, , target] of moves) byId(id).onclick = () => view.go(target() ?? recording.position);
  addEventListener("keydown", (event) => {
    const move = moves.find(([, key]) => key === event.key);
    if (move === undefined || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    byId(move[0]).click();
  });
  addEventListener("resize", () => {
    timeline.resize();
    show();
  });
  const followAddress = () => view.go(Number(/^#step=(\d+)$/.exec(location.hash)?.[1] ?? 1) - 1);
  addEventListener("hashchange", followAddress);
  followAddress();
}
