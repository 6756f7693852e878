// What the reviewer can do. A command returns the server's confirmation, or throws a Refusal.
"use strict";

// Playing starts so many words before those that are being corrected.
const WORDS_BEFORE = 3;
const NOT_EDITS = ["accept", "settle", "sign-off", "withdraw"];

/** `then` follows once the edit is saved. A gold document changes only after a yes. */
async function edit(action, details = {}, then = () => {}) {
  const save = async () => {
    const { done } = await sendWithNotice({ action, ...details }, "u");
    then();
    return done;
  };
  if (!store.overview.isGold || NOT_EDITS.includes(action)) return save();
  forgetWaitingKeys();
  const text = "It is signed off as gold. This edit makes it silver, until it is signed off again.";
  return ask(`Edit ${store.doc.name}?`, text, "Edit", save);
}

/** `key` is the one that would take the order back. */
async function sendWithNotice(order, key) {
  const wasGold = store.overview.isGold;
  const answer = await server.send(order);
  if (answer.done && wasGold && !store.overview.isGold) answer.done += `. The document is silver now: ${key} takes that back`;
  return answer;
}

function chosenMention() {
  if (!store.mention) throw new Refusal("no mention is chosen. Click one, or go to one with m");
  return store.mention;
}

/** A mention stays chosen while plain words are selected, but only to take them in. */
function meantMention() {
  const [mention, { selection }] = [chosenMention(), store];
  if (selection.length > 1 && !store.isKept && !selection.some((word) => mention.words.includes(word)))
    throw new Refusal("the selected words are not a mention. Press a to make them one");
  return mention;
}

