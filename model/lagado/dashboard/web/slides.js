const [play, back, step, clock, time, speed] = document.querySelector("footer").children;
const main = document.querySelector("main");
const packed = new Blob([Uint8Array.from(atob(main.dataset.frames), (letter) => letter.charCodeAt(0))]);
const frames = await new Response(packed.stream().pipeThrough(new DecompressionStream("deflate"))).json();
const last = (time.max = frames.length - 1);
let timer = null;

// Python has escaped all the text in the layers.
const pictures = frames[0].columns.flatMap((column) => {
  const holder = main.appendChild(document.createElement("div"));
  return column.map(({ size }) => {
    holder.insertAdjacentHTML("beforeend", `<svg role="img" viewBox="0 0 ${size.join(" ")}"></svg>`);
    return holder.lastChild;
  });
});

function show(frame) {
  time.value = frame; // The slider keeps it in range.
  const { step, columns } = frames[time.value];
  clock.textContent = `Step ${step} of ${frames[last].step}`;
  columns.flat().forEach(({ title, layers }, at) => {
    pictures[at].setAttribute("aria-label", title);
    pictures[at].innerHTML = layers.join("");
  });
}

function stopAt(frame) {
  clearTimeout(timer);
  timer = null;
  play.textContent = "Play";
  show(frame);
}

function playFrom(frame) {
  if (frame >= last) return stopAt(last);
  show(frame);
  play.textContent = "Pause";
  timer = setTimeout(playFrom, 1000 / speed.value, frame + 1);
}

play.onclick = () => (timer ? stopAt(+time.value) : playFrom(+time.value < last ? +time.value : 0));
back.onclick = () => stopAt(+time.value - 1);
step.onclick = () => stopAt(+time.value + 1);
time.oninput = () => stopAt(+time.value);

// A presenter's remote sends Page Up and Page Down.
const keys = {
  " ": play.onclick,
  ArrowLeft: back.onclick,
  PageUp: back.onclick,
  ArrowRight: step.onclick,
  PageDown: step.onclick,
  Home: () => stopAt(0),
  End: () => stopAt(last),
};
addEventListener("keydown", (event) => {
  if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  document.activeElement.blur(); // or Space would also press the button that was last clicked
  keys[event.key]();
});
show(0);
