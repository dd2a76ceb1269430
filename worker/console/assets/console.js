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
  toggle.hidden = false;
  toggle.addEventListener("change", () => {
    for (const box of toggle.form.querySelectorAll("[name=ids]")) box.checked = toggle.checked;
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
