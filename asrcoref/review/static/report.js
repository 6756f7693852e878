// The report's documents: unpacked when they are opened, filtered, and drawn as they come into view.
"use strict";

const ROWS_AT_ONCE = 60;
const OPENED_AT_FIRST = 3;
const OPENED_BY_SEARCH = 20;
const WEAK = Number(document.querySelector("[data-under]").dataset.under);
const filters = document.getElementById("filters");
const list = document.getElementById("documents");
const panels = [...list.children];
/** For each panel that has been needed, the promise of its view; and the views that are ready. */
const promised = new Map();
const views = new Map();

const TESTS = {
  all: () => true,
  changed: (row) => row.mentions.some((m) => m.fate !== "exact"),
  dropped: (row) => row.mentions.some((m) => m.fate === "dropped"),
  adjusted: (row) => row.mentions.some((m) => m.fate === "adjusted"),
  merged: (row) => row.mentions.some((m) => m.fate === "merged"),
  weak: (row) => row.mentions.some((m) => m.fate !== "dropped" && m.confidence < WEAK),
  unmatched: (row) => row.unmatched,
};

async function unpack(number) {
  const find = () => document.getElementById(`detail-${number}`);
  while (document.readyState === "loading" && !find()?.nextElementSibling)
    await new Promise((go) => setTimeout(go, 20));
  const bytes = Uint8Array.from(atob(find().text), (c) => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/** The two sides. Only entities with several mentions on either show their label. */
function sidesOf(detail) {
  const chains = new Set();
  for (const { mentions } of [detail.human, detail.asr]) {
    const sizes = Map.groupBy(mentions, ([, entity]) => entity);
    for (const [entity, own] of sizes) {
      if (own.length > 1) chains.add(entity);
    }
  }
  const side = (data) => {
    const made = new Side(data);
    made.setMentions(
      data.mentions.map(([parts, entity, fate, reason, confidence]) => {
        const sureness = fate === "dropped" ? "" : ` (confidence ${confidence?.toFixed(2)})`;
        const note = fate ? `${fate}: ${reason}${sureness}` : "not in the ledger";
        return { parts, entity, label: chains.has(entity) ? entity : undefined, fate, reason, confidence, note };
      }),
    );
    return made;
  };
  return { human: side(detail.human), asr: side(detail.asr) };
}

class DocumentView {
  constructor(panel, detail) {
    const { human, asr } = (this.sides = sidesOf(detail));
    this.panel = panel;
    this.turns = detail.turns;
    this.rows = detail.rows.map(([cut, start, speaker, unmatched], index) => {
      const [nextCut, stop] = detail.rows[index + 1] ?? [human.words.length, asr.words.length];
      const mentions = [...human.covering.slice(cut, nextCut), ...asr.covering.slice(start, stop)].flat();
      return { index, human: [cut, nextCut], asr: [start, stop], speaker, unmatched, mentions };
    });
    const heads = ["Sentence", "Human transcript", "ASR transcript"].map((name) => element("th", { scope: "col" }, name));
    this.body = element("tbody");
    this.caption = element("caption");
    const head = element("thead", {}, element("tr", {}, ...heads));
    panel.append(element("table", { className: "sides" }, this.caption, head, this.body));
    this.body.addEventListener("click", ({ target }) => {
      const entity = target.closest(".bracket")?.mention.entity;
      if (entity) this.follow(entity === this.entity ? null : entity, target.closest("tr"));
    });
    showPartners(this.body, () => this.sides);
    const isNear = (seen) => seen.at(-1).isIntersecting && this.drawMore();
    this.watcher = new IntersectionObserver(isNear, { rootMargin: "800px" });
    this.filter();
  }

  /** The line that was clicked stays where it is on the screen. */
  follow(entity, line = this.lineOf(this.clicked)) {
    const top = line?.getBoundingClientRect().top;
    [this.entity, this.clicked] = [entity, line?.row];
    this.filter();
    if (!entity) document.body.style.paddingBottom = "";
    if (!this.shown.includes(this.clicked)) return;
    this.drawMore(this.shown.indexOf(this.clicked) + 1);
    // With few lines left, the page would be too short to scroll that far.
    if (entity) document.body.style.paddingBottom = "100vh";
    scrollBy(0, this.lineOf(this.clicked).getBoundingClientRect().top - top);
  }

  lineOf(row) {
    return [...this.body.children].find((line) => line.row === row);
  }

  filter() {
    const words = filters.elements.words.value.trim();
    const found = (name) => new Set(this.sides[name].find(words).flatMap(([first, last]) => this.span(first, last)));
    this.hits = { human: found("human"), asr: found("asr") };
    const isFollowed = (row) => !this.entity || row.mentions.some((m) => m.entity === this.entity);
    const says = (row) =>
      ["human", "asr"].some((name) => this.span(row[name][0], row[name][1] - 1).some((at) => this.hits[name].has(at)));
    const isShown = TESTS[filters.elements.show.value];
    this.shown = this.rows.filter((row) => isShown(row) && isFollowed(row) && (!words || says(row)));
    this.waiting = [...this.shown];
    const back = element("button", { onclick: () => this.follow(null) }, "Show every entity");
    const only = this.entity ? `, for the entity ${this.entity} only` : "";
    const count = `${this.shown.length.toLocaleString("en")} of ${plural(this.rows.length, "sentence")}${only}.`;
    this.caption.replaceChildren(count, this.entity ? back : element("span", {}, " Click a bracket to follow its entity."));
    this.body.replaceChildren();
    if (this.panel.open) this.drawMore();
  }

  span(first, last) {
    return Array.from({ length: last - first + 1 }, (_, step) => first + step);
  }

  drawMore(count = ROWS_AT_ONCE) {
    this.body.append(...this.waiting.splice(0, count).map((row) => this.line(row)));
    this.watcher.disconnect();
    if (this.waiting.length && this.body.lastChild) this.watcher.observe(this.body.lastChild);
  }

  line(row) {
    const [cut, next] = row.human;
    const turns = this.turns.filter(([start], at) => cut < next && start < next && (this.turns[at + 1]?.[0] ?? next) > cut);
    const label = [row.index + 1, row.unmatched && `unmatched: ${row.unmatched}`];
    // Each transcript has its own names for the speakers.
    const speakers = { human: turns, asr: [[row.asr[0], row.speaker]] };
    const cells = ["human", "asr"].map((name) => {
      const cell = element("td", { className: `text ${name}`, dir: "auto" }, this.sides[name].render(...row[name]));
      for (const word of cell.querySelectorAll(".word")) {
        word.classList.toggle("hit", this.hits[name].has(word.position));
        const turn = speakers[name].find(([start]) => Math.max(start, row[name][0]) === word.position);
        if (turn && (turn[1] || speakers[name].length > 1))
          word.closest(".unit").before(element("small", { className: "speaker" }, `${turn[1] || "?"}: `));
      }
      return cell;
    });
    for (const { fate, parts, reason } of new Set(row.mentions)) {
      if (fate !== "dropped" || parts[0][0] < cut) continue;
      const words = this.sides.human.plain(parts[0][0], parts.at(-1)[1] + 1);
      cells[0].append(element("small", { className: "why" }, `✗ “${words}”: ${reason}`));
    }
    const line = element("tr", { row }, element("th", { scope: "row" }, label.filter(Boolean).join(" · ")), ...cells);
    for (const node of line.querySelectorAll(".bracket")) node.classList.toggle("followed", node.mention.entity === this.entity);
    return line;
  }
}

function viewOf(panel) {
  const make = async () => views.set(panel, new DocumentView(panel, await unpack(panel.dataset.number))).get(panel);
  if (!promised.has(panel)) promised.set(panel, make());
  return promised.get(panel);
}

for (const panel of panels) {
  panel.addEventListener("toggle", async () => {
    const view = panel.open && (await viewOf(panel));
    if (view && !view.body.children.length) view.drawMore();
  });
}

let searches = 0;

/** Sentences are looked for in every document, and those that have none are hidden. */
async function applyFilters() {
  const { name, order, words, show, found } = filters.elements;
  const [search, sign] = [++searches, order.value === "number" ? 1 : -1];
  const wanted = words.value.trim() || (show.value === "all" ? "" : show.value);
  const sorted = panels.toSorted((a, b) => sign * (a.dataset[order.value] - b.dataset[order.value]));
  if (sorted.some((panel, at) => panel !== list.children[at])) list.append(...sorted);
  for (const panel of panels) panel.hidden = !folded(panel.querySelector("strong").textContent).includes(folded(name.value.trim()));
  // A new search is of the whole text, whichever entity was being followed.
  views.forEach((view) => (wanted ? view.follow(null, null) : view.filter()));
  found.value = wanted && "Searching…";
  let [sentences, documents] = [0, 0];
  for (const panel of wanted ? sorted.filter(({ hidden }) => !hidden) : []) {
    const { shown } = await viewOf(panel);
    if (search !== searches) return;
    panel.hidden = !shown.length;
    sentences += shown.length;
    if (shown.length && ++documents <= OPENED_BY_SEARCH) panel.open = true;
  }
  found.value = wanted && `${plural(sentences, "sentence")} in ${plural(documents, "document")}`;
}

filters.addEventListener("submit", (event) => event.preventDefault());
filters.addEventListener("input", () => {
  // The browser keeps this with the page's place in its history, which is how Back restores it.
  history.replaceState(Object.fromEntries(new FormData(filters)), "");
  applyFilters();
});

async function openLinked() {
  const panel = panels.find(({ id }) => `#${id}` === location.hash);
  if (!panel) return;
  Object.assign(panel, { open: true, hidden: false });
  // The documents before it must have their height, or it would be pushed out of view.
  await Promise.all(panels.filter(({ open }) => open).map(viewOf));
  panel.scrollIntoView();
}

function restoreFilters() {
  for (const [name, value] of Object.entries(history.state ?? {})) filters.elements[name].value = value;
  history.replaceState(Object.fromEntries(new FormData(filters)), "");
  return applyFilters();
}

function drawAll() {
  views.forEach((view, panel) => panel.open && view.drawMore(Infinity));
}

// A browser does not wait for documents to be unpacked before it prints, so its own command prints the open ones.
addEventListener("beforeprint", drawAll);
filters.elements.print.addEventListener("click", async () => {
  for (const panel of panels.filter(({ hidden }) => !hidden)) {
    await viewOf(panel);
    panel.open = true;
  }
  print();
});

addEventListener("hashchange", () => restoreFilters().then(openLinked));
if (!location.hash) panels.slice(0, panels.length > OPENED_AT_FIRST ? 1 : undefined).forEach((panel) => (panel.open = true));
restoreFilters().then(openLinked);
