// On a page with no card, delivers the presses that a card left behind.

let delivered = "";

export default function (component) {
  const outbox = new Outbox(component.data.workspace);
  outbox.settle(component.data.answers);
  const waiting = outbox.presses.map((press) => press.key).join();
  if (waiting && waiting !== delivered) outbox.post(component);
  delivered = waiting;
}
