// One document as the server last described it.
"use strict";

function range(first, last) {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

function basisOf(revision) {
  return revision.split("-")[0];
}

class ReviewDocument {
  constructor(number, { texts, state }) {
    Object.assign(this, { number, doubts: texts.doubts, hasAudio: texts.hasAudio, types: texts.types });
    this.asr = new Side(texts.asr);
    this.human = texts.human && new Side(texts.human);
    this.humanMentions =
      texts.human?.mentions.map(([parts, entity, fate]) => ({ parts, entity, fate })) ?? [];
    this.human?.setMentions(this.humanMentions);
    this.adjusted = new Map(texts.adjusted.map(([words, note]) => [String(words), note]));
    this.contents = new Map();
    this.update(state);
  }

  /** `sentences` holds only those that have changed. */
  update({ revision, overview, starts, cuts, accepted, restored, settled, sentences }) {
    Object.assign(this, { revision, settled, name: overview.name, restored: new Set(restored) });
    for (const [start, { mentions, ...about }] of Object.entries(sentences)) {
      this.contents.set(Number(start), {
        ...about,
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
      for (const mention of own) mention.label = own.length > 1 ? entity : undefined;
    }
    for (const mention of this.humanMentions) mention.label = this.entities.get(mention.entity)?.[0].label;
    this.asr.setMentions(this.mentions);
  }

  /** The part of a revision that names the document and its text, and that no edit changes. */
  get basis() {
    return basisOf(this.revision);
  }

  mentionFrom([positions, entity, head, isFixed, type], start) {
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
      type,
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
