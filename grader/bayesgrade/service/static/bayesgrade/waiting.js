// Asks until the report is there. To reload blindly would land on an error page during a restart.
const { pause, ask: question = "?waiting" } = document.currentScript.dataset;
async function ask() {
  const reply = await fetch(question).catch(() => null);
  const state = reply?.headers.get("X-Waiting");
  const shown = document.getElementById("state");
  if (state && shown) shown.textContent = state;
  if (!state && reply && reply.status < 500) return location.reload();
  setTimeout(ask, 1000 * (reply?.headers.get("Retry-After") ?? 4));
}
setTimeout(ask, 1000 * pause);
