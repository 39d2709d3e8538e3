// Turning pages by keyboard, and remembering how far a recording was played.
(() => {
  const reader = () => document.getElementById("reader");
  const REPORT_EVERY = 10_000;

  let ticked = [];
  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    if (detail.target.id === "reader") ticked = [...reader().querySelectorAll(":checked")].map((box) => box.id);
  });
  document.addEventListener("htmx:afterSwap", ({ target }) => {
    if (target.id !== "reader") return;
    for (const id of ticked) document.getElementById(id).checked = true;
    const address = new URL(location);
    address.searchParams.set("page", reader().dataset.page);
    history.replaceState(null, "", address);
  });
  document.addEventListener("keydown", (event) => {
    const way = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
    const isTaken = event.altKey || event.metaKey || event.target.closest("input, textarea, select, .sheet");
    if (way && !isTaken) reader()?.querySelector(`a[rel=${way}]`)?.click();
  });
  if (new URLSearchParams(location.search).has("page")) reader()?.scrollIntoView();

  const player = reader()?.querySelector("video, audio");
  if (!player) return;
  const apologise = () => (reader().querySelector("[data-unplayable]").hidden = false);
  player.error ? apologise() : player.addEventListener("error", apologise);
  const { report: address, version, position, csrf } = player.dataset;
  if (!address) return;

  const resume = () => {
    if (position > 0 && position < player.duration - 1) player.currentTime = position;
  };
  player.readyState ? resume() : player.addEventListener("loadedmetadata", resume, { once: true });

  // `played` holds what was really played: dragging adds nothing to it.
  async function report() {
    const { played, currentTime, duration } = player;
    const spans = Array.from({ length: Math.min(played.length, 500) }, (_, n) => [played.start(n), played.end(n)]);
    const response = await fetch(address, {
      method: "POST",
      keepalive: true,
      headers: { "Content-Type": "application/json", "X-CSRFToken": csrf },
      body: JSON.stringify({ version, position: currentTime, duration: isFinite(duration) ? duration : 0, played: spans }),
    }).catch(() => null); // The next report repeats everything.
    if (response?.ok) reader().querySelector("[data-finished]").hidden = !(await response.json()).is_finished;
  }
  for (const name of ["play", "pause", "ended"]) player.addEventListener(name, report);
  const whilePlaying = () => player.paused || report();
  setInterval(whilePlaying, REPORT_EVERY);
  document.addEventListener("visibilitychange", whilePlaying);
})();
