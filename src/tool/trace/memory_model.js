// The memory model's actions, with the happens-before edges that the VM's vector clocks gave.
"use strict";

class TraceMemoryModel {
  static MOST_ROWS = 60;
  static MOST_LANES = 6;
  static MOST_COPIES = 4;
  static NAMES = { read: "read · load · use", write: "assign · store · write", lock: "lock", unlock: "unlock" };

  /** @type {Trace.Row[]} */ rows = [];
  /** @type {Set<string>} The variables and monitors that several threads use. */ shared = new Set();
  /** @type {Map<number, Trace.ThreadState>} */ #threads = new Map();
  /** @type {Map<number, Trace.Row>} By step. */ #releases = new Map();
  /** @type {Map<string, Trace.Place>} */ #places = new Map();

  /** @param {Trace.Step[]} steps Those so far. */
  constructor(steps) {
    this.steps = steps;
  }

  /** @param {Trace.Row} row */
  static keyOf({ object, name }) {
    return `${object} ${name}`;
  }

  /** @param {number} thread */
  #stateOf(thread) {
    /** @type {Trace.ThreadState} */
    const state = this.#threads.get(thread) ?? { last: -1, pending: [], knowledge: [{ since: -1, steps: new Map() }] };
    this.#threads.set(thread, state);
    return state;
  }

  /**
   * For each other thread, its latest step that happens before this one.
   * @param {number} thread @param {number} step
   */
  #knowledgeAt(thread, step) {
    const { knowledge } = this.#stateOf(thread);
    let position = knowledge.length - 1;
    while (knowledge[position].since > step) position--;
    return knowledge[position].steps;
  }

  /** @param {Trace.Frame | undefined} frame */
  static #calleeAt(frame) {
    if (frame?.method.isNative) return TraceWording.methodName(frame.method);
    const instruction = TraceRecording.instructionOf(frame);
    return instruction?.[1].startsWith("invoke") ? TraceWording.shortConstant(instruction[2]) : undefined;
  }

  /** @param {number} step */
  #releaseAt(step) {
    const known = this.#releases.get(step);
    if (known !== undefined) return known;
    const { thread, frame } = this.steps[step];
    const leaves = frame?.method.name === "<clinit>" ? `${TraceWording.shortName(frame.method.holder.name)} is initialised` : `${frame?.method.name} ends`;
    const isLeaving = /return|athrow/.test(TraceRecording.instructionOf(frame)?.[1] ?? "");
    const row = { thread, step, order: step + 0.9, from: [], label: TraceMemoryModel.#calleeAt(frame) ?? (isLeaving ? leaves : "releases") };
    this.rows.push(row);
    this.#releases.set(step, row);
    return row;
  }

  /** @param {number} thread @param {number[]} sources */
  addEdges(thread, sources) {
    const state = this.#stateOf(thread);
    const known = new Map(this.#knowledgeAt(thread, Infinity));
    // The latest first, since it may have known the others.
    for (const source of [...sources].sort((first, second) => second - first)) {
      const other = this.steps[source].thread;
      if ((known.get(other) ?? -1) >= source) continue;
      for (const [each, step] of this.#knowledgeAt(other, source)) known.set(each, Math.max(step, known.get(each) ?? -1));
      known.set(other, source);
      state.pending.push(this.#releaseAt(source));
    }
    state.knowledge.push({ since: this.steps.length, steps: known });
  }

  /** @param {Extract<Trace.Entry, ["action", ...any]>} entry */
  addAction([, thread, kind, object, name, value, isVolatile]) {
    const state = this.#stateOf(thread);
    /** @type {Trace.Row} */
    const row = { thread, step: state.last, order: this.steps.length - 0.5, from: state.pending.splice(0), kind, object, name, value, isVolatile: isVolatile === 1 };
    this.rows.push(row);
    if (kind === "unlock" || (kind === "write" && row.isVolatile)) this.#releases.set(row.step, row);

    const key = TraceMemoryModel.keyOf(row);
    /** @type {Trace.Place} */
    const place = this.#places.get(key) ?? { user: thread, reads: new Map() };
    this.#places.set(key, place);
    if (place.user !== thread) this.shared.add(key);
    if (name === "" || row.isVolatile) return;
    const known = this.#knowledgeAt(thread, Infinity);
    row.racesWith = [place.write, ...(kind === "write" ? place.reads.values() : [])]
      .find((other) => other !== undefined && other.thread !== thread && (known.get(other.thread) ?? -1) < other.step);
    if (kind === "read") place.reads.set(thread, row);
    else Object.assign(place, { write: row, reads: new Map() });
  }

  /** @param {number} thread Which has taken the latest step. */
  addStep(thread) {
    const state = this.#stateOf(thread);
    const step = this.steps.length - 1;
    if (state.pending.length > 0) {
      const [before, now] = [this.steps[state.last]?.frame, this.steps[step].frame];
      const callee = (now?.depth ?? 0) <= (before?.depth ?? 0) ? TraceMemoryModel.#calleeAt(before) : undefined;
      const label = callee !== undefined ? `${callee} returns` : now?.index === 0 ? `${now.method.name} begins` : "acquires";
      this.rows.push({ thread, step, order: step - 0.1, from: state.pending.splice(0), label });
    }
    state.last = step;
  }

  finish() {
    this.rows.sort((first, second) => first.order - second.order);
  }

  /**
   * What each thread last loaded or assigned, beside what main memory holds.
   * @param {Trace.View} view @param {Trace.Row[]} rows @param {number[]} lanes
   */
  static #copies({ words }, rows, lanes) {
    /** @type {Map<string, Trace.Row[]>} Latest first. */ const variables = new Map();
    for (const row of rows.filter(({ name }) => name).slice(-2000).reverse()) {
      const key = TraceMemoryModel.keyOf(row);
      if (!variables.has(key) && variables.size < TraceMemoryModel.MOST_COPIES) variables.set(key, []);
      variables.get(key)?.push(row);
    }
    if (variables.size === 0) return [];
    // A thread gives up its copies when it acquires.
    const acquisitions = new Map(rows.filter(({ kind, from }) => kind === "lock" || from.length > 0).map(({ thread, order }) => [thread, order]));
    return [element("table", {},
      element("tr", {}, element("th", {}, "Working copies"), ...lanes.map((thread) => element("th", {}, words.thread(thread))), element("th", {}, "Main memory")),
      ...[...variables.values()].map((accesses) => element("tr", {},
        element("td", {}, `${accesses[0].isVolatile ? "volatile " : ""}${words.place(accesses[0])}`),
        ...lanes.map((lane) => {
          const copy = accesses.find(({ thread, order, isVolatile }) => thread === lane && !isVolatile && order >= (acquisitions.get(lane) ?? 0))?.value;
          const isStale = copy !== undefined && copy !== accesses[0].value;
          return element("td", { class: isStale ? "stale-copy" : "" }, ...(copy === undefined ? [] : [words.value(copy, "", true), isStale ? " stale" : ""]));
        }),
        element("td", {}, words.value(accesses[0].value ?? "", "", true)))))];
  }

  /** @param {Trace.View} view @param {Trace.Row} row */
  static #cell(view, row) {
    const { words } = view;
    const parts = row.kind === undefined ? [element("i", {}, row.label ?? "")] : [
      element("b", {}, TraceMemoryModel.NAMES[row.kind]), ` ${row.isVolatile ? "volatile " : ""}${words.place(row)}`,
      ...(row.value ? [" = ", words.value(row.value, "", true)] : [])];
    if (row.racesWith !== undefined) {
      parts.push(element("div", { class: "race" }, `races with a ${row.racesWith.kind} by ${words.threadName(row.racesWith.thread)}`));
    }
    const cell = element("div", { class: `action ${Math.ceil(row.order) === view.recording.position && (row.kind || row.from.length > 0) ? "changed" : ""}`, title: `Step ${row.step + 1}`, style: `--hue: var(--${TraceWording.hueOf(row.thread)})` }, ...parts);
    cell.onclick = () => view.go(Math.ceil(row.order));
    return cell;
  }

  /** @param {Trace.View} view @param {boolean} showsAll Also what only one thread uses. */
  show(view, showsAll) {
    const past = this.rows.filter((row) => row.order < view.recording.position &&
      (showsAll || row.kind === undefined || row.from.length > 0 || this.shared.has(TraceMemoryModel.keyOf(row))));
    const recent = past.slice(-TraceMemoryModel.MOST_ROWS);
    const lanes = [...new Set(recent.map(({ thread }) => thread).reverse())].slice(0, TraceMemoryModel.MOST_LANES).sort((first, second) => first - second);
    const cells = new Map(recent.filter(({ thread }) => lanes.includes(thread)).map((row) => [row, TraceMemoryModel.#cell(view, row)]));
    const columns = `grid-template-columns: repeat(${lanes.length}, minmax(0, 1fr))`;
    const chart = element("div", { class: "lanes", style: columns }, ...[...cells].map(([{ thread }, cell], position) => {
      cell.style.gridArea = `${position + 1} / ${lanes.indexOf(thread) + 1}`;
      return cell;
    }));
    byId("copies").replaceChildren(...TraceMemoryModel.#copies(view, past, lanes),
      element("div", { class: "lanes", style: columns }, ...lanes.map((thread) => view.words.thread(thread))));
    const box = byId("actions");
    box.replaceChildren(cells.size > 0 ? chart : element("p", { class: "empty" }, showsAll ? "No field has been accessed yet." : "Nothing that threads share has been accessed yet."));
    /** @type {[Element, Element, string][]} */ const arrows = [];
    for (const [row, cell] of cells) {
      for (const source of row.from) {
        const start = cells.get(source);
        if (start !== undefined) arrows.push([start, cell, "edge"]);
        else cell.append(element("div", { class: "faint" }, `after step ${source.step + 1} of ${view.words.threadName(source.thread)}`));
      }
    }
    TraceWording.drawArrows(chart, arrows);
    box.scrollTop = box.scrollHeight;
  }
}
