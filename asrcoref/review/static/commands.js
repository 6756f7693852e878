// What the reviewer can do. A command returns the server's confirmation, or throws a Refusal.
"use strict";

function chosenMention() {
  if (!store.mention) throw new Refusal("no mention is chosen. Go to one with m, or with the arrows");
  return store.mention;
}

async function moveMention(target) {
  const { words } = chosenMention();
  if (!target.length) throw new Refusal("a mention needs a word. Press d to delete it");
  const done = await store.edit("move", { words, target });
  store.chosen = target;
  return done;
}

/** Move one edge by a word, and on past any span that another mention has. */
function nudge(step) {
  const { start, stop } = store.sentence;
  let { words } = chosenMention();
  do words = step(words);
  while (store.doc.mentionOn(words));
  if (words[0] < start || words.at(-1) >= stop)
    throw new Refusal("a mention lies in one sentence. Join the two first");
  return moveMention(words);
}

async function addSelection(action, details) {
  const words = store.selection;
  const done = await store.edit(action, { words, ...details });
  store.choose(words);
  return done;
}

function stepWord(step, isSelecting) {
  const { start, stop } = isSelecting ? store.sentence : { start: 0, stop: store.doc.asr.words.length };
  const position = Math.max(start, Math.min(stop - 1, store.cursor + step));
  if (isSelecting) store.cursor = position;
  else store.moveTo(position);
}

async function stepSentence(step) {
  const sentence = store.doc.sentences[store.sentence.index + step];
  if (sentence) await store.goTo(store.doc.number, sentence.start);
}

function stepMention(step) {
  const own = store.sentence.mentions;
  if (!own.length) throw new Refusal("this sentence has no mention");
  const following = own.findIndex(({ words }) => words[0] >= store.cursor);
  const isOnOne = store.mention?.words.includes(store.cursor);
  const index = isOnOne ? own.indexOf(store.mention) + step : Math.max(0, following) - (step < 0);
  store.choose(own.at(index % own.length).words);
}

async function stepPlace(step) {
  const { queue } = store;
  if (!queue.length) throw new Refusal("the queue is empty");
  await store.goToPlace(queue.at((store.indexIn(queue) + step) % queue.length));
}

async function stepDocument(step) {
  await store.goTo((store.doc.number + step + store.overviews.length) % store.overviews.length, 0);
}

/** To the most doubtful place that is left; once there is none, through the rest of the text in order. */
async function goOn() {
  const { queue, doc } = store;
  const at = store.indexIn(queue);
  const place = [...queue.slice(Math.max(0, at)), ...queue].find(({ isAccepted }) => !isAccepted);
  if (place) return store.goToPlace(place);
  const unread = [...doc.sentences.slice(store.sentence.index), ...doc.sentences].find(
    ({ isAccepted }) => !isAccepted,
  );
  if (unread) await store.goTo(doc.number, unread.start);
  return unread
    ? "No doubtful place is left: read on, or press g to sign off."
    : "Every sentence is accepted: press g to sign off.";
}

async function accept(leave) {
  const done = store.sentence.isAccepted
    ? "Accepted before"
    : await store.edit("accept", { words: [store.cursor] });
  const hint = await leave();
  return hint ? `${done}. ${hint}` : done;
}

/** Undo and redo return to where the edit was made. */
async function travel(action, from, to) {
  const spot = from.at(-1);
  if (spot) await store.open(spot.number);
  const done = await store.send({ action });
  if (spot) {
    to.push(from.pop());
    store.moveTo(spot.cursor);
    store.chosen = spot.chosen;
  }
  return done;
}

const player = {
  timer: null,

  async play([start, end]) {
    const [audio, source] = [$("#audio"), `documents/${store.doc.number}/audio`];
    if (audio.getAttribute("src") !== source) audio.src = source;
    // A recogniser's times are tight, and would clip the first and the last sound.
    audio.currentTime = Math.max(0, start - 0.2);
    clearInterval(this.timer);
    this.timer = setInterval(() => audio.currentTime > end + 0.2 && this.stop(), 30);
    await audio.play().catch(() => {
      this.stop();
      throw new Refusal("the browser cannot play this recording. Give --audio a WAV, MP3, FLAC or Ogg copy");
    });
  },

  stop() {
    clearInterval(this.timer);
    $("#audio").pause();
  },
};

