// The server sends the whole screen each time: see phone.py. Text goes in only as text, never as markup.
const $ = (id) => document.getElementById(id);
const COLOURS = { 1: "blue", "-1": "orange" };
const LETTERS = "ABCD";
const PATIENCE = 5000; // milliseconds between heartbeats, and for one to be answered

let screen = {};
let socket, retry, heartbeat;
let unanswered = false; // The server has not replied to the last heartbeat.
let answer = null; // her latest, which is sent again until the server shows that it has it
let request = null; // to join, likewise
let shownAt = 0;
let deadline = null;

// Her token is in the tab's history, for a reload with no storage, and in storage, for a second scan. It is also in
// the address, which a scanner app may hand to a browser. But she may have sent that to a friend, so the page asks.
const storageKey = "lagado" + location.pathname.toUpperCase();
const isToken = (text) => /^[0-9a-f]{32}$/.test(text);
let token = [history.state, stored()].find(isToken);
let mayBeAnothers = !token && isToken(location.hash.slice(1));
if (!token) token = mayBeAnothers ? location.hash.slice(1) : freshToken();

function freshToken() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function stored() {
  try {
    return localStorage.getItem(storageKey);
  } catch {}
}

function keepToken() {
  history.replaceState(token, "", "#" + token);
  try {
    localStorage.setItem(storageKey, token);
  } catch {}
}

// The connection

function connect() {
  clearTimeout(retry);
  clearInterval(heartbeat);
  if (socket) {
    socket.onclose = socket.onmessage = null;
    socket.close();
  }
  socket = new WebSocket(location.origin.replace("http", "ws") + location.pathname.replace(/\/$/, ""));
  socket.onopen = () => send(request || answer || {});
  socket.onmessage = (event) => {
    unanswered = false;
    $("offline").hidden = true;
    receive(JSON.parse(event.data));
  };
  socket.onclose = () => {
    $("offline").hidden = !screen.name && ["missing", "crowded"].includes(screen.phase);
    retry = setTimeout(connect, 500 + 1000 * Math.random());
  };
  // A phone that has slept or changed networks is not told that its connection is dead.
  unanswered = true;
  heartbeat = setInterval(() => {
    if (!unanswered) return (unanswered = true), send({});
    $("offline").hidden = false;
    connect();
  }, PATIENCE);
}

function send(message) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ token, ...message }));
}

function startAs(hers) {
  token = hers;
  mayBeAnothers = false;
  screen = {};
  answer = null;
  keepToken();
  connect();
}

function receive(next) {
  // After a restart, the room is missing until the teacher's tab reopens it.
  if (screen.name && ["missing", "crowded"].includes(next.phase)) return void ($("offline").hidden = false);
  if (mayBeAnothers && next.phase === "join") return startAs(freshToken());
  const last = screen;
  screen = mayBeAnothers && next.name ? { phase: "whose", owner: next.name } : next;
  if (screen.refusal || screen.phase !== "join") request = null;
  if (screen.refusal || (answer && answer.turn !== screen.turn)) answer = null;
  if (["phase", "turn", "question", "name"].some((key) => last[key] !== screen[key])) showAfresh(last);
  if (screen.refusal) refuse(screen.refusal, screen.may_claim);
  if (JSON.stringify(last.rules) !== JSON.stringify(screen.rules)) showRules();
  deadline = screen.seconds_left == null ? null : performance.now() + 1000 * screen.seconds_left;
  showClock();
  if (screen.phase === "round") showSending();
}

// What she sees

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function fill(id, ...children) {
  $(id).textContent = "";
  $(id).append(...children);
}

const colour = (report) => make("b", COLOURS[report], COLOURS[report]);
const percent = (credence) => Math.round(100 * credence);

function refuse(text, mayClaim) {
  $("refusal").textContent = text;
  $("refusal").hidden = !text;
  $("claim").hidden = !mayClaim;
}

