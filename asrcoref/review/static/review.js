// The review page's keys and clicks. Commands wait their turn, so fast typing loses nothing.
"use strict";

const KEYS = {
  Enter: "accept", n: "next", p: "previous", "]": "nextDocument", "[": "previousDocument",
  ArrowLeft: "left", ArrowRight: "right", ArrowUp: "up", ArrowDown: "down", Home: "home", End: "end",
  "Shift+Enter": "acceptInOrder", "Shift+ArrowLeft": "selectLeft", "Shift+ArrowRight": "selectRight",
  m: "nextMention", M: "previousMention", " ": "play",
  a: "add", r: "restore", d: "delete", Delete: "delete", x: "toggle", h: "head", l: "link", o: "unlink",
  b: "growStart", B: "shrinkStart", e: "growEnd", E: "shrinkEnd",
  s: "split", j: "join", u: "undo", U: "redo", w: "withdraw", g: "signOff",
  PageDown: "nextDocument", PageUp: "previousDocument", "?": "toggleKeys",
};
const DIALOG_KEYS = ["Enter", "Escape", "ArrowUp", "ArrowDown"];

let turn = Promise.resolve();
let waiting = 0;

function run(command) {
  document.body.ariaBusy = Boolean(++waiting);
  turn = turn.then(async () => {
    try {
      const done = await command();
      if (typeof done === "string") say(done, "saved");
      else if ($("#status").className === "refused") say("Ready.");
    } catch (error) {
      say(`Not done: ${error.message.replace(/\.$/, "")}.`, "refused");
      if (!(error instanceof Refusal)) reportError(error);
    }
    // Of a burst of keys, only the last needs drawing.
    if (!--waiting && store.doc) draw();
    document.body.ariaBusy = Boolean(waiting);
  });
}

function press(event) {
  const { key, shiftKey } = event;
  if (key === "Escape") return dialog.press ? dialog.close() : store.moveTo(store.cursor);
  if (dialog.press) return dialog.press(event);
  if (/^[1-9]$/.test(key)) return commands.showDoubt(Number(key));
  return commands[(shiftKey && KEYS[`Shift+${key}`]) || KEYS[key]]?.();
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  // AltGr, which French keyboards need for brackets, arrives as Ctrl and Alt on Windows.
  const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (event.isComposing) return;
  if (isShortcut) {
    if (key.toLowerCase() !== "z" || dialog.press) return;
    event.preventDefault();
    return run(event.shiftKey ? commands.redo : commands.undo);
  }
  const isForControl = !dialog.press && target.matches("select, button, input, summary") && /^(Enter| |Arrow.*)$/.test(key);
  const isOurs = dialog.press && !waiting ? DIALOG_KEYS.includes(key) : key in KEYS || key === "Escape" || key.length === 1;
  // A key that is held down may move, but must not accept or delete sentence after sentence.
  const isRunaway = event.repeat && !/^(Arrow.*|[npmM])$/.test(key);
  if (!isOurs || isForControl) return;
  event.preventDefault();
  if (!isRunaway) run(() => press(event));
});

addEventListener("click", ({ target, detail }) => {
  const command = target.closest("[data-command]")?.dataset.command;
  if (command) run(commands[command]);
  // After a click, Enter and Space must work on the sentence again, and not on the button.
  if (detail && !dialog.press && target.closest("button, input, summary")) $("#current").focus({ preventScroll: true });
});

$("#sentence").addEventListener("click", ({ target, shiftKey }) => {
  const mention = target.closest(".bracket")?.mention;
  if (mention) run(() => store.choose(mention.words));
  else if (target.matches(".word")) run(() => (shiftKey ? (store.cursor = target.position) : store.moveTo(target.position)));
});

$("#document").addEventListener("change", ({ target }) => {
  const number = Number(target.value);
  $("#current").focus({ preventScroll: true });
  run(() => store.goTo(number, 0));
});
$("#scope").addEventListener("change", ({ target }) => run(() => (store.isScoped = target.checked)));
showPartners($("#current"), () => store.doc);

run(async () => {
  const overviews = await request("documents");
  if (overviews.error) throw new Refusal(overviews.error);
  store.overviews = overviews;
  const [number, word] = location.hash.slice(1).split(".").map((part) => part - 1);
  const place = store.queue.find(({ isAccepted }) => !isAccepted);
  if (overviews[number] && word >= 0) await store.goTo(number, word);
  else await (place ? store.goToPlace(place) : store.goTo(0, 0));
  store.place = { number: store.doc.number, start: store.sentence.start };
  $("#current").focus({ preventScroll: true });
  say("Every edit is saved as you make it.");
});
