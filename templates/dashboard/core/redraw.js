// The page is one function of its state. Whatever changes the state asks for a redraw.

let draw = () => {};
let isDue = false;

/** @type {(drawPage: () => void) => void} */
export function drawWith(drawPage) {
  draw = drawPage;
  redraw();
}

/** Draws once, however often it is asked within one turn of the event loop. */
export function redraw() {
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    draw();
  });
}
