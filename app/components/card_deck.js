// The texts that the server has dealt to a card, and when to ask it for more.

const POLL_MS = 2500;
// Asking renews the analyst's hold on the texts, which lasts two minutes.
const RENEW_MS = 20000;
const GIVE_WAY_MS = 250;

class Deck {
  constructor(outbox) {
    Object.assign(this, { outbox, passed: new Set(), askedAt: Date.now(), opened: null, givingWay: 0 });
  }

  // Streamlit sends the changes of one moment together, and draws only the card again if the card made one of them.
  // Input elsewhere on the page would then have no effect. The wait starts once that input has been handled.
  giveWay() {
    this.givingWay++;
    setTimeout(() => setTimeout(() => this.givingWay--, GIVE_WAY_MS));
  }

  update(component) {
    this.component = component;
    this.data = component.data;
  }

  // Presses that the server could not allow for when it dealt.
  get unknown() {
    const late = this.outbox.stored.filter((press) => press.storedAt >= this.data.dealt_at);
    return [...late, ...this.outbox.presses].filter((press) => press.definition === this.data.definition);
  }

  get report() {
    const waiting = this.outbox.presses.filter((press) => press.definition === this.data.definition);
    const pressed = [...new Set(waiting.map((press) => press.text))];
    return { pressed, passed: [...this.passed], opened: this.opened };
  }

  get outdated() {
    const told = Object.entries(this.report).every(([name, value]) => `${value}` === `${this.data.told[name]}`);
    return !told || this.outbox.stored.at(-1)?.storedAt >= this.data.dealt_at;
  }

  next(besides) {
    const done = new Set([...this.unknown.map((press) => press.text), ...this.passed, besides]);
    return this.data.cards.find((card) => !done.has(card.id)) ?? null;
  }

  // `showing` gives the texts that are on the card, or that an undo has set aside.
  async refresh(showing, now = false) {
    const since = Math.abs(Date.now() - this.askedAt);
    const answered = !this.asked || this.data.told.at === this.asked || since > POLL_MS;
    const due = now || since > (this.data.poll ? POLL_MS : RENEW_MS);
    if (this.asking || !this.outbox.working || !(now || (answered && (due || this.outdated)))) return;
    this.asking = true;
    // A page that is drawn again while its database is away would lose the card.
    const unsure = due || this.outbox.presses.length;
    if (unsure && !this.outbox.fault?.busy) await this.outbox.deliver();
    this.asking = false;
    if (!this.outbox.working || this.givingWay) return;
    this.asked = this.askedAt = Date.now();
    this.component.setStateValue("post", { ...this.report, showing: showing(), at: this.asked });
  }
}
