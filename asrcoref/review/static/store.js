// What the page knows: the documents as the server last described them, and where the reviewer is.
"use strict";

class Refusal extends Error {}

function range(first, last) {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

async function request(path, order) {
  const post = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(order),
  };
  try {
    return await (await fetch(path, order && post)).json();
  } catch {
    throw new Refusal("the server does not answer. Start `asrcoref review` again, then reload this page");
  }
}

class ReviewDocument {
  constructor(number, { texts, state }) {
    Object.assign(this, { number, doubts: texts.doubts, hasAudio: texts.hasAudio });
    this.asr = new Side(texts.asr);
    this.human = texts.human && new Side(texts.human);
    this.humanMentions =
      texts.human?.mentions.map(([parts, entity, fate]) => ({ parts, entity, fate })) ?? [];
    this.human?.setMentions(this.humanMentions);
    this.adjusted = new Map(texts.adjusted.map(([words, note]) => [String(words), note]));
    // An entity keeps its number, and so its colour, for as long as the page is open.
    this.numbers = new Map();
    this.contents = new Map();
    this.update(state);
  }

  /** `sentences` holds only those that have changed. */
  update({ revision, starts, cuts, accepted, restored, sentences }) {
    Object.assign(this, { revision, restored: new Set(restored) });
    for (const [start, { speaker, times, mentions }] of Object.entries(sentences)) {
      this.contents.set(Number(start), {
        speaker,
        times,
        mentions: mentions.map((m) => this.mentionFrom(m, Number(start))),
      });
    }
    const read = new Set(accepted);
    this.sentences = starts.map((start, index) => ({
      ...this.contents.get(start),
      index,
      start,
      stop: starts[index + 1] ?? this.asr.words.length,
      isAccepted: read.has(start),
      human: cuts && [cuts[index], cuts[index + 1] ?? this.human.words.length],
    }));
    this.mentions = this.sentences.flatMap(({ mentions }) => mentions);
    this.entities = Map.groupBy(this.mentions, (mention) => mention.entity);
    for (const [entity, own] of this.entities) {
      if (own.length > 1 && !this.numbers.has(entity)) this.numbers.set(entity, this.numbers.size + 1);
      for (const mention of own) mention.number = own.length > 1 ? this.numbers.get(entity) : undefined;
    }
    for (const mention of this.humanMentions) mention.number = this.entities.get(mention.entity)?.[0].number;
    this.asr.setMentions(this.mentions);
  }

  mentionFrom([positions, entity, head, isFixed], start) {
    const words = positions.map((position) => start + position);
    const firsts = words.filter((word, index) => words[index - 1] !== word - 1);
    const lasts = words.filter((word, index) => words[index + 1] !== word + 1);
    const note = this.adjusted.get(String(words));
    const parts = firsts.map((first, index) => [first, lasts[index]]);
    return {
      words,
      parts,
      entity,
      head: head === null ? null : start + head,
      isFixed,
      note,
      fate: note && "adjusted",
    };
  }

  sentenceAt(position) {
    return this.sentences.findLast(({ start }) => start <= position);
  }

  doubtsOf({ start, stop }) {
    return this.doubts.filter(({ first }) => start <= first && first < stop);
  }

  mentionOn(words) {
    return this.asr.covering[words[0]]?.find((mention) => String(mention.words) === String(words));
  }

  textOf({ parts }) {
    return parts.map(([first, last]) => this.asr.plain(first, last + 1)).join(" … ");
  }
}

const store = {
  overviews: [],
  doc: null,
  /** The selection runs from `mark` to `cursor`. */
  cursor: 0,
  mark: 0,
  /** The words of the chosen mention, and the doubt that was last gone to. */
  chosen: [],
  doubt: null,
  /** The place of the queue that is being worked on, wherever the reviewer has looked since. */
  place: null,
  isScoped: false,
  /** Where each edit was made, and where each undone one was, so that undo finds its document. */
  done: [],
  undone: [],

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
    const places = this.overviews.flatMap(({ places }, number) =>
      this.isScoped && number !== this.doc?.number ? [] : places.map((place) => ({ ...place, number })),
    );
    return places.sort((a, b) => b.urgency - a.urgency);
  },

  indexIn(queue) {
    return queue.findIndex(
      ({ number, start }) => number === this.place?.number && start === this.place.start,
    );
  },

  async open(number) {
    if (this.doc?.number === number) return;
    const answer = await request(`documents/${number}`);
    if (answer.error) throw new Refusal(answer.error);
    this.doc = new ReviewDocument(number, answer);
    this.overviews[number] = answer.state.overview;
    Object.assign(this, { chosen: [], doubt: null, cursor: 0, mark: 0 });
  },

  /** The chosen mention stays while the cursor is on it or on plain words, so that it can be extended. */
  moveTo(position, mark = position) {
    const before = this.sentence;
    [this.cursor, this.mark] = [position, mark];
    if (this.sentence !== before) [this.chosen, this.doubt] = [[], null];
    if (!this.chosen.includes(position))
      this.chosen = this.doc.asr.covering[position].at(-1)?.words ?? this.chosen;
  },

  choose(words) {
    this.moveTo(words[0]);
    this.chosen = words;
  },

  showDoubt(doubt) {
    this.chosen = [];
    this.moveTo(doubt.first, Math.min(doubt.last, this.doc.sentenceAt(doubt.first).stop - 1));
    this.chosen = this.doc.mentionOn(this.selection)?.words ?? this.chosen;
    this.doubt = doubt;
  },

  async goTo(number, position) {
    await this.open(number);
    const sentence = this.doc.sentenceAt(position);
    const [doubt] = this.doc.doubtsOf(sentence);
    this.chosen = [];
    this.moveTo(sentence.start);
    if (doubt) this.showDoubt(doubt);
  },

  async goToPlace(place) {
    await this.goTo(place.number, place.start);
    this.place = place;
  },

  /** It returns only once the edit is on disk, with the server's words for it. */
  async send(order) {
    const { number, revision } = this.doc;
    const { state, error, done } = await request(`documents/${number}`, { ...order, revision });
    if (state) {
      this.doc.update(state);
      this.overviews[number] = state.overview;
      if (this.sentence !== this.doc.sentenceAt(this.mark)) this.mark = this.cursor;
    }
    if (error) throw new Refusal(error);
    return done;
  },

  async edit(action, details = {}) {
    const { cursor, chosen } = this;
    const done = await this.send({ action, ...details });
    this.done.push({ number: this.doc.number, cursor, chosen });
    this.undone = [];
    return done;
  },
};