function moveMention(target) {
  const { words } = chosenMention();
  if (!target.length) throw new Refusal("a mention needs a word. Press d to delete it");
  return edit("move", { words, target }, () => (store.chosen = target));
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

function addSelection(action, details) {
  const words = store.selection;
  return edit(action, { words, ...details }, () => store.choose(words));
}

function stepWord(step, isSelecting) {
  const { start, stop } = isSelecting ? store.sentence : { start: 0, stop: store.doc.asr.words.length };
  const position = Math.max(start, Math.min(stop - 1, store.cursor + step));
  store.moveTo(position, isSelecting ? store.mark : position);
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

/** What is left to do, once this document has no sentence to read. */
function whatIsLeft() {
  const { stale, isGold } = store.overview;
  const others = store.overviews.filter((other) => other !== store.overview && !other.isGold).length;
  const rest = others ? ` ${plural(others, "other document")} to go: press ] for the next.` : "";
  if (stale.length) return `Still to withdraw: ${plural(stale.length, "correction")}.${rest}`;
  if (isGold && !others) return `Every document is gold. To write the corpus, run: ${$("#next-command").textContent}`;
  if (isGold) return `This document is gold.${rest}`;
  return `Every sentence of this document is accepted: press g to sign it off.${rest}`;
}

/** To the most doubtful place that is left; once there is none, through the rest of the text in order. */
async function goOn() {
  const { queue, doc } = store;
  const isOpen = ({ isAccepted }) => !isAccepted;
  const place = queue.slice(Math.max(0, store.indexIn(queue))).find(isOpen) ?? queue.find(isOpen);
  if (place) return store.goToPlace(place);
  const unread = doc.sentences.slice(store.sentence.index).find(isOpen) ?? doc.sentences.find(isOpen);
  if (!unread) return whatIsLeft();
  await store.goTo(doc.number, unread.start);
  const where = store.isScoped || store.unread ? " in this document" : "";
  const left = plural(doc.sentences.filter(isOpen).length, "sentence");
  return `No doubtful place is left${where}. Still to read here: ${left}.`;
}

function stepMember(step) {
  const [mention, { doc, chain }] = [chosenMention(), store];
  const kin = doc.mentions.filter((other) => other.entity === chain || other === mention);
  store.choose(kin.at((kin.indexOf(mention) + step) % kin.length).words);
}

function stepChain(step) {
  const chains = [...store.doc.entities.values()].filter((kin) => kin.length > 1);
  if (!chains.length) throw new Refusal("this document has no entity with two mentions");
  const at = chains.findIndex(([first]) => first.entity === store.chain);
  store.choose(chains.at((Math.max(at, step < 0 ? 0 : -1) + step) % chains.length)[0].words);
}

/** If a dialog cannot open, the letters that were typed for it must not run as commands. */
function beforeTyping(check) {
  try {
    return check();
  } catch (error) {
    forgetWaitingKeys();
    throw error;
  }
}

function linkTo(isWhole) {
  const mention = beforeTyping(meantMention);
  pickEntity(mention, isWhole, (other, merges) =>
    edit(merges ? "merge" : "link", { words: mention.words, target: other.words }),
  );
}

async function accept(leave) {
  const done = store.sentence.isAccepted
    ? "Accepted before"
    : await edit("accept", { words: [store.cursor] });
  const hint = await leave();
  return hint ? `${done}. ${hint}` : done;
}

/** Undo or redo, and show the place. A step with no name from another tab may be another person's. */
async function travel(action) {
  const { name } = await server.get("last-step", { action, tab: server.tab });
  const number = store.overviews.findIndex((overview) => overview.name === name);
  if (number >= 0) await store.open(number);
  const trusted = sessionStorage.trusted ?? "";
  const { done, place, question } = await sendWithNotice({ action, trusted }, action === "undo" ? "U" : "u");
  if (question) {
    const verb = action === "undo" ? "Undo" : "Redo";
    forgetWaitingKeys();
    say("");
    const text = `It was not made in this tab, so it may be someone else's: ${question.what}. A yes holds for that tab's other edits too.`;
    return ask(`${verb} this edit?`, text, verb, () => {
      sessionStorage.trusted = `${trusted} ${question.origin}`;
      return travel(action);
    });
  }
  if (place.length) store.select(place[0], place.at(-1));
  store.chosen = store.doc.mentionOn(place)?.words ?? store.chosen;
  return done;
}

/** Of the stale corrections in the sentence that is shown, the nearest to the cursor. */
function staleHere() {
  const isHere = ({ words }) => words.length && store.doc.sentenceAt(words[0]) === store.sentence;
  const distance = ({ words }) => Math.min(...words.map((word) => Math.abs(word - store.cursor)));
  return store.overview.stale.filter(isHere).sort((a, b) => distance(a) - distance(b))[0];
}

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
  nextMember: () => stepMember(1),
  previousMember: () => stepMember(-1),
  nextChain: () => stepChain(1),
  previousChain: () => stepChain(-1),
  next: () => stepPlace(1),
  previous: () => stepPlace(-1),
  nextDocument: () => stepDocument(1),
  previousDocument: () => stepDocument(-1),

  async bestDocument() {
    const number = store.ranking.find((other) => other !== store.doc.number && !store.overviews[other].isGold);
    if (number === undefined) throw new Refusal("no other document is left to correct");
    const open = store.overviews[number].places.filter(({ isAccepted }) => !isAccepted);
    const [place] = open.sort((a, b) => b.urgency - a.urgency);
    await (place ? store.goToPlace(place) : store.goTo(number, 0));
  },

  showDoubt(number) {
    const doubt = store.doc.doubtsOf(store.sentence)[number - 1];
    if (doubt) store.showDoubt(doubt);
  },

  accept: () => accept(goOn),
  acceptInOrder: () => accept(() => stepSentence(1)),

  add: () => addSelection("add"),

  /** Only the dropped mention that is shown, or the only one. */
  restore(doubt = store.doubt) {
    const { doc } = store;
    const lost = doc.doubtsOf(store.sentence).filter((own) => own.lost && !doc.restored.has(own.lost));
    if (!lost.length) throw new Refusal("no mention is missing here. Press a to add a new one");
    if (!doubt?.lost && lost.length === 1) [doubt] = lost;
    if (!lost.includes(doubt)) throw new Refusal("choose the mention to restore first, by its number or a click");
    return addSelection("restore", { lost: doubt.lost });
  },

  /** With no `reading`, the place stays as it is. */
  settle: ({ difference }, reading = null) => edit("settle", { difference, reading }),

  delete: () => edit("delete", { words: meantMention().words }),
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

  head: () => edit("head", { words: chosenMention().words, target: [store.cursor] }),

  keep() {
    chosenMention();
    store.isKept = !store.isKept;
  },

  link: () => linkTo(false),
  merge: () => linkTo(true),

  unlink({ label, words, entity } = meantMention()) {
    if (!label) throw new Refusal("this mention is already alone in its entity");
    return edit("unlink", { words }, () => {
      if (String(words) === String(store.chosen)) store.left = { words, entity };
    });
  },

  /** The resolver's, for the chosen mention. */
  secondChoice(doubt) {
    doubt ??= store.doc.doubts.find(({ words, second }) => second && String(words) === String(meantMention().words));
    if (!doubt) throw new Refusal("no second choice is known for this mention. Press l to link it");
    const { words, second: { target } } = doubt;
    return edit(target ? "link" : "unlink", { words, target });
  },

  words() {
    const { doc: { asr }, selection, sentence } = store;
    const words = range(...asr.wholeTokens(selection[0], selection.at(-1)));
    const value = asr.plain(words[0], words.at(-1) + 1);
    const hint = "Type what was said. To insert words, keep these and type around them. To delete them, leave the box empty.";
    const from = Math.max(sentence.start, words[0] - WORDS_BEFORE);
    askText({ title: `Correct “${value}”`, value, hint, from }, (text) => edit("replace", { words, text }));
  },

  speaker() {
    const { doc, sentence } = store;
    const options = [...new Set(doc.sentences.map(({ speaker }) => speaker))].filter(Boolean).sort();
    const question = { title: "Who says this sentence?", value: sentence.speaker ?? "", hint: "Pick a speaker, or type a new name.", options };
    askText(question, (text) => edit("speaker", { words: [sentence.start], text }));
  },

  type() {
    const [mention, { types: options }] = [beforeTyping(meantMention), store.doc];
    const hint = "Pick a type, or type its first letters. It holds for the whole entity.";
    askText({ title: `What is “${store.doc.textOf(mention)}”?`, value: mention.type ?? "", hint, options }, (typed) => {
      const fits = options.filter((name) => typed && name.startsWith(typed.toLowerCase()));
      return edit("type", { words: mention.words, text: fits.length === 1 ? fits[0] : typed });
    });
  },

  split: () => edit("split", { words: [store.cursor] }),
  join: () => edit("join", { words: [store.cursor] }),
  undo: () => travel("undo"),
  redo: () => travel("redo"),

  withdraw(stale = staleHere()) {
    if (!stale) throw new Refusal(`every correction of this ${store.overview.stale.length ? "sentence" : "document"} fits`);
    return edit("withdraw", { key: stale.key });
  },

  signOff() {
    const { name, isGold, places, sentences, accepted } = store.overview;
    if (isGold) throw new Refusal("this document is already gold");
    const open = places.filter(({ isAccepted }) => !isAccepted).length;
    const progress = `You have accepted ${accepted} of ${plural(sentences, "sentence")}, with ${plural(open, "doubtful place")} unchecked.`;
    const text = `${progress} It stays gold until its words or its annotation change.`;
    ask(`Sign off ${name} as gold?`, text, "Sign off", () => edit("sign-off"));
  },

  dismiss: () => dismissRefusals(),

  toggleKeys() {
    $("#keys").open = !$("#keys").open;
  },

  play: () => (player.playing ? player.stop() : player.play(store.sentence.start)),
  playFromCursor: () => player.play(store.cursor),

  search: () => $("#search").select(),

  findNext() {
    const query = $("#search").value.trim();
    const hits = store.doc.asr.find(query);
    if (!hits.length) throw new Refusal(`this document does not say “${query}”`);
    const hit = hits.find(([first]) => first > store.selection[0]) ?? hits[0];
    store.select(...hit);
    say(`“${query}”: ${hits.indexOf(hit) + 1} of ${hits.length}. Enter finds the next, and Esc goes to the text.`);
  },
};
