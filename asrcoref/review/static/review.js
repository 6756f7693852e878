// The review page's keys and clicks. Commands wait their turn, so fast typing loses nothing.
"use strict";

const KEYS = {
  Enter: "accept", n: "next", p: "previous", "]": "nextDocument", "[": "previousDocument",
  ArrowLeft: "left", ArrowRight: "right", ArrowUp: "up", ArrowDown: "down", Home: "home", End: "end",
  "Shift+Enter": "acceptInOrder", "Shift+ArrowLeft": "selectLeft", "Shift+ArrowRight": "selectRight",
  m: "nextMention", M: "previousMention", " ": "play", "Shift+ ": "playFromCursor", f: "search",
  c: "nextMember", C: "previousMember", t: "nextChain", T: "previousChain", L: "merge",
  a: "add", r: "restore", d: "delete", Delete: "delete", Backspace: "delete", k: "keep", x: "toggle",
  h: "head", l: "link", o: "unlink", b: "growStart", B: "shrinkStart", e: "growEnd", E: "shrinkEnd",
  s: "split", j: "join", u: "undo", U: "redo", w: "withdraw", g: "signOff",
  i: "words", v: "speaker", y: "type", q: "secondChoice", N: "bestDocument",
  PageDown: "nextDocument", PageUp: "previousDocument", "?": "toggleKeys",
};
const DIALOG_KEYS = ["Enter", "Escape", "ArrowUp", "ArrowDown"];
// Two quick clicks on one of these are meant as two.
const REPEATABLE = /^(next|previous|grow|shrink|undo|redo)/;

let turn = Promise.resolve();
let waiting = 0;
let era = 0;

function inTurn(task) {
  return (turn = turn.then(task).catch(reportError));
}

/** They were typed for a text that is no longer the one on the page. */
function forgetWaitingKeys() {
  era++;
}

function run(command) {
  const typedIn = era;
  document.body.ariaBusy = Boolean(++waiting);
  inTurn(async () => {
    try {
      const done = typedIn === era ? await command() : undefined;
      if (typeof done === "string") say(done, "saved");
      if (waiting === 1 && store.doc) await player.follow();
    } catch (error) {
      refuse(error);
      if (!(error instanceof Refusal)) reportError(error);
    }
    // Of a burst of keys, only the last needs drawing.
    if (!--waiting && store.overviews[store.doc?.number]) draw();
    document.body.ariaBusy = Boolean(waiting);
  });
}

/** A click elsewhere cancels the picker. Enter and Space must then work on the sentence, not on a button. */
function runClicked(command, { detail, target }) {
  // A click in the text names positions, which an edit that is still being saved may change.
  const [{ doc }, isInText] = [store, target?.closest("main, aside") && !target.closest("[data-command]")];
  if (detail) $("#current").focus({ preventScroll: true });
  run(() => {
    if (dialog.pick) dialog.close();
    if (isInText && doc !== store.doc) throw new Refusal(MOVED_ON);
    return command();
  });
}

/** The same name on any layout: by Shift and not Caps Lock, and AZERTY's top row as its digits. */
function keyName(event) {
  const { key, code, shiftKey } = event;
  const isCapital = shiftKey || (/^[A-Z]$/.test(key) && !event.getModifierState("CapsLock"));
  if (/^[a-z]$/i.test(key)) return isCapital && key.toUpperCase() in KEYS ? key.toUpperCase() : key.toLowerCase();
  if (shiftKey && `Shift+${key}` in KEYS) return `Shift+${key}`;
  return key in KEYS ? key : (code.match(/^Digit([1-9])$/)?.[1] ?? key);
}

function pressInSearch(event) {
  if (event.key === "Enter") return commands.findNext();
  if (event.key === "Escape") return $("#current").focus({ preventScroll: true });
  return typeInto($("#search"), event);
}

