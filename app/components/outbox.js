// Key presses wait here, and in the browser's storage, until the server says that they are on disk.
// Each has its own storage entry, so that tabs never write over each other's.

const RESEND_MS = 2000;

class Outbox {
  constructor(workspace) {
    this.prefix = `stancelab:${workspace}:press:`;
    this.sentAt = 0;
    this.presses = Object.keys(localStorage)
      .filter((name) => name.startsWith(this.prefix))
      .map((name) => JSON.parse(localStorage.getItem(name)))
      .sort((a, b) => a.at - b.at);
  }

  add(fields) {
    // Later than the one before, even within a millisecond, as the order decides what an undo means.
    const at = Math.max(Date.now(), (this.presses.at(-1)?.at ?? 0) + 1);
    const press = { ...fields, key: crypto.randomUUID(), at };
    localStorage.setItem(this.prefix + press.key, JSON.stringify(press));
    this.presses.push(press);
    return press;
  }

  // `answers` says, by key, whether each press was stored. Returns how many were refused.
  settle(answers) {
    const answered = this.presses.filter((press) => press.key in answers);
    answered.forEach((press) => localStorage.removeItem(this.prefix + press.key));
    this.presses = this.presses.filter((press) => !(press.key in answers));
    if (answered.length) this.sentAt = 0;
    return answered.filter((press) => !answers[press.key]).length;
  }

  get due() {
    return Date.now() - this.sentAt > RESEND_MS;
  }

  post(component, more = {}) {
    this.sentAt = Date.now();
    component.setStateValue("post", { presses: [...this.presses], at: this.sentAt, ...more });
  }
}
