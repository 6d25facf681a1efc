// Lays out a text of any length, with its deciding passage marked.

const LONG = 600;
// A browser takes seconds over one block of a million characters, but skips blocks that are out of sight.
const BLOCK = 10000;

// Where the block that begins at `start` ends: after a line, else after a word, never inside a character.
function blockEnd(text, start) {
  if (text.length - start <= BLOCK) return text.length;
  const piece = text.slice(start, start + BLOCK);
  const after = [piece.lastIndexOf("\n"), piece.lastIndexOf(" ")].find((place) => place > BLOCK / 2);
  if (after) return start + after + 1;
  return start + (new Intl.Segmenter().segment(piece).containing(BLOCK - 2).index || BLOCK);
}

// Each of `marks` is a start and an end, in UTF-16 units like the string.
function layOut(element, text, marks) {
  const blocks = [];
  for (let start = 0, end; start < text.length; start = end) {
    end = blockEnd(text, start);
    const block = document.createElement("span");
    let done = start;
    for (const [from, to] of marks.filter(([from, to]) => from < end && to > start)) {
      const mark = document.createElement("mark");
      block.append(text.slice(done, Math.max(from, start)), mark);
      done = Math.min(to, end);
      mark.textContent = text.slice(Math.max(from, start), done);
    }
    block.append(text.slice(done, end));
    block.classList.toggle("lazy", done === start && text.length > 2 * BLOCK);
    blocks.push(block);
  }
  element.replaceChildren(...blocks);
  element.classList.toggle("long", text.length > LONG);
}

// Not scrollIntoView, which would move the page too, and the buttons with it.
function scrollToMark(box, turn = 0) {
  const marks = box.querySelectorAll("mark");
  const mark = marks[turn % marks.length];
  if (!mark) box.scrollTop = 0;
  else box.scrollTop += mark.getBoundingClientRect().top - box.getBoundingClientRect().top - 28;
}