const commands = {
  left: () => stepWord(-1),
  right: () => stepWord(1),
  selectLeft: () => stepWord(-1, true),
  selectRight: () => stepWord(1, true),
  home: () => store.moveTo(store.sentence.start),
  end: () => store.moveTo(store.sentence.stop - 1),
  up: () => stepSentence(-1),
  down: () => stepSentence(1),
  nextMention: () => stepMention(1),
  previousMention: () => stepMention(-1),
  next: () => stepPlace(1),
  previous: () => stepPlace(-1),
  nextDocument: () => stepDocument(1),
  previousDocument: () => stepDocument(-1),

  showDoubt(number) {
    const doubt = store.doc.doubtsOf(store.sentence)[number - 1];
    if (doubt) store.showDoubt(doubt);
  },

  accept: () => accept(goOn),
  acceptInOrder: () => accept(() => stepSentence(1)),

  add: () => addSelection("add"),

  restore() {
    const { doc, cursor } = store;
    const lost = doc.doubtsOf(store.sentence).filter((doubt) => doubt.lost && !doc.restored.has(doubt.lost));
    const nearest = lost.toSorted((a, b) => Math.abs(a.first - cursor) - Math.abs(b.first - cursor))[0];
    if (!nearest) throw new Refusal("no mention was dropped here. Press a to add a new one");
    return addSelection("restore", { lost: (lost.includes(store.doubt) ? store.doubt : nearest).lost });
  },

  delete: () => store.edit("delete", { words: chosenMention().words }),
  growStart: () => nudge((words) => [words[0] - 1, ...words]),
  shrinkStart: () => nudge((words) => words.slice(1)),
  growEnd: () => nudge((words) => [...words, words.at(-1) + 1]),
  shrinkEnd: () => nudge((words) => words.slice(0, -1)),

  toggle() {
    const [{ words }, { selection }] = [chosenMention(), store];
    const isInside = selection.every((word) => words.includes(word));
    const target = isInside
      ? words.filter((word) => !selection.includes(word))
      : [...new Set([...words, ...selection])];
    return moveMention(target.sort((a, b) => a - b));
  },

  head: () => store.edit("head", { words: chosenMention().words, target: [store.cursor] }),

  link() {
    const mention = chosenMention();
    pickEntity(mention, (other, isWhole) =>
      store.edit(isWhole ? "merge" : "link", { words: mention.words, target: other.words }),
    );
  },

  unlink() {
    if (!chosenMention().number) throw new Refusal("this mention is already alone in its entity");
    return store.edit("unlink", { words: store.chosen });
  },

  split: () => store.edit("split", { words: [store.cursor] }),
  join: () => store.edit("join", { words: [store.cursor] }),
  undo: () => travel("undo", store.done, store.undone),
  redo: () => travel("redo", store.undone, store.done),

  withdraw(stale = store.overview.stale[0]) {
    if (!stale) throw new Refusal("every correction of this document fits");
    return store.edit("withdraw", { index: stale.index });
  },

  signOff() {
    const { name, isGold, places, sentences, accepted } = store.overview;
    if (isGold) throw new Refusal("this document is already gold");
    const open = places.filter(({ isAccepted }) => !isAccepted).length;
    const progress = `You have accepted ${accepted} of ${plural(sentences, "sentence")}, with ${plural(open, "doubtful place")} unchecked.`;
    const text = `${progress} It stays gold until its words or its annotation change.`;
    ask(`Sign off ${name} as gold?`, text, "Sign off", () => store.edit("sign-off"));
  },

  toggleKeys() {
    $("#keys").open = !$("#keys").open;
  },

  async play() {
    if (!$("#audio").paused) return player.stop();
    if (!store.doc.hasAudio) throw new Refusal("this document has no audio. Give --audio its recording");
    if (!store.sentence.times) throw new Refusal("the transcript has no times for this sentence");
    return player.play(store.sentence.times);
  },
};
