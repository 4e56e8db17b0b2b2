// The records that services/trace writes, and what recording.js makes of them. Things are named by number, 0 for none.
declare namespace Trace {
  /** A descriptor's letter and then the value; `A` for an object's number, `S` for text. Empty if unset. */
  type Value = string;
  type Instruction = [index: number, mnemonic: string, operands: string, line: number, constant: number, passed: number];
  type LocalName = [start: number, end: number, slot: number, name: string, descriptor: string];
  type Constant = [index: number, kind: string, text: string];
  type Header = [address: number, space: number, age: number, hash: number, lock: number, owner: number];
  type Contents = [text: Value, values: Value[]];
  type FrameRecord = [method: number, index: number, line: number, locals: Value[], operands: Value[]];
  /** Slot -1 is the operand stack. */
  type Root = [thread: number, method: number, index: number, slot: number, object: number];
  type Link = [place: string, holds: string];

  /** Those up to a `step` or `collection` make the state that it shows. */
  type Entry =
    | ["source", string]
    | ["loader", number, string, number]
    | ["class", number, string, number, number, string, string[], string[]]
    | ["pool", number, Constant[]]
    | ["resolved", number, number, string, number, number]
    | ["method", number, number, string, string, number, number, Instruction[], LocalName[]]
    | ["object", number, number, number, number, number]
    | ["header", number, Header]
    | ["contents", number, Contents]
    | ["watch", number[], number[]]
    | ["thread", number, [string, number]]
    | ["ended", number]
    | ["frames", number, number, FrameRecord[]]
    | ["edges", number, number[]]
    | ["action", number, ActionKind, number, string, Value, number]
    | ["step", number, number]
    | ["roots", Root[], number[]]
    | ["path", number, Link[]]
    | ["pathless", number, number]
    | ["collection", number, string, string, number, number, number[]]
    | ["end", "steps" | "size"];

  interface Loader { name: string; fullName: string; parent: Loader | undefined }
  interface Class {
    number: number; name: string; loader: Loader; isOwn: boolean; source: string; fields: string[]; statics: string[];
    pool: Constant[]; mirror: number; firstStep: number;
  }
  interface Method {
    holder: Class; name: string; descriptor: string; isNative: boolean; isStatic: boolean; isHidden: boolean;
    code: Instruction[]; locals: LocalName[];
  }
  interface ObjectFacts { type: Class; size: number; length: number; mirrors: Class | undefined; firstStep: number }
  interface Frame {
    method: Method; index: number; line: number; locals: Value[]; operands: Value[]; depth: number; caller: Frame | undefined;
  }
  interface Resolution { meaning: string; target: Class | undefined; object: number; step: number }

  interface Change { table: Map<any, any>; key: any; before: any; after: any }
  interface Step { thread: number; frame?: Frame; repeats?: number; collection?: Collection; changes: Change[] }
  interface Move { object: number; before: Header; after: Header }
  interface Collection {
    number: number; step: number; kind: string; cause: string; usedBefore: number; usedAfter: number;
    roots: Root[]; otherRoots: number[]; died: Map<number, Contents | undefined>; moves: Move[]; cleared: number[];
  }

  type ActionKind = "read" | "write" | "lock" | "unlock";
  /** A line of the memory model's chart. One with a `label` stands for synchronisation in the library or the VM. */
  interface Row {
    thread: number; step: number; order: number; from: Row[];
    kind?: ActionKind; object?: number; name?: string; value?: Value; isVolatile?: boolean; label?: string; racesWith?: Row;
  }

  /** `pending` has the sources of edges that no row has taken yet. */
  interface ThreadState { last: number; pending: Row[]; knowledge: { since: number; steps: Map<number, number> }[] }
  /** A variable or a monitor: its first user, its last write, and each thread's last read since. */
  interface Place { user: number; write?: Row; reads: Map<number, Row> }

  /** How the search from the roots came to an object. */
  interface Arrival { from: number; place: string; isWeak: boolean }

  /** What the panels share. */
  interface View {
    recording: TraceRecording; words: TraceWording; selected: number; frame: Frame | undefined;
    go(step: number): void; select(object: number): void; showFrame(frame: Frame): void;
  }
}
