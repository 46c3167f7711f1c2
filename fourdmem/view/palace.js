"use strict";
// What users wrote reaches the page through textContent alone, so it is never read as markup.
const byId = (id) => document.getElementById(id);
const palace = JSON.parse(byId("data").textContent);
const svg = byId("palace");
const goals = new Map(palace.plans.map((plan) => [plan.id, plan.goal]));
const camera = { turn: -0.45, tilt: 0.5, zoom: 1 };
const LABELLED_ROOMS = 12;
const DRAG_PIXELS = 4;
let chosen = palace.agent.slice(0, 3).join();

const signed = (w) => (w < 0 ? `${w}` : `+${w}`);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const valence = () => Number(byId("w").value);

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// The rooms with notes of the chosen plan at or above the valence, as `look` would see them.
function roomsInSight() {
  const w = valence();
  const plan = Number(byId("plan").value);
  return palace.rooms
    .map(({ room, words, notes }) => {
      const seen = notes.filter((note) => note.w >= w && (!plan || note.plan === plan));
      const kind = !seen.some((note) => note.w === w) ? "above" : w < 0 ? "bad" : "good";
      return { room, words, notes: seen, kind, hidden: notes.length - seen.length };
    })
    .filter(({ notes }) => notes.length)
    .sort((one, other) => other.notes.length - one.notes.length);
}

// From the lattice to the screen: scaled by d / (d - w), then turned and flattened.
function lens() {
  const { width, height } = svg.getBoundingClientRect();
  const unit = Math.min(width / 46, height / 37) * camera.zoom * palace.scales[valence()];
  const toScreen = (point) => {
    const [x, y, z] = point.map((value, axis) => value - (palace.size[axis] - 1) / 2);
    const across = x * Math.cos(camera.turn) - y * Math.sin(camera.turn);
    const away = x * Math.sin(camera.turn) + y * Math.cos(camera.turn);
    const up = z * Math.cos(camera.tilt) + away * Math.sin(camera.tilt);
    return [width / 2 + across * unit, height / 2 - up * unit];
  };
  return { unit, toScreen, line: (points) => `M${points.map(toScreen).join("L")}` };
}

function box(line, low, high) {
  const corner = (bits) => low.map((value, axis) => (bits & (1 << axis) ? high[axis] : value));
  let edges = "";
  for (let bits = 0; bits < 8; bits++) {
    for (const bit of [1, 2, 4]) if (!(bits & bit)) edges += line([corner(bits), corner(bits | bit)]);
  }
  return edges;
}

function drawFrame({ line, toScreen }) {
  const [east, north, top] = palace.size.map((size) => size - 0.5);
  let d = box(line, [-0.5, -0.5, -0.5], [east, north, top]);
  for (let x = 0.5; x < east; x++) d += line([[x, -0.5, -0.5], [x, north, -0.5]]);
  for (let y = 0.5; y < north; y++) d += line([[-0.5, y, -0.5], [east, y, -0.5]]);
  add(svg, "path", { id: "frame", class: "frame", d });
  const ends = { "east (x)": [east + 1, -1, -0.5], "north (y)": [-1, north + 1, -0.5], "up (z)": [-1, -1, top] };
  for (const [name, end] of Object.entries(ends)) {
    const [x, y] = toScreen(end);
    add(svg, "text", { class: "axis", x, y, "text-anchor": "middle" }, name);
  }
}

function drawRoom({ line, toScreen, unit }, { room, words, notes, kind }) {
  const half = Math.min(0.48, 0.24 + 0.06 * Math.sqrt(notes.length));
  const mark = room.join() === chosen ? " chosen" : "";
  const group = add(svg, "g", { class: `room ${kind}${mark}`, "data-room": room.join() });
  const [cx, cy] = toScreen(room);
  add(group, "title", {}, `${room}: ${words.join(", ")}`);
  add(group, "path", { d: box(line, room.map((at) => at - half), room.map((at) => at + half)) });
  add(group, "circle", { cx, cy, r: unit * half * 1.3 });
}

// A label that would cover an earlier one is left out.
function drawLabels({ toScreen, unit }, labels) {
  const taken = [];
  for (const [room, text, kind] of labels) {
    const [x, y] = toScreen(room);
    const label = add(svg, "text", { class: kind, x: x + unit * 0.6, y: y + (kind === "path" ? 18 : 0) }, text);
    const it = label.getBBox();
    const covers = (other) =>
      it.x < other.x + other.width && other.x < it.x + it.width && Math.abs(it.y - other.y) < it.height;
    if (taken.some(covers)) label.remove();
    else taken.push(it);
  }
}

