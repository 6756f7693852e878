// Draw the review page from the store.
"use strict";

const SENTENCES_BEFORE = 12;
const SENTENCES_AFTER = 3;
// The queue shows only so many places on each side of the current one.
const REACH = 40;
const MAX_REFUSALS = 3;
const DOUBT_SIGNS = { ...FATE_SIGNS, weak: "?", predicted: "?", added: "+", stale: "!", difference: "≠" };

const $ = (selector) => document.querySelector(selector);

function draw() {
  drawHeader();
  drawConnection();
  drawQueue();
  drawStale();
  // The context has the room that the sentence leaves it, so it is scrolled last.
  drawSentence();
  drawContext();
  drawEntity();
  $("#sentence .cursor").scrollIntoView({ block: "nearest" });
  history.replaceState(null, "", `#${store.doc.number + 1}.${store.cursor + 1}`);
}

function say(text, kind = "") {
  Object.assign($("#status"), { textContent: text, className: kind });
}

/** A refusal stays in view until it is dismissed, since a fast typist is several keys further on. */
function refuse(error) {
  const text = `${error instanceof Unconfirmed ? "Not confirmed" : "Not done"}: ${error.message.replace(/\.$/, "")}.`;
  const earlier = [...$("#refusals ul").children].filter((item) => item.textContent !== text);
  $("#refusals ul").replaceChildren(...earlier.slice(1 - MAX_REFUSALS), element("li", {}, text));
  $("#refusals").hidden = false;
  say(text, "refused");
}

function dismissRefusals() {
  $("#refusals ul").replaceChildren();
  $("#refusals").hidden = true;
}

/** The second click of a double click would act on whatever has moved under the pointer. */
function button(text, command, properties = {}) {
  const onclick = (event) => {
    event.stopPropagation();
    if (event.detail < 2) runClicked(command, event);
  };
  return element("button", { onclick, ...properties }, text);
}

function around(items, index) {
  return items.slice(Math.max(0, index - REACH), Math.max(0, index) + REACH + 1);
}

function drawHeader() {
  const { name, isGold, accepted, sentences } = store.overview;
  const label = ({ name, isGold, stale, error, errorsPerMinute }) => {
    const worth = errorsPerMinute >= 0.05 && `${errorsPerMinute.toFixed(1)} errors a minute`;
    const notes = [worth, stale.length && `${stale.length} stale`, error && "cannot be read"].filter(Boolean);
    return name + (isGold ? " ★" : "") + (notes.length ? ` (${notes.join(", ")})` : "");
  };
  const [list, options] = [$("#document"), store.ranking.map((number) => [label(store.overviews[number]), number])];
  // A list that is open would close if it were made again.
  if (String(options) !== String([...list.options].map(({ textContent, value }) => [textContent, value])))
    list.replaceChildren(...options.map(([text, number]) => new Option(text, number)));
  $("#document").value = store.doc.number;
  Object.assign($("#badge"), {
    textContent: isGold ? "gold" : "silver",
    className: `badge ${isGold ? "gold" : ""}`,
  });
  $("#accepted").textContent =
    `${accepted.toLocaleString("en")} of ${plural(sentences, "sentence")} accepted`;
  $("#reviewer").textContent = store.reviewer && `Reviewer: ${store.reviewer}`;
  $("#sign-off").disabled = isGold;
  $("#scope-label").hidden = store.overviews.length === 1;
  document.title = `${name} · asrcoref review`;
}

function drawConnection() {
  const { away, pending } = server;
  const unsure = away === REPLACED && pending ? " That page shows whether your last edit was saved." : "";
  Object.assign($("#away"), { hidden: !away, textContent: away && `${away[0].toUpperCase()}${away.slice(1)}.${unsure}` });
}

