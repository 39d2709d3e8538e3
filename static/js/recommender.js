// Keeps the keyboard's place when a button answers in place and so disappears.

document.addEventListener("htmx:beforeSwap", ({ detail: { target, shouldSwap } }) => {
  if (!shouldSwap) return;
  const card = target.closest(".card");
  const before = target.matches(".more") && target.previousElementSibling;
  if (!before && !target.matches(".dismissed")) return;
  const focus = () => (before ? before.nextElementSibling.querySelector("a") : card.querySelector("summary")).focus();
  setTimeout(focus);
});
