// Conveniences only: every page works without them.

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    const code = button.previousElementSibling;
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
      setTimeout(() => button.replaceChildren("Copy"), 1500);
    } catch {
      getSelection().selectAllChildren(code);
    }
  });
}

for (const toggle of document.querySelectorAll("[data-select-all]")) {
  const boxes = [...toggle.form.querySelectorAll("[name=ids]:enabled")];
  toggle.hidden = false;
  // Ticks are kept by id, so that after Back each is on the submission that it was given to.
  for (const box of boxes) box.checked ||= history.state?.ticked.includes(box.value);
  toggle.form.addEventListener("change", ({ target }) => {
    if (target === toggle) for (const box of boxes) box.checked = toggle.checked;
    history.replaceState({ ticked: boxes.filter((box) => box.checked).map((box) => box.value) }, "");
  });
}

document.addEventListener("keydown", (event) => {
  const { key, target, ctrlKey, metaKey } = event;
  if (key === "Enter" && (ctrlKey || metaKey) && target.matches("[data-submits]")) target.form.requestSubmit();

  const search = document.querySelector("[type=search]");
  if (key === "/" && search && !ctrlKey && !metaKey && !target.matches("input, textarea, select")) {
    event.preventDefault();
    search.focus();
    search.select();
  }
});
