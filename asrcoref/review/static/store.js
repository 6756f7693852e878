// What the page knows: the progress of every document, the one that is open, and where the reviewer is.
"use strict";

class Refusal extends Error {}

const store = {
  /** For each document, by its number. One that the server has not read yet has only its name. */
  overviews: [],
  unread: 0,
  reviewer: "",
  doc: null,
  /** The selection runs from `mark` to `cursor`. */
  cursor: 0,
  mark: 0,
  /** The words of the chosen mention, and the doubt that is shown. */
  chosen: [],
  doubt: null,
  /** The chosen mention stays although the cursor enters another: under the "arrows", or "always". */
  kept: "",
  /** The place of the queue that is being worked on, wherever the reviewer has looked since. */
  place: null,
  isScoped: false,
  sorted: null,

  get sentence() {
    return this.doc.sentenceAt(this.cursor);
  },
  get mention() {
    return this.doc.mentionOn(this.chosen);
  },
  get selection() {
    return range(Math.min(this.mark, this.cursor), Math.max(this.mark, this.cursor));
  },
  get overview() {
    return this.overviews[this.doc.number];
  },
  get queue() {
    this.sorted ??= this.overviews.flatMap(({ places }) => places).sort((a, b) => b.urgency - a.urgency);
    return this.isScoped ? this.sorted.filter(({ number }) => number === this.doc?.number) : this.sorted;
  },

  setOverview(number, overview) {
    const places = overview.places.map(([start, urgency, isAccepted, preview, kinds]) => {
      return { number, start, urgency, isAccepted, preview, kinds };
    });
    this.overviews[number] = { ...overview, places };
    this.sorted = null;
  },

  indexIn(queue) {
    return queue.findIndex(({ number, start }) => number === this.place?.number && start === this.place.start);
  },

  show(number, answer) {
    this.doc = new ReviewDocument(number, answer);
    this.setOverview(number, answer.state.overview);
    Object.assign(this, { chosen: [], doubt: null, kept: "", cursor: 0, mark: 0 });
  },

  /** An edit may have put the selection, the chosen mention or the doubt into another sentence. */
  update(state) {
    this.doc.update(state);
    this.setOverview(this.doc.number, state.overview);
    const isHere = (position) => this.doc.sentenceAt(position) === this.sentence;
    if (!isHere(this.mark)) this.mark = this.cursor;
    if (this.doubt && !isHere(this.doubt.first)) this.doubt = null;
    if (this.chosen.length && !isHere(this.chosen[0])) this.release();
  },

  async open(number) {
    if (this.doc?.number === number) return;
    const answer = await server.get(`documents/${number}`);
    if (answer.state.overview.name !== this.overviews[number].name)
      throw new Refusal("the server now has other documents. Wait a moment for the page to follow");
    this.show(number, answer);
  },

  /** The chosen mention stays while the cursor is on it or on plain words, so that it can be extended. */
  moveTo(position, mark = position) {
    const before = this.sentence;
    [this.cursor, this.mark] = [position, mark];
    if (this.sentence !== before) Object.assign(this, { chosen: [], doubt: null, kept: "" });
    if (!this.chosen.includes(position) && !(this.kept && this.mention))
      this.chosen = this.doc.asr.covering[position].at(-1)?.words ?? this.chosen;
  },

  /** Choose whatever mention the cursor is on. */
  release() {
    [this.chosen, this.kept] = [[], ""];
    this.moveTo(this.cursor);
  },

  choose(words) {
    this.moveTo(words[0]);
    [this.chosen, this.kept] = [words, "arrows"];
  },

  select(first, last) {
    [this.chosen, this.kept] = [[], ""];
    this.moveTo(first, Math.min(last, this.doc.sentenceAt(first).stop - 1));
    this.chosen = this.doc.mentionOn(this.selection)?.words ?? this.chosen;
  },

  showDoubt(doubt) {
    this.select(doubt.first, doubt.last);
    this.doubt = doubt;
  },

  async goTo(number, position) {
    await this.open(number);
    const sentence = this.doc.sentenceAt(position);
    const doubts = this.doc.doubtsOf(sentence);
    const doubt = doubts.find(({ difference }) => this.doc.settled[difference] === null) ?? doubts[0];
    if (doubt) this.showDoubt(doubt);
    else this.select(sentence.start, sentence.start);
  },

  async goToPlace(place) {
    await this.goTo(place.number, place.start);
    this.place = place;
  },

  async goToFirstPlace() {
    const place = this.queue.find(({ isAccepted }) => !isAccepted);
    await (place ? this.goToPlace(place) : this.goTo(0, 0));
  },
};
