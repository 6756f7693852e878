// Words with their mentions in brackets. Users' text reaches the page only as text nodes.
"use strict";

const FATE_SIGNS = { adjusted: "≈", merged: "⇒", dropped: "✗" };
const MATCH_CLASSES = { "~": "changed", "+": "alone" };
const COLOURS = 8;

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function plural(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** For searching: without case and accents. */
function folded(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").replaceAll("’", "'").toLowerCase();
}

/** One transcript. A mention has `parts`, pairs of first and last word, and `number` unless it is a singleton. */
class Side {
  constructor({ words, joints, matches, partners }) {
    Object.assign(this, { words, joints, matches, partners });
    this.setMentions([]);
  }

  setMentions(mentions) {
    this.covering = this.words.map(() => []);
    const size = ({ parts }) => parts.at(-1)[1] - parts[0][0];
    for (const mention of mentions.toSorted((a, b) => size(b) - size(a))) {
      for (const [first, last] of mention.parts) {
        for (let at = first; at <= last; at++) this.covering[at].push(mention);
      }
    }
  }

  /** The position of the same word in the other transcript. */
  partner(at) {
    return this.partners[at] === null ? null : at + this.partners[at];
  }

  plain(start, stop) {
    const spaced = (word, index) => word + (this.joints[start + index] === "0" ? "" : " ");
    return this.words.slice(start, stop).map(spaced).join("").trim();
  }

  render(start, stop) {
    const text = new DocumentFragment();
    let unit = null;
    for (let at = start; at < stop; at++) {
      const mentions = this.covering[at];
      const classes = ["word", MATCH_CLASSES[this.matches[at]], colour(mentions.findLast((m) => m.number))];
      // A line never breaks between a word and its brackets.
      unit ??= text.appendChild(element("span", { className: "unit" }));
      for (const mention of mentions) {
        const part = mention.parts.findIndex(([first]) => first === at);
        if (part >= 0) unit.append(bracket(mention, part ? "…[" : "["));
      }
      unit.append(element("span", { className: classes.join(" "), position: at }, this.words[at]));
      for (const mention of mentions.toReversed()) {
        if (mention.parts.some(([, last]) => last === at)) unit.append(closingBracket(mention, at));
      }
      if (this.joints[at] === "+")
        unit.append(element("span", { className: "tie", title: "one written word" }, "‿"));
      if (this.joints[at] === " ") {
        text.append(" ");
        unit = null;
      }
    }
    return text;
  }
}

function colour(mention) {
  if (!mention?.number) return "";
  // From the label alone, so that an entity has one colour in every page. Labels that count up all differ.
  const [, stem, digits] = String(mention.number).match(/^(.*?)(\d{0,9})$/s);
  return `c${[...stem].reduce((sum, letter) => sum + letter.codePointAt(0), Number(digits)) % COLOURS}`;
}

function bracket(mention, ...content) {
  return element(
    "b",
    { className: `bracket ${colour(mention)}`, title: mention.note ?? "", mention },
    ...content,
  );
}

function closingBracket(mention, at) {
  const node = bracket(mention, "]");
  if (mention.number) node.append(element("sub", {}, mention.number));
  if (at !== mention.parts.at(-1)[1]) node.append("…");
  else if (FATE_SIGNS[mention.fate])
    node.append(element("sup", { className: mention.fate }, FATE_SIGNS[mention.fate]));
  return node;
}

/** While the pointer is on a word within the container, outline it and its partner on the other side. */
function showPartners(container, sides) {
  container.addEventListener("pointerover", ({ target }) => {
    container.querySelectorAll(".paired").forEach((word) => word.classList.remove("paired"));
    if (!target.matches(".word")) return;
    const [own, other] = target.closest(".human") ? ["human", "asr"] : ["asr", "human"];
    const partner = sides()[own].partner(target.position);
    for (const word of container.querySelectorAll(`.${other} .word`)) {
      if (word.position === partner) [word, target].forEach((node) => node.classList.add("paired"));
    }
  });
}