function draw() {
  const view = lens();
  const rooms = roomsInSight();
  svg.replaceChildren();
  drawFrame(view);
  for (const { rooms: stops, echo } of palace.paths) {
    add(svg, "path", { class: "path", d: view.line(stops), "stroke-width": 1 + Math.log2(1 + echo) / 2 });
  }
  const dimFirst = (one, other) => (other.kind === "above") - (one.kind === "above");
  for (const room of [...rooms].sort(dimFirst)) drawRoom(view, room);
  for (const { room } of palace.landmarks) {
    const [x, y] = view.toScreen(room);
    add(svg, "path", { class: "landmark", d: `M${x - 4},${y}h8M${x},${y - 4}v8` });
  }
  const [cx, cy] = view.toScreen(palace.agent.slice(0, 3));
  add(svg, "circle", { id: "you", cx, cy, r: view.unit * 0.8 });
  drawLabels(view, [
    ...palace.landmarks.map(({ room, name }) => [room, name, "landmark"]),
    ...palace.paths.map(({ rooms: stops, name, echo }) => [stops[0], `${name} (echo ${echo})`, "path"]),
    ...rooms.slice(0, LABELLED_ROOMS).map(({ room, words }) => [room, words.slice(0, 2).join(" "), "about"]),
  ]);
}

function nameOf(room) {
  const names = palace.landmarks.filter((landmark) => landmark.room.join() === room);
  return [room, ...names.map(({ name }) => `“${name}”`)].join(" ");
}

function listNotes(here) {
  byId("room").textContent = `Room ${nameOf(chosen)}`;
  const hidden = here?.hidden ? ` (${here.hidden} more below this valence or in other plans)` : "";
  byId("words").textContent = here ? here.words.join(", ") + hidden : "No notes in sight here.";
  byId("notes").replaceChildren();
  for (const note of here?.notes ?? []) {
    const item = add(byId("notes"), "li");
    const kind = note.w < 0 ? "bad" : "good";
    const facts = [note.id, `${kind} w=${signed(note.w)}`, note.date, note.mark];
    add(item, "small", { class: kind, title: goals.get(note.plan) }, facts.filter(Boolean).join(" · "));
    add(item, "p", {}, note.text);
  }
}

function show() {
  const rooms = roomsInSight();
  const notes = rooms.reduce((sum, room) => sum + room.notes.length, 0);
  byId("valence").textContent = `w=${signed(valence())}`;
  byId("count").textContent = `${counted(notes, "note")} in ${counted(rooms.length, "room")} at or above it`;
  listNotes(rooms.find(({ room }) => room.join() === chosen));
  byId("rooms").replaceChildren();
  for (const { room, words, notes: held } of rooms) {
    const text = `${nameOf(room.join())} · ${words.join(", ")} (${held.length})`;
    add(add(byId("rooms"), "li"), "button", { "data-room": room.join() }, text);
  }
  draw();
}

let pressed = null;
let dragged = false;
svg.addEventListener("pointerdown", (event) => {
  pressed = { x: event.clientX, y: event.clientY, ...camera };
  dragged = false;
});
addEventListener("pointerup", () => (pressed = null));
addEventListener("pointermove", (event) => {
  if (!pressed) return;
  const [right, down] = [event.clientX - pressed.x, event.clientY - pressed.y];
  dragged ||= Math.hypot(right, down) > DRAG_PIXELS;
  if (!dragged) return;
  camera.turn = pressed.turn + right / 200;
  camera.tilt = Math.max(0, Math.min(Math.PI / 2, pressed.tilt + down / 200));
  draw();
});
svg.addEventListener("wheel", (event) => {
  event.preventDefault();
  camera.zoom = Math.max(0.5, Math.min(4, camera.zoom * Math.exp(-event.deltaY / 500)));
  draw();
});
addEventListener("click", (event) => {
  const room = event.target.closest("[data-room]");
  if (!room || (dragged && svg.contains(room))) return;
  chosen = room.dataset.room;
  show();
  document.querySelector("aside").scrollTo(0, 0);
});
addEventListener("input", show);
addEventListener("resize", draw);

for (const { id, goal } of palace.plans) {
  add(byId("plan"), "option", { value: id }, id === palace.plan ? `${goal} (current)` : goal);
}
byId("w").value = palace.agent[3];
show();
