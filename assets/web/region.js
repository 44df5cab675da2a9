export function render({model, el}) {
  let inside = el
  if (model.summary) {
    inside = el.appendChild(document.createElement("details"))
    const summary = Object.assign(document.createElement("summary"), {textContent: model.summary})
    summary.onclick = () => (model.open = !inside.open)
    inside.append(summary)
    inside.open = model.open
    model.on("open", () => setTimeout(() => (inside.open = model.open)))
  }
  function describe() {
    const named = {role: model.role, "aria-label": model.label, "data-help": model.help, "aria-description": model.help}
    for (const [name, value] of Object.entries(named)) if (value) el.setAttribute(name, value)
  }
  model.on("label", describe)
  describe()
  inside.append(...model.get_child("objects"))
}