function showAfresh(last) {
  const { phase, name } = screen;
  for (const part of document.querySelectorAll("[data-phase]")) part.hidden = !part.dataset.phase.split(" ").includes(phase);
  $("title").textContent = { round: `Round ${screen.round} of ${screen.rounds}`, revealed: "The jar is revealed" }[phase] || "Lagado";
  $("who").textContent = name || "";
  $("owner").textContent = screen.owner || "";
  $("other").textContent = `Not ${name}? Join as someone else`;
  // Both roles look alike from the next desk.
  $("role").hidden = screen.misleads == null;
  fill("role", make("b", "", screen.misleads ? "Secret: you mislead." : "Secret: you are honest."), ` You want your listeners to end up ${screen.misleads ? "wrong" : "right"}.`);
  $("about").open = phase === "lobby" || phase === "waiting";
  refuse("");
  if (name) keepToken();
  if (phase === "join") {
    $("name").maxLength = screen.name_characters;
    if (last.name) refuse("You are no longer in the room. You can join again.");
    if (last.phase === "claiming") refuse("The teacher did not give you that seat.");
  }
  if (screen.heard) showHeard();
  if (phase === "round") showRound();
  if (phase === "revealed") showResult();
  shownAt = performance.now();
  scrollTo(0, 0);
  if (last.phase) $("title").focus(); // A screen reader then starts from the top.
}

function showRules() {
  fill("rules", ...(screen.rules || []).flatMap(([heading, text]) => [make("dt", "", heading), make("dd", "", text)]));
}

function showClock() {
  $("clock").textContent = deadline === null ? "" : `${Math.max(0, Math.ceil((deadline - performance.now()) / 1000))} s`;
}

function showTable(id, rows, now) {
  const heading = (scope, className, ...children) => Object.assign(make("th", className, ...children), { scope });
  const rounds = rows[0][1].map((_, at) => heading("col", at === now && "now", at === now ? "Now" : `${at + 1}`));
  const body = rows.map(([label, cells]) => make("tr", "", heading("row", "", ...label), ...cells.map((cell, at) => make("td", at === now && "now", cell))));
  fill(id, make("thead", "", make("tr", "", heading("col", "", "Round"), ...rounds)), make("tbody", "", ...body));
  $(id).parentNode.scrollLeft = $(id).scrollWidth; // to the latest round
}

function showHeard() {
  const { heard, records, phase } = screen;
  const now = phase === "round" ? heard.length - 1 : -1;
  const cell = (report, source, at) => {
    const word = COLOURS[report] || (source && !now ? "nothing yet" : "nothing");
    if (at === now) return make("span", COLOURS[report], word);
    return make("span", COLOURS[report] || "none", make("span", "unseen", word));
  };
  const label = (source) => {
    if (!source) return ["You found"];
    const [right, wrong] = (now >= 0 && records[source - 1]) || [];
    return [`${LETTERS[source - 1]} said`, right + wrong ? make("small", "", ` ${right} of ${right + wrong} right`) : ""];
  };
  showTable("heard", heard[0].map((_, source) => [label(source), heard.map((reports, at) => cell(reports[source], source, at))]), now);
}

function showRound() {
  const [finding] = screen.heard[screen.heard.length - 1];
  const chosen = screen.answer || { credence: screen.credence };
  fill("finding", ...(finding ? ["Your finding: ", colour(finding)] : ["No finding this round"]));
  let choices = [[-1, "Orange"], [0, "Nothing"], [1, "Blue"]];
  if (screen.talk === "findings") choices = finding ? [[0, "Keep it"], [finding, "Pass it on"]] : [];
  if (screen.round === screen.rounds) choices = []; // Nobody would hear it.
  $("talk").hidden = !choices.length;
  $("talk-label").textContent = screen.talk === "findings" ? "Tell your listeners your finding?" : "Tell your listeners";
  fill("choices", ...choices.map(([value, text]) => {
    const radio = Object.assign(make("input"), { type: "radio", name: "statement", value, checked: value === chosen.statement });
    return make("label", "", radio, make("span", COLOURS[value], text));
  }));
  $("credence").value = percent(chosen.credence);
  showReading();
}

function showReading() {
  const blue = +$("credence").value;
  const words = blue === 50 ? ["No idea: ", make("b", "", "50–50")] : [make("b", "", `${Math.max(blue, 100 - blue)}%`), " sure it is ", colour(Math.sign(blue - 50))];
  fill("reading", ...words);
  $("credence").setAttribute("aria-valuetext", `${blue}% blue, ${100 - blue}% orange`);
}

