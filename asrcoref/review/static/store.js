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
  /** Whether the chosen mention stays although the cursor enters another. */
  isKept: false,
  /** The mention that was last moved out of its entity, and that entity. */
  left: null,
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
  /** The entity that is shown and stepped through. Moving a member out does not lose the place in it. */
  get chain() {
    const { mention, left } = this;
    const hasLeft = left && mention && !mention.label && String(left.words) === String(mention.words);
    return hasLeft && this.doc.entities.has(left.entity) ? left.entity : mention?.entity;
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

  /** The documents' numbers: first those in which a minute of reading should find most errors. */
  get ranking() {
    const worth = (number) => this.overviews[number].errorsPerMinute ?? 0;
    return [...this.overviews.keys()].sort((a, b) => worth(b) - worth(a));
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
    Object.assign(this, { chosen: [], doubt: null, isKept: false, left: null, cursor: 0, mark: 0 });
  },

  /** An edit has changed the words, and so their positions. */
  showAnew(answer) {
    const position = answer.place?.[0] ?? this.cursor;
    this.show(this.doc.number, answer);
    this.moveTo(Math.min(position, this.doc.asr.words.length - 1));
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

  /** On plain words the chosen mention stays, so that it can be extended. */
  moveTo(position, mark = position) {
    const before = this.sentence;
    [this.cursor, this.mark] = [position, mark];
    if (this.sentence !== before) Object.assign(this, { chosen: [], doubt: null, isKept: false });
    if (!(this.isKept && this.mention)) this.chosen = this.pointedAt()?.words ?? this.chosen;
  },

  /** The mention that the selection covers best. */
  pointedAt() {
    const { selection } = this;
    const fit = ({ words }) => {
      const shared = words.filter((word) => selection.includes(word)).length;
      return shared / (words.length + selection.length - shared);
    };
    const touched = new Set(selection.flatMap((position) => this.doc.asr.covering[position]));
    return [...touched].sort((a, b) => fit(b) - fit(a))[0];
  },

  /** Choose whatever mention the cursor is on. */
  release() {
    [this.chosen, this.isKept] = [[], false];
    this.moveTo(this.cursor);
  },

  choose(words) {
    this.moveTo(words[0]);
    this.isKept &&= String(words) === String(this.chosen);
    this.chosen = words;
  },

  select(first, last) {
    [this.chosen, this.isKept] = [[], false];
    this.moveTo(first, Math.min(last, this.doc.sentenceAt(first).stop - 1));
  },

  showDoubt(doubt) {
    this.select(doubt.first, doubt.last);
    this.chosen = (doubt.words && this.doc.mentionOn(doubt.words)?.words) ?? this.chosen;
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
