// The address holds all that was chosen, so that Back, Forward and a reload restore it.
const DEFAULTS = { tab: "notes", q: "", goal: "", show: "", type: "", author: "", file: "", place: "", w: "-8" };
const CONTROLS = Object.keys(DEFAULTS).filter((name) => name !== "tab");
const PAGE = 100;
const BADGES = { verified: "✓ verified", failed: "✗ failed", unchecked: "? unchecked" };
const SHOWS = {
  good: (note) => note.w > 0,
  hidden: (note) => note.w < 0,
  verified: (note) => note.standing === "verified",
  failed: (note) => note.standing === "failed",
  changed: (note) => note.changed,
};
const plans = new Map(store.plans.map((plan) => [plan.id, plan]));
const signed = (w) => (w < 0 ? `−${-w}` : `+${w}`);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const within = (path, place) => place === "./" || path === place || (place.endsWith("/") && path.startsWith(place));
const cites = (note, place) => note.files?.some((path) => within(path, place));
let state = { ...DEFAULTS };

function searchFor(query) {
  const words = folded(query).split(/\s+/).filter(Boolean);
  // A whole oid is longer than the id that the page holds.
  const asked = words.map((word) => (/^[0-9a-f]{64}$/.test(word) ? word.slice(0, 8) : word));
  return (item, text) => asked.every((word) => (item.searched ??= folded(text())).includes(word));
}

function placeTest(place) {
  const [, kind, name] = place.match(/^(\w+):(.*)$/s) ?? [];
  const rooms = {
    room: () => [name],
    landmark: () => store.landmarks.filter((each) => each.name === name).map(({ room }) => room.join()),
    path: () => store.paths.filter((each) => each.name === name).flatMap((each) => each.rooms.map(String)),
  }[kind]?.();
  if (!rooms) return () => true;
  const file = kind === "room" && fileAt.get(name);
  return (note) => rooms.includes(note.room) || (file && cites(note, file));
}

function command(parent, label, verb, rest) {
  const item = add(parent, "span", { class: "quiet" }, `${label} `);
  add(item, "code", {}, `fourdmem ${verb}${store.option} ${rest}`);
}

function showNote(list, note) {
  const states = [note.standing, note.w < 0 && "hidden", note.changed && "changed", note.done && "done", note.imported && "imported"];
  const item = add(list, "li", { class: states.filter(Boolean).join(" "), tabindex: -1 });
  const head = add(item, "p", { class: "about" });
  for (const each of states.filter(Boolean)) add(head, "span", { class: `badge ${each}` }, BADGES[each] ?? each);
  const about = [note.id, note.type, note.date, note.author && `by ${note.author}`, `valence ${signed(note.w)}`];
  add(head, "bdi", { dir: "ltr" }, about.filter(Boolean).join(" · "));
  add(item, "p", { class: "text", dir: "auto" }, note.text + (note.rest ? "…" : ""));
  if (note.rest) command(add(item, "p"), `${counted(note.rest, "more character")}:`, "cas", note.id);
  if (note.mark) add(item, "p", { class: "about mark", dir: "ltr" }, note.mark);
  add(add(item, "p", { class: "about" }, "Goal: "), "bdi", {}, plans.get(note.plan)?.goal ?? note.plan);
  const commands = add(item, "p", { class: "commands" });
  command(commands, note.w < 0 ? "Bring back:" : "Hide:", "judge", `${note.id} ${note.w < 0 ? "good" : "bad"} --goal ${note.plan}`);
  if (note.type === "todo" && !note.done) command(commands, "Close:", "done", note.id);
  command(commands, "Erase:", "forget", note.id);
}