function drawQueue() {
  const { queue } = store;
  const current = store.indexIn(queue);
  const checked = queue.filter((place) => place.isAccepted).length;
  Object.assign($("#progress"), { max: queue.length || 1, value: queue.length ? checked : 1 });
  $("#checked").textContent =
    `${checked.toLocaleString("en")} of ${plural(queue.length, "doubtful place")} checked` +
    (store.unread && !store.isScoped ? `, with ${plural(store.unread, "document")} still to be read in` : "");
  const item = (place) => {
    const kinds = place.kinds.split(" ").map((kind) => `${DOUBT_SIGNS[kind]} ${kind}`).join("  ");
    const properties = {
      className: place.isAccepted ? "done" : "",
      title: store.overviews[place.number].name,
    };
    return element(
      "li",
      {
        ...properties,
        ariaCurrent: place === queue[current],
        onclick: (event) => event.detail < 2 && runClicked(() => store.goToPlace(place), event),
      },
      element("span", {}, place.preview),
      element("small", {}, kinds),
    );
  };
  $("#queue").replaceChildren(...around(queue, current).map(item));
  $("#queue [aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

function drawStale() {
  const [{ stale, lapsed }, nearest] = [store.overview, staleHere()];
  const item = (own) =>
    element(
      "li",
      { ariaCurrent: own === nearest },
      element("span", {}, `${own.what}: ${own.why}.`, element("small", {}, [own.context, own.reviewer].filter(Boolean).join(" · "))),
      own.words.length ? button("Go there", () => store.select(own.words[0], own.words.at(-1))) : "",
      button("Withdraw", () => commands.withdraw(own)),
    );
  $("#stale").hidden = !stale.length;
  $("#stale ul").replaceChildren(...stale.map(item));
  $("#stale [aria-current=true]")?.scrollIntoView({ block: "nearest" });
  $("#lapsed").hidden = !lapsed;
  $("#lapsed").textContent =
    `${lapsed?.reviewer || "A reviewer"} signed this document off, but it has changed since, so it is silver again. ` +
    "Check the sentences that are not accepted, and sign it off anew.";
}

function drawContext() {
  const { doc, mention } = store;
  const { index } = store.sentence;
  const line = ({ start, stop, speaker, isAccepted }) =>
    element(
      "p",
      { dir: "auto", start },
      element("small", {}, [isAccepted && "✓", speaker].filter(Boolean).join(" ")),
      doc.asr.render(start, stop),
    );
  $("#before").replaceChildren(
    ...doc.sentences.slice(Math.max(0, index - SENTENCES_BEFORE), index).map(line),
  );
  $("#before").scrollTop = $("#before").scrollHeight;
  $("#after").replaceChildren(...doc.sentences.slice(index + 1, index + 1 + SENTENCES_AFTER).map(line));
  for (const node of document.querySelectorAll(".context .bracket")) {
    node.classList.toggle("kin", node.mention.entity === mention?.entity);
  }
}

function drawSentence() {
  const { doc, sentence, mention, selection } = store;
  const about = [
    `Sentence ${sentence.index + 1}`,
    sentence.speaker,
    sentence.times && clock(sentence.times[0]),
    doc.hasAudio && whatPlays(sentence),
  ];
  $("#about").replaceChildren(about.filter(Boolean).join(" · "));
  if (sentence.isAccepted) $("#about").append(element("span", { className: "done" }, "✓ accepted"));
  $("[data-command=play]").hidden = !(doc.hasAudio && sentence.times);
  $("[data-command=playFromCursor]").hidden = !(doc.hasAudio && sentence.hasWordTimes);
  $("[data-command=keep]").ariaPressed = store.isKept;

  $("#sentence").replaceChildren(doc.asr.render(sentence.start, sentence.stop));
  for (const node of $("#sentence").querySelectorAll(".word")) {
    node.classList.toggle("cursor", node.position === store.cursor);
    node.classList.toggle("selected", selection.includes(node.position));
    node.classList.toggle("in-mention", Boolean(mention?.words.includes(node.position)));
    node.classList.toggle("head", node.position === mention?.head);
  }
  for (const node of $("#sentence").querySelectorAll(".bracket"))
    node.classList.toggle("chosen", node.mention === mention);

  $("main .legend").classList.toggle("brief", !doc.human);
  $("#human").hidden = !doc.human;
  if (doc.human) $("#human").replaceChildren(doc.human.render(...sentence.human));
  $("#doubts").replaceChildren(...doc.doubtsOf(sentence).map(doubtItem));
}

function whatPlays({ times, hasWordTimes }) {
  if (!times) return "no times, so it cannot be played";
  if (hasWordTimes) return "";
  const sharing = store.doc.sentences.filter((other) => other.times?.[0] < times[1] && times[0] < other.times[1]).length;
  const passage = `the whole passage of ${Math.round(times[1] - times[0])} s, which holds ${sharing} sentences`;
  return sharing > 1 ? `no word times, so Play gives ${passage}` : "";
}

function doubtItem(doubt, index) {
  const { doc } = store;
  const side = doc.settled[doubt.difference] ?? null;
  const kind = doc.restored.has(doubt.lost) ? "restored" : side === null ? doubt.kind : "settled";
  const item = element(
    "li",
    { ariaCurrent: doubt === store.doubt, onclick: (event) => runClicked(() => store.showDoubt(doubt), event) },
    index < 9 ? element("kbd", {}, index + 1) : "",
    element("b", { className: kind }, `${DOUBT_SIGNS[kind] ?? "✓"} ${kind}`),
    `${doubt.message}.`,
  );
  if (doubt.lost && kind !== "restored" && doubt === store.doubt)
    item.append(button("Restore on the selection", () => commands.restore(doubt)));
  if (doubt.second) item.append(secondChoice(doubt));
  const choice = (who, text, reading) => {
    const properties = { ariaPressed: side === who };
    const take = button(who ? `As ${who}` : "As it stands", () => commands.settle(doubt, reading), properties);
    return element("p", {}, take, text);
  };
  if (doubt.readings)
    item.append(...doubt.readings.map(([who, text], at) => choice(who, text, at)), choice("", "with your own edits"));
  return item;
}

function secondChoice(doubt) {
  const [{ doc }, { target }] = [store, doubt.second];
  const [own, other] = [doc.mentionOn(doubt.words), target && doc.mentionOn(target)];
  if (!own || (target && !other)) return "";
  const isTaken = other ? other.entity === own.entity : !own.label;
  const take = button("Second choice", () => commands.secondChoice(doubt), { ariaPressed: isTaken, disabled: isTaken });
  if (own === store.mention) take.append(" ", element("kbd", {}, "q"));
  return take;
}

function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

/** A mention with a few words of its sentence on each side. */
function inContext(mention, reach = 3) {
  const { doc } = store;
  const [first, last] = doc.asr.wholeTokens(mention.words[0], mention.words.at(-1));
  const { start, stop } = doc.sentenceAt(first);
  return [
    element("small", {}, `${doc.asr.plain(Math.max(start, first - reach), first)} `),
    element("b", {}, doc.textOf(mention)),
    element("small", {}, ` ${doc.asr.plain(last + 1, Math.min(stop, last + 1 + reach))}`),
  ];
}

function drawEntity() {
  const { doc, mention, chain } = store;
  const kin = doc.mentions.filter((other) => other.entity === chain || other === mention);
  const members = doc.entities.get(chain)?.length;
  const size = members > 1 ? plural(members, "mention") : "singleton";
  $("#entity h2").textContent = mention ? [`Entity ${chain}`, mention.type, size].filter(Boolean).join(" · ") : "No mention is chosen";
  const head = mention?.words.length > 1 && mention.head !== null && doc.asr.words[mention.head];
  $("#entity p").textContent = head ? `Head: “${head}”, ${mention.isFixed ? "set in review" : "until it is parsed"}` : "";
  const item = (other) =>
    element(
      "li",
      { ariaCurrent: other === mention, onclick: (event) => runClicked(() => store.choose(other.words), event) },
      element("span", {}, ...inContext(other, 5)),
      other.label ? button("Move out", () => commands.unlink(other), { title: "Give it an entity of its own" }) : "",
      other.entity === chain ? "" : element("small", {}, "moved out"),
    );
  // The list stays where the reviewer has scrolled it, until another mention is chosen.
  const [list, chosen] = [$("#entity ol"), `${doc.basis} ${chain} ${store.chosen}`];
  const { scrollTop } = list;
  list.replaceChildren(...kin.map(item));
  list.scrollTop = scrollTop;
  if (list.chosen !== chosen) $("#entity [aria-current=true]")?.scrollIntoView({ block: "nearest" });
  list.chosen = chosen;
}
