// The method area: loaders and their classes, and one class's statics and constant pool.
"use strict";

class TraceMethodArea {
  static STATES = ["loaded", "linked", "being initialised", "failed to initialise", "initialised"];
  static MOST_CLASSES = 100;

  /** @type {Trace.Class | undefined} Else the class of the frame that is shown. */ chosen;
  // Laying these out again is most of the time that a step takes, so they change only where they must.
  #shownClassCount = -1;
  /** @type {Trace.Class | undefined} */ #shownPool;

  /** @param {Trace.View} view */
  constructor(view) {
    this.view = view;
  }

  /** @param {Trace.Class} type */
  #chip(type) {
    const name = TraceWording.shortName(type.name);
    if (!type.isOwn) return element("span", { class: "chip", title: type.name }, name);
    const button = element("button", { class: "chip", title: type.name }, name);
    button.onclick = () => {
      this.chosen = type;
      this.show();
    };
    return button;
  }

  /** @param {Trace.Loader | undefined} parent @param {Trace.Class[]} classes @returns {Element[]} */
  #loaders(parent, classes) {
    return this.view.recording.loaders.filter((loader) => loader.parent === parent).flatMap((loader) => {
      const defined = classes.filter((type) => type.loader === loader);
      const children = this.#loaders(loader, classes);
      const shown = defined.slice(-TraceMethodArea.MOST_CLASSES).reverse();
      return defined.length + children.length === 0 ? [] : element("div", { class: "loader" },
        element("div", { class: "defined" }, element("b", { title: loader.fullName }, loader.name), " ", ...shown.map((type) => this.#chip(type)),
          element("span", { class: "faint" }, defined.length > shown.length ? ` and ${defined.length - shown.length} more` : "")), ...children);
    });
  }

  /** @param {Trace.Class} type */
  #pool(type) {
    const { recording, words, frame } = this.view;
    const inUse = frame?.method.holder === type ? TraceRecording.instructionOf(frame)?.[4] : 0;
    return type.pool.map(([index, kind, text]) => {
      const resolution = recording.resolutions.get(`${type.number} ${index}`);
      const isDirect = resolution !== undefined && resolution.step <= recording.position;
      const target = !isDirect ? ["symbolic"] : resolution.object !== 0 ? [words.object(resolution.object, true)]
        : [resolution.meaning, element("span", { class: "faint" }, resolution.target === undefined ? "" : ` · ${resolution.target.loader.name}`)];
      const classes = [isDirect ? "direct" : "symbolic", index === inUse && "current", resolution?.step === recording.position && "changed"];
      return element("tr", { class: classes.filter(Boolean).join(" "), title: text }, element("td", { class: "number" }, `#${index}`),
        element("td", { class: "faint" }, kind), element("td", {}, TraceWording.shortConstant(text)), element("td", {}, ...target));
    });
  }

  show() {
    const { recording, words, frame } = this.view;
    const classes = recording.classes.filter(({ name, firstStep }) => firstStep <= recording.position && !name.startsWith("[") && !name.includes("/0x"));
    const type = this.chosen ?? frame?.method.holder;
    if (classes.length !== this.#shownClassCount) byId("loaders").replaceChildren(...this.#loaders(undefined, classes));
    this.#shownClassCount = classes.length;
    if (type === undefined) return;
    const state = recording.contents.get(type.mirror)?.[0];
    const before = recording.before(recording.contents, type.mirror)?.[1];
    const statics = (type.mirror === 0 ? [] : recording.fieldsOf(type.mirror)).map(([name, value], index) =>
      element("span", { class: `slot ${before !== undefined && before[index] !== value ? "changed" : ""}` }, element("span", { class: "slot-name" }, name), words.value(value)));
    byId("class").replaceChildren(
      element("h3", {}, type.name, element("span", { class: "faint" }, ` · loader ${type.loader.name}${state ? ` · ${TraceMethodArea.STATES[Number(state.slice(1))]}` : ""}`)),
      ...(statics.length === 0 ? [] : [element("div", { class: "slots" }, element("span", { class: "caption" }, "statics"), ...statics)]));
    const pool = byId("pool");
    const rows = this.#pool(type);
    if (type === this.#shownPool) {
      pool.querySelectorAll("tr + tr").forEach((row, index) => !row.isEqualNode(rows[index]) && row.replaceWith(rows[index]));
    } else {
      const heading = element("tr", {}, element("th", { colspan: "3" }, "Constant pool"), element("th", {}, "Resolved to"));
      pool.replaceChildren(rows.length > 0 ? element("table", {}, heading, ...rows)
        : element("p", { class: "empty" }, "None of its methods is stepped through, so its constant pool is not recorded."));
    }
    this.#shownPool = type;
    TraceWording.reveal(pool, pool.querySelector(".changed") ?? pool.querySelector(".current"));
  }
}
