// Talk to the server: send edits, and follow what other tabs, other people and other runs have changed.
"use strict";

const POLL_MS = 2000;
const EAGER_POLL_MS = 200;
const NO_ANSWER = "the server does not answer";
const REPLACED = "this tab belongs to an earlier server. Open the address that `asrcoref review` has printed";

class NoAnswer extends Refusal {}
/** The edit may have been saved, or not. */
class Unconfirmed extends Refusal {}

function randomName() {
  return [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join("");
}

/** A reload is still the same tab. A copy of the tab, which gets its storage too, is not. */
function tabName() {
  const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
  if (!isReload || !sessionStorage.tab) sessionStorage.tab = randomName();
  return sessionStorage.tab;
}

const server = {
  tab: tabName(),
  run: "",
  since: 0,
  /** Why the server cannot be reached, if it cannot. */
  away: "",
  /** How many orders have been answered. News that was asked for before one of them may be older than it. */
  answered: 0,
  /** The order whose answer never came, and its document. */
  pending: null,

  async fetch(path, query, order) {
    const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(order) };
    const token = new URLSearchParams(location.search).get("token");
    const answer = await fetch(`${path}?${new URLSearchParams({ ...query, token })}`, order && post).catch(() => null);
    // A gateway, as behind a proxy, answers for a server that is away.
    this.away = !answer || answer.status > 500 ? NO_ANSWER : answer.status === 403 ? REPLACED : "";
    if (this.away) throw new (this.away === REPLACED ? Refusal : NoAnswer)(this.away);
    return answer;
  },

  async request(path, query, order) {
    return (await this.fetch(path, query, order)).json().catch(() => {
      throw new NoAnswer(NO_ANSWER);
    });
  },

  async get(path, query = {}) {
    const answer = await this.request(path, query);
    if (answer.error) throw new Refusal(answer.error);
    return answer;
  },

  /** It returns only once the edit is on disk. A question comes back unanswered, with nothing changed. */
  async send(order) {
    await this.resend();
    const { doc } = store;
    say("Saving…", "saving");
    return this.deliver(doc, { ...order, step: `${this.tab}-${randomName()}`, revision: doc.revision });
  },

  async deliver(doc, order) {
    const answer = await this.request(`documents/${doc.number}`, {}, order).catch((error) => {
      if (!(error instanceof NoAnswer || this.pending)) throw error;
      this.pending = { doc, order };
      forgetWaitingKeys();
      throw new Unconfirmed(`the last edit may be saved or not, since ${error.message}`);
    });
    this.pending = null;
    this.answered++;
    const isSameText = answer.state && basisOf(answer.state.revision) === doc.basis;
    if (answer.question) return answer;
    if (answer.error && answer.state?.revision !== doc.revision) forgetWaitingKeys();
    if (isSameText && doc === store.doc) store.update(answer.state);
    else if (answer.done && answer.texts && doc === store.doc) store.showAnew(answer);
    else await this.catchUp().catch(() => {});
    if (answer.error) throw new Refusal(answer.error);
    return answer;
  },

  /** The server carries a step out once, so this is safe whether or not the first one arrived. */
  async resend() {
    if (!this.pending) return;
    const { done } = await this.deliver(this.pending.doc, this.pending.order);
    dismissRefusals();
    if (done) say(done, "saved");
  },

  progress() {
    return this.get("documents", { run: this.run, since: this.since });
  },

  /** Take in the server's news. It returns whether there is more to come soon. */
  async catchUp(news) {
    news ??= await this.progress();
    const { doc } = store;
    if (news.names) {
      Object.assign(store, { sorted: null, overviews: news.names.map((name) => ({ name, places: [], stale: [] })) });
    }
    for (const [number, overview] of Object.entries(news.overviews)) store.setOverview(Number(number), overview);
    Object.assign(this, { run: news.run, since: news.since });
    Object.assign(store, { unread: news.unread, reviewer: news.reviewer });
    if (doc && (news.names || store.overview.revision !== doc.revision)) {
      await this.reload(doc).catch((error) => {
        // The next news must bring the names again, so that this is tried again.
        this.run = "";
        throw error;
      });
    }
    return news.hasMore;
  },

  async reload(doc) {
    const number = store.overviews.findIndex(({ name }) => name === doc.name);
    const answer = await this.get(`documents/${Math.max(number, 0)}`, { basis: doc.basis });
    if (answer.texts) {
      const { cursor } = store;
      store.show(Math.max(number, 0), answer);
      await (number < 0 ? store.goToFirstPlace() : store.goTo(number, cursor));
      forgetWaitingKeys();
      const what = number < 0 ? `no longer has ${doc.name}` : `has a new text of ${doc.name}`;
      tell("The text has changed", `The server ${what}. Read what the page now shows before you edit it.`);
    } else {
      doc.number = number;
      store.update(answer.state);
    }
  },

  /** Nothing changes under an open dialog or a drag, so that what is confirmed is what was seen. */
  async poll() {
    let isEager = false;
    const { run: asked, since, answered } = this;
    const news = document.hidden ? null : await this.progress().catch(() => null);
    const hasNews = news && (news.names || news.since !== since || news.unread !== store.unread || this.pending);
    await inTurn(async () => {
      drawConnection();
      if (dialog.press || drag.isOn || asked !== this.run || since !== this.since || answered !== this.answered) return;
      if (news && this.pending) await this.resend().catch(refuse);
      else if (hasNews) isEager = await this.catchUp(news).catch(() => false);
      if (hasNews && store.overviews[store.doc?.number]) draw();
    });
    setTimeout(() => this.poll(), isEager ? EAGER_POLL_MS : POLL_MS);
  },
};
