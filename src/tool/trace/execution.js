// The panels of source, bytecode and threads.
"use strict";

class TraceExecution {
  /**
   * java.lang.Thread.threadStatus.
   * @type {Record<number, string>}
   */
  static STATES = { 0x5: "runnable", 0xe1: "sleeping", 0x191: "waiting", 0x1a1: "waiting", 0x291: "parked", 0x2a1: "parked", 0x401: "blocked", 0x2: "ended" };
  static MOST_FRAMES = 40;
  static MOST_THREADS = 24;
  static TOKENS = new RegExp(
    String.raw`(\/\/.*|\/\*[^]*?\*\/)|("""[^]*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+')|\b(${(
      "abstract assert boolean break byte case catch char class continue default do double else enum extends false final " +
      "finally float for if implements import instanceof int interface long native new null package private protected public " +
      "record return short static super switch synchronized this throw throws transient true try var void volatile while"
    ).replaceAll(" ", "|")})\b`, "g");

  /** @type {string | undefined} */ #shownFile;
  /** @type {Trace.Method | undefined} */ #shownMethod;

  /** @param {Trace.View} view @param {Record<string, string>} sources */
  constructor(view, sources) {
    this.view = view;
    this.sources = new Map(Object.entries(sources));
  }

  show() {
    const { frame } = this.view;
    if (frame !== undefined) {
      this.#showSource(frame);
      this.#showBytecode(frame);
    }
    this.#showThreads();
  }

