// How the recording's things are named on the page, and the small elements that all panels use.
"use strict";

class TraceWording {
  static SPACES = ["Eden", "Survivor", "Old", "Image"];
  static LOCKS = ["unlocked", "thin lock", "inflated lock", "biased"];
  static HUES = ["blue", "orange", "green", "purple", "sky"];
  /** @type {Record<string, string>} */
  static PRIMITIVES = { B: "byte", C: "char", D: "double", F: "float", I: "int", J: "long", S: "short", Z: "boolean" };

  /** @param {TraceRecording} recording @param {(object: number) => void} select */
  constructor(recording, select) {
    this.recording = recording;
    this.select = select;
  }

  /** @param {number} thread */
  static hueOf(thread) {
    return TraceWording.HUES[(thread + TraceWording.HUES.length - 1) % TraceWording.HUES.length];
  }

  /** @param {number} number @param {string} noun */
  static count(number, noun, plural = `${noun}s`) {
    return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
  }

  /** @param {number} number */
  static hex(number) {
    return `0x${number.toString(16)}`;
  }

  /** @param {string} name Of a class, with dots or slashes. */
  static shortName(name) {
    const [, brackets, rest] = /^(\[*)(.*?)(?:\/0x[0-9a-f]+)?$/s.exec(name) ?? ["", "", name];
    const element = brackets === "" ? rest : TraceWording.PRIMITIVES[rest] ?? rest.slice(1, -1);
    // A nested class goes by its own name, unless that is a number.
    return element.replace(/^.*[./]/s, "").replace(/^[^$]+(\$[A-Z]\w*)*\$(?=[A-Z]\w*$)/s, "") + "[]".repeat(brackets.length);
  }

  /** @param {Trace.Method} method */
  static methodName(method) {
    return `${TraceWording.shortName(method.holder.name)}.${method.name}`;
  }

  /** @param {string} text A constant as the class file has it: "java/io/PrintStream.println:(I)V". */
  static shortConstant(text) {
    return text.startsWith('"') ? text : text.replace(/:[^:]*$/, "").replace(/^[^.]+(?=\.)|^[^.(]*[/$][^.]*$/s, TraceWording.shortName);
  }

  /**
   * The variable that is in scope in that slot, if the class file names it.
   * @param {Trace.Method} method @param {number} index @param {number} slot
   */
  static localAt(method, index, slot) {
    const named = method.locals.find(([start, end, each]) => each === slot && start <= index && index < end);
    if (named !== undefined) return { name: named[3], descriptor: named[4] };
    return slot === 0 && !method.isStatic ? { name: "this", descriptor: "" } : undefined;
  }

  /** @param {number} thread */
  threadName(thread) {
    return this.recording.threads.get(thread)?.[0] ?? this.recording.threadNames[thread];
  }

  /** @param {Trace.Method} method @param {number} thread */
  activation(method, thread) {
    return `${method.name}()${this.recording.frames.size > 1 ? ` in ${this.threadName(thread)}` : ""}`;
  }

  /** @param {number} thread */
  thread(thread) {
    return element("span", { class: "thread-name", style: `--hue: var(--${TraceWording.hueOf(thread)})` }, this.threadName(thread));
  }

  /**
   * @param {Trace.Value} value That is no reference.
   * @param {string} descriptor What the source declares it as.
   */
  static plain(value, descriptor = "") {
    const text = value.slice(1).replace("nan", "NaN").replace("inf", "Infinity");
    switch (value[0] === "I" && /^[ZC]$/.test(descriptor) ? descriptor : value[0]) {
      case "Z": return String(text !== "0");
      case "C": return `'${JSON.stringify(String.fromCharCode(Number(text))).slice(1, -1)}'`;
      case "S": return JSON.stringify(value.slice(1));
      case "J": return `${text}L`;
      case "F": return `${text}f`;
      case "D": return /^-?\d+$/.test(text) ? `${text}.0` : text;
      default: return text;
    }
  }

  /** @param {number} object */
  typeOf(object) {
    const { type, length, mirrors } = this.recording.objects[object];
    if (mirrors !== undefined) return `${TraceWording.shortName(mirrors.name)}.class`;
    const name = TraceWording.shortName(type.name);
    return length < 0 ? name : name.replace("[]", `[${length}]`);
  }

  /**
   * What a string, a box or the like holds; else empty.
   * @param {number} object
   */
  textOf(object) {
    const text = this.recording.contents.get(object)?.[0];
    return text && this.recording.objects[object].mirrors === undefined ? TraceWording.plain(text) : "";
  }

  /**
   * A button that selects it.
   * @param {number} object
   */
  object(object, isBrief = false) {
    const text = this.textOf(object);
    const what = this.recording.objects[object].type.name === "java.lang.String" ? text : `${this.typeOf(object)} ${text}`.trim();
    const space = this.recording.headers.get(object)?.[1];
    const button = element("button", { class: `reference space-${space ?? "dead"}`, "data-object": `${object}`, title: what },
      isBrief ? `#${object}` : `#${object} ${what}`);
    button.onclick = (event) => {
      event.stopPropagation();
      this.select(object);
    };
    return button;
  }

  /** @param {Trace.Value} value */
  value(value, descriptor = "", isBrief = false) {
    const object = TraceRecording.objectIn(value);
    if (object !== 0) return this.object(object, isBrief);
    return element("span", { class: "value" }, value === "A0" ? "null" : TraceWording.plain(value, descriptor));
  }

  /** @param {Trace.Header} header */
  lock([, , , , state, owner]) {
    if (owner === 0) return TraceWording.LOCKS[state];
    return `${TraceWording.LOCKS[state]}${state === 3 ? " towards" : ", held by"} ${this.threadName(owner)}`;
  }

  /**
   * The variable or monitor that an action is on.
   * @param {Trace.Row} row
   */
  place({ object = 0, name = "" }) {
    const { mirrors } = this.recording.objects[object];
    if (mirrors !== undefined && name !== "") return `${TraceWording.shortName(mirrors.name)}.${name}`;
    return name === "" ? `#${object} ${this.typeOf(object)}` : `#${object}${name.startsWith("[") ? "" : "."}${name}`;
  }

  /**
   * Scrolls only the box, and only if need be.
   * @param {Element} box @param {Element | null | undefined} part
   */
  static reveal(box, part) {
    if (!part) return;
    const [outer, inner] = [box.getBoundingClientRect(), part.getBoundingClientRect()];
    if (inner.top < outer.top + 20 || inner.bottom > outer.bottom - 20) box.scrollTop += inner.top - outer.top - outer.height / 3;
  }

  /**
   * Lays curved arrows over a box, which must be positioned.
   * @param {HTMLElement} box
   * @param {[Element, Element, string][]} arrows From, to, and a class.
   */
  static drawArrows(box, arrows) {
    /** @type {(tag: string, attributes: Record<string, string>) => SVGElement} */
    const shape = (tag, attributes) => {
      const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
      for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
      return made;
    };
    const origin = box.getBoundingClientRect();
    const layer = shape("svg", { class: "arrows", width: `${box.scrollWidth}`, height: `${box.scrollHeight}`, "aria-hidden": "true" });
    for (const [from, to, kind] of arrows) {
      const [start, end] = [from.getBoundingClientRect(), to.getBoundingClientRect()];
      // One that goes left leaves on the left if it is clear of its target, and else swings round on the right.
      const goesRight = end.left >= start.right;
      const leavesLeft = end.right <= start.left;
      const [x0, y0] = [(leavesLeft ? start.left : start.right) - origin.left, start.top + start.height / 2 - origin.top];
      const [x1, y1] = [(goesRight ? end.left : end.right) - origin.left, end.top + Math.min(end.height / 2, 12) - origin.top];
      const bend = Math.max(goesRight || leavesLeft ? 14 : 26, Math.min(Math.abs(x1 - x0) / 2, goesRight || leavesLeft ? 60 : 40));
      const back = goesRight ? -1 : 1;
      const group = shape("g", { class: kind });
      group.append(
        shape("path", { d: `M${x0} ${y0} C${x0 + (leavesLeft ? -bend : bend)} ${y0} ${x1 + back * (bend + 6)} ${y1} ${x1 + back * 6} ${y1}` }),
        shape("polygon", { points: `${x1},${y1} ${x1 + back * 7},${y1 - 3.5} ${x1 + back * 7},${y1 + 3.5}` }));
      layer.append(group);
    }
    box.append(layer);
  }
}
