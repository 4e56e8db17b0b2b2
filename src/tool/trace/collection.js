// The latest collection: its roots, and what became of each object that the recording has named.
"use strict";

class TraceCollection {
  static MOST_ROWS = 40;

  /** @param {Trace.View} view @param {TraceHeap} heap */
  constructor(view, heap) {
    this.view = view;
    this.heap = heap;
  }

  /** @param {Trace.Collection} collection */
  static summary({ kind, cause, died, moves }) {
    const promoted = moves.filter(TraceCollection.#isPromotion).length;
    return `${kind} collection (${cause}): ${died.size} died, ${moves.length - promoted} moved, ${promoted} promoted`;
  }

  /** @param {Trace.Move} move */
  static #isPromotion({ before, after }) {
    return before[1] < 2 && after[1] === 2;
  }

  /**
   * A few of the cycles among the dead, by depth-first search.
   * @param {Trace.Collection} collection
   */
  static #cycles({ died }) {
    /** @type {number[][]} */ const cycles = [];
    const seen = new Set();
    /** @type {(object: number) => {object: number, next: number[]}} */
    const enter = (object) => {
      seen.add(object);
      return { object, next: [...new Set(died.get(object)?.[1].map(TraceRecording.objectIn))].filter((each) => died.has(each)) };
    };
    for (const start of died.keys()) {
      for (const path = seen.has(start) ? [] : [enter(start)]; path.length > 0 && cycles.length < 8;) {
        const next = path[path.length - 1].next.pop();
        const position = path.findIndex(({ object }) => object === next);
        if (next === undefined) path.pop();
        else if (position >= 0) cycles.push(path.slice(position).map(({ object }) => object));
        else if (!seen.has(next)) path.push(enter(next));
      }
    }
    return cycles;
  }

  /**
   * The program's own objects come first.
   * @template Item @param {string} title @param {Item[]} items @param {(item: Item) => number} objectOf @param {(item: Item) => Element} show
   */
  #section(title, items, objectOf, show) {
    /** @type {(item: Item) => number} */
    const rank = (item) => {
      const { type, mirrors } = this.view.recording.objects[objectOf(item)];
      return type.isOwn ? 0 : mirrors === undefined ? 1 : 2;
    };
    const shown = [...items].sort((first, second) => rank(first) - rank(second)).slice(0, TraceCollection.MOST_ROWS);
    const rest = items.length > shown.length ? [element("span", { class: "faint" }, `and ${items.length - shown.length} more`)] : [];
    return items.length === 0 ? [] : [element("h3", {}, `${title} (${items.length})`), element("div", { class: "fates", "data-fate": title }, ...shown.map(show), ...rest)];
  }

  show() {
    const { recording, words } = this.view;
    const collection = recording.collections.filter(({ step }) => step <= recording.position).at(-1);
    const box = byId("collection");
    if (collection === undefined) {
      const first = recording.collections[0];
      return box.replaceChildren(element("p", { class: "empty" }, first === undefined ? "No collection happened during the recording." : `The first collection is step ${first.step + 1}.`));
    }
    const isNow = collection.step === recording.position;
    /** @type {(bytes: number) => string} */
    const size = (bytes) => (bytes < 1 << 20 ? `${Math.round(bytes / 1024)} KB` : `${(bytes / (1 << 20)).toFixed(1)} MB`);
    /** @type {(...parts: (Node | string)[]) => Element} */
    const row = (...parts) => element("div", { class: "fate" }, ...parts);
    /** @type {(move: Trace.Move) => Element} */
    const showMove = ({ object, before, after }) => row(words.object(object),
      ` ${TraceWording.SPACES[before[1]]} → ${TraceWording.SPACES[after[1]]}, age ${before[2] === after[2] ? after[2] : `${before[2]} → ${after[2]}`} `,
      element("span", { class: "faint" }, `${TraceWording.hex(before[0])} → ${TraceWording.hex(after[0])}`),
      ...(isNow ? [element("div", { class: "path" }, "kept by ", ...this.heap.pathTo(object))] : []));
    /** @type {(name: string, detail: string, object: number) => Element} */
    const root = (name, detail, object) => element("span", { class: "root" }, element("b", {}, name), element("span", { class: "faint" }, `${detail} `), words.object(object, true));
    /** @type {(root: Trace.Root) => Element} */
    const showRoot = ([thread, number, index, slot, object]) => {
      const method = recording.methods[number];
      const name = slot < 0 ? "an operand" : TraceWording.localAt(method, index, slot)?.name ?? `local ${slot}`;
      return root(name, words.activation(method, thread), object);
    };
    const statics = !isNow ? [] : recording.classes.filter(({ isOwn, mirror }) => isOwn && recording.headers.has(mirror)).flatMap((type) =>
      recording.fieldsOf(type.mirror).filter(([, value]) => TraceRecording.objectIn(value) !== 0).map(([name, value]) =>
        root(name, `static in ${TraceWording.shortName(type.name)}`, TraceRecording.objectIn(value))));
    const [inLibrary, ofThreads, ofClasses, global] = collection.otherRoots.map((count) => count.toLocaleString("en"));
    const jump = element("button", {}, `step ${collection.step + 1}`);
    jump.onclick = () => this.view.go(collection.step);
    /** @type {(move: Trace.Move) => number} */ const moved = ({ object }) => object;
    /** @type {(object: number) => number} */ const itself = (object) => object;
    const wasYoung = collection.kind === "Young" ? " It looked only at Eden and the survivor spaces." : "";

    box.replaceChildren(
      element("h3", {}, `Collection ${collection.number} of ${recording.collections.length}: ${collection.kind}, for ${collection.cause} `, ...(isNow ? [] : [jump])),
      element("p", {}, `The heap went from ${size(collection.usedBefore)} to ${size(collection.usedAfter)}.${wasYoung} Listed are the objects that the trace has seen.`),
      element("h3", {}, "Roots"),
      element("div", { class: "fates", "data-fate": "Roots" }, ...collection.roots.slice(0, TraceCollection.MOST_ROWS).map(showRoot), ...statics.slice(0, TraceCollection.MOST_ROWS)),
      element("p", { class: "faint" }, `And ${inLibrary} in other frames, ${ofThreads} of threads, locks and native code, ${ofClasses} of classes and their constants, and ${global} global.`),
      ...this.#section("Died", [...collection.died.keys()], itself, (object) => words.object(object)),
      ...this.#section("Dead cycles", TraceCollection.#cycles(collection), ([first]) => first, (cycle) =>
        row(...cycle.slice(0, 8).flatMap((object) => [words.object(object), " → "]), cycle.length > 8 ? "… → " : "", words.object(cycle[0], true))),
      ...this.#section("References cleared", collection.cleared, itself, (object) => words.object(object)),
      ...this.#section("Promoted", collection.moves.filter(TraceCollection.#isPromotion), moved, showMove),
      ...this.#section("Moved", collection.moves.filter((move) => !TraceCollection.#isPromotion(move)), moved, showMove));
  }
}
