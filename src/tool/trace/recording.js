// Plays a recording. Its tables hold the state at `position`, and each step lists its changes, so both ways are cheap.
"use strict";

class TraceRecording {
  /** @type {Trace.Loader[]} */ loaders = [];
  /** @type {Trace.Class[]} */ classes = [];
  /** @type {Trace.Method[]} */ methods = [];
  /** @type {Trace.ObjectFacts[]} */ objects = [];
  /** @type {Map<string, Trace.Resolution>} By class and index. */ resolutions = new Map();
  /** @type {string[]} As they first were. */ threadNames = [];
  /** @type {Trace.Step[]} The last is the end, and has no frame. */ steps = [];
  /** @type {Trace.Collection[]} */ collections = [];
  /** @type {"steps" | "size" | undefined} */ limit;

  /** @type {Map<number, [string, number]>} */ threads = new Map();
  /** @type {Map<number, Trace.Frame>} The newest of each thread. */ frames = new Map();
  /** @type {Map<number, Trace.Header>} Of living objects. */ headers = new Map();
  /** @type {Map<number, Trace.Contents>} */ contents = new Map();
  /** @type {Map<number, true>} The objects whose contents are up to date. */ watched = new Map();
  /** @type {Map<number, Trace.Link[] | boolean>} As the last collection found; or whether there surely is none. */
  paths = new Map();

  /** @type {Trace.Change[]} */ #changes = [];
  /** @type {{roots: Trace.Root[], otherRoots: number[], firstChange: number}} */
  #collecting = { roots: [], otherRoots: [], firstChange: 0 };

  /** @param {Trace.Entry[]} entries */
  constructor(entries) {
    this.model = new TraceMemoryModel(this.steps);
    for (const entry of entries) this.#take(entry);
    this.#addStep({ thread: 0 });
    this.position = this.steps.length - 1;
    this.model.finish();
  }

  get step() {
    return this.steps[this.position];
  }

  /** @param {number} wanted */
  seek(wanted) {
    const target = Math.max(0, Math.min(wanted, this.steps.length - 1));
    for (; this.position > target; this.position--) {
      for (const change of [...this.step.changes].reverse()) TraceRecording.#put(change, change.before);
    }
    while (this.position < target) {
      for (const change of this.steps[++this.position].changes) TraceRecording.#put(change, change.after);
    }
  }

  /**
   * What the table held before this step.
   * @template Value @param {Map<number, Value>} table @param {number} key @returns {Value | undefined}
   */
  before(table, key) {
    const change = this.step.changes.find((each) => each.table === table && each.key === key);
    return change === undefined ? table.get(key) : change.before;
  }

  /** @param {Trace.Frame | undefined} frame */
  static instructionOf(frame) {
    return frame?.method.code.find(([index]) => index === frame.index);
  }

  /** @param {Trace.Value | undefined} value */
  static objectIn(value) {
    return value?.startsWith("A") ? Number(value.slice(1)) : 0;
  }

  /** @param {number} object @returns {[string, Trace.Value][]} */
  fieldsOf(object, contents = this.contents.get(object)) {
    const { type, mirrors, length } = this.objects[object];
    const names = mirrors?.statics ?? type.fields;
    return (contents?.[1] ?? []).map((value, index) => [length < 0 ? names[index] : `[${index}]`, value]);
  }

