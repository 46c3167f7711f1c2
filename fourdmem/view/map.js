"use strict";
// What users wrote reaches the page through textContent alone, so it is never read as markup.
const byId = (id) => document.getElementById(id);
const store = JSON.parse(byId("data").textContent);
const svg = byId("palace");
const HOME = { turn: -0.45, tilt: 0.6, zoom: 1, x: 0, y: 0 };
const camera = { ...HOME };
const PATH_COLOURS = ["#d55e00", "#009e73", "#cc79a7", "#b8860b", "#56b4e9", "#8c6d31"];
const PATH_DASHES = ["8 4", "2 4", "12 3 2 3", "none"];
const MOST_LABELS = 150;
const DRAG_PIXELS = 5;
const fileAt = new Map(Object.entries(store.files).map(([path, room]) => [room.join(), path]));
let scene = { rooms: new Map(), chosen: "", w: 0 };

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// From the lattice to the screen: turned, flattened, and the larger the higher the valence.
function lens() {
  const { width, height } = svg.getBoundingClientRect();
  const nearer = (store.scales[scene.w] / store.scales[-8]) ** 0.2;
  const unit = Math.min(width / 23, height / 20) * camera.zoom * nearer;
  const toScreen = (point) => {
    const [x, y, z] = point.map((value, axis) => value - (store.size[axis] - 1) / 2);
    const across = x * Math.cos(camera.turn) - y * Math.sin(camera.turn);
    const away = x * Math.sin(camera.turn) + y * Math.cos(camera.turn);
    const up = z * Math.cos(camera.tilt) + away * Math.sin(camera.tilt);
    return [width / 2 + camera.x + across * unit, height / 2 + camera.y - up * unit];
  };
  const line = (points) => `M${points.map((point) => toScreen(point).map((at) => at.toFixed(1))).join("L")}`;
  const shows = ([x, y]) => x > -unit && x < width + unit && y > -unit && y < height + unit;
  return { unit, width, toScreen, line, shows };
}

function box(line, low, high) {
  const corner = (bits) => low.map((value, axis) => (bits & (1 << axis) ? high[axis] : value));
  const sides = [[0, 1, 3, 2, 0], [4, 5, 7, 6, 4], [0, 4], [1, 5], [2, 6], [3, 7]];
  return sides.map((side) => line(side.map(corner))).join("");
}

function drawFrame(layer, { line }) {
  const [east, north, top] = store.size.map((size) => size - 0.5);
  let d = box(line, [-0.5, -0.5, -0.5], [east, north, top]);
  for (let x = 0.5; x < east; x++) d += line([[x, -0.5, -0.5], [x, north, -0.5]]);
  for (let y = 0.5; y < north; y++) d += line([[-0.5, y, -0.5], [east, y, -0.5]]);
  add(layer, "path", { id: "frame", class: "frame", d });
}

function drawMap(next = scene) {
  scene = next;
  svg.replaceChildren();
  if (!svg.getBoundingClientRect().width) return;
  const view = lens();
  const layer = add(svg, "g");
  const labels = [];
  const group = (place, kind, title) => {
    const chosen = place === scene.chosen ? " chosen" : "";
    const made = add(layer, "g", { class: kind + chosen, "data-place": place });
    add(made, "title", {}, title);
    return made;
  };
  drawFrame(layer, view);
  store.paths.forEach(({ name, rooms, echo }, at) => {
    const made = group(`path:${name}`, "path", `${name}, followed ${echo} times`);
    made.style.color = PATH_COLOURS[at % PATH_COLOURS.length];
    add(made, "path", { d: view.line(rooms), "stroke-dasharray": PATH_DASHES[at % PATH_DASHES.length] });
    add(made, "path", { class: "target", d: view.line(rooms) });
    labels.push({ rank: 3e6, made, room: rooms[0], text: name, below: true });
  });
  for (const [key, { count, good }] of scene.rooms) {
    const room = key.split(",").map(Number);
    const [cx, cy] = view.toScreen(room);
    if (!view.shows([cx, cy])) continue;
    const file = fileAt.get(key);
    const name = file ?? (store.words[key] ?? []).join(" ");
    const made = group(`room:${key}`, `room ${file ? "code" : good ? "good" : "bad"}`, `${name} (${count})`);
    const half = Math.min(0.4, 0.12 + 0.06 * Math.sqrt(count));
    add(made, "path", { class: "cube", d: box(view.line, room.map((at) => at - half), room.map((at) => at + half)) });
    add(made, "circle", { class: "target", cx, cy, r: Math.max(8, view.unit * half * 1.4) });
    const rank = (file ? (file.endsWith("/") ? 1.5e6 : 1e6) : 0) + count;
    labels.push({ rank, made, room, text: name.split(/\/(?=.)/).slice(-2).join("/"), faint: !file });
  }
  for (const { name, room } of store.landmarks) {
    const made = group(`landmark:${name}`, "landmark", name);
    const [x, y] = view.toScreen(room);
    add(made, "path", { d: `M${x},${y - 24}l7,8l-7,8l-7,-8z` });
    labels.push({ rank: 2e6, made, room, text: name, above: true });
  }
  const [cx, cy] = view.toScreen(store.agent.slice(0, 3));
  add(layer, "circle", { id: "you", cx, cy, r: view.unit * 0.6 });
  drawLabels(layer, view, labels);
}

