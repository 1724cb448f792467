// The token. Tabs share the last one that worked. One from a link stays in its tab until Studio has accepted it.

const TOKEN = "volks-token";
const PLACE = "volks-place";
let offered, refused;

export const token = () => offered ?? localStorage.getItem(TOKEN);
export const hasToken = () => Boolean(token()) && token() !== refused;
export const hasOtherToken = () => ![null, refused].includes(localStorage.getItem(TOKEN));

/** Takes the token out of the address, so that it is not copied with a link, and goes back to where the person was. */
export function takeToken(lastAddress) {
  const found = location.hash.match(/^#token=([\w.~+/=-]+)$/)?.[1];
  if (!found) return;
  [offered, refused] = [found, undefined];
  const last = lastAddress && new URL(lastAddress).hash;
  history.replaceState(null, "", last?.match(/^#\/./) ? last : (localStorage.getItem(PLACE) ?? "#/"));
}

export function acceptToken(used) {
  if (used !== offered) return;
  localStorage.setItem(TOKEN, used);
  localStorage.removeItem(PLACE);
  offered = undefined;
}

export function refuseToken(used) {
  if (used !== token()) return;
  refused = used;
  // The new link will probably be opened in another tab.
  if (/^#\/./.test(location.hash)) localStorage.setItem(PLACE, location.hash);
  dispatchEvent(new Event("tokenchange"));
}

export function useSharedToken() {
  offered = undefined;
  localStorage.removeItem(PLACE);
  dispatchEvent(new Event("tokenchange"));
}

addEventListener("storage", ({ key, oldValue }) => {
  const wasLocked = [null, refused].includes(offered ?? oldValue);
  if (key === TOKEN && wasLocked) useSharedToken();
});
