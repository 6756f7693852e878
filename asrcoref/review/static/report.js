// The report's documents: unpacked when they are opened, filtered, and drawn as they come into view.
"use strict";

const ROWS_AT_ONCE = 60;
const WEAK = 0.7;
const filters = document.getElementById("filters");
const list = document.getElementById("documents");
const panels = [...list.children];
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
        return { parts, entity, number: chains.has(entity) ? entity : undefined, fate, confidence, note };
      }),
    );
    return made;
  };
  return { human: side(detail.human), asr: side(detail.asr) };
}

class DocumentView {
  constructor(panel, detail) {
    const { human, asr } = (this.sides = sidesOf(detail));
    this.rows = detail.rows.map(([cut, start, speaker, unmatched], index) => {
      const [nextCut, stop] = detail.rows[index + 1] ?? [human.words.length, asr.words.length];
      const mentions = [...human.covering.slice(cut, nextCut), ...asr.covering.slice(start, stop)].flat();
      return { index, human: [cut, nextCut], asr: [start, stop], speaker, unmatched, mentions };
    });
    const heads = ["Sentence", "Human transcript", "ASR transcript"].map((name) =>
      element("th", { scope: "col" }, name),
    );
    this.body = element("tbody");
    this.caption = element("caption");
    const head = element("thead", {}, element("tr", {}, ...heads));
    panel.append(element("table", { className: "sides" }, this.caption, head, this.body));
    this.body.addEventListener("click", ({ target }) => {
      const entity = target.closest(".bracket")?.mention.entity;
      if (entity) this.follow(entity === this.entity ? null : entity);
    });
    showPartners(this.body, () => this.sides);
    this.watcher = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && this.drawMore(), {
      rootMargin: "800px",
    });
    this.follow(null);
  }

  follow(entity) {
    this.entity = entity;
    this.filter();
    if (entity) this.body.closest("details").scrollIntoView({ block: "nearest" });
  }

  filter() {
    const words = folded(filters.elements.words.value.trim());
    const isFollowed = (row) => !this.entity || row.mentions.some((m) => m.entity === this.entity);
    const says = (row) =>
      ["human", "asr"].some((name) => folded(this.sides[name].plain(...row[name])).includes(words));
    const isShown = TESTS[filters.elements.show.value];
    this.waiting = this.rows.filter((row) => isShown(row) && isFollowed(row) && (!words || says(row)));
    const back = element("button", { onclick: () => this.follow(null) }, "Show every entity");
    const count = `${this.waiting.length.toLocaleString("en")} of ${plural(this.rows.length, "sentence")}.`;
    this.caption.replaceChildren(count, this.entity ? back : " Click a bracket to follow its entity.");
    this.body.replaceChildren();
    this.drawMore();
  }

  drawMore() {
    for (const row of this.waiting.splice(0, ROWS_AT_ONCE)) {
      const label = [row.index + 1, row.speaker, row.unmatched && `unmatched: ${row.unmatched}`].filter(
        Boolean,
      );
      const cells = ["human", "asr"].map((name) =>
        element("td", { className: `text ${name}`, dir: "auto" }, this.sides[name].render(...row[name])),
      );
      const line = element("tr", {}, element("th", { scope: "row" }, label.join(" · ")), ...cells);
      for (const node of line.querySelectorAll(".bracket"))
        node.classList.toggle("followed", node.mention.entity === this.entity);
      this.body.append(line);
    }
    this.watcher.disconnect();
    if (this.waiting.length) this.watcher.observe(this.body.lastChild);
  }
}

for (const panel of panels) {
  const open = async () => views.set(panel, new DocumentView(panel, await unpack(panel.dataset.number)));
  panel.addEventListener("toggle", open, { once: true });
}

filters.addEventListener("submit", (event) => event.preventDefault());
filters.addEventListener("input", ({ target }) => {
  if (target.name === "name") {
    const name = folded(target.value.trim());
    for (const panel of panels)
      panel.hidden = !folded(panel.querySelector("strong").textContent).includes(name);
  } else if (target.name === "order") {
    const sign = target.value === "number" ? 1 : -1;
    list.append(...panels.toSorted((a, b) => sign * (a.dataset[target.value] - b.dataset[target.value])));
  } else {
    views.forEach((view) => view.filter());
  }
});

function openLinked() {
  const panel = panels.find(({ id }) => `#${id}` === location.hash);
  if (panel) Object.assign(panel, { open: true, hidden: false }).scrollIntoView();
  return panel;
}

addEventListener("hashchange", openLinked);
if (!openLinked()) panels.slice(0, panels.length > 3 ? 1 : 3).forEach((panel) => (panel.open = true));
