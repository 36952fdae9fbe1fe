// The server stops answering a login that has ended. This clears what the tab still shows.
const CHECK_MS = 3000;

export default function ({ data: root, parentElement }) {
  const form = parentElement.querySelector("form");
  form.action = `${root}/auth/logout`;
  // A reload would cut short the visit to the provider's logout.
  form.onsubmit = () => (window.firemapIsLeaving = true);

  // One timer for the tab, which goes on while the sidebar is folded away.
  window.firemapLoginCheck ??= setInterval(async () => {
    const answer = await fetch(`${root}/auth/status`).catch(() => null);
    if (answer?.status === 403 && !window.firemapIsLeaving) window.location.reload();
  }, CHECK_MS);
}
