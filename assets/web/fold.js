export function render({model, el}) {
  const fold = el.appendChild(document.createElement("details"))
  const summary = Object.assign(document.createElement("summary"), {textContent: model.summary})
  summary.onclick = () => (model.open = !fold.open)
  fold.append(summary, ...model.get_child("objects"))
  fold.open = model.open
  model.on("summary", () => (summary.textContent = model.summary))
  model.on("open", () => setTimeout(() => (fold.open = model.open)))
}
