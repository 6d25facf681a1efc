// On every page: delivers the presses that a card left behind, and says what is still waiting.

// By the second click of a double click the page has moved on, and the button acts on other texts.
function dropSecondClick(event) {
  const acts = (node) => node.matches?.(".stButton button, .stFormSubmitButton button, .actions button");
  if (event.detail > 1 && event.composedPath().some(acts)) event.stopPropagation();
}

export default function (component) {
  const root = component.parentElement;
  const outbox = Outbox.of(component.data);
  const [words, form] = [root.querySelector(".waiting"), root.querySelector("form")];

  window.addEventListener("click", dropSecondClick, { capture: true });

  form.hidden = !outbox.signedIn;
  form.querySelector(".name").textContent = outbox.signedIn ?? "";
  form.onsubmit = async (event) => {
    event.preventDefault();
    do await outbox.deliver();
    while (outbox.presses.length && !outbox.fault);
    sessionStorage.clear(); // the texts that Undo remembers
    form.submit();
  };

  const draw = () => {
    const owners = [...new Set(outbox.others.map((press) => press.analyst))].join(", ");
    const theirs = owners && `Kept in this browser until ${owners} signs in: ${many(outbox.others.length)}.`;
    const stray = outbox.foreign && `Not saved here: ${many(outbox.foreign)} for another workspace, or from before a restore.`;
    const said = [outbox.cardIsShowing?.() ? "" : outbox.trouble, theirs, stray].filter(Boolean).join(" ");
    if (words.textContent !== said) words.textContent = said;
  };
  draw();
  clearInterval(outbox.courier);
  outbox.courier = setInterval(draw, 500);
}
