// Each control on the marking page has a key. The page works without this too.
const form = document.getElementById("marking");
const comment = form.elements.comment;

for (const button of form.querySelectorAll("[data-comment]")) {
  button.addEventListener("click", () => {
    // A comment is matched as whole lines, so that "Good" is not found in "Good start, but".
    const text = `\n${comment.value.trim()}\n`;
    const words = `\n${button.dataset.comment}\n`;
    const isThere = text.includes(words);
    comment.value = (isThere ? text.replace(words, "\n") : text + words.slice(1)).trim();
    comment.dispatchEvent(new Event("input"));
  });
}

form.addEventListener("change", ({ target }) => {
  const others = { items: "nothing", nothing: "items" }[target.name];
  if (others && target.checked) {
    for (const box of form.querySelectorAll(`[name=${others}]`)) box.checked = false;
  }
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isTyping = target.matches("textarea, input[type=number]");
  const isSave = key === "Enter" && (event.ctrlKey || event.metaKey);
  if (isTyping && key === "Escape") target.blur();
  if (!isSave && (isTyping || event.ctrlKey || event.metaKey || event.altKey)) return;
  // A key that is held down must not mark the answers that follow.
  if (event.repeat) return;
  // Enter saves even after a click on a comment, which Space adds or removes.
  const hasItsOwnEnter = target.matches("a, button:not([data-comment]), summary");
  if (!isSave && key === "Enter" && hasItsOwnEnter) return;
  const control = [...form.querySelectorAll("[data-key]")].find((c) => c.dataset.key === key);
  if (!control) return;
  event.preventDefault();
  if (control.matches("textarea, input[type=number]")) control.focus();
  else control.click();
});