function showFact(list, { names, state: standing, since, until, confirmed, arguments: named }) {
  const item = add(list, "li", { class: standing, tabindex: -1 });
  const line = add(item, "p", { class: "text", dir: "ltr" });
  names.forEach((name, at) => (add(line, "bdi", {}, name), at < 2 && line.append(" → ")));
  const held = until ? `${since} to ${until}` : `since ${since}`;
  add(item, "p", { class: "about" }, `${standing} · ${held} · last confirmed ${confirmed}`);
  command(add(item, "p"), "Erase:", "fact forget", /(^| )'?-/.test(named) ? `-- ${named}` : named);
}

// Only a page of a long list is built at a time.
function showList(list, button, items, show) {
  const more = () => {
    const start = list.children.length;
    for (const item of items.slice(start, start + PAGE)) show(list, item);
    button.hidden = list.children.length >= items.length;
    return list.children[start];
  };
  list.replaceChildren();
  more();
  button.onclick = () => more().focus();
}

function showNotes(matches) {
  const w = Number(state.w);
  const kept = store.notes.filter(
    (note) =>
      note.w >= w &&
      (!state.goal || note.plan === state.goal) &&
      (!state.type || note.type === state.type) &&
      (!state.author || note.author === state.author) &&
      (!state.file || cites(note, state.file)) &&
      (!Object.hasOwn(SHOWS, state.show) || SHOWS[state.show](note)) &&
      matches(note, () => `${note.id} ${note.text} ${note.mark ?? ""}`),
  );
  const rooms = new Map();
  const count = (key, note) => {
    const room = rooms.get(key) ?? rooms.set(key, { count: 0, good: false }).get(key);
    room.count += 1;
    room.good ||= note.w > 0;
  };
  for (const note of kept) {
    const paths = (note.files ?? []).flatMap((path) => [...path.matchAll(/\/|$/g)].map((end) => path.slice(0, end.index + 1)));
    for (const key of new Set([note.room, ...paths.map((path) => store.files[path]?.join())])) if (key) count(key, note);
  }
  const listed = kept.filter(placeTest(state.place));
  const where = state.place && byId("place").selectedOptions[0];
  const all = listed.length < store.notes.length ? ` of ${store.notes.length.toLocaleString("en")}` : "";
  byId("count").textContent = `${counted(listed.length, "note")}${all}${where ? ` at ${where.text}` : ""}`;
  byId("valence").textContent = signed(w);
  showList(byId("list"), byId("more"), listed, showNote);
  byId("notes").classList.toggle("searching", Boolean(state.q));
  byId("results").scrollTop = 0;
  drawMap({ rooms, chosen: state.place, w });
}

const TABS = {
  notes: showNotes,
  facts(matches) {
    const listed = store.facts.filter((fact) => matches(fact, () => fact.names.join(" ")));
    byId("fact-count").textContent = counted(listed.length, "fact");
    showList(byId("fact-list"), byId("more-facts"), listed, showFact);
  },
  principles(matches) {
    const list = byId("principle-list");
    list.replaceChildren();
    for (const each of store.principles.filter((each) => matches(each, () => `${each.id} ${each.text}`))) {
      const item = add(list, "li");
      if (each.imported) add(item, "span", { class: "badge imported" }, "imported");
      add(item, "p", { class: "text", dir: "auto" }, each.text);
      command(add(item, "p"), "Withdraw:", "principle retract", each.id);
    }
    if (!list.children.length) add(list, "li", {}, "None.");
  },
  resume() {
    const plan = plans.get(state.goal) ?? store.plans.find((each) => each.current) ?? store.plans[0];
    const elsewhere = plan && `Only recent goals are held here. Run: fourdmem recall${store.option} --goal ${plan.id}`;
    byId("resume-text").textContent = plan?.resume ?? elsewhere ?? "No goal has been set.";
  },
  words() {},
};

function show() {
  state = { ...DEFAULTS, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
  if (!Object.hasOwn(TABS, state.tab)) state.tab = DEFAULTS.tab;
  if (!Object.hasOwn(store.scales, state.w)) state.w = DEFAULTS.w;
  for (const name of CONTROLS) if (byId(name).value !== state[name]) byId(name).value = state[name];
  for (const button of document.querySelectorAll("[data-tab]")) {
    button.setAttribute("aria-current", button.dataset.tab === state.tab);
    byId(button.dataset.tab).hidden = button.dataset.tab !== state.tab;
  }
  for (const each of document.querySelectorAll("[data-for]")) each.hidden = !each.dataset.for.includes(state.tab);
  byId("q").hidden = ["resume", "words"].includes(state.tab);
  byId("filters").hidden = state.tab === "words";
  TABS[state.tab](searchFor(state.q));
}

// Typing and sliding make one step of the history, not one for each letter.
let lastChanged = "";
function choose(changes) {
  const chosen = Object.entries({ ...state, ...changes }).filter(([name, value]) => value !== DEFAULTS[name]);
  const changed = Object.keys(changes).join();
  const goesOn = changed === lastChanged && ["q", "w"].includes(changed);
  history[goesOn ? "replaceState" : "pushState"](null, "", `#${new URLSearchParams(chosen)}`);
  lastChanged = changed;
  show();
}

function offer(parent, options) {
  for (const [value, text] of options) add(parent, "option", { value, dir: "auto" }, text);
}

const distinct = (field) => [...new Set(store.notes.map((note) => note[field]))].filter(Boolean).sort().map((each) => [each, each]);
const files = Object.keys(store.files).sort();
offer(byId("goal"), store.plans.map(({ id, goal, current }) => [id, current ? `${goal} (current)` : goal]));
offer(byId("type"), distinct("type"));
offer(byId("author"), distinct("author"));
offer(byId("file"), files.map((path) => [path, path]));
for (const [label, options] of Object.entries({
  "Files and folders": files.map((path) => [`room:${store.files[path]}`, path]),
  Landmarks: store.landmarks.map(({ name }) => [`landmark:${name}`, `◆ ${name}`]),
  Paths: store.paths.map(({ name, echo }) => [`path:${name}`, `┅ ${name} (echo ${echo})`]),
  "Other rooms": Object.entries(store.words)
    .filter(([room]) => !fileAt.has(room))
    .map(([room, words]) => [`room:${room}`, `${words.join(" ")} (${room})`])
    .sort((one, other) => (one[1] < other[1] ? -1 : 1)),
})) {
  if (options.length) offer(add(byId("place"), "optgroup", { label }), options);
}
byId("origin").textContent = `${store.store} · as of ${store.time}`;

for (const name of CONTROLS) byId(name).addEventListener("input", () => choose({ [name]: byId(name).value }));
for (const button of document.querySelectorAll("[data-tab]")) {
  button.addEventListener("click", () => choose({ tab: button.dataset.tab }));
}
byId("clear").addEventListener("click", () => choose(DEFAULTS));
byId("filters").addEventListener("submit", (event) => event.preventDefault());
svg.addEventListener("click", (event) => {
  if (travelled >= DRAG_PIXELS) return;
  const place = event.target.closest("[data-place]")?.dataset.place ?? "";
  if (place === state.place) return;
  choose({ place });
  // On a phone the list lies under the map, so both are brought onto the screen.
  if (place && byId("count").getBoundingClientRect().top > innerHeight * 0.6) svg.scrollIntoView();
});
addEventListener("popstate", () => ((lastChanged = ""), show()));
addEventListener("pageshow", show);
show();
