// Asks until there is news. To reload blindly would land on an error page during a restart.
const { state, seconds } = document.currentScript.dataset;

async function ask() {
  const reply = await fetch(location.href, { method: "HEAD" }).catch(() => null);
  if (reply && reply.status < 500 && reply.headers.get("X-Waiting") !== state) location.reload();
  else setTimeout(ask, 1000 * (reply?.headers.get("Retry-After") ?? 4));
}
setTimeout(ask, 1000 * seconds);
