// Draw the review page from the store.
"use strict";

const SENTENCES_BEFORE = 12;
const SENTENCES_AFTER = 3;
// Long lists show only so many items on each side of the current one.
const REACH = 40;
const DOUBT_SIGNS = { ...FATE_SIGNS, weak: "?", added: "+" };

const $ = (selector) => document.querySelector(selector);

function draw() {
  drawHeader();
  drawQueue();
  drawStale();
  drawContext();
  drawSentence();
  drawEntity();
  $("#sentence .cursor").scrollIntoView({ block: "nearest" });
  history.replaceState(null, "", `#${store.doc.number + 1}.${store.cursor + 1}`);
}

function say(text, kind = "") {
  Object.assign($("#status"), { textContent: text, className: kind });
}

function around(items, index) {
  return items.slice(Math.max(0, index - REACH), Math.max(0, index) + REACH + 1);
}

function drawHeader() {
  const { name, isGold, accepted, sentences } = store.overview;
  const label = (o) => o.name + (o.isGold ? " ★" : "") + (o.stale.length ? ` (${o.stale.length} stale)` : "");
  $("#document").replaceChildren(
    ...store.overviews.map((overview, number) => new Option(label(overview), number)),
  );
  $("#document").value = store.doc.number;
  Object.assign($("#badge"), {
    textContent: isGold ? "gold" : "silver",
    className: `badge ${isGold ? "gold" : ""}`,
  });
  $("#accepted").textContent =
    `${accepted.toLocaleString("en")} of ${plural(sentences, "sentence")} accepted`;
  $("#sign-off").disabled = isGold;
  $("#scope-label").hidden = store.overviews.length === 1;
  document.title = `${name} · asrcoref review`;
}

function drawQueue() {
  const { queue } = store;
  const current = store.indexIn(queue);
  const checked = queue.filter((place) => place.isAccepted).length;
  Object.assign($("#progress"), { max: queue.length || 1, value: queue.length ? checked : 1 });
  $("#checked").textContent =
    `${checked.toLocaleString("en")} of ${plural(queue.length, "doubtful place")} checked`;
  const item = (place) => {
    const kinds = place.kinds.map((kind) => `${DOUBT_SIGNS[kind]} ${kind}`).join("  ");
    const properties = {
      className: place.isAccepted ? "done" : "",
      title: store.overviews[place.number].name,
    };
    return element(
      "li",
      {
        ...properties,
        ariaCurrent: place === queue[current],
        onclick: () => run(() => store.goToPlace(place)),
      },
      element("span", {}, place.preview),
      element("small", {}, kinds),
    );
  };
  $("#queue").replaceChildren(...around(queue, current).map(item));
  $("#queue [aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

function drawStale() {
  const item = (stale) =>
    element(
      "li",
      {},
      element("span", {}, `${stale.what}: ${stale.why}.`),
      element("button", { onclick: () => run(() => commands.withdraw(stale)) }, "Withdraw"),
    );
  $("#stale").hidden = !store.overview.stale.length;
  $("#stale ul").replaceChildren(...store.overview.stale.map(item));
}

function drawContext() {
  const { doc, mention } = store;
  const { index } = store.sentence;
  const line = ({ start, stop, speaker, isAccepted }) =>
    element(
      "p",
      { dir: "auto", onclick: ({ target }) => run(() => store.moveTo(target.position ?? start)) },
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
  ];
  $("#about").replaceChildren(about.filter(Boolean).join(" · "));
  if (sentence.isAccepted) $("#about").append(element("span", { className: "done" }, "✓ accepted"));
  if (doc.hasAudio && sentence.times)
    $("#about").append(element("button", { onclick: () => run(commands.play) }, "▶ Play"));

  $("#sentence").replaceChildren(doc.asr.render(sentence.start, sentence.stop));
  for (const node of $("#sentence").querySelectorAll(".word")) {
    node.classList.toggle("cursor", node.position === store.cursor);
    node.classList.toggle("selected", selection.includes(node.position));
    node.classList.toggle("in-mention", Boolean(mention?.words.includes(node.position)));
    node.classList.toggle("head", node.position === mention?.head);
  }
  for (const node of $("#sentence").querySelectorAll(".bracket"))
    node.classList.toggle("chosen", node.mention === mention);

  $("#human").hidden = !doc.human;
  if (doc.human) $("#human").replaceChildren(doc.human.render(...sentence.human));
  const item = (doubt, index) => {
    const kind = doc.restored.has(doubt.lost) ? "restored" : doubt.kind;
    return element(
      "li",
      { onclick: () => run(() => store.showDoubt(doubt)) },
      index < 9 ? element("kbd", {}, index + 1) : "",
      element("b", { className: kind }, `${DOUBT_SIGNS[kind] ?? "✓"} ${kind}`),
      `${doubt.message}.`,
    );
  };
  $("#doubts").replaceChildren(...doc.doubtsOf(sentence).map(item));
}

function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

/** A mention with a few words of its sentence on each side. */
function inContext(mention, reach = 3) {
  const { doc } = store;
  const [first, last] = [mention.words[0], mention.words.at(-1)];
  const { start, stop } = doc.sentenceAt(first);
  return [
    element("small", {}, `${doc.asr.plain(Math.max(start, first - reach), first)} `),
    element("b", {}, doc.textOf(mention)),
    element("small", {}, ` ${doc.asr.plain(last + 1, Math.min(stop, last + 1 + reach))}`),
  ];
}

function drawEntity() {
  const { doc, mention } = store;
  const kin = mention ? doc.entities.get(mention.entity) : [];
  const name = mention?.number ? `Entity ${mention.number} · ${plural(kin.length, "mention")}` : "Singleton";
  $("#entity h2").textContent = mention ? name : "No mention is chosen";
  const head = mention?.words.length > 1 && mention.head !== null && doc.asr.words[mention.head];
  $("#entity p").textContent = head
    ? `Head: “${head}”, ${mention.isFixed ? "set in review" : "until it is parsed"}`
    : "";
  const item = (other) =>
    element(
      "li",
      { ariaCurrent: other === mention, onclick: () => run(() => store.choose(other.words)) },
      ...inContext(other, 2),
    );
  $("#entity ol").replaceChildren(...around(kin, kin.indexOf(mention)).map(item));
  $("#entity [aria-current=true]")?.scrollIntoView({ block: "nearest" });
}
