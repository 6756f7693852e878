// The audio of the sentence under review. The server cuts each clip.
"use strict";

const player = {
  /** The document and the stretch of it that are playing. Sentences with no word times may share one. */
  playing: null,

  where: () => `${store.doc.basis} ${store.sentence.times}`,

  async play(word) {
    const { doc } = store;
    if (!doc.hasAudio) throw new Refusal("this document has no audio. Give --audio its recording");
    this.stop();
    const answer = await server.fetch(`documents/${doc.number}/audio`, { word, basis: doc.basis });
    if (!answer.ok) throw new Refusal((await answer.json()).error);
    const audio = $("#audio");
    URL.revokeObjectURL(audio.src);
    audio.src = URL.createObjectURL(await answer.blob());
    audio.onended = () => (this.playing = null);
    this.playing = this.where();
    // Without a sound card the promise may never settle, so nothing waits for it.
    audio.play().catch(({ name }) => name === "AbortError" || refuse(new Refusal("the browser cannot play sound")));
  },

  stop() {
    this.playing = null;
    $("#audio").pause();
  },

  /** What is heard is always the sentence that is shown. */
  async follow() {
    if (!this.playing || this.playing === this.where()) return;
    this.stop();
    if (store.doc.hasAudio && store.sentence.times) await this.play(store.sentence.start);
  },
};