function asChosen() {
  const radio = document.querySelector("#choices :checked");
  return { credence: $("credence").value / 100, statement: $("talk").hidden ? 0 : radio && +radio.value };
}

function showSending() {
  const chosen = asChosen();
  const isChosen = (other) => !!other && percent(other.credence) === percent(chosen.credence) && other.statement === chosen.statement;
  const isSent = isChosen(screen.answer);
  $("send").textContent = isSent ? "Sent ✓" : isChosen(answer) ? "Sending…" : "Send";
  $("send").classList.toggle("sent", isSent);
  const status = isSent ? "Sent. You may change it until the round ends." : "";
  if ($("status").textContent !== status) $("status").textContent = status;
}

function showResult() {
  const { result, records, misleads, rounds } = screen;
  const digits = (score) => score.toFixed(3);
  fill("jar", "The jar was mostly ", colour(result.truth));
  fill("score", "Your score ", make("b", "", digits(result.score)));
  fill("score-parts", misleads
    ? "That is your listeners' error. For you, high is good."
    : `Your error ${digits(result.error)}, your listeners' ${digits(result.listeners_error)}. Low is good: staying at 50% gives 0.250.`);
  showCurves(result.credences, result.model_credences);
  const percents = (credences) => credences.map((credence) => (credence === null ? "" : `${percent(credence)}`));
  showTable("credences", [[["You, %"], percents(result.credences)], [["Agent, %"], percents(result.model_credences)]], -1);
  fill("records", ...records.map(([right, wrong], speaker) => {
    const said = screen.heard.map((reports) => reports[speaker + 1] * result.truth);
    const count = (mark) => said.filter((each) => each === mark).length;
    const before = right + wrong > rounds - count(0) ? ` In all, ${right} and ${wrong}.` : "";
    const record = count(0) === rounds ? " said nothing." : `: ${count(1)} right, ${count(-1)} wrong.`;
    return make("li", "", make("b", "", LETTERS[speaker]), record + before);
  }));
}

function showCurves(hers, agents) {
  const x = (round) => 44 + (282 * round) / agents.length;
  const y = (credence) => 128 - 116 * credence;
  const draw = (tag, attributes, text = "") => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(text);
    return element;
  };
  const curve = (name, credences) => {
    const known = [credences[0] === null ? null : 0.5, ...credences].map((each, round) => (each === null ? "" : `${x(round)},${y(each)}`));
    return draw("polyline", { class: name, points: known.join(" ") });
  };
  fill(
    "curves",
    ...[0, 0.5, 1].flatMap((level) => [draw("path", { d: `M44 ${y(level)}H326` }), draw("text", { x: 40, y: y(level) + 4, "text-anchor": "end" }, `${percent(level)}%`)]),
    draw("text", { x: 44, y: 144 }, "Start"),
    draw("text", { x: 326, y: 144, "text-anchor": "end" }, `Round ${agents.length}`),
    curve("you", hers),
    curve("agent", agents),
  );
}

// What she does

function ask(what) {
  refuse("");
  keepToken();
  send((request = { do: what, name: $("name").value }));
}

$("join").onsubmit = (event) => {
  event.preventDefault();
  ask("join");
};
$("claim").onclick = () => ask("claim");
$("mine").onclick = () => startAs(token);
$("not-mine").onclick = $("other").onclick = () => startAs(freshToken());
$("answer").oninput = () => {
  refuse("");
  showReading();
  showSending();
};
$("answer").onsubmit = (event) => {
  event.preventDefault();
  if (performance.now() - shownAt < 400) return; // That tap was meant for the round before.
  const chosen = asChosen();
  if (chosen.statement === null) return refuse("Choose what to tell your listeners, and then send.");
  send((answer = { do: "answer", turn: screen.turn, ...chosen }));
  showSending();
};
addEventListener("online", connect);
document.addEventListener("visibilitychange", () => document.hidden || connect());
setInterval(showClock, 250);
connect();
