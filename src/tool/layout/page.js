// Draws objects a word to a row, with a hue for each class that declares fields.
"use strict";
{
  /** @typedef {{offset: number, size: number, kind: string, holder: string, name: string, type: string}} Part */
  /** @typedef {{name: string, size: number, alignment: number, padding: number, parts: Part[], statics: Part[]}} Layout */

  const WORD = 8;
  const HUES = ["blue", "green", "orange", "purple", "sky", "red"];

  /** @param {Part} part @returns {string[]} Its title, and the line beneath. */
  function labels({ kind, name, type, size }) {
    if (kind === "padding") return ["", size > 1 ? `${size} unused` : ""];
    if (kind === "header") return ["header", name];
    if (kind === "elements") return ["elements", `${type}${name}, ${size} bytes`];
    return [name, type.replace(/.*\./, "") + (kind === "injected" ? ", added by the VM" : "")];
  }

  /** @param {Part[]} parts @param {(part: Part) => string} hueOf */
  function drawBytes(parts, hueOf) {
    const grid = element("div", { class: "bytes" }, element("span"));
    for (let column = 0; column < WORD; column++) grid.append(element("span", { class: "offset", style: "text-align: left" }, `+${column}`));
    for (const part of parts) {
      const end = part.offset + part.size;
      for (let offset = part.offset; offset < end; ) {
        const column = offset % WORD;
        const width = Math.min(end - offset, WORD - column);
        // Whole words of one part share a row.
        const bytes = width === WORD ? end - offset - ((end - offset) % WORD) : width;
        if (column === 0) grid.append(element("span", { class: "offset" }, bytes > WORD ? `${offset}–${offset + bytes - 1}` : `${offset}`));
        const [title, note] = labels({ ...part, size: part.kind === "padding" ? bytes : part.size });
        const tip = `${part.type} ${part.name || part.kind}: ${part.size} bytes at ${part.offset}`.trim();
        grid.append(element("div", { class: `part ${part.kind}`, style: `grid-column: span ${width}; --hue: var(--${hueOf(part)})`, title: tip },
          element("strong", {}, title), element("small", {}, note)));
        offset += bytes;
      }
    }
    return grid;
  }

  /** @param {Layout} layout */
  function draw({ name, size, alignment, padding, parts, statics }) {
    const holders = [...new Set(parts.map((part) => part.holder).filter(Boolean))];
    /** @param {string} holder */
    const hue = (holder) => HUES[Math.max(0, holders.indexOf(holder)) % HUES.length];
    const summary = parts.length > 0 ? `${size} bytes, of which ${padding} are padding; aligned to ${alignment}` : "An interface has no instances of its own.";
    const card = element("section", { class: "card" }, element("h2", {}, name), element("p", { class: "faint" }, summary));
    if (parts.length > 0) card.append(drawBytes(parts, (part) => (part.kind === "header" ? "faint" : hue(part.holder))));
    card.append(element("div", { class: "key" }, ...holders.map((holder) => element("span", { style: `--hue: var(--${hue(holder)})` }, holder))));
    if (statics.length === 0) return card;
    /** @param {Part} part */
    const row = (part) => element("tr", {}, element("td", { class: "number" }, `${part.offset}`), element("td", {}, part.type), element("td", {}, part.name));
    card.append(element("details", {}, element("summary", {}, "Static fields, in its Class object"), element("table", {}, ...statics.map(row))));
    return card;
  }

  document.body.append(element("main", {}, .../** @type {Layout[]} */ (pageData()).map(draw)));
}
