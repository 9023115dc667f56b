// Keeping a page true as entries arrive. The server renders everything; this only puts it in place.

import { call, latest, parse, Refused } from "./net.js";

const RETRY_MILLIS = 1500;
const { base, size, head } = document.body.dataset;
const feed = document.getElementById("feed");

/** How the server last rendered each live region, so that one that has not changed is left alone. */
const rendered = new Map([...document.querySelectorAll("[data-live]")].map((region) => [region.id, region.innerHTML]));

/** Brings each live region up to date. */
export const refresh = latest(async () => {
  try {
    // The stream keeps a search up to date, so it need not be run again.
    const url = document.querySelector(".ledger") ? location.pathname : location.href;
    const page = parse(await (await call(url)).text());
    // Any new entry may change which one an undo would take back.
    let changed = !!document.querySelector("#to-undo[open], .narrow > #undo");
    for (const fresh of page.querySelectorAll("[data-live]")) {
      const region = document.getElementById(fresh.id);
      if (!region || rendered.get(fresh.id) === fresh.innerHTML) continue;
      rendered.set(fresh.id, fresh.innerHTML);
      swap(region, fresh);
      changed = true;
    }
    for (const input of document.querySelectorAll("#moment input")) {
      input.setAttribute("max", `${Number(page.dataset.size) - 1}`);
      if (!location.search) Object.assign(input, { value: input.getAttribute("max") });
    }
    if (changed) document.dispatchEvent(new Event("refreshed"));
  } catch (error) {
    // If the server is away, the stream refreshes the page when it is back.
    if (error instanceof Refused && error.reason === "NO_SEAT") location.reload();
  }
});

/**
 * Replaces a region's content, and keeps what its user has opened, typed and focused.
 * @param {Element} region
 * @param {Element} fresh
 */
function swap(region, fresh) {
  /** @param {Element} root */
  const controls = (root) => {
    const all = /** @type {NodeListOf<HTMLInputElement>} */ (root.querySelectorAll("form [name], form button"));
    const key = (/** @type {HTMLInputElement} */ own) =>
      [own.form?.getAttribute("id"), own.name, own.type === "radio" && own.value].join();
    return new Map([...all].filter((own) => own.type !== "hidden").map((own) => [key(own), own]));
  };
  const [before, after, focused] = [controls(region), controls(fresh), document.activeElement];
  const opened = region.querySelector("details[id][open]")?.id;
  const optioned = region.querySelector(".options[open]");
  // Until new odds come the old ones hold their place, so that nothing jumps.
  for (const place of fresh.querySelectorAll(".preview")) {
    const old = region.querySelector(`#${place.closest("form")?.getAttribute("id")} .preview`);
    if (old) place.replaceWith(old);
  }
  region.replaceChildren(...fresh.childNodes);
  if (opened) document.getElementById(opened)?.setAttribute("open", "");
  region.querySelector(".options")?.toggleAttribute("open", !!optioned);
  for (const [key, old] of before) {
    const own = after.get(key);
    if (!own) continue;
    if (old.checked) own.checked = true;
    else if (!old.matches("button, [type=radio], [type=checkbox]")) own.value = old.value;
    if (own.matches("select") && !own.value) Object.assign(own, { selectedIndex: 0 });
    if (old === focused) own.focus({ preventScroll: true });
  }
}

let [next, seen] = [Number(size), head];
/** @type {EventSource | undefined} */
let source;

/** Follows the ledger from the first entry that the page has not seen, while anyone is looking. */
export function follow() {
  source?.close();
  if (document.hidden) return;
  const own = new EventSource(`${base}/stream?${feed?.dataset.query ?? ""}&from=${next}&head=${seen}`);
  source = own;
  own.addEventListener("reload", () => location.reload());
  own.onmessage = ({ data }) => {
    const news = JSON.parse(data);
    const wasAway = pulse("live");
    if (news.next > next || wasAway) refresh();
    [next, seen] = [news.next, news.head ?? seen];
    for (const entry of [...parse(news.fresh).children]) {
      entry.classList.add("fresh");
      if (feed?.dataset.query !== undefined) feed.prepend(entry);
    }
    for (const entry of [...parse(news.changed).children]) {
      const shown = `:is(#feed, .result) [data-index="${entry.getAttribute("data-index")}"]`;
      for (const old of document.querySelectorAll(shown)) old.replaceWith(entry.cloneNode(true));
    }
  };
  // The browser's own retry would start from the old place, and gives up on a proxy's error.
  own.onerror = () => {
    own.close();
    pulse("reconnecting");
    refresh();
    setTimeout(() => source === own && follow(), RETRY_MILLIS);
  };
}

/**
 * Shows the connection's state, and tells whether it was lost.
 * @param {string} state
 */
function pulse(state) {
  const sign = /** @type {HTMLElement} */ (document.getElementById("pulse"));
  const was = sign.className;
  if (was !== state) Object.assign(sign, { className: state, textContent: state });
  return was === "reconnecting";
}

/** @param {HTMLAnchorElement} link To the page of older entries. */
export async function older(link) {
  if (link.ariaBusy) return;
  link.ariaBusy = "true";
  try {
    const page = parse(await (await call(link.href)).text());
    const entries = [...page.querySelectorAll("#feed > *")];
    feed?.append(...entries);
    link.parentElement?.replaceWith(...page.querySelectorAll("#older"));
    entries[0]?.querySelector("a")?.focus({ preventScroll: true });
  } catch {
    location.assign(link.href);
  }
}
