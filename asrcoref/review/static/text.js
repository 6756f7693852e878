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

function piecesOf(text) {
  return folded(text).replaceAll("œ", "oe").match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** One transcript. A mention has `parts`, pairs of first and last word, and a `label` unless it is a singleton. */
class Side {
  constructor({ words, joints, written, matches, partners }) {
    Object.assign(this, { words, joints, written, matches, partners });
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

  /** The word as it is written: `du` for the `de` of `de le`, and nothing for its `le`. */
  spelling(at) {
    return this.joints[at - 1] === "+" ? "" : (this.written[at] ?? this.words[at]);
  }

  /** The first and the last word, widened so that they cut no contraction. */
  wholeTokens(first, last) {
    while (this.joints[first - 1] === "+") first--;
    while (this.joints[last] === "+") last++;
    return [first, last];
  }

  /** As it is written. A stretch that starts inside a contraction takes all of it. */
  plain(start, stop) {
    let text = "";
    while (start < stop && this.joints[start - 1] === "+") start--;
    for (let at = start; at < stop; at++) text += this.spelling(at) + (this.joints[at] === " " ? " " : "");
    return text.trim();
  }

  /** The first and the last word of each place that says this, as written and in whole words. */
  find(query) {
    this.pieces ??= this.words.flatMap((_, at) =>
      piecesOf(this.spelling(at)).map((text, part) => ({ text, at, isGlued: !part && this.joints[at - 1] === "0" })),
    );
    const [{ pieces }, wanted, hits] = [this, piecesOf(query), []];
    for (let first = 0; wanted.length && first < pieces.length; first++) {
      let next = first;
      // The words of `do|n't` part elsewhere than the letters of `don't`.
      const follows = (piece) => {
        let text = pieces[next++]?.text ?? "";
        while (text !== piece && piece.startsWith(text) && pieces[next]?.isGlued) text += pieces[next++].text;
        return text === piece;
      };
      if (!wanted.every(follows)) continue;
      hits.push(this.wholeTokens(pieces[first].at, pieces[next - 1].at));
    }
    return hits;
  }

  render(start, stop) {
    const text = new DocumentFragment();
    let unit = null;
    for (let at = start; at < stop; at++) {
      const mentions = this.covering[at];
      const classes = ["word", MATCH_CLASSES[this.matches[at]], colour(mentions.findLast((m) => m.label))];
      // A line never breaks between a word and its brackets.
      unit ??= text.appendChild(element("span", { className: "unit" }));
      for (const mention of mentions) {
        const part = mention.parts.findIndex(([first]) => first === at);
        if (part >= 0) unit.append(bracket(mention, at, part ? "…[" : "["));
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
  if (!mention?.label) return "";
  // From the label alone, so that an entity has one colour in every page. Labels that count up all differ.
  const [, stem, digits] = mention.label.match(/^(.*?)(\d{0,9})$/s);
  return `c${[...stem].reduce((sum, letter) => sum + letter.codePointAt(0), Number(digits)) % COLOURS}`;
}

/** `edge` is the position of the word that it stands beside. */
function bracket(mention, edge, sign) {
  return element(
    "b",
    { className: `bracket ${colour(mention)}`, title: mention.note ?? "", mention, edge, closes: sign === "]" },
    sign,
  );
}

function closingBracket(mention, at) {
  const node = bracket(mention, at, "]");
  if (mention.label) node.append(element("sub", {}, mention.label));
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
