// The review page's dialogs. Keys reach them through `dialog.press`, in the order they were typed.
"use strict";

// The picker draws so many more each time that its end comes into view.
const CHOICES_AT_ONCE = 60;

const dialog = {
  /** While one is open, the function that takes its keys. */
  press: null,

  /** While the picker is open, the function that takes a mention that is clicked in the text. */
  pick: null,

  open(node, press, pick = null) {
    this.close();
    Object.assign(this, { press, pick });
    if (pick) node.show();
    else node.showModal();
    document.body.classList.toggle("linking", Boolean(pick));
  },

  close() {
    this.press = this.pick = null;
    document.body.classList.remove("linking");
    $("dialog[open]")?.close();
    $("#current").focus({ preventScroll: true });
  },
};

/** For a key that was typed before its box had the focus. */
function typeInto(input, { key }) {
  const { selectionStart: start, selectionEnd: end } = input;
  if (key.length === 1) input.setRangeText(key, start, end, "end");
  const caret = { ArrowLeft: start < end ? start : start - 1, ArrowRight: start < end ? end : end + 1, Home: 0, End: input.value.length }[key];
  if (caret >= 0) input.setSelectionRange(caret, caret);
  if (key === "Delete") input.setRangeText("", start, start < end ? end : end + 1, "end");
  if (key === "Backspace") input.setRangeText("", start < end ? start : Math.max(0, start - 1), end, "end");
}

/** Enter, or the first button, calls `agree`. */
function ask(title, text, yes, agree) {
  const [accept, cancel] = $("#question").querySelectorAll("button");
  $("#question h2").textContent = title;
  $("#question p").textContent = text;
  accept.textContent = yes;
  cancel.hidden = !agree;
  const answer = (isYes) => {
    dialog.close();
    return isYes ? agree?.() : undefined;
  };
  accept.onclick = () => run(() => answer(true));
  cancel.onclick = () => run(() => answer(false));
  dialog.open($("#question"), ({ key }) =>
    key === "Enter" ? answer(document.activeElement !== cancel) : undefined,
  );
}

function tell(title, text) {
  ask(title, text, "Go on");
}

/** Asks for a line of text, and calls `take` with it. The arrows step through `options`, or else play. */
function askText({ title, value, hint, options = [], from = store.sentence.start }, take) {
  const [input, [play, save, cancel]] = [$("#typing input"), $("#typing .actions").children];
  const finish = (text) => {
    dialog.close();
    return text.trim() === value ? undefined : take(text.trim());
  };
  const option = (text) => element("button", { onclick: () => run(() => finish(text)) }, text);
  const canPlay = Boolean(store.doc.hasAudio && store.sentence.times);
  $("#typing h2").textContent = title;
  $("#typing p").textContent = hint;
  $("#typing .options").replaceChildren(...options.map(option));
  play.hidden = !canPlay;
  play.querySelector("kbd").hidden = options.length > 0;
  play.onclick = () => run(() => player.play(from).finally(() => input.focus()));
  save.onclick = () => run(() => finish(input.value));
  cancel.onclick = () => run(() => dialog.close());
  const press = ({ key }) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (key === "Enter") return document.activeElement.matches("button") ? document.activeElement.click() : finish(input.value);
    if (!step) return typeInto(input, { key });
    if (!options.length) return canPlay ? player.play(from) : undefined;
    input.value = options.at((Math.max(options.indexOf(input.value), step < 0 ? 0 : -1) + step) % options.length);
    return input.select();
  };
  input.value = value;
  dialog.open($("#typing"), press);
  input.select();
}

/** For each other entity, the mention nearest to this one. Antecedents come first, then what follows. */
function candidates(mention) {
  const { mentions } = store.doc;
  const at = mentions.indexOf(mention);
  const following = mentions.slice(at + 1);
  const nearest = new Map([[mention.entity, mention]]);
  const { stop } = store.sentence;
  const sameSentence = following.filter(({ words }) => words[0] < stop);
  const before = mentions.slice(0, at).reverse();
  for (const other of [...before.slice(0, 8), ...sameSentence, ...before, ...following]) {
    if (!nearest.has(other.entity)) nearest.set(other.entity, other);
  }
  return [...nearest.values()].slice(1);
}

/** Calls `take` with a mention of the entity that was picked, and whether the two entities are to merge. */
function pickEntity(mention, merges, take) {
  const { doc } = store;
  const [input, list] = [$("#picker input"), $("#choices")];
  const all = candidates(mention).map((other) => {
    const names = [...new Set(doc.entities.get(other.entity).map((kin) => doc.textOf(kin)))];
    return { other, names, text: folded(names.join("\n")) };
  });
  let [shown, index] = [[], 0];

  const finish = ({ other }, isWhole) => {
    dialog.close();
    return take(other, merges || isWhole);
  };
  const item = (choice, at) => {
    const { other, names } = choice;
    const others = names.filter((name) => name !== doc.textOf(other)).slice(0, 4);
    const onclick = ({ shiftKey }) => run(() => finish(choice, shiftKey));
    return element(
      "li",
      { id: `choice-${at}`, role: "option", ariaSelected: at === index, onclick },
      element("b", { className: `bracket ${colour(other)}` }, `${other.entity} `),
      ...inContext(other),
      element("small", {}, others.length ? ` — ${others.join(", ")}` : ""),
    );
  };
  const drawUpTo = (stop) => {
    const drawn = list.children.length;
    list.append(...shown.slice(drawn, stop).map((choice, at) => item(choice, drawn + at)));
  };
  list.onscroll = () => {
    if (list.scrollTop + 2 * list.clientHeight > list.scrollHeight) drawUpTo(list.children.length + CHOICES_AT_ONCE);
  };
  const show = (at) => {
    const query = folded(input.value.trim());
    const labelled = all.filter(({ other }) => [other.entity, other.entity.replace(/^.*\D/, "")].includes(query));
    shown = [...new Set([...labelled, ...all.filter(({ text }) => text.includes(query))])];
    index = Math.max(0, Math.min(at, shown.length - 1));
    list.replaceChildren(...(shown.length ? [] : [element("li", {}, "No other entity has these words.")]));
    drawUpTo(index + CHOICES_AT_ONCE);
    $("#picker output").value = `${shown.length.toLocaleString("en")} of ${all.length.toLocaleString("en")}`;
    list.children[index].scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", `choice-${index}`);
  };

  const name = `“${doc.textOf(mention)}”`;
  $("#picker h2").textContent = merges ? `Merge the entity of ${name} with…` : `Link ${name} to…`;
  $("#picker button").onclick = () => run(() => dialog.close());
  Object.assign(input, { value: "", oninput: () => show(0) });
  const press = ({ key, shiftKey }) => {
    if (key === "Enter") return shown.length ? finish(shown[index], shiftKey) : undefined;
    if (key === "ArrowDown" || key === "ArrowUp") return show(index + (key === "ArrowDown" ? 1 : -1));
    typeInto(input, { key });
    return show(0);
  };
  dialog.open($("#picker"), press, (other, isWhole) => finish({ other }, isWhole));
  show(0);
}
