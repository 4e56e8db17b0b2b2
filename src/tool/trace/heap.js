// The heap as trees of objects, labelled with the roots that hold them; and one object in full.
"use strict";

class TraceHeap {
  static MOST_CARDS = 40;
  static MOST_UNREACHED = 16;
  static MOST_ROWS = 8;
  static MOST_LABELS = 3;
  static CROWD = 20;

  /** @type {Map<number, Trace.Arrival>} In the order of the search. */ arrivals = new Map();
  /** @type {{name: string, detail: string, object: number, isStatic: boolean}[]} */ #roots = [];
  #revealed = 0;

  /** @param {Trace.View} view */
  constructor(view) {
    this.view = view;
  }

  #findRoots() {
    const { recording, words } = this.view;
    this.#roots = [];
    /** @type {(name: string, detail: string, value: Trace.Value, isStatic?: boolean) => void} */
    const add = (name, detail, value, isStatic = false) => {
      const object = TraceRecording.objectIn(value);
      if (recording.headers.has(object)) this.#roots.push({ name, detail, object, isStatic });
    };
    const current = recording.step.thread;
    for (const [thread, newest] of [...recording.frames].sort(([first], [second]) => Number(second === current) - Number(first === current) || first - second)) {
      let isCalling = false;
      for (let frame = /** @type {Trace.Frame | undefined} */ (newest); frame !== undefined; frame = frame.caller) {
        const { method, index } = frame;
        const detail = words.activation(method, thread);
        frame.locals.forEach((value, slot) => add(TraceWording.localAt(method, index, slot)?.name ?? `local ${slot}`, detail, value));
        // What was passed to the library is most likely still held there.
        const passed = isCalling ? TraceRecording.instructionOf(frame)?.[5] ?? 0 : 0;
        frame.operands.slice(0, frame.operands.length - passed).forEach((value) => add("operand", detail, value));
        isCalling = method.code.length > 0 && method.name !== "<clinit>";
      }
    }
    for (const type of recording.classes.filter((each) => each.isOwn && recording.headers.has(each.mirror))) {
      for (const [name, value] of recording.fieldsOf(type.mirror)) add(name, `static in ${TraceWording.shortName(type.name)}`, value, true);
    }
  }

  /** Breadth first from the frames, then from the statics, and through referents only once nothing else is left. */
  search() {
    const { recording } = this.view;
    this.#findRoots();
    this.arrivals = new Map();
    /** @type {[number, Trace.Arrival][][]} */
    const waves = [false, true].map((wanted) => this.#roots.filter(({ isStatic }) => isStatic === wanted)
      .map(({ name, detail, object }) => [object, { from: 0, place: `${name} (${detail})`, isWeak: false }]));
    for (const wave of waves) {
      /** @type {typeof wave} */ const referents = [];
      for (const [object, arrival] of wave) {
        if (this.arrivals.has(object) || !recording.headers.has(object)) continue;
        this.arrivals.set(object, arrival);
        for (const [place, value] of recording.fieldsOf(object)) {
          const isReferent = place === "referent";
          (isReferent ? referents : wave).push([TraceRecording.objectIn(value), { from: object, place, isWeak: arrival.isWeak || isReferent }]);
        }
      }
      if (referents.length > 0) waves.push(referents);
    }
  }

  /** @param {number} object */
  #rows(object, most = Infinity) {
    const { recording, words } = this.view;
    const before = recording.before(recording.contents, object)?.[1];
    const fields = recording.fieldsOf(object).map(([name, value], index) => ({ name, value, isNew: before !== undefined && before[index] !== value }));
    const { length } = recording.objects[object];
    // Of a sparse table, the entries say more than the gaps.
    const telling = length > most ? fields.filter(({ value, isNew }) => value !== "A0" || isNew) : fields;
    const shown = telling.filter(({ isNew }, position) => position < most || isNew);
    const rows = shown.map(({ name, value, isNew }) =>
      element("div", { class: `field ${isNew ? "changed" : ""}`, "data-field": name }, element("span", { class: "faint" }, name), words.value(value, "", most !== Infinity)));
    const omitted = recording.contents.has(object) ? Math.max(length, fields.length) - shown.length : 0;
    return omitted > 0 ? [...rows, element("div", { class: "field faint" }, `${omitted.toLocaleString("en")} more`)] : rows;
  }

  /** @param {number} object @param {Trace.Header} header */
  #card(object, header) {
    const { recording, words } = this.view;
    const [, space, age, hash, lock] = header;
    const before = recording.before(recording.headers, object);
    /** @type {(parts: number[], text: string) => Element} */
    const part = (parts, text) => element("span", { class: before !== undefined && parts.some((each) => before[each] !== header[each]) ? "changed" : "" }, text);
    const { mirrors } = recording.objects[object];
    const text = mirrors === undefined ? words.textOf(object) : `defined by ${mirrors.loader.name}`;
    const classes = ["object", `space-${space}`, object === this.view.selected && "selected", !recording.watched.has(object) && "stale"];
    const card = element("div", { class: classes.filter(Boolean).join(" "), "data-card": `${object}`, title: recording.objects[object].type.name },
      element("div", { class: "object-title" }, element("b", {}, `#${object} ${words.typeOf(object)}`), part([1], TraceWording.SPACES[space])),
      element("div", { class: "object-header" }, part([2], `age ${age}`), part([3], hash === 0 ? "no hash" : `hash ${TraceWording.hex(hash)}`), part([4, 5], lock === 0 ? "unlocked" : words.lock(header))),
      ...(text === "" ? [] : [element("div", { class: "field value" }, text)]), ...this.#rows(object, TraceHeap.MOST_ROWS));
    card.onclick = () => this.view.select(object);
    return card;
  }

  /**
   * Each object stands to the right of one that refers to it. Roots play no part in that, so a step seldom moves one.
   * @param {number[]} objects @param {Map<number, HTMLElement>} cards Which this adds to.
   */
  #forest(objects, cards) {
    const { recording } = this.view;
    // In a crowd, what the newest frame holds comes first.
    const waiting = new Set(objects.length > TraceHeap.CROWD ? objects : [...objects].sort((first, second) => first - second));
    /** @type {(object: number) => number[]} */
    const targetsOf = (object) => recording.fieldsOf(object).map(([, value]) => TraceRecording.objectIn(value));
    const referred = new Set(objects.flatMap((object) => targetsOf(object).filter((target) => target !== object)));
    /** @type {(object: number) => Element} */
    const tree = (object) => {
      const card = this.#card(object, /** @type {Trace.Header} */ (recording.headers.get(object)));
      cards.set(object, card);
      const roots = this.#roots.filter((root) => root.object === object);
      const labels = roots.slice(0, TraceHeap.MOST_LABELS).map(({ name, detail }) =>
        element("span", { class: "root", title: `A root: ${name} (${detail})` }, element("b", {}, name), element("span", { class: "faint" }, detail)));
      if (roots.length > labels.length) labels.push(element("span", { class: "root faint" }, `+${roots.length - labels.length}`));
      const children = targetsOf(object).filter((target) => waiting.delete(target)).map(tree);
      return element("div", { class: "tree" }, element("div", {}, element("div", { class: "roots" }, ...labels), card),
        ...(children.length === 0 ? [] : [element("div", { class: "branches" }, ...children)]));
    };
    // What is left after those that nothing refers to lies on or beyond a cycle.
    const tops = [...[...waiting].filter((object) => !referred.has(object)), ...waiting];
    return element("div", { class: "forest" }, ...tops.flatMap((object) => (waiting.delete(object) ? tree(object) : [])));
  }

  show() {
    const { recording, selected } = this.view;
    const onPath = new Set();
    for (let object = selected; this.arrivals.has(object); object = this.arrivals.get(object)?.from ?? 0) onPath.add(object);
    const showsPath = onPath.size <= TraceHeap.MOST_CARDS;
    const reached = [...this.arrivals.keys()].filter((object, position) => position < TraceHeap.MOST_CARDS || (showsPath && onPath.has(object)));
    const unreached = [...recording.headers.keys()].filter((object) => !this.arrivals.has(object) && recording.objects[object].type.isOwn)
      .sort((first, second) => second - first);

    /** @type {Map<number, HTMLElement>} */ const cards = new Map();
    const graph = element("div", { class: "graph" }, this.#forest(reached, cards));
    if (reached.length === 0) graph.append(element("p", { class: "empty" }, "No frame or static field holds an object."));
    if (this.arrivals.size > reached.length) {
      const count = TraceWording.count(this.arrivals.size - reached.length, "further object is", "further objects are");
      graph.append(element("p", { class: "faint" }, `${count} reached. Click a reference to follow it.`));
    }
    if (unreached.length > 0) {
      const count = TraceWording.count(unreached.length, "object");
      graph.append(element("h3", {}, "Out of reach ", element("span", { class: "faint" }, `${count} of the program's classes, not collected yet`)),
        this.#forest(unreached.slice(0, TraceHeap.MOST_UNREACHED), cards));
    }
    const box = byId("heap");
    const { scrollLeft, scrollTop } = box;
    box.replaceChildren(graph);

    /** @type {[Element, Element, string][]} */ const arrows = [];
    for (const [object, card] of cards) {
      for (const row of card.querySelectorAll("[data-field]")) {
        const target = Number(row.querySelector("[data-object]")?.getAttribute("data-object"));
        const isOnPath = onPath.has(target) && this.arrivals.get(target)?.from === object;
        const other = cards.get(target);
        if (other !== undefined) arrows.push([row, other, `${row.getAttribute("data-field") === "referent" ? "weak" : ""} ${isOnPath ? "on-path" : ""}`]);
      }
    }
    TraceWording.drawArrows(graph, arrows);
    box.scrollTo(scrollLeft, scrollTop);
    if (selected !== this.#revealed) cards.get(selected)?.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.#revealed = selected;
  }

  /**
   * From a root to the object, or why there is no such path.
   * @param {number} object @returns {(Node | string)[]}
   */
  pathTo(object) {
    const { recording, words } = this.view;
    const [mostLinks, arrival, found] = [12, this.arrivals.get(object), recording.paths.get(object)];
    /** @type {(place: string, holds: Node | string, position: number) => Element} */
    const link = (place, holds, position) => element("span", { class: "link" }, position === 0 ? element("b", {}, place) : ` ${place.startsWith("[") ? "" : "."}${place}`, " → ", holds);
    if (arrival !== undefined) {
      /** @type {[string, number][]} */ const chain = [];
      for (let at = object; at !== 0; at = this.arrivals.get(at)?.from ?? 0) chain.unshift([this.arrivals.get(at)?.place ?? "", at]);
      /** @type {(Node | string)[]} */ const links = chain.map(([place, at], position) => link(place, words.object(at), position));
      if (links.length > mostLinks) links.splice(mostLinks / 2, links.length - mostLinks, ` … ${links.length - mostLinks} more … `);
      return arrival.isWeak ? [...links, element("span", { class: "faint" }, " (no strong path from these roots)")] : links;
    }
    if (Array.isArray(found)) return found.map(([place, holds], position) => link(place, holds.startsWith("class ") ? holds : TraceWording.shortName(holds), position));
    if (recording.objects[object].mirrors !== undefined) return ["the class's loader"];
    if (recording.headers.get(object)?.[1] === 3) return ["the boot snapshot, whose objects never die"];
    if (found === true) return ["nothing: it is garbage that the last collection did not look for"];
    return ["no traced frame or static field: it is garbage, unless the library or the VM holds it"];
  }

  showSelected() {
    const { recording, words, selected: object } = this.view;
    const [box, header] = [byId("object"), recording.headers.get(object)];
    if (object === 0) return box.replaceChildren(element("p", { class: "empty" }, "Click an object or a reference to see its header, its fields and its path from a root."));
    const { type, size, firstStep } = recording.objects[object];
    const title = element("h3", {}, `#${object} ${type.name} `, element("span", { class: "value" }, words.textOf(object)));
    if (header === undefined) {
      const end = recording.collections.find(({ died }) => died.has(object));
      return box.replaceChildren(title, element("p", {}, recording.position < firstStep ? `It is first seen at step ${firstStep + 1}.` : `It died in collection ${end?.number}.`));
    }
    const [address, space, age, hash, lock] = header;
    /** @type {(name: string, bits: number, text: string) => Element} */
    const bitField = (name, bits, text) => element("div", { style: `flex: ${bits + 8}` }, element("span", { class: "faint" }, `${name}, ${bits} bits`), text);
    box.replaceChildren(title,
      element("p", {}, `${size.toLocaleString("en")} bytes at ${TraceWording.hex(address)}, in ${["Eden", "a survivor space", "the old generation", "the boot snapshot's image"][space]}. Its class's loader is ${type.loader.fullName}.`),
      element("div", { class: "header-bits" }, bitField("class", 22, TraceWording.shortName(type.name)), bitField("age", 4, `${age}`), bitField("lock", 2, words.lock(header)),
        bitField("hash", 31, lock === 3 ? "holds the owner instead" : hash === 0 ? "not asked for yet" : TraceWording.hex(hash))),
      element("h3", {}, "Path from a root"), element("p", { class: "path" }, "Kept by ", ...this.pathTo(object)),
      ...(recording.fieldsOf(object).length === 0 ? [] : [element("h3", {}, recording.watched.has(object) ? "Fields" : "Fields, as last seen"), element("div", { class: "fields" }, ...this.#rows(object))]));
  }
}