  /** @param {Trace.Change} change @param {unknown} value */
  static #put({ table, key }, value) {
    if (value === undefined) table.delete(key);
    else table.set(key, value);
  }

  /** @template Value @param {Map<number, Value>} table @param {number} key @param {Value | undefined} after */
  #set(table, key, after) {
    const change = { table, key, before: table.get(key), after };
    this.#changes.push(change);
    TraceRecording.#put(change, after);
  }

  /** @param {Omit<Trace.Step, "changes">} step */
  #addStep(step) {
    this.steps.push({ ...step, changes: this.#changes });
    this.#changes = [];
  }

  /** @param {Trace.Entry} entry */
  #take(entry) {
    const step = this.steps.length;
    switch (entry[0]) {
      case "loader": {
        // It has a name in quotes, or else its class's; then perhaps a hash.
        const name = /^'(.*)'/s.exec(entry[2])?.[1] ?? TraceWording.shortName(entry[2].replace(/ @\w+$/, ""));
        this.loaders[entry[1]] = { name, fullName: entry[2], parent: this.loaders[entry[3]] };
        break;
      }
      case "class": {
        const [, number, name, loader, isOwn, source, fields, statics] = entry;
        this.classes[number] = {
          number, name, loader: this.loaders[loader], isOwn: isOwn === 1, source, fields, statics, pool: [], mirror: 0, firstStep: step,
        };
        break;
      }
      case "pool":
        this.classes[entry[1]].pool = entry[2];
        break;
      case "resolved":
        this.resolutions.set(`${entry[1]} ${entry[2]}`, { meaning: entry[3], target: this.classes[entry[4]], object: entry[5], step });
        break;
      case "method": {
        const [, number, holder, name, descriptor, access, isHidden, code, locals] = entry;
        this.methods[number] = {
          holder: this.classes[holder], name, descriptor, isNative: (access & 0x100) !== 0, isStatic: (access & 0x8) !== 0,
          isHidden: isHidden === 1, code, locals,
        };
        break;
      }
      case "object": {
        const [, number, type, size, length, mirrors] = entry;
        this.objects[number] = { type: this.classes[type], size, length, mirrors: this.classes[mirrors], firstStep: step };
        if (mirrors !== 0) this.classes[mirrors].mirror = number;
        break;
      }
      case "header": return this.#set(this.headers, entry[1], entry[2]);
      case "contents": return this.#set(this.contents, entry[1], entry[2]);
      case "watch":
        for (const object of entry[1]) this.#set(this.watched, object, true);
        for (const object of entry[2]) this.#set(this.watched, object, undefined);
        break;
      case "thread":
        this.threadNames[entry[1]] ??= entry[2][0];
        return this.#set(this.threads, entry[1], entry[2]);
      case "ended":
        this.#set(this.threads, entry[1], undefined);
        return this.#set(this.frames, entry[1], undefined);
      case "frames": {
        let frame = this.frames.get(entry[1]);
        while (frame !== undefined && frame.depth > entry[2]) frame = frame.caller;
        for (const [method, index, line, locals, operands] of entry[3]) {
          frame = { method: this.methods[method], index, line, locals, operands, depth: (frame?.depth ?? 0) + 1, caller: frame };
        }
        return this.#set(this.frames, entry[1], frame);
      }
      case "edges": return this.model.addEdges(entry[1], entry[2]);
      case "action": return this.model.addAction(entry);
      case "step":
        this.#addStep({ thread: entry[1], frame: this.frames.get(entry[1]), repeats: entry[2] });
        return this.model.addStep(entry[1]);
      case "roots":
        for (const object of [...this.paths.keys()]) this.#set(this.paths, object, undefined);
        this.#collecting = { roots: entry[1], otherRoots: entry[2], firstChange: this.#changes.length };
        break;
      case "path": return this.#set(this.paths, entry[1], entry[2]);
      case "pathless": return this.#set(this.paths, entry[1], entry[2] === 1);
      case "collection": return this.#addCollection(entry);
      case "end": this.limit = entry[1];
    }
  }

  /** @param {Extract<Trace.Entry, ["collection", ...any]>} entry */
  #addCollection([, thread, kind, cause, usedBefore, usedAfter, dead]) {
    const { roots, otherRoots, firstChange } = this.#collecting;
    const changes = this.#changes.slice(firstChange).filter(({ before }) => before !== undefined);
    /** @type {(object: number, contents: Trace.Contents) => boolean} */
    const hasReferent = (object, contents) => this.fieldsOf(object, contents).some(([name, value]) => name === "referent" && value !== "A0");
    /** @type {Trace.Collection} */
    const collection = {
      number: this.collections.length + 1, step: this.steps.length, kind, cause, usedBefore, usedAfter, roots, otherRoots,
      died: new Map(dead.map((object) => [object, this.contents.get(object)])),
      moves: changes.filter(({ table, before, after }) => table === this.headers && before[0] !== after[0])
        .map(({ key, before, after }) => ({ object: key, before, after })),
      cleared: changes.filter(({ table, key, before, after }) => table === this.contents && hasReferent(key, before) && !hasReferent(key, after))
        .map(({ key }) => key),
    };
    for (const object of dead) {
      this.#set(this.headers, object, undefined);
      this.#set(this.watched, object, undefined);
    }
    this.collections.push(collection);
    this.#addStep({ thread, collection });
  }
}