// A label that would cover a weightier one is left out, so zooming in shows more.
function drawLabels(layer, view, labels) {
  const taken = [];
  const weight = (label) => label.rank + (label.made.classList.contains("chosen") ? 1e7 : 0);
  labels.sort((one, other) => weight(other) - weight(one));
  for (const { made, room, text, above, below, faint } of labels.slice(0, MOST_LABELS)) {
    const [left, middle] = view.toScreen(room);
    const width = text.length * 6.8;
    const x = left + 10 + width < view.width ? left + 10 : left - 10 - width;
    const y = middle + (above ? -12 : below ? 20 : 4);
    const covers = (it) => x < it.x + it.width && it.x < x + width && Math.abs(y - it.y) < (faint ? 45 : 14);
    if (taken.some(covers)) continue;
    taken.push({ x, y, width });
    // Above all rooms, in the colour of its own.
    const label = add(layer, "g", { class: made.getAttribute("class").replace("room ", ""), "data-place": made.dataset.place });
    label.style.color = made.style.color;
    add(label, "text", { x, y, ...(faint && { class: "axis" }) }, text);
  }
}

function zoom(factor, [x, y] = [0, 0]) {
  const change = Math.max(0.5, Math.min(12, camera.zoom * factor)) / camera.zoom;
  camera.zoom *= change;
  camera.x = x + (camera.x - x) * change;
  camera.y = y + (camera.y - y) * change;
}

function fromCentre(x, y) {
  const { left, top, width, height } = svg.getBoundingClientRect();
  return [x - left - width / 2, y - top - height / 2];
}

// During a gesture the drawing is only shifted and scaled, which stays quick with every room full.
let drawn = null;
let settling = 0;
function move(change) {
  drawn ??= { ...camera };
  change();
  const { width, height } = svg.getBoundingClientRect();
  const ratio = camera.zoom / drawn.zoom;
  const x = width / 2 + camera.x - ratio * (width / 2 + drawn.x);
  const y = height / 2 + camera.y - ratio * (height / 2 + drawn.y);
  svg.firstChild.setAttribute("transform", `translate(${x} ${y}) scale(${ratio})`);
  clearTimeout(settling);
  settling = setTimeout(() => pointers.size || settle(), 120);
}

function settle() {
  drawn = null;
  drawMap();
}

const MOVES = {
  in: () => zoom(1.4),
  out: () => zoom(1 / 1.4),
  left: () => (camera.turn -= Math.PI / 12),
  right: () => (camera.turn += Math.PI / 12),
  home: () => Object.assign(camera, HOME),
  ArrowLeft: () => (camera.x += 50),
  ArrowRight: () => (camera.x -= 50),
  ArrowUp: () => (camera.y += 50),
  ArrowDown: () => (camera.y -= 50),
};
const KEYS = { "+": "in", "=": "in", "-": "out" };
const pointers = new Map();
let travelled = 0;

svg.addEventListener("pointerdown", (event) => {
  if (!pointers.size) travelled = 0;
  pointers.set(event.pointerId, [event.clientX, event.clientY]);
});
addEventListener("pointermove", (event) => {
  const before = pointers.get(event.pointerId);
  if (!before) return;
  const now = [event.clientX, event.clientY];
  const apart = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);
  const [, other] = [...pointers].find(([id]) => id !== event.pointerId) ?? [];
  pointers.set(event.pointerId, now);
  travelled += apart(before, now);
  if (travelled < DRAG_PIXELS) return;
  move(() => {
    if (other) return zoom(apart(now, other) / Math.max(apart(before, other), 1), fromCentre(...other));
    camera.x += now[0] - before[0];
    camera.y += now[1] - before[1];
  });
});
for (const type of ["pointerup", "pointercancel"]) {
  addEventListener(type, (event) => pointers.delete(event.pointerId) && !pointers.size && drawn && settle());
}
svg.addEventListener("wheel", (event) => {
  event.preventDefault();
  move(() => zoom(Math.exp(-event.deltaY / 400), fromCentre(event.clientX, event.clientY)));
});
svg.addEventListener("keydown", (event) => {
  const change = MOVES[KEYS[event.key] ?? event.key];
  if (!change || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  change();
  settle();
});
for (const button of document.querySelectorAll("[data-move]")) {
  button.addEventListener("click", () => (MOVES[button.dataset.move](), settle()));
}
addEventListener("resize", () => drawMap());