function press(event) {
  // These keys were typed while `f` was waiting its turn.
  if (document.activeElement === $("#search")) return pressInSearch(event);
  if (event.key === "Escape") {
    if (dialog.press) return dialog.close();
    dismissRefusals();
    return store.release();
  }
  if (dialog.press) return dialog.press(event);
  const name = keyName(event);
  return /^[1-9]$/.test(name) ? commands.showDoubt(Number(name)) : commands[KEYS[name]]?.();
}

function pressShortcut(event) {
  const key = event.key.toLowerCase();
  if (event.altKey || dialog.press || !["z", "y"].includes(key)) return;
  event.preventDefault();
  if (!event.repeat) run(key === "y" || event.shiftKey ? commands.redo : commands.undo);
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.isComposing) return;
  if (target === $("#search")) {
    if (key === "Enter") run(commands.findNext);
    if (key === "Escape") pressInSearch(event);
    return;
  }
  // On a French keyboard, a bracket takes Option on a Mac, and AltGr, which Windows sends as Ctrl and Alt.
  const isTyped = event.getModifierState("AltGraph") || (event.altKey && "[]".includes(key));
  if ((event.ctrlKey || event.metaKey || event.altKey) && !isTyped) return pressShortcut(event);
  const isForControl = !dialog.press && target.matches("select, button, input, summary") && /^(Enter| |Arrow.*)$/.test(key);
  const isOurs = dialog.press && !waiting ? DIALOG_KEYS.includes(key) : key in KEYS || key === "Escape" || key.length === 1;
  // A key that is held down may move, but must not accept or delete sentence after sentence.
  const isRunaway = event.repeat && !/^(Arrow.*|[npmct])$/i.test(key);
  if (!isOurs || isForControl) return;
  event.preventDefault();
  // The letters that follow are for the search box, so it cannot wait its turn.
  if (keyName(event) === "f" && !dialog.press && !waiting) commands.search();
  else if (!isRunaway) run(() => press(event));
});

addEventListener("click", (event) => {
  const { target, detail, shiftKey } = event;
  const command = target.closest("[data-command]")?.dataset.command;
  const [mention, line] = [store.doc && mentionUnder(target), target.closest(".context p")];
  if (command) {
    if (detail < 2 || REPEATABLE.test(command)) runClicked(() => commands[command](), event);
  } else if (dialog.pick && mention) {
    run(() => dialog.pick?.(mention, shiftKey));
  } else if (line && detail < 2) {
    const choose = () => (target.closest(".bracket") ? store.choose(mention.words) : store.moveTo(target.position ?? line.start));
    runClicked(choose, event);
  } else if (detail && !dialog.press && target.closest("[type=checkbox], summary")) {
    $("#current").focus({ preventScroll: true });
  }
});

// A button that kept the focus would take the next Enter or Space.
addEventListener("mousedown", (event) => event.target.closest("button:not(dialog *)") && event.preventDefault());
$("#sentence").addEventListener("pointerdown", (event) => drag.begin(event));
addEventListener("pointermove", (event) => drag.move(event));
addEventListener("pointerup", () => drag.end());
addEventListener("pointercancel", () => (drag.from = null));

$("#document").addEventListener("change", ({ target }) => {
  const number = Number(target.value);
  runClicked(() => store.goTo(number, 0), { detail: 1 });
});
$("#scope").addEventListener("change", ({ target }) => run(() => (store.isScoped = target.checked)));
addEventListener("beforeunload", (event) => {
  if ($("#status").className === "saving") event.preventDefault();
});
showPartners($("#current"), () => store.doc);

run(async () => {
  await server.catchUp();
  const [number, word] = location.hash.slice(1).split(".").map((part) => part - 1);
  await (store.overviews[number] && word >= 0 ? store.goTo(number, word) : store.goToFirstPlace());
  store.place = { number: store.doc.number, start: store.sentence.start };
  $("#current").focus({ preventScroll: true });
  const { name, what } = await server.get("last-step", { action: "undo" });
  say(`Every edit is saved as you make it.${what ? ` The last one, in ${name}: ${what}.` : ""}`);
});
inTurn(() => void setTimeout(() => server.poll(), EAGER_POLL_MS));
