// What an address names, as #page/path?query, and keeping it while its reader signs in.

const WANTED = "bnqa:wanted";
const KEPT_MS = 3600_000;

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function readAddress() {
  const [, page, path = "", query] = location.hash.match(/^#?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/s);
  return { page, path: decoded(path), query: new URLSearchParams(query) };
}

export function keepAddress() {
  if (location.hash) localStorage.setItem(WANTED, JSON.stringify([location.hash, Date.now()]));
}

/** A sign-in link leads to the home page. Go on to the address that needed it. */
export function restoreAddress() {
  const [address, keptAt] = JSON.parse(localStorage.getItem(WANTED)) ?? [];
  localStorage.removeItem(WANTED);
  if (!location.hash && Date.now() - keptAt < KEPT_MS) history.replaceState(null, "", address);
}
