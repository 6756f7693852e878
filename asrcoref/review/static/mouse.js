// Dragging in the sentence under review: over words to select them, or a bracket to move a mention's edge.
"use strict";

const MOVED_ON = "the text has changed since that click. Look, and click again";

const drag = {
  /** The word where it began, or the bracket that is held; and the word that it has reached. */
  from: null,
  bracket: null,
  to: null,

  get isOn() {
    return this.from !== null;
  },

  /** The words that would be selected, or that the mention would have. */
  get words() {
    if (!this.bracket) return range(Math.min(this.from, this.to), Math.max(this.from, this.to));
    const { mention, closes, edge } = this.bracket;
    const [first, last] = mention.parts.find((part) => part[Number(closes)] === edge);
    const part = closes ? range(first, Math.max(first, this.to)) : range(Math.min(last, this.to), last);
    const others = mention.words.filter((word) => word < first || word > last);
    return [...new Set([...others, ...part])].sort((a, b) => a - b);
  },

  begin({ target, button, shiftKey }) {
    if (button || dialog.press) return;
    this.bracket = target.closest(".bracket");
    this.to = this.bracket?.edge ?? target.position ?? null;
    this.from = shiftKey && !this.bracket && this.to !== null ? store.mark : this.to;
  },

  move({ clientX, clientY }) {
    if (!this.isOn) return;
    const under = document.elementFromPoint(clientX, clientY);
    if (under?.closest("#sentence")) this.to = under.position ?? under.closest(".bracket")?.edge ?? this.to;
    const words = new Set(this.words);
    for (const node of $("#sentence").querySelectorAll(".word")) node.classList.toggle("selected", words.has(node.position));
  },

  end() {
    if (!this.isOn) return;
    const [{ from, to, bracket, words }, { doc }] = [this, store];
    this.from = null;
    run(() => {
      if (doc !== store.doc) throw new Refusal(MOVED_ON);
      if (bracket) {
        store.choose(bracket.mention.words);
        return String(words) === String(store.chosen) ? undefined : moveMention(words);
      }
      store.moveTo(to, from);
    });
  },
};

/** The mention that a click on a word or a bracket of the ASR text means. */
function mentionUnder(target) {
  if (!target.closest(".asr") || target.closest(".legend")) return undefined;
  return target.closest(".bracket")?.mention ?? store.doc.asr.covering[target.position]?.at(-1);
}
