// Choosing sentences and spans by keyboard. Methods that move a span return the new one, if any.

const MARGIN = 64; // the action bar grows when an answer is chosen

/** The part of the window that the question and the phone's action bar leave free. */
function visibleBand() {
  const top = document.querySelector(".asking").getBoundingClientRect().bottom;
  const panel = document.querySelector(".panel").getBoundingClientRect();
  return [top, panel.left > 0 ? innerHeight : panel.top];
}

/** A heading or a column header as a place for the cursor. With no key, it joins no summary. */
export const asUnit = (piece) => ({ ...piece, element: piece.node.parentElement, pieces: [piece] });

const follows = (unit, other) =>
  other.element.compareDocumentPosition(unit.element) & Node.DOCUMENT_POSITION_FOLLOWING;

export class Cursor {
  unit = null;
  anchor = null; // the offset of the last match, whose word is selected first

  constructor(reader) {
    this.reader = reader;
    this.article = reader.articles[0];
  }

  moveTo(unit, anchor = null) {
    this.unit?.element.classList.remove("here");
    Object.assign(this, { unit, anchor });
    unit?.element.classList.add("here");
  }

  reveal(element = this.unit.element) {
    this.reader.layOutAround(element);
    if (element.matches("td, th")) element.scrollIntoView({ block: "nearest", inline: "nearest" });
    const [top, bottom] = visibleBand();
    const box = element.getBoundingClientRect();
    if (box.top < top || box.bottom > bottom - MARGIN) {
      scrollBy(0, box.top - top - (bottom - top) / 4);
    }
  }

  /** To the next or previous sentence, or to the first in view if the page has scrolled. */
  step(by) {
    const { units } = this.reader;
    const [top, bottom] = visibleBand();
    const box = this.unit?.element.getBoundingClientRect();
    const inView = box && box.bottom > top && box.top < bottom;
    // The block is measured first, since measuring a sentence would lay its block out.
    const isBelowTop = ({ element }) =>
      element.closest("section > *").getBoundingClientRect().bottom > top &&
      element.getBoundingClientRect().top >= top;
    const next = inView ? this.#neighbour(by) : units.find(isBelowTop);
    if (!next) return;
    this.moveTo(next);
    this.reveal();
  }

  #neighbour(by) {
    const { units } = this.reader;
    if (this.unit.key) return units[units.indexOf(this.unit) + by];
    if (by > 0) return units.find((one) => follows(one, this.unit));
    return units.findLast((one) => follows(this.unit, one));
  }

  /** The word after or before `span`, or this sentence's first or last, or the next one's. */
  word(span, by) {
    if (!this.unit) this.step(1);
    if (!this.unit) return null;
    const { anchor, unit } = this;
    this.anchor = null;
    const words = unit.pieces.flatMap((piece) => this.article.words(piece.start, piece.end));
    let word = by > 0 ? words[0] : words.at(-1);
    if (anchor !== null) word = words.find(([, end]) => end > anchor);
    else if (span && span[0] < unit.end && unit.start < span[1]) {
      word =
        by > 0
          ? words.find(([start]) => start >= span[1])
          : words.findLast(([, end]) => end <= span[0]);
    }
    if (word) return this.article.snap(...word);
    this.step(by);
    return this.unit === unit ? null : this.word(null, by);
  }

  /** The span with a word more or less at its end. */
  stretch(span, by) {
    if (!span) return this.word(null, by);
    const ends = this.article.words(...this.#limits(span)).map(([, end]) => end);
    const end = by > 0 ? ends.find((at) => at > span[1]) : ends.findLast((at) => at < span[1]);
    return end > span[0] ? this.article.snap(span[0], end) : null;
  }

  /** The span with its start (side 0) or end (side 1) moved by one grapheme. */
  nudge(span, side, by) {
    if (!span) return null;
    const [first, last] = this.#limits(span);
    const edges = this.article.boundaries(...span).filter((edge) => first <= edge && edge <= last);
    for (const edge of by > 0 ? edges : edges.toReversed()) {
      if ((edge - span[side]) * by <= 0) continue;
      const moved = this.article.snap(...span.with(side, edge));
      if (!moved || moved[side] !== span[side]) return moved; // skip a lone space
    }
    return null;
  }

  /** How far a span may grow: to the edges of its block or cell. */
  #limits([start, end]) {
    const pieces = this.reader.pieces.filter((piece) => piece.at === 0);
    const scope = pieces.find((piece) => piece.start < end && start < piece.end)?.scope;
    const within = pieces.filter((piece) => piece.scope === scope);
    return within.length ? [within[0].start, within.at(-1).end] : [start, end];
  }
}