  /** @param {string} text */
  static #colouredLines(text) {
    /** @type {(Node | string)[][]} */
    const lines = [[]];
    const parts = text.replace(/\r\n?/g, "\n").split(TraceExecution.TOKENS);
    for (const [position, part] of parts.entries()) {
      const kind = ["", "comment", "literal", "keyword"][position % 4];
      for (const [index, piece] of (part?.split("\n") ?? []).entries()) {
        if (index > 0) lines.push([]);
        lines[lines.length - 1].push(kind === "" ? piece : element("span", { class: kind }, piece));
      }
    }
    return lines;
  }

  /**
   * Goes to the next step that suits, starting over at the end.
   * @param {(frame: Trace.Frame) => boolean} suits
   */
  #runTo(suits) {
    const { steps, position } = this.view.recording;
    for (let ahead = 1; ahead <= steps.length; ahead++) {
      const { frame } = steps[(position + ahead) % steps.length];
      if (frame !== undefined && suits(frame)) return this.view.go((position + ahead) % steps.length);
    }
  }

  /** @param {HTMLElement} box @param {Element | undefined} current */
  static #markCurrent(box, current) {
    box.querySelector(".current")?.classList.remove("current");
    current?.classList.add("current");
    TraceWording.reveal(box, current);
  }

  /** @param {Trace.Frame} frame */
  #showSource({ method, line }) {
    const box = byId("source");
    const file = method.holder.source;
    const text = this.sources.get(file);
    byId("source-name").textContent = `${file || method.holder.name}${line > 0 ? `:${line}` : ""}`;
    if (file !== this.#shownFile) {
      const lines = text === undefined ? [] : TraceExecution.#colouredLines(text);
      box.replaceChildren(element("div", {}, ...lines.map((parts, index) => {
        const number = element("span", { class: "gutter", title: "Run to this line" }, `${index + 1}`);
        number.onclick = () => this.#runTo((frame) => frame.line === index + 1 && frame.method.holder.source === file);
        return element("div", { class: "line" }, number, ...parts);
      })));
      const advice = file === "" ? "This class does not name its source file." : `${file} was not found. Name its folder with --sources.`;
      if (text === undefined) box.append(element("p", { class: "empty" }, advice));
    }
    this.#shownFile = file;
    TraceExecution.#markCurrent(box, box.children[0].children[line - 1]);
  }

  /** @param {Trace.Frame} frame */
  #showBytecode({ method, index, line }) {
    const box = byId("bytecode");
    byId("method-name").textContent = TraceWording.methodName(method);
    if (method !== this.#shownMethod) {
      box.replaceChildren(element("div", {}, ...method.code.map(([at, mnemonic, operands, , constant]) => {
        const number = element("span", { class: "gutter", title: "Run to this instruction" }, `${at}`);
        number.onclick = () => this.#runTo((frame) => frame.method === method && frame.index === at);
        const detail = constant === 0 ? operands : `#${constant} ${TraceWording.shortConstant(operands)}`;
        return element("div", { class: "line", title: operands }, number, `${mnemonic} `, element("span", { class: "faint" }, detail));
      })));
    }
    this.#shownMethod = method;
    const rows = box.children[0].children;
    method.code.forEach((instruction, position) => rows[position].classList.toggle("same-line", instruction[3] === line));
    TraceExecution.#markCurrent(box, rows[method.code.findIndex(([at]) => at === index)]);
  }

  /** @param {Trace.Frame} frame */
  static #returnPoint({ caller }) {
    if (caller === undefined) return "returns to the VM";
    const next = caller.method.code.find(([index]) => index > caller.index);
    // A class initialiser or a loader interrupts an instruction, which then goes on.
    const isCall = TraceRecording.instructionOf(caller)?.[1].startsWith("invoke");
    const place = next === undefined ? "" : ` at pc ${isCall ? next[0] : caller.index}`;
    return `returns to ${TraceWording.methodName(caller.method)}${place}`;
  }

  /** @param {Trace.Frame} frame @param {Trace.Frame | undefined} callee @param {Trace.Frame | undefined} earlier */
  #steppedFrame(frame, callee, earlier) {
    const { words } = this.view;
    const { method, index } = frame;
    const locals = frame.locals.flatMap((value, slot) => {
      if (value === "") return [];
      const local = TraceWording.localAt(method, index, slot);
      const isNew = earlier !== undefined && earlier.locals[slot] !== value;
      const isUnnamed = local === undefined && method.locals.length > 0;
      return element("span", { class: `slot ${isNew ? "changed" : ""} ${isUnnamed ? "unnamed" : ""}`, title: isUnnamed ? "Out of scope, or the compiler's own" : "" },
        element("span", { class: "slot-name" }, element("sup", {}, `${slot}`), local?.name ?? ""), words.value(value, local?.descriptor));
    });
    // The arguments are the callee's by now.
    const passed = callee === undefined || callee.method.name === "<clinit>" ? 0 : TraceRecording.instructionOf(frame)?.[5] ?? 0;
    const operands = frame.operands.slice(0, Math.max(0, frame.operands.length - passed)).map((value, position) =>
      element("span", { class: `slot ${earlier !== undefined && earlier.operands[position] !== value ? "changed" : ""}` }, words.value(value)));
    /** @type {(name: string, slots: Element[]) => Element} */
    const part = (name, slots) =>
      element("div", { class: `slots ${name}` }, element("span", { class: "caption" }, name), ...(slots.length > 0 ? slots : [element("span", { class: "faint" }, "empty")]));
    const card = element("div", { class: `frame ${frame === this.view.frame ? "shown" : ""}` },
      element("div", { class: "frame-title" }, element("b", { title: method.holder.name + method.descriptor }, TraceWording.methodName(method)),
        element("span", {}, `pc ${index}${frame.line > 0 ? `, line ${frame.line}` : ""}`), element("span", { class: "faint return" }, TraceExecution.#returnPoint(frame))),
      part("locals", locals), part("operands", operands));
    card.onclick = () => this.view.showFrame(frame);
    return card;
  }

  /** @param {Trace.Frame} frame */
  static #otherFrame({ method, line }) {
    const kind = method.isNative ? "native" : method.holder.isOwn ? "not stepped" : method.isHidden ? "generated" : "library";
    return element("div", { class: `frame other ${method.isNative ? "native" : ""}`, title: method.holder.name + method.descriptor },
      element("span", { class: "tag" }, kind), ` ${TraceWording.methodName(method)}${line > 0 ? `:${line}` : ""}`);
  }

  /** @param {number} thread */
  #framesOf(thread) {
    const { recording } = this.view;
    const newest = recording.frames.get(thread);
    let earlier = recording.before(recording.frames, thread);
    while (earlier !== undefined && earlier.depth > (newest?.depth ?? 0)) earlier = earlier.caller;
    /** @type {Element[]} */ const cards = [];
    /** @type {Element[]} */ let others = [];
    const closeRun = () => {
      const summary = element("summary", {}, `${others.length} frames that are not stepped through`);
      cards.push(...(others.length > 2 ? [element("details", { class: "frame other" }, summary, ...others)] : others));
      others = [];
    };
    let [frame, callee] = [newest, /** @type {Trace.Frame | undefined} */ (undefined)];
    for (; frame !== undefined && cards.length < TraceExecution.MOST_FRAMES; [frame, callee] = [frame.caller, frame]) {
      if (frame.method.isNative || frame.method.code.length > 0) {
        closeRun();
        const comparable = frame === newest && earlier?.method === frame.method && earlier.depth === frame.depth ? earlier : undefined;
        cards.push(frame.method.code.length > 0 ? this.#steppedFrame(frame, callee, comparable) : TraceExecution.#otherFrame(frame));
      } else {
        others.push(TraceExecution.#otherFrame(frame));
      }
    }
    closeRun();
    if (frame !== undefined) cards.push(element("div", { class: "frame other" }, TraceWording.count(frame.depth, "older frame")));
    return cards;
  }

  #showThreads() {
    const { recording, words } = this.view;
    const current = recording.step.thread;
    const threads = [...recording.threads].sort(([first], [second]) => Number(second === current) - Number(first === current) || first - second);
    const sections = threads.slice(0, TraceExecution.MOST_THREADS).map(([thread, [, status]]) => {
      const frame = recording.frames.get(thread);
      const state = thread === current && !recording.step.collection ? "taking this step" : TraceExecution.STATES[status] ?? "";
      const counter = frame === undefined ? "" : frame.method.isNative ? " · in native code, so no pc" : ` · pc ${frame.index}`;
      return element("div", { class: "thread", style: `--hue: var(--${TraceWording.hueOf(thread)})` },
        element("div", { class: "thread-title" }, words.thread(thread), element("span", { class: "faint" }, `${state}${counter}`)), ...this.#framesOf(thread));
    });
    if (threads.length > sections.length) sections.push(element("div", { class: "faint" }, TraceWording.count(threads.length - sections.length, "more thread")));
    byId("threads").replaceChildren(...sections);
  }
}
