// Key presses wait here, and in the browser's storage, until the server says that they are on disk.
// Each has its own storage entry, so that tabs never write over each other's.

const AT_ONCE = 100;
const RETRY_MS = 1000;
const PROBE_MS = 4000;
const SLOW_MS = 3000;
const GIVE_UP_MS = 20000;
const BUSY = 423;
// The analyst is signed out, or another workspace is at this address now.
const NOT_OURS = [401, 409];

const person = (name) => name?.normalize("NFC").toLowerCase();
const many = (count) => `${count.toLocaleString("en")} ${count === 1 ? "label" : "labels"}`;

class Outbox {
  // The card and the courier share one, which outlives them both.
  static of({ workspace, signed_in: signedIn }) {
    const open = window.stancelabOutbox;
    if (open?.workspace === workspace && open.signedIn === signedIn) return open;
    clearInterval(open?.timer);
    return (window.stancelabOutbox = new Outbox(workspace, signedIn));
  }

  constructor(workspace, signedIn) {
    Object.assign(this, { workspace, signedIn, presses: [], stored: [], refused: 0, askedAt: Date.now() });
    this.prefix = `stancelab:${workspace}:press:`;
    this.collect();
    this.timer = setInterval(() => {
      const pause = this.presses.length || this.fault ? RETRY_MS : PROBE_MS;
      if (Math.abs(Date.now() - this.askedAt) > pause) this.deliver();
    }, 250);
    window.addEventListener("beforeunload", (event) => this.unkept && this.presses.length && event.preventDefault());
  }

  // Takes over what other tabs have left. Another analyst's presses stay until that analyst signs in.
  collect() {
    const foreign = (name) => /^stancelab:\w+:press:/.test(name) && !name.startsWith(this.prefix);
    this.foreign = Object.keys(localStorage).filter(foreign).length;
    const known = new Set(this.presses.map((press) => press.key));
    const left = Object.keys(localStorage)
      .filter((name) => name.startsWith(this.prefix) && !known.has(name.slice(this.prefix.length)))
      .map((name) => JSON.parse(localStorage.getItem(name)))
      .filter(Boolean);
    const mine = (press) => !this.signedIn || person(press.analyst) === person(this.signedIn);
    this.others = left.filter((press) => !mine(press));
    this.presses = [...this.presses, ...left.filter(mine)].sort((a, b) => a.at - b.at);
  }

  add(fields) {
    // Later than the one before, even within a millisecond, as the order decides what an undo means.
    const at = Math.max(Date.now(), (this.presses.at(-1)?.at ?? 0) + 1);
    // Not randomUUID, which a page without TLS lacks.
    const random = [...crypto.getRandomValues(new Uint8Array(16))];
    const press = { ...fields, key: random.map((byte) => byte.toString(16).padStart(2, "0")).join(""), at };
    this.presses.push(press);
    try {
      localStorage.setItem(this.prefix + press.key, JSON.stringify(press));
    } catch {
      this.unkept = true;
    }
    return press;
  }

  // With nothing waiting it still asks, to learn whether the server is there and who is signed in.
  deliver() {
    return (this.sending ??= this.send().finally(() => (this.sending = null)));
  }

  async send() {
    this.askedAt = Date.now();
    this.collect();
    const presses = this.presses.slice(0, AT_ONCE);
    try {
      const response = await fetch("/presses", {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify({ workspace: this.workspace, presses }),
        signal: AbortSignal.timeout(GIVE_UP_MS),
      });
      if (response.ok) return this.settle(presses, await response.json());
      if (NOT_OURS.includes(response.status)) return this.leave();
      // Anything but plain text is a proxy's page, which means that Stancelab itself is away.
      const ours = response.headers.get("Content-Type")?.startsWith("text/plain");
      const words = ours ? await response.text() : "";
      this.fault = { words, busy: response.status === BUSY };
    } catch {
      this.fault = { words: "", busy: false };
    }
  }

  // `answers` says, by key, whether each press was stored.
  settle(sent, { answers, remarks, at, analyst }) {
    const answered = sent.filter((press) => press.key in answers);
    answered.forEach((press) => localStorage.removeItem(this.prefix + press.key));
    this.presses = this.presses.filter((press) => !(press.key in answers));
    const stored = answered.map((press) => ({ ...press, storedAt: at, remark: remarks[press.key] }));
    this.stored = [...this.stored.slice(-1000), ...stored];
    this.refused += answered.filter((press) => !answers[press.key]).length;
    this.unkept &&= this.presses.length > 0;
    this.fault = null;
    if (analyst !== this.signedIn) this.leave();
    else if (answered.length && this.presses.length) setTimeout(() => this.deliver());
  }

  // This page may save no more. The server says what to show in its place.
  leave() {
    clearInterval(this.timer);
    this.fault = { words: "This page has ended.", busy: false };
    location.reload();
  }

  get working() {
    return !this.fault || this.fault.busy;
  }

  get late() {
    return this.presses.length > 0 && Date.now() - this.presses[0].at > SLOW_MS;
  }

  // A few words, for always.
  get status() {
    const count = this.presses.length.toLocaleString("en");
    if (!this.presses.length) return this.refused ? `${this.refused} not saved` : "All saved";
    return this.late || !this.working ? `${count} waiting` : "Saving…";
  }

  // What is wrong, if anything is.
  get trouble() {
    const count = this.presses.length;
    const kept = this.unkept ? "in this tab alone, so do not close it" : "in this browser";
    const waiting = `${many(count)} ${count === 1 ? "is" : "are"} waiting ${kept}. Saving goes on by itself.`;
    if (this.working && !this.late) {
      return this.refused ? `${many(this.refused)} could not be saved: the text is not in this workspace.` : "";
    }
    const cause = this.fault ? this.fault.words || "Offline: Stancelab is not answering." : "Stancelab is slow to answer.";
    return `${cause} ${count ? waiting : "Nothing is lost."}`;
  }
}
